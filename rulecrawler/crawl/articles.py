"""Reads the pages behind the items, once the items themselves are stored."""

import asyncio
import datetime as dt
import logging
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, zip_longest
from typing import NamedTuple

from rulecrawler.core.errors import RulecrawlerError, RunFailure, Status, our_fault
from rulecrawler.core.safe import counted, one_line
from rulecrawler.core.sandbox import in_child_async
from rulecrawler.core.urls import host_of, join
from rulecrawler.crawl.report import Report
from rulecrawler.extract.article import Article, read_article
from rulecrawler.fetch.failures import NotTried, PutOff
from rulecrawler.fetch.fetcher import Fetcher, Visit
from rulecrawler.fetch.lanes import run_lanes
from rulecrawler.fetch.text_download import TextDownloader, in_own_encoding
from rulecrawler.rules.rule import Rule
from rulecrawler.store import articles, runs
from rulecrawler.store.articles import ArticleAttempt, Wanted
from rulecrawler.store.batches import commit_all
from rulecrawler.store.database import Database, DataError

logger = logging.getLogger(__name__)

MOST_NEW, MOST_EARLIER = 1000, 50  # articles of one rule in one run
MOST_SECONDS = 600  # after which a run starts no more: its announcements, and the next run, are waiting


class Errand(NamedTuple):
    rule: Rule
    visit: Visit
    wanted: Wanted


async def read_articles(fetcher: Fetcher, database: Database, rules: list[Rule], report: Report) -> None:
    """A failed article is recorded and reported, but changes neither its rule's run nor the exit status."""
    lanes, postponed = await asyncio.to_thread(_plan, database, rules)
    job = _ArticleJob(fetcher, database)
    try:
        await job.run(lanes)
    finally:
        planned = sum(map(len, lanes.values()))
        report.afterword += job.summary(postponed + planned - job.statuses.total())


def _plan(database: Database, rules: list[Rule]) -> tuple[dict[str, list[Errand]], int]:
    """The work of each host, with the rules taking turns; and how many items must wait for a later run."""
    by_rule, postponed = [], 0
    with database.reading() as session:
        waits = runs.host_waits(session, dt.datetime.now(dt.UTC))
        for rule in rules:
            visit = Visit(rule.source)
            wanted, more = articles.wanted_by(session, rule.id, MOST_NEW, MOST_EARLIER)
            by_rule.append([Errand(rule, visit, one) for one in wanted])
            postponed += more
    lanes: dict[str, list[Errand]] = defaultdict(list)
    taken = set()
    for rule, visit, one in filter(None, chain.from_iterable(zip_longest(*by_rule))):
        if one.item_id not in taken:
            taken.add(one.item_id)
            url = join(one.url, one.url)  # a user may have put anything there
            lanes[host_of(url) if url else ""].append(Errand(rule, visit, one._replace(url=url or "")))
    return lanes, postponed + sum(len(lanes.pop(host, ())) for host in waits)


class _ArticleJob:
    def __init__(self, fetcher: Fetcher, database: Database) -> None:
        self.statuses = Counter[Status]()
        self._fetcher, self._database, self._downloader = fetcher, database, TextDownloader(fetcher)
        self._deadline = time.monotonic() + MOST_SECONDS
        self._unstored: list[ArticleAttempt] = []
        self._storing = asyncio.Lock()
        self._failures: dict[Rule, list[str]] = defaultdict(list)
        self._missed_selector = Counter[Rule]()

    async def run(self, lanes: dict[str, list[Errand]]) -> None:
        await run_lanes(self._fetcher, lanes, self._run_errand, is_over=lambda: time.monotonic() > self._deadline)

    async def _run_errand(self, errand: Errand) -> None:
        outcome = await self._read(errand)
        if not isinstance(outcome, NotTried | PutOff):  # it was never asked for, so that is no try
            await self._store(ArticleAttempt(errand.wanted, outcome, dt.datetime.now(dt.UTC)))
            self._count(errand.rule, errand.wanted, outcome)

    async def _read(self, errand: Errand) -> Article | RunFailure:
        rule, visit, wanted = errand
        if not wanted.url:
            return RunFailure(Status.BLOCKED, "the item's link is not http(s)")
        try:
            page = in_own_encoding(await self._downloader.get(visit, wanted.url), rule.source.host)
            selector = rule.content_selector.source if rule.content_selector else None
            now = dt.datetime.now(rule.timezone)
            return await in_child_async(read_article, (page, now, selector, wanted.title), {})
        except RunFailure as failure:
            return failure
        except Exception as error:
            logger.warning("the article of item %d failed unexpectedly", wanted.item_id, exc_info=True)
            return our_fault(error)

    async def _store(self, reading: ArticleAttempt) -> None:
        """Whoever comes to write takes along all that has piled up."""
        self._unstored.append(reading)
        async with self._storing:
            batch, self._unstored = self._unstored, []
            if batch:
                await asyncio.to_thread(commit_all, batch, self._commit, self._commit_as_error)

    def _commit(self, batch: Sequence[ArticleAttempt]) -> None:
        with self._database.writing() as session:
            articles.store_readings(session, batch)

    def _commit_as_error(self, attempt: ArticleAttempt, cause: RulecrawlerError) -> None:
        failure = RunFailure(Status.ERROR, f"it could not be stored: {cause}")
        with suppress(DataError):
            self._commit([attempt._replace(outcome=failure)])

    def _count(self, rule: Rule, wanted: Wanted, outcome: Article | RunFailure) -> None:
        status = Status.OK if isinstance(outcome, Article) else outcome.status
        self.statuses[status] += 1
        if isinstance(outcome, Article):
            self._missed_selector[rule] += outcome.missed_selector
        elif status != Status.NOT_TEXT:
            self._failures[rule].append(f"item {wanted.item_id}: {status}: {one_line(outcome, 300)}")

    def summary(self, postponed: int) -> list[str]:
        lines = [
            f"{rule.row.label}: {counted(len(failures), 'article')} failed, such as that of {failures[0]}."
            for rule, failures in self._failures.items()
        ]
        lines += [
            f"{rule.row.label}: note: content_selector matches nothing in {counted(number, 'article')}, "
            "whose text was found automatically."
            for rule, number in self._missed_selector.items()
            if number
        ]
        if self.statuses:
            statuses = ", ".join(f"{number:,} {status}" for status, number in self.statuses.most_common())
            lines.append(f"{counted(self.statuses.total(), 'article')} fetched ({statuses}).")
        if postponed:
            lines.append(f"{counted(postponed, 'article')} left for later runs.")
        return lines
