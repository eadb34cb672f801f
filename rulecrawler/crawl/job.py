"""One crawl, from opening the database to sending the alerts."""

import asyncio
import datetime as dt
import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from scrapy.crawler import Crawler

from rulecrawler.actions.health import report_changes
from rulecrawler.core import environment
from rulecrawler.core.errors import RulecrawlerError, our_fault
from rulecrawler.core.text.display import counted, one_line
from rulecrawler.crawl.host_queues import HostQueues
from rulecrawler.crawl.pipeline import PipelineRunner
from rulecrawler.crawl.plan import Due, Selection, plan
from rulecrawler.crawl.report import Report
from rulecrawler.crawl.rule_run import read_rule
from rulecrawler.crawl.writer import Writer
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule
from rulecrawler.store.alerts import subscriptions
from rulecrawler.store.alerts.reminders import queue_reminders
from rulecrawler.store.db.connection import Database
from rulecrawler.store.db.locks import Locks
from rulecrawler.store.db.migrate import open_database
from rulecrawler.store.items.groups import group_pending
from rulecrawler.store.items.retention import expire
from rulecrawler.store.rules import robots, runs
from rulecrawler.tracking.result import Result

logger = logging.getLogger(__name__)


def send_alerts(database: Database, report: Report) -> None:
    """Groups reposts, so that each notice is one alert, then queues reminders and sends what waits."""
    with database.writing() as session:
        group_pending(session)
        enabled = subscriptions.enabled(session)
    if not enabled:
        return
    from rulecrawler.notify import checks, schedules

    if reminding := [one for one in enabled if one.kind == "reminders" and one.leads]:
        with database.writing() as session:
            for one in reminding:
                queue_reminders(session, one, one.leads, dt.datetime.now(environment.default_zone()))
            enabled = subscriptions.enabled(session)
    schedules.cut_off(database, enabled, dt.datetime.now(dt.UTC))
    if any(subscription.waiting for subscription in enabled):
        from rulecrawler.notify.sender import send_waiting

        report.afterword += [delivery.summary for delivery in send_waiting(database)]
    report.alarms += checks.take_unreported(database)


