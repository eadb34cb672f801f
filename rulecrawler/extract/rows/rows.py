"""Cuts a page's area into rows, each a piece of source, a node of a tree or a JSON value."""

import json
from bisect import bisect
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from lxml import etree
from selectolax.lexbor import LexborHTMLParser, LexborNode

from rulecrawler.core import limits
from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.core.text.display import one_line
from rulecrawler.expressions.selectors import Selector, scalar_text
from rulecrawler.extract.parse import json_data
from rulecrawler.extract.parse.json_data import parse_json, with_strings_parsed
from rulecrawler.extract.parse.limits import LIGHT_PAGE
from rulecrawler.extract.parse.trees import Element, is_xml, mirror, parse_html, parse_xml, seen_text, whole_text
from rulecrawler.rules.rule import Rule

_LIGHT_ROW = 10_000  # characters
_LIGHT_ROWS = 2_000_000  # characters, of all rows together


class Row:
    """A piece of source text, parsed only if a field needs its tree. The whole area is one, too."""

    is_json = False
    id = ""  # what a JSON row calls itself
    node: LexborNode | None = None  # where it stands in the page, if a selector found it in HTML
    _origin: "tuple[Row, int] | None" = None  # the text that it was cut from, and where

    def __init__(self, source: str, budget: Budget, part_of_xml: bool = False) -> None:
        self.source, self.budget, self._part_of_xml = source, budget, part_of_xml

    @cached_property
    def xml(self) -> bool:
        return is_xml(self.source, self._part_of_xml)

    @cached_property
    def tree(self) -> Element:
        if len(self.source) > _LIGHT_ROW:
            self.budget.before_heavy_step()
        return self._parsed()

    def _parsed(self) -> Element:
        if self.xml:
            return parse_xml(self.source, self.budget)
        is_escaped = "\\" in self.source and self.is_script_at(0)
        source = json_data.unescaped(self.source) if is_escaped else self.source
        return mirror(_outermost(parse_html(source, self.budget), source))

    def piece(self, start: int, end: int) -> "Row":
        piece = Row(self.source[start:end], self.budget, self.xml)
        piece._origin = self, start
        return piece

    def is_script_at(self, position: int) -> bool:
        """Whether that place of the source is in JSON or JavaScript, where a backslash escapes."""
        if self._starts_as_script:
            return True
        if self._origin:
            whole, start = self._origin
            return whole.is_script_at(start + position)
        return bisect(self._script_edges, position) % 2 == 1

    @cached_property
    def _starts_as_script(self) -> bool:
        return json_data.starts_as_script(self.source)

    @cached_property
    def _script_edges(self) -> list[int]:
        return [edge for span in json_data.script_spans(self.source) for edge in span]

    @cached_property
    def first_link(self) -> tuple[Element, str]:
        """The first link with text that a reader sees, and that text.

        Failing that, one whose text is all hidden, or an anchor whose address a script may hold.
        """
        for needs_address in (True, False):
            for text_in in (seen_text, whole_text):
                for anchor in self.tree.iter("a"):
                    if (anchor.get("href") is not None or not needs_address) and (text := text_in(anchor)):
                        return anchor, text
        return None, ""

    @cached_property
    def value(self) -> Any:
        """As JSON, or None if it is none."""
        try:
            return self.parsed_as_json()
        except ValueError:
            return None

    def parsed_as_json(self) -> Any:
        """Raises ValueError."""
        if len(self.source) > LIGHT_PAGE:
            self.budget.before_heavy_step()
        return parse_json(self.source)

    @cached_property
    def _opened_value(self) -> Any:
        return with_strings_parsed(self.value)

    def select(self, selector: Selector) -> list[Any]:
        if selector.kind == "json":
            return selector.in_json(self.value) or selector.in_json(self._opened_value)
        return selector.in_tree(self.tree, self.xml, self.budget)

    def rewritten(self, source: str) -> "Row":
        """The row with this source instead, after `remove_regex`."""
        if source == self.source:
            return self
        row = Row(source, self.budget, self.xml)
        row._origin = self._origin
        return row


class NodeRow(Row):
    """An element of lexbor's tree, copied out of it alone."""

    xml = False

    def __init__(self, node: LexborNode, budget: Budget) -> None:
        super().__init__(node.html or "", budget)
        self.node = node

    def _parsed(self) -> Element:
        assert self.node is not None
        return mirror(self.node)


class ElementRow(Row):
    """An element that stands in the tree of the whole area, so that selectors can reach outside it."""

    def __init__(
        self, element: Element, source: str, budget: Budget, xml: bool, node: LexborNode | None = None
    ) -> None:
        super().__init__(source, budget)
        self._element, self.xml, self.node = element, xml, node

    def _parsed(self) -> Element:
        return self._element

    def rewritten(self, source: str) -> Row:
        row = super().rewritten(source)
        if row is not self and (parent := self._element.getparent()) is not None:
            row.tree.tail = self._element.tail
            parent.replace(self._element, row.tree)
        return row


class JsonRow(Row):
    is_json = True

    def __init__(self, value: Any, budget: Budget, with_parent: Any = None) -> None:
        super().__init__(scalar_text(value) or json.dumps(value, ensure_ascii=False), budget)
        self.value = with_parent or value
        if isinstance(value, dict) and isinstance(own := value.get("id"), str | int):
            self.id = str(own)[:40]

    def rewritten(self, source: str) -> Row:
        row = super().rewritten(source)
        if row is not self and isinstance(self.value, str):
            row.value = source
        return row


