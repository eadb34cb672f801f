"""Decides whether a known item was corrected, amended, replaced or withdrawn."""

import re
from collections.abc import Container, Iterator, Mapping
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import median

from rulecrawler.core.item import Change, Item, Known
from rulecrawler.core.text.titles import completes, is_corrected, share_a_word
from rulecrawler.core.urls.identity import is_another_part
from rulecrawler.tracking.lists.scan import ListScan, Stop
from rulecrawler.tracking.lists.snapshot import Order, Watched

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
RUNS_MISSING = 2
_LEAST_TURNOVER = 3  # rows
_KEPT_BEYOND = 200  # rows after those that were read, which a scan of more pages may show again


def is_another_notice(row: Item, old: Known) -> bool:
    """Whether a known link now leads to other news, as a `current.pdf` does that is replaced each month."""
    if row.title == old.title:
        return False
    ours, theirs = (title.rstrip(".… ").casefold() for title in (row.title, old.title))
    if is_another_part(row.url, old.url):
        return True
    if ours in theirs or theirs in ours or is_corrected(ours, theirs):
        return False
    if row.date and old.date:
        return abs((row.date - old.date).days) > row.slack
    return not share_a_word(ours, theirs)


def corrected(row: Item, old: Known, follows_date: bool) -> Known:
    """The title always follows the page. The date does if `follows_date`, and else is only filled in."""
    title = old.title if completes(row.title, old.title) else row.title
    date = row.date if not old.date or (follows_date and _is_another_day(row, old)) else old.date
    return old._replace(title=title, date=date)


def with_fields(row: Item, old: Known, kept: Container[str]) -> Mapping[str, str | None] | None:
    """The fields follow the page, also to no value. Those in `kept` are only filled in."""
    if not row.fields:
        return old.fields
    fields = dict(old.fields or {})
    for name, value in row.fields.items():
        before = fields.get(name)
        if before is None or (name not in kept and (row.date or not _comes_round(before, value or ""))):
            fields[name] = value
    return fields


def changes(rule_id: int, old: Known, new: Known) -> Iterator[Change]:
    """A title that is only given in full, or a date that is only filled in, is no change."""
    if new.title != old.title and not completes(old.title, new.title):
        yield Change(old.id, rule_id, "changed", "title", old.title, new.title)
    if old.date and new.date != old.date:
        yield Change(old.id, rule_id, "changed", "delivery_date", str(old.date), str(new.date))
    for name, before in (old.fields or {}).items():
        after = (new.fields or {}).get(name)
        if after != before:
            yield Change(old.id, rule_id, "changed", name, before, after)


def _is_another_day(row: Item, old: Known) -> bool:
    """A date such as "2 weeks ago" drifts, and one without a year comes round again."""
    if not row.date or not old.date:
        return False
    return abs((row.date - old.date).days) > row.slack and not _comes_round(str(old.date), str(row.date))


def _comes_round(before: str, after: str) -> bool:
    """Whether these are one day of the year, a year apart."""
    return bool(_DAY.fullmatch(before)) and after == f"{int(before[:4]) + 1}{before[4:]}"


def watch(scan: ListScan, runs: int) -> tuple[list[Watched], list[str]]:
    """The rows to watch from now on, and the identities of those that count as withdrawn.

    `runs` is the number of runs in a row that have given this scan.
    """
    before = scan.snapshot.watched or []
    now = [
        Watched(row.identity, mark.title, row.date.toordinal() if row.date else 0)
        for row, mark in zip(scan.rows, scan.marks, strict=True)
    ]
    if scan.order == Order.OLDEST_FIRST:
        now.reverse()
    stayed, present = _stayed_in_order(before, now), _still_there(before, now)
    if _has_turned_over(stayed, present):
        return now, []
    now = _with_pins(before, now, stayed)
    missing: dict[int, list[Watched]] = {}
    withdrawn = []
    successor = None
    has_shrunk = len(now) <= max(stayed, default=0)  # so no newcomer has pushed a row out
    for index in reversed(range(len(before))):
        row = before[index]
        if index in stayed:
            successor = stayed[index]
        elif index not in present and successor is not None:
            has_scrolled_off = scan.order != Order.OLDEST_FIRST and _ends_its_box(before, index, now, successor)
            if has_scrolled_off or not _should_stand(row, now[successor:], scan, has_shrunk):
                continue
            if row.misses + runs >= RUNS_MISSING:
                withdrawn.append(row.identity)
            else:
                missing.setdefault(successor, []).insert(0, row._replace(misses=row.misses + runs))
    beyond = [
        row for index, row in enumerate(before) if index > max(stayed, default=len(before)) and index not in present
    ]
    watched = [one for place, row in enumerate(now) for one in (*missing.get(place, ()), row)]
    return watched + [row._replace(misses=0) for row in beyond[: _KEPT_BEYOND * scan.rule.is_paged]], withdrawn[::-1]


