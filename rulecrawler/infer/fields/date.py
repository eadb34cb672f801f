"""Which column holds the dates, and in which order their numbers stand."""

import datetime as dt
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import log
from statistics import fmean, median

from rulecrawler.dates.context import DateContext
from rulecrawler.dates.finder import Unordered, find_date, settles_the_day
from rulecrawler.dates.formats import DateFormat
from rulecrawler.dates.parser import Dates, read_dates
from rulecrawler.infer.fields import date_parts
from rulecrawler.infer.scoring import thresholds
from rulecrawler.infer.scoring.model import Feature, Model
from rulecrawler.infer.tables.table import Column, Table, spread
from rulecrawler.tracking.lists.order import orderliness

Days = list[dt.date | None]

_NUMBERS = re.compile(r"(?<![\d:])(\d\d?)( ?[-/.] ?)(\d\d?)(?:( ?[-/.] ?|,? (?=\d{4}))(\d{4}|\d\d?))?(?!\d)")
_YEAR_LAST_IN_DIGITS = re.compile(r"[0-3]\d[0-3]\d(?:19|20)\d\d")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d|\d[-/.]\d\d?[-/.]\d|\d{8}|\d ?[年년]|元年")
_ONLY_NUMBERS = re.compile(r"\D{0,8}\d\d?(?:[-.]\d\d?){1,2}|\d{8,13}")
_NAMES_A_DATE = re.compile(r"(?i)dat[eu]|time|fecha|日期|时间|дата")
_NAMES_THE_DATE = re.compile(r"(?i)pub|posted|creat|issued|releas|发布|掲載")
_NAMES_ANOTHER_DATE = re.compile(r"(?i)updat|modif|edit|clos|\bend")
_NAMES_A_DEADLINE = re.compile(
    r"(?i)deadline|clos(?:ing|es|e.?date)|expir|\bdue\b|frist|date limite|plazo|截止|截标|締切|期限|마감"
)
_NAMES_A_NUMBER = re.compile(r"(?i)\bn[or]\b|num|#|(?:\b|_)id\b|(?-i:Id)\b|\bref|code|号")
_DATES_THE_PAGE = re.compile(r"(?i)updat|modif|review|today|©|copyright|stand:|aktual|actuali|à jour|今[天日]|更新")
_MONTH_FIRST_LANGUAGES = re.compile(r"(?i)en(?:[-_]us)?$|zh|ja|ko|$")
_YEAR_FIRST_LANGUAGES = ("zh", "ja", "ko")
_UNTIL = re.compile(r"\d.{0,12}?(?:[~～〜–—至-]\s*\0|\0\s*[~～〜–—至])", re.S)  # NUL stands where the element begins
_SHORT_DATE_TEXT, _LONG_DATE_TEXT, _LONGEST_DATE_TEXT = 30, 80, 600  # characters
# The share of the rows that must have a date: in the row, beside it, or as a part of a title, a link or a long text.
_LEAST_FILLED, _LEAST_BESIDE, _LEAST_BY_THE_WAY = 0.4, 0.7, 0.85
_SCATTERED, _SCATTERED_DAYS = 0.6, 3 * 365  # bare numbers in less order, over a longer time, are no dates
_COST_OF_SELECTOR = 1 / 500
_PROBES = 5  # values that are tried before a whole column is read
_ROWS_COMPARED = 30  # with what a format reads
_YEARS_AHEAD = 15
_SAME_SPAN = 60  # days by which two readings' spans may differ and still count as alike
_UNLIKELY_ORDER = 1000  # a cost that leaves such a reading to a repair, which knows better
_find_date = lru_cache(maxsize=65536)(find_date)


