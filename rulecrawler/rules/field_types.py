"""The types of extra fields: how each reads a page's text, and how a stored value is recognised."""

import datetime as dt
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from rulecrawler.core.text.amounts import Amount, as_amount, read_amounts
from rulecrawler.dates.clock import time_on
from rulecrawler.dates.context import DateContext
from rulecrawler.dates.formats import DateFormat
from rulecrawler.dates.parser import read_dates

VALUE_LENGTH = 10_000  # characters; the rest is left out
_ISO_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9]{2}:[0-9]{2}[-+][0-9:]{5})?")
_MINUTES_A_DAY, _LARGEST = 1440, 1e40

Texts = Sequence[Sequence[str]]  # for each row, the texts to try, best first


class Context(NamedTuple):
    """What a page and its rule add to the texts of one field."""

    now: dt.datetime  # in the rule's zone
    language: str
    item_dates: Sequence[dt.date]  # a date with no year follows its item's
    own_format: DateFormat | None
    rule_format: DateFormat | None
    unit: float = 1


class FieldType(NamedTuple):
    read: Callable[[Texts, Context], list[str | None]]  # all rows at once, since one can show how all are written
    kind: str = "text"  # how its values compare: as `text`, `number` or `date`
    keys: tuple[str, ...] = ()  # the further keys that its description may have


def _read_texts(texts: Texts, _context: Context) -> list[str | None]:
    return [row[0][:VALUE_LENGTH] or None for row in texts]


def _read_dates(texts: Texts, context: Context) -> list[str | None]:
    """The rule's `date_format` settles the order of a field's dates too, where they are written in it."""
    now, language, since, own_format, rule_format, _ = context
    days = read_dates(texts, own_format or rule_format, now, language, since).days
    if rule_format and not own_format:
        in_any_form = read_dates(texts, None, now, language, since).days
        days = [formatted or other for formatted, other in zip(days, in_any_form, strict=True)]
    return [day.isoformat() if day else None for day in days]


def _read_times(texts: Texts, context: Context) -> list[str | None]:
    """A plain date where the text gives no time."""
    values = []
    for row, day in zip(texts, _read_dates(texts, context), strict=True):
        view = DateContext(context.now, context.language)
        moment = day and next(filter(None, (time_on(dt.date.fromisoformat(day), text, view) for text in row)), None)
        values.append(moment.isoformat(timespec="minutes") if moment else day)
    return values


def _read_numbers(texts: Texts, context: Context) -> list[str | None]:
    return list(read_amounts([row[0] for row in texts], _decimal_mark(context.language), context.unit))


def _decimal_mark(language: str) -> str:
    from babel import UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    try:
        return get_decimal_symbol(language) if language else ""
    except (UnknownLocaleError, ValueError):
        return ""


TYPES = {
    "text": FieldType(_read_texts),
    "date": FieldType(_read_dates, "date", ("format",)),
    "datetime": FieldType(_read_times, "date", ("format",)),
    "number": FieldType(_read_numbers, "number", ("unit",)),
}


def moment_of(value: str | None) -> dt.date | dt.datetime | None:
    """Of a stored value, if it is a date or a time."""
    found = _ISO_DAY.fullmatch(value or "")
    try:
        return (dt.datetime if found[1] else dt.date).fromisoformat(found[0]) if found else None
    except ValueError:
        return None


def day_of(value: str | None) -> dt.date | None:
    moment = moment_of(value)
    return moment.date() if isinstance(moment, dt.datetime) else moment


def comparable(value: str, zone: dt.tzinfo) -> tuple[str, float | None, str]:
    """A stored value's kind, its amount and its folded text. A date counts in days, as they are in that zone."""
    moment = moment_of(value)
    if isinstance(value, Amount):
        return "number", float(value), value
    if isinstance(moment, dt.datetime) and dt.MINYEAR < moment.year < dt.MAXYEAR:
        local = moment.astimezone(zone)
        return "date", local.toordinal() + (60 * local.hour + local.minute) / _MINUTES_A_DAY, value
    return ("date", moment.toordinal(), value) if moment else ("text", None, value.casefold())


def for_people(value: str) -> str:
    if isinstance(value, Amount):
        return f"{value.number:,}"
    return value.replace("T", " ") if moment_of(value) else value


def changed_text(value: str | None, change: Callable[[str], str]) -> str | None:
    """A number stays as it is."""
    return value if not value or isinstance(value, Amount) else change(value)


def to_json(fields: Mapping[str, str | None]) -> dict[str, Any]:
    return {name: value.number if isinstance(value, Amount) else value for name, value in fields.items()}


def from_json(fields: Mapping[str, Any]) -> dict[str, Any]:
    is_number = {name: type(value) in (int, float) and abs(value) < _LARGEST for name, value in fields.items()}
    return {name: as_amount(value) if is_number[name] else value for name, value in fields.items()}
