"""A row's own teaser or body, as sanitized HTML."""

from html import escape
from typing import Any

from lxml import etree

from rulecrawler.expressions.selectors import Selector, scalar_text
from rulecrawler.extract.parse.links import Resolver, holds_html, own_child
from rulecrawler.extract.parse.trees import Element, mirror, parse_html
from rulecrawler.extract.rows.rows import Row

LONGEST = 100_000  # characters; of a longer one only the start is kept
_OF_AN_ENTRY = ("encoded", "content", "description", "summary")  # the fullest first


def read_summary(selector: Selector | None, row: Row, links: Resolver) -> str | None:
    """Without a selector, only a feed's entry has one."""
    if selector:
        found = row.select(selector)
    elif row.xml and row.tree.tag in ("item", "entry"):
        found = [child for name in _OF_AN_ENTRY if (child := own_child(row.tree, name)) is not None][:1]
    else:
        found = []
    if not found:
        return None
    from rulecrawler.extract.article.safe_html import safe_html, sanitized  # most crawls never load its library

    summary = "".join(safe_html(_as_html(one, row), links) for one in found)
    return (sanitized(summary[:LONGEST]) if len(summary) > LONGEST else summary) or None


def _as_html(found: Any, row: Row) -> Element:
    """In a feed and in JSON, markup comes as text."""
    if not etree.iselement(found):
        source = scalar_text(found) if row.is_json else escape(scalar_text(found))
    elif not row.xml or len(found):
        return found
    else:
        is_markup = holds_html(found) or (found.getparent() is not None and found.getparent().tag == "item")
        source = (found.text or "") if is_markup else escape(found.text or "")
    document = parse_html(source[: 5 * LONGEST], row.budget)
    assert document.root is not None
    return mirror(document.body or document.root)
