"""Reads list pages. In a long crawl a second process does that, since reading is half of all the work.

That process reads a page for a moment at most, as this one does. A heavier page goes to the sandbox from either.
"""

import asyncio
import datetime as dt
import fcntl
import gc
import os
import pickle
import sys
from collections import deque
from contextlib import suppress
from typing import BinaryIO

from rulecrawler.core.page import Page
from rulecrawler.core.process.child import child_environment, command_for
from rulecrawler.core.process.sandbox import at_once, sandboxed_async
from rulecrawler.extract import extract
from rulecrawler.extract.results import Extraction
from rulecrawler.rules.rule import Rule

_RULES_TO_SHARE = 300  # with fewer, starting a process costs more than it saves
_MOST_WAITING = 100  # pages; any more are read here
_PIPE_BYTES = 2**20  # the usual size holds two pages, so that the other process would mostly wait
_LARGEST_SHARED = 300_000  # bytes
_LENGTH_BYTES = 4


class ParseWorker:
    def __init__(self) -> None:
        self._requests: asyncio.StreamWriter | None = None  # while the other process runs
        self._waiting = deque[asyncio.Future[Extraction | None]]()
        self._task: asyncio.Task[None] | None = None

    def start(self, rules: int) -> None:
        if rules >= _RULES_TO_SHARE and (os.cpu_count() or 1) > 1:
            self._task = asyncio.create_task(self._run_other_process())

    async def stop(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def extract(self, rule: Rule, page: Page, now: dt.datetime, known: str = "") -> Extraction:
        """Raises RunFailure. Whatever the other process can't read is read here again, with the usual errors."""
        has_room = len(self._waiting) < _MOST_WAITING and len(page.body) <= _LARGEST_SHARED
        if self._requests and has_room:
            self._requests.write(_framed((rule, page, now, known)))
            answer = asyncio.Future[Extraction | None]()
            self._waiting.append(answer)
            if found := await answer:
                return found
        return await sandboxed_async(extract, rule, page, now, known=known)

    async def _run_other_process(self) -> None:
        """It ends when its input is closed, so it never outlives the crawl."""
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            *command_for(__name__), stdin=pipe, stdout=pipe, env=child_environment(), start_new_session=True
        )
        assert process.stdin
        assert process.stdout
        try:
            with suppress(asyncio.IncompleteReadError, OSError):
                self._requests = process.stdin
                while True:
                    self._answer(await _received(process.stdout))
        finally:
            self._requests = None
            process.stdin.close()
            while self._waiting:
                self._answer(None)
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()

    def _answer(self, found: Extraction | None) -> None:
        if not (answer := self._waiting.popleft()).done():
            answer.set_result(found)


def _framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return len(data).to_bytes(_LENGTH_BYTES) + data


async def _received(replies: asyncio.StreamReader) -> Extraction | None:
    length = int.from_bytes(await replies.readexactly(_LENGTH_BYTES))
    return pickle.loads(await replies.readexactly(length))


def _serve(requests: BinaryIO, replies: BinaryIO) -> None:
    with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):
        while True:
            length = int.from_bytes(requests.read(_LENGTH_BYTES))
            rule, page, now, known = pickle.loads(requests.read(length))
            found = None
            with suppress(Exception):
                found = at_once(extract, rule, page, now, known=known)
            replies.write(_framed(found))
            replies.flush()


def _widen(pipe: BinaryIO) -> None:
    with suppress(AttributeError, OSError):  # only Linux can, and it may refuse
        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)


if __name__ == "__main__":
    gc.freeze()
    gc.set_threshold(50_000)
    pipes, sys.stdout = (sys.stdin.buffer, sys.stdout.buffer), sys.stderr
    for pipe in pipes:
        _widen(pipe)
    _serve(*pipes)
