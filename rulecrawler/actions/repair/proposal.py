"""Works out the repair of one rule, for `repair`, the console and auto-repair alike. It saves nothing."""

import datetime as dt
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rulecrawler.actions.repair.case import Case
from rulecrawler.actions.repair.later_pages import leads_on, proved_further
from rulecrawler.actions.repair.relocation import SiteSearch
from rulecrawler.actions.repair.route import Route, other_route
from rulecrawler.core.causes import Cause, RepairKind, Trait, has_trait
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.page import Page
from rulecrawler.core.process.sandbox import sandboxed_async
from rulecrawler.extract import extract
from rulecrawler.fetch.errors import HttpError
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.navigation.pager import open_pager
from rulecrawler.infer.repair.choice import repair_on_route, repair_rule
from rulecrawler.infer.repair.result import ObjectionCode, Repair
from rulecrawler.rules.request.redirects import after_redirects
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule

# The limit is 40. The rest is for the rule's own page, before the search and after it, and for robots.txt.
_REQUESTS = 32
# Of those, for another way to the same page. Behind a redirect the list has more likely moved, so the search gets most.
_FOR_A_ROUTE, _FOR_A_ROUTE_IF_REDIRECTED = 24, 8
_REFUSALS = (400, 401, 403, 412, 521)
_LEFT_TO_A_PERSON = frozenset({ObjectionCode.CLICKS, ObjectionCode.UNDONE})
# With only these against it, the list is on its page, and a search of the site would be in vain.
_OF_THE_READING = frozenset(
    {
        ObjectionCode.DIFFERING,
        ObjectionCode.STRAYS,
        ObjectionCode.LEFT_OUT,
        ObjectionCode.OTHER_LIST,
        ObjectionCode.DATES_LOST,
        ObjectionCode.ROWS_LOST,
        ObjectionCode.FIELDS_LOST,
    }
)


async def propose(fetcher: Fetcher, case: Case, now: dt.datetime) -> Repair:
    """Never raises RunFailure: what went wrong is among the objections."""
    try:
        return await _Attempt(fetcher, case, now).best_repair()
    except RunFailure as failure:
        return _failed(failure)


