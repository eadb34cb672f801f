"""`rulecrawler serve`: the lists, their freshness, and bad input."""

import datetime as dt
import re
import signal
from contextlib import closing

from rulecrawler.store.items.items import Finder
from tests.support.postgres import Postgres
from tests.support.product import ROOT, Product
from tests.support.web import board
from tests.support.website import Website, add_article, add_file, add_section, index, store

FEEDS = ["/feed.atom", "/feed.rss", "/feed.json", "/feeds.opml", "/calendar.ics"]
PATHS = ["/", "/new", "/search?q=notice", "/sites", "/sources", *FEEDS]


def test_an_empty_database_shows_how_to_add_a_rule(empty):
    web = Website(empty)
    assert all(web.get(path).body for path in PATHS)
    empty.sql(web.get().texts("pre")[1])
    assert (web.get().texts("pre"), web.get("/sites").texts(".directory a")) == (["rulecrawler crawl"], ["Example"])


def test_backlog_and_future_dates_do_not_bury_the_news(app):
    old = add_section(app, "Old")
    store(app, old, ("misdated", -9000), news=True, hours_ago=72)
    store(app, old, "undated news", ("dated news", 0), ("yesterday's", 1), news=True)
    store(app, add_section(app, "New"), "undated backlog", ("future backlog", -5), ("dated backlog", 30))
    store(app, Finder(None, "Archive", None), "undated import", ("dated import", 10))
    page = Website(app).get()
    assert page.texts("a.title") == [
        *("undated news", "dated news", "future backlog"),
        *("yesterday's", "misdated", "dated import", "dated backlog", "undated backlog", "undated import"),
    ]
    days = page.texts("h2.day")
    assert (len(days), days[0].split()[0], days[1].split()[0], days[-1]) == (6, "Today", "Yesterday", "Undated")


def test_days_are_those_of_the_time_zone(app, site):
    site["/list"] = board(1)
    zone, hours = ("Etc/GMT-14", 14) if dt.datetime.now(dt.UTC).hour >= 11 else ("Etc/GMT+12", -12)
    app.env["RULECRAWLER_TIMEZONE"] = zone
    app.add_rule(site.url())
    app.crawl()
    site["/list"] = board(2, 1)
    app.crawl()
    local = dt.datetime.now(dt.UTC) + dt.timedelta(hours=hours)
    assert Website(app).get().css("h2.day time::attr(datetime)").getall() == [str(local.date())]


def test_paging_neither_skips_nor_repeats_while_items_arrive(app):
    one, other = add_section(app, "A", "1"), add_section(app, "A", "2")
    titles = [(f"item {n}", n) for n in range(180)]
    store(app, one, *titles[::2])
    store(app, other, *titles[::3])
    store(app, Finder(None, "A", "1"), *titles)
    app.sql("UPDATE title_and_url SET hidden = TRUE WHERE title LIKE 'item 1__' AND title <> 'item 179'")
    web, wanted = Website(app), [f"item {n}" for n in [*range(100), 179]]
    for view in ({}, {"app": "A"}, {"q": "item"}):
        first = web.get(**view)
        store(app, one, ("item that is late", 0), news=True)
        assert first.texts("a.title") + web.titles(first.css("a[rel=next]::attr(href)").get()) == wanted
        app.sql("DELETE FROM title_and_url WHERE title = 'item that is late'")


def test_sections_follow_what_users_do_to_rules(app):
    a, b = add_section(app, "A", "x"), add_section(app, "B", "y")
    store(app, a, "shared", "only a", news=True)
    store(app, b, "shared")
    web = Website(app)

    def sections():
        links = web.get("/sites").css(".directory li a::attr(href)").getall()
        assert all(web.titles(link) == web.titles(f"{link}&q=shared") + web.titles(f"{link}&q=only") for link in links)
        return {link[6:].replace("&area=", "/"): web.titles(link) for link in links}

    assert web.get().texts(".about") == ["A / x B / y", "A / x"]
    assert sections() == {"A/x": ["shared", "only a"], "B/y": ["shared"]}
    app.edit_rule(a.rule_id, app_name="C")
    assert sections() == {"B/y": ["shared"], "C/x": ["shared", "only a"]}
    assert web.ask(app="A").status == 404
    app.sql("DELETE FROM rules WHERE id = :id", id=a.rule_id)
    assert sections() == {"A/x": ["shared", "only a"], "B/y": ["shared"]}
    app.run("history", a.rule_id, "--restore", 2)
    assert sections() == {"B/y": ["shared"], "C/x": ["shared", "only a"]}
    app.sql("DELETE FROM listings WHERE rule_id = :id", id=a.rule_id)
    assert sections() == {"A/x": ["only a"], "B/y": ["shared"], "C/x": []}
    app.sql("INSERT INTO listings (rule_id, item_id) SELECT :id, id FROM title_and_url", id=a.rule_id)
    assert sections() == {"B/y": ["shared"], "C/x": ["shared", "only a"]}
    app.sql("UPDATE title_and_url SET delivery_date = '2001-01-01' WHERE title = 'shared'")
    assert web.titles(app="C") == ["only a", "shared"]


