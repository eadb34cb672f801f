import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulecrawler.store.db.script import statements
from tests.support.postgres import find_programs
from tests.support.product import ROOT

INSERT = "INSERT INTO rules (app_name, crawl_url, notes) VALUES ('{}', 'http://site.test/', '{}');"


def test_the_seed_loads_twice_without_harm(empty):
    for _ in range(2):
        empty.run("sql", ROOT / "rules_seed.sql")
    assert empty.column("SELECT count(*) FROM rules") == [3]


def test_the_seed_loads_with_psql(pg):
    command = [find_programs() / "psql", "-X", "-v", "ON_ERROR_STOP=1", "-f", ROOT / "rules_seed.sql", pg.url]
    for _ in range(2):
        subprocess.run(command, check=True, capture_output=True)
    assert pg.column("SELECT app_name FROM rules ORDER BY id") == ["Example Town", "示例大学", "Example Port"]


def test_a_file_as_windows_saves_it(app, tmp_path):
    script = "-- it's; a comment\n\nBEGIN;\n" + INSERT.format("大学", "100% :x ?;\n\\") + "\nCOMMIT;\n\n"
    (tmp_path / "rules.sql").write_text(script, "utf-8-sig", newline="\r\n")
    assert app.run("sql", "rules.sql").stdout == "INSERT: 1 row\n"
    rows = json.loads(app.run("sql", "--json", stdin="SELECT app_name, notes FROM rules").stdout)
    assert rows == [{"app_name": "大学", "notes": "100% :x ?;\n\\"}]


@pytest.mark.parametrize("wrong", ["UPDATE rules SET nonsense = 'SECRET';", "UPDATE rules SET notes = 'SECRET"])
def test_an_error_names_the_statement_and_changes_nothing(app, wrong):
    script = f"CREATE TABLE extra (a TEXT);\n{INSERT.format('A', '')}\nCOMMIT;\n\n-- next\n{wrong}"
    error = app.run("sql", stdin=script, status=1).stderr
    assert ("statement 4, line 6 (UPDATE rules SET" in error, "SECRET" in error) == (True, False)
    app.run("sql", stdin="CREATE TABLE extra (a TEXT)")
    assert app.sql("SELECT * FROM rules") == []


def test_a_file_in_another_encoding_is_refused(lite, tmp_path):
    (tmp_path / "rules.sql").write_text("\n" + INSERT.format("大学", ""), "gbk")
    assert "line 2: this is not UTF-8" in lite.run("sql", "rules.sql", status=1).stderr


def test_bodies_of_triggers_and_functions_stay_whole(app):
    body = INSERT.format("A", "")
    trigger = f"CREATE TRIGGER t AFTER DELETE ON listings BEGIN {body} END; {body}"
    app.run("sql", stdin=f"DO $x$ BEGIN {body} END $x$;" if app.is_postgres else trigger)
    assert app.column("SELECT count(*) FROM rules") == [1]


@given(st.lists(st.text("a;'\"-/*$\\\n"), max_size=4), st.booleans())
def test_no_text_in_quotes_ends_a_statement(texts, is_postgres):
    written = ["SELECT '" + text.replace("'", "''") + "';" for text in texts]
    assert [statement for _, statement in statements(" /* ; */ -- ';\n".join(written), is_postgres)] == written


def test_one_long_insert_is_one_statement(lite):
    rows = ",\n".join(f"('城市 {n}', 'http://site.test/{n};')" for n in range(20_000))
    done = lite.run("sql", stdin=f"INSERT INTO rules (app_name, crawl_url) VALUES {rows};")
    assert done.stdout == "INSERT: 20,000 rows\n"


def test_json_is_valid_in_a_terminal_that_has_only_ascii(lite):
    lite.env["PYTHONIOENCODING"] = "ascii"
    done = lite.finish(lite.start("sql", "--json"), stdin="SELECT char(235) AS letter")
    assert "ë" in str(json.loads(done.stdout))
