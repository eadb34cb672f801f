"""Fetching as a crawl would, for the commands that are no crawl."""

import asyncio
import datetime as dt
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import Any, TypeVar

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from rulecrawler.core.environment import allowed_networks
from rulecrawler.core.errors import RulecrawlerError, RunFailure
from rulecrawler.core.page import Page
from rulecrawler.fetch.fetcher import Ask, Fetcher, Visit
from rulecrawler.rules.rule import Rule

T = TypeVar("T")


def with_fetcher(work: Callable[[Fetcher], Awaitable[T]]) -> T:
    """Once per process: Twisted's reactor can't be restarted."""
    allowed_networks()
    tasks: list[asyncio.Future[T]] = []

    class Errand(Spider):
        name = "errand"

        async def start(self) -> AsyncIterator[Any]:
            tasks.append(asyncio.ensure_future(work(Fetcher(self.crawler))))
            try:
                await asyncio.wait(tasks)
            finally:
                tasks[0].cancel()
            return
            yield

    settings = Settings()
    settings.setmodule("rulecrawler.settings", "project")
    settings.setdict({"ITEM_PIPELINES": {}, "SPIDER_MODULES": [], "LOG_ENABLED": False}, "cmdline")
    process = AsyncCrawlerProcess(settings)
    process.crawl(Errand)
    process.start()
    if not tasks or not tasks[0].done() or tasks[0].cancelled():
        raise RulecrawlerError("interrupted")
    return tasks[0].result()


def first_pages(rules: Sequence[Rule], now: dt.datetime) -> list[Page | RunFailure]:
    """Each rule's first page, or why it could not be had. Once per process, like `with_fetcher`."""

    async def fetch_all(fetcher: Fetcher) -> list[Page | RunFailure]:
        turns = asyncio.Semaphore(50)

        async def fetch(rule: Rule) -> Page | RunFailure:
            try:
                async with turns:
                    return await fetcher.get(Visit(rule), Ask(*rule.address(1, now)))
            except RunFailure as failure:
                return failure

        return await asyncio.gather(*map(fetch, rules))

    return with_fetcher(fetch_all) if rules else []
