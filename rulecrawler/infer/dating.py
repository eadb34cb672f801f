"""Which column holds the dates, and in which order their numbers stand."""

import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, product
from math import prod
from statistics import median

from rulecrawler.dates.forms import Unordered, find_date
from rulecrawler.dates.reading import DateFormat, read_dates
from rulecrawler.dates.words import month_number
from rulecrawler.infer import weights
from rulecrawler.infer.steps import as_xpath
from rulecrawler.infer.table import Column, Table

Days = list[dt.date | None]

_NUMBERS = re.compile(r"(?<![\d:])\d\d?( ?[-/.] ?)\d\d?(?:( ?[-/.] ?|,? (?=\d{4}))(\d{4}|\d\d?))?(?!\d)")
_IN_ADDRESS = r"(?<!\d)((?:19|20)\d\d[-/][01]\d[-/][0-3]\d)(?!\d)"
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d|\d[-/.]\d\d?[-/.]\d|\d{10}|\d ?[年년]|元年")
_LEADING_YEAR = re.compile(r"(?:19|20)\d\d(?!\d|年度)")
_NAMES_A_DATE = re.compile(r"(?i)dat[eu]|time|fecha|日期|时间|дата")
_NAMES_THE_DATE = re.compile(r"(?i)pub|posted|creat|issued|releas|发布|掲載")
_NAMES_ANOTHER_DATE = re.compile(r"(?i)updat|modif|edit|deadline|clos|expir|\bdue|\bend|截止")
_MONTH_FIRST_LANGUAGES = re.compile(r"(?i)en(?:[-_]us)?$|zh|ja|ko|$")
_PARTS = {
    "year": re.compile(r"\W*(?:19|20)\d\d\W*年?"),
    "year and month": re.compile(r"\W*(?:19|20)\d\d ?[-/.年] ?\d\d?月?\W*"),
    "month and year": re.compile(r"(?:[^\W\d]{3,10}\W{1,3}|\d\d?[-/.])(?:19|20)\d\d"),
    "month and day": re.compile(r"\d\d?[-/.月]\d\d?日?|[^\W\d]{3,10}\.? \d\d?"),
    "month": re.compile(r"(?:0?[1-9]|1[0-2])月?|[一二三四五六七八九十]{1,2}月|[^\W\d]{3,10}\.?"),
    "day": re.compile(r"(?:0?[1-9]|[12]\d|3[01])(?:日|\.|st|nd|rd|th)?"),
}
_ASSEMBLIES = [
    ("year and month", "day"),
    ("year", "month and day"),
    ("year", "month", "day"),
    ("day", "month and year"),
    ("month", "day"),
]
_find_date = lru_cache(maxsize=65536)(find_date)


@dataclass
class Dating:
    """One way to read the rows' dates."""

    column: Column
    days: Days
    date_format: str | None = None
    is_assumed: bool = False  # only the page's language speaks for this order
    score: float = 0

    def expressions(self) -> dict[str, str]:
        return self.column.expressions("date") | ({"date_format": self.date_format} if self.date_format else {})


def datings(table: Table, title: Column, now: dt.datetime, language: str) -> list[Dating]:
    """Best first. One with a score of 0 can be read, but nothing says that it is the item's date."""
    columns = {tuple(c.values): c for c in sorted(table.texts, key=lambda c: -c.cost) if c.selector or c.regex}
    found = [dating for column in columns.values() for dating in _readings(column, now, language)]
    if not any(_has_year(d.column) and all(d.days) and _length(d.column) < 30 for d in found):
        others = [
            *_assembled(list(columns.values())),
            *_under_their_year(list(columns.values())),
            *_in_addresses(table.links),
        ]
        found += [dating for column in others for dating in _readings(column, now, language)]
    for dating in found:
        dating.score = max(
            0, prod(signals(dating, title, now.date()).values()) - dating.column.cost * weights.COST_OF_DATE_SELECTOR
        )
    return sorted(found, key=lambda dating: -dating.score)


