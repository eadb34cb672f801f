"""Drafts for a reply whose rows are known from the page that shows them, or whose links come from a template."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulecrawler.core.item import Item
from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.infer.discovery import link_templates, row_pairs
from rulecrawler.infer.draft.drafts import DRAFTS, Draft, Drafts, written
from rulecrawler.infer.fields.date import datings
from rulecrawler.infer.fields.title import choose_title
from rulecrawler.infer.ranking.candidate import Listing, read_table
from rulecrawler.infer.ranking.rank import GROUPS_STUDIED, is_a_list, repeats
from rulecrawler.infer.tables.analysis import Survey
from rulecrawler.infer.tables.table import Column, Table

_ROWS_COMPARED = 50  # from the top of a long list, all of which a table's sample has
_DATES_TRIED = 4


def draft_like(reply: Page, shown: Sequence[Item], now: dt.datetime, budget: Budget) -> Draft | None:
    """A draft that reads these rows from the reply, with the same links and dates. A row may lack either."""
    survey = Survey(reply, now, budget)
    for table in tables_of(survey):
        listing = _listing_like(table, shown[:_ROWS_COMPARED], survey)
        if listing and (draft := written(listing)) and row_pairs.are_among(shown, draft.items):
            return draft
    return None


def tables_of(survey: Survey) -> Iterator[Table]:
    yield from survey.data_tables()
    yield from map(survey.table, survey.groups()[:GROUPS_STUDIED])


def _listing_like(table: Table, shown: Sequence[Item], survey: Survey) -> Listing | None:
    usual = choose_title(table)
    pairings = {column: row_pairs.paired(shown, column.values) for column in filter(None, (usual, *table.texts))}
    title = max(pairings, key=lambda column: len(pairings[column]), default=None)
    if not title or len(pairs := pairings[title]) * 2 <= len(shown):
        return None
    link = link_templates.learnt(table, {place: row.url for place, row in pairs.items() if row.url}, survey)
    days = {place: row.date for place, row in pairs.items() if row.date}
    return _dated_like(replace(table, links=[link]), title, days, survey) if link else None


def _dated_like(table: Table, title: Column, days: dict[int, dt.date], survey: Survey) -> Listing | None:
    """A record may have several dates, of which the page shows one."""
    listing = read_table(table, survey, title)
    if not listing or not days:
        return listing
    others = datings(table, listing.title, survey.now, survey.language)
    readings = [listing, *(replace(listing, dating=dating) for dating in list(others)[:_DATES_TRIED])]
    return max(readings, key=lambda one: sum(one.days[place] == day for place, day in days.items()))


def drafts_with_link(page: Page, template: str, example: str | None, now: dt.datetime, budget: Budget) -> Drafts:
    """For `--link`. The page's lists, best first, each with the template around the likeliest id of its rows."""
    survey = Survey(page, now, budget)
    linked = ((table, link_templates.with_template(table, template)) for table in tables_of(survey))
    read = (read_table(replace(table, links=[link]), survey) for table, link in linked if link)
    listings = [one for one in read if one and (_has(one, example) if example else is_a_list(one))]
    drafts: dict[Listing, Draft] = {}
    for listing in sorted(listings, key=lambda one: -one.score)[:DRAFTS]:
        if not any(repeats(listing, better) for better in drafts) and (draft := written(listing)):
            draft.notes.insert(0, f"each link is the template with the row's '{listing.link.label}' in it")
            drafts[listing] = draft
    doubts = [] if drafts else ["no list has both a title and an id to put into --link"]
    return Drafts(list(drafts.values()), doubts)


def _has(listing: Listing, example: str) -> bool:
    return any(row_pairs.folded(example) in row_pairs.folded(title) for title in listing.title.values)
