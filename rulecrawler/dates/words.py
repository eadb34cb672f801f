"""Dates that are written in words: month names and relative phrases."""

import datetime as dt
import re
from functools import cache
from importlib import import_module

_LANGUAGES = (
    "en",
    "de",
    "fr",
    "es",
    "pt",
    "it",
    "nl",
    "ru",
    "uk",
    "pl",
    "cs",
    "sv",
    "da",
    "nb",
    "fi",
    "ro",
    "hu",
    "el",
)
_MONTHS = "january february march april may june july august september october november december".split()
_ENGLISH = {name[:length]: number for number, name in enumerate(_MONTHS, 1) for length in (3, 9)} | {"sept": 9}

_DAYS_BACK = [
    (3, "大前天"),
    (2, r"前天|一昨日|그저께|그제|\b(?:day before yesterday|vorgestern|avant-hier|anteayer|anteontem|позавчера)\b"),
    (1, r"昨天|昨日|어제|\b(?:yesterday|gestern|hier(?=\W*(?:à|\d|\Z))|ayer|ontem|ieri|gisteren|вчера|wczoraj)\b"),
    (
        0,
        r"今天|今日|本日|刚刚|剛剛|오늘|방금"
        r"|\b(?:today|just now|heute|aujourd.hui|hoy|hoje|oggi|vandaag|сегодня|dzisiaj)\b",
    ),
]
_DAY_WORDS = [(days, re.compile(words)) for days, words in _DAYS_BACK]
_UNITS = {
    "seconds": "秒钟|秒鐘|秒|초|seconds?|secs?|s",
    "months": "个月|個月|[ヶかカヵ]月|月|개월|달|months?|mos?",
    "minutes": "分钟|分鐘|分|분|minutes?|mins?|m",
    "hours": "个?小时|個?小時|時間|시간|hours?|hrs?|h",
    "days": "天|日|일|days?|d",
    "weeks": "个?星期|週間|[周週]|주|weeks?|wks?|w",
    "years": "年|년|years?|yrs?|y",
}
_AGO = re.compile(
    r"(?<![\d.月/-])(?P<count>\d{1,3}|\ban?\b|\bone\b|[半一两兩二三四五六七八九十]) ?"
    rf"(?:{'|'.join(f'(?P<{unit}>{words})' for unit, words in _UNITS.items())}) ?(?:[以之]?前|전|ago\b)"
)
_COUNTS = {"a": 1, "an": 1, "one": 1, "半": 0.5, "两": 2, "兩": 2} | {
    c: n for n, c in enumerate("一二三四五六七八九十", 1)
}
_FOREIGN_AGO = re.compile(
    r"\b(?:vor|il y a|hace|há|před|acum) \w+ \w+|(?:\w+ )?\w+ (?:fa|geleden|назад|тому|temu|sedan|siden|sitten|atrás)\b"
)


def month_number(word: str) -> int | None:
    return _ENGLISH.get(word) or _foreign_months().get(word)


@cache
def _foreign_months() -> dict[str, int]:
    """dateparser's tables, loaded only when a page needs them."""
    tables = [import_module(f"dateparser.data.date_translation_data.{code}").info for code in reversed(_LANGUAGES)]
    return {
        spelling.lower().rstrip("."): number
        for table in tables
        for number, month in enumerate(_MONTHS, 1)
        for spelling in table[month]
    }


def relative_day(text: str, now: dt.datetime) -> dt.date | None:
    """The day that a lower-case phrase such as `3 days ago` or `昨天` names."""
    if ago := _AGO.search(text):
        count = _COUNTS.get(ago["count"]) or int(ago["count"])
        unit = next(unit for unit in _UNITS if ago[unit])
        if unit not in ("months", "years"):
            return (now.astimezone(dt.UTC) - dt.timedelta(**{unit: count})).astimezone(now.tzinfo).date()
        return _by_dateparser(f"{int(count * (12 if unit == 'years' else 1))} months ago", now)
    for days, words in _DAY_WORDS:
        if words.search(text):
            return now.date() - dt.timedelta(days)
    phrase = _FOREIGN_AGO.search(text)
    return _by_dateparser(phrase[0], now) if phrase else None


def _by_dateparser(phrase: str, now: dt.datetime) -> dt.date | None:
    import dateparser

    settings = {"RELATIVE_BASE": now.replace(tzinfo=None), "PARSERS": ["relative-time"], "TIMEZONE": "UTC"}
    try:
        moment = dateparser.parse(phrase, languages=list(_LANGUAGES), settings=settings)
    except (ValueError, OverflowError):
        return None
    return moment.date() if moment else None
