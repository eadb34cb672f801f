"""A title is what a reader sees."""

import json

import pytest

from tests.support.reading import links, titles

JSON_RULE = {"item_selector": "json:@", "title_selector": "json:title", "url_selector": "json:url"}


@pytest.mark.parametrize(
    "inside",
    [
        "<span hidden>new</span>Pool closed",
        "Pool <i style='color: red; DISPLAY : none'>17</i>closed",
        "<i aria-hidden=true>›</i>Pool closed",
        "<svg><title>PDF icon</title></svg>Pool closed",
        "<i class=material-icons>arrow_forward</i>Pool closed",
        "&#xe601; Pool closed",
        "<ruby>Pool<rp>(</rp><rt>puul</rt><rp>)</rp></ruby> closed",
    ],
)
def test_what_is_unseen_is_left_out(inside):
    page = f"<ul><li><a href=1.htm>{inside}</a></li></ul>"
    assert titles(page) == titles(page, title_selector="a") == ["Pool closed"]


def test_the_rows_of_a_hidden_tab_are_read():
    page = "<ul style=display:none><li hidden><a href=1.htm><span hidden>Pool closed</span></a></li></ul>"
    assert titles(page) == ["Pool closed"]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("<Notice> Pool closed", "<Notice> Pool closed"),
        ("A<B and C>D", "A<B and C>D"),
        ("关于<条例>的通知", "关于<条例>的通知"),
        ("<b>Pool</b> <font color='red'>closed</font>", "Pool closed"),
    ],
)
def test_only_the_tags_of_html_are_markup_in_json_and_feeds(written, expected):
    assert titles(json.dumps([{"title": written, "url": "1.htm"}]), **JSON_RULE) == [expected]
    feed = f"<rss><channel><item><title><![CDATA[{written}]]></title><link>1.htm</link></item></channel></rss>"
    assert titles(feed, item_selector="item") == [expected]


def test_a_character_written_as_two_references_costs_nothing():
    items = "<item><title>Hi &#55357;&#56832;</title><link>1</link></item><item><title>B</title><link>2</link></item>"
    assert titles(f"<rss><channel>{items}</channel></rss>", item_selector="item") == ["Hi 😀", "B"]


def test_a_feed_items_own_title_and_link_beat_an_extensions():
    feed = (
        '<rss xmlns:media="urn:m" xmlns:atom="http://www.w3.org/2005/Atom"><channel><item>'
        '<media:title>Photo</media:title><atom:link rel="self" href="http://site.test/self"/>'
        "<title>Pool closed</title><link>http://site.test/1</link></item></channel></rss>"
    )
    assert titles(feed, item_selector="item") == ["Pool closed"]
    assert links(feed, item_selector="item") == ["http://site.test/1"]


def test_xml_base_counts():
    feed = (
        '<feed xmlns="http://www.w3.org/2005/Atom" xml:base="http://other.test/a/">'
        '<entry xml:base="b/"><title>A</title><link href="1.htm"/></entry></feed>'
    )
    assert links(feed, item_selector="entry") == ["http://other.test/a/b/1.htm"]
