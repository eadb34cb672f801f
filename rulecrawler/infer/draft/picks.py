"""Corrects a draft by examples: a click on one row's title, link, date or extra field sets it for all rows.

An element is named by its number in the page's order, which `inert_copy` writes into the page that people click on.
"""

import datetime as dt
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.expressions.selectors import compile_selector
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.draft.drafts import Draft, written
from rulecrawler.infer.draft.extra_fields import described
from rulecrawler.infer.draft.selectors import tried
from rulecrawler.infer.fields.date import DateColumn, date_columns
from rulecrawler.infer.fields.link import choose_link
from rulecrawler.infer.fields.title import choose_title
from rulecrawler.infer.ranking.candidate import ListCandidate, read_table
from rulecrawler.infer.ranking.rank import GROUPS_STUDIED
from rulecrawler.infer.tables.analysis import PageAnalysis
from rulecrawler.infer.tables.table import Column, Table

PARTS = ("title", "url", "date", "summary")
_ALSO_SET_BY = {"url": ("prefix",), "date": ("date_format",)}


@dataclass(frozen=True)
class Clicks:
    parts: Mapping[str, int] = field(default_factory=dict)  # by one of PARTS
    fields: Mapping[str, int] = field(default_factory=dict)  # by the extra field's name


@dataclass
class Picked:
    draft: Draft | None  # None if there was none, and no click has led to one
    marks: dict[str, list[int]] = field(default_factory=dict)  # the elements of each `row`, part and `field`
    missed: list[str] = field(default_factory=list)  # the parts, or `field`, whose click nothing came of
    has_switched: bool = False  # a click has chosen another list than the draft's


def corrected(page: Page, draft: Draft | None, clicks: Clicks, now: dt.datetime, budget: Budget) -> Picked:
    """A title that is clicked outside the draft's rows chooses its own list. Raises RunFailure."""
    analysis = PageAnalysis(page, now, budget)
    picker = _Picker(analysis, dict(draft.columns) if draft else {}, clicks)
    missed = [part for part in PARTS if part in clicks.parts and not picker.pick(part, clicks.parts[part])]
    missed += filter(None, (picker.pick_field(name, number) for name, number in clicks.fields.items()))
    has_switched = draft is not None and draft.columns.get("item_selector") != picker.columns.get("item_selector")
    if picker.columns:
        found = tried(picker.columns, analysis)
        notes = draft.notes if draft and not clicks.parts else found.notes if found else []
        draft = Draft(picker.columns, found.items if found else [], found.next_url if found else None, notes)
    return Picked(draft, picker.marks(), list(dict.fromkeys(missed)), has_switched)


