"""Rows that stand in a list, but that its rule doesn't take.

Whether that is on purpose is for `tracking` to say, by their kinds. This runs on every page that has changed, so it
looks only around the rows, and costs next to nothing where nothing stands among them.
"""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from rulecrawler.core.text.clean import text_of_html
from rulecrawler.core.urls.patterns import link_shape
from rulecrawler.extract.rows.rows import Row
from rulecrawler.rules.rule import Rule

ANCHOR = re.compile(r"""<a\s[^<>]{0,1000}?\bhref\s*=\s*["']?([^"'\s>]+)[^<>]{0,1000}>(.{0,2000}?)</a""", re.I | re.S)
_OPENING_TAG = re.compile(r"""<(\w+)(?:[^<>]{0,300}?\bclass\s*=\s*["']?([^"'<>]*))?""")
_BY_CONTENT = re.compile(r":contains\(|contains\((?:\.|text\(\)|string|normalize)|starts-with\(|re:test\(")
_NEGATED = re.compile(r"not\(([^()]*(?:\([^()]*\))?[^()]*)\)")
_WORD = re.compile(r"\w")
_LEVELS_UP, _MOST_LOOKED_AT = 4, 300
_SHORTEST_TITLE = 8  # characters, for a row whose link is unlike the others


class UnmatchedRow(NamedTuple):
    kind: str  # its tag and classes
    title: str


def passed_over(rule: Rule, area: Row, rows: Sequence[Row]) -> list[UnmatchedRow]:
    if not rows or area.xml or rows[0].is_json:
        return []
    if rule.item_regex:
        return list(_between_matches(area.source, rows))
    selector = rule.item_selector.source if rule.item_selector else ""
    if chooses_by_content(rule):
        return []
    excluded = set(re.findall(r"[\w-]+", " ".join(_NEGATED.findall(selector))))
    nodes = [row.node for row in rows if row.node is not None]
    others = [node for node in _beside(nodes) if not (excluded and _has_a_class(node, excluded))]
    return list(_like_rows(others[:_MOST_LOOKED_AT], nodes, rows)) if others else []


def _has_a_class(node: LexborNode, names: set[str]) -> bool:
    return any(not names.isdisjoint(_classes(one)) for one in islice(node.traverse(), _MOST_LOOKED_AT))


def chooses_by_content(rule: Rule) -> bool:
    """Whether the selector tests the rows' text. Such a rule leaves rows out on purpose."""
    return bool(rule.item_selector and _BY_CONTENT.search(rule.item_selector.source))


def in_skipped_rows(rows: Sequence[Row], skipped: Container[int], titles: Container[str]) -> Iterator[UnmatchedRow]:
    """Rows that gave no item, though they have a link like those of the others. `skipped` counts from 1."""
    read = [row for number, row in enumerate(rows, 1) if number not in skipped]
    taken = links_in(read)
    of_titles = [link for row in read for link, text in ANCHOR.findall(row.source) if text_of_html(text) in titles]
    shapes = _shapes(of_titles or taken)
    for row in (row for number, row in enumerate(rows, 1) if number in skipped):
        for link, text in ANCHOR.findall(row.source):
            if link not in taken and link_shape(link) in shapes and (title := text_of_html(text)):
                yield UnmatchedRow(f"skipped {_kind_in(row.source)}", title)
                break


def _shapes(links: Iterable[str]) -> set[str]:
    """The shapes of the links, without those into the page itself, which all look alike."""
    return {link_shape(link) for link in links if not link.startswith("#")}


def links_in(rows: Iterable[Row]) -> set[str]:
    return {link for row in rows for link, _ in ANCHOR.findall(row.source)}


