"""Tries ways to one list. Each try is a visit with fresh cookies, made just as a crawl would make it."""

import datetime as dt
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from rulecrawler.actions.discovery.sighting import Aim, Request, Sighting, drafts_for
from rulecrawler.core.environment import default_zone
from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.item import Item
from rulecrawler.core.page import Page
from rulecrawler.core.process.sandbox import bounded_async
from rulecrawler.extract import extract
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.navigation.pager import Pager, open_pager, open_tab
from rulecrawler.rules.request.source import Source, check_derived, source_of
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule

T = TypeVar("T")

MOST_VISITS = 20  # for one address, beside the first request and the browser's


class Read(NamedTuple):
    page: Page
    items: list[Item]


class Explorer:
    """`written` is the request as its owner wrote it. All others are worked out from pages."""

    def __init__(self, fetcher: Fetcher, now: dt.datetime, aim: Aim, written: Request) -> None:
        self.fetcher, self.aim, self._written = fetcher, aim, written
        self.zone = default_zone()
        self.now = now.astimezone(self.zone)
        self._visits_left = MOST_VISITS

    async def think(self, function: Callable[..., T], *args: Any) -> T:
        """Runs a function of `infer.discovery` within the limits on reading a page. Raises RunFailure."""
        return await bounded_async(function, *args, now=self.now)

    async def sight(self, request: Request) -> Sighting:
        page = None
        try:
            self._count_visit()
            async with open_tab(self.fetcher, self.checked_source(request)) as tab:
                page = await Pager(tab).first(self.now)
            return Sighting(request, page, await self.think(drafts_for, page, self.aim))
        except RunFailure as failure:
            return Sighting(request, page, failure=failure)

    async def read(self, columns: Request, pages: int) -> list[Read]:
        """What a rule reads on its first pages, as far as it gets."""
        read: list[Read] = []
        with suppress(RunFailure):
            self._count_visit()
            self.checked_source(columns)
            rule = Rule(RuleRow({"app_name": "Draft", **columns}), self.zone)
            async with open_pager(self.fetcher, rule) as pager:
                page = await pager.first(self.now)
                while True:
                    found = await bounded_async(extract, rule, page, self.now)
                    read.append(Read(page, found.items))
                    if len(read) == pages or found.is_empty or not pager.leads_on(found):
                        break
                    page = await pager.next(found)
        return read

    def checked_source(self, request: Request) -> Source:
        """Raises RunFailure."""
        source = source_of(request, self.zone)
        check_derived(source_of(self._written, self.zone), source)
        return source

    def _count_visit(self) -> None:
        if not self._visits_left:
            raise RunFailure(Status.BLOCKED, f"the {MOST_VISITS} visits that may go to one address are used up")
        self._visits_left -= 1
