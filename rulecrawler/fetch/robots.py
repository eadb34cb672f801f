"""robots.txt, by RFC 9309: read once a crawl for each origin, with the groups that name us exactly."""

import asyncio
import re
from collections.abc import Awaitable, Callable

from scrapy.crawler import Crawler
from scrapy.robotstxt import RobotParser
from scrapy.utils.misc import build_from_crawler, load_object

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.text.display import one_line
from rulecrawler.core.urls.parts import origin_of
from rulecrawler.fetch.session import Visit

_MOST_BYTES = 512_000  # the 500 KiB that the RFC asks for
_AGENT_LINE = re.compile(rb"(?i)(user[- ]?agent[ \t]*:[ \t]*)([\w-]+)[^\r\n#]*")


class Robots:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._name: str = crawler.settings["ROBOTSTXT_USER_AGENT"] or crawler.settings["USER_AGENT"]
        self._read: dict[tuple[str, str | None, bool], asyncio.Future[RobotParser | None]] = {}

    async def check(self, visit: Visit, url: str, read: Callable[[Visit, str], Awaitable[RobotParser | None]]) -> None:
        """Raises RunFailure if the address is forbidden. `read` gets a robots.txt that is not known yet."""
        origin = origin_of(url)
        key = origin, visit.source.proxy, visit.source.verify_tls
        while key in self._read and not self._read[key].done():
            await asyncio.shield(self._read[key])
        if key not in self._read:
            result = self._read[key] = asyncio.get_running_loop().create_future()
            try:
                result.set_result(await read(visit, f"{origin}/robots.txt"))
            except BaseException:
                del self._read[key]  # whoever waits for it reads it anew, and may yet be let through
                result.set_result(None)
                raise
        parser = self._read[key].result()
        if parser and not parser.allowed(url, self._name):
            raise RunFailure(Status.BLOCKED, f"robots.txt forbids {one_line(url, 200)}")

    def parse(self, body: bytes) -> tuple[RobotParser, float]:
        """The parser, and the Crawl-delay that is meant for us."""
        kind = load_object(self._crawler.settings["ROBOTSTXT_PARSER"])
        parser = build_from_crawler(kind, self._crawler, with_exact_names(body[:_MOST_BYTES], self._name))
        return parser, parser.crawl_delay(self._name) or 0


def with_exact_names(body: bytes, our_name: str) -> bytes:
    """Scrapy's parsers take `rule` for `rulecrawler`, and not `rulecrawler/1.0`. So each name is settled beforehand."""
    ours = re.findall(rb"[\w-]+", our_name.lower().encode())
    return _AGENT_LINE.sub(lambda line: line[1] + (line[2] if line[2].lower() in ours else b"another-robot"), body)
