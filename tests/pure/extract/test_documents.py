"""Finding a notice's files, and reading PDF and DOCX."""

import datetime as dt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.extract.article import documents
from rulecrawler.extract.article.attachments import MOST_READ, read_with_files
from rulecrawler.extract.article.documents import read_document
from tests.support.documents import pdf, word, zipped
from tests.support.reading import rule

PDF, WORD = pdf("First page\nof the plan", "Second page"), word("石棉\tremoval", cell="Lot 2")


def read(body):
    return read_document(body, budget=Budget())


def files(markup):
    page = Page("http://site.test/news/1.htm", f"<html><body><h1>Notice</h1>{markup}".encode())
    wanting = rule(item_selector="li", fetch_attachments=True)
    _, attached = read_with_files(page, dt.datetime.now(dt.UTC), wanting, "Notice", budget=Budget())
    return [(url.removeprefix("http://site.test"), name, status) for url, name, status in attached]


def test_the_text_of_all_pages_paragraphs_and_tables_is_read():
    assert read(PDF) == ("ok", None, "First page\nof the plan\nSecond page")
    assert read(WORD) == ("ok", None, "石棉 removal\nLot 2")


def test_a_chinese_word_that_a_full_line_breaks_is_whole():
    full_line = "本项目为市政道路改造工程现对该项目的施工进行公开招"
    assert read(pdf(f"公告\n{full_line}\n标。")).text == f"公告\n{full_line}标。"


@pytest.mark.parametrize(
    ("body", "status"),
    [
        pytest.param(pdf("", ""), "no_text", id="scan"),
        pytest.param(pdf("Secret", locked=True), "encrypted", id="locked PDF"),
        pytest.param(b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted", id="locked DOCX"),
        pytest.param(PDF[:60], "damaged", id="cut PDF"),
        pytest.param(WORD[:-100], "damaged", id="cut DOCX"),
        pytest.param(zipped("word/document.xml"), "damaged", id="hollow DOCX"),
        pytest.param(b"", "damaged", id="empty"),
        pytest.param(zipped("xl/workbook.xml"), "damaged", id="hollow workbook"),
        pytest.param(b"<html>Please log in", "unsupported", id="page"),
    ],
)
def test_a_file_that_gives_no_text_says_why(body, status):
    outcome = read(body)
    assert (outcome.status, bool(outcome.message), outcome.text) == (status, True, None)


def test_what_is_left_out_is_noted(monkeypatch):
    monkeypatch.setattr(documents, "MOST_PAGES", 3)
    monkeypatch.setattr(documents, "TEXT_LENGTH", 5)
    notes = "only the first 3 pages were read; 1 page held no text; the text was cut at 5 characters"
    assert read(pdf("One", "", "Three", "Four")) == ("ok", notes, "One\nT")


@settings(max_examples=60)
@given(st.sampled_from([PDF, WORD]), st.floats(0, 1), st.binary(min_size=1, max_size=20))
def test_damage_anywhere_gives_a_text_or_a_cause(body, where, noise):
    place = int(where * len(body))
    outcome = read(body[:place] + noise + body[place + len(noise) :])
    assert outcome.text if outcome.status == "ok" else outcome.message


@pytest.mark.parametrize(
    ("markup", "url"),
    [
        ('<embed src="../a.pdf#toolbar=0">', "/a.pdf"),
        ('<embed type="application/pdf" src="/get/7">', "/get/7"),
        ('<object data="/a.pdf"></object>', "/a.pdf"),
        ('<iframe src="/a.pdf"></iframe>', "/a.pdf"),
        ('<iframe src="/pdfjs/web/viewer.html?file=%2Fa.pdf"></iframe>', "/a.pdf"),
        ('<iframe src="/pdfjs/web/viewer.html?file=/get/7"></iframe>', "/get/7"),
        ('<div class="player" pdfsrc="/a.pdf"></div><a href="/a.pdf#page=2">Plan</a>', "/a.pdf"),
        ('<p>See <a href="/download.jsp?id=7">the form</a>', "/download.jsp?id=7"),
    ],
)
def test_an_embedded_file_is_an_attachment(markup, url):
    assert [(found, status) for found, _, status in files(markup)] == [(url, "waiting")]


def test_the_sites_own_files_and_other_frames_are_no_attachments():
    markup = """<nav><a href=/map.pdf>Map</a></nav> <a href=/plan.pdf>The plan</a> <iframe src=/video></iframe>
        <aside><a href=/%E8%A1%A8.xlsx></a></aside> <footer><a href=/terms.pdf>Terms</a><a href=/plan.pdf>Plan</a>"""
    assert files(markup) == [("/plan.pdf", "The plan", "waiting"), ("/%E8%A1%A8.xlsx", "表.xlsx", "waiting")]


def test_files_beyond_the_limit_are_listed_but_not_read():
    listed = files("".join(f"<p><a href=/{n}.pdf>Part {n}</a>" for n in range(MOST_READ + 2)))
    assert [status for *_, status in listed] == ["waiting"] * MOST_READ + ["too_many"] * 2