def test_an_item_stays_when_its_rule_goes_in_mid_crawl_and_moves_when_a_rule_lists_it(app):
    gone = add_section(app, "Gone")
    app.sql("DELETE FROM rules")
    store(app, gone, "orphan")
    store(app, Finder(None, "Archive", None), "imported")
    store(app, add_section(app, "Live"), "imported")
    web = Website(app)
    assert web.get().texts(".beside li") == ["All sites", "Gone", "Live"]
    assert (web.titles(app="Gone"), web.titles(app="Live")) == (["orphan"], ["imported"])


def test_every_change_shows_at_the_next_request_and_no_change_is_a_304(app):
    store(app, add_section(app, "A"), "notice one", "notice two")
    web, paths = Website(app), ["/", "/?app=A", "/search?q=notice", "/feed.atom", "/feed.rss?q=notice", "/feed.json"]
    for change, wanted in [
        ("UPDATE title_and_url SET title = 'notice three' WHERE title = 'notice one'", {"two", "three"}),
        ("UPDATE title_and_url SET hidden = TRUE WHERE title = 'notice two'", {"three"}),
        ("INSERT INTO title_and_url (app_name, title, url) VALUES ('A', 'notice four', 'x')", {"three", "four"}),
        ("DELETE FROM title_and_url WHERE title = 'notice three'", {"four"}),
    ]:
        tags = {path: {"If-None-Match": web.get(path).headers["ETag"]} for path in paths}
        index(app)
        assert {(a.status, a.body) for a in (web.ask(path, tags[path]) for path in paths)} == {(304, b"")}
        app.sql(change)
        for path in paths:
            assert set(re.findall(r"notice(?:</mark>)? (one|two|three|four)", web.get(path, tags[path]).text)) == wanted


def test_search_marks_matches_and_shows_snippets_after_titles(lite):
    in_text, _ = store(lite, add_section(lite, "A"), "第12号", ("发票须知", 9))
    add_article(lite, in_text, "<b>如何</b>开具发票")
    page = Website(lite).get("/search", q="发票")
    assert (page.texts("a.title"), page.texts("mark")) == (["发票须知", "第12号"], ["发票", "发票"])
    assert (page.texts("h2.day"), page.texts(".snippet")) == (
        ["In titles", "In articles, fields and files"],
        ["<b>如何</b>开具发票"],
    )


def test_navigation_stays_small_with_2000_rules(app):
    app.sql(
        """WITH RECURSIVE s (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < 1999)
           INSERT INTO rules (app_name, info_area, crawl_url)
           SELECT CASE WHEN n < 500 THEN 'Big' ELSE 'Site ' || n END, 'Área ' || n, 'http://b.test/' FROM s"""
    )
    web = Website(app)
    page = web.get(app="Big", area="Área 499")
    assert (len(page.css("a")) < 60, page.texts("[aria-current=page]")) == (True, ["Área 499", "Big"])
    assert web.get("/sites", name="AREA 1234").texts(".directory a") == ["Site 1234", "Área 1234"]
    assert len(web.get("/sites", app="Big").css(".directory li")) == 500
    assert len(set(web.titles("/sources"))) == 2000


def test_markup_stays_text(app):
    markup = "<script>alert(1)</script>\"'><img src=x>&amp;"
    (item,) = store(app, add_section(app, markup, markup), markup)
    add_article(app, item, markup)
    app.sql("UPDATE title_and_url SET url = 'javascript:alert(1)'")
    web = Website(app)
    for path in ("/", "/search", "/sites", "/sources"):
        page = web.get(path, app=markup, area=markup, q=markup, name=markup)
        assert (page.css("script, main img, [href^=javascript]"), markup in page.texts("main")[0]) == ([], True)
        assert page.headers["Content-Security-Policy"].startswith("default-src 'none';")


def test_bad_parameters(app):
    store(app, add_section(app, "A", "x"), "notice")
    web = Website(app)
    for status, paths in {
        400: ["/?before=x", "/?before=1e3", f"/?before={2**63}", "/?before=%00", "/sources?after=-"],
        404: ["/nowhere", "/feed.xml", "/?app=B", "/?app=A&area=y", "/?area=%00", "/feed.rss?app=%ff", "/static/x"],
        200: ["/search", "/search?q=%00", "/feed.atom?q=%00%ff%ef%bf%bf", "/?app=&q=", "/?before=0", "/?before=-1"],
    }.items():
        for path in paths:
            answer = web.ask(path)
            assert (answer.status, b"rulecrawler" in answer.body) == (status, True), path
    assert web.ask("/search", q="notice " * 9000).status == 400
    refused = web.ask("/", method="POST")
    assert (refused.status, "GET" in refused.headers["Allow"], web.log.read_text()) == (405, True, "")


