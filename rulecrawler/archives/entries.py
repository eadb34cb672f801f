"""What an archive holds: pages, things that are skipped, and places that can't be read."""

import datetime as dt
import mimetypes
import os
import re
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from rulecrawler.core.errors import RunFailure
from rulecrawler.core.limits import PAGE_BYTES, REFRESH_SECONDS
from rulecrawler.core.page import Page, media_type
from rulecrawler.core.text.display import counted
from rulecrawler.extract.navigation.redirects import refresh_target
from rulecrawler.extract.parse.trees import is_xml

PAGE_SIZE = PAGE_BYTES  # bytes, after decompression

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_STARTS_AS_HTML = re.compile(r"\s*<(?:!|\?xml|[a-zA-Z])")
_TYPES = mimetypes.MimeTypes()  # Python's own table, which is the same on every machine


class SkipReason(StrEnum):
    """Why something is no page. The values are the keys of `skipped` in `import --json`."""

    IMAGE = "images"
    REDIRECT = "redirects"
    ERROR_PAGE = "error_pages"
    ROBOTS = "robots_txt"
    NOT_HTML = "not_html"
    TOO_LARGE = "too_large"
    REVISIT = "revisits"
    SYMLINK = "symbolic_links"
    NOT_LISTED = "not_listed"

    def counted(self, number: int) -> str:
        noun, rest = _WORDS.get(self, (self.removesuffix("s").replace("_", " "), ""))
        return counted(number, noun) + rest


_WORDS = {
    SkipReason.ROBOTS: ("robots.txt file", ""),
    SkipReason.NOT_HTML: ("file", " other than HTML"),
    SkipReason.TOO_LARGE: ("page", f" over the limit of {PAGE_SIZE / 1e6:g} MB"),
    SkipReason.NOT_LISTED: ("page", " that the rule doesn't list"),
}


class Capture(NamedTuple):
    """A page of text, of any kind: a rule may read JSON and XML too."""

    page: Page
    place: str  # as a message names it
    at: dt.datetime  # when it was saved
    from_mirror: bool = False


class Skipped(NamedTuple):
    reason: SkipReason
    url: str = ""  # these two for a redirect
    target: str | None = None


class Problem(NamedTuple):
    place: str
    cause: str


Content = Capture | Skipped | Problem


def shown(path: Path) -> str:
    """A file name in another encoding than ours is written with escapes."""
    return os.fsencode(path).decode(errors="backslashreplace")


def type_by_name(name: str) -> str:
    return _TYPES.types_map[True].get("." + name.rpartition(".")[2].lower(), "")


def is_robots(url: str) -> bool:
    return url.partition("?")[0].split("/", 3)[3].rstrip("/").lower() == "robots.txt"


def not_text(kind: str) -> Skipped:
    return Skipped(SkipReason.IMAGE if "image" in kind else SkipReason.NOT_HTML)


def unless_redirect(capture: Capture) -> Capture | Skipped:
    """A page that sends the browser on at once is a redirect, as it is in a crawl."""
    target = refresh_target(capture.page, REFRESH_SECONDS)
    return Skipped(SkipReason.REDIRECT, capture.page.url, target) if target else capture


def why_not_html(page: Page) -> SkipReason | None:
    """By its declared type, unless the content shows that to be wrong; with no type, by how it starts."""
    declared = media_type(page.headers.get("content-type"))
    try:
        text = page.text
    except RunFailure:
        return SkipReason.NOT_HTML
    if declared in _HTML_TYPES:
        is_html = bool(text.strip()) and not page.is_plain_text
    else:
        is_html = declared in ("", "application/octet-stream") and bool(_STARTS_AS_HTML.match(text))
    return None if is_html and not is_xml(text) else SkipReason.NOT_HTML
