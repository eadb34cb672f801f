"""Parses HTML as a browser does (lexbor), copies it into lxml for XPath, and reads its text."""

import re
from collections.abc import Callable
from typing import Any

from lxml import etree
from selectolax.lexbor import LexborHTMLParser, LexborNode

from rulecrawler.core.limits import Budget
from rulecrawler.core.text.clean import BLOCKS, NOT_TEXT, clean
from rulecrawler.core.text.display import printable
from rulecrawler.extract.parse.json_data import parse_json
from rulecrawler.extract.parse.limits import check_html
from rulecrawler.extract.parse.xml_trees import Element, is_xml, parse_xml

__all__ = ["Element", "is_xml", "parse_json", "parse_xml"]  # every kind of page is parsed by way of this module

MAY_HIDE = re.compile(r"hidden|display\s*:|<svg|<r[tp]|material-", re.I)  # markup without these hides no text

_TABLE_TAG = re.compile(r"<(/?)(table|tbody|thead|tfoot|tr|td|th|html|body)[\s>]", re.I)
_NOT_IN_NAME = re.compile(r"^[^a-zA-Z_]|[^a-zA-Z0-9_.-]")
_RUBY_READINGS = frozenset({"rt", "rp", "rtc"})
_ABOUT_A_DRAWING = frozenset({"title", "desc", "metadata"})
_HIDING_STYLE = re.compile(r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
_ICON_FONT = re.compile(r"(?:^|\s)material-(?:icons|symbols)")  # it draws a word as a picture


def parse_html(source: str, budget: Budget) -> LexborHTMLParser:
    check_html(source, budget)
    return LexborHTMLParser(_with_tables(source))


def _with_tables(source: str) -> str:
    """Put rows and cells that were cut out of their table into one; a browser would drop their tags."""
    pieces, done, depth = [], 0, 0
    for tag in _TABLE_TAG.finditer(source):
        closing, name = tag[1], tag[2].lower()
        if name in ("html", "body"):
            if not closing:
                break
        elif name == "table":
            depth = max(0, depth - 1) if closing else depth + 1
        elif not closing and not depth:
            pieces += [source[done : tag.start()], "<table>"]
            done, depth = tag.start(), 1
    return "".join([*pieces, source[done:]]) if pieces else source


def mirror(top: LexborNode, originals: dict[Element, LexborNode] | None = None) -> Element:
    """An lxml copy of a lexbor tree. Having lxml parse the HTML again would restructure `<a><table>` and `<h3><p>`."""
    root = _copy_of(top, None)
    pending = [(top, root)]
    while pending:
        node, element = pending.pop()
        if originals is not None:
            originals[element] = node
        last = None
        for child in node.iter(include_text=True):
            if child.is_element_node:
                last = _copy_of(child, element)
                pending.append((child, last))
            elif child.is_text_node:
                text = printable((child.text_content or "").replace("\f", " ").replace("\v", " "))
                if last is None:
                    element.text = (element.text or "") + text
                else:
                    last.tail = (last.tail or "") + text
    return root


def _copy_of(node: LexborNode, parent: Element) -> Element:
    attributes = node.attributes
    if None in attributes.values():
        attributes = {name: value or "" for name, value in attributes.items()}
    try:
        return _element(parent, str(node.tag), attributes)
    except ValueError:  # HTML allows names and characters that XML forbids
        allowed = {_NOT_IN_NAME.sub("_", name): printable(value or "") for name, value in attributes.items()}
        return _element(parent, _NOT_IN_NAME.sub("_", str(node.tag)), allowed)


def _element(parent: Element, tag: str, attributes: dict[str, Any]) -> Element:
    return etree.Element(tag, attributes) if parent is None else etree.SubElement(parent, tag, attributes)


def text_of(element: Element) -> str:
    """What a reader sees inside the element, on one clean line. If all is hidden, as in a closed tab, all is read."""
    return seen_text(element) or whole_text(element)


def seen_text(element: Element) -> str:
    return _text(element, is_hidden)


def whole_text(element: Element) -> str:
    return _text(element, lambda inner: False)


def valid_text(element: Element) -> str:
    """Without what is struck out, and without the raised numbers of footnotes."""

    def is_void(inner: Element) -> bool:
        is_footnote = inner.tag == "sup" and not "".join(inner.itertext()).strip().isalpha()
        return is_footnote or inner.tag in ("s", "del", "strike") or "line-through" in inner.get("style", "")

    return _text(element, is_void)


def _text(element: Element, is_left_out: Callable[[Element], bool]) -> str:
    if not len(element):
        return clean(element.text or "")
    parts = []
    walk = etree.iterwalk(element, events=("start", "end"))
    for event, node in walk:
        if node.tag in BLOCKS:
            parts.append(" ")
        if event == "end":
            if node.tail and node is not element:
                parts.append(node.tail)
        elif node is not element and is_left_out(node):
            walk.skip_subtree()
            if node.get("aria-hidden") and node.text and node.text != node.text.strip():
                parts.append(" ")  # an ornament that parts two words
        elif node.text and node.tag not in NOT_TEXT:
            parts.append(node.text)
    return clean("".join(parts))


def is_hidden(element: Element) -> bool:
    if element.tag in _RUBY_READINGS:
        return True
    if element.tag in _ABOUT_A_DRAWING and next(element.iterancestors("svg"), None) is not None:
        return True
    attributes = element.attrib
    return bool(attributes) and bool(
        "hidden" in attributes
        or attributes.get("aria-hidden", "").lower() == "true"
        or _HIDING_STYLE.search(attributes.get("style", ""))
        or _ICON_FONT.search(attributes.get("class", ""))
    )
