"""The main job: statuses, exit status, what it prints and what it exports."""

import csv
import json
import os
import pty
import re
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.postgres import free_port
from tests.support.storing import let_time_pass
from tests.support.web import Reply, board


def test_each_new_item_lands_once(empty, site):
    empty.run("migrate")
    site["/list"] = board(2, 1)
    rule = empty.add_rule(site.url(), info_area="News", date_selector="i")
    assert empty.crawl().stdout.splitlines()[-1] == "1 rule run (1 ok), 2 new items."
    site["/list"] = board(2, 1, more="Visitor 42")
    empty.crawl()
    site["/list"] = board(3, 2)
    assert empty.crawl().stderr == ""
    rows = empty.sql("SELECT app_name, info_area, title, url, delivery_date FROM title_and_url ORDER BY id")
    assert [(*row[:4], str(row[4])) for row in rows] == [
        ("Site", "News", f"Notice {n}", site.url(f"/item/{n}"), f"2024-03-0{n + 1}") for n in (1, 2, 3)
    ]
    runs = empty.sql("SELECT rule_id, status, rows_found, rows_skipped, items_new FROM crawl_runs ORDER BY id")
    assert runs == [(rule, "ok", 2, 0, 2), (rule, "unchanged", 2, 0, 0), (rule, "ok", 2, 0, 1)]
    assert empty.sql("SELECT * FROM rule_history") == []  # a crawl never writes to `rules`


def test_every_failure_has_its_status_and_stops_no_other_rule(app, site):
    site["/list"], site["/pdf"], site["/big"], site["/empty"] = board(1), b"%PDF-1.4", "x" * 10_000_001, board()
    site["/robots.txt"], site["/slow"] = "User-agent: rulecrawler\nDisallow: /private", "<li>" + "a" * 99
    app.env["RULECRAWLER_READ_SECONDS"] = "1"
    expected = {
        app.add_rule(site.url(), title_regex="("): ("bad_rule", "title_regex"),
        app.add_rule("ftp://site.test/"): ("bad_rule", "crawl_url"),
        app.add_rule(site.url("/gone")): ("fetch_failed", "HTTP error 404"),
        app.add_rule(f"http://127.0.0.1:{free_port()}/"): ("fetch_failed", "connection refused"),
        app.add_rule(site.url("/private")): ("blocked", "robots.txt"),
        app.add_rule(site.url("/pdf")): ("not_text", "PDF"),
        app.add_rule(site.url("/big")): ("too_large", "10 MB"),
        app.add_rule(site.url(), area_begin="<ol>"): ("area_not_found", "area_begin"),
        app.add_rule(site.url("/empty")): ("no_items", "item_selector"),
        app.add_rule(site.url(), url_selector="b"): ("no_items", "no link"),
        app.add_rule(site.url("/slow"), item_regex=r"(?:\w|\w\w)+\d"): ("timeout", "item_regex"),
        app.add_rule(site.url("/empty"), allow_empty=True): ("ok", ""),
        app.add_rule(site.url(), include_regex="nothing"): ("ok", ""),
        app.add_rule(site.url()): ("ok", ""),
    }
    output = app.crawl(status=3).stdout
    for rule, (status, words) in expected.items():
        got, message = app.last_run(rule)
        assert (got, words in (message or "")) == (status, True), message
        assert (f"rule {rule} (Site): {status}: {message}. See: rulecrawler test {rule}\n" in output) == (
            status != "ok"
        )
    assert app.titles() == ["Notice 1"]


def test_odd_bytes_and_a_long_link_cost_no_other_row(app, site):
    long = os.urandom(5000).hex()
    site["/list"] = json.dumps([{"t": "A\0\ud800'); DROP TABLE rules; --", "u": "/1\0"}, {"t": "B", "u": f"/{long}"}])
    app.add_rule(site.url(), item_selector="json:@", title_selector="json:t", url_selector="json:u")
    app.crawl()
    stored = app.sql("SELECT title, url FROM title_and_url ORDER BY title")
    assert stored == [("A'); DROP TABLE rules; --", site.url("/1")), ("B", site.url(f"/{long}"))]


