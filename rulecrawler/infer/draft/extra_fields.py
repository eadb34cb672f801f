"""A table's other columns, and the other labelled lines of a row, as a rule's `fields`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rulecrawler.core.text.amounts import read_amounts
from rulecrawler.extract.parse.trees import text_of
from rulecrawler.infer.fields.date import DateColumn, date_columns, readings
from rulecrawler.infer.ranking.candidate import ListCandidate
from rulecrawler.infer.scoring import thresholds
from rulecrawler.infer.tables.analysis import PageAnalysis
from rulecrawler.infer.tables.columns import heading_over
from rulecrawler.infer.tables.table import Column
from rulecrawler.rules.extra_fields import TAKEN_NAMES

_MOST, _HEADINGS_READ = 12, 20
_EVENTS = re.compile(
    r"(?i)event|[ck]alend|meeting|agenda|seminar|lecture|exhibition|hearing|schedule|session|termin|veranstalt|sitzung"
    r"|活[动動]|[讲講]座|[会會][议議]|展[览覽]|日程|开庭|イベント|행사"
)
_LONGEST_NAME, _LONGEST_DATE = 40, 40  # characters
_NAMES_AN_AMOUNT = re.compile(
    r"(?i)budget|amount|value|price|cost|salary|\bsum|betrag|wert|montant|金[额額]|[预預]算|[价價]|元"
)
_MONEY = re.compile(r"[£$€¥₹] ?\d|\d ?(?:[€元円万萬亿億]|(?:EUR|USD|GBP|CNY)\b)|^\d{1,3}(?:,\d{3})+$")
_UNITS = {"万元": 10_000, "萬元": 10_000, "亿元": 100_000_000, "千元": 1000, "千円": 1000}
_TIME = re.compile(r"\d:\d\d|\d ?[ap]m\b|\d[时点]")
_COUNTER = re.compile(r"(?i)views|hits|visits|点击|浏览|阅读|访问|조회")  # it would change in every run


def extra_fields(candidate: ListCandidate) -> dict[str, Any]:
    """Each is named after its heading: "Closing date" gives `closing_date`."""
    fields: dict[str, Any] = {}
    for heading, column in _named_columns(candidate):
        name = "_".join(re.findall(r"\w+", heading.lower()))[:_LONGEST_NAME]
        if name in ("", *fields, *TAKEN_NAMES) or _COUNTER.search(name):
            continue
        if _says_more(column, candidate):
            fields[name] = described(column, candidate.analysis, candidate.date_column, heading)
    return dict(list(fields.items())[:_MOST])


def with_deadline_as_field(candidate: ListCandidate) -> tuple[ListCandidate, dict[str, Any]]:
    """A deadline is no item's date. Gives the candidate with its next best dates, if any, and the deadline's field."""
    analysis, due = candidate.analysis, candidate.date_column
    today = analysis.now.date()
    headings = map(text_of, analysis.outline.select("head > title, h1, h2, th")[:_HEADINGS_READ])
    is_of_events = bool(_EVENTS.search(" ".join([analysis.page.url, *candidate.urls[:1], *headings])))
    if not due or not due.is_a_deadline(today, is_of_events):
        return candidate, {}
    others = date_columns(candidate.table, candidate.title, analysis.now, analysis.language)
    posted = (one for one in others if one.score and one.days != due.days and not one.is_a_deadline(today, False))
    described = {"selector": due.column.selector, "regex": due.column.regex, "type": "date", "format": due.date_format}
    field = {key: value for key, value in described.items() if value}
    return replace(candidate, date_column=next(posted, None)), {"deadline": field}


def _named_columns(candidate: ListCandidate) -> Iterator[tuple[str, Column]]:
    if not (outline := candidate.table.outline):
        return
    rows = candidate.table.rows
    for column in sorted(candidate.table.texts, key=lambda column: (column.position, column.cost)):
        if column.caption:
            yield column.caption, column
        elif column.origin == "element" and column.selector:
            cell, row = column.elements[candidate.kept[0]], rows[candidate.kept[0]]
            if cell is not None and cell.getparent() is row:
                yield heading_over(cell, outline), column


def _says_more(column: Column, candidate: ListCandidate) -> bool:
    """Whether the column is worth a field: not the title, the date, a row number, or the same in each row."""
    values = [column.values[place] for place in candidate.kept]
    if sum(map(bool, values)) < thresholds.MOSTLY * len(values):
        return False
    dates = candidate.date_column.column.values if candidate.date_column else []
    for taken in filter(None, (candidate.title.values, dates)):
        if sum(bool(taken[at]) and taken[at] in column.values[at] for at in candidate.kept) * 2 > len(values):
            return False
    is_serial = [value.rstrip(".") for value in values] == [str(number + 1) for number in range(len(values))]
    cell = column.elements[candidate.kept[0]] if column.elements else None
    is_button = cell is not None and cell.find(".//a") is not None and len(set(values) - {""}) == 1
    return not is_serial and not is_button


def described(
    column: Column, analysis: PageAnalysis, item_dates: DateColumn | None = None, heading: str = ""
) -> str | dict[str, Any]:
    """The column as a field of a rule, with the type that its values show."""
    selector, filled = column.selector or "", sum(map(bool, column.values))
    if _are_amounts(column, heading := f"{heading} {column.label}"):
        unit = next((unit for word, unit in _UNITS.items() if word in heading), None)
        return {"selector": selector, "type": "number"} | ({"unit": unit} if unit else {})
    date_column = next(readings(column, analysis.now, analysis.language), None)
    is_short = max(map(len, column.values)) <= _LONGEST_DATE
    if not date_column or not is_short or sum(map(bool, date_column.days)) < thresholds.LEAST_REAL_DAYS * filled:
        return selector
    # A date field may lie ahead, so only the list's own dates can settle an order that its values leave open.
    own_format = item_dates and item_dates.date_format
    date_format = own_format if date_column.is_assumed and own_format else date_column.date_format
    has_times = sum(bool(_TIME.search(value)) for value in column.values) * 2 > filled
    return {"selector": selector, "type": "datetime" if has_times else "date"} | (
        {"format": date_format} if date_format else {}
    )


def _are_amounts(column: Column, heading: str) -> bool:
    """Whether the values are amounts. Their heading or they must mention money, or a reference number would pass."""
    values = [value for value in column.values if any(map(str.isdigit, value))]
    is_money = _NAMES_AN_AMOUNT.search(heading) or sum(bool(_MONEY.search(value)) for value in values) * 2 > len(values)
    is_short = max(map(len, values), default=0) <= _LONGEST_DATE
    return (
        bool(is_money) and is_short and sum(map(bool, read_amounts(values, "."))) > thresholds.MOST_ROWS * len(values)
    )
