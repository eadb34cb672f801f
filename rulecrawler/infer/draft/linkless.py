"""Drafts a rule for a list whose rows have no links, such as a table of outages."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from rulecrawler.core.i18n import Phrase
from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.core.text.titles import folded
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.draft.confidence import Reading, confidence
from rulecrawler.infer.draft.drafts import Draft
from rulecrawler.infer.draft.extra_fields import extra_fields
from rulecrawler.infer.draft.names import names
from rulecrawler.infer.draft.selectors import row_selector, tried
from rulecrawler.infer.ranking.candidate import ListCandidate, read_table
from rulecrawler.infer.ranking.rank import GROUPS_STUDIED, chance_of, is_a_list
from rulecrawler.infer.scoring import thresholds
from rulecrawler.infer.tables.analysis import PageAnalysis
from rulecrawler.infer.tables.groups import Group
from rulecrawler.infer.tables.table import Column


def linkless_draft(page: Page, example: str | None, now: dt.datetime, budget: Budget) -> Draft | None:
    """Raises RunFailure. Without an example the rows must be dated, and be what the page is about."""
    analysis = PageAnalysis(page, now, budget)
    read = (_candidate(group, folded(example or ""), analysis) for group in list(_groups(analysis))[:GROUPS_STUDIED])
    lists = [one for one in read if one and (example or _is_a_dated_list(one))]
    if not (best := max(lists, key=lambda one: one.score, default=None)):
        return None
    fields = {name: value for name, value in best.field_expressions().items() if not name.startswith("url_")}
    app_name, info_area = names(best)
    columns = {"app_name": app_name, "info_area": info_area, "linkless": True, **fields}
    columns["item_selector"] = row_selector(best.rows, analysis.outline, analysis.outline.dated.__contains__)
    if not (found := tried(columns, analysis)):
        return None
    notes = [Phrase("the rows have no links, so each item leads to the list's page"), *found.notes]
    draft = Draft(columns, found.items, None, notes, extra_fields(best))
    draft.confidence = 1 if example else confidence(Reading(chance_of(best, [best], set()), len(found.items), 0))
    return draft


def _is_a_dated_list(candidate: ListCandidate) -> bool:
    """Whether nearly all rows are dated, and they fill much of the page. An article mentions dates too."""
    is_long = candidate.count >= thresholds.LEAST_UNDATED and candidate.text_share > thresholds.MOSTLY / 2
    return is_long and candidate.dated >= thresholds.NEARLY_ALL and is_a_list(candidate)


def _groups(analysis: PageAnalysis) -> Iterator[Group]:
    """Siblings with one tag, the largest first. Where some are dated, the others are headings."""
    outline, alike = analysis.outline, defaultdict[tuple[Element, str], list[Element]](list)
    for element in outline.elements[1:]:
        if outline.size[element] and not analysis.places.of(element).margin:
            alike[element.getparent(), element.tag].append(element)
    for rows in sorted(alike.values(), key=lambda rows: -len(rows) * sum(map(outline.size.__getitem__, rows))):
        dated = [row for row in rows if row in outline.dated]
        rows = dated if len(dated) * 2 > len(rows) else [row for row in rows if row.find("th") is None]
        if rows[1:] and sum(bool(outline.links[row]) for row in rows) * 2 <= len(rows):
            yield tuple(rows)


def _candidate(group: Group, example: str, analysis: PageAnalysis) -> ListCandidate | None:
    table = analysis.table(group)
    texts = [one for one in table.texts if one.selector and any(example in folded(value) for value in one.values)]
    title = min(texts, key=lambda one: (sum(map(len, one.values)), one.cost), default=None) if example else None
    numbers = Column(None, 0, [f"#{1000 + place}" for place in range(len(table.rows))])  # in place of links
    return read_table(replace(table, links=[numbers]), analysis, title) if title or not example else None
