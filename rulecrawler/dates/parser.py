"""The dates of a page's rows. Rows are read together, because one row can show the order that all are written in."""

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rulecrawler.dates.calendars import Calendar
from rulecrawler.dates.context import DateContext
from rulecrawler.dates.finder import FoundDate, Unordered, date_in, settles_the_day
from rulecrawler.dates.formats import DateFormat
from rulecrawler.dates.order import in_order, likely_orders, style_of
from rulecrawler.dates.patterns import ONLY_A_TIME

_ISO_DAY = re.compile(r"((?:19|20)\d\d)-(\d\d)-(\d\d)")
# What programs give for a date that is not set.
_PLACEHOLDERS = set(map(dt.date.fromisoformat, ["1970-01-01", "1969-12-31", "1900-01-01", "1899-12-30", "0001-01-01"]))
_ROWS_COMPARED = 50  # to tell the language of a month's name


class Stamp(str):
    """A date for programs, such as a `<time>`'s `datetime`. It counts where the text before it leaves the day open."""


class Dates(NamedTuple):
    days: list[dt.date | None]
    undecided: str | None  # a text that could be read in two ways, if there was one


def read_dates(
    rows: Sequence[Sequence[str]],
    date_format: DateFormat | None,
    now: dt.datetime,
    language: str = "",
    since: Sequence[dt.date] | None = None,
) -> Dates:
    """Each row gives the texts to try, best first. `now` is in the rule's zone.

    With `since` the dates are ones to come: a missing year is that which follows the row's own day in it, and
    a period gives its last day.
    """
    view = DateContext(now, language, beside=[texts[0] for texts in rows[:_ROWS_COMPARED] if texts])
    views = [view._replace(since=day) for day in since] if since else [view] * len(rows)
    views = [own._replace(text=texts[0]) if texts else own for texts, own in zip(rows, views, strict=True)]
    readings = [_read_row(texts, date_format, own) for texts, own in zip(rows, views, strict=True)]
    days = [None if isinstance(reading, Unordered) else reading for reading in readings]
    by_style: dict[Hashable, dict[int, Unordered]] = defaultdict(dict)
    for index, reading in enumerate(readings):
        if isinstance(reading, Unordered):
            by_style[style_of(reading)][index] = reading
    undecided = None
    for alike in by_style.values():
        orders = likely_orders(list(alike.values()), view)
        for index, numbers in alike.items():
            possible = {in_order(numbers, order, views[index]) for order in orders} - {None}
            if len(possible) > 1:
                undecided = undecided or rows[index][0]
            elif possible:
                days[index] = possible.pop()
    if not since and any(days):  # a board gives only the time for what it posted today
        days = [
            day or (now.date() if ONLY_A_TIME.fullmatch(own.text) else None)
            for day, own in zip(days, views, strict=True)
        ]
    return Dates([None if day in _PLACEHOLDERS else day for day in days], undecided)


def _read_row(texts: Sequence[str], date_format: DateFormat | None, view: DateContext) -> FoundDate:
    if texts and isinstance(texts[-1], Stamp):
        *texts, stamp = texts
        if not any(_is_whole(text, date_format, view) for text in texts) and (found := date_in(stamp, view)):
            return found
    for text in texts:
        if found := date_format.read(text, view) if date_format else _iso_day(text) or date_in(text, view):
            return found
    return None


def _is_whole(text: str, date_format: DateFormat | None, view: DateContext) -> bool:
    if date_format:
        return date_format.has_year and date_format.read(text, view) is not None
    return settles_the_day(text, view)


@lru_cache(maxsize=4096)
def _iso_day(text: str) -> dt.date | None:
    """The commonest form by far, and the same few days on every board."""
    match = _ISO_DAY.fullmatch(text)
    return Calendar.GREGORIAN.day(*map(int, match.groups())) if match else None
