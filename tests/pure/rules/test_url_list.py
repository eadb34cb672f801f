"""The file of `add --from`."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulecrawler.actions.add.url_list import read_url_list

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


def named(text):
    return [(line.url, line.app_name, line.info_area) for line in read_url_list(text.encode()) if line.url]


C, D = "http://c.test/news/", "http://d.test/jobs.html"


@pytest.mark.parametrize(
    "text",
    [
        f"Town,Notices,{C}\n物理学院,招聘,{D}",
        f"{C},Town,Notices\n{D},物理学院,招聘",
        f"1\tTown\tNotices\t{C}\t2024-03-05\n2\t物理学院\t招聘\t{D}\t2024-03-06",
        f"#,Remark,Section,URL,Site\n1,ask Ann,Notices,{C},Town\n2,,招聘,{D},物理学院",
        f"序号;联系人姓名;网站名称;栏目名称;网址\n1;Ann;Town;Notices;{C}\n2;Bo;物理学院;招聘;{D}",
        f"Our boards,,\n,,\nDepartment,Name,Link\nTown,Notices,{C}\n物理学院,招聘,{D}",
        f'app_name,info_area,notes,crawl_url\nTown,Notices,"two\nlines",{C}\n物理学院,招聘,12" wide,{D}',
        f'site, section, url\n"Town", "Notices", "{C}"\n物理学院, 招聘, {D}',
    ],
)
def test_a_spreadsheet_names_the_site_and_the_section(text):
    assert named(text) == [(C, "Town", "Notices"), (D, "物理学院", "招聘")]


def test_only_columns_of_names_give_names():
    assert named(f"url,remark\n{C},ask Ann") == [(C, None, None)]
    assert named(f"{C}  # ask Ann\n{D}\t# later") == [(C, None, None), (D, None, None)]
    assert named(f"url,section\n{C},Notices") == [(C, None, "Notices")]
    assert named("http://c.test/list,news.html") == [("http://c.test/list,news.html", None, None)]


def test_a_merged_cell_names_the_rows_of_its_own_site():
    rows = named(f"Site,Section,URL\nTown,Notices,{C}\n,Jobs,{C}jobs\n,Tenders,{D}")
    assert [site for _, site, _ in rows] == ["Town", "Town", None]


def test_a_stray_quotation_mark_swallows_no_address():
    assert urls(f'site,url\n"Town,{C}\nSchool",{D}') == [C, D]


def test_a_tab_in_one_name_does_not_make_it_the_delimiter():
    text = "url,site\nhttp://a.test/,Town\thall\nhttp://b.test/,Port\n"
    named = [(line.url, line.app_name) for line in read_url_list(text.encode())]
    assert named == [("http://a.test/", "Town hall"), ("http://b.test/", "Port")]
