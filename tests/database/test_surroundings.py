"""Databases in awkward places: a folder that can't be written, a file that is replaced, a server that won't do."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psycopg2
import pytest

from rulecrawler.store.db.connection import DatabaseError, SqliteFile
from rulecrawler.store.db.migrate import open_database
from rulecrawler.store.items.items import look_up
from tests.support.website import add_section, store

# Root may write anywhere, unless it gives that right up.
AS_ANYONE = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []


def run_without_the_folder(app, *args):
    command = [*AS_ANYONE, sys.executable, "-m", "rulecrawler", *args]
    app.folder.chmod(0o555)
    try:
        return subprocess.run(command, env=app.env, capture_output=True, text=True, input="DELETE FROM rules")
    finally:
        app.folder.chmod(0o755)


def count_rules(database):
    with database.reading() as session:
        return session.value("SELECT count(*) FROM rules")


def test_a_folder_that_may_not_be_written_can_be_searched_and_is_named_on_a_write(lite):
    store(lite, add_section(lite, "Town"), "Council meeting")
    assert "Council meeting" in run_without_the_folder(lite, "search", "council").stdout
    refused = run_without_the_folder(lite, "sql")
    assert (refused.returncode, f"its folder {lite.folder} may not be written" in refused.stderr) == (1, True)


def test_such_a_reader_sees_what_a_running_writer_has_committed(lite):
    with open_database(lite.url) as database, database.connect() as held_open:
        with held_open.transaction(writes=False):
            held_open.run("SELECT 1 FROM rules").all()
        store(lite, add_section(lite, "Town"), "Council meeting")
        assert "Council meeting" in run_without_the_folder(lite, "search", "council").stdout


def test_a_reader_without_locks_notices_a_write_and_sees_it_next_time(lite, monkeypatch):
    monkeypatch.setattr(SqliteFile, "is_unlockable", True)
    with open_database(lite.url) as database:
        with pytest.raises(DatabaseError, match="changed while it was read"), database.reading():
            lite.add_rule("http://site.test/", notes="x" * 100_000)
        assert count_rules(database) == 1


@pytest.mark.parametrize("replace", [shutil.copy, shutil.move])
def test_a_replaced_file_is_noticed(lite, sqlite_template, tmp_path, replace):
    with open_database(lite.url) as database:
        assert count_rules(database) == 0
        lite.add_rule("http://site.test/")
        assert count_rules(database) == 1
        replace(shutil.copy(sqlite_template, tmp_path / "backup.db"), Path(database.name))
        assert count_rules(database) == 0


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(DatabaseError, match="nowhere does not exist"):
        open_database(f"sqlite:///{tmp_path}/nowhere/x.db")


def test_an_old_sqlite_is_refused(lite, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(DatabaseError, match=r"3\.35 or later is needed"):
        open_database(lite.url)


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_postgres_that_is_not_utf_8_is_refused(postgres, encoding):
    with closing(psycopg2.connect(postgres.url())) as connection:
        connection.autocommit = True
        connection.cursor().execute(f"CREATE DATABASE in_{encoding} ENCODING '{encoding}' TEMPLATE template0")
    with pytest.raises(DatabaseError, match=f"has the encoding {encoding}, and UTF-8 is needed"):
        open_database(postgres.url(f"in_{encoding.lower()}"))


def test_known_items_are_looked_up_without_a_scan_where_postgres_has_no_statistics(pg):
    pg.run("migrate")
    pg.sql("ALTER TABLE title_and_url SET (autovacuum_enabled = false)")
    pg.sql(
        """INSERT INTO title_and_url (app_name, title, url, identity)
           SELECT 'Site', 'Notice ' || n, 'http://site.test/' || n, md5(CAST(n AS text))
           FROM generate_series(1, 15000) n"""
    )
    with open_database(pg.url) as database, database.reading() as session:
        identity = session.value("SELECT md5('7')")
        assert look_up(session, [(identity, None)])[0].title == "Notice 7"
        rows_read = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'title_and_url'"
        assert session.value(rows_read) < 10
