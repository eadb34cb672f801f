"""Fields that are read from articles, and articles that are read again."""

import datetime as dt
import itertools
import json

from rulecrawler.store.db.connection import stamp
from rulecrawler.store.db.migrate import open_database
from rulecrawler.store.items.article_status import TRIES, lost_article_fields
from tests.support.archives import article
from tests.support.web import Reply, board

DEADLINE = {"selector": ".due", "type": "date", "in": "article"}
MOVED = [("deadline", "2031-01-15", "2031-02-01"), ("text", "Closes 2031-01-15", "Closes 2031-02-01")]


def tender(day):
    """A page with two counters, of which one has no label."""
    visits = itertools.count(100)
    return lambda _: article(text=f"Closes <b class=due>{day}</b><p>Views: {next(visits)}<p>👁 {next(visits)}")


def follow(app, site, **columns):
    site["/list"], site["/item/1"] = board(1), tender("2031-01-15")
    columns = {"fields": json.dumps({"deadline": DEADLINE}), "track_changes": True, "recheck_days": 7} | columns
    rule = app.add_rule(site.url(), **columns)
    app.crawl()
    return rule


def days_ago(days):
    return stamp(dt.datetime.now(dt.UTC) - dt.timedelta(days=days))


def next_day(app):
    app.sql("UPDATE articles SET fetched_at = :then, failed_at = NULL", then=days_ago(1))
    return app.crawl()


def fields(app):
    return json.loads(app.column("SELECT fields FROM title_and_url")[0])


def changes(app):
    return app.sql("SELECT field, old_value, new_value FROM item_changes ORDER BY id")


def updated(app):
    return app.column("SELECT changed_at FROM title_and_url")[0]


def test_a_moved_deadline_is_one_change_and_counters_are_none(app, site):
    follow(app, site)
    arrived = updated(app)
    next_day(app)
    assert (fields(app), changes(app), updated(app)) == ({"deadline": "2031-01-15"}, [], arrived)
    site["/item/1"] = tender("2031-02-01")
    next_day(app)
    assert (fields(app), changes(app)) == ({"deadline": "2031-02-01"}, MOVED)
    assert updated(app) > arrived
    site.paths()
    app.crawl()
    assert site.paths() == ["/list"]


def test_a_return_to_an_earlier_version_is_believed_only_if_it_lasts(lite, site):
    site["/list"], versions = board(1), [article(text=f"Closes in {month}") for month in ("May", "June")]
    lite.add_rule(site.url(), fetch_articles=True, track_changes=True, recheck_days=7)
    for page in [*versions, *versions]:
        site["/item/1"] = page
        next_day(lite)
    assert changes(lite) == [("text", "Closes in May", "Closes in June")]
    site["/item/1"] = versions[0]
    assert "stale cache" in next_day(lite).stdout
    for _ in range(TRIES - 1):
        lite.crawl()
    assert changes(lite)[1:] == [("text", "Closes in June", "Closes in May")]


def test_a_new_title_has_an_old_item_read_again_and_a_failure_is_made_up_for(app, site):
    follow(app, site)
    app.sql("UPDATE title_and_url SET first_seen = :then", then=days_ago(8))
    next_day(app)
    assert len(site.asked("/item/1")) == 1
    site["/list"], site["/item/1"] = board(1).replace("Notice 1", "AMENDED: Notice 1"), Reply(status=404)
    app.crawl()
    assert app.sql("SELECT status, text IS NOT NULL FROM articles") == [("ok", True)]
    site["/item/1"] = tender("2031-02-01")
    app.crawl()
    assert changes(app) == [("title", "Notice 1", "AMENDED: Notice 1"), *MOVED]


def test_an_edit_of_the_fields_fills_them_in_beside_the_rows_and_is_no_change(lite, site):
    rule = follow(lite, site, fields=json.dumps({"day": "i", "deadline": DEADLINE}))
    edited = {"heading": {"selector": "h1", "in": "article"}, "day": "i", "deadline": DEADLINE | {"type": "text"}}
    lite.edit_rule(rule, fields=json.dumps(edited), content_selector="footer")
    lite.crawl()
    assert list(fields(lite).items()) == [("heading", "Road works"), ("day", "2024-03-02"), ("deadline", "2031-01-15")]
    assert changes(lite) == []


def test_a_field_that_new_articles_lack_is_null_and_lost_until_the_rule_is_mended(app, site):
    def lost():
        with open_database(app.url) as database, database.reading() as session:
            return lost_article_fields(session, {rule: ["deadline"]})

    site["/item/2"] = tender("2031-01-20")
    site["/item/3"] = site["/item/4"] = article(text="Closes <b class=end>2031-03-01</b>")
    rule = follow(app, site)
    for numbers, outcome in [((2, 1), {}), ((4, 3, 2, 1), {rule: ["deadline"]})]:
        site["/list"] = board(*numbers)
        app.crawl(status=None)
        assert lost() == outcome
    assert json.loads(app.column("SELECT fields FROM title_and_url WHERE title = 'Notice 4'")[0]) == {"deadline": None}
    app.edit_rule(rule, fields=json.dumps({"deadline": DEADLINE | {"selector": ".due, .end"}}))
    app.crawl(status=None)
    assert lost() == {}