def test_one_odd_row_harms_no_page(app):
    store(app, add_section(app, "A"), "notice")
    odd = ["infinity", "-infinity", "12000-01-01", "0001-01-01"] + ([] if app.is_postgres else ["soon", 2024, b"\xff"])
    for value in odd:
        title = "notice \x01" if app.is_postgres else value
        app.insert("title_and_url", app_name="", title=title, url="", delivery_date=value, first_seen=value)
    app.insert("title_and_url", app_name="\x02", title="", url="http://b.test/\x03")
    web = Website(app)
    for _ in range(2):
        assert all(web.get(path).body for path in PATHS)
        assert len(web.titles()) == len(web.feed()) == len(odd) + 2
        index(app)


def test_the_language_follows_the_browser(lite):
    web = Website(lite)
    for accepted, heading in [
        ("zh-CN,en;q=0.8", "最新"),
        ("de,zh-TW;q=0.5", "最新"),
        ("zh;q=0.1,en", "Latest"),
        ("?", "Latest"),
    ]:
        page = web.get("/", {"Accept-Language": accepted})
        assert (page.texts("h1"), page.headers["Vary"]) == ([heading], "Accept-Language, Authorization, Cookie")


def test_the_documented_role_can_serve_search_and_export_and_no_more(pg, postgres, tmp_path):
    (item,) = store(pg, add_section(pg, "A", "x", headers="{}", private=False), "notice")
    add_article(pg, item, "not yet indexed")
    add_file(pg, item, "plan.pdf", "asbestos")
    pg.sql("UPDATE title_and_url SET url = 'http://ann:SECRET@b.test/a@b'")
    (grants,) = re.findall(r"```sql\n(CREATE ROLE.*?)```", (ROOT / "docs/website.md").read_text(), re.S)
    pg.run("sql", stdin=grants)
    with closing(Product(pg.url.replace("postgres@", "website@"), tmp_path)) as reader:
        web = Website(reader)
        assert all(web.get(path).body and web.get(path + "&?"["?" not in path] + "app=A").body for path in PATHS)
        assert web.found("indexed") == web.found("asbestos") == web.get(f"/item/{item}").texts("h1") == ["notice"]
        assert "notice" in reader.run("search", "indexed").stdout
        assert "not yet indexed" in reader.run("export").stdout
        assert reader.column("SELECT url FROM shown_items") == ["http://b.test/a@b"]
        forbidden = [f"SELECT * FROM {table}" for table in ("rules", "rule_history", "subscriptions", "title_and_url")]
        for statement in [*forbidden, "DELETE FROM shown_items"]:
            assert "permission denied" in reader.run("sql", stdin=statement, status=1).stderr


def test_a_database_that_is_down_is_a_503_until_it_is_back(postgres, tmp_path):
    with Postgres() as server, closing(Product(server.url().replace("@", ":SECRET@"), tmp_path)) as app:
        web = Website(app)
        web.get()
        server.stop()
        assert {(web.ask(path).status, web.ask(path).headers["Retry-After"]) for path in PATHS} == {(503, "10")}
        server.start()
        assert all(web.get(path).body for path in PATHS)
        assert ("database postgres" in web.log.read_text(), "SECRET" in web.log.read_text()) == (True, False)


def test_it_answers_while_another_client_writes(app):
    store(app, add_section(app, "A"), "notice")
    web = Website(app)
    with app.engine.begin() as writer:
        writer.exec_driver_sql("UPDATE title_and_url SET title = 'changed'")
        assert web.titles() == web.found("notice") == ["notice"]
    assert web.titles() == ["changed"]


def test_starting_and_stopping(lite):
    web = Website(lite)
    assert web.origin.startswith("http://127.0.0.1:")
    assert "Address already in use" in lite.run("serve", "--port", web.origin.split(":")[2], status=1).stderr
    web.process.send_signal(signal.SIGTERM)
    assert (web.process.wait(), web.log.read_text()) == (0, "")


def test_the_demo_serves_its_result(lite):
    web = Website(lite, "demo", "--serve")
    assert (web.found("考试"), len(web.titles())) == (["期末考试安排的通知"], 15)
    web.process.send_signal(signal.SIGTERM)
    assert (web.process.wait(), lite.titles()) == (0, [])
