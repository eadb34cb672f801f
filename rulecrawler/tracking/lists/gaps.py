"""Whether notices may have come and gone between two readings."""

from itertools import pairwise
from typing import NamedTuple

from rulecrawler.tracking.lists.scan import Familiar, Reading, Stop
from rulecrawler.tracking.lists.snapshot import ListMemory

GAP_LASTS = 7 * 86_400  # seconds, after which an open gap is given up
_LEAST_WINDOW = 3  # rows; a shorter list is replaced rather than scrolled
_SHRINKS = 0.8  # a list that gets that much shorter is no window of a fixed size
_CUT_SHORT = (Stop.FAILED, Stop.MAX_PAGES, Stop.CRAWL_DELAY)


class Continuity(NamedTuple):
    """How a reading joins on to the earlier ones."""

    is_connected: bool  # nothing can stand between its rows and those known before
    gap_since: int = 0
    gap_runs: int = 0
    is_certain: bool = True  # else the page may be one that always turns over wholly
    overlaps: bool = False
    has_turned_over: bool = False


def continuity(reading: Reading, now: int, is_repointed: bool) -> Continuity:
    """`is_repointed`: a working rule was edited, so a page with no known row is another list, and no gap."""
    memory = reading.memory
    if not memory.last_rows or not reading.rows:
        is_unfinished = reading.stop == Stop.FAILED
        return Continuity(not is_unfinished, overlaps=memory.overlaps)
    known = Familiar(memory.seen).flags(reading.marks)
    joins_last = reading.reaches(memory.seen)
    has_changed = not all(known)
    overlaps = memory.overlaps or (has_changed and joins_last)
    turned_over = not joins_last if has_changed else memory.has_turned_over
    settled = Continuity(True, overlaps=overlaps, has_turned_over=turned_over)
    if is_repointed and not any(known):
        return Continuity(True)
    if not joins_last:
        if not _may_have_overflowed(reading):
            return settled
        gap = settled._replace(gap_since=now, gap_runs=memory.gap_runs + 1)
    elif not memory.unconnected or _fills_the_gap(reading):
        return settled
    elif not memory.gap_since:  # a first run that broke off: what it didn't read is only backlog
        return settled._replace(is_connected=reading.stop != Stop.FAILED)
    elif now - memory.gap_since >= GAP_LASTS:
        return settled
    else:
        gap = settled._replace(gap_since=memory.gap_since, gap_runs=memory.gap_runs + 1)
    is_certain = overlaps or reading.stop in _CUT_SHORT or _spans_days(memory)
    return gap._replace(is_connected=False, is_certain=is_certain)


def _fills_the_gap(reading: Reading) -> bool:
    memory = reading.memory
    has_read_further = len(reading.rows) > memory.last_rows
    if reading.stop == Stop.END and has_read_further and not reading.ends_on_a_full_page:
        return True
    return reading.holds_last_rows() and reading.reaches(memory.seen[memory.unconnected :])


def _may_have_overflowed(reading: Reading) -> bool:
    memory, size = reading.memory, reading.sizes[0]
    if reading.stop in _CUT_SHORT:
        return True
    if reading.rule.source.is_dated or size < _LEAST_WINDOW or not reading.ends_on_a_full_page:
        return False
    if any(later < _SHRINKS * earlier for earlier, later in pairwise(memory.page_sizes)):
        return False
    if memory.overlaps:
        return True
    is_page_of_a_day = memory.last[0].is_dated and not _spans_days(memory)
    return not (memory.has_turned_over or size != memory.page_size or is_page_of_a_day)


def _spans_days(memory: ListMemory) -> bool:
    return len({mark.day for mark in memory.last}) > 1
