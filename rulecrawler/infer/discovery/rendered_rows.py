"""Whether a page needs a script to show its rows, and which response the rendered rows came from."""

import datetime as dt
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from statistics import fmean
from typing import Any

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.item import Item
from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.core.text.titles import folded
from rulecrawler.extract.parse.trees import Element, text_of
from rulecrawler.infer.discovery import link_templates, row_pairs
from rulecrawler.infer.discovery.responses import draft_like, drafts_with_link, tables_of
from rulecrawler.infer.draft.drafts import Draft
from rulecrawler.infer.draft.names import site_name
from rulecrawler.infer.draft.selectors import tried
from rulecrawler.infer.fields.date import date_columns
from rulecrawler.infer.fields.title import choose_title, wordiness
from rulecrawler.infer.navigation import controls
from rulecrawler.infer.page.outline import holder_of, title_parts
from rulecrawler.infer.scoring import thresholds
from rulecrawler.infer.tables.analysis import PageAnalysis
from rulecrawler.infer.tables.table import Table

_SCRIPT = re.compile(r"""(?i)<script\b(?![^<>]{0,200}type=["']?(?:application/(?:ld\+)?json|text/template))""")
_TEMPLATE_ROW = "[v-for], [ng-repeat], [x-for], [data-bind*=foreach], [hx-trigger*=load]"
_ASKS_FOR_DATA = re.compile(r"\.(?:ajax|getJSON|get|post|load)\(|\bfetch\(|XMLHttpRequest|\baxios\b")
_HOLDS_ROWS = re.compile(r"(?i)list|result|rows|items|news|notice|table|grid|\b(?:app|root)\b")
_HOLDS_SOMETHING_ELSE = re.compile(r"(?i)search|suggest|complete|comment|share|menu|error|modal|dialog|related")
_LONGEST_PLACEHOLDER = 20  # characters, as in "Loading…"

_LEAST_ROWS = 3
_REPLIES_STUDIED = 8
_SHORTEST_STEM = 8  # characters of a title that the page cuts short


def has_scripts(page: Page) -> bool:
    return not page.is_plain_text and bool(_SCRIPT.search(page.text))


def awaits_rows(page: Page, now: dt.datetime, budget: Budget) -> bool:
    """Whether the middle of the page has a template for rows, or an empty list that a script is about to fill."""
    analysis = PageAnalysis(page, now, budget)
    outline = analysis.outline
    if any(_is_central(row, analysis) for row in outline.select(_TEMPLATE_ROW) if row.tag != "option"):
        return True
    scripts = " ".join(script.text or "" for script in outline.select("script"))
    empty = (
        box for box in outline.select("ul, ol, tbody, div") if _is_empty(box, analysis) and _is_central(box, analysis)
    )
    return bool(_ASKS_FOR_DATA.search(scripts)) and any(_is_named_in(scripts, box) for box in empty)


def _is_empty(box: Element, analysis: PageAnalysis) -> bool:
    is_for_rows = box.tag != "div" or _HOLDS_ROWS.search(controls.names_of(box))
    return bool(is_for_rows) and not analysis.outline.links[box] and analysis.outline.size[box] <= _LONGEST_PLACEHOLDER


def _is_central(element: Element, analysis: PageAnalysis) -> bool:
    place, around = analysis.places.of(element), (element, *islice(element.iterancestors(), 1))
    is_for_else = any(_HOLDS_SOMETHING_ELSE.search(controls.names_of(part)) for part in around)
    return not (place.margin or place.hidden or is_for_else)


def _is_named_in(scripts: str, box: Element) -> bool:
    parts = (box, box.getparent()) if box.tag == "tbody" else (box,)
    names = [name for part in parts for name in f"{part.get('id', '')} {part.get('class', '')}".split()]
    return any(re.search(rf"""["'#.]{re.escape(name)}["' ]""", scripts) for name in names)


def read_with(columns: Mapping[str, Any], page: Page, now: dt.datetime, budget: Budget) -> list[Item]:
    found = tried(columns, PageAnalysis(page, now, budget))
    return found.items if found else []


def source_of_rows(
    shown: Sequence[Item], replies: Sequence[Page], now: dt.datetime, budget: Budget
) -> tuple[int, Draft] | None:
    """The place of the last reply that has all the rows, and a draft that reads them there."""
    budget.before_heavy_step()
    likely = [(place, reply) for place, reply in _texts(replies) if row_pairs.mentions(reply.text, shown)]
    for place, reply in likely[:_REPLIES_STUDIED]:
        try:
            if draft := draft_like(reply, shown, now, budget):
                return place, draft
        except RunFailure as failure:
            if failure.status == Status.TIMEOUT:
                raise
    return None


