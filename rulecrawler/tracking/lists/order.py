"""In which order a list runs, by its dates."""

import datetime as dt
from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby, pairwise

from rulecrawler.core.item import Item
from rulecrawler.tracking.lists.snapshot import Order

_LEAST_DAYS, _LEAST_DAYS_TO_OVERTURN = 3, 7  # different ones, to tell an order by
_IN_ORDER = 0.8  # of the rows; the others are pinned, bumped or backdated
_LEAST_BELOW_PINS = 4
_UNKNOWN_ORDER = 0.8  # how orderly days are that are all the same


def order_of(rows: Sequence[Item], today: dt.date, usual: Order = Order.UNKNOWN) -> Order:
    """It takes more evidence to overturn a `usual` order, since a few pinned rows above one day's look like any."""
    dated = [row.date.toordinal() for row in rows if row.date]
    days = [day for day, _ in groupby(dated)]
    least = _LEAST_DAYS_TO_OVERTURN if usual == Order.NEWEST_FIRST else _LEAST_DAYS
    if len(set(days)) < least or 2 * len(dated) < len(rows):
        return usual
    is_by_deadline = 2 * sum(day > today.toordinal() for day in dated) > len(dated)
    falling = longest_rise([-day for day in dated])
    is_rising = longest_rise(days) >= _IN_ORDER * len(days) and longest_rise(dated) > falling
    if not is_by_deadline and _falls_below_pins(dated):
        return Order.NEWEST_FIRST
    if is_rising:
        return Order.OLDEST_FIRST
    return Order.NEWEST_FIRST if falling >= _IN_ORDER * len(dated) and not is_by_deadline else Order.MIXED


def longest_rise(days: Sequence[int]) -> int:
    """The most of them that never fall, taken in their order."""
    ends: list[int] = []
    for day in days:
        place = bisect_right(ends, day)
        ends[place : place + 1] = [day]
    return len(ends)


def _falls_below_pins(days: list[int]) -> bool:
    """Whether the lower half or more only falls, from the newest day of all."""
    start = len(days) - 1
    while start and days[start - 1] >= days[start]:
        start -= 1
    below = days[start:]
    return len(below) >= max(_LEAST_BELOW_PINS, len(days) / 2) and below[0] >= max(days) and below[0] > below[-1]


def orderliness(days: Sequence[dt.date]) -> float:
    """1 if they only fall or only rise, 0 if they do each as often."""
    falls = [earlier > later for earlier, later in pairwise(days) if earlier != later]
    return abs(2 * sum(falls) / len(falls) - 1) if falls else _UNKNOWN_ORDER