def _ends_its_box(before: list[Watched], index: int, now: list[Watched], successor: int) -> bool:
    """Whether newer rows have pushed it out above a second box, which shows in dates that are out of order."""
    row, days = before[index], [one.day for one in now[successor:] if one.day]
    is_sorted_below = all(upper >= lower for upper, lower in pairwise(days))
    starts_a_box = len(days) > 1 and (days[0] < days[1] or (successor >= index and not is_sorted_below))
    return starts_a_box and successor > 0 and 0 < row.day <= now[successor - 1].day


def _has_turned_over(stayed: dict[int, int], present: set[int]) -> bool:
    """Whether as many new rows have replaced all those above a standing box, so that those have only scrolled off."""
    first = min(present, default=0)
    return first >= _LEAST_TURNOVER and stayed.get(first, 0) >= first


def _keys(before: list[Watched], now: list[Watched]) -> tuple[list[str], list[str]]:
    """Rows are compared by identity, or by title and day if the links have changed."""
    identities = {row.identity for row in now}
    by_title_key = {(row.title, row.day): row.identity for row in now}
    earlier = {row.identity for row in before}

    def key(row: Watched) -> str:
        relinked = by_title_key.get((row.title, row.day))
        return relinked if relinked and row.identity not in identities and relinked not in earlier else row.identity

    return list(map(key, before)), [row.identity for row in now]


def _stayed_in_order(before: list[Watched], now: list[Watched]) -> dict[int, int]:
    """Their new places by their old ones. A row that was bumped to the top says nothing about its old neighbours."""
    blocks = SequenceMatcher(None, *_keys(before, now), autojunk=False).get_matching_blocks()
    return {old + step: new + step for old, new, size in blocks for step in range(size)}


def _still_there(before: list[Watched], now: list[Watched]) -> set[int]:
    old_keys, new_keys = _keys(before, now)
    present = set(new_keys)
    return {index for index, key in enumerate(old_keys) if key in present}


def _with_pins(before: list[Watched], now: list[Watched], stayed: dict[int, int]) -> list[Watched]:
    """A row is pinned if it has stayed on top while a newcomer appeared between it and other known rows."""
    old_places = {new: old for old, new in stayed.items()}
    first_newcomer = next((place for place in range(len(now)) if place not in old_places), len(now))
    has_known_below = any(place > first_newcomer for place in old_places)

    def is_pinned(place: int) -> bool:
        was_pinned = place in old_places and before[old_places[place]].is_pinned
        return place < first_newcomer and (was_pinned or has_known_below)

    return [row._replace(is_pinned=is_pinned(place)) for place, row in enumerate(now)]


def _should_stand(row: Watched, below: list[Watched], scan: ListScan, has_shrunk: bool) -> bool:
    """Whether the missing row should still be listed. `below` holds the rows from its old place on."""
    if scan.stop == Stop.END and len(scan.sizes) > 1:
        return True
    if (len(below) < 2 and not has_shrunk) or (scan.is_read_in_full and scan.stop != Stop.END):
        return False
    days = [one.day for one in below if one.day]
    if row.day and days and scan.order != Order.MIXED:
        return row.day > days[-1] if row.is_pinned else row.day >= median(days)
    return not row.is_pinned
