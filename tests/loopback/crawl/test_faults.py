"""Nothing is lost or doubled, whatever happens to the process, the database or the hosts."""

import gzip
import os
import random
import resource
import signal
import socket
import struct
import threading
import time
from contextlib import contextmanager, suppress
from itertools import pairwise

import pytest
import sqlalchemy as sa

from tests.support.postgres import Postgres
from tests.support.product import Product, wait_until
from tests.support.web import Reply, board, redirect
from tests.support.world import World

KILLS = int(os.environ.get("KILLS", "10"))


@pytest.fixture
def world(app, new_site):
    return World(app, new_site)


@contextmanager
def holding(app, statement):
    with app.engine.connect() as connection:
        connection.execute(sa.text(statement))
        yield


def test_kill_9_at_random_moments(world):
    rng, world.pause = random.Random(9), 0.03
    for _ in range(KILLS):
        world.publish()
        process, asked = world.app.fork_crawl(), rng.randint(1, 12)
        wait_until(lambda: world.requests() >= asked or process.poll() is not None)  # noqa: B023
        time.sleep(rng.choice([0.2, 1]) * rng.random())
        process.kill()
        process.communicate()
    world.check_next_run_completes_it(repeats_allowed=True)


def test_kill_9_while_the_writer_waits_for_each_table(pg, new_site):
    world = World(pg, new_site)
    for table in ("title_and_url", "listings", "outbox", "crawl_runs", "rule_state", "host_waits", "subscriptions"):
        world.publish()
        with holding(pg, f"LOCK TABLE {table} IN EXCLUSIVE MODE"):
            process = pg.fork_crawl()
            wait_until(lambda: pg.sql("SELECT 1 FROM pg_locks WHERE NOT granted"))
            process.kill()
            wait_until(lambda: not pg.sql("SELECT 1 FROM pg_locks WHERE locktype = 'advisory'"))
        world.check_next_run_completes_it(repeats_allowed=True)


def test_kill_9_while_the_writer_waits_for_sqlite(lite, new_site):
    world = World(lite, new_site)
    world.publish()
    with holding(lite, "BEGIN IMMEDIATE"):
        process = lite.fork_crawl()
        wait_until(lambda: world.requests() == 12)
        process.kill()
    world.check_next_run_completes_it()


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_an_interrupted_run_stores_the_finished_rules(app, site, stop):
    site["/done"], site["/hangs"] = board(1), lambda _: site.closing.wait() and None
    done, hangs = app.add_rule(site.url("/done")), app.add_rule(site.url("/hangs"))
    process = app.start_crawl("-s", "DOWNLOAD_TIMEOUT=600")
    wait_until(lambda: site.asked("/hangs"))
    process.send_signal(stop)
    assert app.finish(process, status=1).stderr == "rulecrawler: interrupted; the rules that had finished are stored\n"
    assert (app.statuses(done), app.statuses(hangs), app.titles()) == (["ok"], [], ["Notice 1"])


@pytest.mark.usefixtures("postgres")
def test_postgres_restarts_in_mid_run(new_site, tmp_path):
    with Postgres() as server:
        world = World(app := Product(server.new_database(), tmp_path).migrated(), new_site)
        world.publish()
        world.pause = 0.7
        process = app.fork_crawl()
        wait_until(world.requests)
        server.stop()
        server.start()
        assert app.finish(process, status=1).stderr.startswith("rulecrawler: database test_")
        world.check_next_run_completes_it()


def test_sqlite_is_locked_for_a_while(lite, new_site):
    world = World(lite, new_site)
    world.publish()
    with holding(lite, "BEGIN IMMEDIATE"):
        process = lite.fork_crawl()
        wait_until(lambda: world.requests() == 12)
        time.sleep(0.5)
    lite.finish(process)
    assert len(lite.titles()) == 24


def test_sqlite_cannot_grow(lite, new_site):
    world = World(lite, new_site)
    for _ in range(200):
        world.publish()
    process = lite.start_crawl()
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (100_000, 100_000))
    assert "disk I/O error" in lite.finish(process, status=1).stderr
    world.check_next_run_completes_it()


def test_four_runs_start_together_on_an_empty_database(empty):
    for process in [empty.fork_crawl() for _ in range(4)]:
        assert "holds no rules" in empty.finish(process, status=1).stderr
    assert empty.column("SELECT count(*) FROM rulecrawler_version") == [1]


def test_overlapping_runs_share_no_host_and_double_nothing(world):
    world.publish()
    world.pause = 0.3
    for process in [world.app.start_crawl(*args) for args in ([], [], ["-a", "shard=1/2"], ["-a", "rule=1,4"])]:
        world.app.finish(process)
    assert all(later.started >= earlier.ended for site in world.sites for earlier, later in pairwise(site.log))
    world.check_next_run_completes_it()


