"""`rulecrawler import`."""

import json
import os
import shutil
import signal
import subprocess
from xml.etree import ElementTree

import pytest

from tests.support.archives import PROSE, arc_records, article, record, write_files
from tests.support.hooks import Hook
from tests.support.product import wait_until
from tests.support.web import Reply, board

GIF = b"GIF89a" + bytes(40)


def imported(app, *arguments, status=0):
    return json.loads(app.run("import", *arguments, "--json", status=status).stdout)


def items(app):
    return dict(app.sql("SELECT url, title FROM title_and_url"))


def texts(app):
    return dict(app.sql("SELECT title, text FROM title_and_url JOIN articles ON item_id = id"))


def wget(app, url, *options):
    if not shutil.which("wget"):
        pytest.skip("wget is not installed")
    command = ["wget", "--no-config", "--no-proxy", "-q", "-r", "-P", "mirror", *options, url]
    assert subprocess.run(command, cwd=app.folder, timeout=60).returncode in (0, 8)  # 8: a link was dead


@pytest.mark.parametrize("source", ["mirror", "crawl.warc.gz"])
def test_what_wget_saved_is_imported_once_and_announced_to_nobody(app, site, new_site, source):
    hook = Hook(new_site())
    app.insert("subscriptions", target=hook.target)
    links = "".join(
        f'<a href="{path}">x</a>' for path in ["/show.php?id=1&amp;a=b", "/%CD%A8%D6%AA.htm", "/gone", "/b"]
    )
    site["/"], site["/robots.txt"] = f"<title>Home</title>{links}<img src=/i.gif>", "User-agent: *"
    site["/show.php?id=1&a=b"], site["/b"] = article("Größe"), article("Plain")
    site["/%CD%A8%D6%AA.htm"] = f"<meta charset=gb2312>{article('通知', '报销须凭发票。')}".encode("gbk")
    site["/i.gif"] = Reply(GIF, headers={"Content-Type": "image/gif"})
    wget(app, site.url("/"), "--warc-file=crawl")
    site.log.clear()
    done = imported(app, source)
    assert done["skipped"] == {"images": 1, "robots_txt": 1} | ({} if source == "mirror" else {"error_pages": 2})
    titles = {"/": "Home", "/show.php?id=1&a=b": "Größe", "/%CD%A8%D6%AA.htm": "通知", "/b": "Plain"}
    assert items(app) == {site.url(path): title for path, title in titles.items()}
    assert set(app.column("SELECT app_name FROM title_and_url")) == {site.host}
    assert [found["title"] for found in json.loads(app.run("search", "发票", "--json").stdout)] == ["通知"]
    assert "报销须凭发票。" in "".join(ElementTree.fromstring(app.run("export", "--format", "xml").stdout).itertext())
    assert "8 pages read: 0 new items, 0 new articles." in app.run("import", "mirror", "crawl.warc.gz").stdout
    app.run("notify")
    assert (site.log, hook.messages, len(items(app))) == ([], [], 4)


def test_what_is_no_page_is_counted(lite):
    records = [
        record("http://example.org/old", "<p>Moved", "301 Moved", {"Location": "/"}),
        record("http://example.org/jump", '<meta http-equiv=refresh content="0;url=/">'),
        record("http://example.org/oops", article(), "500 Error"),
        record("http://example.org/robots.txt", article()),
        record("http://example.org/i", GIF),
        record("http://example.org/a.pdf", b"%PDF-1.7"),
        record("http://example.org/feed", "<rss><channel/></rss>"),
        record("http://example.org/a.js", "<!-- x", headers={"Content-Type": "text/javascript"}),
        record("http://example.org/", "<p>No title"),
        record("https://example.org/?utm_source=x", article("A later capture")),
    ]
    write_files(lite.folder, {"a.warc": b"".join(records)})
    assert lite.run("import", "a.warc", "--app", "Town").stdout.splitlines() == [
        "2 pages read: 1 new item, 1 new article.",
        "Skipped: 3 files other than HTML, 2 redirects, 1 error page, 1 robots.txt file, 1 image.",
    ]
    assert (lite.column("SELECT app_name FROM title_and_url"), texts(lite)) == (
        ["Town"],
        {"http://example.org/": "No title"},
    )


