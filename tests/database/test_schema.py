"""Setting up, versions, and what the database itself guarantees to any SQL client."""

import json

import pytest
import sqlalchemy as sa

from rulecrawler.rules.columns import COLUMNS
from rulecrawler.store.db import copy
from rulecrawler.store.db.connection import Database, database_url
from rulecrawler.store.db.migrate import migrate, versions

URL = "http://site.test/list"


@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "postgresql+psycopg2"])
def test_every_spelling_of_postgres_means_psycopg2(scheme):
    url = database_url(f"{scheme}://ann:p%25w@h/boards")
    assert (url.drivername, url.password) == ("postgresql+psycopg2", "p%w")


def test_with_no_url_the_file_lies_beside_scrapy_cfg_or_else_here(lite, tmp_path):
    del lite.env["DATABASE_URL"]
    (inner := tmp_path / "project" / "inner").mkdir(parents=True)
    lite.run("status", cwd=inner)
    (inner.parent / "scrapy.cfg").touch()
    lite.run("status", cwd=inner)
    assert sorted(path.parent.name for path in tmp_path.rglob("rulecrawler.db")) == ["inner", "project"]


def test_any_command_sets_up_an_empty_database_and_the_defaults_live_there(empty):
    empty.run("status")
    empty.add_rule(URL)
    defaults = "enabled, whole_match, dedupe_by, max_pages, verify_tls, allow_empty, fetch_articles"
    assert empty.sql(f"SELECT {defaults} FROM rules") == [(True, False, "url", 10, True, False, False)]


@pytest.mark.parametrize("upgrade", ["migrate", "crawl"])
def test_only_migrate_and_a_crawl_upgrade(empty, upgrade):
    with Database(empty.url) as database:
        migrate(database, versions()[0])
    empty.add_rule(URL, enabled=False)
    assert "run: rulecrawler migrate" in empty.run("status", status=1).stderr
    empty.run(upgrade)
    assert "1 disabled" in empty.run("status").stdout


def test_a_newer_database_is_refused(app):
    app.sql("UPDATE rulecrawler_version SET version_num = '9999'")
    for command in ("migrate", "crawl", "status"):
        assert "newer than this program" in app.run(command, status=1).stderr


def test_a_table_in_the_way_is_named_and_nothing_is_changed(empty):
    empty.sql("CREATE TABLE title_and_url (title TEXT)")
    assert "title_and_url" in empty.run("migrate", status=1).stderr
    assert sa.inspect(empty.engine).get_table_names() == ["title_and_url"]


def test_both_databases_have_the_same_tables_and_the_code_knows_them(lite, pg):
    def columns(app, table):
        return [column["name"] for column in sa.inspect(app.engine).get_columns(table)]

    for table in [*copy.TABLES, "section_items", "rule_health"]:
        assert sorted(columns(lite, table)) == sorted(columns(pg, table))
    assert columns(pg, "rules") == ["id", *COLUMNS]
    assert columns(pg, "rule_history")[4:] == list(COLUMNS)


@pytest.mark.parametrize(
    ("table", "row"),
    [
        ("rules", {"app_name": "A", "crawl_url": URL}),
        ("title_and_url", {"app_name": "A", "title": "T", "url": URL}),
        ("crawl_runs", {"rule_id": 1, "status": "ok"}),
        ("subscriptions", {"target": "json://h"}),
    ],
)
def test_ids_are_never_reused(app, table, row):
    first = app.insert(table, **row)
    app.sql(f"DELETE FROM {table}")
    assert app.insert(table, **row) > first


def test_deleting_an_item_forgets_it_from_any_client(app):
    item = app.insert("title_and_url", app_name="A", title="T", url=URL)
    subscription = app.insert("subscriptions", target="json://h")
    app.sql("INSERT INTO listings (rule_id, item_id) VALUES (1, :id)", id=item)
    app.sql("INSERT INTO item_aliases (identity, item_id) VALUES ('x', :id)", id=item)
    app.sql("INSERT INTO articles (status, item_id) VALUES ('ok', :id)", id=item)
    app.insert("outbox", subscription_id=subscription, item_id=item, rule_id=1)
    app.sql("DELETE FROM title_and_url")
    assert [app.sql(f"SELECT * FROM {table}") for table in ("listings", "item_aliases", "articles", "outbox")] == [
        []
    ] * 4


def test_a_word_for_enabled_is_refused_and_not_taken_as_off(lite):
    with pytest.raises(sa.exc.IntegrityError, match="enabled_is_true_or_false"):
        lite.add_rule(URL, enabled="true")


def test_history_and_restore(app):
    rule = app.add_rule(URL, headers='{"X-Key": "SECRET"}')
    assert "never been changed" in app.run("history", rule).stdout
    app.edit_rule(rule, item_selector="tr", headers=None, verify_tls=False)
    shown = app.run("history", rule).stdout
    assert ("item_selector: 'li' -> 'tr'" in shown, "SECRET" in shown) == (True, False)
    app.sql("DELETE FROM rules")
    old, deleted = json.loads(app.run("history", rule, "--json").stdout)
    assert [(v["operation"], v["item_selector"]) for v in (old, deleted)] == [("UPDATE", "li"), ("DELETE", "tr")]
    app.run("history", rule, "--restore", deleted["id"])
    assert app.sql("SELECT id, item_selector, verify_tls FROM rules") == [(rule, "tr", False)]
    app.run("history", rule, "--restore", old["id"])
    assert app.sql("SELECT item_selector, headers, verify_tls FROM rules") == [("li", '{"X-Key": "SECRET"}', True)]
    assert "has no version 99" in app.run("history", rule, "--restore", 99, status=1).stderr
