"""`user add`, `user token`, `user remove` and `user list`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulecrawler.cli.output import Json, print_json, print_table, read_text, say
from rulecrawler.core.errors import RulecrawlerError

if TYPE_CHECKING:
    from rulecrawler.store.db.connection import Database

app = typer.Typer(no_args_is_help=True, help="Keep the people who may use the console and see private boards.")

UserName = Annotated[str, typer.Argument(metavar="NAME")]
_HOW_TO_ADD = "rulecrawler user add NAME"


@app.command("add")
def add_user(
    name: UserName,
    password_stdin: Annotated[
        bool, typer.Option("--password-stdin", help="Read the password from standard input.")
    ] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Give an existing user a new password.")] = False,
) -> None:
    """Let someone log in to the console. They are then trusted like one who has SQL.

    \b
    rulecrawler user add alex
    rulecrawler user add alex --replace --password-stdin < password.txt
    """
    from rulecrawler.actions import users
    from rulecrawler.store.db.migrate import open_database

    if not password_stdin and not sys.stdin.isatty():
        raise RulecrawlerError("there is no terminal to ask for the password; use --password-stdin")
    with open_database() as database:
        if password_stdin:
            password = read_text(Path("-")).strip("\n")
        else:
            password = typer.prompt("Password", hide_input=True, confirmation_prompt=True)
        users.add_user(database, name, password, replace)
    say(f"{name} can log in. Next: rulecrawler serve --admin")


@app.command("token")
def new_token(name: UserName) -> None:
    """Print a new token, which reads private boards as this user and can edit nothing. The old one ends.

    \b
    curl -H "Authorization: Bearer $(rulecrawler user token alex)" http://127.0.0.1:8000/api/items
    """
    from rulecrawler.actions import users
    from rulecrawler.store.db.migrate import open_database

    with open_database() as database:
        say(users.new_token(database, name))


@app.command("remove")
def remove_user(name: UserName) -> None:
    """Take a user away. Their logins end at once."""
    from rulecrawler.actions import users
    from rulecrawler.store.db.migrate import open_database

    with open_database() as database:
        users.remove_user(database, name)
    say(f"{name} is removed.")


@app.command("list")
def list_users(as_json: Json = False) -> None:
    """Show the users."""
    from rulecrawler.store.db.migrate import open_database
    from rulecrawler.store.users import all_users

    with open_database() as database, database.reading() as session:
        everyone = all_users(session)
    if as_json:
        print_json([{"name": user.name, "created_at": user.created_at} for user in everyone])
    elif everyone:
        print_table(["name", "added (UTC)"], [(user.name, user.created_at) for user in everyone])
    else:
        say(f"There are no users. Add one: {_HOW_TO_ADD}")


def advice_if_nobody(database: "Database") -> str:
    from rulecrawler.store.users import all_users

    with database.reading() as session:
        return "" if all_users(session) else f" (nobody can log in yet; run: {_HOW_TO_ADD})"
