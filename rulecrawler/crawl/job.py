"""One crawl, from opening the database to sending the announcements."""

import asyncio
import datetime as dt
import logging
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, contextmanager

from scrapy.crawler import Crawler

from rulecrawler.core import environment
from rulecrawler.core.errors import RulecrawlerError, our_fault
from rulecrawler.core.safe import one_line
from rulecrawler.crawl.lanes import Lanes
from rulecrawler.crawl.plan import plan
from rulecrawler.crawl.report import Report
from rulecrawler.crawl.selection import Selection
from rulecrawler.crawl.writer import Committed, Writer
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.items import Results
from rulecrawler.rules.rule import Rule
from rulecrawler.store import outbox, runs, verdicts
from rulecrawler.store.locks import Locks
from rulecrawler.store.migrate import open_database
from rulecrawler.tracking.result import Result

logger = logging.getLogger(__name__)

_MOST_UNSTORED = 60_000  # rows; beyond that, reading waits for the database


class Job:
    def __init__(self, crawler: Crawler, selection: Selection) -> None:
        self.report = Report()
        self.writer: Writer | None = None
        self.on_commit: Callable[[Committed], None] = lambda _: None
        self._crawler, self._selection = crawler, selection
        self._resources = ExitStack()
        self._work: asyncio.Task[None] | None = None
        self._finished: list[Result] = []  # not yet handed to the pipeline
        self._delivered = self._unstored = 0
        self._wake = asyncio.Event()

    async def results(self) -> AsyncIterator[Results]:
        """The runs as they finish."""
        self._work = asyncio.create_task(self._run())
        self._work.add_done_callback(lambda _: self._wake.set())
        while self._finished or not self._work.done():
            await self._wake.wait()
            self._wake.clear()
            if self._finished:
                batch, self._finished = self._finished, []
                yield Results(batch)

    def stop(self) -> None:
        if self._work:
            self._work.cancel()

    async def close(self) -> None:
        """Store what has finished, whatever ended the crawl."""
        self.stop()
        if self._work:
            await asyncio.wait([self._work])
        with self._resources, self._reporting():
            if self.writer:
                self.writer.put(self._finished)
                await asyncio.to_thread(self.writer.finish)
                if not self.report.fatal:
                    await asyncio.to_thread(self._wrap_up)

    async def _run(self) -> None:
        with self._reporting():
            environment.check()
            self._database = self._resources.enter_context(open_database(self._crawler.settings["DATABASE_URL"], True))
            self._session = self._resources.enter_context(self._database.connect())
            self._locks = Locks(self._session)
            self._resources.callback(self._locks.close)
            due = await plan(self._session, self._locks, self._selection, self.report)
            hosts = [host for host, lane in due.items() for _ in lane]
            self.report.due = len(hosts)
            self.report.on_progress(self.report)
            self._fetcher = Fetcher(self._crawler)
            self._lanes = Lanes(self._fetcher, self.report, self._deliver)
            with_articles = [
                rule for lane in due.values() for rule, _ in lane if not rule.problem and rule.fetch_articles
            ]
            self._start_writer(hosts + [rule.host for rule in with_articles])  # those hosts stay locked to the end
            try:
                await self._lanes.run(due)
            finally:
                if self._lanes.settle():
                    self.report.fatal = "not one host could be reached, so this machine seems to be offline"
            if with_articles and not self.report.fatal:
                await self._read_articles(with_articles)
            self.report.is_complete = True

    async def _read_articles(self, rules: list[Rule]) -> None:
        """Only when all items are stored: an item never waits for its article."""
        from rulecrawler.crawl.articles import read_articles

        while self.report.statuses.total() < self._delivered:
            await asyncio.sleep(0.02)
        await read_articles(self._fetcher, self._database, rules, self.report)

    def _start_writer(self, hosts: list[str]) -> None:
        later = asyncio.get_running_loop().call_soon_threadsafe

        def committed(pairs: Committed) -> None:
            later(self._committed, pairs)

        def failed(error: RulecrawlerError) -> None:
            self.report.fatal = str(error)
            later(self.stop)

        self.writer = Writer(self._session, self._locks, hosts, committed, failed)
        self.writer.start()

    def _deliver(self, result: Result) -> None:
        self._finished.append(result)
        self._delivered += 1
        self._unstored += result.rows_found
        if self._unstored > _MOST_UNSTORED:
            self._lanes.may_go_on.clear()
        self._wake.set()

    def _committed(self, pairs: Committed) -> None:
        for result, stored in pairs:
            self.report.add(result, len(stored.new))
            self._unstored -= result.rows_found
        if self._unstored <= _MOST_UNSTORED:
            self._lanes.may_go_on.set()
        self.on_commit(pairs)
        self.report.on_progress(self.report)

    def _wrap_up(self) -> None:
        """After an interruption, announcements wait for the next run."""
        session, now = self._session, dt.datetime.now(dt.UTC)
        waits = {name: host.put_off_until for name, host in self._fetcher.hosts.items() if host.put_off_until}
        with session.transaction():
            runs.save_host_waits(session, waits)
            if not self.report.is_complete:
                return
            runs.prune(session, now)
            self.report.health_changes = [verdict.news for verdict in verdicts.tell_changes(session)]
            has_announcements = bool(outbox.with_announcements(session))
        self._locks.close()
        if has_announcements:
            from rulecrawler.notify.sending import send_waiting

            self.report.afterword += [delivery.summary for delivery in send_waiting(self._database)]

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except RulecrawlerError as error:
            self.report.fatal = str(error)
        except Exception as error:
            logger.warning("the crawl failed unexpectedly", exc_info=True)
            self.report.fatal = f"{one_line(our_fault(error))}; for the traceback, add: -L WARNING"
