"""The types of extra fields: how each reads a page's text, and how a stored value is recognised."""

import datetime as dt
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rulecrawler.dates.formats import DateFormat
from rulecrawler.dates.parser import read_dates

VALUE_LENGTH = 10_000  # characters; the rest is left out
_ISO_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")

Texts = Sequence[Sequence[str]]  # for each row, the texts to try, best first


class Context(NamedTuple):
    """What a page and its rule add to the texts of one field."""

    now: dt.datetime  # in the rule's zone
    language: str
    item_dates: Sequence[dt.date]  # a date with no year follows its item's
    own_format: DateFormat | None
    rule_format: DateFormat | None


class FieldType(NamedTuple):
    read: Callable[[Texts, Context], list[str | None]]  # all rows at once, since one can show how all are written
    keys: tuple[str, ...] = ()  # the further keys that its description may have
    is_date: bool = False  # hidden text and a <time>'s attribute count too


def _read_texts(texts: Texts, _context: Context) -> list[str | None]:
    return [row[0][:VALUE_LENGTH] or None for row in texts]


def _read_dates(texts: Texts, context: Context) -> list[str | None]:
    """The rule's `date_format` settles the order of a field's dates too, where they are written in it."""
    now, language, since, own_format, rule_format = context
    days = read_dates(texts, own_format or rule_format, now, language, since).days
    if rule_format and not own_format:
        in_any_form = read_dates(texts, None, now, language, since).days
        days = [formatted or other for formatted, other in zip(days, in_any_form, strict=True)]
    return [day.isoformat() if day else None for day in days]


TYPES = {"text": FieldType(_read_texts), "date": FieldType(_read_dates, ("format",), is_date=True)}


def day_of(value: str | None) -> dt.date | None:
    """The day of a stored value, if it is a date."""
    try:
        return dt.date.fromisoformat(value) if value and _ISO_DAY.fullmatch(value) else None
    except ValueError:
        return None