def _texts(replies: Sequence[Page]) -> Iterator[tuple[int, Page]]:
    """The good replies that are text, with their places, the last first."""
    for place, reply in reversed(list(enumerate(replies))):
        with suppress(RunFailure):
            if reply.status < 300 and reply.text:
                yield place, reply


def unlinked_rows(
    replies: Sequence[Page], page: Page, known: Sequence[Item], example: str | None, now: dt.datetime, budget: Budget
) -> list[Item]:
    """The longest list of notices with ids in any reply, as far as the page shows it and it is new. It has no links."""
    seen = _seen_text(PageAnalysis(page, now, budget))
    data = [reply for _, reply in _texts(replies) if "javascript" not in reply.headers.get("content-type", "")]
    best: list[Item] = []
    for analysis in (PageAnalysis(reply, now, budget) for reply in data[:_REPLIES_STUDIED]):
        for table in tables_of(analysis):
            shown = [row for row in _notices(table, analysis) if _is_in(seen, row.title)]
            new = row_pairs.not_among(shown, known)
            is_wanted = not example or known or any(folded(example) in folded(row.title) for row in new)
            if is_wanted and len(new) > len(best) and len(shown) >= _LEAST_ROWS - 2 * bool(known):
                best = new
    return best


def _notices(table: Table, analysis: PageAnalysis) -> list[Item]:
    """Its rows, if they have ids, and are dated or read like headlines."""
    is_in_margin = table.group and analysis.places.of(table.group[0]).margin
    if is_in_margin or not link_templates.id_columns(table) or not (title := choose_title(table)):
        return []
    if table.rows and any(any(analysis.urls(link)) for link in table.links):
        return []
    date_column = next((one for one in date_columns(table, title, analysis.now, analysis.language) if one.score), None)
    is_wordy = table.count >= thresholds.LEAST_UNDATED and fmean(map(wordiness, title.values)) > thresholds.NEARLY_ALL
    if not date_column and not is_wordy:
        return []
    return [Item(text, "", None, text) for text in title.values if text]


def _seen_text(analysis: PageAnalysis) -> str:
    outline = analysis.outline
    shown = (e for e in outline.elements if outline.size[e] and not analysis.places.of(e).by_tag)
    texts = (text for element in shown for text in (element.text, *(child.tail for child in element)))
    return folded("".join(filter(None, texts)))


def _is_in(seen: str, title: str) -> bool:
    text = folded(title)
    if text in seen:
        return True
    cut = (text[:end] + dots for end in range(_SHORTEST_STEM, len(text)) for dots in "….")
    return text[:_SHORTEST_STEM] in seen and any(stem in seen for stem in cut)


def linked_by(
    template: str, shown: Sequence[Item], replies: Sequence[Page], now: dt.datetime, budget: Budget
) -> list[Item] | None:
    """The shown rows, with the links that the template makes of their ids."""
    budget.before_heavy_step()
    for _, reply in _texts(replies):
        drafts = (
            drafts_with_link(reply, template, None, now, budget).lists if row_pairs.mentions(reply.text, shown) else []
        )
        for draft in drafts:
            if len(pairs := row_pairs.paired(shown, [item.title for item in draft.items])) == len(shown):
                return [draft.items[place] for place in pairs]
    return None


def selector_for_row(page: Page, title: str, now: dt.datetime, budget: Budget) -> str | None:
    """One for the element that shows the title, unless that is a button of some form."""
    analysis = PageAnalysis(page, now, budget)
    holder = holder_of(title, analysis.outline)
    if holder is None or any(map(controls.is_button, (holder, *holder.iterancestors("button")))):
        return None
    return f"xpath:{holder.getroottree().getpath(holder)}"


def names_on(page: Page, now: dt.datetime, budget: Budget) -> dict[str, str | None]:
    """The site's and the section's, for a page on which no list was drafted."""
    analysis = PageAnalysis(page, now, budget)
    site = site_name(analysis)
    parts = (part for title in analysis.outline.select("head > title") for part in title_parts(text_of(title)))
    return {"app_name": site, "info_area": next((part for part in parts if part and part not in site), None)}
