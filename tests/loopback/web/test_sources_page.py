"""`/sources`."""

import re

from tests.support.web import board
from tests.support.website import Website


def test_it_shows_health_and_runs_but_no_secrets(app, site):
    site["/list?shelf=SECRET"] = board(2, 1)
    app.add_rule(site.url("/list?shelf=SECRET"), app_name="Good")
    login = site.url("/gone;jsessionid=SECRET?token=SECRET").replace("//", "//ann:SECRET@")
    app.add_rule(login, app_name="Gone", headers='{"X-Key": "SECRET"}', page_url="http://a:SECRET@b.test/?n=SECRET")
    app.add_rule(site.url(), app_name="Bad", headers='{"X-Key": SECRET', proxy="http://ann:SECRET@127.0.0.1:9")
    app.sql("UPDATE rules SET private = FALSE")
    app.crawl(status=3)
    app.crawl(status=3)
    web = Website(app)
    page = web.get("/sources")
    assert (page.texts("a.title"), page.texts("td .health")) == (["Bad", "Gone", "Good"], ["broken", "degraded", "ok"])
    assert page.css("rect::attr(class)").getall() == [*["failed"] * 4, "news", "quiet"]
    assert page.texts(".snippet")[1] == "the page is gone; 2 runs in a row"
    assert ("404" in page.texts(".report span")[1], "SECRET" in page.text) == (True, False)
    assert [text[:2] for text in page.texts(".when")] == ["ne", "ne", "20"]
    assert page.css(".board::attr(href)").getall() == [site.url("/"), "http://b.test/", site.url("/")]
    assert "SECRET" not in web.get(app="Gone").text


def test_the_cause_and_the_next_step_are_in_the_readers_language(lite, site):
    site["/list"] = "<p>Redesigned"
    for path in ("/list", "/gone"):
        lite.add_rule(site.url(path))
    for _ in range(3):
        lite.crawl(status=3)
    page = Website(lite).get("/sources", {"Accept-Language": "zh"})
    told = page.css(".snippet::text, .advice::text").getall()
    assert len(told) == 4
    for sentence in told:
        assert re.search("[一-鿿]{2}", sentence)
        assert not re.search("[a-z]+ [a-z]+ [a-z]+", sentence)


def test_a_rule_leads_to_its_own_items(app, site):
    site["/1"], site["/2"] = board(2, 1), board(3, 2)
    for path in ("/1", "/2"):
        app.add_rule(site.url(path))
    app.crawl()
    web = Website(app)
    links = web.get("/sources").css("a.title::attr(href)").getall()
    assert [sorted(web.titles(link)) for link in links] == [["Notice 1", "Notice 2"], ["Notice 2", "Notice 3"]]
    assert (web.titles(f"{links[0]}&q=3"), web.ask(rule=99).status) == ([], 404)


def test_filters_and_paging_both_ways(lite):
    lite.sql(
        """WITH RECURSIVE s (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < 299)
           INSERT INTO rules (app_name, crawl_url, enabled) SELECT 'École ' || n, 'http://b.test/', n % 4 > 0 FROM s"""
    )
    web = Website(lite)
    first = web.get("/sources", health="new", name="ecole")
    assert first.texts(".chips a") == ["All", "225 new", "75 disabled"]
    second = web.get(first.link("next"))
    third = web.get(second.link("next"))
    assert (len(third.texts("a.title")), third.link("next")) == (25, None)
    assert web.get(third.link("prev")).texts("a.title") == second.texts("a.title")
    assert web.get(second.link("prev")).texts("a.title") == first.texts("a.title")
    assert web.titles("/sources", health="disabled", name="28") == [f"École {n}" for n in (28, 128, 228, 280, 284, 288)]
    assert web.ask("/sources", health="ill").status == 400