def test_a_result_that_the_database_refuses_is_an_error_of_that_rule_alone(app, site):
    if app.is_postgres:
        app.sql("ALTER TABLE title_and_url ADD CHECK (title <> 'Notice 2')")
    else:
        app.sql("""CREATE TRIGGER refuse BEFORE INSERT ON title_and_url WHEN NEW.title = 'Notice 2'
                   BEGIN SELECT RAISE(ABORT, 'refused'); END""")
    site["/a"], site["/b"] = board(1), Reply(board(2, 3), headers={"ETag": "x"})
    good, bad = app.add_rule(site.url("/a")), app.add_rule(site.url("/b"))
    app.crawl(status=3)
    app.crawl(status=3)
    assert (app.statuses(good), app.statuses(bad)) == (["ok", "unchanged"], ["error", "error"])
    assert "could not be stored" in app.last_run(bad)[1]
    assert app.titles() == ["Notice 1"]


def test_conditional_requests(lite, site):
    validators = {"ETag": '"v1"', "Last-Modified": "Tue, 05 Mar 2024 08:00:00 GMT"}
    site["/list"] = answer = lambda r: (
        Reply("", 304) if "if-none-match" in r.headers else Reply(board(1), 200, validators)
    )
    rule = lite.add_rule(site.url())

    def crawl(status=0):
        lite.crawl(status=status)
        asked = site.asked()[-1].headers
        return lite.last_run(rule)[0], asked.get("if-none-match"), asked.get("if-modified-since")

    assert [crawl(), crawl(), crawl()] == [("ok", None, None), *[("unchanged", *validators.values())] * 2]
    let_time_pass(lite, days=1)
    assert crawl() == ("unchanged", None, None)
    lite.edit_rule(rule, notes="edited")
    assert crawl() == ("ok", None, None)
    site["/list"] = Reply(status=404)
    crawl(status=3)
    site["/list"] = answer
    assert crawl() == ("ok", None, None)


def test_choosing_rules(lite, new_site):
    sites = [new_site() for _ in range(4)]
    for site in sites:
        site["/list"] = board(1)
    rules = [lite.add_rule(site.url(), app_name=name) for site, name in zip(sites, "AABB", strict=True)]
    lite.edit_rule(rules[0], interval_minutes=60)
    lite.edit_rule(rules[3], enabled=False)

    def crawled(*args):
        lite.crawl(*args)
        return [number for number, site in enumerate(sites) if site.paths()]

    assert sorted(crawled("-a", "shard=1/2") + crawled("-a", "shard=2/2")) == [0, 1, 2]
    assert crawled() == [1, 2]
    assert crawled("-a", "app=B") == [2]
    assert crawled("-a", f"rule={rules[0]},{rules[3]}") == [0, 3]
    let_time_pass(lite, hours=1)
    assert crawled("-a", "app=A") == [0, 1]
    assert "there is no rule 99" in lite.crawl("-a", "rule=99", status=1).stderr


@pytest.mark.parametrize(
    "args",
    ["-a rule=x", "-a shard=0/2", "-a shard=3/2", "-a rules=1", "--dry-run", "-L loud", "-s DOWNLOAD_MAXSIZE=20MB"],
)
def test_wrong_usage(lite, args):
    assert "error" in lite.crawl(*args.split(), status=2).stderr


def test_a_database_with_no_rules(empty):
    assert (
        empty.crawl(status=1).stderr == "rulecrawler: the database holds no rules; add one with: rulecrawler add URL\n"
    )


@pytest.mark.parametrize(
    "url", ["postgres://ann:SECRET@127.0.0.1:{port}/x", "mysql://a:SECRET@h/x", "postgres://a:x@SECRET@/"]
)
def test_an_unreachable_database_is_one_line_with_no_password(lite, url):
    done = lite.crawl("-s", f"DATABASE_URL={url.format(port=free_port())}", status=1)
    assert (done.stdout, done.stderr.count("\n"), "SECRET" in done.stderr) == ("", 1, False)


