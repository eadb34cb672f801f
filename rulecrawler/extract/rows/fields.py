"""The title, the link and the date's text of one row."""

import re
from enum import Enum, auto
from typing import Any, NamedTuple

from lxml import etree

from rulecrawler.core.text.clean import clean, decode_attribute, text_of_html, with_only_html_tags
from rulecrawler.core.text.titles import completes
from rulecrawler.dates.parser import Stamp
from rulecrawler.expressions.field import Field
from rulecrawler.expressions.selectors import Selector, scalar_text
from rulecrawler.extract.parse.json_data import unescaped
from rulecrawler.extract.parse.links import holds_html, own_child
from rulecrawler.extract.parse.trees import MAY_HIDE, Element, text_of, valid_text, whole_text
from rulecrawler.extract.rows.rows import Row

_TAG_LEFTOVER = re.compile(r"""(?:[^<>=]++|=\s*+(?:"[^"<]*+"|'[^'<]*+')?)*+>""")
_ONE_ATTRIBUTE = re.compile(r"""\s*[\w-]+\s*=\s*\\?(["'])(.*?)\\?\1[\s/>]*""", re.S)
_BRACKETED = re.compile(r"\[[^\[\]]*\]")
_LINK_ATTRIBUTES = [
    re.compile(rf"""\b{name}\s*=\s*(?:\\?(["'])(.*?)(?:\\?\1|\Z)|([^\s>]*))""", re.I | re.S) for name in ("href", "src")
]
_QUOTED = re.compile(r"""\\?(["'])(.*?)\\?\1""", re.S)
_DATETIME = re.compile(r"""<time\s[^<>]{0,500}?\bdatetime\s*=\s*(?:"([^"<]*)|'([^'<]*)|([^\s<>]*))""", re.I)
_BEFORE_INNER_VALUE = ('\\":\\"', '\\": \\"')  # of JSON that is itself in a string


class _Syntax(Enum):
    TEXT = auto()
    HTML = auto()
    DATA = auto()  # a string of JSON, a script or a feed: only HTML's own tags are markup


class _Found(NamedTuple):
    value: str
    syntax: _Syntax = _Syntax.TEXT
    whole: str | None = None  # the whole match, if a regex gave the value
    is_whole_match: bool = False
    element: Element = None  # if the value is its text

    @property
    def trimmed(self) -> str:
        """The value without the pieces of tags that a whole match has at its ends."""
        is_cut_markup = self.is_whole_match and self.syntax is not _Syntax.TEXT
        return _without_tag_leftovers(self.value) if is_cut_markup else self.value


def read_title(field: Field, row: Row) -> str:
    if not field:
        return _default_title(row)
    found = _find(field, row, as_link=False)
    title = _seen(found.trimmed, found.syntax, row)
    return (found.is_whole_match and clean(_BRACKETED.sub("", title))) or title


def read_text(field: Field, row: Row) -> str:
    """As a title, but what stands in square brackets is kept."""
    found = _find(field, row, as_link=False)
    return _seen(found.trimmed, found.syntax, row)


def read_link(field: Field, row: Row) -> str:
    """The link as the page writes it, not yet resolved."""
    if not field:
        return _default_link(row)
    found = _find(field, row, as_link=True)
    value = _attribute_value(found.value) if found.is_whole_match else found.value
    if found.whole is None:
        return value
    value = value.replace("\\/", "/")  # as scripts write it, also where we can't tell that this is one
    return value if found.syntax is _Syntax.TEXT else decode_attribute(value)


def read_date_texts(field: Field, row: Row) -> list[str]:
    """Where to look for the date, best first.

    A lone group such as `(19|20)` is followed by the whole match. Hidden text counts, since tables hide a fuller date
    to sort by.
    """
    found = _find(field, row, as_link=False)
    if found.element is not None and not row.xml:
        texts = [valid_text(found.element), whole_text(found.element), found.value]
        stamp = next((time.get("datetime") for time in found.element.iter("time")), None)
    else:
        sources = dict.fromkeys([found.trimmed, found.value, found.whole])
        texts = [_plain(source, found.syntax, row) for source in sources if source]
        stamp = stamp_in(found.whole or found.value)
    texts = list(dict.fromkeys(texts)) or [""]
    return [*texts, Stamp(stamp)] if stamp else texts


