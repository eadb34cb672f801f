"""How far a date such as "1 week ago" may be off. That matters where the date is part of an item's identity."""

import datetime as dt
from collections.abc import Sequence

from rulecrawler.dates.parser import DateFormat, read_dates

_WEEK = 7


def slacks(
    texts: Sequence[Sequence[str]], date_format: DateFormat | None, now: dt.datetime, language: str = ""
) -> list[int]:
    """In days, for each row. A date is relative if it would be another one tomorrow, in whatever language."""
    today = read_dates(texts, date_format, now, language).days
    tomorrow = read_dates(texts, date_format, now + dt.timedelta(1), language).days
    ages = [(now.date() - day).days if day and day != later else 0 for day, later in zip(today, tomorrow, strict=True)]
    return [age if age >= _WEEK else int(age > 0) for age in ages]
