"""Finds a date in a short text. A form whose order the text can't settle is handed back for the page to decide."""

import datetime as dt
import re
from collections.abc import Iterator
from typing import NamedTuple

from rulecrawler.dates import patterns
from rulecrawler.dates.calendars import Calendar
from rulecrawler.dates.clock import utc_clock
from rulecrawler.dates.context import DateContext
from rulecrawler.dates.names import Month
from rulecrawler.dates.normal_form import GAP, language_by_script, respelled
from rulecrawler.dates.relative import coming_day, past_day


class Unordered(NamedTuple):
    """Numbers such as 03/05/2024, 24-03-05 or 03-05, as they are written."""

    first: int
    second: int
    third: int | None
    separator: str
    until: tuple[int, int] | None = None  # the first two numbers of a range's last day, whose year is `third`
    clock: dt.timedelta | None = None  # a time in another zone, as `utc_clock` gives it


FoundDate = dt.date | Unordered | None

_ERAS = {
    "令": 2018,
    "r": 2018,
    "平": 1988,
    "h": 1988,
    "昭": 1925,
    "s": 1925,
    "大": 1911,
    "明": 1867,
    "民": 1911,
    "": 1911,
}
_MONTH_FIRST = ("zh", "ja", "ko", "hu", "lt")  # languages
_FOUR_DIGITS = re.compile(r"\d{4}")
_LETTER = re.compile(r"[^\W\d_]")
_JOINED_BEFORE = re.compile(r"[a-z\d][-/]")
_JOINED_AFTER = re.compile(r"[-/][a-z\d]")


def find_date(text: str, now: dt.datetime, language: str = "") -> FoundDate:
    """`now` is in the rule's zone. A text in the form of a date that doesn't exist gives None, not another reading."""
    return date_in(text, DateContext(now, language))