def stamp_in(source: str) -> Stamp | None:
    """The `datetime` of the first `<time>` in a piece of markup."""
    time = _DATETIME.search(source)
    return Stamp(time[1] or time[2] or time[3] or "") if time else None


def link_of(found: Any, xml: bool) -> str:
    """The link that a selected element, string or JSON value gives."""
    if not etree.iselement(found):
        return scalar_text(found)
    return found.get("href") or found.get("src") or (text_of(found) if xml else "")


def _default_title(row: Row) -> str:
    if row.xml and (title := own_child(row.tree, "title")) is not None:
        return _seen(text_of(title), _Syntax.DATA if holds_html(title) else _Syntax.TEXT, row)
    link, text = row.first_link
    attribute = "" if link is None else clean(link.get("title", ""))
    return attribute if attribute and completes(text, attribute) else text


def _default_link(row: Row) -> str:
    if row.xml and (link := own_child(row.tree, "link")) is not None:
        return link_of(link, xml=True)
    if row.xml and (guid := own_child(row.tree, "guid")) is not None and guid.get("isPermaLink") != "false":
        return text_of(guid) if "/" in text_of(guid) else ""
    link, _ = row.first_link
    if link is None:
        link = next((anchor for anchor in row.tree.iter("a") if "href" in anchor.attrib), None)
    return "" if link is None else link.get("href", "")


def _find(field: Field, row: Row, as_link: bool) -> _Found:
    if field.selector:
        selected = _by_selector(field.selector, row, as_link)
        if not field.pattern:
            return selected
        searched, syntax = Row(selected.value, row.budget), selected.syntax
    else:
        searched, syntax = row, _Syntax.DATA if row.xml else _Syntax.HTML
    assert field.pattern
    group = 1 if field.pattern.groups == 1 and not field.whole_match else 0
    for match in reversed(field.pattern.matches(searched.source, row.budget)):
        if (value := match[group]) and not value.isspace():
            found = _Found(value, syntax, match[0], is_whole_match=not group)
            may_differ = "\\" in value or "<" in value
            if may_differ and searched.is_script_at(match.start(group)):
                return _out_of_string(found, searched.source.endswith(_BEFORE_INNER_VALUE, 0, match.start(group)))
            return found
    return _Found("")


def _by_selector(selector: Selector, row: Row, as_link: bool) -> _Found:
    is_json = selector.kind == "json"
    is_xml = not is_json and row.xml
    match = own_child(row.tree, selector.expression) if is_xml and selector.expression in ("title", "link") else None
    if match is None:
        match = next(iter(row.select(selector)), "")
    if as_link:
        link = link_of(match, is_xml)
        return _Found(link, _Syntax.DATA if is_json and "<" in link else _Syntax.TEXT)
    if etree.iselement(match):
        return _Found(text_of(match), _Syntax.DATA if is_xml and holds_html(match) else _Syntax.TEXT, element=match)
    return _Found(scalar_text(match), _Syntax.DATA if is_json else _Syntax.TEXT)


def _out_of_string(found: _Found, is_escaped_twice: bool) -> _Found:
    value = unescaped(unescaped(found.value) if is_escaped_twice else found.value)
    syntax = _Syntax.TEXT if found.syntax is _Syntax.TEXT else _Syntax.DATA
    return found._replace(value=value, syntax=syntax, whole=unescaped(found.whole or ""))


def _seen(text: str, syntax: _Syntax, row: Row) -> str:
    """What a reader sees. Only markup that may hide something is worth a tree."""
    if syntax is not _Syntax.TEXT and "<" in text and MAY_HIDE.search(text):
        markup = _as_html(text, syntax, row).replace("<![CDATA[", "").replace("]]>", "")
        return text_of(Row(f"<div>{markup}", row.budget).tree)
    return _plain(text, syntax, row)


def _plain(text: str, syntax: _Syntax, row: Row) -> str:
    return clean(text) if syntax is _Syntax.TEXT else text_of_html(_as_html(text, syntax, row))


def _as_html(text: str, syntax: _Syntax, row: Row) -> str:
    if syntax is _Syntax.DATA and "<" in text:
        return with_only_html_tags(text, xml=row.source if row.xml else "")
    return text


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
