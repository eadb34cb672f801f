"""A time of day with its zone, which may put a date on another day where the rule is."""

import datetime as dt
import re

from rulecrawler.dates.context import DateContext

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
_SPAN_OF_TIME = re.compile(r",? ?\d\d?:\d\d ?- ?\d\d?:\d\d")


def utc_clock(before: str, after: str, view: DateContext) -> dt.timedelta | None:
    """The time that stands beside a date, counted from that date's midnight in UTC. None if it is local already."""
    time = _AFTER.match(after) or _BEFORE.search(before)
    if not time or _SPAN_OF_TIME.match(after):
        return None
    if time["name"]:
        offset = zone_offset(time["name"], view)
    else:
        offset = dt.timedelta(hours=int(time["hours"]), minutes=int(time["minutes"] or 0))
        offset = -offset if time["sign"] == "-" else offset
    hour = int(time["hour"])
    if time["half"]:
        hour = hour % 12 + (12 if time["half"] == "p" else 0)
    return None if offset is None else dt.timedelta(hours=hour, minutes=int(time["minute"] or 0)) - offset


def zone_offset(name: str, view: DateContext) -> dt.timedelta | None:
    """None for a name that isn't known. Where zones share a name, the rule's own wins, and then the language's."""
    for month in (1, 7):
        season = view.now.replace(month=month, day=1)
        if (season.tzname() or "").lower() == name:
            return season.utcoffset()
    hours = _HOURS_BY_LANGUAGE.get((name, view.language), _HOURS.get(name))
    return None if hours is None else dt.timedelta(hours=hours)
