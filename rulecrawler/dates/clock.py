"""A time of day with its zone, which may put a date on another day where the rule is."""

import datetime as dt
import re
from typing import cast

from rulecrawler.dates.context import DateContext
from rulecrawler.dates.normal_form import respelled

_NAMES_BY_HOURS = {
    -10: "hst",
    -9: "akst",
    -8: "pst akdt",
    -7: "mst pdt",
    -6: "cst mdt",
    -5: "est cdt",
    -4: "edt ast",
    -3.5: "nst",
    -3: "adt brt",
    -2.5: "ndt",
    0: "z ut utc gmt wet",
    1: "cet mez bst west wat",
    2: "cest mesz eet sast",
    3: "eest msk мск trt idt eat",
    3.5: "irst",
    5: "pkt",
    5.5: "ist",
    7: "ict wib",
    8: "hkt sgt myt pht awst wita",
    9: "jst kst",
    9.5: "acst",
    10: "aest",
    10.5: "acdt",
    11: "aedt",
    12: "nzst",
    13: "nzdt",
}
_HOURS = {name: hours for hours, names in _NAMES_BY_HOURS.items() for name in names.split()}
_HOURS_BY_LANGUAGE = {("cst", "zh"): 8, ("ist", "he"): 2, ("ist", "ga"): 1, ("ast", "ar"): 3, ("bst", "bn"): 6}
_ZONED_TIME = (
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::\d\d(?:[.,]\d+)?)?|(?= ?[ap]\.?m)) ?(?:(?P<half>[ap])\.?m\.? ?|uhr )?\(?"
    r"(?:(?:gmt|utc|(?=.\d\d)) ?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?![\d:])"
    rf"|(?P<name>{'|'.join(_HOURS)})\b)\)?"
)
_AFTER = re.compile(rf"(?:t|[.,]? ?(?:at |um |à |[-|] )?){_ZONED_TIME}")
_BEFORE = re.compile(rf"(?<![\d:]){_ZONED_TIME},? (?:on )?(?:[a-z]+,? )?\Z")
_ANY_ZONED = re.compile(rf"(?<![\d:])(?!(?<!t)\d\d?:\d\d ?- ?\d\d?:){_ZONED_TIME}")
_LOCAL_TIME = re.compile(
    r"(?P<part>上午|早上|下午|晚上|午前|午後|오전|오후)? ?(?<![\d:.])(?P<hour>\d\d?)"
    r"(?::|\.(?=\d\d ?(?:uhr|[ap]\.?m))|(?P<unit> ?(?:[时時点點시]|h(?![a-z])|uhr)) ?)?"
    r"(?P<minute>(?<!\d)\d\d?|半)?(?::\d\d)?"
    r" ?(?:(?P<half>[ap])\.?m\b)?"
)
_NOON_ON_THE_CLOCK, _NOON = re.compile(r"(12[:.]00) ?(?:noon|midday)"), re.compile(r"(?:12 ?)?\b(?:noon|midday)\b")
_SPAN_OF_TIME = re.compile(r",? ?\d\d?:\d\d ?- ?\d\d?:\d\d")


def utc_clock(before: str, after: str, view: DateContext) -> dt.timedelta | None:
    """The time that stands beside a date, counted from that date's midnight in UTC. None if it is local already."""
    time = _AFTER.match(after) or _BEFORE.search(before)
    if not time or _SPAN_OF_TIME.match(after):
        return None
    return _in_utc(time, view)


def _in_utc(time: re.Match[str], view: DateContext) -> dt.timedelta | None:
    if time["name"]:
        offset = zone_offset(time["name"], view)
    else:
        offset = dt.timedelta(hours=int(time["hours"]), minutes=int(time["minutes"] or 0))
        offset = -offset if time["sign"] == "-" else offset
    hour = int(time["hour"])
    if time["half"]:
        hour = hour % 12 + (12 if time["half"] == "p" else 0)
    return None if offset is None else dt.timedelta(hours=hour, minutes=int(time["minute"] or 0)) - offset


def time_on(day: dt.date, text: str, view: DateContext) -> dt.datetime | None:
    """The last time of day in the text, in the rule's zone. None if it has none, or one that can't be."""
    text = _NOON.sub("12:00", _NOON_ON_THE_CLOCK.sub(r"\1", respelled(text)))
    if zoned := list(_ANY_ZONED.finditer(text)):
        clock, zone = _in_utc(zoned[-1], view), cast("dt.tzinfo | None", dt.UTC)
    else:
        times = [time for time in _LOCAL_TIME.finditer(text) if time["minute"] or time["unit"] or time["half"]]
        clock, zone = _on_the_clock(times[-1]) if times else None, view.now.tzinfo
    if clock is None or not dt.MINYEAR < day.year < dt.MAXYEAR:
        return None
    return (dt.datetime.combine(day, dt.time(), zone) + clock).astimezone(view.now.tzinfo)


def _on_the_clock(time: re.Match[str]) -> dt.timedelta | None:
    """24:00 stays on its day."""
    hour, minute = int(time["hour"]), 30 if time["minute"] == "半" else int(time["minute"] or 0)
    if half := time["half"] or time["part"]:
        hour = (
            hour % 12 + (0 if half in ("a", "上午", "早上", "午前", "오전") else 12)
            if hour != 12 or half != "上午"
            else 12
        )
    if (hour, minute) == (24, 0):
        return dt.timedelta(hours=23, minutes=59)
    return dt.timedelta(hours=hour, minutes=minute) if hour < 24 and minute < 60 else None


def zone_offset(name: str, view: DateContext) -> dt.timedelta | None:
    """None for a name that isn't known. Where zones share a name, the rule's own wins, and then the language's."""
    for month in (1, 7):
        season = view.now.replace(month=month, day=1)
        if (season.tzname() or "").lower() == name:
            return season.utcoffset()
    hours = _HOURS_BY_LANGUAGE.get((name, view.language), _HOURS.get(name))
    return None if hours is None else dt.timedelta(hours=hours)
