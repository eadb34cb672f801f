"""The title, the link and the date's text of one row."""

import re
from typing import Any, NamedTuple

from lxml import etree

from rulecrawler.core.text import clean, completes, decode_attribute, text_of_html
from rulecrawler.expressions.field import Field
from rulecrawler.expressions.selectors import scalar_text
from rulecrawler.extract.rows import Row
from rulecrawler.extract.trees import Element, text_of

_TAG_LEFTOVER = re.compile(r"""(?:[^<>=]++|=\s*+(?:"[^"<]*+"|'[^'<]*+')?)*+>""")
_ONE_ATTRIBUTE = re.compile(r"""\s*[\w-]+\s*=\s*\\?(["'])(.*?)\\?\1[\s/>]*""", re.S)
_BRACKETED = re.compile(r"\[[^\[\]]*\]")
_LINK_ATTRIBUTES = [
    re.compile(rf"""\b{name}\s*=\s*(?:\\?(["'])(.*?)(?:\\?\1|\Z)|([^\s>]*))""", re.I | re.S) for name in ("href", "src")
]
_QUOTED = re.compile(r"""\\?(["'])(.*?)\\?\1""", re.S)


class _Found(NamedTuple):
    value: str
    whole: str | None  # the whole match, if a regex gave the value
    is_markup: bool  # it may still hold tags and entities
    is_whole_match: bool = False


def read_title(field: Field, row: Row) -> str:
    if not field:
        link, text = row.first_link
        if link is None:
            return _feed_child(row, "title", as_link=False)
        attribute = clean(link.get("title", ""))
        return attribute if completes(text, attribute) else text
    found = _find(field, row, as_link=False)
    if not found.is_whole_match:
        return _plain(found.value, found.is_markup)
    title = _plain(_without_tag_leftovers(found.value) if found.is_markup else found.value, found.is_markup)
    return clean(_BRACKETED.sub("", title)) or title


def read_text(field: Field, row: Row) -> str:
    found = _find(field, row, as_link=False)
    is_cut_markup = found.is_whole_match and found.is_markup
    return _plain(_without_tag_leftovers(found.value) if is_cut_markup else found.value, found.is_markup)


def read_link(field: Field, row: Row) -> str:
    """The link as the page writes it, not yet resolved."""
    if not field:
        link, _ = row.first_link
        if link is None:
            link = next((a for a in row.tree.iter("a") if "href" in a.attrib), None)
        return _feed_child(row, "link", as_link=True) if link is None else link.get("href", "")
    found = _find(field, row, as_link=True)
    value = _attribute_value(found.value) if found.is_whole_match else found.value
    if found.whole is None:
        return value
    value = value.replace("\\/", "/")  # as scripts write it
    return decode_attribute(value) if found.is_markup else value


def read_date_texts(field: Field, row: Row) -> list[str]:
    """Where to look for the date, best first: a lone group such as `(19|20)` is followed by the whole match."""
    found = _find(field, row, as_link=False)
    texts = [found.value] if found.whole in (None, found.value) else [found.value, found.whole or ""]
    if found.is_whole_match and found.is_markup:
        texts.insert(0, _without_tag_leftovers(found.value))
    return [_plain(text, found.is_markup) for text in texts]


def link_of(found: Any, xml: bool) -> str:
    """The link that a selected element, string or JSON value gives."""
    if not etree.iselement(found):
        return scalar_text(found)
    return found.get("href") or found.get("src") or (text_of(found) if xml else "")


def _find(field: Field, row: Row, as_link: bool) -> _Found:
    text, is_markup = row.source, True
    if field.selector:
        matches = row.select(field.selector)
        if not matches:
            return _Found("", None, False)
        if as_link:
            text, is_markup = link_of(matches[0], field.selector.kind != "json" and row.xml), False
        elif etree.iselement(matches[0]):
            text, is_markup = text_of(matches[0]), row.xml and _holds_html(matches[0])
        else:
            text, is_markup = scalar_text(matches[0]), field.selector.kind == "json"
    if not field.pattern:
        return _Found(text, None, is_markup)
    by_group = field.pattern.groups == 1 and not field.whole_match
    for match in reversed(field.pattern.matches(text, row.budget)):
        if (value := match[by_group]) and not value.isspace():
            return _Found(value, match[0], is_markup, not by_group)
    return _Found("", None, False)


def _plain(text: str, is_markup: bool) -> str:
    return text_of_html(text) if is_markup else clean(text)


def _holds_html(element: Element) -> bool:
    """Feeds wrap HTML in CDATA, or say that it is."""
    return element.get("type") == "html" or b"<![CDATA[" in etree.tostring(element, with_tail=False)


def _feed_child(row: Row, name: str, as_link: bool) -> str:
    """In a feed, the row's link is its `title` and `link`."""
    children = row.tree.findall(name) if row.xml else []
    child = next((c for c in children if c.get("rel", "alternate") == "alternate"), None)
    if child is None:
        return ""
    return link_of(child, xml=True) if as_link else _plain(text_of(child), _holds_html(child))


def _without_tag_leftovers(match: str) -> str:
    """A whole match often begins inside an opening tag, and may end inside the closing one."""
    if attribute := _ONE_ATTRIBUTE.fullmatch(match):
        return attribute[2]
    leftover = _TAG_LEFTOVER.match(match)
    if leftover and ("<" in match or "=" in leftover[0] or len(leftover[0].strip("\"' ")) == 1):
        match = match[leftover.end() :]
    return match.removesuffix("</").removesuffix("<")


def _attribute_value(match: str) -> str:
    for attribute in _LINK_ATTRIBUTES:
        if found := attribute.search(match):
            return found[2] or found[3] or ""
    if quoted := _QUOTED.search(match):
        return quoted[2]
    return match.strip("\"'<>\\ \t\r\n")
