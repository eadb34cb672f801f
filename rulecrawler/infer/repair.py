"""Drafts new expressions for a rule from today's page, and proves them against what the rule read before."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

from rulecrawler.core.budget import Budget
from rulecrawler.core.item import Item
from rulecrawler.core.page import Page
from rulecrawler.core.text import clean
from rulecrawler.extract import Extraction
from rulecrawler.extract.trees import Element
from rulecrawler.infer import proof
from rulecrawler.infer.drafting import GROUPS_STUDIED, is_a_list, ranked, why_no_list
from rulecrawler.infer.listing import Listing
from rulecrawler.infer.memory import Evidence, Memory
from rulecrawler.infer.paging import next_page_selector
from rulecrawler.infer.recall import recall
from rulecrawler.infer.survey import Survey
from rulecrawler.infer.writing import expressions, tried
from rulecrawler.rules.columns import COLUMNS, DRAFTED
from rulecrawler.rules.rule import Rule

_DRAFTS_TRIED = 6


@dataclass
class Repair:
    changes: dict[str, Any] = field(default_factory=dict)  # columns of `rules`; empty if there is no proposal
    items: list[Item] = field(default_factory=list)
    evidence: Evidence | None = None
    objections: list[str] = field(default_factory=list)  # why it is not proved, or why there is no proposal
    is_needed: bool = True

    @property
    def is_proved(self) -> bool:
        return bool(self.changes) and not self.objections


@dataclass
class Past:
    row: Mapping[str, Any]  # of `rules`, even if its expressions can't be run
    items: Sequence[Item]  # that the rule has listed
    usual: float | None = None  # the number of items on its first page
    is_degraded: bool = False


def repair_rule(old: Rule, page: Page, past: Past, now: dt.datetime, budget: Budget) -> Repair:
    """Raises RunFailure."""
    return _Case(old, Survey(page, now.astimezone(old.timezone), budget), past).best_repair()


class _Case:
    def __init__(self, old: Rule, survey: Survey, past: Past) -> None:
        self.old, self.survey, self.past = old, survey, past
        self.memory = Memory(past.items, old.ignore_params, survey.page.url)
        self.links = {a: survey.resolve(a.get("href")) for a in survey.outline.select("a[href]")}
        self.links_on_page = {self.memory.key(url) for url in self.links.values()}

    def best_repair(self) -> Repair:
        as_it_is = tried(self.old.row.given, self.survey)
        if not as_it_is and (reason := proof.stand_in(self.survey)):
            return Repair(objections=[reason])
        listings = self._by_promise(list(self._with_known_items()))
        repairs = list(islice(self._until_proved(listings), _DRAFTS_TRIED))
        best = next((repair for repair in repairs if repair.is_proved), repairs[0] if repairs else None)
        if as_it_is and not (best and self._improves(best, as_it_is)):
            return Repair(items=as_it_is.items, evidence=self._evidence(as_it_is), is_needed=False)
        if best and best.evidence and best.evidence.recognised + best.evidence.differing:
            return best
        return (self.rival and self._repair(self.rival)) or Repair(objections=why_no_list(self.survey))

    def _until_proved(self, listings: list[Listing]) -> Iterator[Repair]:
        for repair in filter(None, map(self._repair, listings)):
            yield repair
            if repair.is_proved:
                return

    def _with_known_items(self) -> Iterator[Listing]:
        outline, memory = self.survey.outline, self.memory
        marked = [a for a, url in self.links.items() if memory.at(url) or memory.titled(clean(a.get("title", "")))]
        marked += [e for e in outline.elements if 0 < outline.size[e] < 400 and memory.titled(outline.text(e))]
        around: set[Element] = set()
        for element in marked:
            while element is not None and element not in around:
                around.add(element)
                element = element.getparent()
        groups = self.survey.groups(loosely=True)
        holding = sorted((g for g in groups if not around.isdisjoint(g)), key=lambda g: -sum(r in around for r in g))
        chosen = dict.fromkeys([*holding[:GROUPS_STUDIED], *groups[:5]])
        tables = [self.survey.table(group, around.__contains__) for group in chosen]
        for table in (*tables, *self.survey.data_tables()):
            if listing := recall(table, self.survey, self.old, memory):
                yield listing

    def _by_promise(self, listings: list[Listing]) -> list[Listing]:
        """Of those that find nearly the most known items, first the one that is most like the list of old."""
        evidence = {listing: self.memory.compare(listing.read(), self.links_on_page) for listing in listings}
        there = sum(self.memory.key(item.url) in self.links_on_page for item in self.past.items)
        found = {  # a long list is judged by a sample, but has no more known items than the page has
            listing: min(e.recognised * listing.count / len(listing.addresses), max(there, e.recognised + 5 * e.moved))
            for listing, e in evidence.items()
        }
        most, usual = max(found.values(), default=0), self.past.usual

        def rank(listing: Listing) -> tuple[float, ...]:
            size = abs(listing.count - usual) if usual and not self.old.include_regex else 0
            shortfall = 0 if found[listing] >= 0.85 * most else most - found[listing]
            return shortfall, evidence[listing].among_known, size, -found[listing], -listing.score

        return sorted(listings, key=rank)

    @cached_property
    def rival(self) -> Listing | None:
        """The page's main list, if it has no known item."""
        best = next(filter(is_a_list, ranked(self.survey)), None)
        is_known = best and any(self.memory.at(url) or self.memory.titled(title) for title, url, _ in best.read())
        return None if is_known else best

    def _repair(self, listing: Listing) -> Repair | None:
        old = self.old.row.given
        written: dict[str, Any] = dict(expressions(listing))
        if old.get("whole_match") and any(written.get(name, 0) == old.get(name) for name in DRAFTED if "regex" in name):
            written["whole_match"] = True
        row = {name: value for name, value in old.items() if name not in DRAFTED} | written
        found = tried(row, self.survey)
        if found and self.old.next_page_selector and not found.next_url and (selector := next_page_selector(listing)):
            row["next_page_selector"] = selector
        if not found:
            return None
        evidence = self._evidence(found)
        usual = self.past.usual and self.past.usual - len(found.filtered)
        source = " ".join(str(old.get(name, "")) for name in DRAFTED)
        objections = list(proof.objections(listing, evidence, len(self.past.items), usual, self.rival, source))
        strays = {item.url for item in found.items} - listing.addresses
        if len(listing.urls) == listing.table.count and strays:
            objections.append("no selector was found that takes the list's rows and nothing else")
        new = {name: row.get(name, COLUMNS[name].default) for name in (*DRAFTED, "next_page_selector")}
        changes = {name: value for name, value in new.items() if (value or None) != (self.past.row.get(name) or None)}
        return Repair(changes, found.items, evidence, objections)

    def _evidence(self, found: Extraction) -> Evidence:
        return self.memory.compare([(item.title, item.url, item.date) for item in found.items], self.links_on_page)

    def _improves(self, repair: Repair, as_it_is: Extraction) -> bool:
        """For a rule that still reads something."""
        before, after = self._evidence(as_it_is), repair.evidence
        assert after
        if after.recognised != before.recognised:
            return after.recognised > before.recognised
        dated, dated_before = (sum(bool(item.date) for item in items) for items in (repair.items, as_it_is.items))
        return self.past.is_degraded and (after.total > before.total or dated > dated_before)