class Job:
    def __init__(self, crawler: Crawler, selection: Selection) -> None:
        self.report = Report()
        self.has_own_pipelines = False
        self._crawler, self._selection = crawler, selection
        self._resources = ExitStack()
        self._work: asyncio.Task[None] | None = None
        self._writer: Writer | None = None
        self._article_rules: list[Rule] = []

    async def run(self) -> None:
        """Never raises: what goes wrong is in the report."""
        if not self.report.fatal:
            self._work = asyncio.create_task(self._run())
            await asyncio.wait([self._work])

    def stop(self) -> None:
        if self._work:
            self._work.cancel()

    async def close(self) -> None:
        """Stores what has finished, whatever ended the crawl."""
        self.stop()
        if self._work:
            await asyncio.wait([self._work])
        with self._resources, self._reporting():
            if self._writer:
                await self._fetcher.close()
                await self._drain()
                if not self.report.fatal:
                    await asyncio.to_thread(self._wrap_up)
        for status, count in self.report.statuses.items():
            self._crawler.stats.set_value(f"rules/{status}", count)

    async def _run(self) -> None:
        with self._reporting():
            environment.check()
            self._open_database()
            due = await plan(self._session, self._locks, self._selection, self.report)
            await self._run_rules(due)
            await self._read_articles(self._article_rules)
            await self._auto_repair()
            self.report.is_complete = True

    def _open_database(self) -> None:
        database = open_database(self._crawler.settings["DATABASE_URL"], upgrade=True)
        self._database = self._resources.enter_context(database)
        self._session = self._resources.enter_context(database.connect())
        self._locks = Locks(self._session)
        self._resources.callback(self._locks.close)

    async def _run_rules(self, due: dict[str, list[Due]]) -> None:
        """Returns when all is stored, so that an item never waits for its article."""
        rows = [one.row for host_queue in due.values() for one in host_queue]
        self.report.due = len(rows)
        self.report.on_progress(self.report)
        self._fetcher = Fetcher(self._crawler)
        if self._fetcher.robots:
            with self._session.transaction(writes=False) as session:
                self._fetcher.robots.kept = robots.kept_files(session, due, dt.datetime.now(dt.UTC))
        # A host whose articles are to be read stays locked to the end.
        with_articles = [row for row in rows if _may_read_articles(row)]
        hosts = [row.host for row in rows + with_articles]
        writer = self._writer = Writer(self._session, self._locks, hosts, self.report, self.stop)
        self._pipeline = PipelineRunner(self._crawler, writer.put, self.report, self.has_own_pipelines)
        host_queues = HostQueues(self._fetcher, self._deliver, writer.has_room)
        try:
            self.report.put_off += await host_queues.run(due)
        finally:
            if host_queues.settle():
                self.report.fatal = "not one host could be reached, so this machine seems to be offline"
        await self._drain()

    async def _drain(self) -> None:
        assert self._writer
        await self._pipeline.drain()
        await self._writer.drain()

    async def _read_articles(self, rules: list[Rule]) -> None:
        if rules and not self.report.fatal:
            from rulecrawler.crawl.articles.pages import read_articles

            await read_articles(self._fetcher, self._database, rules, self.report)

    async def _auto_repair(self) -> None:
        """Releases the hosts and sends the alerts, so that nothing waits, and then runs auto-repair.

        A rule that has only now failed is reported after the attempt, which may have repaired it.
        """
        writer = self._writer
        if not writer or not writer.problems.rows or self.report.fatal:
            return
        from rulecrawler.crawl.auto_repair import AutoRepair

        await writer.release_all()
        await writer.between_commits(lambda _: self._report_health(but=writer.problems.fresh_ids))
        await AutoRepair(self._fetcher, writer, self._locks, self.report, self._run_again).run()

    async def _run_again(self, due: Due) -> None:
        result = await read_rule(self._fetcher, due.row, due.state)
        self._pipeline.put(result)
        await self._drain()
        if result.rule and result.rule.reads_articles:
            await self._read_articles([result.rule])

    def _deliver(self, result: Result) -> None:
        if result.rule and result.rule.reads_articles:
            self._article_rules.append(result.rule)
        self._pipeline.put(result)

    def _wrap_up(self) -> None:
        """Saves the hosts' state. Only a complete crawl then prunes, reports health and sends alerts."""
        session, now = self._session, dt.datetime.now(dt.UTC)
        waits = {name: host.put_off_until for name, host in self._fetcher.hosts.items() if host.put_off_until}
        with session.transaction():
            runs.save_host_waits(session, waits)
            robots.keep_files(session, self._fetcher.robots.fetched if self._fetcher.robots else {}, now)
            if not self.report.is_complete:
                return
            runs.prune(session, now)
            if expired := expire(session, now, now.astimezone(environment.default_zone()).date()):
                self.report.afterword.append(f"{counted(expired, 'item')} past keep_days deleted.")
            self.report.alarms += report_changes(session)
        self._locks.close()
        self._send_alerts()

    def _report_health(self, but: set[int]) -> None:
        with self._session.transaction() as session:
            self.report.alarms += report_changes(session, but)
        self._send_alerts()

    def _send_alerts(self) -> None:
        send_alerts(self._database, self.report)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except RulecrawlerError as error:
            self.report.fatal = str(error)
        except Exception as error:
            logger.warning("the crawl failed unexpectedly", exc_info=True)
            self.report.fatal = f"{one_line(our_fault(error))}; for the traceback, add: -L WARNING"


def _may_read_articles(row: RuleRow) -> bool:
    """Whether the rule may read articles, judged from its row, since it is not compiled yet."""
    return bool(row["fetch_articles"] or row["fetch_attachments"] or '"article"' in str(row["fields"]))