def test_a_slow_host_is_skipped_by_the_next_run_and_waited_for_by_rule(app, new_site):
    slow, quick, answer = new_site(), new_site(), threading.Event()
    slow["/list"], quick["/list"] = lambda _: answer.wait(60) and board(1), board(2)
    slow_rule, quick_rule = app.add_rule(slow.url()), app.add_rule(quick.url())
    first = app.fork_crawl()
    wait_until(lambda: app.statuses(quick_rule))
    waiting = app.start_crawl("-a", f"rule={slow_rule}")
    assert "1 rule skipped: another run is busy" in app.crawl().stdout
    assert (len(slow.asked()), app.statuses(quick_rule)) == (1, ["ok", "unchanged"])
    answer.set()
    app.finish(first)
    app.finish(waiting)
    assert app.statuses(slow_rule) == ["ok", "unchanged"]


def test_rules_are_edited_and_deleted_in_mid_run(app, site):
    def meddle(_):
        app.edit_rule(edited, title_selector="i")
        app.sql("DELETE FROM rules WHERE id = :id", id=deleted)
        return board(1)

    site["/a"], site["/b"] = meddle, board(2)
    edited, deleted = app.add_rule(site.url("/a")), app.add_rule(site.url("/b"))
    app.crawl()
    app.crawl()
    assert (app.titles(), app.statuses(edited)) == (["2024-03-02", "Notice 2"], ["ok", "ok"])


def drip(request):
    with suppress(OSError):
        request.handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n")
        while not request.handler.server.closing.wait(0.1):
            request.handler.wfile.write(b"x")


def reset(request):
    request.handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    request.handler.rfile.close()
    request.handler.connection.close()


def raw(data):
    return lambda request: request.handler.wfile.write(data) and None


def test_hosts_that_misbehave(lite, new_site):
    zipped = {"Content-Encoding": "gzip"}
    faults = [
        (drip, "fetch_failed", "time-out"),
        (lambda request: request.handler.server.closing.wait() and None, "fetch_failed", "time-out"),
        (reset, "fetch_failed", "broke off"),
        (raw(b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n<li><a href=1>Half"), "fetch_failed", "broke off"),
        (raw(b"Not HTTP at all\r\n\r\n"), "fetch_failed", "connection"),
        (redirect("/list"), "fetch_failed", "redirects"),
        (Reply(status=429), "fetch_failed", "429"),
        (Reply(status=304), "fetch_failed", "304"),
        (Reply(b"plain", headers=zipped), "fetch_failed", "decompressed"),
        (Reply(gzip.compress(bytes(10_000_000)) * 100, headers=zipped), "too_large", "10 MB"),
        (raw(b"HTTP/1.0 200 OK\r\n\r\n" + b"x" * 11_000_000), "too_large", "10 MB"),
        (board(1), "ok", ""),
    ]
    rules = []
    for answer, *_ in faults:
        (site := new_site())["/list"] = answer
        rules.append(lite.add_rule(site.url()))
    process = lite.start_crawl("-s", "DOWNLOAD_TIMEOUT=4")
    peak = 0
    while process.poll() is None:
        with suppress(OSError, IndexError), open(f"/proc/{process.pid}/status") as status:  # noqa: PTH123
            peak = int(status.read().split("VmHWM:")[1].split()[0])
        time.sleep(0.05)
    assert lite.finish(process, status=3).stderr == ""
    for rule, (_, status, words) in zip(rules, faults, strict=True):
        got, message = lite.last_run(rule)
        assert (got, words in (message or "")) == (status, True), message
    order = lite.column("SELECT rule_id FROM crawl_runs ORDER BY id")
    assert order.index(rules[-1]) < min(order.index(rules[0]), order.index(rules[1]))
    assert 0 < peak < 300_000


def test_runaway_expressions(lite, new_site):
    runaways = [
        ("item_regex", r"(?:\w|\w\w)+\d", "<li>" + "a" * 99),
        ("item_selector", 'xpath://*[//*[//*[contains(., "zz")]]]', "<p>x</p>" * 2000),
        ("item_selector", "p div div div div div a", "<div>" * 500 + "<a>x</a>"),
        ("title_selector", r"xpath:a[re:test(., '(a+)+\d')]", f"<li><a href=1>{'a' * 99}</a>"),
    ]
    rules = []
    for column, expression, page in [*runaways, ("item_selector", "xpath://li", board(1))]:
        (site := new_site())["/list"] = page
        rules.append(lite.add_rule(site.url(), **{column: expression}))
    lite.env["RULECRAWLER_READ_SECONDS"] = "0.5"
    lite.crawl(status=3)
    assert [lite.last_run(rule) for rule in rules] == [
        *[("timeout", f"{column} ran past the time limit of 0.5 s") for column, *_ in runaways],
        ("ok", None),
    ]
