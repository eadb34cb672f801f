"""Which of the rows that a rule lists for the first time are news, and which are backlog."""

import datetime as dt
from collections.abc import Set

from rulecrawler.tracking.lists.scan import Familiar, Reading
from rulecrawler.tracking.lists.snapshot import Order


def first_news(reading: Reading, inherited: Set[str]) -> set[str]:
    """A rule's first run has no news, unless it takes over from a deleted rule, whose items are `inherited`."""
    identities = [row.identity for row in reading.rows]
    if reading.order == Order.OLDEST_FIRST:
        identities.reverse()
    last_known = max((place for place, one in enumerate(identities) if one in inherited), default=0)
    return set(identities[:last_known]) - inherited


def backlog(reading: Reading, listed: Set[str], is_edited: bool, last_run: dt.date) -> set[str]:
    """The identities of the old rows that a reading without a gap has met beyond the known ones.

    `listed` holds the rows that the rule has listed before, and `is_edited` says that it reads them in another way now.
    """
    memory, rows = reading.memory, reading.rows
    remembered = Familiar(memory.seen).flags(reading.marks)
    known = [place for place, row in enumerate(rows) if remembered[place] or row.identity in listed]
    if not known or reading.rule.source.is_dated:
        return set()
    last_known = rows[known[-1]]
    was_unfinished = bool(memory.unconnected and not memory.gap_since)
    runs_forward = reading.order in (Order.OLDEST_FIRST, Order.MIXED)
    has_moved_up = reading.order == Order.UNKNOWN and _has_moved_up(reading)

    def is_old(place: int) -> bool:
        day = rows[place].date
        if day and last_run <= day <= reading.today:
            return False
        if was_unfinished or reading.pages[place] > memory.reach:
            return True
        if runs_forward:
            return False
        if day and last_known.date:
            return day <= last_known.date and (reading.order == Order.NEWEST_FIRST or day < last_known.date)
        return is_edited or has_moved_up

    return {rows[place].identity for place in range(known[-1] + 1, len(rows)) if is_old(place)}


def _has_moved_up(reading: Reading) -> bool:
    """Whether rows have left the middle of a page of fixed size. Had it scrolled upward, its top would have gone."""
    memory = reading.memory
    if reading.is_read_in_full or reading.sizes[0] != memory.page_size:
        return False
    stayed = Familiar(reading.marks).flags(memory.last[: memory.page_size])
    return stayed[0] and not all(stayed)
