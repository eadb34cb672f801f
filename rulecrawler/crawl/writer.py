"""Commits all waiting results together, in a thread: a transaction for each would cost more than the downloads."""

import asyncio
import datetime as dt
import logging
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from rulecrawler.core.errors import RulecrawlerError, RunFailure, Status, our_fault
from rulecrawler.core.text.display import one_line
from rulecrawler.crawl.recording import record
from rulecrawler.crawl.repair_queue import Troubles
from rulecrawler.crawl.report import Report
from rulecrawler.store.db.batches import commit_all
from rulecrawler.store.db.connection import DatabaseError, Session
from rulecrawler.store.db.locks import Locks, bucket_of
from rulecrawler.store.items.items import Stored
from rulecrawler.tracking.result import Result

logger = logging.getLogger(__name__)

T = TypeVar("T")

_GATHER_SECONDS = 0.15
_ENOUGH_RESULTS = 100  # with so many waiting, gathering more saves nothing
_ITEMS_PER_COMMIT = 10_000
_MOST_UNSTORED = 60_000  # items; beyond that, reading waits for the database


@dataclass
class _Waiting:
    result: Result
    size: int
    done: "asyncio.Future[Stored]" = field(default_factory=asyncio.Future)
    stored: Stored | None = None


class Writer:
    """Owns the crawl's session until it is drained."""

    def __init__(
        self, session: Session, locks: Locks, hosts: Iterable[str], report: Report, stop: Callable[[], None]
    ) -> None:
        """`hosts` has an entry for each thing that must happen before its bucket is released to other runs."""
        self._session, self._locks, self._report, self._stop = session, locks, report, stop
        self._expected = Counter(map(bucket_of, hosts))
        self._queue = deque[_Waiting]()
        self._unstored = 0
        self._has_failed = False
        self._task: asyncio.Task[None] | None = None
        self._hurry = asyncio.Event()
        self._turn = asyncio.Lock()  # to use the session
        self.troubles = Troubles()
        self.has_room = asyncio.Event()
        self.has_room.set()

    def put(self, result: Result) -> "asyncio.Future[Stored]":
        """The future says what is new, after the commit. If the database is lost, nothing is."""
        waiting = _Waiting(result, len(result.items))
        self._queue.append(waiting)
        self._count_unstored(waiting.size)
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._write())
        return waiting.done

    async def drain(self) -> None:
        """Returns when all that was put is committed."""
        self._hurry.set()
        if self._task:
            await asyncio.shield(self._task)
        async with self._turn:
            return

    async def between_commits(self, work: Callable[[Session], T]) -> T:
        """Lends the session to `work`, in a thread. If the caller is cancelled, the work still ends."""

        async def in_turn() -> T:
            async with self._turn:
                return await asyncio.to_thread(work, self._session)

        return await asyncio.shield(in_turn())

    async def release_all(self) -> None:
        """Also the hosts that were kept for their articles, or that put us off."""
        held = list(+self._expected)
        self._expected.clear()
        await self.between_commits(lambda _: self._locks.release(held))

    async def _write(self) -> None:
        while self._queue:
            if len(self._queue) < _ENOUGH_RESULTS:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._hurry.wait(), _GATHER_SECONDS)
            batch = self._next_batch()
            if not self._has_failed:
                await self._commit(batch)
            for waiting in batch:
                if waiting.stored:
                    self._report.add(waiting.result, len(waiting.stored.new))
                waiting.done.set_result(waiting.stored or Stored())
                self._count_unstored(-waiting.size)
            self._report.on_progress(self._report)

    def _count_unstored(self, change: int) -> None:
        self._unstored += change
        if self._unstored > _MOST_UNSTORED:
            self.has_room.clear()
        else:
            self.has_room.set()

    def _next_batch(self) -> list[_Waiting]:
        batch, items = [], 0
        while self._queue and items < _ITEMS_PER_COMMIT:
            batch.append(self._queue.popleft())
            items += batch[-1].size
        return batch

    async def _commit(self, batch: list[_Waiting]) -> None:
        try:
            await self.between_commits(lambda _: self._store_and_release(batch))
        except DatabaseError as error:
            self._fail(str(error))
        except Exception as error:
            logger.warning("storing failed unexpectedly", exc_info=True)
            self._fail(f"could not store: {one_line(our_fault(error))}")

    def _fail(self, message: str) -> None:
        self._has_failed, self._report.fatal = True, message
        self._stop()

    def _store_and_release(self, batch: list[_Waiting]) -> None:
        """A host is released at once, so that a slow one doesn't keep the next cron run from all the others."""
        commit_all(batch, self._store, self._store_as_error)
        self.troubles.note_runs(self._session, [waiting.result for waiting in batch if waiting.stored])
        done = Counter(bucket_of(waiting.result.row.host) for waiting in batch)
        self._expected.subtract(done)
        if finished := [bucket for bucket in done if self._expected[bucket] == 0]:
            self._locks.release(finished)

    def _store(self, batch: Sequence[_Waiting]) -> None:
        with self._session.transaction():
            outcomes = record(self._session, [waiting.result for waiting in batch], dt.datetime.now(dt.UTC))
        for waiting, stored in zip(batch, outcomes, strict=True):
            waiting.stored = stored

    def _store_as_error(self, waiting: _Waiting, cause: RulecrawlerError) -> None:
        waiting.result.fail(RunFailure(Status.ERROR, f"the result could not be stored: {cause}"))
        self._store([waiting])
