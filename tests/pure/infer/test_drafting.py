"""Writing a rule for a page that has none."""

import datetime as dt
import json
import random

import pytest

from rulecrawler.core import limits
from tests.support.drafting import draft, drafts, entries_read, expressions
from tests.support.layouts import (
    LAYOUTS,
    LINK,
    UL,
    Layout,
    entries,
    links,
    list_of,
    phrase,
    surrounded,
)

PLAIN = Layout(UL, f"<li>{LINK}<span>{{d}}</span></li>")
ITEMS = list(entries(PLAIN).values())


@pytest.mark.parametrize("style", ["modern", "names", "tables"])
@pytest.mark.parametrize("name", LAYOUTS)
def test_a_draft_reads_the_main_list_today_and_when_rows_are_added(name, style):
    layout = LAYOUTS[name]
    today, later = (surrounded(list_of(layout, newer), layout.language, style) for newer in (0, 3))
    columns = draft(today).columns
    assert entries_read(today, columns) == list(entries(layout).values())
    assert entries_read(later, columns) == list(entries(layout, 3).values())


def test_the_rule_is_short_and_named_after_the_page():
    assert draft(surrounded(list_of(PLAIN))).columns == {
        "app_name": "Riverton College",
        "info_area": "Notices",
        "item_selector": "ul.list > li",
        "date_selector": "span",
    }


STYLED = Layout(
    '<div class="css-1x9a7qk" id="releases">{rows}</div>',
    f'<div class="css-8atqhb entry"><p class="css-1l4w6pd">{{c}}</p><h3 class="css-9mylee">{LINK}</h3>'
    '<small class="css-3b2x1c">{d}</small></div>',
)


@pytest.mark.parametrize("layout", [STYLED, LAYOUTS["whole posts"], LAYOUTS["forum"]])
def test_generated_names_are_not_relied_on_where_there_are_others(layout):
    written = " ".join(expressions(draft(surrounded(list_of(layout), layout.language)).columns).values())
    assert [part for part in ("css-", "post-1", "post-9", "thread_1", "thread_9") if part in written] == []


def test_a_banner_above_the_list_does_not_break_the_rule():
    columns = draft(surrounded(list_of(PLAIN))).columns
    with_banner = surrounded('<div><a href="/closed">We are closed on Monday</a></div>' + list_of(PLAIN))
    assert entries_read(with_banner, columns) == ITEMS


@pytest.mark.parametrize(
    "pager",
    [
        '<a href="?p=1">1</a> <a href="?p=2">2</a> <a href="?p=9">9</a> <a rel="next" href="?p=2">»</a>',
        '<a href="?p=1">首页</a><a href="?p=2">下一页</a><a href="?p=9">尾页</a>',
        '<a href="?p=2">Older posts</a>',
        '<a href="?p=2">Weiter</a>',
        '<a class="next" href="?p=2"><img src="arrow.gif"></a>',
    ],
)
def test_the_next_page_is_found(pager):
    found = draft(surrounded(f'{list_of(PLAIN)}<div class="pages">{pager}</div>'))
    assert found.next_url == "http://site.test/news/list.html?p=2"
    assert len(found.items) == len(ITEMS)


def test_a_page_without_a_pager_has_no_next_page():
    assert "next_page_selector" not in draft(surrounded(list_of(PLAIN) + '<a href="/all">More</a>')).columns


@pytest.mark.parametrize(("language", "first"), [("en-US", dt.date(2024, 3, 5)), ("fr", dt.date(2024, 5, 3))])
def test_dates_in_an_uncertain_order_follow_the_language_with_a_note(language, first):
    rows = links('<li><a href="/news/{n}">{t}</a> <span>03/05/2024</span></li>', "en", 8, 6)
    found = draft(f'<html lang="{language}"><ul>{rows}</ul>')
    assert found.items[0].date == first
    assert any("date_format" in note for note in found.notes)


def test_a_list_without_dates_says_so():
    assert "no date" in draft(surrounded(list_of(LAYOUTS["no dates"]), "zh")).notes[0]