def signals(dating: Dating, title: Column, today: dt.date) -> dict[str, float]:
    column, length = dating.column, _length(dating.column)
    days = [day for day, text in zip(dating.days, title.values, strict=True) if day and text]
    filled = len(days) / max(1, sum(map(bool, title.values)))
    in_title = sum(bool(a and a in b) for a, b in zip(title.values, column.values, strict=True)) * 2 > len(days)
    is_by_the_way = in_title or length > weights.LONG_DATE_TEXT or bool(column.regex)
    is_beside = column.origin == "neighbour"
    least_filled = weights.LEAST_DATED_BESIDE if is_beside else weights.LEAST_DATED
    if is_by_the_way:
        least_filled = weights.LEAST_DATED_BY_THE_WAY
    in_future = sum(day > today for day in days) / max(1, len(days))
    return {
        "filled": filled**2 if filled >= least_filled else 0,
        "alone": weights.BY_THE_WAY if is_by_the_way else 1 - length / (5 * weights.LONG_DATE_TEXT),
        "with a year": 1 if _has_year(column) else weights.WITHOUT_YEAR,
        "named": _by_name(column.label),
        "in order": weights.UNORDERED + (1 - weights.UNORDERED) * _orderliness(days),
        "past": 1 - weights.IN_FUTURE * in_future,
        "likely": float(all(1900 < day.year < today.year + 15 for day in days[:1])),
        "in the row": weights.BESIDE_THE_ROW if is_beside else 1 - weights.DATE_LATE_IN_ROW * column.position,
    }


def _by_name(label: str) -> float:
    if _NAMES_THE_DATE.search(label):
        return weights.NAMED_THE_DATE
    if _NAMES_ANOTHER_DATE.search(label):
        return weights.NAMED_OTHER_DATE
    return weights.NAMED_A_DATE if _NAMES_A_DATE.search(label) else 1


def _length(column: Column) -> float:
    return median(len(value) for value in column.values if value)


def _has_year(column: Column) -> bool:
    return sum(bool(_YEAR.search(value)) for value in column.values) * 2 > sum(map(bool, column.values))


def _orderliness(days: list[dt.date]) -> float:
    """1 if they only fall or only rise, 0 if they do each as often."""
    moves = [earlier > later for earlier, later in pairwise(days) if earlier != later]
    return abs(2 * sum(moves) / len(moves) - 1) if moves else 0.8


