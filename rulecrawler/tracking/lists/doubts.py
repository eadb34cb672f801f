"""What a reading leaves unexplained, although the rule seems to work."""

import datetime as dt
from collections.abc import Iterator

from rulecrawler.core.causes import Cause, Reason
from rulecrawler.core.text.display import one_line
from rulecrawler.tracking.lists.gaps import Continuity
from rulecrawler.tracking.lists.scan import Reading, Stop
from rulecrawler.tracking.lists.snapshot import Order

_LEAST_ROWS = 3  # without any date or value, for that to be no chance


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