@dataclass
class DateColumn:
    """One way to read the rows' dates."""

    column: Column
    days: Days
    date_format: str | None = None
    is_assumed: bool = False  # only the page's language speaks for this order
    score: float = 0

    def is_a_deadline(self, today: dt.date, is_of_events: bool) -> bool:
        """Whether the dates are deadlines. Lying ahead is not enough, since an event's own date does too."""
        before_dates = (re.split(r"\d", value)[0] for value in self.column.values[:2])
        is_named = _NAMES_A_DEADLINE.search(self.column.label) or all(map(_NAMES_A_DEADLINE.search, before_dates))
        is_ahead = sum(day > today for day in self.days if day) * 2 > sum(map(bool, self.days))
        return bool(is_named and not self.column.is_shared) or (is_ahead and not is_of_events)

    def expressions(self) -> dict[str, str]:
        return self.column.expressions("date") | ({"date_format": self.date_format} if self.date_format else {})


def date_columns(table: Table, title: Column, now: dt.datetime, language: str) -> list[DateColumn]:
    """Best first. One with a score of 0 can be read, but nothing says that it is the item's date."""
    dearest_first = sorted(table.texts, key=lambda column: -column.cost)
    columns = list({tuple(c.values): c for c in dearest_first if c.selector or c.regex}.values())
    long = [column for column in columns if any(column.values) and _length(column) > _LONG_DATE_TEXT]
    found = [one for column in columns if column not in long for one in readings(column, now, language)]
    if not any(map(_is_plain_and_whole, found)):
        found += [one for column in long for one in readings(column, now, language)]
        others = [
            *date_parts.assembled(columns),
            *date_parts.under_their_year(columns),
            *date_parts.in_addresses(table.links),
            *date_parts.last_of_several([date_column.column for date_column in found]),
        ]
        found += [date_column for column in others for date_column in readings(column, now, language)]
    for one in found:
        if (facts := DateFacts(one, title, now.date())).is_possible:
            one.score = max(0, DATE.score(facts) - one.column.cost * _COST_OF_SELECTOR)
    found.sort(key=lambda date_column: -date_column.score)
    close = (one for one in found if one.score >= thresholds.MOST_ROWS * found[0].score)
    fuller = next((one for one in close if _fills_in(one, found[0])), None)
    return sorted(found, key=lambda one: one is not fuller)


def _fills_in(one: DateColumn, other: DateColumn) -> bool:
    """Whether it reads the same days, and some of the rows' own that the other lacks."""
    agrees = all(theirs in (None, ours) for ours, theirs in zip(one.days, other.days, strict=True))
    return agrees and one.days != other.days and one.column.origin == "element"


def _is_plain_and_whole(date_column: DateColumn) -> bool:
    column = date_column.column
    return all(date_column.days) and not column.is_shared and _has_year(column) and _length(column) < _SHORT_DATE_TEXT


class DateFacts:
    """What speaks for a column as the dates of the items that have these titles."""

    def __init__(self, dates: DateColumn, title: Column, today: dt.date) -> None:
        self.dates, self.column, self.today = dates, dates.column, today
        self.text = self.column.cut_from or self.column
        self.days = [day for day, value in zip(dates.days, title.values, strict=True) if day and value]
        self.filled = len(self.days) / max(1, sum(map(bool, title.values)))
        self.is_by_the_way = _is_by_the_way(self.text, title)
        self.is_beside = self.column.origin == "neighbour"

    @property
    def is_possible(self) -> bool:
        least = _LEAST_BY_THE_WAY if self.is_by_the_way else _LEAST_BESIDE if self.is_beside else _LEAST_FILLED
        if self.filled < least or not 1900 < self.days[0].year < self.today.year + _YEARS_AHEAD:
            return False
        is_the_pages = self.column.is_shared and not _may_date_all_rows(self.text)
        return not is_the_pages and not _are_serial_numbers(self.dates, self.days, self.today)


def _ends_a_period(facts: DateFacts) -> bool:
    """Whether a dash or the like stands between it and an earlier date."""
    element = next((element for element in facts.column.elements if element is not None), None)
    before = "" if element is None else "".join(element.xpath("preceding::text()[normalize-space()][position() < 3]"))
    return facts.column.origin == "element" and bool(_UNTIL.search(f"{before[-40:]}\0{max(facts.column.values)}"))


