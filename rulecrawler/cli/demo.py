"""`demo`."""

import sys
from typing import Annotated

import typer

from rulecrawler.cli.output import print_table, say
from rulecrawler.cli.serving import DEFAULT_HOST, Port

app = typer.Typer()


@app.command()
def demo(
    serve: Annotated[bool, typer.Option("--serve", help="Then open the result as a website, until Ctrl-C.")] = False,
    port: Port = 0,
) -> None:
    """Crawl three example boards on this machine, in a database of their own, and show the items."""
    from rulecrawler.demo import crawled_demo

    with crawled_demo() as (database, items):
        say()
        print_table(["site", "section", "date", "title", "link"], items)
        if not serve:
            return
        from rulecrawler.web import create_app
        from rulecrawler.web.server import listening

        with listening(create_app(database), DEFAULT_HOST, port) as (address, run):
            print(f"\nServing on {address} (Ctrl-C stops it)", flush=True)
            if sys.stdout.isatty():
                typer.launch(address)
            run()
