"""`serve`, `search` and `export`."""

import datetime as dt
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

from rulecrawler.cli.output import Json, cell, print_json, say
from rulecrawler.core.errors import RulecrawlerError

if TYPE_CHECKING:
    from rulecrawler.search.query import Query
    from rulecrawler.store.entries import Entry

app = typer.Typer()

Site = Annotated[str, typer.Option("--app", metavar="NAME", help="Only this site.", show_default=False)]
Area = Annotated[str, typer.Option("--area", metavar="NAME", help="Only this section.", show_default=False)]
Port = Annotated[int, typer.Option(min=0, max=65535, metavar="P", help="0 takes any that is free.")]
DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8000
_MANY_UNINDEXED = 10_000


class Format(StrEnum):
    csv = "csv"
    jsonl = "jsonl"
    xml = "xml"


@app.command()
def serve(
    host: Annotated[str, typer.Option(metavar="H", help="0.0.0.0 lets other machines in.")] = DEFAULT_HOST,
    port: Port = DEFAULT_PORT,
) -> None:
    """Serve the website, with its search and feeds, until Ctrl-C. It only reads."""
    from rulecrawler.store.migrate import open_database
    from rulecrawler.web.server import listening

    with open_database() as database, listening(database, host, port) as (address, run):
        print(f"Serving on {address} (Ctrl-C stops it)", flush=True)
        run()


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
    with _entries(site, area, query, chunk=min(limit + 1, 500)) as entries:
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


@app.command()
def export(
    kind: Annotated[Format | None, typer.Option("--format", help="By default as FILE's name ends, else csv.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="- is standard output.")] = Path("-"),
    site: Site = "",
    area: Area = "",
    words: Annotated[str, typer.Option("--query", "-q", metavar="WORDS", help="As in search.")] = "",
    since: Annotated[dt.datetime | None, typer.Option(formats=["%Y-%m-%d"], help="From this day.")] = None,
    until: Annotated[dt.datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Up to and with this day.")] = None,
) -> None:
    """Write the items, newest first and with their article texts, as CSV, JSON Lines or XML.

    \b
    rulecrawler export -o items.csv
    rulecrawler export --format jsonl --app 'Example Town' --since 2024-03-01 -q library
    """
    from rulecrawler.actions.exporting import WRITERS, record
    from rulecrawler.search.query import Query

    if since and until and since > until:
        raise typer.BadParameter("--since is later than --until")
    write = WRITERS[kind] if kind else WRITERS.get(output.suffix[1:].lower(), WRITERS["csv"])
    query, days = Query(words) if words.strip() else None, (since and since.date(), until and until.date())
    with _entries(site, area, query, since=days[0], until=days[1]) as entries, _written(output) as file:
        write(map(record, entries), file)


@contextmanager
def _entries(site: str, area: str, query: "Query | None", **options: Any) -> Iterator[Iterator["Entry"]]:
    from rulecrawler.store.browsing import Scope
    from rulecrawler.store.entries import entries, snapshot
    from rulecrawler.store.migrate import open_database
    from rulecrawler.store.searching import unindexed
    from rulecrawler.store.sections import check_section

    with open_database() as database, snapshot(database) as session:
        check_section(session, site, area)
        if query and unindexed(session, _MANY_UNINDEXED) == _MANY_UNINDEXED:
            print("Many items are not indexed yet, so this is slow; the next crawl indexes them.", file=sys.stderr)
        yield entries(session, Scope(site, area), query, **options)


@contextmanager
def _written(path: Path) -> Iterator[TextIO]:
    """In UTF-8. An earlier file is replaced only by a whole one."""
    is_stdout = str(path) == "-"
    is_file = not is_stdout and not path.is_symlink() and (path.is_file() or not path.exists())
    draft = path.with_name(f"{path.name}.part") if is_file else path
    try:
        with open(1 if is_stdout else draft, "w", encoding="utf-8", newline="", closefd=not is_stdout) as file:
            yield file
        if is_file:
            draft.replace(path)
    except BrokenPipeError:
        raise typer.Exit from None
    except OSError as error:
        raise RulecrawlerError(f"{'standard output' if is_stdout else path}: {error.strerror}") from None
    finally:
        if is_file and draft.is_file():
            draft.unlink()


def _without_text(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name != "text"}


def _marked(query: "Query", text: str | None) -> str:
    """`typer.echo` drops the colours where the output is no terminal."""
    pieces = query.marked(cell(text))
    return "".join(typer.style(piece.text, fg="yellow", bold=True) if piece.matches else piece.text for piece in pieces)
