"""Drafts rules for a page that has none, and notes what the user should check."""

import datetime as dt
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import takewhile
from typing import Any, NamedTuple

from rulecrawler.core.errors import RunFailure
from rulecrawler.core.i18n import Phrase
from rulecrawler.core.item import Item
from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.core.text.display import counted, shortened
from rulecrawler.core.urls.patterns import is_document, leads_to_an_item, shape_of
from rulecrawler.extract import trial
from rulecrawler.extract.parse.trees import Element
from rulecrawler.extract.results import Extraction
from rulecrawler.infer.draft.confidence import Reading, chance_of_columns, confidence
from rulecrawler.infer.draft.extra_fields import extra_fields, with_deadline_as_field
from rulecrawler.infer.draft.names import names
from rulecrawler.infer.draft.selectors import expressions, tried, widened
from rulecrawler.infer.fields.title import wordiness
from rulecrawler.infer.navigation.order import order_columns
from rulecrawler.infer.navigation.page_urls import guessed_paging
from rulecrawler.infer.navigation.pagers import has_pager, next_page_selector
from rulecrawler.infer.ranking.candidate import ListCandidate
from rulecrawler.infer.ranking.completion import further_blocks
from rulecrawler.infer.ranking.features import LIST
from rulecrawler.infer.ranking.rank import chance_of, is_a_list, is_worth_offering, ranked, repeats
from rulecrawler.infer.scoring import model, thresholds
from rulecrawler.infer.tables.analysis import PageAnalysis
from rulecrawler.infer.tables.xml_tables import are_bare_file_names

_QUOTED = 60  # characters
_A_FEW = 2

DRAFTS = 5
_HUGE, _DRAFTS_IF_HUGE = 25_000, 2  # elements; each draft is judged by reading the whole page again
_CANDIDATES = 10
_SCRIPTED_TITLE, _LEAST_SCRIPTED = 12, 3  # characters, links


def remarks(candidate: ListCandidate, found: Extraction, unread: list[str], strays: list[Item]) -> Iterator[str]:
    """`found` is what the real extractor reads with the candidate's rule, and `strays` what it should not."""
    yield from found.notes
    yield from _about_dates(candidate, found)
    if unread:
        yield (
            Phrase(
                "the rule leaves {0} unread that the page has in the list's own pattern, such as '{1}'; "
                "to follow them too, name one with --example",
                counted(len(unread), "link"),
                shortened(unread[0], _QUOTED),
            )
        )
    if strays:
        first = shortened(strays[0].title, _QUOTED)
        yield Phrase(
            "{0} may not belong to the list, such as '{1}'; see exclude_regex", counted(len(strays), "item"), first
        )
    if not candidate.analysis.is_html and are_bare_file_names(candidate.link.values):
        yield Phrase("the links are bare file names; if the files are in another folder, set prefix to it")
    if len(found.items) > _A_FEW and len({item.title for item in found.items}) == 1:
        yield Phrase("every item has the same title; if the page has a better one, name it with --example")


def _about_dates(candidate: ListCandidate, found: Extraction) -> Iterator[str]:
    date_column = candidate.date_column
    if not date_column:
        yield Phrase("the rows show no date, so the items will have none")
        return
    if date_column.is_assumed:
        yield Phrase("the dates could be read in another order; date_format follows the page's language, so check it")
    if date_column.column.is_shared:
        yield Phrase(
            "every item gets the one date above the list: '{0}'", shortened(max(date_column.column.values), _QUOTED)
        )
    if undated := sum(not item.date for item in found.items):
        yield Phrase("no date is read for {0}", counted(undated, "item"))


def unread_titles(candidate: ListCandidate, found: Extraction) -> list[str]:
    """The texts of the links that have the list's pattern, stand outside menus, and give no item."""
    analysis, outline = candidate.analysis, candidate.analysis.outline
    read = {item.url.partition("#")[0] for item in found.items}
    counts = Counter(shape_of(url) for url in read if leads_to_an_item(url))
    shapes = {shape for shape, count in counts.items() if count > thresholds.RARE * len(read)}
    rows, titles = set(candidate.rows), {item.title for item in found.items}
    unread: dict[str, Element] = {}
    end = outline.end(candidate.rows[-1]) if candidate.is_paged else len(outline.elements)  # a pager ends the list
    for link, url in takewhile(lambda pair: outline.order[pair[0]] < end, analysis.links.items()):
        url = url.partition("#")[0]
        if url not in read and shape_of(url) in shapes and leads_to_an_item(url) and outline.text(link) not in titles:
            unread.setdefault(url, link)
    repeated = Counter(map(outline.text, unread.values()))

    def is_missed(link: Element) -> bool:
        """Whether the link looks like an item. Inside a row, a short or recurring text such as "Summary" doesn't."""
        if analysis.places.of(link).margin not in (None, candidate.place.margin):
            return False
        text = outline.text(link)
        if rows.isdisjoint(link.iterancestors()):
            return is_document(analysis.links[link]) or wordiness(text) > thresholds.LEAST_WORDY
        return repeated[text] == 1 and wordiness(text) == 1

    missed = [outline.text(link) or url for url, link in unread.items() if is_missed(link)]
    return missed or [row.title for row in found.passed_over if row.title not in titles and wordiness(row.title) == 1]


