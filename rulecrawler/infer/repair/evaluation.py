"""Writes out each way to read a page as a rule, and judges what the real extractor reads with it."""

import datetime as dt
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from rulecrawler.core.urls.patterns import link_shape
from rulecrawler.extract.results import Extraction
from rulecrawler.infer.draft.selectors import expressions, tried
from rulecrawler.infer.navigation.pagers import next_page_selector
from rulecrawler.infer.ranking.candidate import ListCandidate
from rulecrawler.infer.ranking.rank import is_a_list, may_be_a_list, ranked
from rulecrawler.infer.repair import checks
from rulecrawler.infer.repair.evidence import KnownItems, RowIndex, as_read, is_newer
from rulecrawler.infer.repair.extra_fields import carry_fields
from rulecrawler.infer.repair.page_identity import ListPosition, PageIdentity, names_an_archive
from rulecrawler.infer.repair.result import Objection, ObjectionCode, Repair
from rulecrawler.infer.repair.unmatched_rows import missed_titles, of_another_list, unmatched_items
from rulecrawler.infer.tables.analysis import PageAnalysis
from rulecrawler.rules.columns import COLUMNS, DRAFTED
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule


class Evaluator:
    """One rule on one page. In a search of the site, `old` has that page's address, and `label` the link's text."""

    def __init__(self, old: Rule, analysis: PageAnalysis, known_items: KnownItems, label: str | None = None) -> None:
        self.old, self.analysis, self.known_items = old, analysis, known_items
        self.identity = PageIdentity(analysis, known_items, label)
        links = (analysis.resolve(link.get("href")) for link in analysis.outline.select("a[href]"))
        self.index = RowIndex(known_items, old.ignore_params, analysis.page.url, links)

    @cached_property
    def as_it_is(self) -> Extraction | None:
        """What the old expressions read, if anything."""
        return tried(self.old.row.given, self.analysis)

    @cached_property
    def awaited(self) -> set[str]:
        """The titles of the rows that they miss."""
        return missed_titles(self.as_it_is, self.known_items) if self.as_it_is else set()

    @cached_property
    def unwanted(self) -> set[str]:
        """The titles of the rows that they leave out on purpose."""
        return {row.title for row in self.as_it_is.passed_over} - self.awaited if self.as_it_is else set()

    @cached_property
    def _candidates(self) -> list[ListCandidate]:
        return ranked(self.analysis)

    @cached_property
    def lists(self) -> list[ListCandidate]:
        """All that look like lists, the page's main one first."""
        return list(filter(is_a_list, self._candidates))

    @cached_property
    def rival(self) -> ListCandidate | None:
        """The page's main list, if it has no known item."""
        read = self.lists[0].read() if self.lists else []
        is_known = any(self.index.at(url) or self.index.titled(title) for title, url, _ in read)
        return None if is_known else next(iter(self.lists), None)

    def drafted(self, candidate: ListCandidate) -> Repair | None:
        """The rule with new expressions for this candidate. None if they read nothing."""
        old = self.old.row.given
        written: dict[str, Any] = dict(expressions(candidate))
        keeps_a_regex = any(written.get(name, 0) == old.get(name) for name in DRAFTED if "regex" in name)
        if old.get("whole_match") and keeps_a_regex:
            written["whole_match"] = True
        row = {name: value for name, value in old.items() if name not in DRAFTED} | written
        row["fields"], lost_fields = carry_fields(self.old, row, candidate, self.index)
        if not (found := tried(row, self.analysis)):
            return None
        draft = self.judged(row, found, candidate)
        draft.lost_fields = lost_fields
        is_seen_whole = len(candidate.urls) == candidate.table.count
        if is_seen_whole and {item.url for item in draft.items} - candidate.addresses:
            draft.objections.append(ObjectionCode.STRAYS.objection())
        return draft

    def judged(self, row: dict[str, Any], found: Extraction, candidate: ListCandidate | None) -> Repair:
        """`found` is what this row of `rules` reads, and `candidate` the list that it reads that from."""
        is_dateless = not self.as_it_is and candidate is not None and _shows_no_dates(candidate)
        evidence = self.index.compare(as_read(found.items), self.awaited, is_dateless)
        repair = Repair(items=found.items, evidence=evidence)
        repair.objections += checks.about_items(evidence, self.known_items, self.identity.is_elsewhere)
        repair.objections += self._about_rows(found)
        if candidate:
            self._judge_place(repair, candidate, size=evidence.total + len(found.filtered))
            repair.paging = self._paging(candidate, found)
        paging = repair.paging if _had_paging(self.known_items.row) else {}
        repair.changes = _changes_between(self.known_items.row, row | paging)
        return repair

    def _about_rows(self, found: Extraction) -> Iterator[Objection]:
        """What a repair passes over counts from then on as left out on purpose, so it must not be anything new."""
        missed = self.awaited & {*(row.title for row in found.passed_over), *(link.title for link in found.outside)}
        if self.known_items.left_out == set():
            missed |= unmatched_items(found, self.analysis)
        if missed:
            yield ObjectionCode.ROWS_LOST.objection(count=len(missed))
        titles = {item.title for item in found.items}
        if titles & self.unwanted:
            yield ObjectionCode.LEFT_OUT.objection()
        if self.as_it_is and of_another_list(titles & self.awaited, self.as_it_is, self.analysis):
            yield ObjectionCode.OTHER_LIST.objection()

    def _judge_place(self, repair: Repair, candidate: ListCandidate, size: int) -> None:
        others = filter(may_be_a_list, self._candidates)
        is_portal = any(other.dated and other.addresses.isdisjoint(candidate.addresses) for other in others)
        if objection := checks.about_place(candidate, self.identity, self.known_items, size, self.rival, is_portal):
            repair.objections.append(objection)
        if title := self._newer_title(repair):
            repair.objections.append(ObjectionCode.NEWER_ROWS.objection(title=title[:80]))
        has_news = repair.evidence and repair.evidence.unknown
        if self.identity.is_elsewhere and not has_news and names_an_archive(self.identity):
            repair.objections.append(ObjectionCode.ARCHIVE.objection())
        if candidate.rows:
            position = ListPosition(candidate, self.identity)
            repair.is_paged, repair.has_link_to_more = position.is_paged, position.has_link_to_more

    def _newer_title(self, repair: Repair) -> str | None:
        """Of an unknown row that the draft leaves unread, and that is newer than all it reads: see `is_newer`."""
        read = {item.url for item in repair.items}
        shapes = {link_shape(item.url) for item in (*repair.items, *self.known_items.last_read)}
        has_news = repair.evidence and repair.evidence.unknown
        outline = self.analysis.outline
        for link in outline.select("a[href]"):
            url, title = self.analysis.resolve(link.get("href")), outline.text(link)
            if url in read or link_shape(url) not in shapes or self.index.at(url) or title in self.unwanted:
                continue
            place = self.analysis.places.of(link)
            if (
                title
                and not (has_news or place.margin or place.hidden)
                and is_newer(url, self._day_of(url), repair.items)
            ):
                return title
        return None

    def _day_of(self, url: str) -> dt.date | None:
        return next((day for one in self.lists for _, link, day in one.read() if link == url and day), None)

    def _paging(self, candidate: ListCandidate, found: Extraction) -> dict[str, Any]:
        if found.next_url or found.next_click or self.old.source.is_numbered:
            return {}
        selector = next_page_selector(candidate)
        return (
            _changes_between(self.old.row.given, {**self.old.row.given, "next_page_selector": selector})
            if selector
            else {}
        )


def _changes_between(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    old, new = RuleRow(before), RuleRow(after)
    return {name: new[name] for name in COLUMNS if new[name] != old[name]}


def _had_paging(row: Mapping[str, Any]) -> bool:
    is_numbered = "{page}" in f"{row['crawl_url']}{row.get('post_body')}"
    return bool(is_numbered or row.get("next_page_selector") or row.get("next_page_url"))


def _shows_no_dates(candidate: ListCandidate) -> bool:
    if not candidate.rows or candidate.date_column:
        return False
    return sum(row in candidate.analysis.outline.dated for row in candidate.rows) * 2 < len(candidate.rows)
