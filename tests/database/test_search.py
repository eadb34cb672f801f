"""Search finds the same on both databases, indexed or not, whatever a user does in SQL."""

import json
import random
import sqlite3
import subprocess
from contextlib import closing

import pytest

from rulecrawler.search.query import Match, Query
from rulecrawler.search.words import terms
from rulecrawler.store.db.connection import Database
from rulecrawler.store.db.migrate import migrate, open_database
from rulecrawler.store.items.items import Finder
from rulecrawler.store.queries.entries import entries, snapshot
from rulecrawler.store.queries.keyset import Start
from rulecrawler.store.queries.scope import Scope
from rulecrawler.store.search import plans
from rulecrawler.store.search import query as searching
from rulecrawler.store.search.plans import SearchPlans
from tests.support.postgres import find_programs
from tests.support.product import Product
from tests.support.website import add_article, add_section, index, store


def found(app, words, site=""):
    with open_database(app.url) as database, snapshot(database) as session:
        return [entry.title for entry in entries(session, Scope.named(site), Query(words))]


def in_index(app, term):
    """Asks the index itself."""
    if app.is_postgres:
        return app.column(
            "SELECT count(*) FROM search_words WHERE title || COALESCE(text, '') LIKE :t", t=f"% {term} %"
        )[0]
    return sum(len(app.sql(f"SELECT rowid FROM {table}(:t)", t=term)) for table in ("search_titles", "search_texts"))


WAYS = {
    "quickest": SearchPlans.quickest,
    "index": SearchPlans.by_index,
    "range": lambda ways, start: ways.by_range(start) if ways._places else ways.by_index(start),
    "newest, in stretches": lambda ways, start: ways.by_newest(start, 150),
}


