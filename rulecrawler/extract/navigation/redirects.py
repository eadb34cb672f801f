"""Pages that only send the browser on: by a `<meta>` refresh, a Refresh header, or a script that does nothing else."""

import html
import re
from typing import NamedTuple

from w3lib.html import get_meta_refresh

from rulecrawler.core.errors import RunFailure
from rulecrawler.core.page import Page
from rulecrawler.core.urls.parts import join

_HEAD = 4096  # characters in which a <meta> refresh is looked for
_STUB_BYTES, _STUB_LINKS = 8192, 1  # a page with more is meant to be read; the link is "click here if nothing happens"
_HEADER = re.compile(r"""\s*(\d+)[\d.]*\s*(?:[;,\s]\s*(?:url\s*=\s*)?["']?(.*?)["']?)?""", re.I)
_UNSEEN = re.compile(r"<!--.*?(?:-->|\Z)|<noscript.*?(?:</noscript>|\Z)|(<script.*?(?:</script>|\Z))", re.I | re.S)
_SCRIPT = re.compile(
    r"""<script[^<>]*>(.*?)(?:</script>|\Z)|<body[^<>]*\sonload=(?:"([^"]*)"|'([^']*)')""", re.I | re.S
)
_LINK = re.compile(r"<a\s", re.I)

_TEXT = r"""(?:"[^"\n]*"|'[^'\n]*')"""
_LOCATION = r"(?:(?:window|self|top|parent|document)\.){0,2}location"
_VALUE = rf"{_TEXT}|[\w$.]+"
# All that a script may consist of. One with a condition or a computation in it is for a browser to run.
_PIECE = re.compile(
    rf"""(?P<reload>{_LOCATION}\.reload\(\w*\))
    | {_LOCATION}(?:(?:\.href)?\s*=|\.(?:replace|assign)\()\s*(?P<target>{_VALUE})
    | document\.cookie\s*=\s*(?P<cookie>{_TEXT})
    | (?:var|let|const)\s+(?P<name>[\w$]+)\s*=\s*(?P<value>{_TEXT})
    | (?:window\.)?setTimeout\(\s*(?P<code>{_TEXT})?
    | ,\s*(?P<milliseconds>\d+)
    | (?:window\.)?onload\s*= | function\s*\(\s*\) | \(\s*\)\s*=> | return\s+false | javascript:
    | <!-- | --> | //[^\n]* | /\*.*?\*/ | [\s;(){{}}]+""",
    re.S | re.X,
)


class Redirect(NamedTuple):
    """Where a page sends the browser, and how soon. An empty link is the page itself."""

    link: str
    seconds: float = 0
    cookies: tuple[str, ...] = ()  # that its script sets first, as in Set-Cookie


def refresh_target(page: Page, seconds: float) -> str | None:
    """The other page to which this one sends the browser in less than that time."""
    found = onward(page, seconds)
    return found.link if found and found.link else None


def onward(page: Page, seconds: float) -> Redirect | None:
    """With an absolute link, or with none if the page is a stub that sets a cookie and reloads."""
    if page.status != 200:
        return None
    try:
        found = _by_script(page) or _by_header(page) or _by_meta(page)
        if not found or found.seconds >= seconds or not (url := join(page.url, found.link)):
            return None
        if url.partition("#")[0] != page.url.partition("#")[0]:
            return found._replace(link=url)
        sets_cookie = found.cookies or "set-cookie" in page.headers
        return found._replace(link="") if sets_cookie and _is_stub(page) else None
    except (RunFailure, ValueError):
        return None


def script_target(script: str) -> str | None:
    """The link that a script goes to, if that is all that it does."""
    found = _run(script)
    return found.link if found else None


def _is_stub(page: Page) -> bool:
    return len(page.body) <= _STUB_BYTES and len(_LINK.findall(page.text)) <= _STUB_LINKS


def _by_header(page: Page) -> Redirect | None:
    found = _HEADER.fullmatch(page.headers.get("refresh", "").strip()[:_HEAD])
    if not found:
        return None
    link = (found[2] or "").encode("latin-1", "replace").decode(errors="replace")  # headers are kept as Latin-1
    return Redirect(link, int(found[1]))


def _by_meta(page: Page) -> Redirect | None:
    if b"refresh" not in page.body[:_HEAD].lower():
        return None
    delay, link = get_meta_refresh(page.text[:_HEAD], page.url, ignore_tags=("script", "noscript"))
    return None if delay is None else Redirect(link or "", delay)


def _by_script(page: Page) -> Redirect | None:
    if len(page.body) > _STUB_BYTES or b"location" not in page.body or not _is_stub(page) or page.is_plain_text:
        return None
    markup = _UNSEEN.sub(lambda found: found[1] or "", page.text)
    scripts = (found[1] or html.unescape(found[2] or found[3] or "") for found in _SCRIPT.finditer(markup))
    return next(filter(None, map(_run, scripts)), None)


def _run(script: str) -> Redirect | None:
    """What a script does that only sets cookies and goes somewhere, at once or by a timer."""
    link, seconds, cookies = None, 0.0, list[str]()
    variables: dict[str, str] = {}
    position = 0
    while position < len(script):
        piece = _PIECE.match(script, position)
        if not piece:
            return None
        position = piece.end()
        if piece["reload"] or re.fullmatch(rf"{_LOCATION}(?:\.href)?", piece["target"] or ""):
            link = ""
        elif target := piece["target"]:
            link = _unquoted(target) if target[0] in "\"'" else variables.get(target)
        elif piece["code"]:
            link = script_target(_unquoted(piece["code"]))
        elif piece["cookie"]:
            cookies.append(_unquoted(piece["cookie"]))
        elif piece["name"]:
            variables[piece["name"]] = _unquoted(piece["value"])
        elif piece["milliseconds"]:
            seconds = float(piece["milliseconds"]) / 1000
    return None if link is None else Redirect(link, seconds, tuple(cookies))


def _unquoted(literal: str) -> str:
    """The text of a JavaScript string, with the escapes that addresses get."""
    text = re.sub(r"\\u([0-9a-fA-F]{4})|\\x([0-9a-fA-F]{2})", lambda m: chr(int(m[1] or m[2], 16)), literal[1:-1])
    return text.replace("\\/", "/")
