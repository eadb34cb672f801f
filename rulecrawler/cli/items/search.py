"""The command `search`."""

from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rulecrawler.cli.options import Areas, Sites, Sort, Tags, chosen_entries
from rulecrawler.cli.output import Json, cell, print_json, say

if TYPE_CHECKING:
    from rulecrawler.actions.snippets import Hit
    from rulecrawler.search.query import Query

app = typer.Typer()


@app.command(context_settings={"ignore_unknown_options": True})  # as `-word` is
def search(
    words: Annotated[list[str], typer.Argument(metavar="WORDS", show_default=False)],
    sites: Sites = None,
    areas: Areas = None,
    tags: Tags = None,
    sort: Sort = "",
    limit: Annotated[int, typer.Option(min=1, max=10**9, metavar="N", help="The most items to show.")] = 20,
    as_json: Json = False,
) -> None:
    """Find items by their titles, fields, articles and attachments. Titles come first, and near matches last.

    \b
    rulecrawler search exam dates
    rulecrawler search '"opening hours"' --app 'Example Town' --json
    rulecrawler search 'budget>500k deadline:today..+14d -status:cancelled' --sort deadline
    """
    if mistyped := [word for word in words if word.startswith("--")]:
        raise typer.BadParameter(f"there is no option {mistyped[0]}")
    from rulecrawler.actions.snippets import hit

    with chosen_entries((sites, areas, tags), " ".join(words), chunk=min(limit + 1, 500), sort=sort) as (
        query,
        entries,
    ):
        assert query
        hits = [hit(query, entry) for entry in islice(entries, limit + 1)]
    if as_json:
        print_json([_record(one) for one in hits[:limit]])
        return
    for one in hits[:limit]:
        typer.echo("\n    ".join(_lines(query, one)))
    if not hits:
        say("Nothing found.")
    elif len(hits) > limit:
        say(f"These are the first {limit:,}; --limit shows more.")


def _record(hit: "Hit") -> dict[str, Any]:
    from rulecrawler.store.queries.entries import record

    exported = {name: value for name, value in record(hit.entry).items() if name not in ("text", "html")}
    file = hit.file and {"name": hit.file.name, "url": hit.file.url}
    return exported | {"snippet": hit.snippet, "matched_file": file, "near": hit.entry.match.is_near}


def _lines(query: "Query", hit: "Hit") -> list[str]:
    entry, marker = hit.entry, query.pattern(hit.entry.match).marker

    def marked(text: str | None) -> str:
        """`typer.echo` drops the colours where the output is no terminal."""
        pieces = marker.pieces(cell(text))
        return "".join(typer.style(part, fg="yellow", bold=True) if matches else part for part, matches in pieces)

    sections = ", ".join(section.name for section in entry.sections)
    marks = {"amended": entry.amended, "withdrawn": entry.withdrawn_at, "near match": entry.match.is_near}
    about = [cell(sections), cell(entry.date), *(mark for mark, applies in marks.items() if applies)]
    lines = [marked(entry.title), " · ".join(filter(None, about)), cell(entry.url)]
    lines += [f"{cell(name)}: {marked(value)}" for name, value in entry.fields.items() if value]
    if hit.file:
        lines.append(f"in {marked(hit.file.name)} ({cell(hit.file.url)})")
    if hit.snippet:
        lines.append(marked(hit.snippet))
    return lines