def _has_surer_twin(date_column: DateColumn) -> bool:
    """Whether its order was worked out, though its elements state their dates for programs."""
    return bool(date_column.date_format) and any(
        e is not None and e.get("datetime") for e in date_column.column.elements
    )


def _is_by_the_way(column: Column, title: Column) -> bool:
    """Whether the date is only part of the title, of the link or of a long text."""
    if column is title.cut_from and not any(map(date_parts.dates_in, title.values)):
        return False
    with_title = sum(bool(name and name in text) for name, text in zip(title.values, column.values, strict=True))
    is_in_title = with_title * 2 > sum(map(bool, column.values))
    return is_in_title or _length(column) > _LONG_DATE_TEXT or column.regex == date_parts.IN_ADDRESS


def _may_date_all_rows(column: Column) -> bool:
    """One date above the list is its rows' date, unless it is the page's own or one end of a period."""
    text = max(column.values)
    is_another = _DATES_THE_PAGE.search(f"{column.label} {text}") or len(date_parts.dates_in(text)) > 1
    return _has_year(column) and not is_another


def _are_serial_numbers(date_column: DateColumn, days: list[dt.date], today: dt.date) -> bool:
    """Such as 24-03, 12-04-31 or 20240611: some of them are no day, or the days are scattered or far ahead."""
    column = date_column.column
    values = [value for value in column.values if value]
    if sum(bool(_ONLY_NUMBERS.fullmatch(value)) for value in values) * 2 <= len(values) or not days:
        return False
    if _NAMES_A_DATE.search(column.label) or _NAMES_THE_DATE.search(column.label):
        return False
    with_digits = sum(any(map(str.isdigit, value)) for value in values)
    are_some_no_day = sum(map(bool, date_column.days)) < thresholds.LEAST_REAL_DAYS * with_digits
    are_scattered = (max(days) - min(days)).days > _SCATTERED_DAYS and orderliness(days) < _SCATTERED
    is_far_ahead = (max(days) - today).days > _SCATTERED_DAYS
    return bool(_NAMES_A_NUMBER.search(column.label)) or are_some_no_day or are_scattered or is_far_ahead


def _naming(facts: DateFacts) -> float:
    """1 for a name such as "published", less for one such as "date", and -1 for one such as "deadline"."""
    label = facts.column.label
    if _NAMES_THE_DATE.search(label):
        return 1
    if _NAMES_ANOTHER_DATE.search(label) or _NAMES_A_DEADLINE.search(label):
        return -1
    return 0.5 if _NAMES_A_DATE.search(label) else 0


def _length(column: Column) -> float:
    return median(len(value) for value in column.values if value)


def _has_year(column: Column) -> bool:
    return _with_year(column) > thresholds.MOSTLY


def _with_year(column: Column) -> float:
    return sum(bool(_YEAR.search(value)) for value in column.values) / max(1, sum(map(bool, column.values)))


def readings(column: Column, now: dt.datetime, language: str) -> Iterator[DateColumn]:
    """Where the numbers could stand in several orders, one reading for each, the likeliest first."""
    values = [value for value in spread(list(filter(None, column.values)), _PROBES) if len(value) < _LONGEST_DATE_TEXT]
    probes = {value: _find_date(value, now) for value in values}
    formats = _formats_for(probes, language)
    if not formats and not any(probes.values()):
        return
    days, undecided = _read(tuple(column.values), None, now)
    if not formats:
        yield DateColumn(column, days)
        return

    def merit(option: DateColumn) -> tuple[object, ...]:
        return _merit(option.days, None if undecided else days, now.date())

    options = [DateColumn(column, _read(tuple(column.values), form, now).days, form) for form in formats]
    compared = spread(list(enumerate(column.values)), _ROWS_COMPARED)
    settled = {at: days[at] for at, value in compared if settles_the_day(value, DateContext(now))}
    options = [one for one in options if all(one.days[at] == day for at, day in settled.items() if one.days[at])]
    if not options:  # each format reads only a part of some date
        yield DateColumn(column, days)
        return
    best, *others = sorted(options, key=merit, reverse=True)
    best.is_assumed = any(merit(other) == merit(best) and other.days != best.days for other in others)
    speaks_for_itself = best.date_format in ("%d.%m.%Y", "%m-%d") and best.days == days
    if speaks_for_itself or (not undecided and sum(map(bool, days)) > sum(map(bool, best.days))):
        best = DateColumn(column, days)
    yield best
    for other in others:
        if any(other.days):
            yield DateColumn(column.but(cost=column.cost + _UNLIKELY_ORDER), other.days, other.date_format)


