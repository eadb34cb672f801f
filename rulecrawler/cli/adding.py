"""`add`."""

import datetime as dt
import json
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from rulecrawler.cli.options import ScrapySettings, as_in_a_crawl
from rulecrawler.cli.output import Json, print_json, read_bytes, sum_up
from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.safe import one_line, printable

app = typer.Typer()


@app.command()
def add(
    urls: Annotated[list[str] | None, typer.Argument(metavar="URL...", show_default=False)] = None,
    source: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="Read one URL a line; - is standard input.")
    ] = None,
    pick: Annotated[int | None, typer.Option(metavar="N", min=1, help="Take the page's list number N.")] = None,
    example: Annotated[str | None, typer.Option(metavar="TITLE", help="Take the list that holds this title.")] = None,
    app_name: Annotated[str | None, typer.Option("--app", metavar="NAME", help="The site's name.")] = None,
    info_area: Annotated[str | None, typer.Option("--area", metavar="NAME", help="The section's name.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the rule, and save nothing.")] = False,
    headers: Annotated[
        list[str] | None,
        typer.Option("-H", "--header", metavar="'NAME: VALUE'", help="Send this header, and keep it in the rule."),
    ] = None,
    settings: ScrapySettings = None,
    as_json: Json = False,
) -> None:
    """Write a rule for the list on each page, and save it. Exits 3 if a page gave no rule.

    \b
    rulecrawler add https://example.org/news/
    rulecrawler add https://example.org/ --example "Term dates" --area Notices
    rulecrawler add --from boards.txt --dry-run
    """
    for option, value in (("--example", example), ("--app", app_name)):
        if value is not None and not printable(value).strip():
            raise typer.BadParameter("it is empty", param_hint=option)
    if not urls and not source:
        raise typer.BadParameter("give a URL, or a file of them with --from")
    request = _request(headers or [])
    listed, faulty = _urls_in(source) if source else ([], 0)

    from rulecrawler.actions.adding import Wishes, add_rules
    from rulecrawler.cli import show_added

    example, app_name, info_area = (text and printable(text).strip() for text in (example, app_name, info_area))
    wishes = Wishes(pick, example, app_name, info_area, dry_run, request)
    wanted, reports = [printable(url).strip() for url in (*(urls or []), *listed)], []
    with as_in_a_crawl(settings) as (database, service):
        for added in add_rules(database, service, wanted, wishes, dt.datetime.now(dt.UTC)):
            reports.append(show_added.as_data(added))
            if not as_json:
                show_added.show(added)
    outcomes = Counter(report["outcome"] for report in reports)
    if as_json:
        print_json(reports)
    else:
        sum_up(outcomes, "URL", "rulecrawler crawl" if outcomes["added"] else None)
    raise typer.Exit(3 if outcomes["failed"] or faulty else 0)


def _request(headers: list[str]) -> dict[str, str]:
    """The columns that the options add to each request."""
    if not all(":" in header for header in headers):
        raise typer.BadParameter("write 'NAME: VALUE'", param_hint="-H")
    pairs = (header.split(":", 1) for header in headers)
    given = {name.strip(): value.strip() for name, value in pairs}
    return {"headers": json.dumps(given, ensure_ascii=False)} if given else {}


def _urls_in(path: Path) -> tuple[list[str], int]:
    """Also the number of lines that were meant to hold one, but can't be used."""
    from rulecrawler.actions.url_list import read_url_list
    from rulecrawler.core.page import binary_kind

    data = read_bytes(path)
    if kind := binary_kind(data):
        raise RulecrawlerError(f"{path} is {kind}; save it as UTF-8 text, with one URL a line")
    lines = read_url_list(data)
    for line in lines:
        if not line.url:
            why = line.fault or "it holds no URL"
            print(
                f"{one_line(path)}, line {line.number} is skipped: {why}: {one_line(line.text, 120)}", file=sys.stderr
            )
    if not (urls := [line.url for line in lines if line.url]):
        raise RulecrawlerError(f"{path} holds no URL that starts with http:// or https://")
    return urls, sum(bool(line.fault) for line in lines)