class _Picker:
    def __init__(self, analysis: PageAnalysis, columns: dict[str, Any], clicks: Clicks) -> None:
        self.analysis, self.columns = analysis, columns
        self._elements = dict(enumerate(analysis.outline.elements))
        numbers = [*clicks.parts.values(), *clicks.fields.values()]
        clicked = [self._elements[number] for number in numbers if number in self._elements]
        self._holds_a_click = {above for one in clicked for above in (one, *one.iterancestors())}.__contains__
        rows = self._rows()
        self.table = analysis.table(tuple(rows), self._holds_a_click) if rows else Table(0, [], [])

    def pick(self, part: str, number: int) -> bool:
        """Returns whether the element is such a part of a row."""
        if (element := self._elements.get(number)) is None:
            return False
        if part == "summary":
            if column := self._whole_column(element):
                self.columns["summary_selector"] = column.selector
            return bool(column)
        if part == "title" and self._holds_a_list_around(element) and self._take_list_of(element):
            return True
        found = {"title": self._title, "url": self._link, "date": self._date}[part](element)
        if not found:
            return part == "title" and self._take_list_of(element)
        for name in (f"{part}_selector", f"{part}_regex", *_ALSO_SET_BY.get(part, ())):
            self.columns.pop(name, None)
        self.columns |= found.expressions() if isinstance(found, DateColumn) else found.expressions(part)
        return True

    def pick_field(self, name: str, number: int) -> str | None:
        """Returns what is wrong: the `field` that was clicked, or its `name`."""
        element = self._elements.get(number)
        if element is None or not (column := self._whole_column(element)):
            return "field"
        fields = json.loads(self.columns.get("fields") or "{}") | {name: self._as_field(column)}
        columns = self.columns | {"fields": json.dumps(fields, ensure_ascii=False)}
        if not tried(columns, self.analysis):
            return "name"
        self.columns = columns
        return None

    def _whole_column(self, element: Element) -> Column | None:
        nameable = [column for column in self.table.texts if column.selector]
        near = next(_near(element, nameable, self.table), [])
        return min(near, key=lambda column: (column.origin != "element", column.cost), default=None)

    def marks(self) -> dict[str, list[int]]:
        described = json.loads(self.columns.get("fields") or "{}").values()
        selectors = [one if isinstance(one, str) else one.get("selector") for one in described]
        marked = {
            "row": [row for row in self._rows() if self.analysis.outline.links[row]],  # not a table's headings
            "title": _selected_by(self.columns.get("title_selector"), self.table.texts),
            "url": _selected_by(self.columns.get("url_selector"), self.table.links),
            "date": _selected_by(self.columns.get("date_selector", ""), self.table.texts),
            "summary": _selected_by(self.columns.get("summary_selector", ""), self.table.texts),
            "field": [element for selector in selectors for element in _selected_by(selector, self.table.texts)],
        }
        around_titles = {above for title in marked["title"] for above in title.iterancestors()}
        for part in ("date", "summary", "field"):  # one that is read from loose text would colour the whole row
            marked[part] = [element for element in marked[part] if element not in around_titles]
        return {part: [self.analysis.outline.order[one] for one in elements] for part, elements in marked.items()}

    def _rows(self) -> list[Element]:
        """Those of the rule's rows that are elements of the page."""
        source = self.columns.get("item_selector")
        if not source or not self.analysis.is_html or self.columns.get("item_regex") or source.startswith("json:"):
            return []
        outline = self.analysis.outline
        if source.startswith("xpath:"):
            found = compile_selector("item_selector", source).in_tree(outline.root, False, self.analysis.budget)
            return [one for one in found if one in outline.order]
        return outline.select(source)

    def _row_of(self, element: Element) -> Element | None:
        rows = set(self.table.rows)
        return next((one for one in (element, *element.iterancestors()) if one in rows), None)

    def _holds_a_list_around(self, title: Element) -> bool:
        """Whether the row that was clicked is a box, with the clicked list inside it."""
        if (row := self._row_of(title)) is None:
            return False
        best = max(self._candidates_with(title), key=lambda candidate: candidate.score, default=None)
        return best is not None and sum(row in one.iterancestors() for one in best.rows) > 1

    def _take_list_of(self, element: Element) -> bool:
        for candidate in sorted(self._candidates_with(element), key=lambda candidate: -candidate.score):
            if draft := written(candidate):
                self.columns, self.table = draft.columns, candidate.table
                return True
        return False

    def _candidates_with(self, title: Element) -> Iterator[ListCandidate]:
        around = {title, *title.iterancestors()}
        groups = [group for group in self.analysis.groups() if not around.isdisjoint(group)]
        for group in groups[:GROUPS_STUDIED]:
            table = self.analysis.table(group, self._holds_a_click)
            column = _title_at(title, table)
            candidate = read_table(table, self.analysis, column) if column else None
            if candidate and not around.isdisjoint(candidate.rows):
                yield candidate

    def _title(self, element: Element) -> Column | None:
        return _title_at(element, self.table)

    def _link(self, element: Element) -> Column | None:
        for near in _near(element, self.table.links, self.table):
            if link := choose_link(replace(self.table, links=near), near[0], self.analysis.urls):
                return link
        return None

    def _date(self, element: Element) -> DateColumn | None:
        """A cell that has no date does not stand for its whole row."""
        row = self._row_of(element)
        path = [one for one in (element, *element.iterancestors()) if row is not None and row in one.iterancestors()]
        cell = set(path[-1].iter()) if path and path[-1].tag == "td" else None
        columns = [one for one in self.table.texts if cell is None or not cell.isdisjoint(one.elements)]
        return next(filter(None, map(self._date_column, _near(element, columns, self.table))), None)

    def _date_column(self, columns: list[Column]) -> DateColumn | None:
        """The best way to read dates from these columns alone."""
        table = replace(self.table, texts=columns, links=[])
        title = choose_title(self.table) or columns[0]
        found = date_columns(table, title, self.analysis.now, self.analysis.language)
        return next((date_column for date_column in found if any(date_column.days)), None)

    def _as_field(self, column: Column) -> str | dict[str, Any] | None:
        return column.selector and described(column, self.analysis)


def _title_at(element: Element, table: Table) -> Column | None:
    near = next(_near(element, table.texts, table), None)
    return choose_title(replace(table, texts=near)) if near else None


def _near(element: Element, columns: list[Column], table: Table) -> Iterator[list[Column]]:
    """The columns that a click may mean, nearest first: the element's own, those in it, and so on up to its row."""
    above_rows = {above for row in table.rows for above in row.iterancestors()} - set(table.rows)
    for scope in (element, *element.iterancestors()):
        if scope in above_rows:
            return
        for elements in ({scope}, set(scope.iter())):
            if found := [column for column in columns if not elements.isdisjoint(column.elements)]:
                yield found


def _selected_by(selector: str | None, columns: list[Column]) -> list[Element]:
    elements = next((column.elements for column in columns if column.selector == selector), [])
    return [element for element in elements if element is not None]
