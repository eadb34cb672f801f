"""Resolves links as a browser does, in HTML and in feeds."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from lxml import etree

from rulecrawler.core.limits import Budget
from rulecrawler.core.text.clean import decode_attribute
from rulecrawler.core.urls.parts import join
from rulecrawler.extract.parse.trees import Element, parse_html, text_of

_ABSOLUTE = re.compile(r"(?i)(?:https?|javascript|mailto|tel|sms|ftp|file|data|about):|(?:[a-z][a-z0-9+.-]*:)?//")
_BASE_TAG = re.compile(r"<[bB][aA][sS][eE]\s")
_HOST_ONLY = re.compile(r"(?i)(?:https?:)?//[^/?#]+")
_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_PADDING = "".join(map(chr, range(33))) + "\xa0\u3000"
_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_ROOTS = ("feed", "rss", "RDF")
_BASE_OF_ROOT = re.compile(rf"""<(?:\w+:)?(?:{"|".join(_ROOTS)})\s[^<>]{{0,2000}}?\bxml:base\s*=\s*(["'])([^<]*?)\1""")
_HEAD = 10_000  # characters before which the root has begun
_CLOSING_TAG = re.compile(r"</[a-zA-Z]|<br\b")


def base_of(page_url: str, source: str, budget: Budget) -> str:
    """The page's `<base href>` or the feed's `xml:base`, else its own address."""
    if _BASE_TAG.search(source) and (base := parse_html(source, budget).css_first("base[href]")):
        return join(page_url, base.attributes["href"] or "") or page_url
    if "xml:base" in source and (written := base_of_root(source)):
        return join(page_url, decode_attribute(written)) or page_url
    return page_url


@dataclass(frozen=True)
class Resolver:
    base: str
    encoding: str = "utf-8"
    prefix: str | None = None

    def within(self, bases: Iterable[str]) -> "Resolver":
        """For a part of a feed that has bases of its own, each relative to the one before."""
        base = self.base
        for written in bases:
            base = join(base, written) or base
        return replace(self, base=base)

    def resolve(self, link: str) -> str | None:
        link = link.strip(_PADDING)
        if link in ("", "#"):
            return None
        base, prefix = self.base, self.prefix
        if prefix and "{}" not in prefix and (prefix.endswith("/") or _HOST_ONLY.fullmatch(prefix)):
            base = join(base, prefix) or base
        elif prefix and not _ABSOLUTE.match(link):
            link = prefix.replace("{}", link) if "{}" in prefix else prefix + link
        return join(base, link if link.isascii() else self._with_encoded_query(link))

    def _with_encoded_query(self, link: str) -> str:
        """A browser writes the path in UTF-8, but the query in the page's own encoding."""
        address, hash_mark, fragment = link.partition("#")
        path, question_mark, query = address.partition("?")
        if not query or self.encoding.startswith("utf"):
            return link
        return path + question_mark + _NON_ASCII.sub(lambda m: self._escaped(m[0]), query) + hash_mark + fragment

    def _escaped(self, character: str) -> str:
        try:
            data = codecs.encode(character, self.encoding)
        except (UnicodeError, LookupError):
            return f"%26%23{ord(character)}%3B"
        return "".join(chr(b) if b < 128 else f"%{b:02X}" for b in data)


def own_child(row: Element, name: str) -> Element | None:
    """The row's `title` or `link`: not an empty one, an enclosure, or one that stands deeper."""
    children = (child for child in row.iterchildren(name) if child.get("rel", "alternate") == "alternate")
    return next((child for child in children if child.get("href") or text_of(child)), None)


def holds_html(element: Element) -> bool:
    """Feeds wrap HTML in CDATA, or say that it is. RSS also escapes it, and says nothing."""
    if element.get("type") in ("html", "text/html") or b"<![CDATA[" in etree.tostring(element, with_tail=False):
        return True
    parent = element.getparent()
    return parent is not None and parent.tag == "item" and bool(_CLOSING_TAG.search(element.text or ""))


def base_of_root(source: str) -> str:
    """The `xml:base` of the whole feed, as it is written. It counts also where markers cut the root away."""
    found = _BASE_OF_ROOT.search(source, 0, _HEAD)
    return found[2] if found else ""


def bases_within(row: Element) -> list[str]:
    """The other `xml:base`s that hold for the row's link, outermost first."""
    link = own_child(row, "link")
    innermost = row if link is None else link
    elements = reversed([innermost, *innermost.iterancestors()])
    return [base for element in elements if element.tag not in _ROOTS and (base := element.get(_BASE))]
