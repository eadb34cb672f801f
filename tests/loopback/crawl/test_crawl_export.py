"""`crawl -o`, and what a crawl says about its files."""

import csv
import json

import pytest

from tests.support.web import board


@pytest.fixture
def town(lite, site):
    site["/list"] = board(2, 1)
    lite.add_rule(site.url())
    return lite


@pytest.mark.parametrize("name", ["file/new.jsonl", "folder.csv"])
def test_a_file_that_cannot_be_written_stops_the_crawl_before_any_item_is_used_up(town, site, tmp_path, name):
    (tmp_path / "file").touch()
    (tmp_path / "folder.csv").mkdir()
    (tmp_path / "kept.csv").write_text("earlier")
    done = town.crawl("--quiet", "-O", tmp_path / "kept.csv", "-O", tmp_path / name, status=1)
    assert f"{name} can't be written" in done.stderr
    assert (site.log, (tmp_path / "kept.csv").read_text()) == ([], "earlier")
    town.crawl("-o", tmp_path / "made" / "new.jsonl")
    assert len((tmp_path / "made" / "new.jsonl").read_text().splitlines()) == 2


def test_an_export_to_an_unknown_kind_of_storage_stops_the_crawl(town, site):
    assert "nothing was crawled" in town.crawl("-o", "nosuch://place/new.jsonl", status=1).stderr
    assert site.log == []


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_a_full_disk_is_no_success(town, kind):
    error = town.crawl("--quiet", "-o", f"/dev/full:{kind}", status=1).stderr
    assert ("could not be exported" in error, "No space left" in error) == (True, True)


def test_fields_are_exported_and_an_earlier_file_keeps_its_columns(town, tmp_path):
    town.sql("UPDATE rules SET fields = :fields", fields='{"day": "i"}')
    (tmp_path / "old.csv").write_text('"id","title"\r\n', "utf-8-sig")
    names = "old.csv", "new.csv", "new.jsonl"
    town.crawl(*(f"--output={tmp_path / name}" for name in names))
    old, new, lines = ((tmp_path / name).read_text("utf-8-sig").splitlines() for name in names)
    assert [row[1:] for row in csv.reader(old)] == [["title"], ["Notice 2"], ["Notice 1"]]
    assert json.loads(next(csv.DictReader(new))["fields"]) == json.loads(lines[0])["fields"] == {"day": "2024-03-03"}


def test_the_summary_names_the_database(town):
    assert f"Database: {town.folder}/lite.db\n" in town.crawl().stdout
    assert town.crawl("--quiet").stdout == ""
