"""Reads a page with a rule. Pure: no network, database, environment or clock."""

import datetime as dt
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from rulecrawler.core import limits
from rulecrawler.core.budget import Budget
from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.identity import digest
from rulecrawler.core.item import Item
from rulecrawler.core.page import Page
from rulecrawler.core.safe import counted, one_line, public_link
from rulecrawler.dates.reading import read_dates
from rulecrawler.extract.clicks import pager_click
from rulecrawler.extract.extra_fields import Values, read_row_fields
from rulecrawler.extract.fields import link_of, read_date_texts, read_link, read_title
from rulecrawler.extract.forms import Target
from rulecrawler.extract.identity import identity
from rulecrawler.extract.links import Resolver, base_of
from rulecrawler.extract.passed_over import PassedOver, in_skipped_rows, passed_over
from rulecrawler.extract.rough_dates import slacks
from rulecrawler.extract.rows import Row, find_rows, select_in_document
from rulecrawler.extract.trees import is_xml
from rulecrawler.rules.rule import Rule


class Lack(StrEnum):
    """Why a row gave no item."""

    TITLE = "title"
    LINK = "link"
    PLAIN_LINK = "plain link"  # it has a script call instead
    OWN_IDENTITY = "own identity"


class Dropped(NamedTuple):
    number: int  # the row's place on the page, from 1
    lack: Lack
    reason: str  # the same in words
    source: str


@dataclass
class Extraction:
    source_digest: str  # of the area, which spares parsing it again, then of the rows
    same_source: bool = False  # either is as the caller knew it, so nothing more was read
    rows_found: int = 0
    items: list[Item] = field(default_factory=list)
    rows: list[Item] = field(default_factory=list)  # the items and the filtered rows, in the page's order
    skipped: list[Dropped] = field(default_factory=list)  # no title or no link
    clashing: list[Dropped] = field(default_factory=list)  # an earlier row's identity, under another title
    filtered: list[Item] = field(default_factory=list)
    undated: list[str] = field(default_factory=list)  # the date text of each row whose date could not be read
    passed_over: list[PassedOver] = field(default_factory=list)  # rows of the list that the rule doesn't take
    notes: list[str] = field(default_factory=list)
    next_url: str | None = None
    next_click: Target | None = None  # the request of a pager that is no plain link: a postback or a button

    @property
    def is_empty(self) -> bool:
        return not self.items and not self.filtered


def extract(rule: Rule, page: Page, now: dt.datetime, budget: Budget | None = None, known: str = "") -> Extraction:
    """Raises RunFailure. Finding no rows is not a failure here: the caller knows whether that is normal."""
    budget, now = budget or Budget(), now.astimezone(rule.timezone)
    area = Row(cut_area(rule, page), budget, is_xml(page.text))
    base = base_of(page.url, page.text, budget)
    context = f"{base}\0{page.encoding}\0{now.date()}\0"  # the day counts: "yesterday" means another date tomorrow
    of_area = digest(context + area.source)
    if known.startswith(of_area):
        return Extraction(known, same_source=True)
    rows = find_rows(rule, area)
    others = passed_over(rule, area, rows)
    sources = [*(row.source for row in rows), *(other.kind for other in others)]
    of_rows = of_area if rule.looks_outside_rows else digest(context + "\0".join(sources))
    result = Extraction(of_area + of_rows, same_source=known.endswith(of_rows), passed_over=others)
    if result.same_source:
        return result
    result.rows_found = len(rows)
    _sort_out(
        rule, _read_rows(rule, rows, Resolver(base, page.encoding, rule.prefix), now, result), page, budget, result
    )
    if result.skipped:
        result.passed_over += in_skipped_rows(rows, {row.number for row in result.skipped})
    if rule.next_page_selector:
        whole = Row(page.text, budget)
        json_in_area = rule.next_page_selector.kind == "json" and whole.value is None
        found = select_in_document(rule.next_page_selector, area if json_in_area else whole)
        result.next_url = Resolver(base, page.encoding).resolve(link_of(found[0], whole.xml)) if found else None
        if found and (target := pager_click(rule.next_page_selector, found[0], page, budget)):
            result.next_click, result.next_url = target, None
    return result


