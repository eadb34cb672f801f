"""Drafts rules for a page that has none."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from rulecrawler.core.budget import Budget
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.item import Item
from rulecrawler.core.page import Page
from rulecrawler.core.text import clean
from rulecrawler.extract import hints
from rulecrawler.extract.rows import Row
from rulecrawler.extract.trees import Element
from rulecrawler.infer import weights
from rulecrawler.infer.listing import Listing, read_table
from rulecrawler.infer.naming import names
from rulecrawler.infer.paging import next_page_member, next_page_selector
from rulecrawler.infer.survey import Survey
from rulecrawler.infer.table import Column, Table
from rulecrawler.infer.writing import expressions, tried

GROUPS_STUDIED = 30
DRAFTS = 5
_HUGE, _DRAFTS_IF_HUGE = 25_000, 2  # elements; each draft is judged by reading the whole page again


@dataclass
class Draft:
    columns: dict[str, Any]  # of `rules`, all but crawl_url
    items: list[Item]
    next_url: str | None
    notes: list[str]


@dataclass
class Drafts:
    lists: list[Draft] = field(default_factory=list)  # best first
    doubts: list[str] = field(default_factory=list)  # why not even the first is to be taken unasked


def draft_rules(page: Page, now: dt.datetime, budget: Budget, example: str | None = None) -> Drafts:
    """Raises RunFailure. `example` is a title that the list must have. `now` is in the rule's zone."""
    survey, result = Survey(page, now, budget), Drafts()
    most = DRAFTS if len(survey.outline.elements) < _HUGE else _DRAFTS_IF_HUGE
    listings = islice(_distinct(ranked(survey, example)), 2 * most)
    is_sure = False
    for listing in listings:
        if best := _written(listing):
            is_sure = bool(example) or is_a_list(listing)
            runners_up = filter(None, map(_runner_up, listings))
            result.lists = [best, *islice(runners_up, most - 1)]
            break
    if not is_sure:
        result.doubts = ["no list has a title like the example"] if example else why_no_list(survey)
    return result


def ranked(survey: Survey, example: str | None = None) -> list[Listing]:
    """Best first."""
    found = _with_example(survey, _folded(example)) if example else (read_table(t, survey) for t in _tables(survey))
    listings = [listing for listing in found if listing and (example or listing.score >= weights.LEAST_OFFERED)]
    return sorted(listings, key=lambda listing: (not is_a_list(listing), -listing.score))


def is_a_list(listing: Listing) -> bool:
    """As opposed to a menu, or to a few links that happen to stand together."""
    if not listing.survey.is_html:
        return True
    is_dated = listing.dated > weights.MOSTLY
    if listing.place.margin and not listing.is_misnamed:
        return False
    is_wordy = listing.count >= 3 and listing.signals["wordy"] > weights.LEAST_WORDY
    are_alike = listing.signals["rows alike"] > weights.LEAST_ALIKE
    return listing.score >= weights.LEAST_SCORE and are_alike and (is_dated or is_wordy)


def _tables(survey: Survey) -> Iterator[Table]:
    yield from map(survey.table, survey.groups()[:GROUPS_STUDIED])
    yield from survey.data_tables()


def _with_example(survey: Survey, example: str) -> Iterator[Listing | None]:
    outline = survey.outline
    holders = [e for e in outline.elements if _is_like(example, outline.text(e) if outline.size[e] < 400 else "")]
    holders += [e for e in outline.select("a[title]") if _is_like(example, e.get("title"))]
    around: set[Element] = {above for holder in holders for above in (holder, *holder.iterancestors())}
    around |= {before for element in around for before in islice(element.itersiblings(preceding=True), 3)}
    groups = [group for group in survey.groups() if not around.isdisjoint(group)][:GROUPS_STUDIED]
    for table in (*(survey.table(group, around.__contains__) for group in groups), *survey.data_tables()):
        usual = read_table(table, survey)
        lengths = {column: length for column in table.texts if (length := _closest(example, column)) is not None}
        if usual and (off := _closest(example, usual.title)) is not None and (not off or all(lengths.values())):
            yield usual  # unless another column has the very title
        elif lengths:
            yield read_table(table, survey, min(lengths, key=lambda c: (lengths[c], -sum(map(bool, c.values)), c.cost)))


