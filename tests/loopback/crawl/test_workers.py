"""Real worker processes on one Postgres."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from itertools import pairwise
from pathlib import Path

import pytest

from tests.support import pgbouncer
from tests.support.postgres import Postgres
from tests.support.product import Product, wait_until
from tests.support.web import board
from tests.support.world import World

ONCE = "0 0 1 1 *"  # a worker that starts queues the last turn, however long ago that was
EVERY_SECOND = "* * * * * *"
HASTY = """
from functools import partial
from rulecrawler.cli import main
from rulecrawler.cluster import worker
worker.Timings = partial(worker.Timings, heartbeat=0.5, dead_after=5, rescue_every=1, rejoin_after=0.5, grace=2)
main()
"""


class Worker:
    def __init__(self, app, cron, *options):
        self.app, self.log = app, app.folder / f"worker{len(app.processes)}.log"
        arguments = "worker", "--cron", cron, "-s", "DOWNLOAD_DELAY=0", *options
        with self.log.open("w") as log:
            self.process = app.start("-c", HASTY, *arguments, program="python", stdout=log)
        self.wait_for("Working on")

    def wait_for(self, words):
        wait_until(lambda: words in self.log.read_text(), 90)

    def crawls(self):
        tasks = Path(f"/proc/{self.process.pid}/task")
        with suppress(OSError):
            return [int(pid) for file in tasks.glob("*/children") for pid in file.read_text().split()]
        return []

    def leave(self):
        self.process.terminate()
        assert self.app.finish(self.process).stderr == ""


def queue(app):
    return json.loads(app.run("status", "--json", status=None).stdout)["queue"]


def jobs(app):
    """Shard and status of each crawl in the queue."""
    return app.sql(
        "SELECT args ->> 'shard', status::text FROM rulecrawler_queue.procrastinate_jobs"
        " WHERE task_name = 'crawl' ORDER BY id"
    )


def held_back(site, path="/list"):
    """A board that answers only when the event is set."""
    go = threading.Event()
    site[path] = lambda _: board(1) if go.wait(90) else None
    return go


def test_three_workers_and_one_is_killed_in_mid_job(pg, new_site):
    world = World(pg, new_site)
    world.publish()
    doomed, let_go = [], threading.Event()

    def dawdle(answer):
        return lambda request: doomed.append(request) or (let_go.wait(25) and answer(request))

    slow = world.sites[0]
    slow["/1"] = dawdle(slow.pages["/1"])
    workers = [Worker(pg, ONCE, "--shards", 3, "--jobs", 1) for _ in range(3)]
    wait_until(lambda: doomed and len(jobs(pg)) == 1)
    assert sorted(len(worker["shards"]) for worker in queue(pg)["workers"]) == [0, 0, 1]
    [victim] = [worker for worker in workers if worker.crawls()]
    [orphan] = victim.crawls()
    victim.process.kill()
    wait_until(lambda: not Path(f"/proc/{orphan}/cmdline").exists() or not Path(f"/proc/{orphan}/cmdline").read_text())
    let_go.set()
    wait_until(lambda: not jobs(pg), 90)
    workers.remove(victim)
    assert sum("its worker died, so it is queued again" in worker.log.read_text() for worker in workers) == 1
    world.check_complete()
    assert len(slow.asked("/1")) == 2
    for site in world.sites:
        assert all(0 < earlier.ended <= later.started for earlier, later in pairwise(site.log))
    assert "2 workers; 0 jobs waiting." in pg.run("status").stdout
    for worker in workers:
        worker.leave()
    assert queue(pg) == {"workers": [], "waiting": 0, "waiting_since": None}


def test_workers_with_different_shards_share_no_host_turn_after_turn(pg, new_site):
    world = World(pg, new_site)
    world.publish()
    world.pause = 0.1
    workers = [Worker(pg, EVERY_SECOND, "--shards", shards, "--jobs", 1) for shards in (1, 2)]
    wait_until(lambda: world.requests() >= 3 * len(world.boards), 120)
    for worker in workers:
        worker.leave()
    world.check_complete()
    for site in world.sites:
        assert all(earlier.ended <= later.started for earlier, later in pairwise(site.log))


def test_sigterm_drains_and_jobs_do_not_pile_up(pg, site):
    go, rule = held_back(site), pg.add_rule(site.url())
    worker = Worker(pg, EVERY_SECOND, "--shards", 1, "--jobs", 1)
    wait_until(site.asked)
    time.sleep(3)
    assert jobs(pg) == [("1/1", "doing"), ("1/1", "todo")]
    worker.process.terminate()
    worker.wait_for("Leaving")
    heartbeat = "SELECT last_heartbeat FROM rulecrawler_queue.procrastinate_workers"
    before = pg.column(heartbeat)
    wait_until(lambda: pg.column(heartbeat) > before)
    go.set()
    pg.finish(worker.process)
    assert (pg.statuses(rule), jobs(pg)) == (["ok"], [("1/1", "todo")])
    assert "shard 1/1: 1 rule run (1 ok), 1 new item." in worker.log.read_text()
    assert "0 workers; 1 job waiting, the oldest since 2" in pg.run("status").stdout


def test_a_second_signal_stops_the_crawls(pg, site):
    go = held_back(site)
    pg.add_rule(site.url())
    worker = Worker(pg, ONCE, "--shards", 1)
    wait_until(site.asked)
    worker.process.send_signal(signal.SIGINT)
    worker.wait_for("Leaving")
    worker.leave()
    go.set()
    assert pg.titles() == []


def test_a_crawl_that_hangs_is_ended_at_its_deadline(pg, site):
    go = held_back(site)
    pg.add_rule(site.url())
    worker = Worker(pg, ONCE, "--shards", 1, "--deadline", 0.15)
    [crawl] = wait_until(worker.crawls)
    wait_until(site.asked)
    os.kill(crawl, signal.SIGSTOP)
    worker.wait_for("shard 1/1: stopped at its deadline")
    worker.wait_for("ended by signal 9")
    go.set()
    worker.leave()
    assert "1 new item" in pg.crawl().stdout


def test_a_worker_outlives_a_restart_of_postgres(postgres, tmp_path, site):
    with Postgres() as server, closing(Product(server.url(user="postgres:hunter2"), tmp_path)) as app:
        site["/list"] = board(1)
        app.migrated().add_rule(site.url())
        worker = Worker(app, "* * * * * */3", "--shards", 1, "--jobs", 1)
        wait_until(app.titles)
        server.stop()
        worker.wait_for("Lost the queue")
        site["/list"] = board(2, 1)
        server.start()
        wait_until(lambda: len(app.titles()) == 2, 90)
        worker.leave()
        assert "hunter2" not in worker.log.read_text()


def test_the_queue_of_another_procrastinate_release_is_replaced(pg, site):
    pg.sql("CREATE SCHEMA rulecrawler_queue; CREATE TABLE rulecrawler_queue.procrastinate_jobs (old int)")
    assert queue(pg) is None
    site["/list"] = board(1)
    pg.add_rule(site.url())
    worker = Worker(pg, ONCE, "--shards", 1)
    wait_until(pg.titles)
    worker.leave()
    assert pg.column("SELECT count(*) FROM pg_tables WHERE schemaname = 'public' AND tablename LIKE 'procr%'") == [0]


def test_it_says_what_it_needs(lite, pg):
    assert "rulecrawler copy postgresql://" in lite.run("worker", status=1).stderr
    without_extra = "import sys; sys.modules['procrastinate'] = None; from rulecrawler.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", without_extra, "worker"], env=pg.env, capture_output=True, text=True)
    assert (done.returncode, "pip install '.[cluster]'" in done.stderr) == (1, True)


@pytest.mark.parametrize("options", [("--cron", "often"), ("--cron", "0 0 30 2 *"), ("--shards", 257), ("-s", "DELAY")])
def test_wrong_usage(pg, options):
    assert options[0] in pg.run("worker", *options, status=2).stderr


def test_a_worker_and_its_crawls_connect_through_pgbouncer(pg, postgres, site):
    if not pgbouncer.PROGRAM:
        missing = "PgBouncer is not installed (Debian: apt-get install pgbouncer)"
        (pytest.fail if os.environ.get("REQUIRE_POSTGRES") else pytest.skip)(missing)
    site["/list"] = board(1)
    pg.add_rule(site.url())
    with pgbouncer.pgbouncer(postgres) as port:
        pg.env["DATABASE_URL"] = pg.url.replace(f":{postgres.port}/", f":{port}/")
        worker = Worker(pg, ONCE, "--shards", "1")
        worker.wait_for("1 new item")
        worker.leave()
    assert pg.titles() == ["Notice 1"]
    assert "Lost the queue" not in worker.log.read_text()
