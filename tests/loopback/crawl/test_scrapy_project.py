"""The extension points that a Scrapy user expects: docs/scrapy.md."""

import csv
import json
import textwrap

import pytest

from tests.support.hooks import Hook
from tests.support.web import Reply, board

OURS = {"rulecrawler.pipelines.StorePipeline": 300}
PRELUDE = """import datetime, json
from scrapy import signals
from scrapy.exceptions import DropItem, IgnoreRequest
def note(value):
    with open({path!r}, "a") as file:
        print(json.dumps(value, default=str), file=file)
class Own:
"""


class Plugin:
    """A user's class, and what it has noted."""

    def __init__(self, app, body):
        self._notes = app.folder / "notes"
        source = PRELUDE.format(path=str(self._notes)) + textwrap.indent(textwrap.dedent(body), "    ")
        (app.folder / "own.py").write_text(source)
        app.env["PYTHONPATH"] = str(app.folder)

    def as_(self, setting, priority):
        others = OURS if setting == "ITEM_PIPELINES" else {}
        return "-s", f"{setting}={json.dumps(others | {'own.Own': priority})}"

    def notes(self):
        lines = self._notes.read_text().splitlines() if self._notes.exists() else []
        self._notes.unlink(missing_ok=True)
        return list(map(json.loads, lines))


def pipeline(app, body):
    return Plugin(app, f"def process_item(self, item):\n    {body}\n    return item")


def test_a_pipeline_before_ours_changes_and_drops_rows(app, site):
    site["/list"] = board(3, 2, 1)
    rule = app.add_rule(site.url(), date_selector="i")
    own = pipeline(
        app,
        """note(dict(item))
    if item["title"] == "Notice 2": raise DropItem("unwanted")
    item.update(delivery_date="2020-01-02", info_area="X")
    item = dict(item, title=item["title"].upper(), url=item["url"] + "?a")""",
    )
    app.crawl(*own.as_("ITEM_PIPELINES", 100), "-s", "CONCURRENT_ITEMS=1")
    names = {"rule_id": rule, "app_name": "Site", "info_area": None, "fields": {}}
    assert own.notes()[0] == names | {"title": "Notice 3", "url": site.url("/item/3"), "delivery_date": "2024-03-04"}
    site["/list"] = board(4, 3, 2, 1)
    app.crawl(*own.as_("ITEM_PIPELINES", 100))
    stored = app.sql("SELECT title, url, CAST(delivery_date AS text), info_area FROM title_and_url ORDER BY id")
    assert stored == [(f"NOTICE {n}", site.url(f"/item/{n}?a"), "2020-01-02", "X") for n in (1, 3, 4)]


def test_a_pipeline_after_ours_gets_each_new_item_once_and_closes_last(lite, site):
    own = Plugin(
        lite,
        """
        def process_item(self, item):
            note([item["id"], item["title"]])
            return item
        def close_spider(self):
            note("closed")""",
    )
    site["/item/1"] = site["/item/2"] = site["/item/3"] = "<p>Some text.</p>"
    lite.add_rule(site.url(), fetch_articles=True)
    site["/list"] = board(2, 1)
    lite.crawl(*own.as_("ITEM_PIPELINES", 400))
    assert own.notes() == [[2, "Notice 2"], [1, "Notice 1"], "closed"]
    site["/list"] = board(3, 2, 1)
    lite.crawl(*own.as_("ITEM_PIPELINES", 400), "-o", lite.folder / "new.jsonl")
    assert own.notes() == [[3, "Notice 3"], "closed"]
    assert json.loads((lite.folder / "new.jsonl").read_text())["id"] == 3
    assert lite.column("SELECT status FROM articles") == ["ok"] * 3


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("item['missing']", "KeyError"),
        ("return None", "returned NoneType"),
        ("item['title'] = ' '", "no title"),
        ("item['url'] = 'mailto:a@b'", "no http(s) url"),
        ("item['delivery_date'] = 'soon'", "no date"),
    ],
)
def test_a_failure_before_ours_costs_one_run_of_one_rule_and_no_item(lite, site, new_site, body, words):
    hook = Hook(new_site())
    site["/list"], site["/other"] = board(1), board(9)
    rule, other = lite.add_rule(site.url(), fetch_articles=True), lite.add_rule(site.url("/other"))
    lite.insert("subscriptions", target=hook.target)
    lite.crawl()
    site["/list"], site["/other"] = Reply(board(3, 2, 1), 200, {"ETag": "b"}), board(8, 9)
    own = pipeline(lite, f"if item['title'] == 'Notice 2': {body}")
    assert words in lite.crawl(*own.as_("ITEM_PIPELINES", 100), status=3).stdout
    assert (lite.last_run(rule)[0], lite.last_run(other)[0]) == ("error", "ok")
    lite.crawl()
    assert hook.numbers() == [2, 3, 8]


