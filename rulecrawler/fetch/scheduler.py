"""The one scheduler: each host's tasks one after another, and many hosts side by side."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TypeVar

from rulecrawler.fetch.fetcher import Fetcher

T = TypeVar("T")

_HOSTS_PER_TURN = 5  # most of them are waiting out DOWNLOAD_DELAY at any moment


async def run_by_host(
    fetcher: Fetcher,
    host_queues: Mapping[str, Sequence[T]],
    work: Callable[[T], Awaitable[None]],
    is_over: Callable[[], bool] = lambda: False,
) -> list[T]:
    """Starts the queues in their order. Returns the tasks left undone, since a host put us off or time was over."""
    waiting, undone = deque(host_queues.items()), list[T]()
    turns = asyncio.Semaphore(fetcher.concurrency)

    async def run_host_queue(name: str, fetch_tasks: deque[T]) -> None:
        host = fetcher.host(name)
        while fetch_tasks and not host.put_off_until and not is_over():
            await fetcher.until_ready(host)
            async with turns:
                await work(fetch_tasks.popleft())
        undone.extend(fetch_tasks)

    async def take_queues() -> None:
        while waiting:
            name, fetch_tasks = waiting.popleft()
            await run_host_queue(name, deque(fetch_tasks))

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(min(len(waiting), fetcher.concurrency * _HOSTS_PER_TURN)):
                group.create_task(take_queues())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return undone
