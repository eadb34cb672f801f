"""Finds the warnings that a scan raises, and folds the scan into the rule's snapshot."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulecrawler.core.causes import Cause, Reason
from rulecrawler.core.item import Item
from rulecrawler.core.text.display import one_line
from rulecrawler.core.text.titles import wording
from rulecrawler.tracking.lists.boxes import missed_links, watched_boxes
from rulecrawler.tracking.lists.gaps import Continuity
from rulecrawler.tracking.lists.scan import ListScan, SeenRows, Stop
from rulecrawler.tracking.lists.snapshot import ListSnapshot, Order, RowDigest

_LEAST_ROWS = 3  # without any date or value, for that to be no chance
_LEAST_PAGE = 5  # rows that a site would choose to show
_READINGS_KEPT = 8
_EARLIER_MARKS, _EARLIER_MARKS_IF_PAGED = 100, 500  # beyond those of the last scan
_KINDS_KEPT = 50
_LONGEST_LABEL = 12  # bytes
_RUNS_TO_BELIEVE_A_RETURN, _RUNS_TO_BELIEVE_A_LOSS = 2, 3


def find_warnings(scan: ListScan, joint: Continuity) -> Iterator[Reason]:
    """The gravest first. A gap counts once a further run has left it open."""
    snapshot, rows = scan.snapshot, scan.first_page
    if joint.gap_runs > 1 and joint.is_certain:
        yield gap_reason(scan, joint)
    is_cut_short = scan.stop in (Stop.MAX_PAGES, Stop.CRAWL_DELAY) or scan.has_unused_pager
    if scan.order == Order.OLDEST_FIRST and is_cut_short:
        yield Reason(Cause.UNREAD_PAGES, {"stop": scan.stop})
    missed = [
        row.title for row in scan.passed_over if snapshot.left_out is not None and row.kind not in snapshot.left_out
    ]
    if missed := missed or [link.title for link in missed_links(scan.outside, watched_boxes(scan))]:
        yield Reason(Cause.ROWS_PASSED_OVER, {"count": len(missed), "example": one_line(missed[0], 80)})
    if label := lost_titles(scan):
        yield Reason(Cause.TITLES_GONE, {"example": one_line(label, 80)})
    had_dates = any(mark.is_dated for mark in snapshot.seen)
    is_telling = len(rows) >= _LEAST_ROWS or (len(rows) > 1 and had_dates)
    if scan.rule.date and snapshot.expects_dates and is_telling and not any(row.date for row in rows):
        yield Reason(Cause.DATES_GONE, {"count": len(rows), "rows": len(rows)})
    yield from map(field_gone, lost_fields(scan))


def is_cut_to_its_top(scan: ListScan) -> bool:
    """Whether the site shows fewer of its newest rows. That loses nothing, unless the others are still on the page."""
    if len(scan.first_page) < _LEAST_PAGE or scan.order != Order.NEWEST_FIRST or scan.outside or scan.passed_over:
        return False
    shown, last = (
        [mark.title_key for mark in marks] for marks in (scan.marks[: len(scan.first_page)], scan.snapshot.last)
    )
    kept = shown[shown.index(last[0]) :] if last and last[0] in shown else []
    return len(shown) < scan.snapshot.page_size and len(kept) > 1 and kept == last[: len(kept)]


def lost_titles(scan: ListScan) -> str:
    """One of the labels, such as "28 photos", that the rule now reads where it used to read titles."""
    return _label_on_most(scan.first_page) if scan.snapshot.has_real_titles else ""


def _label_on_most(rows: Sequence[Item]) -> str:
    for words, count in Counter(wording(row.title) for row in rows).most_common(1):
        if count >= max(_LEAST_ROWS, len(rows) / 2) and len(words.encode()) <= _LONGEST_LABEL:
            return next(row.title for row in rows if wording(row.title) == words)
    return ""


def _has_real_titles(rows: Sequence[Item]) -> bool:
    return len({wording(row.title) for row in rows}) == len(rows) >= _LEAST_ROWS


def lost_fields(scan: ListScan) -> list[str]:
    """Those that most rows used to have, and that no row has now."""
    if len(scan.first_page) < _LEAST_ROWS or not scan.snapshot.fields:
        return []
    optional = {field.name for field in scan.rule.row_fields if field.is_optional}
    readable = readable_fields(scan) | optional
    return [name for name in scan.snapshot.fields if name not in readable]


def field_gone(name: str) -> Reason:
    return Reason(Cause.FIELD_GONE, {"name": one_line(name, 80)})


def gap_reason(scan: ListScan, joint: Continuity) -> Reason:
    since = dt.datetime.fromtimestamp(joint.gap_since, scan.rule.timezone).date()
    return Reason(Cause.GAP, {"since": str(since), "stop": scan.stop})


def readable_fields(scan: ListScan) -> set[str]:
    return {name for row in scan.first_page for name, value in (row.fields or {}).items() if value is not None}


def usual_fields(scan: ListScan) -> list[str]:
    """Those that most rows have had. One that only some notices carry may well be on no row of a page."""
    rows = scan.first_page

    def is_usual(name: str) -> bool:
        return 2 * sum((row.fields or {}).get(name) is not None for row in rows) > len(rows)

    return sorted({*scan.snapshot.fields, *filter(is_usual, readable_fields(scan))})


def is_replay(scan: ListScan) -> bool:
    """Whether the first page is as it once was, as from a stale cache, and hasn't yet stayed so for long."""
    snapshot = scan.snapshot
    if not scan.rows or scan.digest not in snapshot.digests[:-1] or scan.digest == snapshot.digests[-1]:
        return False
    upper_rows = snapshot.last[: max(1, snapshot.page_size // 2)]
    lacks_newer_rows = not all(SeenRows(scan.marks).flags(upper_rows))
    return snapshot.replays + 1 < (_RUNS_TO_BELIEVE_A_LOSS if lacks_newer_rows else _RUNS_TO_BELIEVE_A_RETURN)


def remembered(scan: ListScan, joint: Continuity) -> ListSnapshot:
    snapshot, rule = scan.snapshot, scan.rule
    has_changed = [scan.digest] != snapshot.digests[-1:]
    marks, unconnected = _marks(scan, joint)
    left_out = sorted(scan.unmatched_kinds)[:_KINDS_KEPT] if snapshot.left_out is None else snapshot.left_out
    return replace(
        snapshot,
        marks="".join(map("".join, marks)),
        last_rows=len(scan.marks),
        unconnected=unconnected,
        page_sizes=[*snapshot.page_sizes, scan.sizes[0]][-_READINGS_KEPT:] if has_changed else snapshot.page_sizes,
        digests=[*snapshot.digests, scan.digest][-_READINGS_KEPT:] if has_changed else snapshot.digests,
        replays=0,
        reach=rule.max_pages if rule.is_paged else 1,
        order=scan.order,
        overlaps=joint.overlaps,
        has_turned_over=joint.has_turned_over,
        gap_since=joint.gap_since,
        gap_runs=joint.gap_runs,
        frame=scan.frame,
        links=scan.links,
        shapes=scan.shapes,
        strays=scan.strays,
        left_out=left_out if scan.rows else snapshot.left_out,
        boxes=watched_boxes(scan),
        row_ids={
            row.row_id: mark.title_key for row, mark in zip(scan.first_page, scan.marks, strict=False) if row.row_id
        },
        has_real_titles=snapshot.has_real_titles or _has_real_titles(scan.first_page),
        expects_dates=snapshot.expects_dates or any(row.date for row in scan.first_page),
        fields=usual_fields(scan),
    )


def _marks(scan: ListScan, joint: Continuity) -> tuple[list[RowDigest], int]:
    """This scan's marks and then the earlier ones, and how many of them stand before a gap."""
    snapshot = scan.snapshot
    if not snapshot.marks:
        return scan.marks, 0 if joint.is_connected else len(scan.marks)
    kept = _EARLIER_MARKS_IF_PAGED if scan.rule.is_paged else _EARLIER_MARKS
    is_read_again = SeenRows(scan.marks).flags(snapshot.seen)
    earlier = [(index, mark) for index, mark in enumerate(snapshot.seen) if not is_read_again[index]]
    if joint.is_connected:
        return scan.marks + [mark for _, mark in earlier[:kept]], 0
    before_gap = scan.marks + [mark for index, mark in earlier if index < snapshot.unconnected][:kept]
    after_gap = [mark for index, mark in earlier if index >= snapshot.unconnected][:kept]
    return before_gap + after_gap, len(before_gap)