def _folded(text: str) -> str:
    return "".join(clean(text).casefold().split())


def _is_like(example: str, text: str) -> bool:
    """A user may type a part of the title, or all of one that the page cuts short."""
    text = _folded(text)
    stem = text.rstrip(".…")
    return example in text or (stem != text and len(stem) > 5 and example.startswith(stem))


def _closest(example: str, column: Column) -> int | None:
    """By how many characters the nearest value differs from the example; None if none is like it."""
    return min((abs(len(_folded(v)) - len(example)) for v in column.values if _is_like(example, v)), default=None)


def _distinct(listings: list[Listing]) -> Iterator[Listing]:
    """Without other readings of a list that has been given. One section of a list of sections is a list of its own."""
    given: list[Listing] = []
    for listing in listings:
        if not any(_repeats(listing, better) for better in given):
            given.append(listing)
            yield listing


def _repeats(listing: Listing, better: Listing) -> bool:
    rows, theirs = set(listing.rows), set(better.rows)
    parents = {row.getparent() for row in rows}
    if rows < theirs and len(parents) == 1 and len(rows) > 2:
        return any(row.getparent() in parents for row in theirs - rows)
    inside = any(not theirs.isdisjoint(row.iterancestors()) for row in listing.rows[:1])
    return (inside and better.signals["one item a row"] > 0.7) or len(listing.addresses & better.addresses) * 2 > len(
        listing.addresses
    )


def _written(listing: Listing) -> Draft | None:
    """None unless the real extractor reads what the listing promised."""
    survey = listing.survey
    columns = expressions(listing)
    if selector := next_page_selector(listing) or next_page_member(Row(survey.page.text, survey.budget).value):
        columns["next_page_selector"] = selector
    found = tried(columns, survey)
    if not found or len(listing.addresses & {item.url for item in found.items}) * 2 < len(listing.addresses):
        return None
    notes = list(found.notes)
    if not listing.dating:
        notes.append("the rows show no date, so the items will have none")
    elif listing.dating.is_assumed:
        notes.append("the dates could be read in another order; date_format follows the page's language, so check it")
    app_name, info_area = names(listing)
    named = {"app_name": app_name} | ({"info_area": info_area} if info_area else {})
    return Draft(named | columns, found.items, found.next_url, notes)


def _runner_up(listing: Listing) -> Draft | None:
    """One that is over a limit must not cost the user the best list."""
    try:
        return _written(listing)
    except RunFailure:
        return None


def why_no_list(survey: Survey) -> list[str]:
    if survey.xml is not None:
        return ["the page is XML, but no repeated element has both a title and a link"]
    if not survey.is_html:
        return [
            "the page is JSON, but no array of objects has both a title and an address; "
            "if the links are built from an id, write the rule with url_selector and prefix"
        ]
    reasons = hints.about_page(survey.page, survey.budget)
    scripted = survey.outline.select('a[href^="javascript:" i], a[href="#"][onclick], a[onclick]:not([href])')
    if sum(survey.outline.size[link] >= 12 for link in scripted) >= 3:
        reasons = ["the links are script calls: write the rule with url_regex for the id, and prefix for the address"]
    feeds = survey.outline.select('link[rel="alternate"][type*="rss"], link[rel="alternate"][type*="atom"]')
    if feeds and (url := survey.resolve(feeds[0].get("href", ""))):
        reasons.append(f"the page names a feed, which can be added instead: {url}")
    return reasons or ["nothing on the page but menus repeats with a title and a link"]