def date_in(text: str, view: DateContext) -> FoundDate:
    if not view.language:
        view = view._replace(language=language_by_script(text))
    text = respelled(text)
    if stamp := patterns.DOT_NET.search(text):
        return dt.datetime.fromtimestamp(int(stamp[1]) // 1000, view.now.tzinfo).date()
    rest = text
    for match in _plain_dates(text, view):
        if found := _read_period(match, view):
            return found
        rest = rest.replace(match["all"], GAP)
    for match in _matches(patterns.LOOSE, rest, view):
        return _read_period(match, view)
    if day := past_day(rest, view.now, view.language) or (view.since and coming_day(rest, view.now)):
        return day
    if rest != text or patterns.ANY_YEAR.search(text):
        return None  # there is a year, but not where we understand it
    return next(filter(None, (_read_period(match, view) for match in _without_year(text, view))), None)


def settles_the_day(text: str, view: DateContext) -> bool:
    """Whether the text is a whole date, which means the same day whenever it is read and whatever stands beside it."""
    years_later = view._replace(now=view.now + dt.timedelta(1000), since=None)
    found = date_in(text, view)
    if isinstance(found, Unordered):
        is_ordered = found.separator == "." or max(found.first, found.second) > 12
        return is_ordered and (found.third or 0) > 99
    return found is not None and found == date_in(text, years_later)


def first_day(year: int | None, start: tuple[int, int], end: tuple[int, int], view: DateContext) -> dt.date | None:
    """Of a range between two months and days. `year` is that of its end."""
    if not view.day(year, *end):
        return None
    return view.day(year - 1 if year and start > end else year, *start)


def _plain_dates(text: str, view: DateContext) -> list[re.Match[str]]:
    """From left to right, so a range gives its first day. Those that are part of a longer code come last."""
    if not _FOUR_DIGITS.search(text):
        return []
    forms = patterns.PLAIN_NUMERIC + patterns.PLAIN_NAMED if _LETTER.search(text) else patterns.PLAIN_NUMERIC
    found = list(_matches(forms, text, view))
    return sorted(found, key=lambda match: (_is_in_a_code(match, found), match.start()))


def _is_in_a_code(match: re.Match[str], others: list[re.Match[str]]) -> bool:
    """As in CV-2023-10-12. A hyphen between two dates makes a range instead."""
    text, (start, end) = match.string, match.span("all")
    if start >= 2 and _JOINED_BEFORE.match(text, start - 2):
        return True
    return bool(_JOINED_AFTER.match(text, end)) and not any(other.start() == end + 1 for other in others)


def _matches(forms: tuple[str, ...], text: str, view: DateContext) -> Iterator[re.Match[str]]:
    """Those whose words are months, and whose year is one."""
    for match in patterns.matches_in(text, forms):
        parts = match.groupdict()
        months = [_month(parts[name], view) for name in ("month", "last_month") if name in parts]
        if all(months) and _has_calendar(parts.get("year", ""), months, view):
            yield match


def _has_calendar(year: str, months: list[Month | None], view: DateContext) -> bool:
    if len(year) < 4:
        return True
    if any(month and month.calendar for month in months):
        return year.startswith(("13", "14"))
    return view.calendar(int(year)) is not None


def _month(written: str, view: DateContext) -> Month | None:
    return Month(int(written)) if written.isdecimal() else view.month(written)


def _without_year(text: str, view: DateContext) -> list[re.Match[str]]:
    forms = patterns.WITHOUT_YEAR + (() if view.language in _MONTH_FIRST else patterns.DOTTED_DAY)
    found = list(_matches(forms, text, view))
    if any(
        patterns.STRAY_BEFORE.search(text, 0, m.start()) or patterns.STRAY_AFTER.match(text, m.end("all"))
        for m in found
    ):
        return []
    return sorted(found, key=lambda match: match.start()) if view.since else found


def _read_period(match: re.Match[str], view: DateContext) -> FoundDate:
    """Where the date to come begins a period, that period's last day."""
    until = view.since and patterns.THEN_UNTIL.match(match.string, match.end("all"))
    if not until or match.groupdict().get("last_day"):
        return _read(match, view)
    first, rest = _read(match, view._replace(text=match.string[: until.end()])), match.string[until.end() :]
    start = first if isinstance(first, dt.date) else view.since
    last = date_in(rest, view._replace(since=start, text=rest))
    if not last and isinstance(first, dt.date) and (day := patterns.BARE_DAY.match(rest)):
        return view.day(first.year, first.month, int(day[1])) if int(day[1]) > first.day else None
    return last or first


def _read(match: re.Match[str], view: DateContext) -> FoundDate:
    parts, text = match.groupdict(), match.string
    if "seconds" in parts:
        return dt.datetime.fromtimestamp(int(parts["seconds"]), view.now.tzinfo).date()
    year = int(parts["year"].replace("元", "1")) if "year" in parts else None
    if year is not None and "era" in parts:
        year += _ERAS[parts["era"][:1]]
    clock = utc_clock(text[: match.start()], parts.get("time") or text[match.end("all") :], view)
    if "first" in parts:
        return _unordered(parts, year, clock, view)
    return view.local(_ordered(parts, year, view), clock)


def _ordered(parts: dict[str, str], year: int | None, view: DateContext) -> dt.date | None:
    month, last_month = _month(parts["month"], view), _month(parts.get("last_month", parts["month"]), view)
    assert month
    assert last_month
    start, end = (month.number, int(parts["day"])), (last_month.number, int(parts.get("last_day") or parts["day"]))
    if view.since and (start <= end or month != last_month):
        return view.day(year, *end, month.calendar)
    if start > end:
        if month == last_month:
            return None  # no range, but some other number before the date
        year = year and year - 1
    return view.day(year, *start, month.calendar)


def _unordered(parts: dict[str, str], year: int | None, clock: dt.timedelta | None, view: DateContext) -> FoundDate:
    """Those who count in another calendar write the day first."""
    first, second = int(parts["first"]), int(parts["second"])
    until = (int(parts["last_first"]), int(parts["last_second"])) if parts.get("last_first") else None
    if view.since and until:
        (first, second), until = until, None
    if year is None or view.calendar(year) is Calendar.GREGORIAN:
        return Unordered(first, second, year, parts["separator"], until, clock)
    last_day, last_month = until or (first, second)
    return view.local(first_day(year, (second, first), (last_month, last_day), view), clock)
