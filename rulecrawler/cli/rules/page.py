"""`page`: a look at a page before writing a rule. Registers `import` too."""

import datetime as dt
import json
import re
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from rulecrawler.cli.items.archives import import_archives
from rulecrawler.cli.options import ScrapySettings, overrides
from rulecrawler.cli.output import Json, print_json, say
from rulecrawler.core.errors import BadColumn, BadRule, RulecrawlerError, RunFailure
from rulecrawler.core.text.display import counted, masked, masked_address, one_line

if TYPE_CHECKING:
    from rulecrawler.core.page import Page
    from rulecrawler.extract.article.article import Overview
    from rulecrawler.fetch.fetcher import Fetcher
    from rulecrawler.rules.request.source import Source

app = typer.Typer()

_OPTIONS = {"crawl_url": "the address", "headers": "-H", "encoding": "--encoding"}  # by the column that each stands for
_SECRET_HEADER = re.compile(r"(?i)auth|cookie|token|secret|pass|key|session|sign|csrf|xsrf|jwt|credential")


class _Got(NamedTuple):
    name: str  # the final address, or the file
    page: "Page"
    headers: list[tuple[str, str]] | None = None  # as they came, with repeats; a file has none
    http_error: RunFailure | None = None


@app.command()
def page(
    target: Annotated[str, typer.Argument(metavar="URL_OR_FILE", help="An address, a file, or - for standard input.")],
    source: Annotated[bool, typer.Option("--source", help="Print the decoded source.")] = False,
    headers: Annotated[bool, typer.Option("--headers", help="Print the request and response headers.")] = False,
    text: Annotated[bool, typer.Option("--text", help="Print the text.")] = False,
    links: Annotated[bool, typer.Option("--links", help="Print the links: address, a tab, text.")] = False,
    select: Annotated[
        str | None, typer.Option(metavar="SELECTOR", help="Print the matching nodes, or their --text or --links.")
    ] = None,
    match: Annotated[
        str | None, typer.Option(metavar="REGEX", help="Only links with a match in their address or text.")
    ] = None,
    same_host: Annotated[bool, typer.Option("--same-host", help="Only links to the page's own host.")] = False,
    header: Annotated[
        list[str] | None, typer.Option("-H", "--header", metavar="'NAME: VALUE'", help="Send this header.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(metavar="LABEL", help="Wins over the header and <meta>.")] = None,
    settings: ScrapySettings = None,
    as_json: Json = False,
) -> None:
    """Show a page as a rule would get it: its title, text and links. Exits 3 for an HTTP error or no match.

    \b
    rulecrawler page https://example.org/news/
    rulecrawler page saved.html --select 'ul.news li'
    rulecrawler page https://example.org/news/ --links --same-host --match '/\\d+\\.htm'
    """
    from rulecrawler.core.page import non_text_kind
    from rulecrawler.core.process.sandbox import sandboxed
    from rulecrawler.extract.article.article import survey

    is_url = bool(re.match(r"(?i)\s*https?://", target))
    request = _checked_options(target if is_url else None, header or [], encoding, select, match)
    got = _fetch(request, settings) if is_url else _read(target, request.encoding)
    if headers and not as_json:
        _show_headers(got)
        if not (source or text or links or select):
            return _end(got.http_error)
        say()
    declared = f"text/html; charset={request.encoding}" if request.encoding and not is_url else None
    if kind := non_text_kind(got.page.body, got.page.headers.get("content-type", declared)):
        raise got.http_error or RulecrawlerError(f"{got.name} is {kind}, not text")
    if source and not as_json:
        say(got.page.text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n"))
        if not (text or links or select):
            return _end(got.http_error)
    found = sandboxed(survey, got.page, dt.datetime.now(dt.UTC), select, match, same_host)
    if as_json:
        print_json(_as_data(got, found, source, headers))
    elif text or links or select:
        _show_parts(found, text, links)
    else:
        _show_all(got, found)
    return _end(got.http_error or ("--select matches nothing" if found.nodes == [] else None))


app.command("import")(import_archives)


def _checked_options(
    url: str | None, headers: list[str], encoding: str | None, select: str | None, match: str | None
) -> "Source":
    """Checks the options before anything is fetched."""
    from rulecrawler.core.environment import default_zone
    from rulecrawler.expressions.patterns import compile_pattern
    from rulecrawler.expressions.selectors import compile_selector
    from rulecrawler.extract.article.links import NO_HOST
    from rulecrawler.rules.request.source import source_of

    if not all(":" in header for header in headers):
        raise typer.BadParameter("write -H 'NAME: VALUE'")
    given = {name.strip(): value.strip() for name, _, value in (header.partition(":") for header in headers)}
    try:
        if select is not None:
            compile_selector("--select", select)
        if match is not None:
            compile_pattern("--match", match)
        return source_of(
            {"crawl_url": url or NO_HOST, "headers": json.dumps(given), "encoding": encoding}, default_zone()
        )
    except (BadColumn, BadRule) as failure:
        problem = failure.problems[0] if isinstance(failure, BadRule) else failure
        option = _OPTIONS.get(problem.column, problem.column)
        raise typer.BadParameter(one_line(f"{option} can't be used: {problem.detail}")) from None


def _fetch(source: "Source", settings: list[str] | None) -> _Got:
    from rulecrawler.fetch.errors import HttpError
    from rulecrawler.fetch.service import fetching
    from rulecrawler.fetch.session import FetchSession
    from rulecrawler.fetch.text_download import TextDownloader

    async def work(fetcher: "Fetcher") -> _Got:
        session, headers = FetchSession(source), list[tuple[str, str]]()
        url = source.address(1, dt.datetime.now(dt.UTC), session.values).url
        try:
            got, error = await TextDownloader(fetcher).get_any(session, url, headers), None
        except HttpError as failure:
            got, error = failure.page, failure
        return _Got(masked_address(got.url), got, headers, error)

    with fetching(overrides(settings)) as service:
        return service.run(work)


def _read(name: str, encoding: str | None) -> _Got:
    from rulecrawler.core.limits import PAGE_BYTES
    from rulecrawler.core.page import Page, binary_kind

    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file:
            body = file.read(PAGE_BYTES + 1)
    except OSError as error:
        hint = "; an address must start with http:// or https://" if isinstance(error, FileNotFoundError) else ""
        raise RulecrawlerError(f"{name}: {error.strerror}{hint}") from None
    name = "standard input" if name == "-" else name
    if len(body) > PAGE_BYTES and not binary_kind(body):
        raise RulecrawlerError(f"{name} is larger than the limit of {PAGE_BYTES / 1e6:g} MB")
    return _Got(name, Page("", body, forced_encoding=encoding))


def _end(shortfall: object) -> None:
    if shortfall:
        print(f"rulecrawler: {one_line(shortfall)}", file=sys.stderr)
        raise typer.Exit(3)


def _request_headers(got: _Got) -> list[tuple[str, str]]:
    sent = got.page.request_headers.items()
    return [
        (name.title(), "***" if _SECRET_HEADER.search(name) else masked(masked_address(value))) for name, value in sent
    ]


def _show_headers(got: _Got) -> None:
    if got.headers is None:
        raise RulecrawlerError(f"{got.name} is a file, and has no headers")
    say(f"> GET {got.name}")
    for name, value in _request_headers(got):
        say(f"> {name}: {value}")
    say(f"\n< {got.page.status}")
    for name, value in got.headers:
        say(f"< {name}: {value}")


def _show_parts(found: "Overview", text: bool, links: bool) -> None:
    if text and found.text:
        say(found.text)
    for link in found.links if links else []:
        say(f"{link.url}\t{link.text}")
    for node in found.nodes or [] if not (text or links) else []:
        say(node)


def _show_all(got: _Got, found: "Overview") -> None:
    page = got.page
    if got.headers is None:
        say(f"File      {one_line(got.name)}")
    else:
        say(f"URL       {got.name}")
        say(f"Status    {page.summary}, {page.headers.get('content-type', 'no Content-Type')}")
    say(f"Encoding  {page.encoding} ({page.encoding_source})")
    say(f"Title     {found.title}\n\n{found.text}\n\n{counted(len(found.links), 'link')}")
    for link in found.links:
        say(f"{link.url}  {link.text}".rstrip() + ("  (attachment)" if link.attachment else ""))


def _as_data(got: _Got, found: "Overview", source: bool, headers: bool) -> dict[str, Any]:
    page, is_file = got.page, got.headers is None
    data: dict[str, Any] = {
        "url": None if is_file else got.name,
        "status": None if is_file else page.status,
        "encoding": page.encoding,
        "encoding_source": page.encoding_source,
        "title": found.title,
        "text": found.text,
        "content_hash": found.content_hash,
        "links": [link._asdict() for link in found.links],
    }
    if found.nodes is not None:
        data["nodes"] = found.nodes
    if headers:
        data |= {"request_headers": _request_headers(got), "response_headers": got.headers or []}
    return data | ({"source": page.text} if source else {})
