"""What health and the outbox add to a crawl, and how long `status` takes on a large database."""

import datetime as dt
from contextlib import ExitStack, closing
from statistics import median

from benchmarks.boards import Web, add_rules, database, timed, timed_crawl
from rulecrawler.core.errors import Status
from rulecrawler.store.db.migrate import open_database
from rulecrawler.store.rules import runs
from rulecrawler.tracking.health import history as health
from rulecrawler.tracking.state import RuleState
from tests.support.hooks import Hook
from tests.support.postgres import Postgres
from tests.support.web import Site

ROUNDS = 5
CRAWL = """
from rulecrawler.commands import run_crawl
run_crawl(["-s", "DOWNLOAD_DELAY=0"])
"""
LEAVE_OUT = """
from rulecrawler.store.alerts import outbox, subscriptions
from rulecrawler.store.rules import health
from rulecrawler.tracking.health import history
history.observe = lambda history, run: history
outbox.queue_items = subscriptions.enabled = health.take_unreported = lambda *_, **__: []
"""


def overhead(postgres: Postgres) -> None:
    ways = {"left out": LEAVE_OUT + CRAWL, "on": CRAWL, "on, with a webhook for all items": CRAWL}
    seconds = {(way, run): [] for run in ("first", "later") for way in ways}
    with closing(Web(2000, 200)) as web, closing(Site("127.0.0.1")) as site:
        for _ in range(ROUNDS):
            with ExitStack() as stack:
                apps = {way: stack.enter_context(database(postgres)) for way in ways}
                for way, app in apps.items():
                    add_rules(app, [web.url(n) for n in range(web.boards)])
                    if "webhook" in way:
                        app.insert("subscriptions", target=Hook(site).target)
                for run in ("first", "later"):
                    for way, app in apps.items():
                        seconds[way, run].append(timed(app, "python", "-c", ways[way]).seconds)
                    web.publish()
    for (way, run), times in seconds.items():
        ratio = median(one / bare for one, bare in zip(times, seconds["left out", run], strict=True))
        print(f"{run} run, health and outbox {way:34}{median(times):5.1f} s {ratio - 1:+4.0%}")


def subscriptions(postgres: Postgres) -> None:
    """A run that finds 200 items, with and without 100 subscriptions whose queries match none of them."""
    seconds: dict[int, list[float]] = {0: [], 100: []}
    with closing(Web(2000, 200)) as web, ExitStack() as stack:
        apps = {count: stack.enter_context(database(postgres)) for count in seconds}
        for count, app in apps.items():
            add_rules(app, [web.url(n) for n in range(web.boards)])
            timed_crawl(app)
            for n in range(count):
                app.insert("subscriptions", target="json://127.0.0.1:1/", query=f"(roof{n} OR 考试{n}) -通知{n}")
        for _ in range(ROUNDS):
            web.publish()
            for count, app in apps.items():
                seconds[count].append(timed_crawl(app).seconds)
    print(f"100 subscriptions with queries add {median(seconds[100]) - median(seconds[0]):.1f} s")


def status(postgres: Postgres | None) -> None:
    """10,000 rules that have run hourly for half a year, with all the runs that pruning keeps."""
    now, history = dt.datetime.now(dt.UTC), health.History()
    for back in range(180 * 24, -1, -1):
        run = health.Run(int(now.timestamp()) - back * health.HOUR, Status.OK, None, health.Shape(20), not back % 30)
        history = health.observe(history, run)
    with database(postgres) as app:
        add_rules(app, [f"http://site{n // 10}.invalid/{n}" for n in range(10_000)])
        with open_database(app.url) as opened, opened.writing() as session:
            state = RuleState(history=history, last_ok_at=history.last_at)
            runs.save_states(session, dict.fromkeys(range(1, 10_001), state))
            for back in range(runs.KEEP_DAYS * 24):
                session.run(
                    "INSERT INTO crawl_runs (rule_id, started_at, status) SELECT id, :at, 'unchanged' FROM rules",
                    at=str(now - dt.timedelta(hours=back)),
                )
        seconds = median(timed(app, "rulecrawler", "status").seconds for _ in range(ROUNDS))
    print(f"status of 10,000 rules on {'Postgres' if postgres else 'SQLite'}: {seconds:.2f} s")


if __name__ == "__main__":
    with Postgres(durable=True) as server:
        overhead(server)
        subscriptions(server)
        status(server)
        status(None)
