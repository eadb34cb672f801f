"""Which of the rows that a rule lists for the first time are news, and which are backlog."""

import datetime as dt
from collections.abc import Set

from rulecrawler.tracking.lists.scan import ListScan, SeenRows
from rulecrawler.tracking.lists.snapshot import Order


def first_news(scan: ListScan, inherited: Set[str]) -> set[str]:
    """A rule's first run has no news, unless it takes over from a deleted rule, whose items are `inherited`."""
    identities = [row.identity for row in scan.rows]
    if scan.order == Order.OLDEST_FIRST:
        identities.reverse()
    last_known = max((place for place, one in enumerate(identities) if one in inherited), default=0)
    return set(identities[:last_known]) - inherited


def backlog(scan: ListScan, listed: Set[str], is_edited: bool, last_run: dt.date) -> set[str]:
    """The identities of the old rows that a scan without a gap has met beyond the known ones.

    `listed` holds the rows that the rule has listed before, and `is_edited` says that it reads them in another way now.
    """
    snapshot, rows = scan.snapshot, scan.rows
    remembered = SeenRows(snapshot.seen).flags(scan.marks)
    known = [place for place, row in enumerate(rows) if remembered[place] or row.identity in listed]
    if not known or scan.rule.source.is_dated:
        return set()
    last_known = rows[known[-1]]
    was_unfinished = bool(snapshot.unconnected and not snapshot.gap_since)
    runs_forward = scan.order in (Order.OLDEST_FIRST, Order.MIXED)
    has_moved_up = scan.order == Order.UNKNOWN and _has_moved_up(scan)

    def is_old(place: int) -> bool:
        day = rows[place].date
        if day and last_run <= day <= scan.today:
            return False
        if was_unfinished or scan.pages[place] > snapshot.reach:
            return True
        if runs_forward:
            return False
        if day and last_known.date:
            return day <= last_known.date and (scan.order == Order.NEWEST_FIRST or day < last_known.date)
        return is_edited or has_moved_up

    return {rows[place].identity for place in range(known[-1] + 1, len(rows)) if is_old(place)}


def _has_moved_up(scan: ListScan) -> bool:
    """Whether rows have left the middle of a page of fixed size. Had it scrolled upward, its top would have gone."""
    snapshot = scan.snapshot
    if scan.is_read_in_full or scan.sizes[0] != snapshot.page_size:
        return False
    stayed = SeenRows(scan.marks).flags(snapshot.last[: snapshot.page_size])
    return stayed[0] and not all(stayed)
