"""`export --format xlsx`, read back with openpyxl."""

import datetime as dt
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from rulecrawler.actions.export import xlsx
from rulecrawler.actions.export.formats import write_xlsx
from rulecrawler.actions.export.table import COLUMNS, cell_parts
from rulecrawler.core.errors import RulecrawlerError
from tests.support.website import add_section, days_ago, store


def item(**values):
    usual = {"id": 1, "url": "http://site.test/1", "first_seen": "2024-03-05T10:00:00+00:00"}
    return dict.fromkeys(COLUMNS) | usual | {"fields": {}, "attachments": []} | values


def written(*records):
    file = io.BytesIO()
    write_xlsx(records, file)
    return load_workbook(file)


def rows(sheet):
    """Each row's cells, by heading."""
    headings, *others = sheet.iter_rows()
    return [{heading.value: cell for heading, cell in zip(headings, row, strict=True)} for row in others]


def test_a_workbook_has_real_dates_links_and_a_column_for_each_field(lite, tmp_path):
    store(lite, add_section(lite, "港口"), ("Dredging", 3))
    fields = json.dumps({"deadline": "2027-01-15", "number": "007"})
    lite.sql("UPDATE title_and_url SET fields = :fields, first_seen = '2030-01-01 20:00:00'", fields=fields)
    lite.env["RULECRAWLER_TIMEZONE"] = "Asia/Shanghai"
    lite.run("export", "-o", "Boss.XLSX")
    [row] = rows(load_workbook(io.BytesIO((tmp_path / "Boss.XLSX").read_bytes())).active)
    assert list(row) == [*COLUMNS, "deadline", "number"]
    assert (row["app_name"].value, row["number"].value) == ("港口", "007")
    assert row["delivery_date"].value.date() == days_ago(3)
    assert (row["deadline"].value, row["first_seen"].value) == (dt.datetime(2027, 1, 15), dt.datetime(2030, 1, 2, 4))
    assert [row["url"].hyperlink.target] == lite.column("SELECT url FROM title_and_url")


def test_a_workbook_goes_through_a_pipe(lite):
    store(lite, add_section(lite, "Port"), "Dredging")
    export = lite.start("export", "--format", "xlsx")
    [row] = rows(load_workbook(io.BytesIO(export.stdout.buffer.read())).active)
    assert (row["title"].value, export.wait()) == ("Dredging", 0)


def test_text_stays_text():
    texts = ["=1+1", "{=A1}", "+1", "@a", "#N/A", "2024-03-05", "<r><t>x</t></r>", "<r></is><f>1</f></r>", " a\nb "]
    sheet = written(*(item(title=text, url=text, fields={"=name": "=2"}) for text in texts)).active
    for row, text in zip(rows(sheet), texts, strict=True):
        assert [(row[name].value, row[name].data_type) for name in ("title", "url")] == [(text, "s")] * 2
        assert (row["=name"].data_type, row["url"].hyperlink) == ("s", None)


def test_what_excel_cannot_hold_as_a_date_or_a_link_stays_text():
    url = "http://site.test/" + "[]" * 500
    [row] = rows(written(item(url=url, delivery_date="1850-01-01", fields={"code": "2024-13-45"})).active)
    assert [row[name].value for name in ("url", "delivery_date", "code")] == [url, "1850-01-01", "2024-13-45"]


def test_a_long_text_goes_on_in_further_columns():
    text = "a" + "😀" * 40_000
    long, short = rows(written(item(text=text, fields={"buyer": "Port"}), item(text="Brief")).active)
    assert "".join(long[name].value for name in ("text", "text (2)", "text (3)")) == text
    assert (long["buyer"].value, short["text"].value, short["text (2)"].value) == ("Port", "Brief", None)


def test_rows_go_on_in_further_sheets_and_links_as_text(monkeypatch):
    monkeypatch.setattr(xlsx, "ROWS_PER_SHEET", 2)
    monkeypatch.setattr(xlsx, "MOST_LINKS", 3)
    book = written(*(item(id=n, url=f"http://site.test/{n}") for n in range(5)))
    assert book.sheetnames == ["Items", "Items 2", "Items 3"]
    links = [row["url"] for sheet in book for row in rows(sheet)]
    assert [(cell.value, bool(cell.hyperlink)) for cell in links] == [
        (f"http://site.test/{n}", n < 3) for n in range(5)
    ]


def test_too_many_columns_are_refused():
    with pytest.raises(RulecrawlerError, match="16,384 columns"):
        written(item(fields={f"f{n}": "x" for n in range(16_384)}))


def test_no_items_make_a_workbook_of_headings():
    assert list(written().active.values) == [COLUMNS]


@settings(max_examples=50)
@given(st.text("a通😀", min_size=1), st.integers(2, 9))
def test_the_parts_of_a_text_fit_and_lose_nothing(text, units):
    parts = cell_parts(text, units)
    assert "".join(parts) == text
    assert all(len(part.encode("utf-16-le")) <= 2 * units for part in parts)
