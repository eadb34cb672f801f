"""Walks through the pages of one list. The caller reads each page, and decides how far to go."""

import datetime as dt
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager

from rulecrawler.core.errors import RunFailure
from rulecrawler.core.page import Page
from rulecrawler.extract import Extraction
from rulecrawler.fetch.fetcher import Ask, Fetcher, Visit
from rulecrawler.fetch.lanes import run_lanes
from rulecrawler.rules.rule import Rule
from rulecrawler.rules.source import Address, Source


class Pager:
    """Its requests share one visit. `first` and `next` raise RunFailure."""

    def __init__(self, fetcher: Fetcher, rule: Rule) -> None:
        self._fetcher, self._source, self._visit = fetcher, rule.source, Visit(rule.source)
        self._visited: set[Address] = set()
        self._moment = dt.datetime.now(dt.UTC)
        self._number = 0

    @property
    def takes_conditions(self) -> bool:
        """Whether a 304 for the first page would mean that the list is unchanged."""
        return self._source.post_body is None and not self._fetcher.is_cached

    @property
    def guesses(self) -> bool:
        """Whether the next page is asked for with no sign that it exists, so that a 404 is just the list's end."""
        return self._source.is_numbered

    async def first(self, moment: dt.datetime, conditions: Mapping[str, str] | None = None) -> Page:
        """Starts a walk through the list as of that moment, which `{today:...}` stands for."""
        self._moment, self._number = moment, 1
        address = self._source.address(1, moment)
        page = await self._fetcher.get(self._visit, Ask(*address, headers=conditions or {}))
        self._visited = {address, Address(page.url, address.body)}
        return page

    def leads_on(self, found: Extraction) -> bool:
        """Whether there is a further page after the last one, of which `found` was read."""
        address = self._next_address(found)
        return bool(address.url) and address not in self._visited

    async def next(self, found: Extraction) -> Page:
        address = self._next_address(found)
        self._visited.add(address)
        self._number += 1
        return await self._fetcher.get(self._visit, Ask(*address))

    def _next_address(self, found: Extraction) -> Address:
        if self._source.is_numbered:
            return self._source.address(self._number + 1, self._moment)
        return Address(found.next_url or "")


@asynccontextmanager
async def open_pager(fetcher: Fetcher, rule: Rule) -> AsyncIterator[Pager]:
    yield Pager(fetcher, rule)


async def first_pages(fetcher: Fetcher, sources: Sequence[Source], now: dt.datetime) -> list[Page | RunFailure]:
    """The first page of each, or why it could not be had."""
    pages: dict[int, Page | RunFailure] = {}
    lanes = defaultdict(list)
    for place, source in enumerate(sources):
        lanes[source.host].append(place)

    async def fetch(place: int) -> None:
        source = sources[place]
        try:
            pages[place] = await fetcher.get(Visit(source), Ask(*source.address(1, now)))
        except RunFailure as failure:
            pages[place] = failure

    for put_off in await run_lanes(fetcher, lanes, fetch):
        await fetch(put_off)  # it fails at once, and says until when
    return [pages[place] for place in range(len(sources))]
