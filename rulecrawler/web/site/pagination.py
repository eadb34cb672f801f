"""Cuts a list into pages by the ranks of its entries, so that items that arrive meanwhile shift nothing."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from rulecrawler.store.queries.keyset import FROM_THE_TOP, Start

Row = TypeVar("Row")


class ResultPage(NamedTuple, Generic[Row]):
    """One page of a list."""

    rows: list[Row]
    is_first: bool
    is_last: bool


def page_of(walk: Callable[[Start], Iterator[Row]], start: Start, size: int) -> ResultPage[Row]:
    """The page that lies beyond `start`. Going back ends on the whole first page, not on what is left of it."""
    rows = list(islice(walk(start), size + 1))
    if not start.upwards:
        return ResultPage(rows[:size], is_first=start == FROM_THE_TOP, is_last=len(rows) <= size)
    if len(rows) <= size:
        return page_of(walk, FROM_THE_TOP, size)
    return ResultPage(rows[:size][::-1], is_first=False, is_last=False)


def beyond(ranked: list[tuple[int, Row]], start: Start) -> Iterator[Row]:
    """A walk through a list that is at hand, highest rank first."""
    if start.upwards:
        return (row for rank, row in reversed(ranked) if rank > start.place)
    return (row for rank, row in ranked if rank < start.place)
