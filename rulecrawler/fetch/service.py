"""Fetching as a crawl does it, for code that is not asynchronous: commands, the console, and auto-repair.

Twisted's reactor can't be restarted, so outside a crawl it runs in a thread that lasts as long as the process. Any
number of services may come and go on it, each with its own settings.
"""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar, cast

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import Settings, default_settings
from scrapy.utils.log import configure_logging
from scrapy.utils.misc import build_from_crawler, load_object
from scrapy.utils.reactor import install_reactor

from rulecrawler.core.environment import allowed_networks
from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.text.display import one_line
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.settings import crawl_settings, mask_the_log

T = TypeVar("T")

_WITHOUT_ITEMS = {
    "FEEDS": "{}",
    "ITEM_PIPELINES": "{}",
    "ITEM_PROCESSOR": default_settings.ITEM_PROCESSOR,
    "LOG_FORMATTER": default_settings.LOG_FORMATTER,
}
_starting = threading.Lock()


class FetchService:
    """Any thread but the event loop's own may use it."""

    def __init__(self, fetcher: Fetcher, loop: asyncio.AbstractEventLoop) -> None:
        self._fetcher, self._loop = fetcher, loop

    def run(self, work: Callable[[Fetcher], Awaitable[T]]) -> T:
        """Waits for `work`, and returns or raises what it does."""

        async def fetch_task() -> T:
            return await work(self._fetcher)

        future = asyncio.run_coroutine_threadsafe(fetch_task(), self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # after Ctrl-C

    def afresh(self) -> "FetchService":
        """A service that has forgotten robots.txt files and failing hosts, for the next job of a long-lived process."""
        return FetchService(Fetcher(self._fetcher.crawler, self._fetcher.chromium), self._loop)


@contextmanager
def fetching(overrides: Mapping[str, str] | None = None) -> Iterator[FetchService]:
    """`overrides` are Scrapy settings, as `-s` gives them."""
    allowed_networks()
    settings = crawl_settings(overrides or {})
    settings.setdict(_WITHOUT_ITEMS, "cmdline")
    _set_up_log(settings, is_wanted=any(name.startswith("LOG_") for name in overrides or ()))
    with _starting:
        loop = _reactor_loop()
    opened, closing = Future[Fetcher](), asyncio.Event()
    crawl = asyncio.run_coroutine_threadsafe(_idle_crawl(settings, opened, closing), loop)
    try:
        yield FetchService(opened.result(), loop)
    finally:
        loop.call_soon_threadsafe(closing.set)
        crawl.result()


class _Idle(Spider):
    """Keeps the engine open until the service ends."""

    name = "rules"  # the HTTP cache is kept under the spider's name
    opened: "Future[Fetcher]"
    closing: asyncio.Event

    async def start(self) -> AsyncIterator[Any]:
        fetcher = Fetcher(self.crawler)
        self.opened.set_result(fetcher)
        await self.closing.wait()
        await fetcher.close()
        return
        yield


async def _idle_crawl(settings: Settings, opened: "Future[Fetcher]", closing: asyncio.Event) -> None:
    from twisted.internet import reactor

    cause: object = "it closed at once"
    try:
        crawler = Crawler(_Idle, settings)
        build_from_crawler(load_object(settings["TWISTED_DNS_RESOLVER"]), crawler, reactor=reactor).install_on_reactor()
        reactor.suggestThreadPoolSize(settings.getint("REACTOR_THREADPOOL_MAXSIZE"))
        await crawler.crawl_async(opened=opened, closing=closing)
    except Exception as error:
        cause = error
    if not opened.done():
        opened.set_exception(RulecrawlerError(f"Scrapy could not start: {one_line(cause)}"))


@cache
def _reactor_loop() -> asyncio.AbstractEventLoop:
    running = Future[asyncio.AbstractEventLoop]()

    def run_reactor() -> None:
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        install_reactor("twisted.internet.asyncioreactor.AsyncioSelectorReactor")
        from twisted.internet import reactor

        loop.call_soon(running.set_result, loop)
        cast("Any", reactor).run(installSignalHandlers=False)

    threading.Thread(target=run_reactor, name="fetching", daemon=True).start()
    return running.result()


def _set_up_log(settings: Settings, is_wanted: bool) -> None:
    settings.set("LOG_INSTALL_ROOT_HANDLER", is_wanted, "project")
    configure_logging(settings)
    mask_the_log()
    for name in ("scrapy", "twisted", "asyncio", "py.warnings"):  # or Python would print their warnings
        if not (logger := logging.getLogger(name)).handlers:
            logger.addHandler(logging.NullHandler())
