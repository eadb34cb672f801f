"""Runs untrusted work within the limits of time and memory.

Most pages are read at once, in this process. One that takes longer than a moment, or needs a step that can't be
interrupted, is read again in a child process, which the kernel ends when its time is up, and denies memory beyond
the limit.
"""

import asyncio
import atexit
import gc
import pickle
import re
import resource
import signal
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar, cast

from rulecrawler.core.environment import read_seconds
from rulecrawler.core.errors import RunFailure, Status, our_fault
from rulecrawler.core.limits import Budget
from rulecrawler.core.process.child import Child, parent_connection

T = TypeVar("T")

MEMORY_BYTES = 470_000_000  # a child's whole address space, so that it stays well under 500 MB
_NEARLY_ALL = 0.9 * MEMORY_BYTES  # a library that is denied memory may fail in any way, or give half a result
_WORN = 0.6 * MEMORY_BYTES  # a child that once needed this much may have too little left for the next page
_REPLY_BYTES = 50_000_000  # what comes back takes the parent's memory
_GRACE = 0.5  # seconds in which a child may still report its own overrun
_A_MOMENT = 0.2  # seconds for which downloads may be kept waiting
_CHILDREN = 4
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_DENIED_MEMORY = (-signal.SIGABRT, -signal.SIGTRAP, -signal.SIGILL)  # how libraries in C++ and Rust then end
_idle: list[Child] = []
_all: set[Child] = set()
_waiters = ThreadPoolExecutor(_CHILDREN, "sandbox")


class _TooHeavy(Exception):
    pass


class _Deadline(Budget):
    def __init__(self, seconds: float, clock: Callable[[], float]) -> None:
        self.seconds, self._clock, self._end = seconds, clock, clock() + seconds

    def left(self, column: str) -> float:
        if (seconds := self._end - self._clock()) <= 0:
            raise self.overrun(column)
        return seconds


class _Moment(_Deadline):
    def before_heavy_step(self) -> None:
        raise _TooHeavy

    def overrun(self, column: str) -> RunFailure:
        raise _TooHeavy


class _ReportingDeadline(_Deadline):
    """Tells the parent which column is at work, so that it can be named if the child is killed."""

    def __init__(self, seconds: float, parent: Connection) -> None:
        super().__init__(seconds, time.process_time)
        self._parent, self._column = parent, ""

    def left(self, column: str) -> float:
        if column != self._column and "selector" in column:
            self._column = column
            self._parent.send(("column", column))
        return super().left(column)


def sandboxed(function: Callable[..., T], *args: Any, **options: Any) -> T:
    """`function(*args, budget=..., **options)`. Raises RunFailure, with `timeout` or `too_large` at a limit."""
    with suppress(_TooHeavy):
        return at_once(function, *args, **options)
    return in_child(function, args, options)


async def sandboxed_async(function: Callable[..., T], *args: Any, **options: Any) -> T:
    with suppress(_TooHeavy):
        return at_once(function, *args, **options)
    return await in_child_async(function, args, options)


def at_once(function: Callable[..., T], *args: Any, **options: Any) -> T:
    """As `sandboxed`, but only in this process. It also raises if the work takes more than a moment."""
    return function(*args, budget=_Moment(_A_MOMENT, time.monotonic), **options)


async def in_child_async(function: Callable[..., T], args: tuple[Any, ...], options: dict[str, Any]) -> T:
    return await asyncio.get_running_loop().run_in_executor(_waiters, in_child, function, args, options)


def in_child(function: Callable[..., T], args: tuple[Any, ...], options: dict[str, Any]) -> T:
    """As `sandboxed`, but never in this process. The function, its arguments and its result must pickle."""
    seconds, column = read_seconds(), "parsing the page"
    child = _idle_child()
    try:
        child.connection.send((function, args, options, seconds))
        while (reply := child.connection.recv())[0] == "column":
            column = reply[1]
    except (EOFError, OSError, ValueError, pickle.UnpicklingError):
        if (status := _end(child)) == -signal.SIGPROF:
            raise _Deadline(seconds, time.monotonic).overrun(column) from None
        if status in _DENIED_MEMORY:
            raise _too_large() from None
        raise RunFailure(Status.ERROR, f"the process that read the page ended with status {status}") from None
    kind, outcome, is_worn = reply
    if is_worn:
        _end(child)
    else:
        _idle.append(child)
    if kind == "failure":
        raise outcome
    return cast("T", outcome)


def _idle_child() -> Child:
    with suppress(IndexError):
        return _idle.pop()
    _all.add(child := Child(__name__))
    return child


def _end(child: Child) -> int:
    _all.discard(child)
    return child.stop()


@atexit.register
def end_children() -> None:
    _idle.clear()
    for child in list(_all):
        _end(child)


def _serve(parent: Connection) -> None:
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            function, args, options, seconds = parent.recv()
            with collecting_afterwards():
                signal.setitimer(signal.ITIMER_PROF, seconds + _GRACE)  # unhandled, the signal ends the process
                reply = _reply_of(partial(function, *args, budget=_ReportingDeadline(seconds, parent), **options))
                signal.setitimer(signal.ITIMER_PROF, 0)
                parent.send_bytes(reply)
                del args, options, reply


@contextmanager
def collecting_afterwards() -> Iterator[None]:
    """Puts garbage collection off to the end of the block, which saves a fifth of a large draft's time."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    yield
    gc.collect()
    gc.freeze()  # what is left is mostly modules, which the next search can skip


def _reply_of(work: Callable[[], object]) -> bytes:
    """Pickled: the kind of outcome, the outcome, and whether this child should be replaced."""
    with suppress(MemoryError):
        try:
            outcome = "value", work()
        except MemoryError:
            raise
        except Exception as error:
            outcome = "failure", error if isinstance(error, RunFailure) else our_fault(error)
        peak = _peak_memory()
        if peak < _NEARLY_ALL and len(reply := pickle.dumps((*outcome, peak > _WORN))) <= _REPLY_BYTES:
            return reply
    return pickle.dumps(("failure", _too_large(), True))


def _too_large() -> RunFailure:
    return RunFailure(
        Status.TOO_LARGE, f"reading it takes more memory than the limit of {MEMORY_BYTES // 1_000_000} MB"
    )


def _peak_memory() -> int:
    """The most address space that this process has had, in bytes; 0 where the system doesn't tell."""
    with suppress(OSError):
        if peak := re.search(rb"VmPeak:\s*(\d+) kB", Path("/proc/self/status").read_bytes()):
            return int(peak[1]) * 1024
    return 0


if __name__ == "__main__":
    with suppress(ValueError):  # a lower limit holds already
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    _serve(parent_connection())