RECORDS = [{"id": n, "name": e.title, "href": e.url, "posted": str(e.date)} for n, e in entries(PLAIN).items()]
DATA = json.dumps({"code": 0, "tags": [{"id": 1, "name": "All"}], "data": {"rows": RECORDS}})
RSS = "".join(
    f"<item><title>{e.title}</title><link>{e.url}</link><pubDate>{e.date:%a, %d %b %Y} 09:00 GMT</pubDate></item>"
    for e in ITEMS
)
ATOM = "".join(
    f'<entry><title>{e.title}</title><link href="{e.url}"/><updated>{e.date}</updated></entry>' for e in ITEMS
)


@pytest.mark.parametrize(
    "source",
    [
        DATA,
        json.dumps(RECORDS),
        f"callback({DATA});",
        surrounded(f'<div id="app"></div><script>window.state = {DATA}; start();</script>'),
        f'<?xml version="1.0"?><rss><channel><title>News</title><link>http://site.test/</link>{RSS}</channel></rss>',
        f'<feed xmlns="http://www.w3.org/2005/Atom"><title>News</title>{ATOM}</feed>',
    ],
    ids=["JSON", "array", "JSONP", "in a script", "RSS", "Atom"],
)
def test_data_and_feeds(source):
    assert entries_read(source, draft(source).columns) == ITEMS


def test_other_lists_are_offered_and_an_example_takes_one():
    source = surrounded(list_of(PLAIN))
    popular = [phrase("en", seed, 5) for seed in range(200, 204)]
    assert popular in [[item.title for item in other.items] for other in drafts(source).lists[1:]]
    for example in (popular[2], f"  {popular[2].upper()[:25]} "):
        assert [item.title for item in draft(source, example).items] == popular
    assert drafts(source, "Not on the page").warnings == ["no list has a title like the example"]


def test_an_example_chooses_the_column_too():
    layout = LAYOUTS["case and summary"]
    summary = phrase("en", -6000, 20 + 1000 % 9) + "."
    assert draft(surrounded(list_of(layout)), summary).items[0].title == summary


@pytest.mark.parametrize(
    ("source", "why"),
    [
        ('<html><body><div id="app"></div><script src="/app.js"></script></body></html>', "script"),
        ('<frameset><frame src="menu.htm"><frame src="main.htm"></frameset>', "http://site.test/news/main.htm"),
        ('<form><input name="user"><input type="password" name="word"></form>', "login"),
        (links('<li><a href="javascript:show({n})">{t}</a></li>', "en", 10, 6), "--link"),
        ('{"rows": [{"id": 1, "title": "Term dates"}, {"id": 2, "title": "Fees"}]}', "--link"),
        ('<link rel="alternate" type="application/rss+xml" href="/feed"><p>Hello</p>', "http://site.test/feed"),
        (f"<nav><ul>{links('<li><a href=/s/{n}>{t}</a></li>', 'en', 12, 2)}</ul></nav><p>Welcome</p>", "menus"),
    ],
)
def test_a_page_without_a_list_says_why(source, why):
    assert why in " ".join(drafts(source).warnings)


@pytest.mark.parametrize("seed", range(40))
def test_a_mangled_page_gives_the_same_drafts_twice_and_each_reads_what_it_showed(seed):
    chance = random.Random(seed)
    source = surrounded(list_of(chance.choice(list(LAYOUTS.values()))))
    litter = [
        "<",
        "</div>",
        "</table>",
        "<o:p>",
        "\0",
        '<b class="1a b:c\'d">',
        '<i id="]\\">',
        "<a href=//[>",
        "<svg>",
    ]
    for _ in range(30):
        at = source.find("<", chance.randrange(len(source)))
        source = source[:at] + chance.choice(litter) + source[at + chance.choice([0, 0, 9]) :]
    found = drafts(source)
    assert [d.columns for d in found.lists] == [d.columns for d in drafts(source).lists]
    assert found.lists or found.warnings
    for one in found.lists:
        assert entries_read(source, one.columns) == [(item.title, item.url, item.date) for item in one.items]


@pytest.mark.parametrize("row", ['<li><a href="/m/{n}">{t}</a></li>', '<li><a href="/m/{n}">{t}</a> 2019-01-05</li>'])
def test_another_list_with_more_rows_than_a_rule_may_read_does_not_cost_the_main_one(row, monkeypatch):
    monkeypatch.setattr(limits, "ROWS_PER_PAGE", 40)
    source = surrounded(list_of(PLAIN) + f'<aside><ol class="more">{links(row, "en", 45, 2)}</ol></aside>')
    assert entries_read(source, draft(source).columns) == ITEMS