def _outermost(document: LexborHTMLParser, source: str) -> LexborNode:
    """The one element that a fragment consists of, without those that the parser put around it; else the body."""
    node = document.body or document.root
    assert node is not None
    head = document.head
    if head is not None and head.child is not None:
        return document.root or node
    opening = source.lstrip()[:8].lower()
    while not opening.startswith(f"<{node.tag}") and node.tag in ("body", "table", "tbody", "tr"):
        children = [c for c in node.iter(include_text=True) if c.is_element_node or (c.text_content or "").strip()]
        if len(children) != 1 or not children[0].is_element_node:
            break
        node = children[0]
    return node


def find_rows(rule: Rule, area: Row) -> list[Row]:
    rows = _collected(_selected(rule, rule.item_selector, area)) if rule.item_selector else [area]
    if pattern := rule.item_regex:
        rows = _collected(row.piece(*span) for row in rows for span in pattern.spans(row.source, area.budget))
    return rows


def _collected(found: Iterable[Row]) -> list[Row]:
    """The rows as a list, within the limits. Nested rows can be far longer, together, than their page."""
    rows, length = [], 0
    for row in found:
        rows.append(row)
        _check_count(len(rows))
        length += len(row.source)
        if length > _LIGHT_ROWS:
            row.budget.before_heavy_step()
    return rows


def select_in_document(selector: Selector, document: Row) -> list[Any]:
    """The elements, strings or JSON values that a selector finds in a whole page or area."""
    if selector.kind == "json" or document.xml:
        return document.select(selector)
    return [row.tree if isinstance(row, NodeRow | ElementRow) else row.source for row in _in_html(selector, document)]


def _selected(rule: Rule, selector: Selector, area: Row) -> Iterator[Row]:
    if selector.kind == "json":
        yield from _in_json(rule, selector, area)
    elif area.xml:
        for found in area.select(selector):
            if isinstance(found, str) or (rule.item_regex and not len(found)):
                yield Row(found if isinstance(found, str) else found.text or "", area.budget)
            else:
                yield ElementRow(found, etree.tostring(found, encoding="unicode", with_tail=False), area.budget, True)
    else:
        yield from _in_html(selector, area, rule.looks_outside_rows)


def _in_json(rule: Rule, selector: Selector, area: Row) -> Iterator[Row]:
    try:
        document = area.parsed_as_json()
    except ValueError as error:
        raise RunFailure(Status.NO_ITEMS, f"item_selector reads JSON, but the area is not JSON: {error}") from None
    values = selector.in_json(document)
    is_one_string = len(values) == 1 and isinstance(values[0], str)
    if not values or (is_one_string and not rule.item_regex):
        document = with_strings_parsed(document)
        values = selector.in_json(document)
    placed = json_data.with_parents(document) if rule.looks_outside_rows else {}
    return (JsonRow(value, area.budget, placed.get(id(value))) for value in values)


def _in_html(selector: Selector, area: Row, keep_context: bool = False) -> Iterator[Row]:
    """lexbor answers plain CSS itself, which saves copying the whole page into lxml."""
    budget = area.budget
    document = parse_html(area.source, budget)
    if selector.gives_elements and not keep_context:
        if not selector.light:
            budget.before_heavy_step()
        budget.left(selector.column)
        matches = next(filter(None, map(document.css, selector.spellings)), [])
        _check_count(len(matches))
        for node in {node.mem_id: node for node in matches}.values():
            budget.left(selector.column)
            yield NodeRow(node, budget)
        return
    budget.before_heavy_step()
    originals: dict[Element, LexborNode] = {}
    assert document.root is not None
    found = selector.in_tree(mirror(document.root, originals), False, budget)
    _check_count(len(found))
    for one in found:
        if isinstance(one, str):
            yield Row(one, budget)
        elif one in originals:
            yield ElementRow(one, originals[one].html or "", budget, False, originals[one])


def _check_count(rows: int) -> None:
    if rows > limits.ROWS_PER_PAGE:
        raise RunFailure(Status.TOO_LARGE, f"the page has more rows than the limit of {limits.ROWS_PER_PAGE:,}")


def area_of(rule: Rule, page: Page, budget: Budget) -> Row:
    """Raises RunFailure if a marker is missing."""
    start, end = 0, len(page.text)
    if rule.area_begin:
        _, start = _find_marker("area_begin", rule.area_begin, page, 0)
    if rule.area_end:
        end, _ = _find_marker("area_end", rule.area_end, page, start)
    return Row(page.text, budget).piece(start, end)


def _find_marker(column: str, marker: str, page: Page, after: int) -> tuple[int, int]:
    """A line break in a marker matches either kind, since editors and SQL clients convert them."""
    unix = marker.replace("\r\n", "\n")
    for spelling in (marker, unix, unix.replace("\n", "\r\n")):
        if (start := page.text.find(spelling, after)) >= 0:
            return start, start + len(spelling)
    where = "after area_begin" if after else "in the page"
    raise RunFailure(Status.AREA_NOT_FOUND, f"{column} '{one_line(marker, 120)}' is not {where} ({page.summary})")
