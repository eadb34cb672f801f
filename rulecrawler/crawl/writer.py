"""One thread commits all waiting results together: a transaction for each would cost more than the downloads."""

import datetime as dt
import logging
import queue
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

from rulecrawler.core.errors import RulecrawlerError, Status, our_fault
from rulecrawler.core.safe import one_line
from rulecrawler.store import runs
from rulecrawler.store.database import DatabaseError, DataError, Session
from rulecrawler.store.items import Stored
from rulecrawler.store.locks import Locks, bucket_of
from rulecrawler.tracking.result import Result

logger = logging.getLogger(__name__)

_GATHER_SECONDS = 0.15
_ITEMS_PER_COMMIT = 10_000

Committed = list[tuple[Result, Stored]]


class Writer(threading.Thread):
    """Owns the session from `start` until `finish`. Both callbacks are called in this thread."""

    def __init__(
        self,
        session: Session,
        locks: Locks,
        hosts: Iterable[str],
        on_commit: Callable[[Committed], None],
        on_failure: Callable[[RulecrawlerError], None],
    ) -> None:
        """`hosts` has an entry for each thing that must happen before its bucket is released to other runs."""
        super().__init__(name="writer", daemon=True)
        self._session, self._locks, self._on_commit, self._on_failure = session, locks, on_commit, on_failure
        self._expected = Counter(map(bucket_of, hosts))
        self._queue: queue.SimpleQueue[Result | None] = queue.SimpleQueue()
        self._hurry = threading.Event()

    def put(self, results: Iterable[Result]) -> None:
        for result in results:
            self._queue.put(result)

    def finish(self) -> None:
        """Returns when all is committed."""
        self._queue.put(None)
        self._hurry.set()
        self.join()

    def run(self) -> None:
        try:
            while batch := self._next_batch():
                self._on_commit(self._commit(batch))
                self._release(batch)
        except DatabaseError as error:
            self._on_failure(error)
        except Exception as error:
            logger.warning("storing failed unexpectedly", exc_info=True)
            self._on_failure(RulecrawlerError(f"could not store: {one_line(our_fault(error))}"))

    def _next_batch(self) -> list[Result]:
        batch, items = [], 0
        result = self._queue.get()
        if self._queue.qsize() < 100:
            self._hurry.wait(_GATHER_SECONDS)
        while result:
            batch.append(result)
            items += len(result.items)
            if items >= _ITEMS_PER_COMMIT or self._queue.empty():
                return batch
            result = self._queue.get()
        self._queue.put(None)  # for the next call
        return batch

    def _commit(self, batch: list[Result]) -> Committed:
        try:
            return self._store(batch)
        except Exception as error:
            if isinstance(error, DatabaseError) and not isinstance(error, DataError):
                raise
        return [pair for result in batch for pair in self._commit_alone(result)]

    def _commit_alone(self, result: Result) -> Committed:
        """Twice, since a deadlock with another client passes. Then as an `error`, with the rule's memory untouched."""
        for _ in range(2):
            try:
                return self._store([result])
            except DataError as error:
                cause: Exception = error
            except DatabaseError:
                raise
            except Exception as error:
                cause = our_fault(error)
        message = one_line(f"the result could not be stored: {cause}")
        state = result.state._replace(seen="")
        return self._store([replace(result, status=Status.ERROR, message=message, items=[], state=state)])

    def _store(self, batch: list[Result]) -> Committed:
        with self._session.transaction():
            return list(zip(batch, runs.store_results(self._session, batch, dt.datetime.now(dt.UTC)), strict=True))

    def _release(self, batch: list[Result]) -> None:
        """So that one slow host doesn't keep the next cron run from all the others."""
        done = Counter(bucket_of(result.rule.host) for result in batch)
        self._expected.subtract(done)
        if finished := [bucket for bucket in done if not self._expected[bucket]]:
            self._locks.release(finished)
