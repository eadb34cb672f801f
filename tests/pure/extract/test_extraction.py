"""Areas, rows, fields and encodings."""

import datetime as dt
import html
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulecrawler.core import limits
from rulecrawler.core.page import Page
from rulecrawler.core.text.clean import clean
from rulecrawler.extract import extract
from tests.support.reading import LIST, NOW, failure, links, read, rule, titles

ROWS = "<li.*?</li>"


def test_the_area_lies_between_the_first_markers():
    page = "END<li><a href=0>No</a>BEGIN<li><a href=1>Yes</a>END<li><a href=2>No</a>BEGIN END"
    assert titles(page, area_begin="BEGIN", area_end="END") == ["Yes"]
    assert titles(page, area_begin="BEGIN") == ["Yes", "No"]
    assert titles(page[3:], area_end="BEGIN") == ["No"]


def test_a_marker_matches_either_kind_of_line_end():
    assert titles("<ul>\r\n<li><a href=1>A</a>", area_begin="<ul>\n") == ["A"]


@pytest.mark.parametrize("column", ["area_begin", "area_end"])
def test_a_missing_marker_is_named(column):
    error = failure("<li><a href=1>A</a>", **{column: "<ul>"})
    assert (error.status, str(error)) == ("area_not_found", f"{column} '<ul>' is not in the page (200, 19 B)")


@pytest.mark.parametrize(
    ("row", "regex", "title"),
    [
        ("<a href=1><u>[2012-03-04]Exam dates</u></a>", "><u>.*?</a>", "Exam dates"),
        ("<a href=1>[Only this]</a>", ">[^<>]+</a>", "[Only this]"),
        ('<a href=1 title="a > b" target=_blank>Exam</a>', "title=.*?</a>", "Exam"),
        ('<a href=1 title="Full title">Fu</a>', 'title=".*?"', "Full title"),
        ("<a href=1>Exam</a>", ">[^<>]+<", "Exam"),
        ("<a href=1>[Draft] Exam</a>", "1>(.*?)</a>", "[Draft] Exam"),
        ("<a href=1>First</a><a href=1>Last</a><a href=1> </a>", "1>(.*?)</a>", "Last"),
        ("<a href=1><b>&lt;5 t</b> <6 m &amp;amp;</a>", "1>(.*?)</a>", "<5 t <6 m &amp;"),
        ("<a href=1>A<br>B<script>x('<b>')</script><!-- c --></a>", "1>(.*?)</a>", "A B"),
    ],
)
def test_titles_by_regex(row, regex, title):
    assert titles(f"<li>{row}</li>", item_regex=ROWS, title_regex=regex) == [title]


@pytest.mark.parametrize(
    ("source", "path"),
    [('href="title/7.htm" target=_blank', "title/7.htm"), ('href=\\"7.htm\\"', "7.htm"), ("href=7.htm", "7.htm")],
)
def test_a_whole_match_gives_the_value_of_the_attribute(source, path):
    found = links(f"<li><a {source}>A</a></li>", item_regex=ROWS, url_regex="href=.*?>")
    assert found == [f"http://site.test/news/{path}"]


def test_groups_and_whole_match():
    page = "<li><a href=1>Exam</a><span>(2012-03-04)</span></li>"
    assert titles(page, item_regex=ROWS, title_regex=r">\w+</(a|A)>") == ["a"]
    assert titles(page, item_regex=ROWS, title_regex=r">\w+</(a|A)>", whole_match=True) == ["Exam"]
    assert titles(page, item_regex=ROWS, title_regex=r">(\w+)</(a|A)>") == ["Exam"]
    for regex in ("<span>.*?</span>", r"(19|20)\d\d-\d\d-\d\d"):
        assert read(page, item_regex=ROWS, date_regex=regex).items[0].date == dt.date(2012, 3, 4)


@pytest.mark.parametrize("rows", [{"item_regex": ROWS}, {}])
def test_remove_regex(rows):
    assert titles("<li><a href=0>Tag</a><a href=1>A</a></li>", remove_regex="<a href=.?0.*?</a>", **rows) == ["A"]