class _Attempt:
    def __init__(self, fetcher: Fetcher, case: Case, now: dt.datetime) -> None:
        self._fetcher, self._case, self._now = fetcher, case, now
        self._rule, self._known_items = case.rule(), case.known_items
        self._requests_left = _REQUESTS

    async def best_repair(self) -> Repair:
        try:
            page = await self._first_page(self._rule)
        except RunFailure as failure:
            if failure.cause != Cause.GONE:
                return await self._for_a_refusal(failure)
            return await self._or_elsewhere(_failed(failure), [])
        repair = await sandboxed_async(repair_rule, self._rule, page, self._known_items, self._now)
        if not repair.is_needed:
            return await self._for_a_sound_reading(repair, page)
        repair = await proved_further(
            self._fetcher, repair, self._known_items, self._now, self._rule.timezone, is_elsewhere=bool(page.hops)
        )
        if repair.is_proved:
            return await self._unless_undone(repair, page)
        if repair.codes <= _OF_THE_READING:
            return repair
        rerouted = await self._rerouted(page)
        if rerouted and rerouted.codes <= _LEFT_TO_A_PERSON:
            return rerouted
        return await self._or_elsewhere(rerouted if rerouted and not repair.changes else repair, [page.url])

    async def _for_a_refusal(self, failure: RunFailure) -> Repair:
        """Repairs a rule that gets an HTTP refusal: the site may now need a session, or a cookie from a script."""
        if isinstance(failure, HttpError) and failure.page.status in _REFUSALS:
            return await self._rerouted(failure.page) or _failed(failure)
        return _failed(failure, ObjectionCode.NO_PAGE)

    async def _rerouted(self, page: Page) -> Repair | None:
        """Repairs a rule whose page now has a form before its list, or gets the list from a script."""
        route = await self._other_route(_FOR_A_ROUTE_IF_REDIRECTED if page.hops else _FOR_A_ROUTE)
        is_beside_the_point = route and page.hops and route.changes.keys() & {"crawl_url", "render"}
        if not route or route.only_pages or is_beside_the_point:  # a script's list on some other page is not ours
            return None
        return await self._on_route(route)

    async def _other_route(self, most_requests: int) -> Route | None:
        fetcher = self._fetcher.limited(most_requests)
        route = await other_route(fetcher, self._rule, self._now)
        self._requests_left -= most_requests - fetcher.requests_left
        return route

    async def _on_route(self, route: Route) -> Repair | None:
        rules = [self._edited(route.changes), self._edited(route.changes | route.expressions)]
        repair = await sandboxed_async(repair_on_route, rules, route.page, self._known_items, self._now)
        if not repair or not repair.changes:
            return None
        repair = await proved_further(self._fetcher, repair, self._known_items, self._now, self._rule.timezone, True)
        if route.adds_a_click and not self._case.may_click:
            repair.objections.append(ObjectionCode.CLICKS.objection())
        return await self._unless_undone(replace(repair, remedy=RepairKind.ROUTE))

    async def _first_page(self, rule: Rule) -> Page:
        async with open_pager(self._fetcher, rule) as pager:
            return await pager.first(self._now)

    async def _for_a_sound_reading(self, sound: Repair, page: Page) -> Repair:
        """Repairs a rule that reads its page well, but lacks paging or has an outdated address."""
        if has_trait(self._case.cause, Trait.LACKS_PAGES) and (sound.paging or not self._rule.is_paged):
            return await self._with_paging(sound)
        if self._case.is_stale:
            found = await self._or_elsewhere(sound, [page.url])
            return found if found.changes else sound
        moved = after_redirects(self._rule, page.hops, page.url)
        return await self._at_new_address(sound, moved) if moved and self._case.may_follow_redirects else sound

    async def _with_paging(self, sound: Repair) -> Repair:
        lacking = replace(sound, is_needed=True, objections=[ObjectionCode.NO_PAGER.objection()])
        route = None if sound.paging else await self._other_route(_FOR_A_ROUTE)
        if route and not route.only_pages:
            return await self._on_route(route) or lacking
        if not (paging := route.changes if route else sound.paging):
            return lacking
        is_proved = await leads_on(self._fetcher, self._edited(paging), self._known_items, self._now)
        paged = replace(lacking, changes=paging, remedy=RepairKind.PAGING)
        return await self._unless_undone(replace(paged, objections=[])) if is_proved else paged

    async def _at_new_address(self, sound: Repair, changes: dict[str, str]) -> Repair:
        """The new address must give the same items when it is asked for directly."""
        rule = self._edited(changes)
        moved = replace(sound, is_needed=True, changes=changes, remedy=RepairKind.REDIRECT)
        moved.objections = list(sound.reservations)
        if not await _reads_alike(rule, await self._first_page(rule), sound, self._now):
            moved.objections.append(ObjectionCode.OTHER_ITEMS.objection())
        return await self._unless_undone(moved)

    async def _or_elsewhere(self, here: Repair, seen: list[str]) -> Repair:
        if not self._case.may_search or not self._known_items.items:
            return here
        seen = [*seen, self._rule.source.address(1, self._now).url]
        fetcher = self._fetcher.limited(self._requests_left, self._rule.source.host)
        search = SiteSearch(fetcher, self._rule, self._known_items, self._now, seen, is_stale=not here.is_needed)
        found = replace(await search.run(), remedy=RepairKind.RELOCATION)
        if found.is_proved or (found.changes and not here.changes):
            return await self._unless_undone(found)
        return (
            here if here.changes or not here.is_needed else replace(here, objections=here.objections + found.objections)
        )

    async def _unless_undone(self, repair: Repair, page: Page | None = None) -> Repair:
        for version in self._case.undone:
            if await self._repeats(repair, version, page):
                repair.objections.append(ObjectionCode.UNDONE.objection())
                break
        return repair

    async def _repeats(self, repair: Repair, version: Mapping[str, Any], page: Page | None) -> bool:
        """Whether the repair repeats an undone version: the same address, or expressions that read the same items."""
        undone = RuleRow(version)
        if "crawl_url" in repair.changes:
            return bool(undone["crawl_url"] == repair.changes["crawl_url"])
        if page is None:
            return all(undone[name] == value for name, value in repair.changes.items())
        with suppress(RunFailure):
            return await _reads_alike(Rule(undone, self._rule.timezone), page, repair, self._now)
        return False

    def _edited(self, changes: Mapping[str, Any]) -> Rule:
        return Rule(self._rule.row.edited(changes), self._rule.timezone)


async def _reads_alike(rule: Rule, page: Page, repair: Repair, now: dt.datetime) -> bool:
    """Whether the rule reads three quarters of the repair's items. The list may change between two requests."""
    found = await sandboxed_async(extract, rule, page, now)
    expected = {(item.title, item.date) for item in repair.items}
    missing = expected - {(item.title, item.date) for item in found.items}
    return len(missing) * 4 <= len(expected)


def _failed(failure: RunFailure, code: ObjectionCode = ObjectionCode.FAILURE) -> Repair:
    return Repair(objections=[code.objection(message=f"{failure.status}: {failure}")])
