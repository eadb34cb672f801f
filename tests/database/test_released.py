"""A database of any release opens whole. The samples in released/ are never changed."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest
import sqlalchemy as sa

from rulecrawler.store.db.migrate import versions
from tests.support.postgres import find_programs
from tests.support.release import FOLDER, feed_ids, serve_boards

FORMATS = sorted({path.name[:4] for path in FOLDER.glob("*.sql")})
PUBLIC = {
    "rules": "*",
    "title_and_url": "id, app_name, info_area, title, url, delivery_date, first_seen, hidden",
    "listings": "rule_id, item_id, first_seen",
    "section_items": "item_id, rule_id, app_name, info_area, title, url, delivery_date, first_seen",
    "crawl_runs": "id, rule_id, started_at, status, message, rows_found, rows_skipped, items_new",
    "rule_health": "rule_id, app_name, info_area, health, last_ok_at",
    "rule_history": "*",
    "subscriptions": "id, enabled, target, kind, app_name, info_area, title_regex, last_sent_at, last_error",
    "articles": "item_id, status, fetched_at, text, content_hash, links",
}


@pytest.fixture(params=FORMATS)
def sample(request, empty):
    """Restores it into `empty`, with the engine's own client, and returns its file."""
    path = FOLDER / f"{request.param}.{'postgres' if empty.is_postgres else 'sqlite'}.sql"
    if empty.is_postgres:
        command = [find_programs() / "psql", "-q", "-v", "ON_ERROR_STOP=1", "-f", path, empty.url]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    else:
        with closing(sqlite3.connect(empty.engine.url.database)) as connection:
            connection.executescript(path.read_text(encoding="utf-8"))
    return path


def test_the_current_format_has_its_samples():
    assert versions()[-1] in FORMATS, "run: python -m tests.support.release"


def test_no_row_is_lost_or_changed(empty, sample):
    inspector = sa.inspect(empty.engine)
    every = {table: ", ".join(column["name"] for column in inspector.get_columns(table)) for table in PUBLIC}

    def rows():
        selects = {table: f"SELECT {PUBLIC[table].replace('*', every[table])} FROM {table}" for table in PUBLIC}
        return {table: sorted(map(repr, empty.sql(select))) for table, select in selects.items()}

    before = rows()
    empty.run("migrate")
    assert (rows(), all(before.values())) == (before, True)


def test_search_and_feed_ids_hold(empty, sample):
    empty.run("migrate")
    words = {"考试": ["考试安排"], "准考证": ["考试安排"], "breakwater": ["Harbour survey"], '"Notice 1"': []}
    assert {q: [item["title"] for item in json.loads(empty.run("search", q, "--json").stdout)] for q in words} == words
    first_line = sample.read_text(encoding="utf-8").partition("\n")[0]
    assert feed_ids(empty) == json.loads(first_line.removeprefix("-- Feed ids: "))


def test_the_next_crawl_goes_on_where_the_release_stopped(empty, sample, site):
    """Nothing is stored twice, what waited is announced, and what was announced is not."""
    hook, titles = serve_boards(empty, site, 5), empty.titles()
    empty.crawl(status=3)
    assert (empty.titles(), hook.numbers()) == (sorted([*titles, "Notice 5"]), [4, 5])
    assert empty.column("SELECT rule_id FROM rule_health WHERE health = 'broken'") == [4]
    empty.run("history", 3, "--restore", *empty.column("SELECT id FROM rule_history WHERE rule_id = 3"))
    empty.crawl("-a", "rule=3")
    assert (len(empty.titles()), empty.add_rule("http://town.test/more")) == (len(titles) + 1, 6)
