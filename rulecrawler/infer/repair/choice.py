"""Chooses a rule's repair among the ways to read today's page: one that is proved, or else the best guess."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.extract import Extraction
from rulecrawler.infer.draft.drafts import why_no_list
from rulecrawler.infer.draft.selectors import tried
from rulecrawler.infer.ranking.candidate import Listing
from rulecrawler.infer.repair import checks
from rulecrawler.infer.repair.candidates import by_promise, swallows, with_known_items
from rulecrawler.infer.repair.evaluation import Judge
from rulecrawler.infer.repair.evidence import Past
from rulecrawler.infer.repair.result import Ground, Repair
from rulecrawler.infer.repair.unmatched_rows import losses, widened
from rulecrawler.infer.tables.analysis import Survey
from rulecrawler.rules.rule import Rule

_DRAFTS_TRIED = 7


def repair_rule(old: Rule, page: Page, past: Past, now: dt.datetime, budget: Budget) -> Repair:
    """Raises RunFailure."""
    return best_repair(Judge(old, Survey(page, now.astimezone(old.timezone), budget), past))


def repair_on_route(rules: Sequence[Rule], page: Page, past: Past, now: dt.datetime, budget: Budget) -> Repair | None:
    """For a page that was reached in a new way, with the first of the rules that reads it. Raises RunFailure.

    It is judged as strictly as one that a search of the site has found.
    """
    survey = Survey(page, now.astimezone(rules[0].timezone), budget)
    judges = (Judge(rule, survey, past, label="") for rule in rules)
    return next((best_repair(judge) for judge in judges if judge.as_it_is), None)


def best_repair(judge: Judge) -> Repair:
    return _Choice(judge).best()


class _Choice:
    def __init__(self, judge: Judge) -> None:
        self._judge, self._identity = judge, judge.identity
        # A healthy rule may well read a side list, or a page of search results, on purpose.
        self._is_in_doubt = not judge.as_it_is or judge.past.is_degraded or judge.identity.was_sought

    def best(self) -> Repair:
        objection = self._identity.objection()
        if objection and (self._is_in_doubt or objection.ground == Ground.HOME_PAGE):
            return Repair(objections=[objection])
        draft = self._best_draft()
        if found := self._judge.as_it_is:
            return self._for_a_rule_that_reads(found, draft)
        if draft := self._worth_showing(draft):
            return draft
        return Repair(objections=[Ground.FAILURE.objection(message=why) for why in why_no_list(self._judge.survey)])

    def _best_draft(self) -> Repair | None:
        """The first that is proved, or else the most promising."""
        first = None
        for draft in islice(filter(None, self._drafts()), _DRAFTS_TRIED):
            if draft.is_proved:
                return draft
            first = first or draft
        return first

    def _drafts(self) -> Iterator[Repair | None]:
        """A list that fails its proof is no better for being joined with its neighbours."""
        refused: list[Listing] = []
        for listing in self._listings:
            if not any(swallows(listing, other) for other in refused) and (draft := self._judge.drafted(listing)):
                yield draft
                if draft.grounds.isdisjoint(checks.ONLY_A_PART):
                    refused.append(listing)
            if listing is self._listings[0]:
                yield self._widened()

    @cached_property
    def _listings(self) -> list[Listing]:
        judge = self._judge
        listings = list(with_known_items(judge.survey, judge.old, judge.memory, judge.unwanted))
        return by_promise(listings, judge.old, judge.past, judge.memory, judge.awaited)

    def _widened(self) -> Repair | None:
        judge = self._judge
        if not judge.as_it_is or not (row := widened(judge.old, judge.as_it_is, judge.awaited, judge.survey)):
            return None
        found = tried(row, judge.survey)
        return judge.judged(row, found, self._listing_of(judge.as_it_is)) if found else None

    def _listing_of(self, found: Extraction) -> Listing | None:
        """The one that is most nearly what was read."""
        urls = {item.url for item in found.items}
        sharing = [one for one in (*self._listings, *self._judge.lists[:1]) if one.addresses & urls]
        return min(sharing, key=lambda listing: len(listing.addresses ^ urls), default=None)

    @cached_property
    def _guess(self) -> Repair | None:
        """The page's main list, where that has no known item."""
        return self._judge.drafted(self._judge.rival) if self._judge.rival else None

    def _worth_showing(self, draft: Repair | None) -> Repair | None:
        """Where the known items are only in a side list, the page's main list is the better guess."""
        if not draft or Ground.NOTHING_KNOWN in draft.grounds:
            return self._guess
        return draft if draft.grounds.isdisjoint(checks.NOT_THE_MAIN_LIST) else self._guess or draft

    def _for_a_rule_that_reads(self, found: Extraction, draft: Repair | None) -> Repair:
        judge, identity = self._judge, self._identity
        kept = judge.judged(judge.old.row.given, found, self._listing_of(found))
        lost = list(losses(found, judge.past))
        if draft and draft.changes and self._improves(draft, kept, is_ailing=bool(lost) or judge.past.is_degraded):
            return draft
        if lost:
            is_better = self._guess and self._gains(self._guess, kept)
            return self._guess if self._guess and is_better else replace(kept, changes={}, objections=lost)
        if identity.was_sought:
            return kept
        if self._is_in_doubt and kept.objections and (identity.is_elsewhere or identity.is_renamed):
            return self._guess or replace(kept, changes={})
        reservations = kept.objections if identity.is_elsewhere else []
        return replace(kept, changes={}, is_needed=False, objections=[], reservations=reservations)

    def _improves(self, draft: Repair, kept: Repair, is_ailing: bool) -> bool:
        if not draft.is_proved and not (is_ailing and draft.grounds.isdisjoint(checks.NOT_THE_MAIN_LIST)):
            return False
        reads_a_side_list = self._is_in_doubt and not kept.grounds.isdisjoint(checks.NOT_THE_MAIN_LIST)
        if reads_a_side_list and draft.is_proved and len(draft.items) <= len(kept.items):
            return True
        if draft.recognised != kept.recognised:
            return draft.recognised > kept.recognised
        return is_ailing and self._gains(draft, kept)

    def _gains(self, draft: Repair, kept: Repair) -> bool:
        """Whether it has more rows, dates or values of fields, and no more rows than were missed."""
        if len(draft.items) > len(kept.items) + len(self._judge.awaited):
            return False
        return any(ours > theirs for ours, theirs in zip(_amounts(draft), _amounts(kept), strict=True))


def _amounts(repair: Repair) -> tuple[int, int, int]:
    values = (value for item in repair.items for value in (item.fields or {}).values())
    return len(repair.items), sum(bool(item.date) for item in repair.items), sum(map(bool, values))
