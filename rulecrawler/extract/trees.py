"""Parsing: HTML as a browser does it (lexbor), copied into lxml for XPath; XML without namespaces; JSON."""

import json
import re
from html.entities import html5
from itertools import accumulate
from typing import Any

from lxml import etree
from lxml.html.defs import tags as known_html_tags
from selectolax.lexbor import LexborHTMLParser, LexborNode

from rulecrawler.core import limits
from rulecrawler.core.budget import Budget
from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.safe import printable
from rulecrawler.core.text import BLOCKS, NOT_TEXT, clean

Element = Any  # lxml ships no types

LIGHT_MARKUP = 6000  # tags; up to here even the worst nesting is parsed and searched in a moment
_HTML_TAGS = known_html_tags | BLOCKS | {"marquee", "nobr", "svg", "template"}
_TABLE_TAG = re.compile(r"<(/?)(table|tbody|thead|tfoot|tr|td|th|html|body)[\s>]", re.I)
_CONTAINER = re.compile(r"<(/?)(?:div|span|font|b|i|u|em|strong|center|section|blockquote|table|[uod]l)[\s>]", re.I)
_FIRST_TAG = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE(?:[^>\[]|\[.*?\])*+>)*+<([^\W\d][\w:.-]*)", re.I | re.S)
_LOOSE_AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?:(amp;|lt;|gt;|quot;|apos;|#\w+;)|(\w+;))?", re.S)
_NOT_IN_NAME = re.compile(r"^[^a-zA-Z_]|[^a-zA-Z0-9_.-]")


def too_deep(limit: int) -> RunFailure:
    return RunFailure(Status.TOO_LARGE, f"the page is nested deeper than the limit of {limit:,} levels")


def parse_html(source: str, budget: Budget) -> LexborHTMLParser:
    if len(source) > LIGHT_MARKUP and source.count("<") > LIGHT_MARKUP:
        budget.before_heavy_step()
        depths = accumulate(-1 if closing else 1 for closing in _CONTAINER.findall(source))
        if max(depths, default=0) > limits.NESTING:
            raise too_deep(limits.NESTING)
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
    """The element's visible text, on one clean line."""
    if not len(element):
        return clean(element.text or "")
    parts = []
    for event, node in etree.iterwalk(element, events=("start", "end")):
        if node.tag in BLOCKS:
            parts.append(" ")
        if event == "start":
            if node.text and node.tag not in NOT_TEXT:
                parts.append(node.text)
        elif node.tail and node is not element:
            parts.append(node.tail)
    return clean("".join(parts))


def is_xml(source: str, part_of_xml: bool = False) -> bool:
    """Judged by the first tag, so that XHTML, and HTML cut out of a feed's CDATA, are HTML."""
    first = _FIRST_TAG.match(source)
    if not first:
        return part_of_xml and "<item" in source
    name = first[1].lower()
    if name in _HTML_TAGS and not (part_of_xml and name in ("title", "link")):
        return False
    if part_of_xml or name in ("rss", "feed", "rdf:rdf") or source.lstrip().startswith("<?xml"):
        return True
    has_one_root = re.search(rf"</{re.escape(first[1])}>\s*\Z", source[-200:])
    return bool(has_one_root) and ("<![CDATA[" in source or "<a href" not in source.lower())


def parse_xml(source: str, budget: Budget) -> Element:
    """Tolerant of what feeds get wrong: HTML entities, bare ampersands, control characters, undeclared prefixes."""

    def escaped(m: re.Match[str]) -> str:
        if m[0][0] == "<" or m[1]:
            return m[0]
        return "".join(f"&#{ord(c)};" for c in html5[m[2]]) if m[2] in html5 else f"&amp;{m[2] or ''}"

    if source.count("<") > LIGHT_MARKUP:
        budget.before_heavy_step()
    first = _FIRST_TAG.match(source)
    body = _LOOSE_AMPERSAND.sub(escaped, printable(source[first.start(1) - 1 :] if first else source))
    parser = etree.XMLParser(
        recover=True, resolve_entities=False, strip_cdata=False, remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(f"<area>{body}</area>", parser)
    if any("depth" in error.message for error in parser.error_log):
        raise too_deep(2048)
    for element in root.iter(etree.Element):
        element.tag = _local_name(element.tag)
        for name in element.keys():  # noqa: SIM118 (a list, which may be changed meanwhile)
            if (local := _local_name(name)) != name and local not in element.attrib:
                element.set(local, element.get(name) or "")
    if len(root) == 1:  # a whole document: let `/rss/channel` start at its own root
        return root[0].__copy__()
    return root


def _local_name(name: str) -> str:
    return name.rpartition("}")[2].rpartition(":")[2] or "_"


def parse_json(source: str) -> Any:
    """Raises ValueError. What follows the value, such as the `;` of a script, is ignored."""
    try:
        return json.JSONDecoder(strict=False).raw_decode(source.lstrip())[0]
    except RecursionError:
        raise too_deep(900) from None