def test_mixed_encodings_and_names_in_gbk(app):
    files = {
        os.fsdecode("m/example.org/公告.html".encode("gbk")): article(
            "关于期末考试安排的通知", "请同学们按时参加。"
        ).encode("gbk"),
        "m/example.org/ja.html": article("お知らせ", head="<meta charset=shift_jis>").encode("shift_jis"),
        "m/example.org/bom.html": "\ufeff\r\n\r\n" + article("Größe").replace("\n", "\r\n"),
        "m/example.org/wide.html": article("Объявление").encode("utf-16"),
        "m/example.org/nul.html": article("Nul\0 it's 100% :id"),
        "m/old.arc.gz": b"".join(arc_records({"http://example.com/": article("Old")}, gzipped=True)),
    }
    write_files(app.folder, files)
    app.run("import", "m")
    assert set(texts(app)) == {"关于期末考试安排的通知", "お知らせ", "Größe", "Объявление", "Nul it's 100% :id", "Old"}
    assert all(PROSE in text for text in texts(app).values())


def test_damage_is_named_and_stops_nothing_else(app):
    first, second, third = (record(f"http://example.org/{n}", article(f"Page {n}"), gzipped=True) for n in range(3))
    deep = record("http://example.org/deep?token=hunter2", "<div>" * 20_000, gzipped=True)
    write_files(app.folder, {"a.warc.gz": first + second[:-50], "b.warc.gz": deep + third})
    done = app.run("import", "a.warc.gz", "b.warc.gz", status=3)
    assert f"a.warc.gz, record 2 at byte {len(first):,} <http://example.org/1>: the file is cut off" in done.stderr
    assert "deep?token=***>: the page can't be read: the page is nested deeper" in done.stderr
    assert (app.titles(), "2 places could not be read." in done.stdout) == (["Page 0", "Page 2"], True)


def test_a_folder_with_no_host_needs_its_address(lite):
    write_files(lite.folder, {"saved/a/b.htm": article(), "saved/index.html": article("Home"), "saved/log": "done"})
    assert "give the address of saved with --base-url" in lite.run("import", "saved", status=3).stderr
    lite.run("import", "saved", "--base-url", "https://example.org/news")
    assert items(lite) == {"https://example.org/news/": "Home", "https://example.org/news/a/b.htm": "Road works"}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["nowhere"], 1, "nowhere: No such file or directory"),
        ([".", "--base-url", "example.org"], 1, "--base-url must be an address"),
        ([".", "--rule", 9], 1, "there is no rule 9"),
        ([".", "--rule", 9, "--app", "A"], 2, "--app can't go with --rule"),
        (["lite.db"], 3, "lite.db: it is no WARC or ARC file and no page"),
    ],
)
def test_mistakes_are_named(lite, arguments, status, message):
    assert message in lite.run("import", *arguments, status=status).stderr


@pytest.mark.parametrize(("kind", "stop"), [("lite", signal.SIGINT), ("pg", signal.SIGTERM), ("lite", signal.SIGKILL)])
def test_an_interrupted_import_is_completed_by_the_next(request, kind, stop):
    app = request.getfixturevalue(kind)
    write_files(app.folder, {f"example.org/{n}.htm": article(f"Page {n}") for n in range(400)})
    process = app.start("import", "example.org")
    wait_until(app.titles)
    process.send_signal(stop)
    done = app.finish(process, status=-9 if stop == signal.SIGKILL else 1)
    assert stop == signal.SIGKILL or "interrupted" in done.stderr
    before = len(app.titles())
    assert len(texts(app)) == before < 400
    assert (imported(app, "example.org")["items_new"], len(texts(app))) == (400 - before, 400)


