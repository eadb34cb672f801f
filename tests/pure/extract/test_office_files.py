"""Office files as a real program writes them. Those in office/ were saved by LibreOffice 7.4, from texts of our own."""

import zipfile
from io import BytesIO
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulecrawler.core.limits import Budget
from rulecrawler.extract.article.documents import FileStatus, read_document

FILES = {path.name: path.read_bytes() for path in sorted(Path(__file__).with_name("office").iterdir())}


def read(body):
    return read_document(body, budget=Budget())


def packed(members):
    with zipfile.ZipFile(data := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, body in members.items():
            archive.writestr(name, body)
    return data.getvalue()


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_read_alone_and_inside_a_zip_file(name):
    for status, _, text in map(read, (FILES[name], packed({f"all/{name}": FILES[name]}))):
        assert (status, "物理学院" in text, "geology" in text) == ("ok", True, True)


@pytest.mark.parametrize("name", ["grants.xlsx", "grants.xls", "grants.ods"])
def test_a_row_of_a_sheet_is_one_line(name):
    assert "Doctoral grant 物理学院 1200" in [" ".join(line.split()) for line in read(FILES[name]).text.splitlines()]


def test_a_members_name_in_gbk_is_read():
    body = packed({"abcd.xlsx": FILES["grants.xlsx"]}).replace(b"abcd.xlsx", "名单.xlsx".encode("gbk"))
    assert read(body).text.startswith("名单.xlsx")


def test_a_bomb_and_a_zip_file_in_a_zip_file_are_refused():
    assert read(packed({"big.doc": bytes(101_000_000)})).status == "too_large"
    assert "geology" not in (read(packed({"inner.zip": packed(FILES)})).text or "")


@settings(max_examples=60)
@given(st.sampled_from(["grants.doc", "grants.odt", "grants.docx"]), st.integers(8, 4000), st.binary(max_size=8))
def test_a_damaged_file_gets_a_status(name, place, noise):
    assert read(FILES[name][:place] + noise + FILES[name][place + 8 :]).status in set(FileStatus)
