"""Columns of dates that no one element holds: put together from parts, or cut out of a link or a longer text."""

import re
from collections.abc import Iterator
from itertools import product

from rulecrawler.dates.names import month_number
from rulecrawler.infer.page.selector_parts import as_xpath, attribute_of
from rulecrawler.infer.tables.table import Column

IN_ADDRESS = r"(?<!\d)((?:19|20)\d\d[-/][01]\d[-/][0-3]\d)(?!\d)"
FULL_DATES = (  # as regexes that a rule can hold
    r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日?",
    r"\d\d?[-/.]\d\d?[-/.]\d{4}",
    r"\d\d?/\d\d?/\d\d",
    r"[A-Z][a-z]{2,8}\.?\s+\d\d?,?\s+\d{4}",
    r"\d\d?\.?[\s-]+[^\s\d]{3,10}[\s-]+\d{4}",
)
_ANY_FULL_DATE = re.compile(rf"(?<!\d)(?:{'|'.join(FULL_DATES)})(?!\d)")
_LEADING_YEAR = re.compile(r"(?:19|20)\d\d(?!\d|年度)")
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
_LETTER = re.compile(r"[^\W\d年月日一二三四五六七八九十]")
_TRIED_FOR_A_PART = 3  # columns
_FURTHEST_APART = 0.3  # in `Column.position`
_PUT_TOGETHER, _CUT_OUT = 10, 3  # costs, on the scale of `steps`


def dates_in(text: str) -> list[str]:
    """Those in the commonest forms, with a year."""
    return _ANY_FULL_DATE.findall(text)


def assembled(columns: list[Column]) -> Iterator[Column]:
    """A date whose day, month and year have an element each."""
    parts = {name: [column for column in columns if _is_part(column, name)][-_TRIED_FOR_A_PART:] for name in _PARTS}
    for names in _ASSEMBLIES:
        for chosen in product(*(parts[name] for name in names)):
            positions = [column.position for column in chosen]
            if len(set(chosen)) < len(chosen) or max(positions) - min(positions) > _FURTHEST_APART:
                continue
            if names == ("month", "day") and all(value.isdigit() for value in chosen[0].values if value):
                continue  # any two small numbers would do
            has_words = _LETTER.search("".join(chosen[-2].values + chosen[-1].values))
            yield _joined(chosen, " " if names[0] == "day" or has_words else "-")


def _joined(parts: tuple[Column, ...], glue: str) -> Column:
    values = [glue.join(row) if all(row) else "" for row in zip(*(part.values for part in parts), strict=True)]
    paths = f', "{glue}", '.join(map(_text_of, parts))
    cost = sum(part.cost for part in parts) + _PUT_TOGETHER
    return Column(f"xpath:concat({paths})", cost, values, label=" ".join(part.label for part in parts))


def _text_of(column: Column) -> str:
    return f"normalize-space({as_xpath(column.selector or 'a')})"


def under_their_year(columns: list[Column]) -> Iterator[Column]:
    """A month and a day, whose year begins the heading over the list or over that part of it."""
    headings = [c for c in columns if c.origin == "neighbour" and all(map(_LEADING_YEAR.match, c.values))]
    days = [column for column in columns if _is_part(column, "month and day")]
    for heading, rest in product(headings[-1:], days[-1:]):
        values = [day and f"{year[:4]}-{day}" for year, day in zip(heading.values, rest.values, strict=True)]
        selector = f'xpath:concat(substring({_text_of(heading)}, 1, 4), "-", {_text_of(rest)})'
        yield Column(selector, heading.cost + rest.cost + _PUT_TOGETHER, values)


def _is_part(column: Column, name: str) -> bool:
    values = [value for value in column.values if value]
    if column.origin not in ("element", "own text") or not values or not all(map(_PARTS[name].fullmatch, values)):
        return False
    return name != "month" or all(map(_is_month, values))


def _is_month(text: str) -> bool:
    return text[0].isdigit() or "月" in text or bool(month_number(text.lower().rstrip(".")))


def in_addresses(links: list[Column]) -> Iterator[Column]:
    for column in sorted(links, key=lambda link: link.cost):
        values = [found[-1] if (found := re.findall(IN_ADDRESS, value)) else "" for value in column.values]
        selector = column.selector
        if any(values) and selector and column.origin == "element" and not re.search("::|@", selector):
            yield column.but(selector=attribute_of(selector, "href"), values=values, regex=IN_ADDRESS, label="")
            return


def last_of_several(columns: list[Column]) -> Iterator[Column]:
    """A text gives its first date. Where it has several, as in "Heard ..., decided ...", a regex gives the last."""
    for column in columns:
        several = next((found for value in column.values[:3] if (found := dates_in(value))[1:]), None)
        if several and column.selector and not column.regex:
            form = next(form for form in FULL_DATES if re.fullmatch(form, several[-1]))
            regex = rf"(?<!\d)({form})(?!\d)"
            values = [value if re.search(regex, value) else "" for value in column.values]
            lasts = [value and re.findall(regex, value)[-1] for value in values]
            yield column.but(values=lasts, regex=regex, cost=column.cost + _CUT_OUT, cut_from=column)
