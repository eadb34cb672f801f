"""Parses XML without its namespaces, and in spite of what feeds get wrong."""

import html
import re
from html.entities import html5
from typing import Any

from lxml import etree

from rulecrawler.core.limits import Budget
from rulecrawler.core.text.clean import HTML_TAGS, with_joined_references
from rulecrawler.core.text.display import printable
from rulecrawler.extract.parse.limits import check_xml, too_deep

Element = Any  # lxml ships no types

_XML_NESTING = 2048  # libxml2's limit
_FIRST_TAG = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE(?:[^>\[]|\[.*?\])*+>)*+<([^\W\d][\w:.-]*)", re.I | re.S)
_CDATA = r"(?P<cdata><!\[CDATA\[.*?(?:\]\]>|\Z))"
_SUSPECT = re.compile(rf"{_CDATA}|<(?![^\W\d]|[/!?])|\]\]>|&(?!(?:amp|lt|gt|quot|apos);)(?P<reference>#?\w+;)?", re.S)
_TITLE = re.compile(rf"{_CDATA}|(?<=<title>)(?:(?!</?(?:title|item|entry)>|<!\[).)*+(?=</title>)", re.S)
_NUMBER = re.compile(r"#(?:\d{1,8}|[xX][0-9a-fA-F]{1,8});")


def is_xml(source: str, part_of_xml: bool = False) -> bool:
    """Judged by the first tag, so that XHTML, and HTML cut out of a feed's CDATA, are HTML."""
    first = _FIRST_TAG.match(source)
    if not first:
        return part_of_xml and "<item" in source
    name = first[1].lower()
    if name in HTML_TAGS and not (part_of_xml and name in ("title", "link")):
        return False
    if part_of_xml or name in ("rss", "feed", "rdf:rdf") or source.lstrip().startswith("<?xml"):
        return True
    has_one_root = source[-200:].rstrip().endswith(f"</{first[1]}>")
    return has_one_root and ("<![CDATA[" in source or "<a href" not in source.lower())


def parse_xml(source: str, budget: Budget) -> Element:
    """Tolerates HTML entities, bare `&` and `<`, control characters, surrogates and undeclared prefixes."""
    check_xml(source, budget)
    first = _FIRST_TAG.match(source)
    body = printable(with_joined_references(source[first.start(1) - 1 :] if first else source))
    body = _SUSPECT.sub(_mended, body)
    root, is_whole = _parsed(body)
    if not is_whole:
        root, _ = _parsed(_TITLE.sub(lambda found: found["cdata"] or found[0].replace("<", "&lt;"), body))
    _drop_namespaces(root)
    if len(root) == 1:  # a whole document: let `/rss/channel` start at its own root
        return root[0].__copy__()
    return root


def _mended(suspect: re.Match[str]) -> str:
    reference = suspect["reference"] or ""
    if suspect["cdata"]:
        return suspect[0]
    if reference in html5 or _NUMBER.fullmatch(reference):
        return "".join(f"&#{ord(character)};" for character in printable(html.unescape(suspect[0])))
    return html.escape(suspect[0])


def _parsed(body: str) -> tuple[Element, bool]:
    """The tree, and whether all its tags were in order."""
    parser = etree.XMLParser(
        recover=True, resolve_entities=False, strip_cdata=False, remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(f"<area>{body}</area>", parser)
    errors = parser.error_log.filter_from_fatals()
    if any("depth" in error.message for error in errors):
        raise too_deep(_XML_NESTING)
    return root, not errors


def _drop_namespaces(root: Element) -> None:
    """An extension such as `media:title` goes behind its siblings if it would otherwise pass for the plain one."""
    for element in list(root.iter(etree.Element)):
        if len(element) > 1:
            _put_extensions_last(element)
        element.tag = _split(element.tag)[1]
        for name, value in element.items():
            if (local := _split(name)[1]) != name and local not in element.attrib:
                element.set(local, value)


def _put_extensions_last(parent: Element) -> None:
    vocabulary = _split(parent.tag)[0]
    children = [(child, *_split(child.tag)) for child in parent.iterchildren(etree.Element)]
    own_names = {name for _, theirs, name in children if theirs == vocabulary}
    parent.extend([child for child, theirs, name in children if theirs != vocabulary and name in own_names])


def _split(name: str) -> tuple[str, str]:
    """The namespace, or the prefix where that isn't declared, and the name within it."""
    cut = max(name.rfind("}"), name.rfind(":")) + 1
    local = name[cut:]
    return name[:cut], local if local[:1].isalpha() or local[:1] == "_" else f"_{local}"