def test_a_row_that_lost_a_part_can_still_look_outside_itself():
    page = "<h3>2024-03-05</h3><ul><li><a href=1>A<em>new</em></a></ul>"
    [item] = read(page, remove_regex="<em>.*?</em>", date_selector="xpath:preceding::h3[1]").items
    assert (item.title, item.date) == ("A", dt.date(2024, 3, 5))


def test_a_regex_splits_what_the_selector_gave():
    page = "<a href=0>No</a><td><p class=x><a href=1>A</a><br><a href=2>B</a></p>"
    assert titles(page, item_selector="p.x", item_regex="<a.*?</a>") == ["A", "B"]
    script = "<script>w('<a href=1>A</a>')</script>"
    assert titles(script, item_selector="script::text", item_regex="<a.*?</a>") == ["A"]


def test_a_regex_reads_what_the_selector_gave():
    page = "<li><a onclick=\"open('v?a=1&amp;amp;b')\">No. 12: &lt;Exam&gt;</a>"
    columns = {
        "title_selector": "a",
        "title_regex": ": (.*)",
        "url_selector": "a::attr(onclick)",
        "url_regex": "'(.*)'",
    }
    assert read(page, **columns).items[0][:2] == ("<Exam>", "http://site.test/news/v?a=1&amp;b")


@pytest.mark.parametrize(
    "selector",
    ["#t > tbody > tr", "#t > tr", "#t tr, .row", "xpath://table/tr", "xpath://table[tr]/tbody/tr", "tr:contains(Row)"],
)
def test_tbody_or_not(selector):
    page = "<table id=t><tr class=row><td><a href=1>Row 1</a><tr><td><a href=2>Row 2</a></table>"
    assert titles(page, item_selector=selector) == ["Row 1", "Row 2"]


@pytest.mark.parametrize(
    "columns", [{"item_regex": "<tr>.*?</tr>"}, {"item_selector": "tr", "area_begin": "<table", "area_end": "</table>"}]
)
def test_rows_survive_being_cut_out_of_their_table(columns):
    page = "<table id=t><tr><td><a href=1>Link</a></td><td>Title</td></tr></table>"
    assert titles(page, title_selector="td:nth-child(2)", **columns) == ["Title"]
    assert titles(page, title_selector="xpath:td[2]", **columns) == ["Title"]


@pytest.mark.parametrize("selector", ["li", "xpath://li"])
@pytest.mark.parametrize(
    "page",
    [
        "<html><body></body></html><li><a href=1>A</a><li><a href=2>B</a>",
        "<li><div><a href=1>A</a><li><font><a href=2>B</a>",
        "<li><a href=1><table><tr><td>A</table></a><li><a href=2><h3><p>B</p></h3></a>",
        "<?xml version='1.0'?><html xmlns='x'><li><a href=1>A</a></li><li><a href=2>B</a></li></html>",
        "<!-- <li><a href=0>Gone</a> --><li @click=x a\x01='\x02'><o:p><a href=1>A</a></o:p><li><a href=2>B\0</a>",
        "<div>" * 3000 + "<li><a href=1>A</a><li><a href=2>B</a>",
    ],
    ids=range(6),
)
def test_the_tree_is_a_browsers(page, selector):
    assert titles(page, item_selector=selector) == ["A", "B"]


def test_selectors_are_relative_to_the_row():
    page = "<div><b>Out</b><dl><dt><a href=1>A</a> <b>In</b></dt><dd>Next</dd></dl></div>"
    for selector, title in {
        "b": ["In"],
        "div b": [],
        "a::text": ["A"],
        "dt + dd": ["Next"],
        "xpath:ancestor::div/b": ["Out"],
        "xpath:concat(a, '-', b)": ["A-In"],
        "xpath:count(*)": ["2"],
    }.items():
        assert titles(page, item_selector="dt", title_selector=selector) == title


def test_an_element_gives_its_href_or_src():
    page = "<li><a href=1>A</a><img src=2><b>3</b>"
    assert [links(page, url_selector=s) for s in ("img", "b")] == [["http://site.test/news/2"], []]


