"""Links like those of a rule's items that stand elsewhere in the page's main part.

One page can't show whether they belong to the list. `tracking.lists.boxes` watches them over time.
"""

import re
from collections.abc import Sequence
from html import unescape
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from rulecrawler.core.text.clean import clean, common_start
from rulecrawler.core.urls.patterns import link_shape
from rulecrawler.extract.parse.margins import is_aside_heading, margin_of
from rulecrawler.extract.rows.rows import Row
from rulecrawler.extract.rows.unmatched import title_of

_HREF = re.compile(r"""href=["']?([^"'\s>]+)""")
_DATED_FOLDER = re.compile(r"/(?:19|20)\d\d\b.*")
_MOST_LINKS, _LEVELS_OF_A_BOX = 100, 4
_SHORTEST_TITLE = 6  # characters


class OutsideLink(NamedTuple):
    box: str  # the tags and classes around it
    title: str
    link: str  # as the page writes it


def outside_links(area: Row, rows: Sequence[Row]) -> list[OutsideLink]:
    """Finds those links. A count in the source comes first, since most pages have none."""
    if not rows or (first := rows[0].node) is None:
        return []
    own = [href[1] for row in rows if (href := _HREF.search(row.source))]
    start = _DATED_FOLDER.sub("/", common_start(own).rpartition("/")[0] + "/") if own else "\0"
    start = "" if start == "/" else start
    inside = sum(row.source.count(f'href="{start}') for row in rows)
    if area.source.count(f'href="{start}') + area.source.count(f"href='{start}") <= inside:
        return []
    taken = {unescape(link) for row in rows for link in _HREF.findall(row.source)}
    shapes, around = set(map(link_shape, own)), {node.mem_id for node in _ancestors(first)}
    found = []
    for anchor in first.parser.css("a[href]"):
        link = anchor.attributes["href"] or ""
        if link.startswith(start) and link not in taken and "#" not in link and link_shape(link) in shapes:
            above = [node for node in _ancestors(anchor) if node.mem_id not in around]
            if len(title := title_of(anchor)) >= _SHORTEST_TITLE and not any(map(_is_aside, above)):
                found.append(OutsideLink(_box(above), title, link))
                taken.add(link)
    return found[:_MOST_LINKS]


def _ancestors(node: LexborNode) -> list[LexborNode]:
    found = []
    while (parent := node.parent) is not None and parent.is_element_node:
        found.append(node := parent)
    return found


def _is_aside(node: LexborNode) -> bool:
    names = node.attributes
    if margin_of(str(node.tag), names.get("role"), f"{names.get('id') or ''} {names.get('class') or ''}"):
        return True
    before = node.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    return before is not None and is_aside_heading(clean(before.text()))


def _box(above: list[LexborNode]) -> str:
    """A name for the link's box, made of its outermost elements, since a row's own classes vary."""
    outermost = islice(reversed(above[1:] or above), _LEVELS_OF_A_BOX)
    names = (f"{node.tag}.{''.join((node.attributes.get('class') or '').split()[:1])}" for node in outermost)
    return re.sub(r"\d+", "", " ".join(names))[:100]
