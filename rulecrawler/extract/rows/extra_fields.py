"""The values of a rule's extra fields, read from an item's row or from its own page."""

import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import replace
from html import escape
from typing import TYPE_CHECKING

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.core.text.clean import BLOCKS, clean, text_of_html
from rulecrawler.core.text.display import one_line
from rulecrawler.dates.parser import Stamp
from rulecrawler.expressions.field import Field
from rulecrawler.expressions.patterns import Pattern
from rulecrawler.extract.parse.language import language_of
from rulecrawler.extract.rows.fields import read_date_texts, read_text, stamp_in
from rulecrawler.extract.rows.rows import Row
from rulecrawler.rules.extra_fields import ExtraField
from rulecrawler.rules.field_types import Context, Texts
from rulecrawler.rules.rule import Rule

if TYPE_CHECKING:
    from rulecrawler.extract.article.article import Document

Values = dict[str, str | None]

_DIGIT = re.compile(r"\d")
_BLOCK_TAG = re.compile(rf"(?i)</?(?:{'|'.join(BLOCKS)})\b")
_STRUCK = re.compile(
    r"(<(?=(?:del|s|strike)[\s>]|[^<>]{0,300}line-through)(\w+)[^<>]{0,500}>).{0,2000}?</\2\s*>", re.I | re.S
)


def read_row_fields(
    rule: Rule,
    rows: Sequence[Row],
    item_dates: Sequence[dt.date | None],
    now: dt.datetime,
    language: str,
    notes: list[str],
) -> list[Values]:
    """For each row. It adds to `notes`. A page's rows are read together, since one date can show the order of all."""
    values: list[Values] = [{} for _ in rows]
    if rule.row_fields:
        rows = [row if row.is_json else row.rewritten(without_struck_text(row.source)) for row in rows]
    for field in rule.row_fields:
        if field.type.kind == "date":
            texts = [read_date_texts(field.expression, row) for row in rows]
        else:
            texts = [[read_text(field.expression, row)] for row in rows]
        column = _read(rule, field, texts, item_dates, now, language)
        unread = (row[0] for row, value in zip(texts, column, strict=True) if not value and _DIGIT.search(row[0]))
        if field.type.kind == "number" and (example := next(unread, None)):
            notes.append(
                f"the field '{field.name}' has no value where the amount is unclear, as in '{one_line(example, 60)}'"
            )
        for of_row, value in zip(values, column, strict=True):
            of_row[field.name] = value
    return values


def read_article_fields(
    rule: Rule, page: Page, now: dt.datetime, item_date: dt.date | None = None, *, budget: Budget
) -> Values:
    """The fields with `"in": "article"`. Raises RunFailure.

    A value is "" if its place is on the page and gives none, and None if there is no such place.
    A date with no year follows `item_date`: the item's own date, or else the day on which it was first seen.
    """
    from rulecrawler.extract.article.article import Document  # a crawl with no articles never loads it

    if not rule.article_fields:
        return {}
    if (source := without_struck_text(page.text)) != page.text:
        page = replace(page, body=source.encode(), forced_encoding="utf-8")
    document, now = Document(page, budget), now.astimezone(rule.timezone)
    values: Values = {}
    for field in rule.article_fields:
        text = _text_in_article(field.expression, document, page, budget)
        texts = [text, *_stamps_in_article(field.expression, document)] if field.type.kind == "date" else [text]
        [values[field.name]] = _read(rule, field, [texts], [item_date], now, language_of(page))
        selector = field.expression.selector
        if values[field.name] is None and (text or (selector and document.select(selector))):
            values[field.name] = ""
    return values


def without_struck_text(source: str) -> str:
    """The struck-out elements stay, empty, so that selectors count the same positions."""
    return _STRUCK.sub(r"\1</\2>", source)


def _text_in_article(expression: Field, document: "Document", page: Page, budget: Budget) -> str:
    """A regex alone is tried on the page's source, and then on its text, where no tag parts a label from its value."""
    selector, pattern = expression.selector, expression.pattern
    if selector:
        texts = (match.text for match in document.select(selector))
        found = (clean(_first_match(pattern, text, budget) if pattern else text) for text in texts)
        return next(filter(None, found), "")
    assert pattern
    in_source = _first_match(pattern, page.text, budget)
    if in_source and "<" not in pattern.source and _BLOCK_TAG.search(in_source):  # it has run on past its paragraph
        in_source = escape(next(filter(None, (_first_match(pattern, line, budget) for line in document.lines)), ""))
    return text_of_html(in_source) or clean(_first_match(pattern, "\n".join(document.lines), budget))


def _stamps_in_article(expression: Field, document: "Document") -> list[Stamp]:
    if not expression.selector or expression.pattern:
        return []
    return [stamp for match in document.select(expression.selector)[:1] if (stamp := stamp_in(match.source))]


def _first_match(pattern: Pattern, text: str, budget: Budget) -> str:
    group = 1 if pattern.groups == 1 else 0
    return next((match[group] or "" for match in pattern.matches(text, budget, most=1)), "")


def _read(
    rule: Rule, field: ExtraField, texts: Texts, item_dates: Sequence[dt.date | None], now: dt.datetime, language: str
) -> list[str | None]:
    since = [day or now.date() for day in item_dates]
    return field.type.read(texts, Context(now, language, since, field.date_format, rule.date_format, field.unit))
