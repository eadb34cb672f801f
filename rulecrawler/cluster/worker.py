"""One worker: it queues each shard's job when that is due, runs jobs, and gives dead workers' jobs back to the queue.

Jobs take no Procrastinate lock. The crawl's own locks keep two machines off one host, and let a shard's next job
serve its other hosts while a slow one is still being read.
"""

import asyncio
import datetime as dt
import logging
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from subprocess import PIPE, STDOUT

from croniter import croniter
from procrastinate import App, JobContext, PsycopgConnector
from procrastinate.exceptions import ConnectorException, UniqueViolation
from procrastinate.jobs import Status
from procrastinate.schema import SchemaManager

from rulecrawler.commands import tethered
from rulecrawler.core.text.display import counted
from rulecrawler.store.db import job_queue
from rulecrawler.store.db.connection import Database
from rulecrawler.store.db.job_queue import DEAD_AFTER

for _library in ("procrastinate", "psycopg"):  # what goes wrong is told in one line, without the password
    logging.getLogger(_library).addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Timings:
    """In seconds."""

    heartbeat: float = 3
    dead_after: float = DEAD_AFTER  # without a heartbeat
    rescue_every: int = 5
    rejoin_after: float = 5
    grace: float = tethered.GRACE


@dataclass(frozen=True)
class Schedule:
    cron: str
    shards: int
    jobs: int  # at a time, on this worker
    deadline: float  # seconds
    settings: Sequence[str]  # Scrapy's, as NAME=VALUE


def is_cron(text: str) -> bool:
    try:
        croniter(text).get_next()
    except (ValueError, KeyError):
        return False
    return True


class Worker:
    def __init__(self, database: Database, schedule: Schedule, say: Callable[[str], None], timings: Timings) -> None:
        self._database, self._schedule, self._say = database, schedule, say
        self._timings = timings
        self._signals = 0
        connector = PsycopgConnector(
            kwargs=job_queue.connection_options(database),
            configure=job_queue.enter_schema,
            min_size=1,
            max_size=3,
            timeout=10,
        )
        # However long ago the last turn was, a worker that finds it not yet queued queues it, once.
        self._app = App(connector=connector, periodic_defaults={"max_delay": float("inf")})
        crawl = self._app.task(name=job_queue.CRAWL_TASK, pass_context=True)(self._crawl)
        for number in range(1, schedule.shards + 1):
            shard = f"{number}/{schedule.shards}"
            self._app.periodic(
                cron=schedule.cron, periodic_id=shard, queueing_lock=shard, task_kwargs={"shard": shard}
            )(crawl)
        rescue = self._app.task(name="rescue", queueing_lock="rescue", priority=1)(self._rescue)
        self._app.periodic(cron=f"* * * * * */{timings.rescue_every}")(rescue)

    def run(self) -> None:
        """Until SIGTERM or Ctrl-C. It outlives a database that is down for a while."""
        with self._database.writing() as session:
            job_queue.set_up(session, SchemaManager.get_schema())
        asyncio.run(self._stay())

    async def _stay(self) -> None:
        loop = asyncio.get_running_loop()
        loop.set_exception_handler(lambda _, event: self._say(f"A job failed{self._cause(event.get('exception'))}."))
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, self._leave)
        self._say(f"Working on {counted(self._schedule.shards, 'shard')}, at '{self._schedule.cron}'.")
        while not self._signals:
            self._step = asyncio.create_task(self._serve())
            await asyncio.wait([self._step])
            error = None if self._step.cancelled() else self._step.exception()
            if not self._signals:
                self._say(f"Lost the queue{self._cause(error)}. Joining again in {self._timings.rejoin_after:g} s.")
                self._step = asyncio.create_task(asyncio.sleep(self._timings.rejoin_after))
                await asyncio.wait([self._step])

    def _cause(self, error: BaseException | None) -> str:
        return f": {self._database.cause(error.__cause__ or error)}" if error else ""

    async def _serve(self) -> None:
        async with self._app.open_async():
            await self._app.run_worker_async(
                concurrency=self._schedule.jobs,
                delete_jobs="always",
                fetch_job_polling_interval=self._timings.heartbeat,
                update_heartbeat_interval=self._timings.heartbeat,
                stalled_worker_timeout=self._timings.dead_after,
                install_signal_handlers=False,
            )

    def _leave(self) -> None:
        self._signals += 1
        if self._signals == 1:
            self._say("Leaving when the running crawls have ended. A second signal stops them.")
            self._step.cancel()

    async def _crawl(self, context: JobContext, timestamp: int, shard: str) -> None:
        """A crawl that fails is not repeated: the shard's next turn does that."""
        settings = [part for setting in self._schedule.settings for part in ("-s", setting)]
        last_resort = int(self._schedule.deadline) + 2 * tethered.GRACE
        command = tethered.crawl_command(last_resort, "-a", f"shard={shard}", *settings)
        # In a session of its own, so that Ctrl-C reaches the worker alone.
        crawl = await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, stderr=STDOUT, start_new_session=True
        )
        assert crawl.stdin
        assert crawl.stdout
        output = asyncio.create_task(crawl.stdout.read())
        keeper = asyncio.create_task(self._keep_alive(context))
        await self._supervise(crawl, shard)
        keeper.cancel()
        crawl.stdin.close()
        for line in (await output).decode(errors="replace").splitlines():
            self._say(f"shard {shard}: {line}")
        if crawl.returncode and crawl.returncode < 0:
            self._say(f"shard {shard}: the crawl was ended by signal {-crawl.returncode}.")

    async def _supervise(self, crawl: asyncio.subprocess.Process, shard: str) -> None:
        ended, deadline = asyncio.create_task(crawl.wait()), time.monotonic() + self._schedule.deadline
        while not ended.done() and self._signals < 2 and time.monotonic() < deadline:
            await asyncio.wait([ended], timeout=0.5)
        if not ended.done() and self._signals < 2:
            self._say(f"shard {shard}: stopped at its deadline; raise --deadline or --shards.")
        for stop in (crawl.terminate, crawl.kill):
            with suppress(ProcessLookupError):
                stop()
            await asyncio.wait([ended], timeout=self._timings.grace)

    async def _keep_alive(self, context: JobContext) -> None:
        """Procrastinate's own heartbeat stops as soon as a worker starts to drain."""
        while True:
            await asyncio.sleep(self._timings.heartbeat)
            if self._signals and context.job.worker_id:
                with suppress(ConnectorException):
                    await self._app.job_manager.update_heartbeat(context.job.worker_id)

    async def _rescue(self, timestamp: int) -> None:
        jobs = self._app.job_manager
        await jobs.prune_stalled_workers(self._timings.dead_after)
        for job in await jobs.get_stalled_jobs(seconds_since_heartbeat=self._timings.dead_after):
            try:
                await jobs.retry_job(job, retry_at=dt.datetime.fromtimestamp(timestamp, dt.UTC))
            except UniqueViolation:  # the next turn is waiting already, and will do as well
                await jobs.finish_job(job, Status.FAILED, delete_job=True)
            if job.task_name == job_queue.CRAWL_TASK:
                self._say(f"shard {job.task_kwargs['shard']}: its worker died, so it is queued again.")
