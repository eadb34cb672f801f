"""`rulecrawler test` and `rulecrawler demo`."""

import json
import re

from tests.support.web import board


def test_each_step_is_shown_and_nothing_is_stored(app, site):
    site["/list"] = board(1)
    columns = {"area_begin": "<ul>", "date_selector": "i", "exclude_regex": "3$", "next_page_selector": "a.next"}
    rule = app.add_rule(site.url(), **columns)
    app.crawl()
    more = "<li>Heading \x1b[31m<li><a href=/x>[red]Odd</a><i>soon</i></li><a class=next href=/2>Next</a>"
    site["/list"] = board(3, 2, 1, more=more)
    output = app.run("test", rule).stdout
    for line in [
        rf"Response +{site.url()} \(200, \d+ B\) text/html",
        r"Encoding +utf-8 \(Content-Type header\)",
        r"Area +\d+ characters",
        "Rows +5 found, 1 skipped, 1 filtered out",
        f"new +2024-03-03 +Notice 2 +{site.origin}/item/2",
        " +2024-03-02 +Notice 1",
        r"new +\[red\]Odd",
        "Skipped +row 4 has no title and no link: <li>Heading",
        "Filtered +Notice 3",
        "No date +in 1 row, whose date text is: 'soon'",
        f"Next page {site.origin}/2",
        "Result +ok: 3 items, 2 new",
    ]:
        assert re.search(f"^{line}", output, re.M), line
    assert "\x1b" not in output
    assert (app.titles(), app.statuses(rule)) == (["Notice 1"], ["ok"])


def test_a_saved_page_and_an_edited_rule(lite, site, tmp_path):
    site["/list"] = "<li><a href=1>通知</a>"
    rule = lite.add_rule(site.url())
    lite.crawl()
    lite.edit_rule(rule, prefix="/mended/", encoding="gbk")
    (tmp_path / "page.html").write_bytes("<li><a href=2>公告</a>\r\n<li><a href=1>通知</a>".encode("gbk"))
    shown = json.loads(lite.run("test", rule, "--file", "page.html", "--json").stdout)
    assert [(item["title"], item["url"], item["new"]) for item in shown["items"]] == [
        ("公告", site.url("/mended/2"), True),
        ("通知", site.url("/mended/1"), False),
    ]


def test_one_title_in_every_row_is_warned_of(lite, site):
    site["/list"] = "<li>Term dates <a href=1>PDF</a><li>Fees <a href=2>PDF</a>"
    rule = lite.add_rule(site.url())
    assert "Warning   every row has the same title, 'PDF'" in lite.run("test", rule).stdout
    lite.edit_rule(rule, title_selector="xpath:text()")
    assert json.loads(lite.run("test", rule, "--json").stdout)["warnings"] == []


def test_failures(lite, site):
    site["/list"], site["/pdf"] = board(1), b"%PDF-1.4"
    for columns, words in [
        ({"area_begin": "<UL >"}, "Nearest   <ul>\nHint      the marker differs from the page only in white space"),
        ({"item_regex": "("}, "bad_rule: item_regex"),
        ({"item_selector": "//table//tr"}, "this looks like XPath, so write xpath://table//tr"),
        ({"crawl_url": site.url("/gone")}, "fetch_failed: HTTP error 404"),
        ({"crawl_url": site.url("/pdf")}, "not_text"),
    ]:
        assert words in lite.run("test", lite.add_rule(**{"crawl_url": site.url(), **columns}), status=3).stdout
    assert "there is no rule 9" in lite.run("test", 9, status=1).stderr
    assert "missing.html: No such file" in lite.run("test", 1, "--file", "missing.html", status=1).stderr


def test_the_demo_leaves_the_users_database_alone(lite, tmp_path):
    lite.env["DATABASE_URL"] = f"sqlite:///{tmp_path}/mine.db"
    output = lite.run("demo").stdout
    assert "3 rules run (3 ok), 15 new items." in output
    assert all(title in output for title in ("期末考试安排的通知", "Grants for community halls", "mooring buoys"))
    assert not list(tmp_path.glob("mine*")) + list(tmp_path.glob("rulecrawler*"))


def test_the_first_items_article_fields_are_shown(lite, site):
    site["/list"], site["/item/2"] = board(2, 1), "<p>Budget: <b>£1.2m</b>"
    lite.add_rule(site.url(), fields='{"budget": {"selector": "b", "type": "number", "in": "article"}}')
    assert json.loads(lite.run("test", 1, "--json").stdout)["article_fields"] == {"budget": 1200000}
    assert "budget: 1200000" in lite.run("test", 1).stdout
