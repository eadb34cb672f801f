"""Runs the due rules, a queue for each host, and tells a site that is down from a machine that is offline."""

import asyncio
import datetime as dt
from collections.abc import Callable

from rulecrawler.crawl.parse_worker import ParseWorker
from rulecrawler.crawl.plan import Due
from rulecrawler.crawl.rule_run import read_rule
from rulecrawler.fetch.errors import NotTried, Unreachable
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.scheduler import run_by_host
from rulecrawler.tracking.result import Result

_HOSTS_TO_PROVE_OFFLINE = 5


class HostQueues:
    def __init__(self, fetcher: Fetcher, deliver: Callable[[Result], None], has_room: asyncio.Event) -> None:
        """`has_room` is cleared while the writer is far behind."""
        self._fetcher, self._deliver, self._has_room = fetcher, deliver, has_room
        self._started_at = dt.datetime.now(dt.UTC)
        self._unanswered: list[Result] = []  # held back until we know that it wasn't our own network
        self._is_online = False
        self._parse_worker = ParseWorker()

    async def run(self, due: dict[str, list[Due]]) -> int:
        """Returns how many rules were put off by their hosts."""

        def urgency(host: str) -> tuple[int, int]:
            """The longest queue starts first, and of equal ones that which has waited longest."""
            return -len(due[host]), due[host][0].state.history.last_at

        host_queues = {host: due[host] for host in sorted(due, key=urgency)}
        self._parse_worker.start(sum(map(len, due.values())))
        try:
            return len(await run_by_host(self._fetcher, host_queues, self._run_rule))
        finally:
            await self._parse_worker.stop()

    def settle(self) -> bool:
        """Delivers the failures that were held back in case the machine is offline, and returns whether it is."""
        hosts = {result.row.host for result in self._unanswered}
        offline = not self._is_online and len(hosts) >= _HOSTS_TO_PROVE_OFFLINE
        for result in self._unanswered:
            result.offline = offline
            self._deliver(result)
        self._unanswered = []
        return offline

    async def _run_rule(self, due: Due) -> None:
        await self._has_room.wait()
        result = await read_rule(self._fetcher, due.row, due.state, self._parse_worker)
        if result.failure is NotTried:
            result.started_at = self._started_at  # so it goes before the rules that did time out, next time
        if not self._is_online and self._fetcher.host(due.row.host).has_answered:
            self._is_online = True
            self.settle()
        if result.failure in (Unreachable, NotTried) and not self._is_online:
            self._unanswered.append(result)
        else:
            self._deliver(result)
