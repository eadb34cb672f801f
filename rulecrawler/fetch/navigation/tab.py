"""A tab holds the page that steps and pagers work on. A plain one fetches; `fetch.browser` has one that renders."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.page import Page
from rulecrawler.core.process.sandbox import sandboxed_async
from rulecrawler.expressions.selectors import Selector
from rulecrawler.extract.navigation.clicks import click
from rulecrawler.extract.navigation.forms import Target
from rulecrawler.extract.results import Extraction
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.session import FetchRequest, FetchSession
from rulecrawler.rules.request.steps import Fill

# Gives what is waited for, or something false while the page lacks it.
Probe = Callable[[Page], Awaitable[object]]


class Tab(ABC):
    """Its methods raise RunFailure."""

    def __init__(self, fetcher: Fetcher, session: FetchSession) -> None:
        self.fetcher, self.session = fetcher, session

    @abstractmethod
    async def open(self, ask: FetchRequest) -> None: ...

    @abstractmethod
    async def click(self, selector: Selector, fill: Fill, is_login: bool = False) -> None:
        """Clicks on the page that was last read."""

    @abstractmethod
    async def read(self, probe: Probe | None = None, is_patient: bool = True) -> Page:
        """The page, once it has settled and the probe has found something in it, or else when time is up.

        Unless it is patient, it also gives up on a page that has done nothing for a while.
        """

    @abstractmethod
    async def note_pager(self, selector: Selector) -> None:
        """Looks for the pager's control, as far as the page's `Extraction` can't tell of it."""

    @abstractmethod
    def can_turn(self, found: Extraction) -> bool:
        """Whether the pager of the page that was last read leads anywhere new."""

    @abstractmethod
    async def turn(self, selector: Selector, found: Extraction) -> None:
        """Clicks on the pager."""


class PlainTab(Tab):
    def __init__(self, fetcher: Fetcher, session: FetchSession) -> None:
        super().__init__(fetcher, session)
        self._page = Page("", b"")
        self._visited: set[Target] = set()  # since the last `open`

    async def open(self, ask: FetchRequest) -> None:
        self._page = await self.fetcher.get(self.session, ask)
        self._visited = {Target(ask.url), Target(self._page.url)} if ask.body is None else set()

    async def click(self, selector: Selector, fill: Fill, is_login: bool = False) -> None:
        target = await sandboxed_async(click, selector, self._page, fill)
        if isinstance(target, str):
            raise RunFailure(Status.FETCH_FAILED, target)
        await self.open(self._ask_for(target, is_login))

    async def read(self, probe: Probe | None = None, is_patient: bool = True) -> Page:
        return self._page

    async def note_pager(self, selector: Selector) -> None:
        """The extraction tells all."""

    def can_turn(self, found: Extraction) -> bool:
        target = _next_target(found)
        return bool(target.url) and target not in self._visited

    async def turn(self, selector: Selector, found: Extraction) -> None:
        target = _next_target(found)
        if target.body is None:  # the same POST again may well give the next page, which the session counts
            self._visited.add(target)
        self._page = await self.fetcher.get(self.session, self._ask_for(target))

    def _ask_for(self, target: Target, is_login: bool = False) -> FetchRequest:
        url, body, content_type = target
        return FetchRequest(url, body, content_type=content_type, referrer=self._page.url, is_login=is_login)


def _next_target(found: Extraction) -> Target:
    return found.next_click or Target(found.next_url or "")
