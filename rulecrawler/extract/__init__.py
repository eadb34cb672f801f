"""Reads a page with a rule. Pure: no network, database, environment or clock."""

import datetime as dt

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.i18n import Phrase
from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.core.text.display import counted, one_line
from rulecrawler.core.urls.identity import digest
from rulecrawler.expressions.selectors import Selector
from rulecrawler.extract.navigation.clicks import pager_click
from rulecrawler.extract.page_kind import count_links, signature_of
from rulecrawler.extract.parse.links import Resolver, base_of
from rulecrawler.extract.results import Extraction
from rulecrawler.extract.rows.fields import link_of
from rulecrawler.extract.rows.items import read_items
from rulecrawler.extract.rows.outside_links import outside_links
from rulecrawler.extract.rows.rows import Row, area_of, find_rows, select_in_document
from rulecrawler.extract.rows.unmatched import chooses_by_content, in_skipped_rows, passed_over
from rulecrawler.rules.rule import Rule


def extract(rule: Rule, page: Page, now: dt.datetime, budget: Budget | None = None, known: str = "") -> Extraction:
    """Raises RunFailure. Finding no rows is not a failure here: the caller knows whether that is normal."""
    budget, now = budget or Budget(), now.astimezone(rule.timezone)
    area = area_of(rule, page, budget)
    base = base_of(page.url, page.text, budget)
    context = f"{base}\0{page.encoding}\0{now.date()}\0"  # the day counts: "yesterday" means another date tomorrow
    of_area = digest(context + area.source)
    if known.startswith(of_area):
        return Extraction(known, same_source=True)
    rows = find_rows(rule, area)
    others = passed_over(rule, area, rows)
    outside = [] if rule.linkless or chooses_by_content(rule) else outside_links(area, rows)
    outside = [link for link in outside if all(link.title != other.title for other in others)]
    sources = [*(row.source for row in rows), *(other.kind for other in others), *(link.title for link in outside)]
    of_rows = of_area if rule.looks_outside_rows else digest(context + "\0".join(sources))
    result = Extraction(of_area + of_rows, same_source=known.endswith(of_rows), passed_over=others, outside=outside)
    if result.same_source:
        return result
    result.rows_found, result.frame, result.links = len(rows), signature_of(page), count_links(page)
    read_items(rule, page, rows, Resolver(base, page.encoding, rule.prefix), now, result)
    if result.skipped:
        titles = {item.title for item in result.items}
        result.passed_over += in_skipped_rows(rows, {row.number for row in result.skipped}, titles)
    if rule.next_page_selector:
        _find_next_page(rule.next_page_selector, page, area, base, result)
    return result


def _find_next_page(selector: Selector, page: Page, area: Row, base: str, result: Extraction) -> None:
    """It is looked up in the whole page, except that JSON may have been cut out of a script."""
    whole = Row(page.text, area.budget)
    json_in_area = selector.kind == "json" and whole.value is None
    if found := select_in_document(selector, area if json_in_area else whole):
        result.next_click = pager_click(selector, found[0], page, area.budget)
        if not result.next_click:
            result.next_url = Resolver(base, page.encoding).resolve(link_of(found[0], whole.xml))


def why_empty(rule: Rule, page: Page, result: Extraction) -> RunFailure:
    if result.rows_found:
        rows, lack = counted(result.rows_found, "row"), result.skipped[0].reason
        message = Phrase("{0} matched, but none has both a title and a link; the first has {1}", rows, lack)
    else:
        used = (f"{e.column} '{one_line(e.source, 120)}'" for e in (rule.item_selector, rule.item_regex) if e)
        message = Phrase("{0} matches no row", " with ".join(used))
    return RunFailure(Status.NO_ITEMS, Phrase("{0} ({1})", message, page.summary))
