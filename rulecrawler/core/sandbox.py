"""Runs extraction within the time limit.

Most pages are read at once, in this process. One that takes longer than a moment, or needs a step that can't be
interrupted, is read again in a child process, which the kernel ends when its time is up.
"""

import asyncio
import atexit
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any, TypeVar, cast

from rulecrawler.core.budget import Budget
from rulecrawler.core.bundled import HOME
from rulecrawler.core.environment import read_seconds
from rulecrawler.core.errors import RunFailure, Status, our_fault

T = TypeVar("T")

_A_MOMENT = 0.2  # seconds for which downloads may be kept waiting
_CHILDREN = 4
_idle: list["subprocess.Popen[bytes]"] = []
_all: set["subprocess.Popen[bytes]"] = set()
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


class _Announcing(_Deadline):
    """Tells the parent which column is at work, so that it can be named if the child is killed."""

    def __init__(self, seconds: float, pipe: IO[bytes]) -> None:
        super().__init__(seconds, time.process_time)
        self._pipe, self._column = pipe, ""

    def left(self, column: str) -> float:
        if column != self._column and column.endswith("_selector"):
            self._column = column
            _send(self._pipe, "column", column)
        return super().left(column)


def bounded(function: Callable[..., T], *args: Any, **options: Any) -> T:
    """`function(*args, budget=..., **options)`. Raises RunFailure, with status `timeout` if the limit is reached."""
    try:
        return function(*args, budget=_Moment(_A_MOMENT, time.monotonic), **options)
    except _TooHeavy:
        pass
    return in_child(function, args, options)


async def bounded_async(function: Callable[..., T], *args: Any, **options: Any) -> T:
    try:
        return function(*args, budget=_Moment(_A_MOMENT, time.monotonic), **options)
    except _TooHeavy:
        pass
    return await in_child_async(function, args, options)


async def in_child_async(function: Callable[..., T], args: tuple[Any, ...], options: dict[str, Any]) -> T:
    return await asyncio.get_running_loop().run_in_executor(_waiters, in_child, function, args, options)


def in_child(function: Callable[..., T], args: tuple[Any, ...], options: dict[str, Any]) -> T:
    """As `bounded`, but never in this process. The function, its arguments and its result must pickle."""
    seconds, column = read_seconds(), "parsing the page"
    child = _idle_child()
    assert child.stdin
    assert child.stdout
    try:
        _send(child.stdin, function, args, options, seconds)
        while (reply := pickle.load(child.stdout))[0] == "column":
            column = reply[1]
    except (EOFError, OSError, ValueError, pickle.UnpicklingError):
        _end(child)
        if child.returncode == -signal.SIGPROF:
            raise _Deadline(seconds, time.monotonic).overrun(column) from None
        raise RunFailure(Status.ERROR, f"the process that read the page ended with status {child.returncode}") from None
    _idle.append(child)
    if reply[0] == "failure":
        raise reply[1]
    return cast("T", reply[1])


def _idle_child() -> "subprocess.Popen[bytes]":
    with suppress(IndexError):
        return _idle.pop()
    # In a session of its own, so that Ctrl-C reaches the parent alone. It ends when its input is closed.
    command = [sys.executable, "-P", "-m", __name__]
    env = os.environ | {"PYTHONPATH": str(HOME)} if HOME.is_file() else None  # Scrapyd runs us from an egg
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, start_new_session=True)
    _all.add(child)
    return child


def _end(child: "subprocess.Popen[bytes]") -> None:
    _all.discard(child)
    with suppress(OSError), child:
        child.kill()
    child.wait()


@atexit.register
def end_children() -> None:
    _idle.clear()
    for child in list(_all):
        child.kill()
        _end(child)


def _send(pipe: IO[bytes], *message: Any) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            function, args, options, seconds = pickle.load(requests)
            signal.setitimer(signal.ITIMER_PROF, seconds + 0.5)  # unhandled, the signal ends the process
            try:
                reply = "value", function(*args, budget=_Announcing(seconds, replies), **options)
            except Exception as error:
                reply = "failure", error if isinstance(error, RunFailure) else our_fault(error)
            signal.setitimer(signal.ITIMER_PROF, 0)
            _send(replies, *reply)


if __name__ == "__main__":
    pipes, sys.stdout = (sys.stdin.buffer, sys.stdout.buffer), sys.stderr
    _serve(*pipes)