def test_a_crawled_item_keeps_its_title_and_gains_its_text(app, site):
    site["/list"] = board(1)
    app.add_rule(site.url())
    app.crawl()
    write_files(app.folder, {"a.warc": record(site.url("/item/1"), article("Town hall"))})
    assert [imported(app, "a.warc")[count] for count in ("articles_new", "articles_new", "items_new")] == [1, 0, 0]
    assert list(texts(app)) == ["Notice 1"]


def test_a_rule_recovers_its_boards_past(app, site, new_site):
    hook = Hook(new_site())
    site["/list"] = board(9, 5).replace("Notice 5", "Notice 5, amended")
    rule = app.add_rule(site.url(), info_area="News", date_selector="i", next_page_selector="a.next")
    app.insert("subscriptions", target=hook.target)
    app.crawl()
    records = [
        record(site.url("/item/1"), "<p>Moved", "302 Found", {"Location": "/moved"}),
        record(site.url("/moved"), article()),
        record(site.url("/older"), board(2, 1)),
        record(site.url(), board(5, 4, more="<a class=next href=/older>more</a>")),
        record(site.url(), "<li><a href=/item/3>Notice 3</a><i>yesterday</i>", day="2011-05-02"),
        record(site.url("/jobs"), board(77)),
    ]
    write_files(app.folder, {"a.warc": b"".join(records)})
    done = imported(app, "a.warc", "--rule", rule)
    assert (done["items_new"], done["skipped"]) == (4, {"redirects": 1, "not_listed": 1})
    dates = dict(app.sql("SELECT title, CAST(delivery_date AS text) FROM section_items WHERE info_area = 'News'"))
    assert sorted(dates) == ["Notice 1", "Notice 2", "Notice 3", "Notice 4", "Notice 5, amended", "Notice 9"]
    assert (dates["Notice 3"], list(texts(app))) == ("2011-05-01", ["Notice 1"])
    assert (imported(app, "a.warc", "--rule", rule)["items_new"], app.statuses(rule)) == (0, ["ok"])
    site["/list"] = board(10, 9, 4)
    app.crawl()
    assert hook.numbers() == [10]


@pytest.mark.parametrize("options", [[], ["-E", "-k"], ["-E", "-k", "-K"]], ids="".join)
def test_a_rule_reads_a_wget_mirror_as_it_would_the_site(lite, site, options):
    site["/news.htm"] = (
        '<li><a href="show.php?id=2">Two</a><li><a href="news/1.htm">One</a></li><a href=news_2.htm>2</a>'
    )
    site["/news_2.htm"] = '<li><a href="show.php?id=0">Zero</a>'
    site["/show.php?id=2"] = site["/show.php?id=0"] = site["/news/1.htm"] = article(more="<li><a href=/>Menu</a>")
    wget(lite, site.url("/news.htm"), *options)
    lite.run("import", "mirror", "--rule", lite.add_rule(site.url("/news.htm")))
    paths = {"/show.php?id=2": "Two", "/news/1.htm": "One", "/show.php?id=0": "Zero"}
    assert (items(lite), len(texts(lite))) == ({site.url(path): title for path, title in paths.items()}, 3)
    lite.crawl()
    assert len(items(lite)) == 3


def test_a_rule_says_which_list_pages_it_misses_or_fails_on(lite):
    rule = lite.add_rule("http://example.org/list", area_begin="<ul>")
    write_files(lite.folder, {"a.warc": record("http://example.org/other", board(1))})
    assert "hold no list page of it" in lite.run("import", "a.warc", "--rule", rule, status=3).stderr
    write_files(lite.folder, {"a.warc": b"".join(record("http://example.org/list", p) for p in ("<p>Old", board(1)))})
    [problem] = imported(lite, "a.warc", "--rule", rule, status=3)["problems"]
    assert ("record 1" in problem["place"], "area_begin" in problem["cause"]) == (True, True)
    assert lite.titles() == ["Notice 1"]
