"""`demo`."""

import typer

from rulecrawler.cli.output import print_table, say

app = typer.Typer()


@app.command()
def demo() -> None:
    """Crawl three example boards on this machine, in a database of their own, and show the items."""
    from rulecrawler.demo import crawled_demo

    with crawled_demo() as (_, items):
        say()
        print_table(["site", "section", "date", "title", "link"], items)
