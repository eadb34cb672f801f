"""The links of a page or of a part of it, and which of them are attachments."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from rulecrawler.core import limits
from rulecrawler.core.text.clean import clean
from rulecrawler.core.urls.patterns import DOCUMENT_TYPES, DOWNLOAD_TYPES
from rulecrawler.extract.parse.links import Resolver
from rulecrawler.extract.parse.trees import Element, text_of

NO_HOST = "http://file.invalid/"  # stands in for the address of a file, and is never shown

_LINKING = {"a": "href", "area": "href", "frame": "src", "iframe": "src", "embed": "src", "object": "data"}
_FILE = rf"\.(?:{DOWNLOAD_TYPES})"
_FILE_IN_URL = re.compile(rf"{_FILE}(?:[?&;#]|$)", re.I)
_FILE_IN_TEXT = re.compile(rf"\S{_FILE}(?:[\s(（\[【)）\]】]|$)|[(（\[【] ?(?:{DOCUMENT_TYPES})(?![a-z])", re.I)
_ORIGIN = re.compile(r"^(?:https?:)?//[^/]*")
_TEXT_LENGTH = 1000


class Link(NamedTuple):
    url: str
    text: str
    attachment: bool


class FileResolver(Resolver):
    """For a file whose `base` is relative or empty, so that its relative links stay relative."""

    def resolve(self, link: str) -> str | None:
        if not Resolver(NO_HOST).resolve(link):
            return None
        with suppress(ValueError):
            return Resolver("about:blank", self.encoding).resolve(link) or urljoin(self.base, clean(link))
        return None


def links_in(top: Element, resolver: Resolver) -> list[Link]:
    """In the page's order; only those that are http(s)."""
    links = []
    for element in top.iter(*_LINKING, "link", "enclosure"):
        href = _target(element)
        if len(href) <= limits.LINK_LENGTH and (url := resolver.resolve(href)):
            text = _label(element)[:_TEXT_LENGTH]
            links.append(Link(url, text, is_file_link(element)))
    return links


def is_file_link(element: Element) -> bool:
    """A download script's address says nothing, but the link's text then names the file or its type."""
    if (
        "download" in element.attrib
        or element.tag == "enclosure"
        or element.get("type", "").startswith("application/pdf")
    ):
        return True
    return bool(_FILE_IN_URL.search(_ORIGIN.sub("", _target(element))) or _FILE_IN_TEXT.search(_label(element)))


def file_name(url: str) -> str:
    return clean(unquote(urlsplit(url).path.rpartition("/")[2]))


def without_repeats(links: Iterable[Link]) -> list[Link]:
    """Each address once, under the first text that it has."""
    kept: dict[str, Link] = {}
    for link in links:
        first = kept.get(link.url, link)
        kept[link.url] = Link(link.url, first.text or link.text, first.attachment or link.attachment)
    return list(kept.values())


def _target(element: Element) -> str:
    if element.tag in _LINKING:
        return element.get(_LINKING[element.tag], "")
    parent = element.getparent()
    if parent is None or parent.tag not in ("item", "entry"):
        return ""  # a style sheet or the like, not a feed's entry
    return element.get("href") or element.get("url") or element.text or ""


def _label(element: Element) -> str:
    if element.tag == "link":
        return clean(element.getparent().findtext("title") or "")
    names = [*map(element.get, ("title", "aria-label", "alt")), *(image.get("alt") for image in element.iter("img"))]
    if element.tag != "a":
        names.append(element.get("name"))
    return (element.tag == "a" and text_of(element)) or clean(next(filter(None, names), ""))