def cut_area(rule: Rule, page: Page) -> str:
    text = page.text
    if rule.area_begin:
        text = text[_find_marker("area_begin", rule.area_begin, text, "in the page", page)[1] :]
    if rule.area_end:
        where = "after area_begin" if rule.area_begin else "in the page"
        text = text[: _find_marker("area_end", rule.area_end, text, where, page)[0]]
    return text


def _find_marker(column: str, marker: str, text: str, where: str, page: Page) -> tuple[int, int]:
    """A line break in a marker matches either kind, since editors and SQL clients convert them."""
    unix = marker.replace("\r\n", "\n")
    for spelling in (marker, unix, unix.replace("\n", "\r\n")):
        if (start := text.find(spelling)) >= 0:
            return start, start + len(spelling)
    raise RunFailure(Status.AREA_NOT_FOUND, f"{column} '{one_line(marker, 120)}' is not {where} ({page.summary})")


def why_empty(rule: Rule, page: Page, result: Extraction) -> RunFailure:
    if result.rows_found:
        rows = counted(result.rows_found, "row")
        message = f"{rows} matched, but none has both a title and a link; the first has {result.skipped[0].reason}"
    else:
        used = (e for e in (rule.item_selector, rule.item_regex) if e)
        message = " with ".join(f"{e.column} '{one_line(e.source, 120)}'" for e in used) + " matches no row"
    return RunFailure(Status.NO_ITEMS, f"{message} ({page.summary})")


class _Read(NamedTuple):
    number: int
    title: str
    url: str
    date: dt.date | None
    source: str
    slack: int
    fields: Values | None


def _read_rows(rule: Rule, rows: list[Row], links: Resolver, now: dt.datetime, result: Extraction) -> list[_Read]:
    kept, date_texts = [], []
    for number, row in enumerate(rows, 1):
        row.budget.left("reading the rows")
        if rule.remove_regex:
            row = row.rewritten(rule.remove_regex.remove(row.source, row.budget))
        title, link = read_title(rule.title, row), read_link(rule.url, row)
        url = links.resolve(link) if len(link) <= limits.LINK_LENGTH else None
        if title and url:
            kept.append((number, title[: limits.TITLE_LENGTH], url, row))
            date_texts.append(read_date_texts(rule.date, row) if rule.date else [])
        else:
            result.skipped.append(Dropped(number, _lack(title, link), _why_skipped(title, link, url), row.source[:500]))
    days, undecided = read_dates(date_texts, rule.date_format, now)
    result.undated = [texts[0] for texts, day in zip(date_texts, days, strict=True) if texts and not day]
    if undecided:
        result.notes.append(f"the order of '{one_line(undecided, 60)}' is unclear, so set date_format, as in %d/%m/%Y")
    compares_dates = rule.dedupe_by == "title" or rule.track_changes
    rough = slacks(date_texts, rule.date_format, now) if compares_dates else [0] * len(days)
    values = read_row_fields(rule, [row for *_, row in kept], days, now)
    return [
        _Read(number, title, url, day, row.source, slack, fields or None)
        for (number, title, url, row), day, slack, fields in zip(kept, days, rough, values, strict=True)
    ]


def _lack(title: str, link: str) -> Lack:
    if link.lstrip().lower().startswith("javascript:"):
        return Lack.PLAIN_LINK
    return Lack.LINK if title else Lack.TITLE


def _why_skipped(title: str, link: str, url: str | None) -> str:
    if url or not link.strip():
        return "no title" if url else "no link" if title else "no title and no link"
    if len(link) > limits.LINK_LENGTH:
        return f"a link of over {limits.LINK_LENGTH:,} characters"
    return f"no http(s) link: '{one_line(link, 80)}'"


def _sort_out(rule: Rule, rows: list[_Read], page: Page, budget: Budget, result: Extraction) -> None:
    first: dict[str, _Read] = {}
    for row in rows:
        key = identity(rule, row.title, row.url, row.date, page.url)
        item = Item(row.title, public_link(row.url, page.url), row.date, key, row.fields, row.slack)
        if not _is_wanted(rule, item, budget):
            result.filtered.append(item)
            result.rows.append(item)
        elif (earlier := first.setdefault(item.identity, row)) is row:
            result.items.append(item)
            result.rows.append(item)
        elif earlier.title != row.title:
            reason = f"the same link as row {earlier.number}, under another title"
            result.clashing.append(Dropped(row.number, Lack.OWN_IDENTITY, reason, row.source[:500]))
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
