"""Listings, corrections, and edits that make no duplicates."""

import pytest

from tests.support.web import board


def items(app):
    rows = app.sql("SELECT title, url, delivery_date FROM title_and_url ORDER BY id")
    return [(title, url.split("/", 3)[3], day and str(day)) for title, url, day in rows]


def test_only_the_rule_that_found_an_item_corrects_it(app, site):
    site["/a"], site["/b"] = (
        "<li><a href=1>Tender</a><i></i>",
        "<li><a href='1?utm_source=b'>Other</a><i>2020-01-01</i>",
    )
    first = app.add_rule(site.url("/a"), info_area="A", date_selector="i")
    app.crawl()
    second = app.add_rule(site.url("/b"), info_area="B", date_selector="i")
    app.crawl()
    assert items(app) == [("Tender", "1", None)]
    assert app.sql("SELECT rule_id, info_area FROM section_items ORDER BY rule_id") == [(first, "A"), (second, "B")]
    site["/a"] = "<li><a href='1?utm_source=a'>Tender (cancelled)</a><i>2024-03-05</i>"
    app.crawl()
    site["/a"] = "<li><a href=1>Tender (can...</a><i>2024-12-31</i>"
    app.crawl()
    assert items(app) == [("Tender (cancelled)", "1", "2024-03-05")]
    assert app.column("SELECT sum(items_new) FROM crawl_runs") == [1]


def test_two_rules_that_find_an_item_together_store_it_once(app, site):
    site["/list"] = board(1, 2)
    app.add_rule(site.url())
    app.add_rule(site.url())
    app.crawl()
    counts = (
        "SELECT (SELECT count(*) FROM listings), count(*), (SELECT sum(items_new) FROM crawl_runs) FROM title_and_url"
    )
    assert app.sql(counts) == [(4, 2, 2)]


def test_renaming_or_deleting_a_rule_keeps_its_items(app, site):
    site["/list"] = board(1)
    rule = app.add_rule(site.url(), info_area="Old", dedupe_by="title")
    app.crawl()
    app.edit_rule(rule, app_name="Renamed", info_area="New")
    assert app.sql("SELECT app_name, info_area FROM section_items") == [("Renamed", "New")]
    assert "0 new items" in app.crawl().stdout
    app.sql("DELETE FROM rules")
    assert app.sql("SELECT app_name, info_area, title FROM section_items") == [("Site", "Old", "Notice 1")]
    assert app.add_rule(site.url(), app_name="Renamed", dedupe_by="title") > rule
    assert "0 new items" in app.crawl().stdout


def test_a_hidden_item_stays_known_and_a_deleted_one_is_forgotten(app, site):
    site["/list"] = board(2, 1)
    app.add_rule(site.url())
    app.crawl()
    app.sql("UPDATE title_and_url SET hidden = true WHERE title = 'Notice 1'")
    app.sql("DELETE FROM title_and_url WHERE title = 'Notice 2'")
    assert (app.column("SELECT item_id FROM listings"), app.sql("SELECT * FROM section_items")) == ([1], [])
    app.crawl()
    assert app.sql("SELECT item_id, title FROM section_items") == [(3, "Notice 2")]


def test_items_that_a_user_inserted_are_not_stored_again(app, site):
    site["/list"] = board(2, 1)
    for _ in range(2):
        app.insert("title_and_url", app_name="Old", title="Kept", url=site.url("/item/1"))
    app.add_rule(site.url())
    app.crawl()
    assert app.titles() == ["Kept", "Kept", "Notice 2"]


PAGE = "<li><b>x{0}</b><a href='{0}.htm?t=1'>Notice {0}</a><i>2024-03-0{0}</i>"
MENDED = [(f"Notice {n}", f"new/{n}.htm?t=1", f"2024-03-0{n}") for n in (1, 2, 3)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"prefix": "http://old.test/wrong/"}, {}),
        ({"title_selector": "b"}, {"title_selector": None}),
        ({"prefix": "/wrong/", "date_selector": None}, {}),
        ({}, {"dedupe_by": "title"}),
        ({"dedupe_by": "url+title", "title_selector": "b"}, {"dedupe_by": "url", "title_selector": None}),
        ({}, {"ignore_params": "t"}),
    ],
    ids=str,
)
def test_an_edit_makes_no_duplicates(app, site, before, after):
    right = {"prefix": "/new/", "date_selector": "i"}
    site["/list"] = PAGE.format(2) + PAGE.format(1)
    rule = app.add_rule(site.url(), **right | before)
    app.crawl()
    app.edit_rule(rule, **right | after)
    site["/list"] = PAGE.format(3) + site.pages["/list"]
    assert "1 new item." in app.crawl().stdout
    site["/list"] = PAGE.format(1) + PAGE.format(3)
    app.crawl()
    assert items(app) == MENDED


def test_an_edit_leaves_the_item_known_to_other_rules(lite, site):
    site["/list"] = board(1)
    edited, _ = lite.add_rule(site.url()), lite.add_rule(site.url())
    lite.crawl()
    lite.edit_rule(edited, dedupe_by="title")
    lite.crawl()
    site["/list"] = board(2, 1)
    lite.crawl("-a", "rule=2")
    assert lite.titles() == ["Notice 1", "Notice 2"]


def test_a_mended_item_that_another_rule_has_already_is_merged(app, site):
    site["/list"] = PAGE.format(1)
    wrong, _ = app.add_rule(site.url(), prefix="/wrong/"), app.add_rule(site.url(), prefix="/new/")
    app.crawl()
    app.edit_rule(wrong, prefix="/new/")
    app.crawl()
    assert (items(app), app.column("SELECT count(*) FROM listings")) == ([("Notice 1", "new/1.htm?t=1", None)], [2])


def test_an_edit_never_mistakes_a_new_item_for_one_of_several_with_its_title(lite, site):
    site["/list"] = "<li><a href=2>Minutes</a><li><a href=1>Minutes</a>"
    rule = lite.add_rule(site.url())
    lite.crawl()
    lite.edit_rule(rule, title_selector="a")
    site["/list"] = "<li><a href=3>Minutes</a><li><a href=2>Minutes</a>"
    lite.crawl()
    assert [url for _, url, _ in items(lite)] == ["1", "2", "3"]


def test_an_edit_that_fails_at_first_is_still_matched_later(lite, site):
    site["/list"] = PAGE.format(1)
    rule = lite.add_rule(site.url(), prefix="/wrong/", date_selector="i")
    lite.crawl()
    lite.edit_rule(rule, prefix="/new/")
    site["/list"] = "down"
    lite.crawl(status=3)
    site["/list"] = PAGE.format(1)
    lite.crawl()
    assert items(lite) == MENDED[:1]
