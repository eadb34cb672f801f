"""How a host wants to be crawled: its robots.txt (RFC 9309), Crawl-delay and Retry-After."""

import asyncio
import datetime as dt
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from scrapy.crawler import Crawler
from scrapy.robotstxt import RobotParser
from scrapy.utils.misc import build_from_crawler, load_object

from rulecrawler.core import limits
from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.text.display import one_line
from rulecrawler.core.urls.parts import origin_of
from rulecrawler.fetch.errors import PutOff
from rulecrawler.fetch.session import FetchSession

ROBOTS_BYTES = 512_000  # the 500 KiB that the RFC asks for
_AGENT_LINE = re.compile(rb"(?i)(user[- ]?agent[ \t]*:[ \t]*)([\w-]+)[^\r\n#]*")


@dataclass
class Host:
    name: str
    turns: asyncio.Semaphore  # with no DOWNLOAD_DELAY, Scrapy's slot starts all that it has queued at once
    has_answered: bool = False
    resume_at: float = 0  # on the monotonic clock
    put_off_until: dt.datetime | None = None
    put_off_by: str = ""
    crawl_delay: float = 0

    @property
    def long_crawl_delay(self) -> bool:
        """Whether its Crawl-delay allows a single page per crawl."""
        return self.crawl_delay > limits.LONGEST_WAIT

    @property
    def slot_name(self) -> str:
        """As Scrapy's downloader knows it."""
        return self.name.strip("[]")

    def note_answer(self, status: int, headers: Mapping[str, str]) -> None:
        self.has_answered = True
        if status in (429, 503) and (seconds := retry_after(headers.get("retry-after"))):
            self._hold(seconds, "Retry-After")

    def note_page_done(self) -> None:
        if self.long_crawl_delay and not self.put_off_until:
            self._hold(self.crawl_delay, "Crawl-delay")

    def pause(self, seconds: float) -> None:
        self.resume_at = max(self.resume_at, time.monotonic() + seconds)

    def _hold(self, seconds: float, asked_by: str) -> None:
        if seconds <= limits.LONGEST_WAIT:
            self.pause(seconds)
        else:
            self.put_off_until = dt.datetime.now(dt.UTC) + dt.timedelta(seconds=min(seconds, limits.LONGEST_PUT_OFF))
            self.put_off_by = asked_by

    async def wait(self) -> None:
        """Sits out a short wait. Raises PutOff for a long one."""
        while (seconds := self.resume_at - time.monotonic()) > 0:
            await asyncio.sleep(seconds)
        if self.put_off_until:
            until = f"{self.put_off_until:%Y-%m-%d %H:%M} UTC"
            raise PutOff(Status.FETCH_FAILED, f"{self.name} asks us to wait until {until} ({self.put_off_by})")


def retry_after(value: str | None) -> float | None:
    """The seconds that a Retry-After header asks for."""
    value = (value or "").strip()
    try:
        if value.isdecimal():
            return float(value)
        moment = parsedate_to_datetime(value)
        moment = moment.replace(tzinfo=moment.tzinfo or dt.UTC)
        return max(0, (moment - dt.datetime.now(dt.UTC)).total_seconds())
    except (ValueError, OverflowError):
        return None


class Robots:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._name: str = crawler.settings["ROBOTSTXT_USER_AGENT"] or crawler.settings["USER_AGENT"]
        self.kept: dict[str, bytes] = {}  # from earlier runs, by origin
        self.fetched: dict[str, bytes] = {}
        self._read: dict[tuple[str, str | None, bool], asyncio.Future[RobotParser | None]] = {}

    async def check(
        self, session: FetchSession, url: str, read: Callable[[FetchSession, str], Awaitable[RobotParser | None]]
    ) -> None:
        """Raises RunFailure if the address is forbidden. `read` gets a robots.txt that is not known yet."""
        origin = origin_of(url)
        key = origin, session.source.proxy, session.source.verify_tls
        while key in self._read and not self._read[key].done():
            await asyncio.shield(self._read[key])
        if key not in self._read:
            result = self._read[key] = asyncio.get_running_loop().create_future()
            try:
                result.set_result(await read(session, f"{origin}/robots.txt"))
            except BaseException:
                del self._read[key]  # whoever waits for it reads it anew, and may yet be let through
                result.set_result(None)
                raise
        parser = self._read[key].result()
        if parser and not parser.allowed(url, self._name):
            if self.kept.pop(origin, None) is not None:  # the site may have lifted the ban since
                del self._read[key]
                return await self.check(session, url, read)
            raise RunFailure(Status.BLOCKED, f"robots.txt forbids {one_line(url, 200)}")
        return None

    def parse(self, body: bytes) -> tuple[RobotParser, float]:
        """The parser, and the Crawl-delay that is meant for us."""
        kind = load_object(self._crawler.settings["ROBOTSTXT_PARSER"])
        parser = build_from_crawler(kind, self._crawler, with_exact_names(body, self._name))
        return parser, parser.crawl_delay(self._name) or 0


def with_exact_names(body: bytes, our_name: str) -> bytes:
    """Scrapy's parsers take `rule` for `rulecrawler`, and not `rulecrawler/1.0`. So each name is settled beforehand."""
    ours = re.findall(rb"[\w-]+", our_name.lower().encode())
    return _AGENT_LINE.sub(lambda line: line[1] + (line[2] if line[2].lower() in ours else b"another-robot"), body)
