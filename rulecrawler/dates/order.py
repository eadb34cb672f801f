"""In which order a page writes day, month and year. One row can show it for all."""

import datetime as dt
from collections.abc import Sequence

from rulecrawler.dates.calendars import Calendar
from rulecrawler.dates.context import DateContext
from rulecrawler.dates.finder import Unordered, first_day

_CLEARLY_WIDER = 5  # years, between the spreads of two columns
_CLEARLY_OLDER = 10  # years, between their newest values


def style_of(numbers: Unordered) -> tuple[str, bool, bool]:
    """Equal for the dates that can be taken to share an order."""
    return numbers.separator, numbers.third is None, (numbers.third or 0) > 99


def in_order(numbers: Unordered, order: str, view: DateContext) -> dt.date | None:
    """`order` is `dmy`, `mdy` or `ymd`."""
    first, second, third = numbers[:3]
    if order == "ymd":
        return view.local(view.day(first, second, third or 0), numbers.clock)
    start, end = (first, second), numbers.until or (first, second)
    if order == "dmy":
        start, end = (start[1], start[0]), (end[1], end[0])
    return view.local(first_day(third, start, end, view), numbers.clock)


def likely_orders(rows: Sequence[Unordered], view: DateContext) -> list[str]:
    """The orders that explain the most rows, narrowed by convention where there is one."""
    separator, year = rows[0].separator, rows[0].third
    orders = ["dmy", "mdy", "ymd"] if year is not None and year < 100 else ["dmy", "mdy"]
    explained = {order: sum(bool(in_order(row, order, view)) for row in rows) for order in orders}
    orders = [order for order in orders if explained[order] == max(explained.values())]
    if "ymd" in orders and len(orders) > 1:
        year_first = _is_year_first(rows, view.now.date())
        orders = [order for order in orders if year_first in (None, order == "ymd")]
    if year is None and separator == "-" and "mdy" in orders:
        return ["mdy"]
    if year is not None and separator == "." and "dmy" in orders:
        return [order for order in orders if order != "mdy"]
    return orders


def _is_year_first(rows: Sequence[Unordered], today: dt.date) -> bool | None:
    """For two-digit years: the year is the column that varies least, or the one that is far more recent."""
    first = {Calendar.GREGORIAN.full_year(row.first, today) for row in rows}
    last = {Calendar.GREGORIAN.full_year(row.third or 0, today) for row in rows}
    first_spread, last_spread = max(first) - min(first), max(last) - min(last)
    if min(first_spread, last_spread) == 0 and max(first_spread, last_spread) > 1:
        return first_spread == 0
    if abs(first_spread - last_spread) > _CLEARLY_WIDER:
        return first_spread < last_spread
    if rows[0].separator == "-":
        return True
    first_age, last_age = abs(today.year - max(first)), abs(today.year - max(last))
    if abs(first_age - last_age) > _CLEARLY_OLDER:
        return first_age < last_age
    return False if rows[0].separator == "." else None