@dataclass
class Draft:
    columns: dict[str, Any]  # of `rules`, all but crawl_url
    items: list[Item]
    next_url: str | None
    notes: list[str]
    fields: dict[str, Any] = field(default_factory=dict)  # the list's other columns, as `rules.fields` would have them
    has_pager: bool = False  # whether or not the columns follow it
    confidence: float = 1  # that all of it is right; 1 where a person has chosen the list
    reading: Reading | None = None  # what that is worked out from
    joins_boards: bool = False  # it reads several that have the same markup
    paging_guesses: list[dict[str, Any]] = field(default_factory=list)  # columns that a fetch has yet to confirm

    @property
    def is_unsure(self) -> bool:
        return self.confidence < model.WEIGHTS["cutoff"]


class Outcome(StrEnum):
    OFFERED = "offered"
    REPEATS = "repeats"  # another reading of a better candidate
    MENU = "menu"  # or too few links, or too unlike
    UNWRITABLE = "unwritable"  # no rule was found that reads it
    NOT_TRIED = "not tried"


class CandidateSummary(NamedTuple):
    """A group of like elements that was weighed as the page's list."""

    rows: str  # what they are, for people
    size: int
    first_title: str
    score: float
    signals: dict[str, float]
    fate: Outcome


@dataclass
class Drafts:
    lists: list[Draft] = field(default_factory=list)  # best first
    warnings: list[str] = field(default_factory=list)  # why not even the first is to be taken unasked
    candidates: list[CandidateSummary] = field(default_factory=list)  # best first


def draft_rules(page: Page, now: dt.datetime, budget: Budget, example: str | None = None) -> Drafts:
    """Raises RunFailure. `example` is a title that the list must have. `now` is in the rule's zone."""
    analysis = PageAnalysis(page, now, budget)
    shortlist = _Shortlist(DRAFTS if len(analysis.outline.elements) < _HUGE else _DRAFTS_IF_HUGE, bool(example))
    found = ranked(analysis, example)
    candidates = [_candidate(candidate, shortlist.consider(candidate)) for candidate in found]
    shown = [one for place, one in enumerate(candidates) if place < _CANDIDATES or one.fate == Outcome.OFFERED]
    result = Drafts(list(shortlist.drafts.values()), candidates=shown)
    best = next(iter(shortlist.drafts), None)
    if not best or not (example or is_a_list(best)):
        result.warnings = [Phrase("no list has a title like the example")] if example else why_no_list(analysis)
    for candidate, draft in shortlist.drafts.items():
        if draft.reading:
            read = {item.url for item in draft.items}
            if not example:
                chance, columns = chance_of(candidate, found, read), chance_of_columns(candidate)
                draft.reading = draft.reading._replace(chance=chance, columns=columns)
            draft.confidence = confidence(draft.reading)
    return result


class _Shortlist:
    """Takes the candidates best first, and writes a draft for each that is worth offering."""

    def __init__(self, most: int, has_example: bool) -> None:
        self.drafts: dict[ListCandidate, Draft] = {}
        self._most, self._has_example = most, has_example
        self._tries_left = 2 * most

    def consider(self, candidate: ListCandidate) -> Outcome:
        best = next(iter(self.drafts), candidate)
        if any(repeats(candidate, better) for better in self.drafts):
            return Outcome.REPEATS
        is_sure = candidate is best and is_a_list(candidate)
        if not (self._has_example or is_sure or is_worth_offering(candidate, best)):
            return Outcome.MENU
        if len(self.drafts) == self._most or not self._tries_left:
            return Outcome.NOT_TRIED
        self._tries_left -= 1
        try:
            draft = written(candidate, is_whole=not self.drafts)
        except RunFailure:
            if not self.drafts:  # a runner-up that is over a limit must not cost the user the best list
                raise
            draft = None
        if not draft:
            return Outcome.UNWRITABLE
        self.drafts[candidate] = draft
        return Outcome.OFFERED


