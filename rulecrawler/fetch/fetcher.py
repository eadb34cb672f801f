"""Follows redirects hop by hop, since each hop has its own robots.txt, its own politeness rules and its own trust."""

import asyncio
import copy
import time
from collections import Counter
from dataclasses import replace
from string import punctuation
from typing import Any
from urllib.parse import quote

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.robotstxt import RobotParser

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.page import Hop, Page
from rulecrawler.core.text.display import one_line
from rulecrawler.core.urls.parts import host_of, join, origin_of
from rulecrawler.extract.navigation.redirects import onward
from rulecrawler.fetch.browser.process import Chromium
from rulecrawler.fetch.errors import BrokenOff, HttpError, NotTried, PutOff, Unreachable, explain
from rulecrawler.fetch.politeness import ROBOTS_BYTES, Host, Robots
from rulecrawler.fetch.session import FetchRequest, FetchSession
from rulecrawler.rules.rule import Rule

_FAILURES_TO_GIVE_UP = 3
_CONCURRENCY_IF_UNLIMITED = 100
_MOST_RELOADS = 2  # of a page that sets a cookie; one that goes on reloading is read as it is
_REDIRECTS = (301, 302, 303, 307, 308)
_NO_SUCH_FILE = (404, 410)
_KEEP_THE_BODY = (307, 308)
_VALIDATORS = ("etag", "last-modified")


