"""Days that are named by their distance from now, such as `yesterday` and `3天前`."""

import datetime as dt
import re
from calendar import monthrange
from functools import lru_cache

from rulecrawler.dates.names import table_of

_DAYS_BACK = {
    3: "大前天",
    2: r"前天|一昨日|그저께|그제|\b(?:day before yesterday|vorgestern|avant-hier|anteayer|anteontem|позавчера)\b",
    1: r"昨天|昨日|어제|\b(?:yesterday|gestern|hier(?=\W*(?:à|\d|\Z))|ayer|ontem|ieri|gisteren|вчера|wczoraj)\b",
    0: r"今天|今日|本日|刚刚|剛剛|오늘|방금"
    r"|\b(?:today|just now|heute|aujourd.hui|hoy|hoje|oggi|vandaag|сегодня|dzisiaj)\b",
}
_DAY_WORDS = [(days, re.compile(words)) for days, words in _DAYS_BACK.items()]
_UNITS = {
    "seconds": "秒钟|秒鐘|秒|초|seconds?|secs?|s",
    "months": "个月|個月|[ヶかカヵ]月|月|개월|달|months?|mos?",
    "minutes": "分钟|分鐘|分|분|minutes?|mins?|m",
    "hours": "个?小时|個?小時|時間|시간|hours?|hrs?|h",
    "days": "天|日|일|days?|d",
    "weeks": "个?星期|週間|[周週]|주|weeks?|wks?|w",
    "years": "年|년|years?|yrs?|y",
}
_ANY_UNIT = "|".join(f"(?P<{unit}>{words})" for unit, words in _UNITS.items())
_COUNT = r"\d{1,3}|\ban?\b|\bone\b|[半一两兩二三四五六七八九十]"
_AMOUNT = re.compile(rf"(?P<count>{_COUNT}) ?(?:{_ANY_UNIT})(?![a-z])")
_ANY_AMOUNT = rf"(?:{_COUNT}) ?(?:{'|'.join(_UNITS.values())})(?![a-z])"
_SPAN = rf"(?<![\d.月/十-])(?P<span>{_ANY_AMOUNT}(?:(?:,? and |,? |[零又])?{_ANY_AMOUNT}){{0,3}})"  # 1 week, 2 days
_AGO = re.compile(rf"{_SPAN} ?(?:[以之]?前|전|ago\b)")
_COUNTS: dict[str, float] = {"a": 1, "an": 1, "one": 1, "半": 0.5, "两": 2, "兩": 2}
_COUNTS |= {numeral: count for count, numeral in enumerate("一二三四五六七八九十", 1)}
# Phrases that are read on any page, by dateparser, and their languages.
_FOREIGN_AGO = re.compile(
    r"\b(?:vor|il y a|hace|há|před|acum|prije) \w+ \w+"
    r"|(?:\w+ )?\w+ (?:fa|geleden|назад|тому|temu|sedan|siden|sitten|atrás|önce|trước)\b"
)
_LANGUAGES = "en de fr es pt it nl ru uk pl cs sv da nb fi ro hu el hr tr vi".split()
_DAYS_AHEAD = {
    2: re.compile(r"(?<!大)[后後]天|明後日|모레|\bday after tomorrow\b"),
    1: re.compile(r"明天|明日|내일|\btomorrow\b"),
}
_LEFT = [
    re.compile(rf"(?:\bin |剩余?|还有|あと) ?{_SPAN}"),
    re.compile(rf"{_SPAN} ?(?:left|remaining|to go|[以之]?[后後])"),
]


def past_day(text: str, now: dt.datetime, language: str) -> dt.date | None:
    """`text` is in lower case."""
    if ago := _AGO.search(text):
        return _moved(now, ago["span"], -1)
    for days, words in _DAY_WORDS:
        if words.search(text):
            return now.date() - dt.timedelta(days)
    for phrase, english in _phrases_in(language):
        if (found := phrase.search(text)) and (ago := _AGO.fullmatch(found.expand(english))):
            return _moved(now, ago["span"], -1)
    foreign = _FOREIGN_AGO.search(text)
    return _by_dateparser(foreign[0], now) if foreign else None


def coming_day(text: str, now: dt.datetime) -> dt.date | None:
    """The day of a deadline such as `tomorrow` or `3 days left`."""
    for pattern in _LEFT:
        if left := pattern.search(text):
            return _moved(now, left["span"], 1)
    return next((now.date() + dt.timedelta(days) for days, words in _DAYS_AHEAD.items() if words.search(text)), None)


def _moved(now: dt.datetime, span: str, sign: int) -> dt.date:
    for amount in _AMOUNT.finditer(span):
        count = sign * (_COUNTS.get(amount["count"]) or int(amount["count"]))
        unit = next(unit for unit in _UNITS if amount[unit])
        if unit in ("months", "years"):
            year, month = divmod(12 * now.year + now.month - 1 + int(count * (12 if unit == "years" else 1)), 12)
            year = max(year, 2)
            now = now.replace(year, month + 1, min(now.day, monthrange(year, month + 1)[1]))
        else:
            now = (now.astimezone(dt.UTC) + dt.timedelta(**{unit: count})).astimezone(now.tzinfo)
    return now.date()


@lru_cache(maxsize=256)
def _phrases_in(language: str) -> list[tuple[re.Pattern[str], str]]:
    """A language's own phrases, each with its English template. The longest come first, since they hold others."""
    table = {} if language in ("en", "zh", "ja", "ko") else table_of(language)
    phrases = [
        (pattern, english)
        for english, patterns in table.get("relative-type-regex", {}).items()
        for pattern in patterns
        if english.endswith(" ago")
    ]
    phrases += [
        (re.escape(words), english)
        for english, spellings in table.get("relative-type", {}).items()
        for words in spellings
        if english.endswith(" day ago")
    ]
    phrases.sort(key=lambda phrase: -len(phrase[0]))
    return [(re.compile(rf"(?<!\w)(?:{pattern})(?![^\W\d])", re.I), english) for pattern, english in phrases]


def _by_dateparser(phrase: str, now: dt.datetime) -> dt.date | None:
    import dateparser

    settings = {"RELATIVE_BASE": now.replace(tzinfo=None), "PARSERS": ["relative-time"], "TIMEZONE": "UTC"}
    try:
        moment = dateparser.parse(phrase, languages=_LANGUAGES, settings=settings)
    except (ValueError, OverflowError):
        return None
    return moment.date() if moment else None
