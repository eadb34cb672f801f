"""Finds the warnings that a scan raises, and folds the scan into the rule's snapshot."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import replace

from rulecrawler.core.causes import Cause, Reason
from rulecrawler.core.text.display import one_line
from rulecrawler.tracking.lists.gaps import Continuity
from rulecrawler.tracking.lists.scan import Familiar, Reading, Stop
from rulecrawler.tracking.lists.snapshot import ListMemory, Mark, Order

_LEAST_ROWS = 3  # without any date or value, for that to be no chance
_READINGS_KEPT = 8
_EARLIER_MARKS, _EARLIER_MARKS_IF_PAGED = 100, 500  # beyond those of the last reading
_KINDS_KEPT = 50
_RUNS_TO_BELIEVE_A_RETURN, _RUNS_TO_BELIEVE_A_LOSS = 2, 3


def doubts(reading: Reading, joint: Continuity) -> Iterator[Reason]:
    """The gravest first. A gap counts once a further run has left it open."""
    memory, rows = reading.memory, reading.first_page
    if joint.gap_runs > 1 and joint.is_certain:
        yield gap_reason(reading, joint)
    is_cut_short = reading.stop in (Stop.MAX_PAGES, Stop.CRAWL_DELAY) or reading.has_unused_pager
    if reading.order == Order.OLDEST_FIRST and is_cut_short:
        yield Reason(Cause.UNREAD_PAGES, {"stop": reading.stop})
    if memory.left_out is not None:
        missed = [row for row in reading.passed_over if row.kind not in memory.left_out]
        if missed:
            yield Reason(Cause.ROWS_PASSED_OVER, {"count": len(missed), "example": one_line(missed[0].title, 80)})
    had_dates = any(mark.is_dated for mark in memory.seen)
    is_telling = len(rows) >= _LEAST_ROWS or (len(rows) > 1 and had_dates)
    if reading.rule.date and memory.expects_dates and is_telling and not any(row.date for row in rows):
        yield Reason(Cause.DATES_GONE, {"count": len(rows), "rows": len(rows)})
    yield from map(field_gone, lost_fields(reading))


def lost_fields(reading: Reading) -> list[str]:
    """Those that most rows used to have, and that no row has now."""
    if len(reading.first_page) < _LEAST_ROWS or not reading.memory.fields:
        return []
    optional = {field.name for field in reading.rule.row_fields if field.is_optional}
    readable = readable_fields(reading) | optional
    return [name for name in reading.memory.fields if name not in readable]


def field_gone(name: str) -> Reason:
    return Reason(Cause.FIELD_GONE, {"name": one_line(name, 80)})


def gap_reason(reading: Reading, joint: Continuity) -> Reason:
    since = dt.datetime.fromtimestamp(joint.gap_since, reading.rule.timezone).date()
    return Reason(Cause.GAP, {"since": str(since), "stop": reading.stop})


def readable_fields(reading: Reading) -> set[str]:
    return {name for row in reading.first_page for name, value in (row.fields or {}).items() if value is not None}


def usual_fields(reading: Reading) -> list[str]:
    """Those that most rows have had. One that only some notices carry may well be on no row of a page."""
    rows = reading.first_page

    def is_usual(name: str) -> bool:
        return 2 * sum((row.fields or {}).get(name) is not None for row in rows) > len(rows)

    return sorted({*reading.memory.fields, *filter(is_usual, readable_fields(reading))})


def is_replay(reading: Reading) -> bool:
    """Whether the first page is as it once was, as from a stale cache, and hasn't yet stayed so for long."""
    memory = reading.memory
    if not reading.rows or reading.digest not in memory.digests[:-1] or reading.digest == memory.digests[-1]:
        return False
    upper_rows = memory.last[: max(1, memory.page_size // 2)]
    lacks_newer_rows = not all(Familiar(reading.marks).flags(upper_rows))
    return memory.replays + 1 < (_RUNS_TO_BELIEVE_A_LOSS if lacks_newer_rows else _RUNS_TO_BELIEVE_A_RETURN)


def remembered(reading: Reading, joint: Continuity) -> ListMemory:
    memory, rule = reading.memory, reading.rule
    has_changed = [reading.digest] != memory.digests[-1:]
    marks, unconnected = _marks(reading, joint)
    left_out = sorted(reading.kinds_passed_over)[:_KINDS_KEPT] if memory.left_out is None else memory.left_out
    return replace(
        memory,
        marks="".join(map("".join, marks)),
        last_rows=len(reading.marks),
        unconnected=unconnected,
        page_sizes=[*memory.page_sizes, reading.sizes[0]][-_READINGS_KEPT:] if has_changed else memory.page_sizes,
        digests=[*memory.digests, reading.digest][-_READINGS_KEPT:] if has_changed else memory.digests,
        replays=0,
        reach=rule.max_pages if rule.is_paged else 1,
        order=reading.order,
        overlaps=joint.overlaps,
        has_turned_over=joint.has_turned_over,
        gap_since=joint.gap_since,
        gap_runs=joint.gap_runs,
        frame=reading.frame,
        links=reading.links,
        shapes=reading.shapes,
        strays=reading.strays,
        left_out=left_out if reading.rows else memory.left_out,
        expects_dates=memory.expects_dates or any(row.date for row in reading.first_page),
        fields=usual_fields(reading),
    )


def _marks(reading: Reading, joint: Continuity) -> tuple[list[Mark], int]:
    """This reading's marks and then the earlier ones, and how many of them stand before a gap."""
    memory = reading.memory
    if not memory.marks:
        return reading.marks, 0 if joint.is_connected else len(reading.marks)
    kept = _EARLIER_MARKS_IF_PAGED if reading.rule.is_paged else _EARLIER_MARKS
    is_read_again = Familiar(reading.marks).flags(memory.seen)
    earlier = [(index, mark) for index, mark in enumerate(memory.seen) if not is_read_again[index]]
    if joint.is_connected:
        return reading.marks + [mark for _, mark in earlier[:kept]], 0
    before_gap = reading.marks + [mark for index, mark in earlier if index < memory.unconnected][:kept]
    after_gap = [mark for index, mark in earlier if index >= memory.unconnected][:kept]
    return before_gap + after_gap, len(before_gap)
