"""Sends in processes that the kernel ends when their time is up, since nothing else stops a target that drips.

A pool imports Apprise once, and forks a send worker for each target. Each ends when the sender hangs up.
"""

import os
import resource
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from rulecrawler.core.errors import BadColumn, RulecrawlerError
from rulecrawler.core.process.child import Child
from rulecrawler.notify.message import SEND_SECONDS, Channel, Message, Receipt, Turn

_MOST_MEMORY = 500_000_000  # bytes; a target may answer without end


class SendWorker:
    """Carries messages to one target. Raises RulecrawlerError if the target can't be used, or doesn't answer."""

    def __init__(self, line: Connection, target: str, seconds: int, wait_for: Callable[[Turn], None]) -> None:
        self._line, self._seconds, self._wait_for = line, seconds, wait_for
        self.channel: Channel = self._ask((target, seconds))

    def post(self, message: Message) -> Receipt:
        return self._ask(message)

    def _ask(self, request: object) -> Any:
        try:
            self._line.send(request)
            while isinstance(reply := self._line.recv(), Turn):
                self._wait_for(reply)
                self._line.send(None)
        except (EOFError, OSError):
            raise RulecrawlerError(f"no whole answer within {self._seconds} s") from None
        if isinstance(reply, RulecrawlerError):
            raise reply
        return reply


class WorkerPool:
    """Its process starts when the first send worker is needed. Threads may share it."""

    def __init__(self, seconds: int = SEND_SECONDS) -> None:
        self._seconds = seconds
        self._child: Child | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> "WorkerPool":
        return self

    def __exit__(self, *_: object) -> None:
        if self._child:
            self._child.stop()

    @contextmanager
    def worker(self, target: str, wait_for: Callable[[Turn], None] = lambda _: None) -> Iterator[SendWorker]:
        ours, theirs = socket.socketpair()
        with Connection(ours.detach()) as line:
            with theirs, self._lock:
                # Its standard error is dropped, since a library's warning could quote the target.
                self._child = self._child or Child(__name__, stderr=subprocess.DEVNULL)
                with socket.socket(fileno=os.dup(self._child.connection.fileno())) as pool:
                    socket.send_fds(pool, [b"."], [theirs.fileno()])
            yield SendWorker(line, target, self._seconds, wait_for)


def _run_pool(door: socket.socket) -> None:
    """Forks a send worker for each line that is handed in."""
    import_module("rulecrawler.notify.services")  # once, for all send workers
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # nobody waits for the send workers
    while lines := socket.recv_fds(door, 1, 1)[1]:
        with Connection(lines[0]) as line:
            if os.fork() == 0:
                try:
                    _run_worker(line)
                finally:
                    os._exit(0)


def _run_worker(line: Connection) -> None:
    from rulecrawler.notify.responses import Watcher
    from rulecrawler.notify.services import Service

    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    with suppress(ValueError):  # the limit is lower already
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    target, seconds = line.recv()

    def wait_for_a_turn(request: Any) -> None:
        if turn := service.turn_for(request):
            signal.alarm(0)
            line.send(turn)
            line.recv()
            signal.alarm(seconds)

    try:
        signal.alarm(seconds)  # unhandled, the signal ends the process
        service = Service(target)
        watcher = Watcher(wait_for_a_turn, service.refusal_in)
        reply: Channel | Receipt = service.channel
        while True:
            signal.alarm(0)
            line.send(reply)
            message = line.recv()
            signal.alarm(seconds)
            reply = service.send(message, watcher)
    except BadColumn as problem:
        line.send(problem)
    except Exception as error:  # its text could quote the target
        line.send(RulecrawlerError(f"unexpected {type(error).__name__} while sending"))


if __name__ == "__main__":
    _run_pool(socket.socket(fileno=sys.stdin.fileno()))
