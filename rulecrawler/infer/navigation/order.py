"""Whether new items come at the top of a list, so that a crawl may stop at the first page with nothing new."""

import datetime as dt
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from rulecrawler.core.item import Item
from rulecrawler.infer.navigation.pagers import last_page_number
from rulecrawler.infer.ranking.candidate import ListCandidate
from rulecrawler.infer.scoring import thresholds
from rulecrawler.rules.columns import COLUMNS
from rulecrawler.tracking.lists.order import order_of
from rulecrawler.tracking.lists.snapshot import Order

_LEAST_STEPS = 4  # between unequal rows; fewer may rise by chance
_MOST_PAGES = 200
_ROOM_TO_GROW = 2
_NUMBER = re.compile(r"\d{1,18}")


def order_columns(candidate: ListCandidate, items: Sequence[Item]) -> dict[str, Any]:
    """The columns that make each run read the whole list, if it needs that."""
    order = _order(items, candidate.analysis.now.date())
    if order in (Order.NEWEST_FIRST, Order.UNKNOWN):
        return {}
    is_oldest_first = order == Order.OLDEST_FIRST
    pages = min(_MOST_PAGES, _ROOM_TO_GROW * last_page_number(candidate)) if is_oldest_first else 0
    return {"read_all_pages": True} | ({"max_pages": pages} if pages > int(COLUMNS["max_pages"].default or 0) else {})


def is_newest_first(items: Sequence[Item], today: dt.date) -> bool:
    return _order(items, today) in (Order.NEWEST_FIRST, Order.UNKNOWN)


def _order(items: Sequence[Item], today: dt.date) -> Order:
    """By the dates, as a crawl judges it. Without dates, by the numbers in the links and by the alphabet."""
    if len({item.date for item in items} - {None}) > 1:
        return order_of(items, today)
    numbers = [[int(number) for number in _NUMBER.findall(item.url)] for item in items]
    titles = [item.title.casefold() for item in items]
    is_rising = any((_rising(values) or 0) >= thresholds.SORTED for values in (numbers, titles))
    return Order.OLDEST_FIRST if is_rising else Order.UNKNOWN


def _rising(values: Sequence[Any]) -> float | None:
    """The share of the steps that go up; None if there are too few to tell."""
    steps = [before < after for before, after in pairwise(values) if before != after]
    return sum(steps) / len(steps) if len(steps) >= _LEAST_STEPS else None
