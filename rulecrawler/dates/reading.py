"""The dates of a page's rows. Rows are read together, because one row can show the order that all are written in."""

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rulecrawler.dates.forms import FoundDate, Unordered, day_or_none, find_date, full_year, without_year

_DIRECTIVE = re.compile(r"%(.?)|(\s+)|.", re.S)
_SHAPES = (
    dict.fromkeys("dmHIMSyUW", r"\d\d?")
    | dict.fromkeys("aAbBpZ", "[A-Za-z]+")
    | {"Y": r"\d{4}", "j": r"\d{1,3}", "f": r"\d{1,6}", "w": r"\d", "z": r"(?:Z|[+-]\d\d:?\d\d)", "%": "%"}
    | {"x": r"[\d/]{8}", "X": r"[\d:]{8}", "c": r"\w+ \w+ \d+ [\d:]+ \d{4}"}
)


class Dates(NamedTuple):
    days: list[dt.date | None]
    undecided: str | None  # a text that could be read in two ways, if there was one


class DateFormat:
    """A strptime format, which also finds its date inside a label."""

    def __init__(self, source: str) -> None:
        """Raises ValueError."""
        self.source = source
        self._shape = re.compile(rf"(?<!\d){_DIRECTIVE.sub(self._shape_of, source)}(?!\d)", re.I)
        used = {m[1] for m in _DIRECTIVE.finditer(source)}
        if not (used & set("jxc") or ("d" in used and used & set("mbB"))):
            raise ValueError("it must name a month and a day the strptime way, as in %d/%m/%Y")
        self._has_year = bool(used & set("Yyxc"))
        try:
            dt.datetime.strptime("", source if self._has_year else f"%Y {source}")
        except re.error:
            raise ValueError("it uses a directive twice") from None
        except ValueError:
            pass  # only the empty text is wrong

    @staticmethod
    def _shape_of(m: re.Match[str]) -> str:
        if m[1] is None:
            return r"\s+" if m[2] else re.escape(m[0])
        if m[1] not in _SHAPES:
            raise ValueError(f"{m[0]} is not a strptime directive")
        return _SHAPES[m[1]]

    def read(self, text: str, now: dt.datetime) -> dt.date | None:
        for candidate in (text, *self._shape.findall(text[:500])):
            try:
                if not self._has_year:
                    moment = dt.datetime.strptime(f"2000 {candidate}", f"%Y {self.source}")  # a leap year
                    return without_year(moment.month, moment.day, now.date())
                moment = dt.datetime.strptime(candidate, self.source)
                return (moment.astimezone(now.tzinfo) if moment.tzinfo else moment).date()
            except (ValueError, OverflowError):
                continue
        return None


def read_dates(rows: Sequence[Sequence[str]], date_format: DateFormat | None, now: dt.datetime) -> Dates:
    """Each row gives the texts to try, best first. `now` is in the rule's zone."""
    read = date_format.read if date_format else _read
    readings: list[FoundDate] = [next(filter(None, (read(text, now) for text in texts)), None) for texts in rows]
    alike: dict[tuple[str, int], list[int]] = defaultdict(list)
    days = [None if isinstance(reading, Unordered) else reading for reading in readings]
    unordered = {index: reading for index, reading in enumerate(readings) if isinstance(reading, Unordered)}
    for index, numbers in unordered.items():
        alike[numbers.separator, 0 if numbers.third is None else 4 if numbers.third > 99 else 2].append(index)
    undecided = None
    for indexes in alike.values():
        orders = _likely_orders([unordered[index] for index in indexes], now.date())
        for index in indexes:
            possible = {_in_order(unordered[index], order, now.date()) for order in orders} - {None}
            if len(possible) > 1:
                undecided = undecided or rows[index][0]
            elif possible:
                days[index] = possible.pop()
    return Dates(days, undecided)


def read_coming_dates(
    rows: Sequence[Sequence[str]], date_format: DateFormat | None, now: dt.datetime, since: Sequence[dt.date | None]
) -> list[dt.date | None]:
    """As `read_dates`, but a day with no year is the one that follows the row's `since`, or else today."""
    days, much_later = (read_dates(rows, date_format, now + dt.timedelta(ahead)).days for ahead in (0, 1500))
    coming = []
    for day, later, start in zip(days, much_later, since, strict=True):
        if day and later and day != later and (day.month, day.day) == (later.month, later.day):
            earliest = (start or now.date()) - dt.timedelta(7)
            years = (day_or_none(earliest.year + ahead, day.month, day.day) for ahead in range(9))
            day = next((one for one in years if one and one >= earliest), None)
        coming.append(day)
    return coming


def _read(text: str, now: dt.datetime) -> FoundDate:
    return _iso_day(text) or find_date(text, now)


@lru_cache(maxsize=4096)
def _iso_day(text: str) -> dt.date | None:
    """The commonest form by far, and the same few days on every board."""
    match = re.fullmatch(r"((?:19|20)\d\d)-(\d\d)-(\d\d)", text)
    return day_or_none(*map(int, match.groups())) if match else None


def _in_order(numbers: Unordered, order: str, today: dt.date) -> dt.date | None:
    value = dict(zip(order, numbers[:3], strict=True))
    if value["y"] is None:
        return without_year(value["m"] or 0, value["d"] or 0, today)
    return day_or_none(full_year(value["y"], today), value["m"] or 0, value["d"] or 0)


def _likely_orders(rows: list[Unordered], today: dt.date) -> list[str]:
    """The orders that explain the most rows, narrowed by convention where there is one."""
    separator, year = rows[0].separator, rows[0].third
    orders = ["dmy", "mdy", "ymd"] if year is not None and year < 100 else ["dmy", "mdy"]
    explained = {order: sum(bool(_in_order(row, order, today)) for row in rows) for order in orders}
    orders = [order for order in orders if explained[order] == max(explained.values())]
    if "ymd" in orders and len(orders) > 1:
        year_first = _is_year_first(rows, today)
        orders = [order for order in orders if year_first in (None, order == "ymd")]
    if year is None and separator == "-" and "mdy" in orders:
        return ["mdy"]
    if year is not None and separator == "." and "dmy" in orders:
        return [order for order in orders if order != "mdy"]
    return orders


def _is_year_first(rows: list[Unordered], today: dt.date) -> bool | None:
    """For two-digit years: the year is the column that varies least, or the one that is far more recent."""
    first, last = {full_year(row.first, today) for row in rows}, {full_year(row.third or 0, today) for row in rows}
    first_spread, last_spread = max(first) - min(first), max(last) - min(last)
    if min(first_spread, last_spread) == 0 and max(first_spread, last_spread) > 1:
        return first_spread == 0
    if abs(first_spread - last_spread) > 5:
        return first_spread < last_spread
    if rows[0].separator == "-":
        return True
    first_age, last_age = (abs(today.year - max(years)) for years in (first, last))
    if abs(first_age - last_age) > 10:
        return first_age < last_age
    return False if rows[0].separator == "." else None