def _candidate(candidate: ListCandidate, fate: Outcome) -> CandidateSummary:
    rows = candidate.table.row_expressions.get("item_selector", "markup in a script")
    if candidate.rows:
        row = candidate.rows[0]
        rows = " > ".join(".".join([e.tag, *e.get("class", "").split()[:1]]) for e in (row.getparent(), row))
    return CandidateSummary(
        rows, round(candidate.count), candidate.read()[0][0], candidate.score, LIST.signals(candidate), fate
    )


def written(candidate: ListCandidate, is_whole: bool = False) -> Draft | None:
    """None unless the real extractor reads what the candidate promised. `is_whole` takes in further blocks."""
    dated, deadline = with_deadline_as_field(candidate)
    columns: dict[str, Any] = dict(expressions(dated))
    if deadline:
        columns["fields"] = json.dumps(deadline, ensure_ascii=False)
    if selector := next_page_selector(candidate):
        columns["next_page_selector"] = selector
    found = tried(columns, candidate.analysis)
    if not found or len(candidate.addresses & {item.url for item in found.items}) * 2 < len(candidate.addresses):
        return None
    addresses = set(candidate.addresses)
    for other in further_blocks(candidate) if is_whole else ():
        if joined := _joined(columns, found, other):
            (columns, found), addresses = joined, addresses | other.addresses
    unread = unread_titles(candidate, found)
    app_name, info_area = names(candidate)
    named = {"app_name": app_name} | ({"info_area": info_area} if info_area else {})
    is_sampled = len(candidate.urls) < candidate.table.count
    strays = [] if is_sampled else [item for item in found.items if item.url not in addresses]
    notes = list(remarks(dated, found, unread, strays))
    draft = Draft(named | columns, found.items, found.next_url, notes, deadline | extra_fields(candidate))
    if deadline:
        notes.append(Phrase("the list's deadlines are saved as the field 'deadline', and not as the items' dates"))
    count = max(1, len(found.items))
    draft.reading = Reading(
        1,
        count - len(strays),
        len(unread) + len(strays),
        1 - len({(item.title, item.date) for item in found.items}) / count,
    )
    draft.joins_boards = candidate.joins_boards
    draft.has_pager = bool(selector) or has_pager(candidate)
    if not selector:
        draft.paging_guesses = guessed_paging(candidate, draft.has_pager)
    if draft.has_pager or draft.paging_guesses:
        draft.columns |= order_columns(candidate, found.items)
    return draft


def _joined(
    columns: dict[str, Any], found: Extraction, other: ListCandidate
) -> tuple[dict[str, Any], Extraction] | None:
    """A rule for both lists, if it reads each as its own rule does."""
    theirs = {"title_selector": "a", "url_selector": "a"} | expressions(other)
    wanted = {*(item[:3] for item in found.items), *other.read()}
    both, read = widened(columns, {name: [one] for name, one in theirs.items()}, wanted, other.analysis)
    days = {(item.title, item.url): item.date for item in read.items} if read else {}
    is_same = days.keys() == {item[:2] for item in wanted} and all(d in (None, days[t, u]) for t, u, d in wanted)
    return (both, read) if read and is_same else None


def why_no_list(analysis: PageAnalysis) -> list[str]:
    if analysis.xml is not None:
        return [Phrase("the page is XML, but no repeated element has both a title and a link")]
    if not analysis.is_html:
        return [
            Phrase(
                "the page is JSON, but no array of objects has both a title and an address; "
                "if the links are built from an id, give their pattern with --link, such as 'https://example.org/view?id={}'"
            )
        ]
    reasons = trial.about_page(analysis.page, analysis.budget)
    scripted = analysis.outline.select('a[href^="javascript:" i], a[href="#"][onclick], a[onclick]:not([href])')
    if sum(analysis.outline.size[link] >= _SCRIPTED_TITLE for link in scripted) >= _LEAST_SCRIPTED:
        reasons = [Phrase("the links are script calls: give their pattern with --link, with {} for the id")]
    reasons += [Phrase("the page names a feed, which can be added instead: {0}", url) for url in _feeds(analysis)][:1]
    return reasons or [Phrase("nothing on the page but menus repeats with a title and a link")]


def _feeds(analysis: PageAnalysis) -> Iterator[str]:
    links = analysis.outline.select('link[rel="alternate"][type*="rss"], link[rel="alternate"][type*="atom"]')
    return filter(None, (analysis.resolve(link.get("href", "")) for link in links))
