"""`export`."""

import datetime as dt
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rulecrawler.cli.options import Areas, Sites, Sort, Tags, chosen_entries
from rulecrawler.cli.output import written

app = typer.Typer()


class Format(StrEnum):
    csv = "csv"
    jsonl = "jsonl"
    xml = "xml"
    xlsx = "xlsx"


@app.command()
def export(
    kind: Annotated[Format | None, typer.Option("--format", help="By default as FILE's name ends, else csv.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="- is standard output.")] = Path("-"),
    sites: Sites = None,
    areas: Areas = None,
    tags: Tags = None,
    sort: Sort = "",
    words: Annotated[str, typer.Option("--query", "-q", metavar="WORDS", help="As in search.")] = "",
    since: Annotated[dt.datetime | None, typer.Option(formats=["%Y-%m-%d"], help="From this day.")] = None,
    until: Annotated[dt.datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Up to and with this day.")] = None,
) -> None:
    """Write the items, newest first and with their article texts, as CSV, JSON Lines, XML or a workbook.

    \b
    rulecrawler export -o items.csv
    rulecrawler export -o tenders.xlsx --area Tenders
    rulecrawler export --format jsonl --app 'Example Town' --since 2024-03-01 -q library
    """
    from rulecrawler.actions.export.formats import WRITERS
    from rulecrawler.store.queries.entries import record

    if since and until and since > until:
        raise typer.BadParameter("--since is later than --until")
    if kind == Format.xlsx and str(output) == "-" and sys.stdout.isatty():
        raise typer.BadParameter("a workbook can't be shown in a terminal; add -o FILE.xlsx")
    write = WRITERS.get(kind or output.suffix[1:].lower(), WRITERS["csv"])
    days = {"since": since and since.date(), "until": until and until.date()}
    with (
        chosen_entries((sites, areas, tags), words.strip() or None, sort=sort, **days) as (_, entries),
        written(output) as file,
    ):
        write(map(record, entries), file)
