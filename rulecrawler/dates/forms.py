"""Finds a date in a short text. A form whose order the text can't settle is handed back for the page to decide."""

import datetime as dt
import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from rulecrawler.dates.words import month_number, relative_day

DAYS_AHEAD = 7  # how far in the future a date with no year may lie


class Unordered(NamedTuple):
    """Numbers such as 03/05/2024, 24-03-05 or 03-05, as they are written."""

    first: int
    second: int
    third: int | None
    separator: str


FoundDate = dt.date | Unordered | None

_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911, "r": 2018, "h": 1988}
_ZONES = {
    "z": 0,
    "utc": 0,
    "ut": 0,
    "gmt": 0,
    "est": -5,
    "edt": -4,
    "pst": -8,
    "pdt": -7,
    "cet": 1,
    "cest": 2,
    "jst": 9,
}
_NUMERALS = {c: str(n) for n, c in enumerate("〇一二三四五六七八九")} | dict.fromkeys("○零o", "0")
_NUMERAL_RUN = re.compile(r"[〇○零o一二三四五六七八九十]{1,4}(?= ?[年月日号](?!前))")
_YEAR = r"((?:19|20)\d\d)"
_START, _END = r"(?<!\d)", r"(?:(?!\d)|(?=\d\d:\d\d))"
_APART = r"(?<!\d)(?<!\d[-/.:])"
_MONTH_DAY = rf"(\d\d?)(?: ?[^\w\s:]{{1,2}} ?| ?[月월_] ?-?| )(\d\d?){_END}"
_AFTER_YEAR = r"(?: ?[^\w\s:]{1,2} ?| ?[年년_] ?-?| )"
_WORD = r"(?<![^\W\d])([^\W\d_]{3,12})\.?"
_DAY = r"(\d\d?)(?:st|nd|rd|th|er|o)?"
_OFFSET = re.compile(
    r"(?:t|,? ?(?:at )?)(\d\d?):(\d\d)(?::\d\d(?:[.,]\d+)?)? ?(?:([ap])m ?)?"
    rf"(?:(?:gmt|utc)?([+-])(\d\d)(?::?(\d\d))?(?![\d:])|({'|'.join(_ZONES)})\b)"
)
_SPAN_OF_TIME = re.compile(r",? ?\d\d?:\d\d ?-\d\d:\d\d")


def day_or_none(year: int, month: int, day: int) -> dt.date | None:
    try:
        return dt.date(year, month, day)
    except ValueError:
        return None


def without_year(month: int, day: int, today: dt.date) -> dt.date | None:
    """The latest such day that is at most a week ahead."""
    latest = today + dt.timedelta(DAYS_AHEAD)
    days = (day_or_none(year, month, day) for year in range(latest.year, latest.year - 9, -1))
    return next((d for d in days if d and d <= latest), None)


def full_year(year: int, today: dt.date) -> int:
    """Two digits name a year at most ten years ahead."""
    return year if year >= 100 else 2000 + year if 2000 + year <= today.year + 10 else 1900 + year


def _in_zone(day: dt.date | None, rest: str, now: dt.datetime) -> dt.date | None:
    """If a time with an offset follows, the day of that instant in the rule's zone."""
    time = _OFFSET.match(rest)
    if not day or not time or _SPAN_OF_TIME.match(rest):
        return day
    hour, minute, half, sign, hours, minutes, zone = time.groups()
    offset = dt.timedelta(hours=_ZONES[zone] if zone else int(hours), minutes=int(minutes or 0))
    clock = dt.timedelta(hours=int(hour) % 12 + 12 * (half == "p") if half else int(hour), minutes=int(minute))
    instant = dt.datetime.combine(day, dt.time(), dt.UTC) + clock + (offset if sign == "-" else -offset)
    return instant.astimezone(now.tzinfo).date()


def _year_first(m: re.Match[str], now: dt.datetime) -> FoundDate:
    return _in_zone(day_or_none(full_year(int(m[1]), now.date()), int(m[2]), int(m[3])), m.string[m.end() :], now)


def _era(m: re.Match[str], now: dt.datetime) -> FoundDate:
    return day_or_none(_ERAS[m[1] or "民國"] + int(m[2].replace("元", "1")), int(m[3]), int(m[4]))


def _day_then_year(m: re.Match[str], now: dt.datetime) -> FoundDate:
    return day_or_none(int(m[2]), int(m[3]), int(m[1]))


def _month_day_then_year(m: re.Match[str], now: dt.datetime) -> FoundDate:
    return day_or_none(int(m[3]), int(m[1]), int(m[2]))


def _unix(m: re.Match[str], now: dt.datetime) -> FoundDate:
    return dt.datetime.fromtimestamp(int(m[1]), now.tzinfo).date()


def _unordered(m: re.Match[str], now: dt.datetime) -> FoundDate:
    return Unordered(int(m[1]), int(m[3]), int(m[4]) if m[4] else None, m[2])


def _no_year(m: re.Match[str], now: dt.datetime) -> FoundDate:
    return without_year(int(m[1]), int(m[2]), now.date())


