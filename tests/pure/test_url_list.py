"""The file of `add --from`."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulecrawler.actions.url_list import read_url_list

A, B = "http://a.test/list?ids=1,2;x=3", "https://b.test/通知/"
ENCODINGS = [("utf-8", b""), ("utf-8", codecs.BOM_UTF8), ("utf-16-le", codecs.BOM_UTF16_LE)]


def urls(text):
    return [line.url for line in read_url_list(text.encode()) if line.url]


@given(
    wanted=st.lists(st.from_regex(r"https?://[a-z]{1,5}\.test/[a-z0-9/?=&%#通知-]{0,12}", fullmatch=True), max_size=5),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    pad=st.sampled_from(["", " ", "\t", "\u3000", "\xa0", "\u200b"]),
    between=st.lists(st.sampled_from(["", "  ", "# http://off.test/"]), max_size=2),
    last=st.booleans(),
    encoding=st.sampled_from(ENCODINGS),
)
def test_however_it_is_saved_it_reads_like_a_clean_file(wanted, end, pad, between, last, encoding):
    text = end.join(line for url in wanted for line in (*between, pad + url + pad)) + end * last
    assert [line.url for line in read_url_list(encoding[1] + text.encode(encoding[0]))] == wanted


@given(
    st.binary(max_size=60) | st.text("htp:/s,;\"'<>#\n\r\0 a.", max_size=60).map(lambda t: f"url,http://{t}".encode())
)
def test_any_bytes_give_lines_with_an_address_or_without(data):
    for line in read_url_list(data):
        assert line.url is None or (line.url.lower().startswith("http") and not line.fault)


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f'"{A}"\n"{B}"\n',
        f"- <{A}>\n- [Notices]({B})",
        f"{A}  # tenders\n{B}\tNotices",
        f'name,url\nTown,"{A}"\nSchool,{B}\n',
        f'url;name\n"{A}";Town\n{B};School\n;\n',
    ],
)
def test_lists_and_spreadsheets(text):
    assert urls(text) == [A, B]


def test_a_line_that_cannot_be_used_is_named():
    lines = read_url_list(f"My boards\n\nwww.a.test/news\n{A} {B}\n{B}".encode())
    assert [(line.number, line.url, line.fault) for line in lines] == [
        (1, None, None),
        (3, None, "an address must start with http:// or https://"),
        (4, None, "it holds several URLs; give each a line of its own"),
        (5, B, None),
    ]