@pytest.mark.parametrize(
    ("app", "way", "small_scope"),
    [("postgres", way, 0 if "newest" in way else 999) for way in WAYS]
    + [("postgres", "index", 0), ("sqlite", "index", 0), ("sqlite", "index", 999)],  # SQLite always goes by its index
    indirect=["app"],
)
def test_every_way_through_the_index_agrees_with_reading_all_items(app, monkeypatch, way, small_scope):
    monkeypatch.setattr(SearchPlans, "quickest", WAYS[way])
    monkeypatch.setattr(plans, "_LARGEST_SMALL_RANGE", small_scope)
    monkeypatch.setattr(searching, "_CHUNK", 20)
    rng, words = (
        random.Random(1),
        ["通知", "考试", "的", "공지", "Café ", "exam ", "exams ", "ex-am ", "c++ ", "c ", "१२ ", "知，通", "न्यू "],
    )

    def some(count):
        return "".join(rng.choices(words, k=count))

    ids = []
    for finder in (add_section(app, "A"), add_section(app, "A", "2"), add_section(app, "B"), Finder(None, "A", None)):
        ids += store(app, finder, *[(f"{some(3)} {rng.random()}", rng.randint(0, 30)) for _ in range(100)])
    for item_id in rng.sample(ids, 60):
        add_article(app, item_id, some(5))
    assert index(app) == 60
    app.sql("UPDATE title_and_url SET title = title || ' exam' WHERE id % 7 = 0")
    app.sql("UPDATE title_and_url SET hidden = TRUE WHERE id % 11 = 0")
    with open_database(app.url) as database, snapshot(database) as session:
        for scope in (Scope(), Scope.named("A")):
            everything = list(entries(session, scope))
            for query in map(Query, [*words, "通", "知考", "的通知", "exam 通知", '"cafe exam"', '"c c"', "考试 공 c"]):
                read = [(query.match(terms(e.title), terms(e.text or "")), e.id) for e in everything]
                wanted = [(match, item_id) for kind in Match for match, item_id in read if match == kind]
                got = list(searching.find(session, scope, query))
                assert [(searching.kind_of_match(key.place), key.id) for key in got] == wanted != []
                assert searching.matching(session, query, (e.id for e in everything)) == {key.id for key in got}
                for at in (0, len(got) // 2, len(got) - 2):
                    below, above = (Start(got[at].place, upwards) for upwards in (False, True))
                    assert list(searching.find(session, scope, query, below)) == got[at + 1 :]
                    assert list(searching.find(session, scope, query, above)) == got[:at][::-1]


def test_plain_sql_shows_at_once_and_the_index_follows(app):
    retitled, redated, deleted = store(app, add_section(app, "A"), "old name", "moved name", "doomed name", news=True)
    app.sql("UPDATE title_and_url SET title = 'fresh name' WHERE id = :id", id=retitled)
    app.sql("UPDATE title_and_url SET delivery_date = '2020-01-01' WHERE id = :id", id=redated)
    app.sql("DELETE FROM title_and_url WHERE id = :id", id=deleted)
    app.insert("title_and_url", app_name="B", title="own name", url="http://b.test/")
    assert deleted not in app.column("SELECT item_id FROM search_words")
    for waiting in (3, 0):
        assert (found(app, "name"), found(app, "old")) == (["own name", "fresh name", "moved name"], [])
        assert index(app) == waiting
    assert [in_index(app, term) for term in ("old", "doomed", "fresh", "name")] == [0, 0, 1, 3]


def test_an_article_is_searched_for_as_long_as_it_is_there(app):
    (item,) = store(app, add_section(app, "A"), "Notice 12")
    add_article(app, item, "如何开具发票")
    for change, words in [
        ("UPDATE articles SET attempts = 2", "发票"),
        ("UPDATE articles SET text = 'refunds'", "refunds"),
        ("UPDATE articles SET status = 'failed'", None),
        ("UPDATE articles SET status = 'ok'", "refunds"),
        ("DELETE FROM articles", None),
    ]:
        app.sql(change)
        for _ in range(2):
            assert [w for w in ("发票", "refunds") if found(app, f"notice {w}")] == ([words] if words else [])
            index(app)


def test_the_whole_of_a_long_article_and_a_long_word_are_indexed(app):
    word = "".join(random.Random(0).choices("abcdefghijklmnopqrstuvwxyz", k=5000))
    (item,) = store(app, add_section(app, "A"), word)
    add_article(app, item, "".join(f"w{n} 的 " for n in range(100_000)) + "last words")
    index(app)
    assert found(app, '"last words"') == found(app, word[:1000]) == [word]


def test_any_input_is_a_query(app):
    store(app, add_section(app, "A"), "100% C++ (near) a_b")
    for words in ['"', "%", "\0", "\udc80", "*", "'", "\\", "a:b:", "NEAR(", "{", "^", "-", "x " * 30, "字" * 999]:
        assert found(app, words) == ([] if words not in ("a:b:", "NEAR(") else ["100% C++ (near) a_b"])


def test_items_from_before_the_index_are_found_and_a_crawl_indexes_them(empty, site):
    with Database(empty.url) as database:
        migrate(database, "0003")
    site["/list"] = "<li><a href=/1>New</a>"
    rule = empty.add_rule(site.url(), app_name="Renamed")
    item = empty.insert("title_and_url", app_name="Old", title="旧的通知", url="http://b.test/")
    empty.sql("INSERT INTO listings (rule_id, item_id) VALUES (:rule, :item)", rule=rule, item=item)
    empty.run("migrate")
    assert (found(empty, "通知", "Renamed"), found(empty, "通知", "Old")) == (["旧的通知"], [])
    empty.crawl()
    assert (in_index(empty, "通知"), in_index(empty, "new"), index(empty)) == (1, 1, 0)


def test_indexing_passes_over_an_item_that_a_user_holds(pg):
    held, _ = (pg.insert("title_and_url", app_name="A", title=title, url="http://b.test/") for title in ("a", "b"))
    with pg.engine.begin() as user:
        user.exec_driver_sql(f"UPDATE title_and_url SET title = 'c' WHERE id = {held}")
        assert index(pg) == 1
    assert (index(pg), found(pg, "c"), found(pg, "a")) == (1, ["c"], [])


def test_truncate_leaves_nothing_behind(pg):
    store(pg, add_section(pg, "A"), "first")
    pg.sql("TRUNCATE rules")
    assert found(pg, "first", "A") == ["first"]
    pg.sql("TRUNCATE title_and_url RESTART IDENTITY CASCADE")
    store(pg, add_section(pg, "A"), "second")
    assert (found(pg, "first"), found(pg, "second")) == ([], ["second"])


def test_a_dump_restores_whole(app, request, tmp_path):
    item, _ = store(app, add_section(app, "A"), "考试通知", "other")
    add_article(app, item, "room 5")
    index(app)
    if app.is_postgres:
        url, programs = request.getfixturevalue("postgres").new_database(), find_programs()
        dump = subprocess.run([programs / "pg_dump", app.url], check=True, capture_output=True).stdout
        subprocess.run([programs / "psql", "-v", "ON_ERROR_STOP=1", url], input=dump, check=True, capture_output=True)
    else:
        url = f"sqlite:///{tmp_path}/restored.db"
        with closing(sqlite3.connect(app.url[10:])) as old, closing(sqlite3.connect(url[10:])) as new:
            new.executescript("\n".join(old.iterdump()))
    with closing(Product(url, tmp_path)) as restored:
        assert found(restored, "通知") == found(restored, "room") == ["考试通知"]
        restored.sql("UPDATE title_and_url SET title = 'changed' WHERE id = :id", id=item)
        assert (index(restored), in_index(restored, "通知"), found(restored, "changed room")) == (1, 0, ["changed"])


def test_the_command(app):
    in_text, _, _ = store(app, add_section(app, "大学", "教务处"), "Notice 12", ("Fee \x1b[2Jrules", 400), "Other")
    add_article(app, in_text, "Students pay the fee in May.")
    store(app, add_section(app, "Town"), ("Parking fee", 500))
    lines = app.run("search", "FEE", "--app", "大学").stdout.splitlines()
    assert [line for line in lines if not line.startswith(" ")] == ["Fee [2Jrules", "Notice 12"]
    assert lines[-1] == "    Students pay the fee in May."
    (hit,) = json.loads(app.run("search", "fee", "may", "--json").stdout)
    assert (hit["id"], hit["info_area"], hit["snippet"]) == (in_text, "教务处", "Students pay the fee in May.")
    assert "the first 1;" in app.run("search", "fee", "--limit", 1).stdout
    assert app.run("search", "%").stdout == "Nothing found.\n"
    assert "there is no site 'Nowhere'" in app.run("search", "fee", "--app", "Nowhere", status=1).stderr
