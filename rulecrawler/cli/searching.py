"""`search`."""

from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rulecrawler.cli.choosing import Area, Site, chosen_entries
from rulecrawler.cli.output import Json, cell, print_json, say

if TYPE_CHECKING:
    from rulecrawler.search.query import Query

app = typer.Typer()


@app.command()
def search(
    words: Annotated[list[str], typer.Argument(metavar="WORDS", show_default=False)],
    site: Site = "",
    area: Area = "",
    limit: Annotated[int, typer.Option(min=1, max=10**9, metavar="N", help="The most items to show.")] = 20,
    as_json: Json = False,
) -> None:
    """Find items by their titles and article texts; matches in titles come first.

    \b
    rulecrawler search exam dates
    rulecrawler search '"opening hours"' --app 'Example Town' --json
    """
    from rulecrawler.actions.exporting import record
    from rulecrawler.search.query import Query

    query, found = Query(" ".join(words)), []
    with chosen_entries(site, area, query, chunk=min(limit + 1, 500)) as entries:
        for entry in islice(entries, limit + 1):
            found.append((entry._replace(text=None), entry.text and query.snippet(entry.title, entry.text)))
    if as_json:
        return print_json([_without_text(record(entry)) | {"snippet": snippet} for entry, snippet in found[:limit]])
    for entry, snippet in found[:limit]:
        sections = ", ".join(" / ".join(filter(None, section)) for section in entry.sections)
        lines = [" · ".join(filter(None, [cell(sections), cell(entry.date)])), cell(entry.url)]
        typer.echo("\n    ".join([_marked(query, entry.title), *lines, *filter(None, [_marked(query, snippet)])]))
    if not found:
        say("Nothing found.")
    elif len(found) > limit:
        say(f"These are the first {limit:,}; --limit shows more.")
    return None


def _without_text(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name != "text"}


def _marked(query: "Query", text: str | None) -> str:
    """`typer.echo` drops the colours where the output is no terminal."""
    pieces = query.marked(cell(text))
    return "".join(typer.style(piece.text, fg="yellow", bold=True) if piece.matches else piece.text for piece in pieces)
