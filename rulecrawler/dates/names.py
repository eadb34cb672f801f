"""The names of months and weekdays. Other languages than English come from dateparser's tables, loaded when needed."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib import import_module
from typing import Any, NamedTuple

from rulecrawler.dates.calendars import Calendar

MONTHS = "january february march april may june july august september october november december".split()
# Read on any page. Where they disagree and nothing else decides, the earlier one wins.
_COMMON_LANGUAGES = "de fr es pt it nl ru uk pl cs sv da nb fi ro hu el".split()
_FURTHER_LANGUAGES = "tr hr sk sl sr-Latn sr-Cyrl bg be lt lv et ca is sq id ms th fa ar he hi bn ur ka hy kk".split()
_TABLE_NAMES = {"no": "nb", "sr": "sr-Cyrl", "iw": "he", "in": "id", "prs": "fa"}
_ENGLISH = {name[:length]: number for number, name in enumerate(MONTHS, 1) for length in (3, 9)} | {"sept": 9}
_HIJRI_MONTHS = {
    Calendar.SOLAR_HIJRI: "فروردین,حمل,farvardin اردیبهشت,ثور,ordibehesht خرداد,جوزا,khordad تیر,سرطان,tir "
    "مرداد,امرداد,اسد,mordad شهریور,سنبله,shahrivar مهر,میزان,mehr آبان,عقرب,aban آذر,قوس,azar "
    "دی,جدی,dey بهمن,دلو,bahman اسفند,حوت,esfand",
    Calendar.LUNAR_HIJRI: "محرم,muharram صفر,safar ربيعالأول,ربيعأول ربيعالثاني,ربيعالآخر,ربيعثاني "
    "جمادىالأولى,جمادىالأول جمادىالآخرة,جمادىالثانية,جمادىالثاني,جمادىالآخر رجب,rajab شعبان,shaban "
    "رمضان,ramadan شوال,shawwal ذوالقعدة,ذيالقعدة ذوالحجة,ذيالحجة",
}
_IGNORED = re.compile("[\u0300-\u036f\u064b-\u065f\u200c .׳॰]")  # accents, vowel signs, marks of abbreviation
_LIKE_LETTERS = str.maketrans("ıيىكة", "iییکه")
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_EAST_ASIAN_WEEKDAY = re.compile(
    "(?:星期|[周週]|礼拜)([一二三四五六日天])|[(（]([月火水木金土日월화수목금토일])[)）曜]"
)
_ANY_WORD = re.compile(r"[^\W\d_]{3,}")


class Month(NamedTuple):
    number: int
    calendar: Calendar | None = None  # where the name belongs to a calendar of its own


def month_number(word: str, language: str = "") -> int | None:
    month = month_named(word, language)
    return month.number if month else None


def month_named(word: str, language: str = "", beside: Iterable[str] = ()) -> Month | None:
    """`word` is in lower case. Where languages disagree, the page's decides, or else the words `beside` it."""
    if word in _ENGLISH:
        return Month(_ENGLISH[word])
    key = _key(word)
    if language != "en" and key in _months_in(language):
        return Month(_months_in(language)[key])
    if key in _hijri_months():
        return _hijri_months()[key]
    speakers = _languages_with(key)
    if len({_months_in(code)[key] for code in speakers}) > 1:
        others = {_key(other.lower()) for text in beside for other in _ANY_WORD.findall(text)}
        speakers = (max(speakers, key=lambda code: len(others & _months_in(code).keys())),)
    return Month(_months_in(speakers[0])[key]) if speakers else None


def weekday_in(text: str, language: str = "") -> int | None:
    """The one weekday that the text names, with 0 for Monday."""
    if east_asian := _EAST_ASIAN_WEEKDAY.findall(text):
        found = {"一二三四五六日月火水木金土天월화수목금토일".index("".join(sign)) % 7 for sign in east_asian}
    else:
        names = _weekdays_in(language or "en")
        found = {names[word] for word in _ANY_WORD.findall(text.lower()) if word in names}
    return found.pop() if len(found) == 1 else None


@lru_cache(maxsize=256)
def _weekdays_in(language: str) -> dict[str, int]:
    """Without the abbreviations that are also a month's, as "mar" is in Spanish."""
    if language == "en":
        return {name[:length]: number for number, name in enumerate(_WEEKDAYS) for length in (3, 9)}
    names = {word: number for number, name in enumerate(_WEEKDAYS) for word in table_of(language).get(name, ())}
    own = {word: number for word, number in names.items() if word not in _ENGLISH and word not in _months_in(language)}
    return own | {name: number for number, name in enumerate(_WEEKDAYS)}


@lru_cache(maxsize=256)
def table_of(language: str) -> dict[str, Any]:
    """dateparser's words for a language; empty if it has none."""
    name = _TABLE_NAMES.get(language, language)
    if not re.fullmatch(r"[a-z]{2,3}(?:-[A-Za-z]{4})?", name):
        return {}
    try:
        return import_module(f"dateparser.data.date_translation_data.{name}").info
    except ModuleNotFoundError:
        return {}


@lru_cache(maxsize=4096)
def _languages_with(key: str) -> tuple[str, ...]:
    """A further language's Latin abbreviations are left out: too many of them are words elsewhere."""
    is_short = key.isascii() and len(key) <= 3
    languages = _COMMON_LANGUAGES if is_short else _COMMON_LANGUAGES + _FURTHER_LANGUAGES
    return tuple(code for code in languages if key in _months_in(code))


@lru_cache(maxsize=256)
def _months_in(language: str) -> dict[str, int]:
    """With the names that only some of its regions use."""
    table = table_of(language)
    tables = [*table.get("locale_specific", {}).values(), table]
    return {
        key: number
        for words in tables
        for number, month in enumerate(MONTHS, 1)
        for spelling in words.get(month, ())
        if len(key := _key(spelling.lower())) > 2 or not key.isascii()
    }


@cache
def _hijri_months() -> dict[str, Month]:
    return {
        _key(spelling): Month(number, calendar)
        for calendar, months in _HIJRI_MONTHS.items()
        for number, spellings in enumerate(months.split(), 1)
        for spelling in spellings.split(",")
    }


def _key(word: str) -> str:
    """The same for all the ways in which a name is typed."""
    return _IGNORED.sub("", unicodedata.normalize("NFKD", word)).translate(_LIKE_LETTERS)
