"""What is new to a reader, paging both ways, and what an empty page says."""

import shutil
import time
from contextlib import closing
from itertools import pairwise

from rulecrawler.store.items.items import Finder
from tests.support.product import Product
from tests.support.web import board
from tests.support.website import Website, add_section, store

CHINESE = {"Accept-Language": "zh-CN"}


def marked(page):
    return page.texts("li:has(.fresh) a.title")


def cookie(answer):
    return {"Cookie": answer.headers["Set-Cookie"].partition(";")[0]}


def last_here(hours_ago):
    """The cookie of a reader whose last visit was a single request."""
    then = time.time() - 3600 * hours_ago
    return {"Cookie": f"rulecrawler_seen={then:.3f}-{then:.3f}"}


def test_news_is_marked_counted_and_listed_by_arrival_whatever_its_dates(app):
    town, port = add_section(app, "Town"), add_section(app, "Port")
    store(app, town, *[(f"old {n}", n // 10) for n in range(80)])
    store(app, port, ("last week's", 7), news=True, hours_ago=2)
    store(app, town, ("today's", 0), ("yesterday's", 1), news=True)
    web, news = Website(app), ["today's", "yesterday's", "last week's"]
    front = web.get()
    assert (marked(front), front.texts(".summary strong")) == (news[:2], ["3 new items"])
    assert marked(web.get("/new", cookie(front))) == web.titles("/new") == news
    assert web.get("/new", app="Port").texts(".summary strong, a.title") == ["1 new item", "last week's"]


def test_marks_last_for_a_visit_and_reach_back_to_the_one_before(lite):
    town = add_section(lite, "Town")
    for title, hours_ago in (("seen", 100), ("missed", 50), ("fresh", 1)):
        store(lite, town, title, news=True, hours_ago=hours_ago)
    web = Website(lite)
    assert marked(web.get()) == marked(web.get("/", {"Cookie": "rulecrawler_seen=junk"})) == ["fresh"]
    visit = web.get("/", last_here(hours_ago=72))
    assert marked(visit) == marked(web.get("/", cookie(visit))) == ["fresh", "missed"]
    seen = web.ask("/seen", cookie(visit), app="Town")
    assert (seen.headers["Location"], marked(web.get("/", cookie(seen)))) == ("/?app=Town", [])
    store(lite, town, "later", news=True)
    assert marked(web.get("/", cookie(seen))) == ["later"]


def test_an_undated_archive_is_neither_today_nor_new(app):
    store(app, add_section(app, "Town"), ("dated", 40))
    store(app, add_section(app, "Archive"), *[f"undated {n}" for n in range(60)])
    page = Website(app).get()
    assert (page.texts("a.title")[:2], page.texts("h2.day")[1:]) == (["dated", "undated 0"], ["Undated"])
    assert marked(page) == []


def test_going_back_gives_the_same_pages(app):
    titles = [(f"lamp{'s' * (n % 3 == 0)} {n}", n // 7) for n in range(170)]
    store(app, add_section(app, "A"), *titles[:120], news=True)
    store(app, Finder(None, "A", None), *titles[120:])
    web = Website(app)
    for path, count in {"/": 4, "/?app=A": 4, "/new": 3, "/search?q=lamp": 4, "/search?q=lamps&app=A": 4}.items():
        pages = [web.get(path)]
        while following := pages[-1].link("next"):
            pages.append(web.get(following))
        assert (len(pages), pages[0].link("prev")) == (count, None)
        for earlier, later in pairwise(pages):
            assert web.get(later.link("prev")).texts("a.title") == earlier.texts("a.title"), path


def test_results_are_counted_up_to_a_limit_and_paged_beyond(app):
    store(app, add_section(app, "A"), *[(f"lamp {n}", n) for n in range(580)], "lamps")
    web = Website(app)
    assert web.get(q="lamp").texts(".summary strong") == ["Over 200 results"]
    assert web.get(q="lamp 7").texts(".summary strong") == ["1 result"]
    assert web.found("lamp") == [*(f"lamp {n}" for n in range(580)), "lamps"]


def test_an_empty_page_says_why(lite, site):
    web, rule = Website(lite), lite.add_rule(site.url(), enabled=False)
    assert web.get().texts(".notice h2") == ["No items, and no rule is enabled"]
    lite.edit_rule(rule, enabled=True)
    assert "another database" in web.get().texts(".notice")[0]
    lite.crawl(status=None)
    told = web.get().texts(".notice")[0]
    assert (told.startswith("No items, because the crawl failed"), "404" in told) == (True, True)
    site["/list"] = board(1)
    lite.crawl("-a", f"rule={rule}")
    lite.sql("UPDATE title_and_url SET hidden = TRUE")
    assert web.get().texts(".notice h2") == ["The crawl has found no items to show"]


def test_a_replaced_file_is_noticed(lite, tmp_path):
    store(lite, add_section(lite, "A"), "old")
    web = Website(lite)
    assert web.titles() == ["old"]
    with closing(Product(f"sqlite:///{tmp_path}/other.db", tmp_path).migrated()) as other:
        store(other, add_section(other, "A"), "restored")
    shutil.move(tmp_path / "other.db", tmp_path / "lite.db")
    assert web.titles() == ["restored"]


def test_the_title_names_the_site_and_its_feeds(lite):
    lite.env["RULECRAWLER_TITLE"] = "Bids & <tenders>"
    web = Website(lite)
    assert web.get("/", CHINESE).texts("title, .brand") == ["最新 – Bids & <tenders>", "Bids & <tenders>"]
    for path in ("/feed.atom", "/feed.rss", "/feeds.opml"):
        assert "<title>Bids &amp; &lt;tenders&gt;</title>" in web.get(path).text
