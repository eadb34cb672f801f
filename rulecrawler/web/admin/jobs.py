"""Slow work, in threads of its own: a request starts it, and later requests ask how it is doing."""

import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

AT_ONCE = 4
MOST_UNFINISHED = 20
MOST_KEPT = 50  # a result may hold a whole page
SECONDS_KEPT = 4 * 3600


class Busy(Exception):
    """There is no room for more work just now."""


class Forgotten(Exception):
    """There is no such job, or not any longer."""


@dataclass
class SlowJob:
    key: str
    doing: str  # for people, in their language
    progress: Callable[[], str] = str  # says how far it has got
    started: float = field(default_factory=time.monotonic)
    future: Future[Any] = field(default_factory=Future)

    @property
    def seconds(self) -> int:
        return int(time.monotonic() - self.started)

    def result(self) -> Any:
        """Returns or raises what the work did. Raises Unfinished rather than wait."""
        if not self.future.done():
            raise Unfinished(self)
        return self.future.result()


class Unfinished(Exception):
    def __init__(self, job: SlowJob) -> None:
        self.job = job


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[tuple[str, str], SlowJob] = {}  # by kind and key; the last to be used comes last
        self._lock = threading.Lock()
        self._turns = threading.Semaphore(AT_ONCE)

    def start(
        self, kind: str, doing: str, work: Callable[[], object], key: str = "", progress: Callable[[], str] = str
    ) -> SlowJob:
        """While a job of that kind and key is unfinished, it stands for this one. Raises Busy."""
        job = SlowJob(key or secrets.token_urlsafe(12), doing, progress)
        with self._lock:
            unfinished = {name: other for name, other in self._jobs.items() if not other.future.done()}
            if twin := unfinished.get((kind, job.key)):
                return twin
            if len(unfinished) >= MOST_UNFINISHED:
                raise Busy
            self._jobs.pop((kind, job.key), None)
            self._forget_old()
            self._jobs[kind, job.key] = job
        threading.Thread(target=self._run, args=(job, work), name=kind, daemon=True).start()
        return job

    def find(self, kind: str, key: str) -> SlowJob | None:
        with self._lock:
            if job := self._jobs.pop((kind, key), None):
                self._jobs[kind, key] = job
        return job

    def result(self, kind: str, key: str) -> Any:
        """Raises Forgotten, Unfinished, or what the work raised."""
        if not (job := self.find(kind, key)):
            raise Forgotten
        return job.result()

    def _run(self, job: SlowJob, work: Callable[[], object]) -> None:
        with self._turns:
            try:
                job.future.set_result(work())
            except Exception as error:
                job.future.set_exception(error)

    def _forget_old(self) -> None:
        for name, job in list(self._jobs.items()):
            if job.future.done() and (len(self._jobs) >= MOST_KEPT or job.seconds > SECONDS_KEPT):
                del self._jobs[name]
