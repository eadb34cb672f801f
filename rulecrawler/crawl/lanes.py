"""Runs the due rules: those of one host one after another, and many hosts side by side."""

import asyncio
import datetime as dt
from collections.abc import Callable

from rulecrawler.crawl.plan import Due
from rulecrawler.crawl.reading import read_rule
from rulecrawler.crawl.report import Report
from rulecrawler.fetch.failures import NotTried, Unreachable
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.tracking.result import Result

_HOSTS_TO_PROVE_OFFLINE = 5
_HOSTS_PER_TURN = 5  # most of them are waiting out DOWNLOAD_DELAY at any moment


class Lanes:
    def __init__(self, fetcher: Fetcher, report: Report, deliver: Callable[[Result], None]) -> None:
        self._fetcher, self._report, self._deliver = fetcher, report, deliver
        self._concurrency = fetcher.crawler.settings.getint("CONCURRENT_REQUESTS") or 100
        self._turns = asyncio.Semaphore(self._concurrency)
        self._started_at = dt.datetime.now(dt.UTC)
        self._unanswered: list[Result] = []  # held back until we know that it wasn't our own network
        self._is_online = False
        self.may_go_on = asyncio.Event()  # cleared while the writer is far behind
        self.may_go_on.set()

    async def run(self, due: dict[str, list[Due]]) -> None:
        # From the end: the longest lane starts first, and of equal ones that which has waited longest.
        waiting = sorted(due.items(), key=lambda lane: (len(lane[1]), -lane[1][0].state.history.last_at))

        async def take_hosts() -> None:
            while waiting:
                await self._run_host(*waiting.pop())

        async with asyncio.TaskGroup() as group:
            for _ in range(min(len(waiting), self._concurrency * _HOSTS_PER_TURN)):
                group.create_task(take_hosts())

    def settle(self) -> bool:
        """Deliver what was held back. Returns whether the machine is offline."""
        hosts = {result.rule.host for result in self._unanswered}
        offline = not self._is_online and len(hosts) >= _HOSTS_TO_PROVE_OFFLINE
        for result in self._unanswered:
            result.offline = offline
            self._deliver(result)
        self._unanswered = []
        return offline

    async def _run_host(self, name: str, lane: list[Due]) -> None:
        host = self._fetcher.host(name)
        lane.reverse()
        while lane:
            if host.put_off_until:
                self._report.put_off += len(lane)
                return
            await self.may_go_on.wait()
            await self._fetcher.until_ready(host)
            async with self._turns:
                result = await read_rule(self._fetcher, *lane.pop())
            if result.failure is NotTried:
                result.started_at = self._started_at  # so it goes before the rules that did time out, next time
            if host.has_answered and not self._is_online:
                self._is_online = True
                self.settle()
            if result.failure in (Unreachable, NotTried) and not self._is_online:
                self._unanswered.append(result)
            else:
                self._deliver(result)
