"""`migrate`, `sql`, `copy` and `backup`."""

from pathlib import Path
from typing import Annotated

import typer

from rulecrawler.cli.output import Json, print_json, print_table, read_text, say
from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.text.display import counted

app = typer.Typer()


@app.command()
def migrate() -> None:
    """Create the tables, or upgrade them."""
    from rulecrawler.store.db.migrate import open_database, versions
    from rulecrawler.store.search.index import index_pending

    with open_database(upgrade=True) as database:
        with database.writing() as session:
            index_pending(session)  # an upgrade may have emptied the search index
        say(f"Database {database.name} has the current format, {versions()[-1]}.")


@app.command()
def sql(
    file: Annotated[Path, typer.Argument(help="UTF-8; without it, standard input.", show_default=False)] = Path("-"),
    as_json: Json = False,
) -> None:
    """Run SQL on either database, all of it or none.

    \b
    rulecrawler sql rules_seed.sql
    echo "SELECT title, url FROM title_and_url" | rulecrawler sql --json
    """
    from rulecrawler.store.db.migrate import open_database
    from rulecrawler.store.db.script import run_script

    script = read_text(file)
    with open_database() as database:
        outcomes = run_script(database, script)
    if as_json:
        print_json([dict(zip(o.columns or [], row, strict=True)) for o in outcomes for row in o.rows])
        return
    for outcome in outcomes:
        if outcome.columns:
            print_table(outcome.columns, outcome.rows)
        else:
            say(f"{outcome.verb}: {counted(outcome.changed, 'row')}" if outcome.changed >= 0 else outcome.verb)


@app.command()
def copy(target_url: Annotated[str, typer.Argument(help="An empty database.")]) -> None:
    """Copy everything into an empty database.

    \b
    rulecrawler copy postgresql://crawler@localhost/boards
    rulecrawler copy sqlite:///backup.db
    """
    from rulecrawler.store.db.copy import copy_all
    from rulecrawler.store.db.migrate import open_database

    with open_database() as source, open_database(target_url) as target:
        print_table(["table", "rows"], copy_all(source, target).items())
        say(f"Copied to {target.name}. To use it, set DATABASE_URL.")


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="It is replaced if it is an earlier backup.")]) -> None:
    """Write a consistent copy of the database, of either kind, as a SQLite file.

    \b
    rulecrawler backup nightly.db
    """
    from rulecrawler.store.db.copy import back_up
    from rulecrawler.store.db.migrate import open_database

    with open_database() as database:
        try:
            counts = back_up(database, file)
        except OSError as error:
            raise RulecrawlerError(f"{file} can't be written: {error.strerror}") from None
    say(f"{counted(counts['rules'], 'rule')} and {counted(counts['title_and_url'], 'item')} are in {file}.")
