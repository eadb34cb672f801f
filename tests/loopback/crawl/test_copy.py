from collections import Counter
from contextlib import closing

import sqlalchemy as sa

from rulecrawler.store.db.copy import MADE_ANEW, TABLES
from tests.support.hooks import Hook
from tests.support.product import Product
from tests.support.web import board


def test_no_table_is_forgotten_and_parents_come_first(app):
    schema = sa.inspect(app.engine)
    assert {name for name in schema.get_table_names() if not name.startswith(MADE_ANEW)} == set(TABLES)
    for place, table in enumerate(TABLES):
        assert {key["referred_table"] for key in schema.get_foreign_keys(table)} <= set(TABLES[: place + 1])


def test_to_postgres_and_back(lite, pg, site, tmp_path):
    hook = Hook(site)
    hook.status, site["/list"] = 500, board(1)
    rule = lite.add_rule(site.url(), app_name="大学", date_selector="i", verify_tls=False)
    lite.insert("subscriptions", target=hook.target)
    lite.crawl()
    lite.edit_rule(rule, dedupe_by="url+title")
    site["/list"] = board(2, 1)
    lite.crawl()
    deleted = lite.add_rule(site.url())
    lite.sql("DELETE FROM rules WHERE id = :id", id=deleted)

    lite.run("copy", pg.url)
    assert "is not empty" in lite.run("copy", pg.url, status=1).stderr
    with closing(Product(f"sqlite:///{tmp_path}/back.db", tmp_path)) as back:
        pg.run("copy", back.url)
        for table in TABLES:
            assert Counter(back.sql(f"SELECT * FROM {table}")) == Counter(lite.sql(f"SELECT * FROM {table}"))
        hook.status = 200
        for app in (pg, back):
            assert "1 rule run (1 unchanged), 0 new items" in app.crawl().stdout
            assert app.add_rule(site.url()) == deleted + 1
    assert hook.numbers() == [2, 2]
