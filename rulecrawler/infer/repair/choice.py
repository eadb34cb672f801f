"""Chooses a rule's repair among the ways to read today's page: one that is proved, or else the best guess."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.extract.results import Extraction
from rulecrawler.infer.draft.drafts import why_no_list
from rulecrawler.infer.draft.selectors import tried
from rulecrawler.infer.ranking.candidate import ListCandidate
from rulecrawler.infer.repair import checks
from rulecrawler.infer.repair.candidates import by_priority, swallows, with_known_items
from rulecrawler.infer.repair.evaluation import Evaluator
from rulecrawler.infer.repair.evidence import KnownItems
from rulecrawler.infer.repair.result import ObjectionCode, Repair
from rulecrawler.infer.repair.unmatched_rows import losses, with_rows_titled
from rulecrawler.infer.tables.analysis import PageAnalysis
from rulecrawler.rules.rule import Rule

_DRAFTS_TRIED = 7


def repair_rule(old: Rule, page: Page, known_items: KnownItems, now: dt.datetime, budget: Budget) -> Repair:
    """Raises RunFailure."""
    return best_repair(Evaluator(old, PageAnalysis(page, now.astimezone(old.timezone), budget), known_items))


def repair_on_route(
    rules: Sequence[Rule], page: Page, known_items: KnownItems, now: dt.datetime, budget: Budget
) -> Repair | None:
    """For a page that was reached in a new way, with the first of the rules that reads it. Raises RunFailure.

    It is judged as strictly as one that a search of the site has found.
    """
    analysis = PageAnalysis(page, now.astimezone(rules[0].timezone), budget)
    judges = (Evaluator(rule, analysis, known_items, label="") for rule in rules)
    return next((best_repair(evaluator) for evaluator in judges if evaluator.as_it_is), None)


def best_repair(evaluator: Evaluator) -> Repair:
    return _Choice(evaluator).best()


class _Choice:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator, self._identity = evaluator, evaluator.identity
        # A healthy rule may well read a side list, or a page of search results, on purpose.
        self._is_in_doubt = not evaluator.as_it_is or evaluator.known_items.is_degraded or evaluator.identity.was_sought

    def best(self) -> Repair:
        objection = self._identity.objection()
        if objection and (self._is_in_doubt or objection.code == ObjectionCode.HOME_PAGE):
            return Repair(objections=[objection])
        draft = self._best_draft()
        if found := self._evaluator.as_it_is:
            return self._for_a_rule_that_reads(found, draft)
        if draft := self._worth_showing(draft):
            return draft
        return Repair(
            objections=[ObjectionCode.FAILURE.objection(message=why) for why in why_no_list(self._evaluator.analysis)]
        )

    def _best_draft(self) -> Repair | None:
        """The first that is proved, or else the most promising."""
        first = None
        for draft in islice(filter(None, self._drafts()), _DRAFTS_TRIED):
            if draft.is_proved:
                return draft
            first = first or draft
        return first

    def _drafts(self) -> Iterator[Repair | None]:
        """A draft for each candidate, but none for one that only joins a refused list with its neighbours."""
        refused: list[ListCandidate] = []
        for candidate in self._candidates_found:
            if not any(swallows(candidate, other) for other in refused) and (
                draft := self._evaluator.drafted(candidate)
            ):
                yield draft
                if draft.codes.isdisjoint(checks.ONLY_A_PART):
                    refused.append(candidate)
            if candidate is self._candidates_found[0]:
                yield self._widened()

    @cached_property
    def _candidates_found(self) -> list[ListCandidate]:
        evaluator = self._evaluator
        candidates = list(with_known_items(evaluator.analysis, evaluator.old, evaluator.index, evaluator.unwanted))
        return by_priority(candidates, evaluator.old, evaluator.known_items, evaluator.index, evaluator.awaited)

    def _widened(self) -> Repair | None:
        evaluator = self._evaluator
        if not evaluator.as_it_is or not (
            row := with_rows_titled(evaluator.awaited, evaluator.old, evaluator.as_it_is, evaluator.analysis)
        ):
            return None
        found = tried(row, evaluator.analysis)
        return evaluator.judged(row, found, self._candidate_of(evaluator.as_it_is)) if found else None

    def _candidate_of(self, found: Extraction) -> ListCandidate | None:
        """The one that is most nearly what was read."""
        urls = {item.url for item in found.items}
        sharing = [one for one in (*self._candidates_found, *self._evaluator.lists[:1]) if one.addresses & urls]
        return min(sharing, key=lambda candidate: len(candidate.addresses ^ urls), default=None)

    @cached_property
    def _guess(self) -> Repair | None:
        """The page's main list, where that has no known item."""
        return self._evaluator.drafted(self._evaluator.rival) if self._evaluator.rival else None

    def _worth_showing(self, draft: Repair | None) -> Repair | None:
        """Where the known items are only in a side list, the page's main list is the better guess."""
        if not draft or ObjectionCode.NOTHING_KNOWN in draft.codes:
            return self._guess
        return draft if draft.codes.isdisjoint(checks.NOT_THE_MAIN_LIST) else self._guess or draft

    def _for_a_rule_that_reads(self, found: Extraction, draft: Repair | None) -> Repair:
        evaluator, identity = self._evaluator, self._identity
        kept = evaluator.judged(evaluator.old.row.given, found, self._candidate_of(found))
        lost = list(losses(found, evaluator.known_items))
        if (
            draft
            and draft.changes
            and self._improves(draft, kept, is_unhealthy=bool(lost) or evaluator.known_items.is_degraded)
        ):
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

    def _improves(self, draft: Repair, kept: Repair, is_unhealthy: bool) -> bool:
        if not draft.is_proved and not (is_unhealthy and draft.codes.isdisjoint(checks.NOT_THE_MAIN_LIST)):
            return False
        reads_a_side_list = self._is_in_doubt and not kept.codes.isdisjoint(checks.NOT_THE_MAIN_LIST)
        if reads_a_side_list and draft.is_proved and len(draft.items) <= len(kept.items):
            return True
        if draft.recognised != kept.recognised:
            return draft.recognised > kept.recognised
        return is_unhealthy and self._gains(draft, kept)

    def _gains(self, draft: Repair, kept: Repair) -> bool:
        """Whether it has more rows, dates or values of fields, and no more rows than were missed."""
        if len(draft.items) > len(kept.items) + len(self._evaluator.awaited):
            return False
        return any(ours > theirs for ours, theirs in zip(_amounts(draft), _amounts(kept), strict=True))


def _amounts(repair: Repair) -> tuple[int, int, int]:
    values = (value for item in repair.items for value in (item.fields or {}).values())
    return len(repair.items), sum(bool(item.date) for item in repair.items), sum(map(bool, values))
