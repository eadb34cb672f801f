"""Folds a reading into the rule's memory, and keeps that bounded."""

from dataclasses import replace

from rulecrawler.tracking.lists.doubts import usual_fields
from rulecrawler.tracking.lists.gaps import Continuity
from rulecrawler.tracking.lists.scan import Familiar, Reading
from rulecrawler.tracking.lists.snapshot import ListMemory, Mark

_READINGS_KEPT = 8
_EARLIER_MARKS, _EARLIER_MARKS_IF_PAGED = 100, 500  # beyond those of the last reading
_KINDS_KEPT = 50
_RUNS_TO_BELIEVE_A_RETURN, _RUNS_TO_BELIEVE_A_LOSS = 2, 3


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
