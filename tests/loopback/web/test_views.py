"""Views over several boards, tables of fields, related items and whole notices on the website."""

import csv
import io
import json
import subprocess
from shutil import which

import pytest

from tests.support import tenders
from tests.support.hooks import Hook
from tests.support.tenders import ROWS, TITLES, day
from tests.support.web import board
from tests.support.website import Website, add_section, store

NOTICE = """<div class=nav><a href=/>Home</a></div><h1>Notice 1</h1><div class=content><p onclick=run()>The exams:</p>
<table><tr><td>Algebra<td>09:00</table><p><img src=/plan.png></p></div><div class=footer>All rights reserved</div>"""


def test_a_view_is_filtered_sorted_and_downloaded(app, site):
    tenders.follow(app, site)
    web, wanted = Website(app), {"q": "budget>500k deadline:today..+14d -status:cancelled", "sort": "deadline"}
    assert web.titles("/table", **wanted) == [TITLES[1], TITLES[0]]
    rows = list(csv.DictReader(io.StringIO(web.get("/export.csv", **wanted).text)))
    assert [row["budget"] for row in rows] == ["640000", "1200000"]
    assert web.get("/export.xlsx", **wanted).body.startswith(b"PK")
    assert web.feed(q="buoys")[0]["_rulecrawler"]["fields"]["budget"] == 85000
    for path in ("/search", "/table", "/feed.atom", "/calendar.ics", "/api/items", "/export.csv"):
        answer = web.ask(path, q="bugdet>5")
        assert (answer.status, "bugdet" in answer.text) == (400, True), path


def test_a_sorted_table_has_pages_both_ways(lite):
    finder = add_section(lite, "Port", fields=json.dumps(tenders.FIELDS))
    store(lite, finder, *(f"Tender {n}" for n in range(120)))
    lite.sql("UPDATE title_and_url SET fields = json_object('budget', CAST(substr(title, 8) AS integer))")
    web = Website(lite)
    assert web.titles("/table", sort="-budget") == [f"Tender {n}" for n in reversed(range(120))]
    third = web.get(web.get(web.get("/table", sort="budget").link("next")).link("next"))
    assert web.get(third.link("prev")).texts("a.title")[0] == "Tender 50"


def test_a_view_holds_several_sites_or_a_tag_and_is_marked_as_seen_alone(app):
    for name, tags in (("Law", "exams, law"), ("Registrar", "exams"), ("Sports", None)):
        store(app, add_section(app, name, tags=tags), f"From {name}", news=True)
    web = Website(app)
    assert sorted(web.titles("/?app=Law&app=Sports")) == ["From Law", "From Sports"]
    assert sorted(item["title"] for item in web.feed(tag="exams")) == ["From Law", "From Registrar"]
    assert web.get("/feeds.opml", tag="law").text.count("xmlUrl") == 1
    assert web.get("/search", q="sports").texts("main .chips a") == ["Sports"]
    cookie = web.ask("/seen", app="Law").headers["Set-Cookie"].partition(";")[0]
    assert web.get("/", {"Cookie": cookie}).texts(".has-news strong") == ["2 new items"]


def test_a_correction_joins_its_tenders_timeline_and_moves_its_deadline(app, site):
    tenders.follow(app, site, group_by="reference")
    site["/list"] = tenders.page([("Correction: ferry terminal", "£640,000", 20, "Open", "T-4"), *ROWS])
    hook = Hook(site)
    app.insert(
        "subscriptions", target=hook.target, kind="reminders", remind_field="deadline", query="-status:cancelled"
    )
    app.crawl()
    app.crawl()
    assert [item["title"] for message in hook.messages for item in message["items"]] == [TITLES[2]]
    web, [first] = Website(app), app.column("SELECT id FROM title_and_url WHERE title = :title", title=TITLES[1])
    assert web.get(f"/item/{first}").texts(".timeline .title") == [TITLES[1], "Correction: ferry terminal"]
    calendar = web.get("/calendar.ics", q="ferry").text
    assert (calendar.count("BEGIN:VEVENT"), f"{day(20):%Y%m%d}" in calendar) == (1, True)
    assert "BEGIN:VTIMEZONE" in web.get("/calendar.ics", field="a\nb").text


def test_reposts_are_one_entry_that_shows_no_private_copy(app, site):
    for name, mark, is_private in (("Registrar", "", False), ("Law", "Fwd: ", False), ("Staff", "【转发】", True)):
        site[f"/{name}"] = f'<li><a href="/{name}/1">{mark}Winter break begins on Monday</a>'
        app.add_rule(site.url(f"/{name}"), app_name=name, group_by="title", private=is_private)
        app.crawl()
    web = Website(app)
    assert (web.titles(), web.get("/").texts(".reposts a")) == (["Winter break begins on Monday"], ["Law"])
    assert web.titles(app="Law") == ["Fwd: Winter break begins on Monday"]
    [entry] = web.feed()
    assert site.url("/Law/1") in entry["content_html"]
    assert all("Staff" not in web.get(path).text for path in ("/", "/item/1", "/feed.atom", "/table", "/export.csv"))


@pytest.fixture
def whole_notice(lite, site):
    site["/list"], site["/item/1"] = board(1), NOTICE
    lite.add_rule(site.url(), fetch_articles=True)
    lite.crawl()
    return Website(lite)


def test_pictures_load_only_when_asked_for(whole_notice, site):
    plain, asked = whole_notice.get("/item/1"), whole_notice.get("/item/1", pictures=1)
    assert (plain.texts(".text td"), plain.css(".text img::attr(src)").getall()) == (["Algebra", "09:00"], [])
    assert asked.css(".text img::attr(src)").getall() == [site.url("/plan.png")]
    assert ["img-src 'self'" in one.headers["Content-Security-Policy"] for one in (plain, asked)] == [True, False]


@pytest.mark.skipif(not which("newsboat"), reason="newsboat is not installed")
def test_a_feed_reader_gets_the_table(whole_notice, tmp_path):
    (tmp_path / "urls").write_text(f"{whole_notice.origin}/feed.atom")
    command = [which("newsboat"), "-u", "urls", "-c", "cache.db", "-x", "reload"]
    subprocess.run(command, cwd=tmp_path, env={"HOME": str(tmp_path)}, check=True)
    assert b"<td>Algebra</td>" in (tmp_path / "cache.db").read_bytes()