class Fetcher:
    """All the requests of one crawl, or of one job outside a crawl. `chromium` is another fetcher's, to be shared."""

    def __init__(self, crawler: Crawler, chromium: Chromium | None = None) -> None:
        settings = self.settings = crawler.settings
        self.crawler, self.chromium = crawler, chromium or Chromium(settings)
        self.hosts: dict[str, Host] = {}
        self.sessions: dict[int, FetchSession] = {}  # of the rules whose articles need them
        self.is_cached = settings.getbool("HTTPCACHE_ENABLED")
        self.concurrency = settings.getint("CONCURRENT_REQUESTS") or _CONCURRENCY_IF_UNLIMITED
        self.timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self.requests_left = 0  # see `limited`
        self._limit: int | None = None
        self._only_host: str | None = None
        self._headers = {name.title(): value for name, value in settings.getdict("DEFAULT_REQUEST_HEADERS").items()}
        self._headers.setdefault("User-Agent", settings["USER_AGENT"])
        self._retries = settings.getint("RETRY_TIMES") if settings.getbool("RETRY_ENABLED") else 0
        self._retry_codes = {int(code) for code in settings.getlist("RETRY_HTTP_CODES")}
        self._redirects = settings.getint("REDIRECT_MAX_TIMES") if settings.getbool("REDIRECT_ENABLED") else 0
        self._refresh_delay = settings.getint("METAREFRESH_MAXDELAY") if settings.getbool("METAREFRESH_ENABLED") else 0
        self.robots = Robots(crawler) if settings.getbool("ROBOTSTXT_OBEY") else None
        self._keeps_cookies = settings.getbool("COOKIES_ENABLED")
        self._per_host = settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN") or 1
        self._failures = Counter[tuple[str, str | None]]()  # in a row, by origin and proxy

    async def close(self) -> None:
        """Ends whatever the fetcher has started beside Scrapy's downloader."""
        await self.chromium.close()

    def limited(self, requests: int, host: str | None = None) -> "Fetcher":
        """A view of this fetcher that makes so many requests at most, robots.txt aside, and only to that host."""
        view = copy.copy(self)
        view._limit, view._only_host, view.requests_left = requests, host, requests
        return view

    def session_for(self, rule: Rule) -> FetchSession | None:
        """The session in which a rule's articles are read. None if they need a session, and its run opened none."""
        if rule.source.steps:
            return self.sessions.get(rule.id)
        return self.sessions.get(rule.id) or FetchSession(rule.source)

    def host(self, name: str) -> Host:
        if name not in self.hosts:
            self.hosts[name] = Host(name, asyncio.Semaphore(self._per_host))
        return self.hosts[name]

    async def until_ready(self, host: Host) -> None:
        """Sits out the host's delay here, where it takes up none of CONCURRENT_REQUESTS."""
        assert self.crawler.engine
        slot = self.crawler.engine.downloader.slots.get(host.slot_name)
        ready_at = max(host.resume_at, slot.lastseen + slot.delay * (1 - slot.jitter) if slot else 0)
        if ready_at > time.monotonic():
            await asyncio.sleep(ready_at - time.monotonic())

    async def check_robots(self, session: FetchSession, url: str) -> None:
        """Raises RunFailure if robots.txt forbids the address."""
        if self.robots:
            await self.robots.check(session, url, self._read_robots)

    async def take_turn(self, url: str) -> None:
        """The politeness rules, for a page that the browser is about to ask for. Raises RunFailure."""
        self._count_request(url)
        host = self.host(host_of(url))
        await self.until_ready(host)
        await host.wait()
        host.pause(max(self.settings.getfloat("DOWNLOAD_DELAY"), 0 if host.long_crawl_delay else host.crawl_delay))

    async def get(self, session: FetchSession, ask: FetchRequest) -> Page:
        """A 2xx page, or the 304 that `ask.headers` allowed. Raises RunFailure."""
        try:
            page = await self._follow(session, ask)
        finally:
            self.host(host_of(ask.url)).note_page_done()
        if not 200 <= page.status < 300 and not (page.status == 304 and ask.headers):
            raise HttpError(page)
        if any(hop.status not in _REDIRECTS for hop in page.hops):
            # Next time they would go to the stub, which may be old enough to answer 304 for ever.
            page.headers = {name: value for name, value in page.headers.items() if name not in _VALIDATORS}
        return page

    async def _follow(self, session: FetchSession, ask: FetchRequest) -> Page:
        hops: list[Hop] = []
        for _ in range(self._redirects + 1):
            session.check_destination(ask.url, ask.body, (), ask.is_login)
            if not ask.is_robots:
                self._count_request(ask.url)
                await self.check_robots(session, ask.url)
            page = await self._with_retries(session, ask)
            further = _after_redirect(ask, page) or self._after_refresh(session, ask, page, hops)
            if not further:
                page.hops = tuple(hops)
                return page
            hops.append(Hop(page.url, page.status))
            ask = further
        message = f"HTTP redirects go on past the limit of {self._redirects} (REDIRECT_MAX_TIMES)"
        raise RunFailure(Status.FETCH_FAILED, message)

    def _after_refresh(
        self, session: FetchSession, ask: FetchRequest, page: Page, hops: list[Hop]
    ) -> FetchRequest | None:
        found = None if ask.is_robots else onward(page, self._refresh_delay)
        if not found:
            return None
        if found.cookies and self._keeps_cookies:
            session.take_cookies(page.url, found.cookies)
        if found.link or (ask.is_login and ask.body is not None):
            return replace(ask, url=found.link or ask.url, body=None, headers={}, is_login=False)
        may_reload = not ask.is_login and hops.count(Hop(page.url, page.status)) < _MOST_RELOADS
        return replace(ask, headers={}) if may_reload else None

    def _count_request(self, url: str) -> None:
        if self._limit is None:
            return
        if self._only_host not in (None, host_of(url)):
            raise RunFailure(Status.BLOCKED, f"{one_line(url, 200)} is not on {self._only_host}")
        if self.requests_left <= 0:
            raise RunFailure(Status.BLOCKED, f"stopped at the limit of {self._limit} requests to {host_of(url)}")
        self.requests_left -= 1

    async def _with_retries(self, session: FetchSession, ask: FetchRequest) -> Page:
        host, route = self.host(host_of(ask.url)), (origin_of(ask.url), session.source.proxy)
        if self._failures[route] >= _FAILURES_TO_GIVE_UP:
            raise NotTried(f"connection not tried: {host.name} gave no answer {_FAILURES_TO_GIVE_UP} times in a row")
        retries = 0 if ask.is_robots or ask.is_login else self._retries
        while True:
            await host.wait()
            try:
                page = await self._download(session, ask, host)
            except RunFailure as failure:
                is_unreachable = isinstance(failure, Unreachable)
                if not retries or not _is_worth_retrying(failure):
                    self._failures[route] = self._failures[route] + 1 if is_unreachable else 0
                    host.has_answered |= not is_unreachable and failure.status not in (Status.BLOCKED, Status.BAD_RULE)
                    raise
            else:
                self._failures[route] = 0
                host.note_answer(page.status, page.headers)
                if not retries or page.status not in self._retry_codes or host.put_off_until:
                    return page
            retries -= 1
            self._count_request(ask.url)

    async def _download(self, session: FetchSession, ask: FetchRequest, host: Host) -> Page:
        assert self.crawler.engine
        meta: dict[str, Any] = {"download_timeout": self.timeout}
        if self.is_cached:
            meta["repetition"] = session.asked[ask.url, ask.body]
            session.asked[ask.url, ask.body] += 1
        try:
            request = session.request(ask, self._headers, meta)
            meta = request.meta
            async with host.turns:
                response = await self.crawler.engine.download_async(request)
        except Exception as error:
            raise explain(error, host.name, self.settings, "download_latency" in meta) from None
        if self._keeps_cookies and b"Set-Cookie" in response.headers:
            session.take_cookies(request.url, response.headers.getlist("Set-Cookie"))
        encoding = None if ask.is_robots else session.source.encoding
        return Page(ask.url, response.body, response.status, _headers_of(response), encoding, _headers_of(request))

    async def _read_robots(self, session: FetchSession, url: str) -> RobotParser | None:
        """One that can't be had forbids nothing."""
        assert self.robots
        host, origin = self.host(host_of(url)), origin_of(url)
        if origin in self.robots.kept and not self.is_cached:
            return self._obeyed(host, self.robots.kept[origin])
        try:
            page = await self._follow(session, FetchRequest(url, is_robots=True))
        except RunFailure as failure:
            if isinstance(failure, PutOff) or (failure.status == Status.BLOCKED and not host.has_answered):
                raise
            return None
        body = page.body[:ROBOTS_BYTES] if 200 <= page.status < 300 else b""
        if page.status < 300 or page.status in _NO_SUCH_FILE:
            self.robots.fetched[origin] = body
        return self._obeyed(host, body)

    def _obeyed(self, host: Host, body: bytes) -> RobotParser | None:
        assert self.robots
        if not body:
            return None
        parser, delay = self.robots.parse(body)
        host.crawl_delay = max(host.crawl_delay, delay)
        if delay and not host.long_crawl_delay:
            self._slow_down(host)
        return parser

    def _slow_down(self, host: Host) -> None:
        assert self.crawler.engine
        downloader = self.crawler.engine.downloader
        if (slot := downloader.slots.get(host.slot_name)) and slot.delay < host.crawl_delay:
            slot.delay, slot.jitter = host.crawl_delay, 0
            # An idle slot is dropped, and made anew from these.
            downloader.per_slot_settings.setdefault(host.slot_name, {}).update(delay=host.crawl_delay, jitter=0)


def _after_redirect(ask: FetchRequest, page: Page) -> FetchRequest | None:
    if page.status not in _REDIRECTS or "location" not in page.headers:
        return None
    location = quote(page.headers["location"], safe=punctuation, encoding="latin-1")
    target = join(ask.url, location)
    if not target:
        raise RunFailure(Status.BLOCKED, f"a redirect leads to '{one_line(location, 80)}', not to http(s)")
    if page.status in _KEEP_THE_BODY:
        return replace(ask, url=target)
    return replace(ask, url=target, body=None, is_login=False)


def _is_worth_retrying(failure: RunFailure) -> bool:
    return isinstance(failure, BrokenOff) or (isinstance(failure, Unreachable) and failure.worth_retrying)


def _headers_of(message: Request | Response) -> dict[str, str]:
    """Bytes are kept as Latin-1. Of a repeated header, the last counts."""
    pairs = dict.items(message.headers)
    return {name.decode("latin-1").lower(): values[-1].decode("latin-1") for name, values in pairs if values}
