"""Follows redirects hop by hop, since each hop has its own robots.txt, its own manners and its own trust."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from string import punctuation
from typing import Any
from urllib.parse import quote

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from scrapy.robotstxt import RobotParser
from scrapy.utils.misc import build_from_crawler, load_object

from rulecrawler.core import limits
from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.page import Hop, Page
from rulecrawler.core.safe import one_line
from rulecrawler.core.urls import host_of, join
from rulecrawler.extract.refresh import refresh_target
from rulecrawler.fetch.failures import BrokenOff, HttpError, NotTried, PutOff, Unreachable, explain
from rulecrawler.fetch.hosts import Host, retry_after
from rulecrawler.rules.source import Source

_FAILURES_TO_GIVE_UP = 3
_CONCURRENCY_IF_UNLIMITED = 100
_REDIRECTS = (301, 302, 303, 307, 308)


@dataclass
class Visit:
    """The requests of one run of one rule. They share cookies, as in a fresh browser window."""

    source: Source
    cookies: CookieJar | None = None


@dataclass
class Ask:
    url: str
    body: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    meta: Mapping[str, Any] = field(default_factory=dict)  # for Scrapy's request
    is_robots: bool = False


class Fetcher:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.hosts = crawler, dict[str, Host]()
        settings = self._settings = crawler.settings
        self._headers = {name.title(): value for name, value in settings.getdict("DEFAULT_REQUEST_HEADERS").items()}
        self._headers.setdefault("User-Agent", settings["USER_AGENT"])
        self._retries = settings.getint("RETRY_TIMES") if settings.getbool("RETRY_ENABLED") else 0
        self._retry_codes = {int(code) for code in settings.getlist("RETRY_HTTP_CODES")}
        self._redirects = settings.getint("REDIRECT_MAX_TIMES") if settings.getbool("REDIRECT_ENABLED") else 0
        self._refresh_delay = settings.getint("METAREFRESH_MAXDELAY") if settings.getbool("METAREFRESH_ENABLED") else 0
        self._obeys_robots = settings.getbool("ROBOTSTXT_OBEY")
        self._keeps_cookies = settings.getbool("COOKIES_ENABLED")
        self.is_cached = settings.getbool("HTTPCACHE_ENABLED")
        self.concurrency = settings.getint("CONCURRENT_REQUESTS") or _CONCURRENCY_IF_UNLIMITED
        self._robot_name = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"]
        self._per_host = settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN") or 1
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._robots: dict[tuple[str, str | None, bool], asyncio.Future[RobotParser | None]] = {}
        self._failures = Counter[tuple[str, str | None]]()  # in a row, by origin and proxy

    async def close(self) -> None:
        """Ends whatever the fetcher has started beside Scrapy's downloader."""

    def host(self, name: str) -> Host:
        if name not in self.hosts:
            self.hosts[name] = Host(name, asyncio.Semaphore(self._per_host))
        return self.hosts[name]

    async def until_ready(self, host: Host) -> None:
        """Sit out the host's delay here, where it takes up none of CONCURRENT_REQUESTS."""
        assert self.crawler.engine
        slot = self.crawler.engine.downloader.slots.get(host.name.strip("[]"))
        ready_at = max(host.resume_at, slot.lastseen + slot.delay * (1 - slot.jitter) if slot else 0)
        if ready_at > time.monotonic():
            await asyncio.sleep(ready_at - time.monotonic())

    async def get(self, visit: Visit, ask: Ask) -> Page:
        """A 2xx page, or the 304 that `ask.headers` allowed. Raises RunFailure."""
        try:
            page = await self._follow(visit, ask)
        finally:
            host = self.host(host_of(ask.url))
            if host.long_crawl_delay and not host.put_off_until:
                host.hold(host.long_crawl_delay, "Crawl-delay")
        if not 200 <= page.status < 300 and not (page.status == 304 and ask.headers):
            wait = page.headers.get("retry-after")
            raise HttpError(page, f" (Retry-After: {one_line(wait, 40)})" if wait else "")
        return page

    async def _follow(self, visit: Visit, ask: Ask) -> Page:
        hops: list[Hop] = []
        for _ in range(self._redirects + 1):
            if self._obeys_robots and not ask.is_robots:
                await self._check_robots(visit, ask.url)
            page = await self._with_retries(visit, ask)
            if page.status in _REDIRECTS and "location" in page.headers:
                location = quote(page.headers["location"], safe=punctuation, encoding="latin-1")
                if not (target := join(ask.url, location)):
                    raise RunFailure(Status.BLOCKED, f"a redirect leads to '{one_line(location, 80)}', not to http(s)")
                ask = replace(ask, url=target, body=ask.body if page.status in (307, 308) else None)
            elif not ask.is_robots and (target := refresh_target(page, self._refresh_delay)):
                ask = replace(ask, url=target, body=None, headers={})
            else:
                page.hops = tuple(hops)
                return page
            hops.append(Hop(page.url, page.status))
        message = f"HTTP redirects go on past the limit of {self._redirects} (REDIRECT_MAX_TIMES)"
        raise RunFailure(Status.FETCH_FAILED, message)

    async def _with_retries(self, visit: Visit, ask: Ask) -> Page:
        host, route = self.host(host_of(ask.url)), (_origin(ask.url), visit.source.proxy)
        if self._failures[route] >= _FAILURES_TO_GIVE_UP:
            raise NotTried(f"connection not tried: {host.name} gave no answer {_FAILURES_TO_GIVE_UP} times in a row")
        retries = 0 if ask.is_robots else self._retries
        while True:
            await host.wait()
            try:
                page = await self._download(visit, ask, host)
            except RunFailure as failure:
                unreachable = isinstance(failure, Unreachable)
                if not retries or not (isinstance(failure, BrokenOff) or getattr(failure, "worth_retrying", False)):
                    self._failures[route] = self._failures[route] + 1 if unreachable else 0
                    host.has_answered |= not unreachable and failure.status != Status.BLOCKED
                    raise
            else:
                self._failures[route], host.has_answered = 0, True
                if page.status in (429, 503) and (seconds := retry_after(page.headers.get("retry-after"))):
                    host.hold(seconds, "Retry-After")
                if not retries or page.status not in self._retry_codes or host.put_off_until:
                    return page
            retries -= 1

    async def _download(self, visit: Visit, ask: Ask, host: Host) -> Page:
        assert self.crawler.engine
        meta: Mapping[str, Any] = {}
        try:
            request = self._request(visit, ask, host)
            meta = request.meta
            async with host.turns:
                response = await self.crawler.engine.download_async(request)
        except Exception as error:
            raise explain(error, host.name, self._settings, "download_latency" in meta) from None
        if self._keeps_cookies and b"Set-Cookie" in response.headers:
            visit.cookies = visit.cookies or CookieJar()
            visit.cookies.extract_cookies(response, request)
        encoding = None if ask.is_robots else visit.source.encoding
        return Page(ask.url, response.body, response.status, _headers_of(response), encoding, _headers_of(request))

    def _request(self, visit: Visit, ask: Ask, host: Host) -> Request:
        source, headers = visit.source, dict(self._headers)
        own_host = host.name == source.host
        if ask.body is not None:
            headers["Content-Type"] = _body_type(ask.body)
        if own_host and (ask.url.startswith("https:") or not source.is_https):
            headers |= source.headers
        meta = {"verify_tls": source.verify_tls, "guarded": not own_host, "download_timeout": self._timeout, **ask.meta}
        if source.proxy:
            meta["proxy"] = source.proxy
        given_cookies = headers.pop("Cookie", None)
        request = Request(
            _without_login(ask.url),
            method="GET" if ask.body is None else "POST",
            headers=headers | dict(ask.headers),
            body=ask.body,
            meta=meta,
            dont_filter=True,
        )
        if visit.cookies:
            visit.cookies.add_cookie_header(request)
        if given_cookies:
            request.headers["Cookie"] = b"; ".join([given_cookies.encode(), *request.headers.getlist("Cookie")])
        return request

    async def _check_robots(self, visit: Visit, url: str) -> None:
        key = _origin(url), visit.source.proxy, visit.source.verify_tls
        if key in self._robots:
            robots = await asyncio.shield(self._robots[key])
        else:
            robots, waiters = None, self._robots.setdefault(key, asyncio.get_running_loop().create_future())
            try:
                robots = await self._read_robots(visit, f"{key[0]}/robots.txt")
            except RunFailure:
                del self._robots[key]  # the rules of that host itself may yet be let through
                raise
            finally:
                waiters.set_result(robots)
        if robots and not robots.allowed(url, self._robot_name):
            raise RunFailure(Status.BLOCKED, f"robots.txt forbids {one_line(url, 200)}")

    async def _read_robots(self, visit: Visit, url: str) -> RobotParser | None:
        """One that can't be had forbids nothing."""
        host = self.host(host_of(url))
        try:
            page = await self._follow(visit, Ask(url, is_robots=True))
        except RunFailure as failure:
            if isinstance(failure, PutOff) or (failure.status == Status.BLOCKED and not host.has_answered):
                raise
            return None
        if page.status != 200:
            return None
        robots = build_from_crawler(load_object(self._settings["ROBOTSTXT_PARSER"]), self.crawler, page.body[:512_000])
        if (delay := robots.crawl_delay(self._robot_name) or 0) > limits.LONGEST_WAIT:
            host.long_crawl_delay = delay
        elif delay > 0:
            self._slow_down(host.name.strip("[]"), delay)
        return robots

    def _slow_down(self, key: str, delay: float) -> None:
        assert self.crawler.engine
        downloader = self.crawler.engine.downloader
        if (slot := downloader.slots.get(key)) and slot.delay < delay:
            slot.delay, slot.jitter = delay, 0
            downloader.per_slot_settings.setdefault(key, {}).update(delay=delay, jitter=0)  # idle slots are dropped


def _origin(url: str) -> str:
    return "/".join(_without_login(url).split("/", 3)[:3])


def _without_login(url: str) -> str:
    """For a URL in a browser's form."""
    if "@" not in url:
        return url
    scheme, _, authority, rest = url.split("/", 3)
    return f"{scheme}//{authority.rpartition('@')[2]}/{rest}"


def _body_type(body: str) -> str:
    try:
        is_json = isinstance(json.loads(body), dict | list)
    except (ValueError, RecursionError):
        is_json = False
    return "application/json" if is_json else "application/x-www-form-urlencoded"


def _headers_of(message: Request | Response) -> dict[str, str]:
    """Bytes are kept as Latin-1. Of a repeated header, the last counts."""
    pairs = dict.items(message.headers)
    return {name.decode("latin-1").lower(): values[-1].decode("latin-1") for name, values in pairs if values}