def test_a_bad_environment_variable_is_named(lite, site):
    lite.add_rule(site.url())
    lite.env["RULECRAWLER_TIMEZONE"] = "Mars"
    assert "RULECRAWLER_TIMEZONE" in lite.crawl(status=1).stderr


def test_the_default_zone_comes_from_the_environment(lite, site):
    site["/list"] = "<li><a href=1>A</a><i>2024-03-04T17:30:00Z</i>"
    lite.add_rule(site.url(), date_selector="xpath:i")
    lite.env["RULECRAWLER_TIMEZONE"] = "Asia/Shanghai"
    lite.crawl()
    assert lite.column("SELECT delivery_date FROM title_and_url") == ["2024-03-05"]


def test_only_new_items_are_exported_and_logged(lite, site, tmp_path):
    site["/list"] = board(1)
    rule = lite.add_rule(site.url(), date_selector="i")
    lite.crawl()
    site["/list"] = board(2, 1).replace("Notice 2", "=通知")
    done = lite.crawl("-o", "-:jsonl", "-o", tmp_path / "new.csv", "-L", "INFO")
    item = {"app_name": "Site", "info_area": None, "title": "=通知", "url": site.url("/item/2")}
    assert json.loads(done.stdout) == {"id": 2, "rule_id": rule, **item, "delivery_date": "2024-03-03", "fields": {}}
    assert [row["title"] for row in csv.DictReader((tmp_path / "new.csv").read_text().splitlines())] == ["'=通知"]
    assert re.findall("New from rule 1: (\\S+)", done.stderr) == ["=通知"]


def test_secrets_reach_no_log_message_or_item(lite, site):
    site["/list?token=SECRET"] = board(1)
    for path in ("/list?token=SECRET", "/gone?token=SECRET"):
        lite.add_rule(site.url(path).replace("//", "//ann:SECRET@"), headers='{"X-Key": "SECRET"}')
    done = lite.crawl("-L", "DEBUG", status=3)
    tables = [lite.sql(f"SELECT * FROM {table}") for table in ("crawl_runs", "title_and_url", "rule_state")]
    assert "SECRET" not in done.stdout + done.stderr + repr(tables)
    assert site.asked()[0].headers["authorization"] == "Basic YW5uOlNFQ1JFVA=="


def test_a_crawl_listens_on_no_port(lite, site):
    def inspect(_):
        files = [str(link.readlink()) for link in Path(f"/proc/{process.pid}/fd").iterdir()]
        sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        return board(sum(fields[3] == "0A" and f"socket:[{fields[9]}]" in files for fields in sockets))

    site["/list"] = inspect
    lite.add_rule(site.url())
    lite.finish(process := lite.start_crawl())
    assert lite.titles() == ["Notice 0"]


def test_a_crawl_imports_nothing_that_it_does_not_use(lite, site):
    site["/list"] = board(1)
    lite.add_rule(site.url(), date_selector="i")
    lite.env["PYTHONPROFILEIMPORTTIME"] = "1"
    imported = set(re.findall(r"\| +(\w+)$", lite.finish(lite.start_crawl()).stderr, re.M))
    assert "sqlalchemy" in imported
    assert not imported & {"alembic", "apprise", "dateparser", "flask", "rich", "tldextract", "trafilatura", "typer"}


def test_a_terminal_gets_a_progress_bar(lite, site):
    site["/list"] = board(1, 2)
    lite.add_rule(site.url())
    lite.env["TERM"] = "xterm"
    screen, terminal = pty.openpty()
    process = lite.start_crawl(stderr=terminal)
    os.close(terminal)
    shown = b""
    with os.fdopen(screen, "rb", 0) as stream, suppress(OSError):
        while chunk := stream.read(4096):
            shown += chunk
    lite.finish(process)
    assert b"1/1" in shown
    assert b"rules, 2 new items" in shown
