"""`add`."""

import datetime as dt
import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rulecrawler.cli.options import ScrapySettings, as_in_a_crawl
from rulecrawler.cli.output import Json, print_json, read_bytes, read_text, sum_up
from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.text.display import one_line, printable
from rulecrawler.core.urls.parts import join

if TYPE_CHECKING:
    from rulecrawler.actions.add.page import Added, AddOptions, Board
    from rulecrawler.fetch.service import FetchService
    from rulecrawler.store.db.connection import Database

app = typer.Typer()


@app.command()
def add(
    urls: Annotated[list[str] | None, typer.Argument(metavar="URL...", show_default=False)] = None,
    source: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="Read one URL a line, or a CSV file; - is standard input."),
    ] = None,
    whole_site: Annotated[
        bool, typer.Option("--all", help="Each URL is a home page: add all the boards that it leads to.")
    ] = False,
    pick: Annotated[int | None, typer.Option(metavar="N", min=1, help="Take the page's list number N.")] = None,
    example: Annotated[str | None, typer.Option(metavar="TITLE", help="Take the list that holds this title.")] = None,
    app_name: Annotated[str | None, typer.Option("--app", metavar="NAME", help="The site's name.")] = None,
    info_area: Annotated[str | None, typer.Option("--area", metavar="NAME", help="The section's name.")] = None,
    fields: Annotated[bool, typer.Option("--fields", help="Also read a table's other columns.")] = False,
    articles: Annotated[bool, typer.Option("--articles", help="Also read the page behind each item.")] = False,
    max_interval: Annotated[
        int | None, typer.Option(metavar="MINUTES", min=1, max=10_000_000, help="Follow the board's pace, up to this.")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show the candidates and their signals.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the rule, and save nothing.")] = False,
    headers: Annotated[
        list[str] | None,
        typer.Option("-H", "--header", metavar="'NAME: VALUE'", help="Send this header, and keep it in the rule."),
    ] = None,
    curl: Annotated[
        str | None,
        typer.Option(
            metavar="COMMAND", help="A request as a browser copies it, in place of a URL; - is standard input."
        ),
    ] = None,
    link: Annotated[
        str | None, typer.Option(metavar="TEMPLATE", help="The address of an item, with {} for its id.")
    ] = None,
    settings: ScrapySettings = None,
    as_json: Json = False,
) -> None:
    """Write a rule for the list on each page, and save it. Exits 3 if a page gave no rule, or an unsure one.

    \b
    rulecrawler add https://example.org/news/
    rulecrawler add https://example.org/ --example "Term dates" --area Notices
    rulecrawler add --from boards.csv --dry-run
    rulecrawler add --all https://physics.example.org/
    """
    for option, value in (("--example", example), ("--app", app_name)):
        if value is not None and not printable(value).strip():
            raise typer.BadParameter("it is empty", param_hint=option)
    if whole_site:
        _refuse("--all", {"--pick": pick, "--example": example, "--area": info_area, "--curl": curl, "--link": link})
    if curl is not None:
        _refuse("--curl", {"a URL": urls or None, "--from": source})
    elif not urls and not source:
        raise typer.BadParameter("give a URL, or a file of them with --from")
    if link is not None and not ("{}" in link and join("http://example.org/", link.replace("{}", "1"))):
        raise typer.BadParameter("write an item's address, with {} for its id", param_hint="--link")
    request = _request(headers or [], curl)
    urls = [request.pop("crawl_url")] if curl is not None else urls or []
    listed, faulty = _boards_in(source) if source else ([], 0)

    from rulecrawler.actions.add.page import AddOptions, Board, add_rules
    from rulecrawler.cli.rules import add_output

    example, app_name, info_area = (text and printable(text).strip() for text in (example, app_name, info_area))
    more = {"fetch_articles": articles or None, "max_interval_minutes": max_interval}
    options = AddOptions(pick, example, app_name, info_area, dry_run, request, link, fields, more, explain)
    boards, reports = [*(Board(printable(url).strip()) for url in urls), *listed], []
    adding = _add_sites if whole_site else add_rules
    with as_in_a_crawl(settings) as (database, service):
        for added in adding(database, service, boards, options, dt.datetime.now(dt.UTC)):
            reports.append(add_output.as_data(added, explain))
            if not as_json:
                add_output.show(added, explain, whole_site)
    outcomes = Counter(report["outcome"] for report in reports)
    if as_json:
        print_json(reports)
    else:
        sum_up(outcomes, "URL", "rulecrawler crawl" if outcomes["added"] else None)
    raise typer.Exit(3 if outcomes["failed"] or outcomes["unsure"] or faulty else 0)


def _refuse(option: str, others: dict[str, object]) -> None:
    for other, value in others.items():
        if value is not None:
            raise typer.BadParameter(f"it can't be given with {other}", param_hint=option)


def _add_sites(
    database: "Database", service: "FetchService", homes: list["Board"], options: "AddOptions", now: dt.datetime
) -> Iterator["Added"]:
    from rulecrawler.actions.add.site import add_all
    from rulecrawler.actions.discovery.site_walk import MOST_PAGES

    for home in homes:
        print(f"Looking for boards on up to {MOST_PAGES} pages of {one_line(home.url)}", file=sys.stderr)
        site = add_all(database, service, home, options, now)
        yield from site.boards
        for note in site.notes:
            print(f"Note: {one_line(note)}.", file=sys.stderr)


def _request(headers: list[str], curl: str | None) -> dict[str, Any]:
    """The columns that the options add to each request."""
    if not all(":" in header for header in headers):
        raise typer.BadParameter("write 'NAME: VALUE'", param_hint="-H")
    pairs = (header.split(":", 1) for header in headers)
    given = {name.strip(): value.strip() for name, value in pairs}
    if curl is None:
        return {"headers": json.dumps(given, ensure_ascii=False)} if given else {}

    from rulecrawler.rules.request.curl import curl_request

    try:
        return dict(curl_request(read_text(Path(curl)) if curl == "-" else curl, given))
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--curl") from None


def _boards_in(path: Path) -> tuple[list["Board"], int]:
    """Also the number of lines that were meant to hold one, but can't be used."""
    from rulecrawler.actions.add.page import Board
    from rulecrawler.actions.add.url_list import read_url_list
    from rulecrawler.core.page import binary_kind

    data = read_bytes(path)
    if kind := binary_kind(data):
        raise RulecrawlerError(f"{path} is {kind}; save it as CSV or text in UTF-8, with one URL a line")
    lines, boards = read_url_list(data), []
    for line in lines:
        where = f"{one_line(path)}, line {line.number}"
        if not line.url:
            print(f"{where} is skipped: {line.fault or 'it holds no URL'}: {one_line(line.text, 120)}", file=sys.stderr)
        elif "\ufffd" in f"{line.app_name}{line.info_area}":
            print(f"{where}: its names are not used, since the file is not saved as UTF-8", file=sys.stderr)
            boards.append(Board(printable(line.url)))
        else:
            boards.append(Board(printable(line.url), line.app_name, line.info_area))
    if not boards:
        raise RulecrawlerError(f"{path} holds no URL that starts with http:// or https://")
    return boards, sum(bool(line.fault) for line in lines)
