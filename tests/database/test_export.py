"""`rulecrawler export`."""

import csv
import io
import json
from xml.etree import ElementTree

from rulecrawler.actions.export.table import COLUMNS
from tests.support.website import add_article, add_section, days_ago, store


def titles(app, *options):
    return [json.loads(line)["title"] for line in app.run("export", "--format", "jsonl", *options).stdout.splitlines()]


def test_the_three_formats_hold_the_same(app, tmp_path):
    title, text = 'a,"b"; <c> & ]]> 通知\u2028😀', "line one\nline two"
    item, hidden = store(app, add_section(app, "大学", "教务处"), (title + "\x01\uffff", 3), "hidden")
    add_article(app, item, text)
    app.sql("UPDATE title_and_url SET hidden = (id = :id), url = 'http://ann:pw@b.test/?a=1&b'", id=hidden)
    for name in ("x.csv", "x.jsonl", "x.xml"):
        app.run("export", "-o", name)
    data = (tmp_path / "x.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    (from_csv,) = csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    (from_json,) = map(json.loads, (tmp_path / "x.jsonl").read_text().splitlines())
    (from_xml,) = ({field.tag: field.text for field in one} for one in ElementTree.parse(tmp_path / "x.xml").getroot())
    assert (from_json.pop("fields"), from_json.pop("attachments")) == ({}, [])
    assert (from_json.pop("html"), from_json.pop("summary")) == (None, None)
    assert from_csv == from_xml == from_json | {"id": str(item)}
    seen = from_json["first_seen"]
    wanted = [item, "大学", "教务处", title, "http://b.test/?a=1&b", str(days_ago(3)), seen, text]
    assert (list(from_json.items()), seen[-6:]) == (list(zip(COLUMNS, wanted, strict=True)), "+00:00")


def test_fields_and_attachments_follow_the_other_columns(app):
    tender, _ = store(app, add_section(app, "Port"), ("Dredging", 1), ("Plain", 2))
    fields = {"deadline": "2027-01-15", 'a "<b>"': "=1+1", "url": "its own", "buyer": None}
    app.sql("UPDATE title_and_url SET fields = :fields WHERE id = :id", fields=json.dumps(fields), id=tender)
    file = {"url": "http://b.test/1.pdf?a&b", "name": "Plan", "status": "ok"}
    app.insert("attachments", item_id=tender, **file)

    first = json.loads(app.run("export", "--format", "jsonl").stdout.splitlines()[0])
    assert (first["fields"], first["attachments"]) == (fields, [file])
    first, _ = ElementTree.fromstring(app.run("export", "--format", "xml").stdout)
    assert {field.get("name"): field.text for field in first.find("fields")} == fields
    assert [one.attrib for one in first.find("attachments")] == [file]
    assert [row[len(COLUMNS) :] for row in csv.reader(io.StringIO(app.run("export").stdout))] == [
        ["deadline", 'a "<b>"', "fields.url", "buyer", "attachments"],
        ["2027-01-15", "'=1+1", "its own", "", "Plan <http://b.test/1.pdf?a&b>"],
        [""] * 5,
    ]


def test_no_cell_is_a_formula_or_too_long_for_excel(lite):
    (item,) = store(lite, add_section(lite, "@site", "-1"), "=1+1")
    add_article(lite, item, "+" + "😀" * 20_000)
    _, row = csv.reader(io.StringIO(lite.run("export").stdout))
    assert (row[1:4], row[7][:2], row[7][-1]) == (["'@site", "'-1", "'=1+1"], "'+", "…")
    assert 32_760 < len(row[7].encode("utf-16-le")) / 2 <= 32_767


def test_filters(app):
    store(app, add_section(app, "A", "x"), ("a new", 1), ("both", 5), ("a old", 9))
    store(app, add_section(app, "B", "y"), "b undated", ("both", 5), *[(f"b {n}", 20) for n in range(1200)])
    assert len(set(titles(app))) == len(titles(app)) == 1204
    assert titles(app, "--app", "A") == titles(app, "--area", "x") == ["a new", "both", "a old"]
    assert titles(app, "--since", days_ago(5)) == ["a new", "both", "b undated"]
    assert titles(app, "--since", days_ago(9), "--until", days_ago(5)) == ["both", "a old"]
    assert json.loads(app.run("export", "--format", "jsonl", "--app", "B", "-q", "both").stdout)["info_area"] == "y"
    assert len(titles(app, "-q", "b")) == 1201


def test_mistakes_are_named_and_harm_no_file(lite, tmp_path):
    (tmp_path / "kept.csv").write_text("earlier")
    assert "no site 'Nowhere'" in lite.run("export", "--app", "Nowhere", "-o", "kept.csv", status=1).stderr
    assert (tmp_path / "kept.csv").read_text() == "earlier"
    assert "no/x.csv: No such file" in lite.run("export", "-o", "no/x.csv", status=1).stderr
    assert "later than" in lite.run("export", "--since", "2024-02-01", "--until", "2024-01-01", status=2).stderr
    assert "--since" in lite.run("export", "--since", "May", status=2).stderr
    assert len(ElementTree.fromstring(lite.run("export", "--format", "xml").stdout)) == 0


def test_a_reader_that_leaves_early_is_no_error(lite):
    store(lite, add_section(lite, "A"), *[f"item {n}" for n in range(3000)])
    export = lite.start("export")
    export.stdout.readline()
    export.stdout.close()
    assert (export.stderr.read(), export.wait()) == ("", 0)