@lru_cache(maxsize=1024)
def _read(values: tuple[str, ...], date_format: str | None, now: dt.datetime) -> Dates:
    """Reads the dates. It is cached, since the candidates of one page share many columns."""
    return read_dates(
        [[value] if value else [] for value in values], DateFormat(date_format) if date_format else None, now
    )


def _formats_for(probes: Mapping[str, object], language: str) -> list[str]:
    """Empty unless the texts leave the order of their numbers open."""
    if probes and all(map(_YEAR_LAST_IN_DIGITS.fullmatch, probes)):
        return _formats("", "", "yyyy", language)
    for text, reading in probes.items():
        for numbers in _NUMBERS.finditer(text) if isinstance(reading, Unordered) else ():
            first, separator, second, before_year, year = numbers.groups()
            if isinstance(reading, Unordered) and (int(first), int(second)) == reading[:2]:
                return _formats(separator, before_year, year, language)
    return []


def _formats(separator: str, before_year: str | None, year: str | None, language: str) -> list[str]:
    """The usual one for the language comes first."""
    orders = [f"%d{separator}%m", f"%m{separator}%d"]
    if _MONTH_FIRST_LANGUAGES.match(language) and "." not in separator:
        orders.reverse()
    if not year:
        return orders
    if len(year) == 4:
        return [f"{order}{before_year}%Y" for order in orders]
    year_last = [f"{order}{before_year}%y" for order in orders]
    year_first = [f"%y{separator}%m{before_year}%d"]
    return year_first + year_last if language[:2] in _YEAR_FIRST_LANGUAGES else year_last + year_first


def _merit(days: Days, decided: Days | None, today: dt.date) -> tuple[object, ...]:
    """A sort key for orders. The right one reads every row, has none in the future, and keeps them sorted and close."""
    read = [day for day in days if day] or [today]
    span = (max(read) - min(read)).days
    return sum(map(bool, days)), days == decided, max(read) <= today, round(orderliness(read), 1), -(span // _SAME_SPAN)


DATE = Model(
    "date",
    [
        Feature("filled", lambda d: log(d.filled), "the share of the rows that have one"),
        Feature("by the way", lambda d: d.is_by_the_way, "only a part of the title, of the link or of a long text"),
        Feature("long", lambda d: 0 if d.is_by_the_way else _length(d.text) / 100, "other text around it"),
        Feature("no year", lambda d: 1 - _with_year(d.column), "only a day and a month"),
        Feature("named", _naming, "its class, key or heading"),
        Feature("out of order", lambda d: 1 - orderliness(d.days), "lists are sorted by the date that matters"),
        Feature("order assumed", lambda d: d.dates.is_assumed or _has_surer_twin(d.dates), "day and month in doubt"),
        Feature("ahead", lambda d: fmean(day > d.today for day in d.days), "days in the future"),
        Feature("ends a period", _ends_a_period, "after a date and a dash"),
        Feature("beside the row", lambda d: d.is_beside, "in a heading or a neighbour"),
        Feature("late", lambda d: 0 if d.is_beside else d.column.position, "its place in the row"),
        Feature("one for all", lambda d: d.column.is_shared, "a single date above the list"),
        Feature("attachment", lambda d: d.column.is_of_an_attachment, "in JSON, an attached file's date"),
    ],
)
