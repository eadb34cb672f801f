"""Drafts for a reply whose rows are known from the page that shows them, or whose links come from a template."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulecrawler.core.item import Item
from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.core.text.titles import folded
from rulecrawler.infer.discovery import link_templates, row_pairs
from rulecrawler.infer.draft.drafts import DRAFTS, Draft, Drafts, written
from rulecrawler.infer.fields.date import date_columns
from rulecrawler.infer.fields.title import choose_title
from rulecrawler.infer.ranking.candidate import ListCandidate, read_table
from rulecrawler.infer.ranking.rank import GROUPS_STUDIED, is_a_list, repeats
from rulecrawler.infer.tables.analysis import PageAnalysis
from rulecrawler.infer.tables.table import Column, Table

_ROWS_COMPARED = 50  # from the top of a long list, all of which a table's sample has
_DATES_TRIED = 4


def draft_like(reply: Page, shown: Sequence[Item], now: dt.datetime, budget: Budget) -> Draft | None:
    """A draft that reads these rows from the reply, with the same links and dates. A row may lack either."""
    analysis = PageAnalysis(reply, now, budget)
    for table in tables_of(analysis):
        candidate = _candidate_like(table, shown[:_ROWS_COMPARED], analysis)
        if candidate and (draft := written(candidate)) and row_pairs.are_among(shown, draft.items):
            return draft
    return None


def tables_of(analysis: PageAnalysis) -> Iterator[Table]:
    yield from analysis.data_tables()
    yield from map(analysis.table, analysis.groups()[:GROUPS_STUDIED])


def _candidate_like(table: Table, shown: Sequence[Item], analysis: PageAnalysis) -> ListCandidate | None:
    usual = choose_title(table)
    pairings = {column: row_pairs.paired(shown, column.values) for column in filter(None, (usual, *table.texts))}
    title = max(pairings, key=lambda column: len(pairings[column]), default=None)
    if not title or len(pairs := pairings[title]) * 2 <= len(shown):
        return None
    link = link_templates.learnt(table, {place: row.url for place, row in pairs.items() if row.url}, analysis)
    days = {place: row.date for place, row in pairs.items() if row.date}
    return _dated_like(replace(table, links=[link]), title, days, analysis) if link else None


def _dated_like(table: Table, title: Column, days: dict[int, dt.date], analysis: PageAnalysis) -> ListCandidate | None:
    """The table's candidate with the date column that best matches the shown dates. A record may have several."""
    candidate = read_table(table, analysis, title)
    if not candidate or not days:
        return candidate
    others = date_columns(table, candidate.title, analysis.now, analysis.language)
    readings = [
        candidate,
        *(replace(candidate, date_column=date_column) for date_column in list(others)[:_DATES_TRIED]),
    ]
    return max(readings, key=lambda one: sum(one.days[place] == day for place, day in days.items()))


def drafts_with_link(page: Page, template: str, example: str | None, now: dt.datetime, budget: Budget) -> Drafts:
    """For `--link`. The page's lists, best first, each with the template around the likeliest id of its rows."""
    analysis = PageAnalysis(page, now, budget)
    linked = ((table, link_templates.with_template(table, template)) for table in tables_of(analysis))
    read = (read_table(replace(table, links=[link]), analysis) for table, link in linked if link)
    candidates = [one for one in read if one and (_has(one, example) if example else is_a_list(one))]
    drafts: dict[ListCandidate, Draft] = {}
    for candidate in sorted(candidates, key=lambda one: -one.score)[:DRAFTS]:
        if not any(repeats(candidate, better) for better in drafts) and (draft := written(candidate)):
            draft.notes.insert(0, f"each link is the template with the row's '{candidate.link.label}' in it")
            drafts[candidate] = draft
    warnings = [] if drafts else ["no list has both a title and an id to put into --link"]
    return Drafts(list(drafts.values()), warnings)


def _has(candidate: ListCandidate, example: str) -> bool:
    return any(folded(example) in folded(title) for title in candidate.title.values)