def test_the_default_is_the_first_link_with_text():
    page = """<li><a href=0><img></a><a name=x>No</a><a href=1 title="Read more">Road<br>closed</a><a href=9>No</a>
        <li><a href=2 title="Budget hearing moved">Budget hea…</a><li><a href=3 title="Other">Cut...</a>"""
    assert titles(page) == ["Road closed", "Budget hearing moved", "Cut..."]
    assert titles("<a href=1><h3>A</h3><p>B</p></a>", item_selector="a") == ["A B"]


def test_bad_rows_are_counted_and_cost_no_other():
    long = "x" * 10_000
    page = f"<li>Text<li><a href=#>A</a><li><a href=1>\u3000</a><li><a href={long}>B</a><li><a href={long * 7}>C</a>"
    found = read(page)
    assert (found.rows_found, [item.title for item in found.items]) == (5, ["B"])
    assert [row.number for row in found.skipped] == [1, 2, 3, 5]


def test_filters_look_at_title_and_link():
    page = "<li><a href=1>Tender</a><li><a href=2>Picnic</a><li><a href=tender/3>Roof</a><li><a href=4.pdf>Tender</a>"
    assert titles(page, include_regex="(?i)tender", exclude_regex=r"\.pdf$") == ["Tender", "Roof"]


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\x85")).filter(clean))
def test_any_title_survives_both_ways_of_reading(text):
    page = f"<ul><li><a href=1>{html.escape(text)}</a></li></ul>"
    assert titles(page) == titles(page, item_regex=ROWS, title_regex="1>(.*)</a>") == [clean(text)]


def test_cleaning():
    assert clean("\u3000a\x08\x1d\u200bb \xa0\r\n\tc\ud800\ufeff ") == "ab c"


def test_css_gives_the_same_rows_as_xpath_on_tag_soup():
    rng = random.Random(7)
    pieces = "<ul>|</ul>|<li>|<li class=n>|</li>|<div>|</div>|<b>|<table>|<td>|</table>|text".split("|")
    for _ in range(100):
        page = "".join(
            rng.choice([*pieces, f"<a href={n}>T{n}</a>"] + [f"<a href={n}>T{n}</a>"] * 3) for n in range(40)
        )
        for selector in ("ul > li", "div li.n", "li:nth-child(2), td"):
            assert titles(page, item_selector=selector) == titles(page, item_selector=selector, date_selector="xpath:i")


JSON = {"item_selector": "json:data", "title_selector": "json:t", "url_selector": "json:id", "prefix": "/p/"}


def test_json():
    page = '\ufeffcb({"data": [{"t": "<em>A</em>\\u0000\\ud800 &amp; B", "id": 9007199254740993}, {"t": null}, 3]});'
    found = read(page, area_begin="cb(", **JSON)
    assert [item[:2] for item in found.items] == [("A & B", "http://site.test/p/9007199254740993")]
    assert len(found.skipped) == 2


def test_json_that_holds_html():
    page = '{"html": "<li><a href=\\"1\\">A</a></li><li><a href=2>B</a></li>"}'
    assert titles(page, item_selector="json:html", item_regex=ROWS) == ["A", "B"]


def test_json_cut_into_rows_by_a_regex():
    columns = JSON | {"item_selector": None, "item_regex": r"\{.*?\}"}
    assert titles('add({"t": "A", "id": 1}); add({"t": "B", "id": 2})', **columns) == ["A", "B"]


def test_a_page_that_is_no_longer_json():
    error = failure("<html>Down for maintenance", **JSON)
    assert (error.status, "not JSON" in str(error)) == ("no_items", True)


RSS = """<?xml version="1.0" encoding="utf-8"?><rss xmlns:dc="urn:dc"><channel><title>Feed</title>
    <item><title><![CDATA[<b>Fish</b> & chips]]></title><link>/a?x=1&y=2</link><dc:date>2024-03-05</dc:date></item>
    <item><title>R&amp;D&nbsp;&lt;5&gt;\x08</title><link> /b </link><pubDate>5 Mar 2024</pubDate></item>
    </channel></rss>"""


@pytest.mark.parametrize(
    "columns",
    [
        {"item_selector": "item"},
        {"item_selector": "xpath:/rss/channel/item", "title_selector": "title", "url_selector": "link"},
        {"item_selector": "item", "area_begin": "<channel>", "area_end": "</channel>"},
        {"item_regex": "<item>.*?</item>", "url_selector": "link"},
    ],
)
def test_feeds(columns):
    day = dt.date(2024, 3, 5)
    assert [item[:3] for item in read(RSS, date_selector="date, pubDate", **columns).items] == [
        ("Fish & chips", "http://site.test/a?x=1&y=2", day),
        ("R&D <5>", "http://site.test/b", day),
    ]


