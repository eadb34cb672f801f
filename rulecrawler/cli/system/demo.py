"""`demo`."""

import secrets
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from rulecrawler.cli.output import print_table, say
from rulecrawler.cli.system.serve import DEFAULT_HOST, Port

if TYPE_CHECKING:
    from rulecrawler.demo import Demo

app = typer.Typer()

_USER = "demo"


@app.command()
def demo(
    serve: Annotated[
        bool, typer.Option("--serve", help="Then open the result as a website, with its console, until Ctrl-C.")
    ] = False,
    port: Port = 0,
) -> None:
    """Crawl three example boards on this machine, in a database of their own, and show the items."""
    from rulecrawler.demo import running_demo

    with running_demo() as running:
        say(f"Crawling the example boards on http://{running.sites.address}/ with the rules of rules_seed.sql")
        running.crawl()
        running.amend_a_tender()
        _show(running)
        if serve:
            _serve(running, port)


def _show(running: "Demo") -> None:
    from rulecrawler.store.items.items import items_by_section
    from rulecrawler.store.queries.entries import entries
    from rulecrawler.store.queries.scope import Scope

    with running.database.reading() as session:
        items, records = items_by_section(session), list(entries(session, Scope()))
    say()
    print_table(["site", "section", "date", "title", "link"], items)
    say()
    for entry in records:
        if entry.amended:
            say(f"A second crawl found '{entry.title}' amended: its deadline is now {entry.fields['deadline']}.")
        for attachment in entry.attachments:
            say(f"The text of its attachment, {attachment.name}, can be searched: try 'asbestos'.")
    if not running.reads_documents:
        say(
            "It also has a PDF, which would be read with the extra; in the project's folder: pip install '.[documents]'"
        )


def _serve(running: "Demo", port: int) -> None:
    from rulecrawler.actions.users import add_user
    from rulecrawler.demo import SETTINGS
    from rulecrawler.demo.boards import UNREAD_BOARD
    from rulecrawler.web import create_app
    from rulecrawler.web.admin import console
    from rulecrawler.web.crawls import Crawls
    from rulecrawler.web.server import listening

    password = secrets.token_hex(6)  # other users of this machine can reach the port too
    add_user(running.database, _USER, password)
    site, crawls = create_app(running.database), Crawls(running.database, SETTINGS)
    with console(site, crawls), listening(site, DEFAULT_HOST, port) as (address, run):
        say(f"\nServing on {address} (Ctrl-C stops it)")
        say(f"Console: {address}admin (name: {_USER}, password: {password})")
        say(f"To try it, add http://{running.sites.address}{UNREAD_BOARD}")
        sys.stdout.flush()
        if sys.stdout.isatty():
            typer.launch(address)
        run()
