"""Whether notices may have come and gone between two scans."""

from itertools import pairwise
from typing import NamedTuple

from rulecrawler.tracking.lists.scan import ListScan, SeenRows, Stop
from rulecrawler.tracking.lists.snapshot import ListSnapshot

GAP_LASTS = 7 * 86_400  # seconds, after which an open gap is given up
_LEAST_WINDOW = 3  # rows; a shorter list is replaced rather than scrolled
_SHRINKS = 0.8  # a list that gets that much shorter is no window of a fixed size
_CUT_SHORT = (Stop.FAILED, Stop.MAX_PAGES, Stop.CRAWL_DELAY)


class Continuity(NamedTuple):
    """How a scan joins on to the earlier ones."""

    is_connected: bool  # nothing can stand between its rows and those known before
    gap_since: int = 0
    gap_runs: int = 0
    is_certain: bool = True  # else the page may be one that always turns over wholly
    overlaps: bool = False
    has_turned_over: bool = False


def continuity(scan: ListScan, now: int, is_repointed: bool) -> Continuity:
    """`is_repointed`: a working rule was edited, so a page with no known row is another list, and no gap."""
    snapshot = scan.snapshot
    if not snapshot.last_rows or not scan.rows:
        is_unfinished = scan.stop == Stop.FAILED
        return Continuity(not is_unfinished, overlaps=snapshot.overlaps)
    known = SeenRows(snapshot.seen).flags(scan.marks)
    joins_last = scan.reaches(snapshot.seen)
    has_changed = not all(known)
    overlaps = snapshot.overlaps or (has_changed and joins_last)
    turned_over = not joins_last if has_changed else snapshot.has_turned_over
    settled = Continuity(True, overlaps=overlaps, has_turned_over=turned_over)
    if is_repointed and not any(known):
        return Continuity(True)
    if not joins_last:
        if not _may_have_overflowed(scan):
            return settled
        gap = settled._replace(gap_since=now, gap_runs=snapshot.gap_runs + 1)
    elif not snapshot.unconnected or _fills_the_gap(scan):
        return settled
    elif not snapshot.gap_since:  # a first run that broke off: what it didn't read is only backlog
        return settled._replace(is_connected=scan.stop != Stop.FAILED)
    elif now - snapshot.gap_since >= GAP_LASTS:
        return settled
    else:
        gap = settled._replace(gap_since=snapshot.gap_since, gap_runs=snapshot.gap_runs + 1)
    is_certain = overlaps or scan.stop in _CUT_SHORT or _spans_days(snapshot)
    return gap._replace(is_connected=False, is_certain=is_certain)


def _fills_the_gap(scan: ListScan) -> bool:
    snapshot = scan.snapshot
    has_read_further = len(scan.rows) > snapshot.last_rows
    if scan.stop == Stop.END and has_read_further and not scan.ends_on_a_full_page:
        return True
    return scan.holds_last_rows() and scan.reaches(snapshot.seen[snapshot.unconnected :])


def _may_have_overflowed(scan: ListScan) -> bool:
    snapshot, size = scan.snapshot, scan.sizes[0]
    if scan.stop in _CUT_SHORT:
        return True
    if scan.rule.source.is_dated or size < _LEAST_WINDOW or not scan.ends_on_a_full_page:
        return False
    if any(later < _SHRINKS * earlier for earlier, later in pairwise(snapshot.page_sizes)):
        return False
    if snapshot.overlaps:
        return True
    is_page_of_a_day = snapshot.last[0].is_dated and not _spans_days(snapshot)
    return not (snapshot.has_turned_over or size != snapshot.page_size or is_page_of_a_day)


def _spans_days(snapshot: ListSnapshot) -> bool:
    return len({mark.day for mark in snapshot.last}) > 1