def test_html_inside_xml():
    page = "<records><record><![CDATA[<li><a href=1>A</a></li>]]></record></records>"
    assert titles(page, item_regex=ROWS) == titles(page, item_selector="record", item_regex=ROWS) == ["A"]


def test_xml_entities_are_never_loaded(tmp_path):
    (tmp_path / "secret").write_text("SECRET")
    page = f'<!DOCTYPE rss [<!ENTITY e SYSTEM "file://{tmp_path}/secret">]><rss><item><title>&e;</title><link>1</link></item></rss>'
    assert titles(page, item_selector="item") == ["&e;"]


@pytest.mark.parametrize(
    ("head", "codec", "content_type", "encoding"),
    [
        ("<meta charset=gb2312>", "gb18030", "text/html", None),
        ("<meta charset=big5>", "gb18030", "text/html; charset=gbk", None),
        ("<meta charset=big5>", "gb18030", "text/html; charset=utf-8", "GB2312"),
        ("\ufeff<meta charset=gbk>", "utf-8", "text/html; charset=gbk", None),
        ("\ufeff", "utf-16-le", "application/octet-stream", None),
        ("\0\x01", "utf-8", "application/pdf", None),
    ],
)
def test_encodings(head, codec, content_type, encoding):
    body = f"{head}<li><a href=1>𠮷喆园停水通知</a>".encode(codec)
    assert titles(body, headers={"content-type": content_type}, encoding=encoding) == ["𠮷喆园停水通知"]


@pytest.mark.parametrize(
    ("body", "kind"), [(b"%PDF-1.4\n", "PDF"), (random.Random(1).randbytes(2000), "binary")], ids=[1, 2]
)
def test_text_is_judged_by_the_bytes(body, kind):
    error = failure(body, headers={"content-type": "text/html"})
    assert (error.status, kind in str(error)) == ("not_text", True)


@pytest.mark.parametrize(
    ("page", "columns", "word"),
    [
        ("<li></li>" * (limits.ROWS_PER_PAGE + 1), {}, "rows"),
        ("<li></li>" * (limits.ROWS_PER_PAGE + 1), {"item_regex": ROWS}, "rows"),
        ("<div>" * (limits.NESTING + 1), {}, "nested"),
        ("[" * 5000, JSON, "nested"),
        ("<rss>" + "<item>" * 5000, {}, "nested"),
    ],
    ids=range(5),
)
def test_limits(page, columns, word):
    error = failure(page, **columns)
    assert (error.status, word in str(error)) == ("too_large", True)


def test_the_next_link_is_looked_up_in_the_whole_page_and_takes_no_prefix():
    page = "<ul><li><a href=1>A</a></ul><a class=next href='?p=2'>Next</a><a class=js href='javascript:go()'>2</a>"
    columns = {"area_end": "</ul>", "prefix": "http://h/"}
    assert read(page, next_page_selector="a.next", **columns).next_url == "http://site.test/news/list.html?p=2"
    assert read(page, next_page_selector="a.js", **columns).next_url is None
    assert read('{"data": [], "next": "/2"}', next_page_selector="json:next", **JSON).next_url == "http://site.test/2"


def test_an_area_or_rows_that_are_as_before_are_not_read_again():
    def again(before, after, now=NOW):
        area = rule(area_begin="<ul>", area_end="</ul>")
        known = extract(area, Page(LIST, before.encode()), NOW).source_digest
        return extract(area, Page(LIST, after.encode()), now, known=known).same_source

    page = "visit 1<ul>3 today<li><a href=1>A</a></li></ul>"
    assert again(page, page.replace("visit 1", "visit 2"))
    assert again(page, page.replace("3 today", "4 today"))
    assert not again(page, page.replace(">A<", ">B<"))
    assert not again(page, f"<base href=/other/>{page}")
    assert not again(page, page, NOW + dt.timedelta(1))
