"""One worker beside two, each running one job at a time, on a first run of all shards."""

import subprocess
import time
from contextlib import closing

from benchmarks.boards import Web, add_rules, database
from tests.support.postgres import Postgres
from tests.support.product import wait_until

SHARDS = 4


def seconds_for(postgres: Postgres, web: Web, workers: int, delay: int) -> float:
    with database(postgres) as app:
        add_rules(app, [web.url(n) for n in range(web.boards)])
        options = "--cron", "0 0 1 1 *", "--shards", SHARDS, "--jobs", 1, "-s", f"DOWNLOAD_DELAY={delay}"
        started = time.perf_counter()
        processes = [app.start("worker", *options, stdout=subprocess.DEVNULL) for _ in range(workers)]
        wait_until(lambda: time.sleep(0.25) or app.column("SELECT count(*) FROM crawl_runs") == [web.boards], 600)
        seconds = time.perf_counter() - started
        for process in processes:
            process.terminate()
            app.finish(process)
        return seconds


if __name__ == "__main__":
    with Postgres(durable=True) as server:
        for rules, delay in ((2000, 1), (8000, 0)):
            with closing(Web(rules, rules // 10)) as boards:
                one, two = (seconds_for(server, boards, workers, delay) for workers in (1, 2))
            print(f"{rules:,} rules, DOWNLOAD_DELAY={delay}: one worker {one:.1f} s, two {two:.1f} s: {one / two:.2f}x")
