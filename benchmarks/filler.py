"""Fills a database with made-up items, search index included: python -m benchmarks.filler URL ITEMS SECTIONS

Items arrive at a steady rate up to now, so more of them mean a longer history. Half of the titles are Chinese and half
English, with words drawn by Zipf's law. One site in fifty gives its items a buyer, a deadline and a budget.
The rules are disabled, so a crawl of the database passes them over.
"""

import argparse
import datetime as dt
import json
import random
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate

from rulecrawler.core.urls.identity import url_identity
from rulecrawler.store.db.connection import Session, packed
from rulecrawler.store.db.migrate import open_database
from rulecrawler.store.queries.item_parts import searchables
from rulecrawler.store.search.index import index_whole

ITEMS_A_DAY, SECTIONS_A_SITE = 1000, 10
FIELDS_EVERY = 50  # sites
COMMON_CHINESE, COMMON_ENGLISH = "通知", "notice"  # one or the other is in four titles of five
_CHUNK, _VOCABULARY, _TEXT_WORDS = 20_000, 20_000, 300


def _vocabularies() -> tuple[list[str], list[str]]:
    rng = random.Random(0)
    characters = [chr(0x4E00 + 6 * n) for n in range(3000)]
    weights = list(accumulate(1 / (rank + 20) for rank in range(len(characters))))
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    chinese = ["".join(rng.choices(characters, cum_weights=weights, k=2)) for _ in range(_VOCABULARY)]
    return chinese, ["".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(_VOCABULARY)]


CHINESE, ENGLISH = _vocabularies()  # the commonest first
_WEIGHTS = list(accumulate(1 / (rank + 2) for rank in range(_VOCABULARY)))


def section_names(section: int) -> tuple[str, str]:
    return f"Site {section // SECTIONS_A_SITE}", f"Section {section % SECTIONS_A_SITE}"


def fill(url: str, items: int, sections: int, article_every: int = 0) -> None:
    """Adds `sections` rules and `items` items; one in `article_every` of them gets an article of 300 words."""
    rng, now = random.Random(1), dt.datetime.now(dt.UTC)
    with open_database(url) as database:
        with database.writing() as session:
            session.run(
                "SET LOCAL maintenance_work_mem = '512MB'" if session.is_postgres else "PRAGMA cache_size = -500000"
            )
            rules = _add_rules(session, sections)
            first = 1 + session.value("SELECT COALESCE(max(id), 0) FROM title_and_url")
            with _indexes_put_off(session):
                for start in range(0, items, _CHUNK):
                    rows = [
                        _item(rng, first + n, rng.choice(rules), now - dt.timedelta((items - n) / ITEMS_A_DAY))
                        for n in range(start, min(start + _CHUNK, items))
                    ]
                    texts = {
                        row[0]: _words(rng, _TEXT_WORDS) for row in rows if article_every and not row[0] % article_every
                    }
                    _add_items(session, rows, texts)
            if session.is_postgres:
                session.run("SELECT setval(pg_get_serial_sequence('title_and_url', 'id'), max(id)) FROM title_and_url")
        if database.is_postgres:  # as autovacuum would, in a database that grew by itself
            with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
                connection.exec_driver_sql("VACUUM ANALYZE")


def _add_rules(session: Session, sections: int) -> list[tuple[int, str, str]]:
    rows = session.run(
        f"""INSERT INTO rules (app_name, info_area, crawl_url, item_selector, enabled)
            SELECT app, area, 'http://filler.invalid/' || n, 'li', FALSE FROM {session.batch("app text, area text")} b
            RETURNING id, app_name, info_area""",
        batch=packed(map(section_names, range(sections))),
    )
    rules = sorted(map(tuple, rows))
    fields = {
        "buyer": "b",
        "deadline": {"selector": "i", "type": "date"},
        "budget": {"selector": "u", "type": "number"},
    }
    for site in {app for _, app, _ in rules if int(app.split()[-1]) % FIELDS_EVERY == 0}:
        session.run("UPDATE rules SET fields = :fields WHERE app_name = :site", fields=json.dumps(fields), site=site)
    return rules


def _words(rng: random.Random, count: int) -> str:
    vocabulary, space, common = rng.choice([(CHINESE, "", COMMON_CHINESE), (ENGLISH, " ", COMMON_ENGLISH)])
    return space.join(rng.choices(vocabulary, cum_weights=_WEIGHTS, k=count) + [common] * (rng.random() < 0.8))


def _item(rng: random.Random, item_id: int, rule: tuple[int, str, str], seen: dt.datetime) -> tuple:
    url = f"http://filler.invalid/{rule[0]}/{item_id}.html"
    day = seen.date() - dt.timedelta(rng.choice([0, 0, 0, 1, 3])) if item_id % 10 else None
    fields = None
    if int(rule[1].split()[-1]) % FIELDS_EVERY == 0:
        budget = round(10 ** rng.uniform(4, 7))
        deadline = seen.date() + dt.timedelta(rng.randint(7, 40))
        fields = json.dumps({"buyer": _words(rng, 2), "deadline": deadline.isoformat(), "budget": budget})
    return item_id, *rule, _words(rng, rng.randint(4, 9)), url, url_identity(url), day, seen, fields


def _add_items(session: Session, rows: list[tuple], texts: dict[int, str]) -> None:
    batch = session.batch(
        "id bigint, rule bigint, app text, area text, title text, url text, identity text, day date, seen timestamptz,"
        " fields text"
    )
    session.run(
        f"""INSERT INTO title_and_url (id, found_by, app_name, info_area, title, url, identity, delivery_date,
                first_seen, fields, indexed, unlisted)
            SELECT id, rule, app, area, title, url, identity, day, seen, fields, TRUE, FALSE FROM {batch} b""",
        batch=packed(rows),
    )
    added = f"FROM title_and_url WHERE id BETWEEN {rows[0][0]} AND {rows[-1][0]}"
    session.run(
        f"INSERT INTO listings (rule_id, item_id, first_seen, place) SELECT found_by, id, first_seen, place {added}"
    )
    if texts:
        batch = session.batch("id bigint, text text")
        session.run(
            f"INSERT INTO articles (item_id, status, text) SELECT id, 'ok', text FROM {batch} b",
            batch=packed(texts.items()),
        )
        session.run(f"UPDATE title_and_url SET indexed = TRUE WHERE id IN (SELECT id {added} AND NOT indexed)")
    index_whole(session, list(searchables(session, (row[0] for row in rows))))


@contextmanager
def _indexes_put_off(session: Session) -> Iterator[None]:
    """Building an index at the end is several times faster than keeping it up."""
    tables = "('title_and_url', 'listings', 'search_words')"
    if session.is_postgres:
        source = f"indexname, indexdef FROM pg_indexes WHERE tablename IN {tables} AND indexdef NOT LIKE '%UNIQUE%'"
    else:
        source = f"name, sql FROM sqlite_master WHERE type = 'index' AND tbl_name IN {tables} AND sql IS NOT NULL"
    indexes = session.run(f"SELECT {source}").all()
    for name, _ in indexes:
        session.run(f"DROP INDEX {name}")
    yield
    for _, definition in indexes:
        session.connection.exec_driver_sql(definition)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("items", type=int)
    parser.add_argument("sections", type=int)
    parser.add_argument("--article-every", type=int, default=0, metavar="N", help="give one item in N an article")
    fill(**vars(parser.parse_args()))
