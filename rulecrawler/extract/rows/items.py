"""Turns rows into items, and says why a row gave none."""

import datetime as dt
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rulecrawler.core import limits
from rulecrawler.core.i18n import Phrase
from rulecrawler.core.item import Item
from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.core.text.display import counted, one_line, public_link
from rulecrawler.dates.formats import DateFormat
from rulecrawler.dates.parser import read_dates
from rulecrawler.extract.parse.language import language_of
from rulecrawler.extract.parse.links import Resolver, bases_within
from rulecrawler.extract.parse.trees import text_of
from rulecrawler.extract.results import Dropped, Extraction, Missing
from rulecrawler.extract.rows.extra_fields import read_row_fields
from rulecrawler.extract.rows.fields import read_date_texts, read_link, read_title
from rulecrawler.extract.rows.identity import identity, with_own_part
from rulecrawler.extract.rows.rows import Row
from rulecrawler.extract.rows.summaries import read_summary
from rulecrawler.rules.field_types import changed_text
from rulecrawler.rules.rule import Rule

_WEEK = 7
_QUOTED_SOURCE = 500  # characters of a row that gave no item
_TITLES_SAMPLED = 20  # to tell the page's language


def slacks(
    texts: Sequence[Sequence[str]], date_format: DateFormat | None, now: dt.datetime, language: str = ""
) -> list[int]:
    """In days, for each row. A date is relative if it would be another one tomorrow, in whatever language."""
    today = read_dates(texts, date_format, now, language).days
    tomorrow = read_dates(texts, date_format, now + dt.timedelta(1), language).days
    ages = [(now.date() - day).days if day and day != later else 0 for day, later in zip(today, tomorrow, strict=True)]
    return [age if age >= _WEEK else int(age > 0) for age in ages]


class _Linked(NamedTuple):
    """A row that has a title and a link."""

    number: int
    row: Row
    title: str
    url: str


def read_items(rule: Rule, page: Page, rows: list[Row], links: Resolver, now: dt.datetime, result: Extraction) -> None:
    """Fills in `result`."""
    linked = _with_title_and_link(rule, page, rows, links, result)
    language = language_of(page, " ".join(one.title for one in linked[:_TITLES_SAMPLED]))
    linked_rows = [one.row for one in linked]
    days, rough = _dates(rule, linked_rows, now, language, result)
    values = read_row_fields(rule, linked_rows, days, now, language, result.notes)
    items = []
    for one, day, fields, slack in zip(linked, days, values, rough, strict=True):
        key = identity(rule, one.title, one.url, day, page.url)
        url, summary = public_link(one.url, page.url), read_summary(rule.summary_selector, one.row, links)
        items.append(Item(one.title, url, day, key, fields or None, slack, summary=summary, row_id=one.row.id))
    if rule.source.secrets.recognisable:
        items = [_masked(item, rule.source.secrets.masked) for item in items]
    _sort_out(rule, linked, items if rule.linkless else _told_apart(items), result)


def _told_apart(items: list[Item]) -> list[Item]:
    """Rows that differ in title and fragment are different items."""
    first: dict[str, Item] = {}
    pairs = ((first.setdefault(item.identity, item), item) for item in items)
    shared = {a.identity for a, b in pairs if a.title != b.title and a.url.partition("#")[2] != b.url.partition("#")[2]}
    return [with_own_part(item) if item.identity in shared and "#" in item.url else item for item in items]


def _masked(item: Item, masked: Callable[[str], str]) -> Item:
    fields = item.fields and {name: changed_text(value, masked) for name, value in item.fields.items()}
    return item._replace(
        title=masked(item.title), url=masked(item.url), fields=fields, summary=changed_text(item.summary, masked)
    )


def _with_title_and_link(rule: Rule, page: Page, rows: list[Row], links: Resolver, result: Extraction) -> list[_Linked]:
    linked = []
    has_bases = "xml:base" in page.text
    for number, row in enumerate(rows, 1):
        row.budget.left("reading the rows")
        if rule.remove_regex:
            row = row.rewritten(rule.remove_regex.remove(row.source, row.budget))
        title, link = read_title(rule.title, row), read_link(rule.url, row)
        if rule.linkless:
            title = title if rule.title else text_of(row.tree)
            link = link if rule.url and link else _place_in_list(rule, page, row)
        resolver = links.within(bases_within(row.tree)) if has_bases and row.xml else links
        url = resolver.resolve(link) if len(link) <= limits.LINK_LENGTH else None
        if title and url:
            linked.append(_Linked(number, row, title[: limits.TITLE_LENGTH], url))
        else:
            reason = _why_skipped(title, link, url)
            result.skipped.append(Dropped(number, _lack(title, link), reason, row.source[:_QUOTED_SOURCE]))
    return linked


def _place_in_list(rule: Rule, page: Page, row: Row) -> str:
    anchors = [] if row.is_json else row.tree.xpath("(descendant-or-self::*/@id | .//a/@name)[1]")
    return str(rule.row["page_url"] or page.url).partition("#")[0] + "".join(f"#{anchor}" for anchor in anchors)


def _dates(
    rule: Rule, rows: list[Row], now: dt.datetime, language: str, result: Extraction
) -> tuple[list[dt.date | None], list[int]]:
    """Each row's date, and the days by which that may be off."""
    texts = [read_date_texts(rule.date, row) if rule.date else [] for row in rows]
    days, undecided = read_dates(texts, rule.date_format, now, language)
    result.undated = [tried[0] for tried, day in zip(texts, days, strict=True) if tried and not day]
    if undecided:
        result.notes.append(
            Phrase("the order of '{0}' is unclear, so set date_format, as in %d/%m/%Y", one_line(undecided, 60))
        )
    compares_dates = rule.dedupe_by == "title" or rule.track_changes
    return days, slacks(texts, rule.date_format, now) if compares_dates else [0] * len(days)


def _lack(title: str, link: str) -> Missing:
    if link.lstrip().lower().startswith("javascript:"):
        return Missing.PLAIN_LINK
    return Missing.LINK if title else Missing.TITLE


def _why_skipped(title: str, link: str, url: str | None) -> str:
    if url or not link.strip():
        return Phrase("no title") if url else Phrase("no link") if title else Phrase("no title and no link")
    if len(link) > limits.LINK_LENGTH:
        return Phrase("a link of over {0:,} characters", limits.LINK_LENGTH)
    return Phrase("no http(s) link: '{0}'", one_line(link, 80))


def _sort_out(rule: Rule, linked: list[_Linked], items: list[Item], result: Extraction) -> None:
    first: dict[str, _Linked] = {}
    for one, item in zip(linked, items, strict=True):
        if not _is_wanted(rule, item, one.row.budget):
            result.filtered.append(item)
            result.rows.append(item)
        elif (earlier := first.setdefault(item.identity, one)) is one:
            result.items.append(item)
            result.rows.append(item)
        elif earlier.title != one.title:
            reason = f"the same link as row {earlier.number}, under another title"
            result.clashing.append(Dropped(one.number, Missing.OWN_IDENTITY, reason, one.row.source[:_QUOTED_SOURCE]))
    if result.clashing:
        result.notes.append(
            f"{counted(len(result.clashing), 'row')} had an earlier row's link under another title and went unstored; "
            "to keep them, set dedupe_by to url+title"
        )


def _is_wanted(rule: Rule, item: Item, budget: Budget) -> bool:
    include, exclude = rule.include_regex, rule.exclude_regex
    if include and not (include.found_in(item.title, budget) or include.found_in(item.url, budget)):
        return False
    return not (exclude and (exclude.found_in(item.title, budget) or exclude.found_in(item.url, budget)))
