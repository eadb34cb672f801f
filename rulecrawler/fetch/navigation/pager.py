"""Walks through the pages of one list. The caller reads each page, and decides how far to go."""

import datetime as dt
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from importlib.util import find_spec

from rulecrawler.core.errors import BadColumn, RunFailure, Status
from rulecrawler.core.page import Page
from rulecrawler.core.process.sandbox import sandboxed_async
from rulecrawler.core.text.display import one_line
from rulecrawler.extract import extract
from rulecrawler.extract.navigation.step_values import password_fields
from rulecrawler.extract.results import Extraction
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.navigation.steps import DoneStep, LoginRefused, Stepper
from rulecrawler.fetch.navigation.tab import PlainTab, Tab
from rulecrawler.fetch.scheduler import run_by_host
from rulecrawler.fetch.session import FetchRequest, FetchSession
from rulecrawler.rules.request.source import Source
from rulecrawler.rules.rule import Rule


class Pager:
    """Its requests share one session. `first` and `next` raise RunFailure. Without a rule, it knows of no rows."""

    def __init__(self, tab: Tab, rule: Rule | None = None) -> None:
        self.has_arrived = False  # at the list, so the session has whatever session that takes
        self._tab, self._rule, self._source = tab, rule, tab.session.source
        self._selector = rule.next_page_selector if rule else None
        self._stepper = Stepper(tab)
        self._barred_by: RunFailure | None = None
        self._moment = dt.datetime.now(dt.UTC)
        self._number = 0
        self._rendered_rows: object = None
        self._is_stuck = False  # a rendered page kept its rows when it was turned

    @property
    def takes_conditions(self) -> bool:
        """Whether a 304 for the first page would mean that the list is unchanged."""
        source = self._source
        return source.post_body is None and not (source.steps or source.render or self._tab.fetcher.is_cached)

    @property
    def guesses(self) -> bool:
        """Whether the next page is asked for with no sign that it exists, so that a 404 is just the list's end."""
        return self._source.is_numbered

    @property
    def login_column(self) -> str:
        """The column whose step has sent a password, or an empty text."""
        return self._stepper.login.column if self._stepper.login else ""

    @property
    def steps_done(self) -> list[DoneStep]:
        return self._stepper.done

    async def first(self, moment: dt.datetime, conditions: Mapping[str, str] | None = None) -> Page:
        """Starts a walk through the list as of that moment, which `{today:...}` stands for."""
        if self._barred_by:
            raise self._barred_by
        is_repeat = self._number > 0
        self._moment, self._number, self._is_stuck = moment, 1, False
        try:
            if not is_repeat:
                await self._stepper.do(self._source.steps_before, moment)
        except RunFailure as failure:
            self._barred_by = failure  # they may hold a password, so they are not done again
            raise
        try:
            await self._open(conditions)
            await self._stepper.do(self._source.steps_after, moment, is_repeat)
            page = await self._read(is_first=True)
        except RunFailure as failure:
            raise self._stepper.as_refusal(failure) from None
        if self._stepper.login and password_fields(page) and self._rule and not await self._rows(page):
            raise LoginRefused(self._stepper.login, f"{one_line(page.url, 200)} asks for a password")
        self.has_arrived = True
        return page

    def leads_on(self, found: Extraction) -> bool:
        """Whether there is a further page after the last one, of which `found` was read."""
        if self._source.is_numbered:
            return True
        return bool(self._selector) and not self._is_stuck and self._tab.can_turn(found)

    async def next(self, found: Extraction) -> Page:
        self._number += 1
        if self._source.is_numbered:
            await self._open()
        else:
            assert self._selector
            await self._tab.turn(self._selector, found)
        return await self._read(is_first=False)

    async def _open(self, conditions: Mapping[str, str] | None = None) -> None:
        address = self._source.address(self._number, self._moment, self._tab.session.values)
        await self._tab.open(FetchRequest(*address, headers=conditions or {}))

    async def _read(self, is_first: bool) -> Page:
        """A render waits for the rule's rows, and after a turn for other rows than before."""
        if not self._source.render or not self._rule:
            return await self._tab.read()
        old_rows = None if is_first else self._rendered_rows

        async def new_rows(page: Page) -> object:
            self._rendered_rows = await self._rows(page)
            return self._rendered_rows != old_rows and self._rendered_rows

        page = await self._tab.read(new_rows, is_patient=is_first)
        self._is_stuck = self._rendered_rows == old_rows
        if self._selector and not self._source.is_numbered:
            await self._tab.note_pager(self._selector)
        return page

    async def _rows(self, page: Page) -> list[tuple[str, str]]:
        try:
            found = await sandboxed_async(extract, self._rule, page, self._moment)
        except RunFailure as failure:
            if failure.status in (Status.AREA_NOT_FOUND, Status.NO_ITEMS):
                return []
            raise
        return [(item.identity, item.title) for item in (*found.items, *found.filtered)]


@asynccontextmanager
async def open_tab(fetcher: Fetcher, source: Source) -> AsyncIterator[Tab]:
    """A tab of the kind that the source asks for. Raises RunFailure."""
    if not source.render:
        yield PlainTab(fetcher, FetchSession(source))
        return
    if not find_spec("playwright"):
        raise BadColumn("render", "it needs Playwright and Chromium; in the project's folder: pip install '.[browser]'")
    from rulecrawler.fetch.browser.tab import open_browser_tab

    async with open_browser_tab(fetcher, FetchSession(source)) as tab:
        yield tab


@asynccontextmanager
async def open_pager(fetcher: Fetcher, rule: Rule) -> AsyncIterator[Pager]:
    """Raises RunFailure, with status `bad_rule` if a secret is not set or there is no browser to render with."""
    async with open_tab(fetcher, rule.source) as tab:
        pager = Pager(tab, rule)
        try:
            yield pager
        finally:
            if pager.has_arrived and rule.reads_articles and (rule.source.steps or rule.source.render):
                fetcher.sessions[rule.id] = tab.session


async def first_pages(fetcher: Fetcher, sources: Sequence[Source], now: dt.datetime) -> list[Page | RunFailure]:
    """The first page of each, after its steps, or why it could not be had."""
    pages: dict[int, Page | RunFailure] = {}
    host_queues = defaultdict(list)
    for place, source in enumerate(sources):
        host_queues[source.host].append(place)

    async def fetch(place: int) -> None:
        try:
            async with open_tab(fetcher, sources[place]) as tab:
                pages[place] = await Pager(tab).first(now)
        except RunFailure as failure:
            pages[place] = failure

    for put_off in await run_by_host(fetcher, host_queues, fetch):
        await fetch(put_off)  # it fails at once, and says until when
    return [pages[place] for place in range(len(sources))]
