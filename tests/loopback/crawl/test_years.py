"""What keeps a crawl cheap over the years: kept robots.txt, retention and backups."""

import json
import sqlite3
from contextlib import closing

from tests.support.web import board


def test_robots_txt_is_kept_unless_it_blocks(app, site):
    site["/robots.txt"], site["/list"] = "User-agent: *\nDisallow: /closed", board(1)
    app.add_rule(site.url())
    app.crawl()
    app.crawl()
    assert len(site.asked("/robots.txt")) == 1
    site["/closed"] = board(2)
    app.add_rule(site.url("/closed"))
    app.crawl(status=3)
    site["/robots.txt"] = ""
    app.crawl()
    assert app.titles() == ["Notice 1", "Notice 2"]


def test_old_items_go_and_never_come_back(app, site):
    site["/list"] = board(2, 1)
    app.add_rule(site.url(), keep_days=30)
    app.crawl()
    for table in ("title_and_url", "listings"):
        app.sql(f"UPDATE {table} SET first_seen = '2020-01-01 00:00:00'")
    app.crawl()
    site["/list"] = board(3, 2, 1)
    app.crawl()
    assert app.titles() == ["Notice 3"]


def test_a_backup_replaces_the_earlier_one(app, site, tmp_path):
    app.add_rule(site.url())
    for numbers in ([1], [2, 1]):
        site["/list"] = board(*numbers)
        app.crawl()
        app.run("backup", tmp_path / "backup.db")
    with closing(sqlite3.connect(tmp_path / "backup.db")) as backup:
        assert backup.execute("SELECT count(*) FROM title_and_url").fetchone() == (2,)


def test_status_shows_the_next_run_of_a_rule_that_follows_its_board(lite, site):
    site["/list"] = board(1)
    lite.add_rule(site.url(), interval_minutes=10, max_interval_minutes=600)
    lite.crawl()
    assert json.loads(lite.run("status", "--json").stdout)["rules"][0]["next_run_at"]
    assert "next run" in lite.run("status").stdout
