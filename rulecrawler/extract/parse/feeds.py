"""What is particular to a row of RSS, Atom or other XML."""

import re

from lxml import etree

from rulecrawler.extract.parse.trees import Element, text_of

_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_ROOTS = ("feed", "rss", "RDF")
_BASE_OF_ROOT = re.compile(rf"""<(?:\w+:)?(?:{"|".join(_ROOTS)})\s[^<>]{{0,2000}}?\bxml:base\s*=\s*(["'])([^<]*?)\1""")
_HEAD = 10_000  # characters before which the root has begun
_CLOSING_TAG = re.compile(r"</[a-zA-Z]|<br\b")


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
