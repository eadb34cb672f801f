"""What reading articles and reading attachments have in common: turns, a deadline, and storing in batches."""

import asyncio
import datetime as dt
import logging
import time
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain, zip_longest
from typing import Generic, NamedTuple, Protocol, TypeVar

from rulecrawler.core.errors import RulecrawlerError, RunFailure, Status, our_fault
from rulecrawler.core.text.display import counted, one_line
from rulecrawler.core.urls.parts import host_of, join
from rulecrawler.fetch.errors import NotTried, PutOff
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.scheduler import run_by_host
from rulecrawler.fetch.session import FetchSession
from rulecrawler.rules.rule import Rule
from rulecrawler.store.db.connection import Database, DatabaseError, DataError, Session, commit_all
from rulecrawler.store.items.article_queue import is_down
from rulecrawler.store.rules import runs
from rulecrawler.store.search.index import index_pending

logger = logging.getLogger(__name__)


class _Link(Protocol):
    @property
    def item_id(self) -> int: ...
    @property
    def url(self) -> str: ...


W = TypeVar("W", bound=_Link)
T = TypeVar("T")


class FetchTask(NamedTuple, Generic[W]):
    rule: Rule
    session: FetchSession
    wanted: W

    @property
    def url(self) -> str:
        """The link, ready to fetch; empty if a user has stored something that is no http(s) address."""
        return join(self.wanted.url, self.wanted.url) or ""


class FetchQueue(ABC, Generic[W, T]):
    """Fetches one kind of link, `W`, for some rules. What comes of each is a `T`."""

    noun: str

    def __init__(self, fetcher: Fetcher, database: Database, deadline: float) -> None:
        self._fetcher, self._database, self._deadline = fetcher, database, deadline
        self._unstored: list[tuple[FetchTask[W], T]] = []
        self._storing = asyncio.Lock()
        self._total = 0  # of the tasks, also those that must wait for a later run
        self._statuses = Counter[str]()
        self._failures: dict[Rule, list[str]] = defaultdict(list)

    @abstractmethod
    def _wanted_by(self, session: Session, rule: Rule) -> tuple[list[W], int]:
        """What to fetch in this run, and how many more there are."""

    @abstractmethod
    async def _read(self, fetch_task: FetchTask[W]) -> T:
        """Fetches and reads one link. Raises RunFailure."""

    @abstractmethod
    def _failed(self, failure: RunFailure) -> T:
        """The outcome of a task that failed."""

    @abstractmethod
    def _store(self, session: Session, done: Sequence[tuple[FetchTask[W], T]]) -> None:
        """Writes the outcomes, in the session's transaction."""

    @abstractmethod
    def _tally(self, fetch_task: FetchTask[W], outcome: T) -> None:
        """Counts the outcome for the summary, through `_count`."""

    async def run(self, sessions: Mapping[Rule, FetchSession]) -> None:
        host_queues = await asyncio.to_thread(self._plan, sessions)
        await run_by_host(self._fetcher, host_queues, self._run_task, is_over=lambda: time.monotonic() > self._deadline)

    def summary(self) -> list[str]:
        lines = [
            f"{rule.row.label}: {counted(len(failures), self.noun)} failed, such as that of {failures[0]}."
            for rule, failures in self._failures.items()
        ]
        if done := self._statuses.total():
            statuses = ", ".join(f"{number:,} {status}" for status, number in self._statuses.most_common())
            lines.append(f"{counted(done, self.noun)} fetched ({statuses}).")
        if self._total > done:
            lines.append(f"{counted(self._total - done, self.noun)} left for later runs.")
        return lines

    def _plan(self, sessions: Mapping[Rule, FetchSession]) -> dict[str, list[FetchTask[W]]]:
        """The work of each host, with the rules taking turns."""
        by_rule = []
        with self._database.reading() as session:
            waits = runs.host_waits(session, dt.datetime.now(dt.UTC))
            for rule, fetch_session in sessions.items():
                wanted, more = ([], 0) if is_down(session, rule.id) else self._wanted_by(session, rule)
                by_rule.append([FetchTask(rule, fetch_session, one) for one in wanted])
                self._total += more
        fetch_tasks: dict[tuple[int, str], FetchTask[W]] = {}  # an item that two rules list is read for one
        for fetch_task in filter(None, chain.from_iterable(zip_longest(*by_rule))):
            fetch_tasks.setdefault((fetch_task.wanted.item_id, fetch_task.wanted.url), fetch_task)
        self._total += len(fetch_tasks)
        host_queues = defaultdict(list)
        for fetch_task in fetch_tasks.values():
            host_queues[host_of(fetch_task.url) if fetch_task.url else ""].append(fetch_task)
        return {host: host_queue for host, host_queue in host_queues.items() if host not in waits}

    async def _run_task(self, fetch_task: FetchTask[W]) -> None:
        try:
            if not fetch_task.url:
                raise RunFailure(Status.BLOCKED, "the link is not http(s)")
            outcome = await self._read(fetch_task)
        except (NotTried, PutOff):  # it was never asked for, so that is no try
            return
        except RunFailure as failure:
            outcome = self._failed(failure.without_traceback())
        except DatabaseError:
            raise
        except Exception as error:
            logger.warning("an %s of item %d failed unexpectedly", self.noun, fetch_task.wanted.item_id, exc_info=True)
            outcome = self._failed(our_fault(error))
        await self._commit_soon(fetch_task, outcome)
        self._tally(fetch_task, outcome)

    async def _commit_soon(self, fetch_task: FetchTask[W], outcome: T) -> None:
        """Outcomes that arrive during a commit are stored together in the next one."""
        self._unstored.append((fetch_task, outcome))
        async with self._storing:
            batch, self._unstored = self._unstored, []
            if batch:
                await asyncio.to_thread(commit_all, batch, self._commit, self._commit_as_error)

    def _commit(self, batch: Sequence[tuple[FetchTask[W], T]]) -> None:
        with self._database.writing() as session:
            self._store(session, batch)
            index_pending(session)

    def _commit_as_error(self, done: tuple[FetchTask[W], T], cause: RulecrawlerError) -> None:
        failure = RunFailure(Status.ERROR, f"it could not be stored: {cause}")
        with suppress(DataError):
            self._commit([(done[0], self._failed(failure))])

    def _count(self, fetch_task: FetchTask[W], status: str, failure: object = None) -> None:
        self._statuses[status] += 1
        if failure:
            self._failures[fetch_task.rule].append(
                f"item {fetch_task.wanted.item_id}: {status}: {one_line(failure, 300)}"
            )
