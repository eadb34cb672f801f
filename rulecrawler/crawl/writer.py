"""Tracks and stores finished runs, in a thread. Many share a transaction, since one each would be slow."""

import asyncio
import datetime as dt
import logging
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from rulecrawler.actions.known_items import recall
from rulecrawler.core.errors import RulecrawlerError, RunFailure, Status, our_fault
from rulecrawler.core.text.display import one_line
from rulecrawler.crawl.repair_queue import RepairQueue
from rulecrawler.crawl.report import Report
from rulecrawler.store.alerts import outbox
from rulecrawler.store.db.connection import DatabaseError, Session, commit_all
from rulecrawler.store.db.locks import Locks, bucket_of
from rulecrawler.store.items import changes, items
from rulecrawler.store.items.items import Finder, ItemList, Stored
from rulecrawler.store.rules import privacy, runs
from rulecrawler.tracking.next_state import state_after
from rulecrawler.tracking.result import Result
from rulecrawler.tracking.track import Findings, track

logger = logging.getLogger(__name__)

T = TypeVar("T")

_GATHER_SECONDS = 0.15
_ENOUGH_RESULTS = 100  # with so many waiting, gathering more saves nothing
_ITEMS_PER_COMMIT = 2500
_MOST_UNSTORED = 5000  # items; beyond that, reading waits for the database


def record(session: Session, results: Sequence[Result], now: dt.datetime) -> list[Stored]:
    """Writes the results' items, listings, alerts, runs and states, in the caller's transaction."""
    findings = list(map(track, results, recall(session, results)))
    privacy.save_logins(session, ((one.row.given, one.login) for one in results if one.login is not None))
    changes.apply(session, findings, now)
    lists = [
        ItemList(
            Finder(result.row.id, result.row.app_name, result.row.info_area), result.items, found.known, found.news
        )
        for result, found in zip(results, findings, strict=True)
    ]
    stored = items.store_items(session, lists, now)
    outbox.queue_items(session, list(zip(lists, stored, strict=True)))
    for result, found, outcome in zip(results, findings, stored, strict=True):
        if _is_unchanged(result, found, outcome):
            result.status = Status.UNCHANGED
        result.state = state_after(result, found, len(outcome.newly_listed))
    runs.insert_runs(session, list(zip(results, stored, strict=True)))
    with_new_snapshot = {result.row.id for result in results if result.state.remembered != result.before.remembered}
    runs.save_states(session, {result.row.id: result.state for result in results}, with_new_snapshot)
    return stored


def _is_unchanged(result: Result, findings: Findings, stored: Stored) -> bool:
    """Whether a rule that had to read its list in full found it as it was."""
    scan, before = result.scan, result.before
    if not scan or result.status != Status.OK or result.is_changed or not before.history.was_last_run_good:
        return False
    is_same = [scan.digest] == scan.snapshot.digests[-1:] and scan.marks == scan.snapshot.last
    return is_same and not scan.rule.source.is_dated and not (stored.newly_listed or findings.corrections)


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
        self.problems = RepairQueue()
        self.has_room = asyncio.Event()
        self.has_room.set()

    def put(self, result: Result) -> "asyncio.Future[Stored]":
        """Queues a result. After the commit the future gives what is new; that is nothing if the database is lost."""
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
        """Releases every host, also those that were kept for their articles or that asked us to wait."""
        held = list(+self._expected)
        self._expected.clear()
        await self.between_commits(lambda _: self._locks.release(held))

    async def _write(self) -> None:
        while self._queue:
            if len(self._queue) < _ENOUGH_RESULTS and self.has_room.is_set():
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
        """Commits the batch, and releases the finished hosts so that a slow one doesn't block the next cron run."""
        commit_all(batch, self._store, self._store_as_error)
        self.problems.note_runs(self._session, [waiting.result for waiting in batch if waiting.stored])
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