_Form = tuple[re.Pattern[str], Callable[[re.Match[str], dt.datetime], FoundDate]]
_WITH_YEAR: list[_Form] = [
    (re.compile(rf"{_APART}(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?{_YEAR}{_END}"), _unordered),
    (re.compile(rf"{_START}{_YEAR}{_AFTER_YEAR}{_MONTH_DAY}(?!:\d\d(?!:))"), _year_first),
    (re.compile(rf"{_START}{_YEAR}{_AFTER_YEAR}{_MONTH_DAY}(?<=[-/.]\d\d)"), _year_first),
    (re.compile(rf"(令和|平成|昭和|民[國国]|\b[rh](?=\d\d?\.)) ?(元|\d{{1,3}}){_AFTER_YEAR}{_MONTH_DAY}"), _era),
    (re.compile(rf"{_APART}()(1[0-4]\d|0[89]\d) ?[-/.年] ?{_MONTH_DAY}(?![-/.]\d)"), _era),
    (re.compile(rf"{_APART}(\d\d) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?){_END}"), _year_first),
    (re.compile(rf"{_START}{_YEAR}([01]\d)([0-3]\d)(?:[0-2]\d(?:[0-5]\d){{0,2}})?(?!\d)"), _year_first),
    (re.compile(r"(?<![\w.])(1\d{9})(?:\d{3})?(?!\w)"), _unix),
    (re.compile(rf"{_APART}(\d\d?)日? ?{_YEAR} ?[-/.年] ?(\d\d?)(?![-/.]?\d)"), _day_then_year),
    (re.compile(rf"{_APART}(\d\d?) ?[-月] ?(\d\d?)日?,? ?{_YEAR}(?!\d)"), _month_day_then_year),
    (re.compile(rf"{_APART}(\d\d?)([/.])(\d\d?),? {_YEAR}(?!\d)"), _unordered),
    (re.compile(rf"{_APART}(\d\d?)([-/.])(\d\d?)\2(\d\d?)(?![-/.]?\d)"), _unordered),
]
_WITHOUT_YEAR: list[_Form] = [
    (re.compile(r"(?<![\d年])(?<!年 )(\d\d?) ?[月월] ?(\d\d?)(?!\d)"), _no_year),
    (re.compile(rf"{_APART}(\d\d)([-/.])(\d\d)()(?![-/.]?\d|\w)"), _unordered),
    (re.compile(r"^\W*(\d\d?)([-/])(\d\d?)()(?: \d\d?:\d\d)?\W*$"), _unordered),
]
# Each with the groups of its day, month and year. Lookaheads, so that a word which is no month hides no date.
_NAMED = [
    (
        re.compile(rf"(?=({_START}(?<!\d:){_DAY}\.?[ /-]?(?:de |of )?{_WORD},?[ /-]?(?:del? )?{_YEAR}(?!\d)))"),
        (2, 3, 4),
    ),
    (re.compile(rf"(?=({_WORD}[ /-]?{_DAY}(?: ?, ?|\.? |[/-])(?:[\d:]{{8}} (?:\w+ )?)?{_YEAR}(?!\d)))"), (3, 2, 4)),
    (re.compile(rf"(?=({_START}{_YEAR}[.,]?[ /-]{_WORD}[ /-]{_DAY}(?![\d:])))"), (4, 3, 2)),
    (re.compile(rf"(?=({_APART}{_DAY}[ /-]{_WORD}[ /-]'?(\d\d)(?![\d:])))"), (2, 3, 4)),
]
_NAMED_WITHOUT_YEAR = [
    (re.compile(rf"(?=({_APART}{_DAY}\.?[ -]?(?:de |of )?{_WORD}(?![^\W\d])))"), (2, 3, 0)),
    (re.compile(rf"(?=({_WORD}[ -]?{_DAY}(?![\w:])))"), (3, 2, 0)),
]
_ANY_YEAR = re.compile(rf"{_START}{_YEAR}(?!\d)")


def find_date(text: str, now: dt.datetime) -> FoundDate:
    """`now` is in the rule's zone. A text in the form of a date that doesn't exist gives None, not another reading."""
    if not text.isascii():
        text = _NUMERAL_RUN.sub(_in_digits, unicodedata.normalize("NFKC", text))
    text = text[:500].lower()
    for form, read in _WITH_YEAR:
        if match := form.search(text):
            return read(match, now)
    if day := _by_month_name(_NAMED, text, now) or relative_day(text, now):
        return day
    if _ANY_YEAR.search(text):
        return None  # there is a year, but not where we understand it
    for form, read in _WITHOUT_YEAR:
        if match := form.search(text):
            return read(match, now)
    return _by_month_name(_NAMED_WITHOUT_YEAR, text, now)


def _by_month_name(forms: list[tuple[re.Pattern[str], tuple[int, int, int]]], text: str, now: dt.datetime) -> FoundDate:
    for form, (day, word, year) in forms:
        for m in form.finditer(text):
            if month := month_number(m[word]):
                if not year:
                    return without_year(month, int(m[day]), now.date())
                found = day_or_none(full_year(int(m[year]), now.date()), month, int(m[day]))
                return _in_zone(found, text[m.end(1) :], now)
    return None


def _in_digits(run: re.Match[str]) -> str:
    tens, ten, units = run[0].partition("十")
    return "".join(_NUMERALS.get(c, c) for c in ((tens or "一") + (units or "〇") if ten else tens))
