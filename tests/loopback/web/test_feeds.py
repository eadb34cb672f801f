"""The feeds, as feedparser and newsboat read them."""

import datetime as dt
import json
import os
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import feedparser
import pytest

from rulecrawler.store.items.items import Finder
from tests.support.product import Product
from tests.support.website import Website, add_article, add_section, days_ago, store


def parsed(web, path, headers=None, **parameters):
    answer = web.get(path, headers, **parameters)
    feed = feedparser.parse(answer.body, response_headers={"content-type": answer.headers["Content-Type"]})
    assert not feed.bozo, feed.bozo_exception
    return feed


@pytest.mark.parametrize(("path", "version"), [("/feed.atom", "atom10"), ("/feed.rss", "rss20")])
def test_an_entry_has_all_of_its_item(app, path, version):
    item, _ = store(app, add_section(app, "大学 & <Co>", "教务处"), ("1 < 2 & 通知\x0b", 3), ("other", 4))
    add_article(app, item, "<script>x</script>\nsecond line")
    web = Website(app)
    feed = parsed(web, path, q="通知", app="大学 & <Co>")
    (entry,) = feed.entries
    assert (feed.version, entry.title, entry.tags[0].term) == (version, "1 < 2 & 通知", "大学 & <Co> / 教务处")
    assert (entry.link, entry.published_parsed[:3]) == (
        app.column("SELECT url FROM title_and_url WHERE id = :id", id=item)[0],
        days_ago(3).timetuple()[:3],
    )
    assert entry.summary == "<p>&lt;script&gt;x&lt;/script&gt;</p><p>second line</p>"
    (as_json,) = web.feed(q="second")
    assert (as_json["id"], as_json["content_text"]) == (entry.id, "<script>x</script>\nsecond line")
    assert parsed(web, path, q="nothing").entries == []


def test_ids_outlast_corrections_and_a_move_and_belong_to_one_site(lite, pg, tmp_path):
    store(lite, add_section(lite, "A"), "one", "two")
    web = Website(lite)
    ids = {item["id"] for item in web.feed()}
    lite.sql("UPDATE title_and_url SET title = 'x', url = 'http://new.test/', delivery_date = '2020-02-02'")
    lite.sql("UPDATE rules SET app_name = 'B'")
    lite.run("copy", pg.url)
    assert {i["id"] for i in web.feed(app="B")} == {i["id"] for i in Website(pg).feed(q="x")} == ids
    with closing(Product(f"sqlite:///{tmp_path}/other.db", tmp_path).migrated()) as other:
        store(other, add_section(other, "A"), "one", "two")
        assert len(ids | {item["id"] for item in Website(other).feed()}) == 4


def test_a_busy_day_pushes_nothing_out(app):
    section = add_section(app, "A", "x")
    store(app, section, *[(f"old notice {n}", 1) for n in range(80)], news=True, hours_ago=30)
    store(app, add_section(app, "B"), ("notice elsewhere first", 700), hours_ago=30)
    web = Website(app)
    assert len(web.feed()) == len(web.feed(app="A")) == len(web.feed(q="notice")) == 50
    news = {"backdated notice", *(f"notice {n}" for n in range(700))}
    store(app, section, ("backdated notice", 400), news=True, hours_ago=2)
    store(app, section, *news, "notice elsewhere first", news=True, hours_ago=1)
    store(app, Finder(None, "Archive", None), *[f"imported notice {n}" for n in range(900)])
    for view in ({}, {"q": "notice"}):
        titles = {item["title"] for item in web.feed(**view)}
        assert (titles >= news, len(titles)) == (True, len(news) + 500)
    assert {item["title"] for item in web.feed(app="A", area="x")} == news | {"notice elsewhere first"}


def test_links_behind_a_proxy_and_under_a_prefix(lite):
    store(lite, add_section(lite, "A & B", "x"), "notice")
    web, root = Website(lite), "https://news.test/my/boards"
    proxy = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "news.test", "X-Forwarded-Prefix": "/my/boards/"}
    for path in ("/feed.atom", "/feed.rss"):
        links = {link.rel: unescape(link.href) for link in parsed(web, path, proxy, app="A & B").feed.links}
        assert links == {"self": f"{root}{path}?app=A+%26+B", "alternate": f"{root}/?app=A+%26+B"}
    assert json.loads(web.get("/feed.json", proxy, q="a").body)["feed_url"] == f"{root}/feed.json?q=a"
    (outline,) = ElementTree.fromstring(web.get("/feeds.opml", proxy).body).iterfind(".//*[@xmlUrl]")
    assert (outline.get("text"), outline.get("xmlUrl")) == ("A & B / x", f"{root}/feed.atom?app=A+%26+B&area=x")
    for path in ("/", "/sites", "/sources", "/nowhere"):
        links = web.ask(path, proxy).css("::attr(href), ::attr(src), ::attr(action)").getall()
        assert [link for link in links if not link.startswith(("/my/boards/", "#", "http://board.test/"))] == []
    for header in ({"X-Forwarded-Prefix": "//other.test"}, {"X-Forwarded-Proto": "ftp"}, {"Host": "a b"}):
        refusal = web.ask("/feed.atom", header)
        assert (refusal.status, "other.test" in refusal.text) == (400, False)


