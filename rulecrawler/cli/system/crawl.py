"""`crawl`."""

from typing import Annotated

import typer

from rulecrawler.commands import run_crawl

app = typer.Typer()


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def crawl(
    context: typer.Context,
    quiet: Annotated[bool, typer.Option("--quiet", help="Print only changes of health and fatal errors.")] = False,
) -> None:
    """Run the rules that are due: `scrapy crawl rules`, from anywhere, with the same options.

    \b
    rulecrawler crawl --quiet
    rulecrawler crawl -a rule=3,12 -o new.jsonl
    rulecrawler crawl -a shard=1/4 -s DOWNLOAD_DELAY=2
    """
    run_crawl([*context.args, *(["--quiet"] if quiet else [])])