@pytest.mark.parametrize("method", ["process_item(self, item)", "close_spider(self)", "open_spider(self)"])
def test_any_other_failure_of_a_pipeline_is_exit_1(lite, site, method):
    site["/list"] = board(1)
    lite.add_rule(site.url())
    own = Plugin(lite, f"def {method}: raise ValueError('a mistake')")
    lite.crawl(*own.as_("ITEM_PIPELINES", 400), "--nolog", status=1)
    assert lite.titles() == ([] if "open" in method else ["Notice 1"])


def test_a_downloader_middleware_serves_every_command(lite, site):
    own = Plugin(
        lite,
        """
        def process_request(self, request):
            if request.url.endswith("/refused"): raise IgnoreRequest("not that one")
            request.headers["X-Own"] = 'yes'""",
    )
    site["/list"] = site["/other"] = board(*range(12))
    rule, refused = lite.add_rule(site.url()), lite.add_rule(site.url("/refused"))
    setting = own.as_("DOWNLOADER_MIDDLEWARES", 500)
    lite.crawl(*setting, status=3)
    assert lite.last_run(refused) == ("blocked", "a downloader middleware refused the request: not that one")
    for command in (["test", rule], ["repair", rule], ["page", site.url()], ["add", site.url("/other"), "--pick", 1]):
        before = len(site.asked())
        lite.run(*command, *setting, "-s", "DOWNLOAD_DELAY=0")
        assert len(site.asked()) > before
    assert {request.headers.get("x-own") for request in site.log} == {"yes"}


@pytest.mark.parametrize("listens", [False, True])
def test_an_extension_sees_signals_and_stats(lite, site, listens):
    own = Plugin(
        lite,
        f"""
        def __init__(self, crawler):
            self.stats = crawler.stats
            crawler.signals.connect(self.closed, signals.spider_closed)
            if {listens}: crawler.signals.connect(self.scraped, signals.item_scraped)
        from_crawler = classmethod(lambda cls, crawler: cls(crawler))
        def scraped(self, item): note(item["title"])
        def closed(self): note(self.stats.get_stats())""",
    )
    site["/list"] = board(2, 1)
    lite.add_rule(site.url())
    lite.crawl(*own.as_("EXTENSIONS", 10))
    *titles, stats = own.notes()
    assert titles == ["Notice 2", "Notice 1"] * listens
    names = "item_scraped_count", "rules/ok", "downloader/request_count", "downloader/response_status_count/200"
    assert [stats[name] for name in names] == [2, 1, 2, 1]


def test_the_http_cache_serves_later_runs_and_commands(lite, site):
    site["/list"] = Reply(board(1), 200, {"ETag": "a"})
    rule = lite.add_rule(site.url())
    cache = "-s", "HTTPCACHE_ENABLED=1", "-s", "DOWNLOAD_DELAY=0"
    lite.crawl()
    lite.run("crawl", *cache)
    assert "if-none-match" not in site.asked()[-1].headers
    site.log.clear()
    lite.run("crawl", *cache)
    lite.run("test", rule, *cache)
    assert (site.log, lite.statuses(rule)) == ([], ["ok", "unchanged", "unchanged"])


@pytest.mark.parametrize(
    "setting", ["JOBDIR=x", 'SPIDER_MIDDLEWARES={"a.B": 1}', "TELNETCONSOLE_ENABLED=1", "REMOTE_CONTROL_ENABLED=True"]
)
def test_a_setting_that_would_be_ignored_is_refused_by_name(lite, setting):
    for done in (lite.crawl("-s", setting, status=2), lite.run("test", 1, "-s", setting, status=2)):
        assert setting.partition("=")[0] in done.stderr


def test_pipelines_without_ours_are_refused(lite):
    assert "must hold rulecrawler.pipelines.StorePipeline" in lite.crawl("-s", "ITEM_PIPELINES={}", status=1).stderr


def test_csv_is_appended_under_one_header(lite, site):
    lite.add_rule(site.url())
    for numbers in ([1], [2, 1]):
        site["/list"] = board(*numbers)
        lite.crawl("-o", lite.folder / "new.csv")
    text = (lite.folder / "new.csv").read_text("utf-8")
    rows = list(csv.DictReader(text.removeprefix("\ufeff").splitlines()))
    assert (text[0], next(iter(rows[0])), [row["title"] for row in rows]) == ("\ufeff", "id", ["Notice 1", "Notice 2"])