def _beside(nodes: list[LexborNode]) -> Iterator[LexborNode]:
    """What stands among the rows, or among the elements that wrap them, or in a twin of their container."""
    level = nodes
    for _ in range(_LEVELS_UP):
        ours = {node.mem_id for node in level}
        parents = {parent.mem_id: parent for node in level if (parent := node.parent) is not None}
        for parent in parents.values():
            yield from (child for child in _children(parent) if child.mem_id not in ours)
        if len(parents) == 1:
            yield from _in_twins(next(iter(parents.values())), level[0])
        if len(parents) <= 1:
            return
        level = list(parents.values())


def _in_twins(container: LexborNode, row: LexborNode) -> Iterator[LexborNode]:
    """The rows of the container's siblings that are built like it, such as a second table for the new year."""
    for twin in _children(container.parent) if container.parent else ():
        if twin.tag != container.tag or twin.mem_id == container.mem_id:
            continue
        first = next(_children(twin), None)
        if first is not None and first.tag == row.tag and _classes(first) == _classes(row):
            yield from _children(twin)


def _like_rows(others: list[LexborNode], nodes: list[LexborNode], rows: Sequence[Row]) -> Iterator[UnmatchedRow]:
    linked = [(other, anchors) for other in others if (anchors := other.css("a[href]"))]
    if not linked:
        return
    taken = links_in(rows)
    longest = (max(ANCHOR.findall(row.source), key=lambda anchor: len(anchor[1]), default=("", "")) for row in rows)
    shapes = _shapes(taken) if any(link[:1] != "#" for link, _ in longest) else set()
    builds = set(map(_build, nodes))
    for other, anchors in linked:
        if taken.isdisjoint(link for link, _ in ANCHOR.findall(other.html or "")):
            least = _SHORTEST_TITLE if _build(other) in builds else None
            for anchor in anchors:
                title = title_of(anchor)
                if _WORD.search(title) and (
                    link_shape(anchor.attributes["href"] or "") in shapes or (least and len(title) >= least)
                ):
                    yield UnmatchedRow(_kind(str(other.tag), _classes(other)), title)
                    break


def _between_matches(area: str, rows: Sequence[Row]) -> Iterator[UnmatchedRow]:
    """For a regex, the list is the text from a few rows' length before its first match to as far after its last."""
    if area.count("href") == sum(row.source.count("href") for row in rows):
        return
    margin = 3 * max(len(row.source) for row in rows)
    position, gaps = max(0, area.find(rows[0].source) - margin), []
    for row in rows:
        if (start := area.find(row.source, position)) < 0:
            return
        gaps.append(area[position:start])
        position = start + len(row.source)
    gaps.append(area[position : position + margin])
    taken = links_in(rows)
    shapes = _shapes(taken)
    opening = _OPENING_TAG.match(rows[0].source.lstrip())
    for gap in gaps:
        for anchor in ANCHOR.finditer(gap):
            if anchor[1] not in taken and link_shape(anchor[1]) in shapes and (title := text_of_html(anchor[2])):
                start = gap.rfind(f"<{opening[1]}", 0, anchor.end()) if opening else -1
                yield UnmatchedRow(_kind_in(gap[start if start >= 0 else anchor.start() :]), title)


def title_of(anchor: LexborNode) -> str:
    """The link's text; or its heading's, where the link wraps a whole card."""
    return text_of_html((anchor.css_first("h1, h2, h3, h4, h5") or anchor).html or "")


def _children(node: LexborNode) -> Iterator[LexborNode]:
    return (child for child in node.iter() if child.is_element_node)


def _classes(node: LexborNode) -> list[str]:
    return (node.attributes.get("class") or "").split()


def _build(node: LexborNode) -> tuple[str | None, ...]:
    return node.tag, *(child.tag for child in _children(node))


def _kind(tag: str, classes: list[str]) -> str:
    return re.sub(r"\d+", "", ".".join([tag.lower(), *sorted(classes)]))[:100]


def _kind_in(source: str) -> str:
    opening = _OPENING_TAG.match(source.lstrip())
    return _kind(opening[1], (opening[2] or "").split()) if opening else ""