def _readings(column: Column, now: dt.datetime, language: str) -> Iterator[Dating]:
    """Where the numbers could stand in several orders, one reading for each, the likeliest first."""
    values = [value for value in column.values if value]
    probes = [(value, _find_date(value, now)) for value in values[:: len(values) // 5 + 1] if len(value) < 600]
    if not any(reading for _, reading in probes):
        return
    texts = [[value] if value else [] for value in column.values]
    days, undecided = read_dates(texts, None, now)
    numbers = next((_NUMBERS.search(value) for value, reading in probes if isinstance(reading, Unordered)), None)
    if not numbers:
        yield Dating(column, days)
        return
    options = [Dating(column, read_dates(texts, DateFormat(f), now).days, f) for f in _formats(numbers, language)]
    merits = {id(option): _merit(option.days, None if undecided else days, now.date()) for option in options}
    best, *others = sorted(options, key=lambda option: merits[id(option)], reverse=True)
    best.is_assumed = any(merits[id(other)] == merits[id(best)] and other.days != best.days for other in others)
    speaks_for_itself = best.date_format in ("%d.%m.%Y", "%m-%d") and best.days == days
    if speaks_for_itself or (not undecided and sum(map(bool, days)) > sum(map(bool, best.days))):
        best = Dating(column, days)
    yield best
    for other in others:
        if any(other.days):
            yield Dating(column.but(cost=column.cost + 1000), other.days, other.date_format)


def _formats(numbers: re.Match[str], language: str) -> list[str]:
    """The usual one for the language comes first."""
    first, second, year = numbers.groups()
    orders = [("d", "m"), ("m", "d")][:: -1 if _MONTH_FIRST_LANGUAGES.match(language) and "." not in first else 1]
    if not year:
        return [f"%{a}{first}%{b}" for a, b in orders]
    formats = [f"%{a}{first}%{b}{second}%{'Y' if len(year) == 4 else 'y'}" for a, b in orders]
    if len(year) < 4:
        formats.insert(0 if language[:2] in ("zh", "ja", "ko") else 2, f"%y{first}%m{second}%d")
    return formats


def _merit(days: Days, decided: Days | None, today: dt.date) -> tuple[object, ...]:
    """The right order reads every row, puts none in the future, sorts them, and keeps them close together."""
    read = [day for day in days if day] or [today]
    span = (max(read) - min(read)).days
    return sum(map(bool, days)), days == decided, max(read) <= today, round(_orderliness(read), 1), -(span // 60)


def _assembled(columns: list[Column]) -> Iterator[Column]:
    """A date whose day, month and year have an element each."""
    parts = {name: [column for column in columns if _is_part(column, name)][-3:] for name in _PARTS}
    for names in _ASSEMBLIES:
        for chosen in product(*(parts[name] for name in names)):
            if (
                len(set(chosen)) < len(chosen)
                or max(c.position for c in chosen) - min(c.position for c in chosen) > 0.3
            ):
                continue
            if names == ("month", "day") and all(value.isdigit() for value in chosen[0].values if value):
                continue  # any two small numbers would do
            glue = (
                " "
                if names[0] == "day"
                or re.search("[^\\W\\d年月日一二三四五六七八九十]", "".join(chosen[-2].values + chosen[-1].values))
                else "-"
            )
            values = [glue.join(row) if all(row) else "" for row in zip(*(c.values for c in chosen), strict=True)]
            paths = f', "{glue}", '.join(f"normalize-space({as_xpath(c.selector or 'a')})" for c in chosen)
            cost = sum(c.cost for c in chosen) + 10
            yield Column(f"xpath:concat({paths})", cost, values, label=" ".join(c.label for c in chosen))


def _under_their_year(columns: list[Column]) -> Iterator[Column]:
    """A month and a day, whose year begins the heading over that part of the list."""
    headings = [c for c in columns if c.origin == "neighbour" and all(map(_LEADING_YEAR.match, c.values))]
    for heading, rest in product(headings[-1:], [c for c in columns if _is_part(c, "month and day")][-1:]):
        values = [day and f"{year[:4]}-{day}" for year, day in zip(heading.values, rest.values, strict=True)]
        year, day = (f"normalize-space({as_xpath(c.selector or 'a')})" for c in (heading, rest))
        yield Column(f'xpath:concat(substring({year}, 1, 4), "-", {day})', heading.cost + rest.cost + 10, values)


def _is_part(column: Column, name: str) -> bool:
    values = [value for value in column.values if value]
    if column.origin not in ("element", "own text") or not values or not all(map(_PARTS[name].fullmatch, values)):
        return False
    return name != "month" or all(
        value[0].isdigit() or "月" in value or month_number(value.lower().rstrip(".")) for value in values
    )


def _in_addresses(links: list[Column]) -> Iterator[Column]:
    for column in sorted(links, key=lambda c: c.cost):
        values = [found[-1] if (found := re.findall(_IN_ADDRESS, value)) else "" for value in column.values]
        selector = column.selector
        if any(values) and selector and column.origin == "element" and not re.search("::|@", selector):
            attribute = "/@href" if selector.startswith("xpath:") else "::attr(href)"
            yield column.but(selector=selector + attribute, values=values, regex=_IN_ADDRESS, label="")
            return