@pytest.mark.parametrize("zone", ["Asia/Shanghai", "America/Los_Angeles"])
def test_an_entry_is_dated_on_the_pages_day_but_never_ahead(lite, zone):
    lite.env["RULECRAWLER_TIMEZONE"] = zone
    cases = [("2024-03-05", "2024-03-04 23:30:00"), ("2024-03-05", "2024-03-06 03:00:00"), ("2031-04-01", "2024-03-01")]
    for day, seen in cases:
        lite.insert("title_and_url", app_name="A", title=day, url="http://b.test/", delivery_date=day, first_seen=seen)
    web = Website(lite)
    for entry in parsed(web, "/feed.atom").entries + parsed(web, "/feed.rss").entries:
        assert str(dt.date(*entry.published_parsed[:3])) <= entry.title
    days = [item["date_published"][:10] for item in web.feed()]
    assert days == ["2024-03-05", *(["2024-03-05", "2024-03-01"] if "Asia" in zone else ["2024-03-04", "2024-02-29"])]


def test_a_feed_goes_on_when_its_section_or_site_is_renamed(app):
    bids, jobs = add_section(app, "Town", "Bids"), add_section(app, "Town", "Jobs")
    store(app, bids, "bid")
    store(app, jobs, "job")
    web = Website(app)
    before = parsed(web, "/feed.atom", app="Town", area="Bids")
    for names in ({"info_area": "Tenders"}, {"info_area": None}, {"app_name": "City", "info_area": "Tenders"}):
        app.edit_rule(bids.rule_id, **names)
        after = parsed(web, "/feed.atom", app="Town", area="Bids")
        assert (after.feed.id, [entry.id for entry in after.entries]) == (before.feed.id, [before.entries[0].id])
    app.edit_rule(jobs.rule_id, app_name="City")
    assert {item["title"] for item in web.feed(app="Town")} == {"bid", "job"}
    assert web.ask(app="Town", area="Bids").css("main a::attr(href)").get() == "/?app=City&area=Tenders"
    store(app, add_section(app, "Town", "Bids"), "another")
    assert [item["title"] for item in web.feed(app="Town", area="Bids")] == ["another"]


def test_newsboat_imports_the_list_of_feeds_and_gets_each_item_once(lite, tmp_path):
    if not shutil.which("newsboat"):
        missing = "newsboat is not installed (Debian: apt-get install newsboat), so no real reader is tested"
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(missing)
    store(lite, add_section(lite, "大学"), ("通知 & <news>", 3))
    store(lite, add_section(lite, "大学", "Jobs"), ("Gardener", 9))
    web = Website(lite)

    def newsboat(*arguments):
        command = ["newsboat", "-u", "urls", "-c", "cache.db", *arguments]
        subprocess.run(command, cwd=tmp_path, env=lite.env | {"HOME": str(tmp_path), "LC_ALL": "C.UTF-8"}, check=True)

    def read():
        newsboat("-x", "reload")
        with closing(sqlite3.connect(tmp_path / "cache.db")) as cache:
            return sorted(cache.execute("SELECT title, date(pubDate, 'unixepoch') FROM rss_item"))

    (tmp_path / "feeds.opml").write_bytes(web.get("/feeds.opml").body)
    (tmp_path / "urls").touch()
    newsboat("-i", "feeds.opml")
    assert read() == [("Gardener", str(days_ago(9))), ("通知 & <news>", str(days_ago(3)))]
    lite.sql("UPDATE title_and_url SET title = 'Head gardener' WHERE title = 'Gardener'")
    assert [title for title, _ in read()] == ["Head gardener", "通知 & <news>"]
    (tmp_path / "cache.db").unlink()
    (tmp_path / "urls").write_text(f"{web.origin}/feed.rss\n")
    assert read() == [("Head gardener", str(days_ago(9))), ("通知 & <news>", str(days_ago(3)))]


def test_no_feed_takes_much_memory(lite):
    lite.sql(
        """WITH RECURSIVE s (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < 599)
           INSERT INTO title_and_url (app_name, title, url) SELECT 'A', :title, 'http://b.test/' || n FROM s""",
        title="&" * 10_000,
    )
    lite.sql(
        "INSERT INTO articles (item_id, status, text) SELECT id, 'ok', :text FROM title_and_url",
        text="😀" + "&\n" * 50_000,
    )
    web = Website(lite, as_program=True)
    assert web.get("/feed.atom").body.count(b"<entry>") == 600
    lengths = [len(item["content_text"]) for item in web.feed()]
    assert (lengths[0], lengths[-1]) == (100_000, 300)
    peak = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{web.process.pid}/status").read_text())[1]
    assert int(peak) < 500_000
