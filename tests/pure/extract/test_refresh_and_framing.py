"""Pages that only send the browser on, and how a whole document is told from one that is cut short."""

import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulecrawler.core.page import Page
from rulecrawler.extract.navigation.redirects import onward, refresh_target
from rulecrawler.fetch.transport.truncation import is_whole
from tests.support.reading import LIST
from tests.support.web import board

NEW = "http://site.test/new"


def page(markup, **headers):
    return Page(LIST, markup.encode(), headers=headers)


@pytest.mark.parametrize(
    "script",
    [
        "location = '/new'",
        'window.top.location.href="\\/ne\\u0077";',
        "<!--\n// moved\nself.location.replace('/new') //-->",
        "var to = '/new'; document.location = to",
        "setTimeout(\"location.href='/new'\", 3000)",
        "window.onload = function () { setTimeout(() => location.assign('../new'), 100) }",
    ],
)
def test_a_script_that_only_redirects(script):
    assert refresh_target(page(f"<script>{script}</script><a href=/new>Click here</a>"), 10) == NEW


@pytest.mark.parametrize(
    "markup",
    [
        "<script>if (screen.width < 600) location = '/new'</script>",
        "<script>function leave() { location = '/new' }</script>",
        "<script>location = '/new' + page</script>",
        "<script>setTimeout(function () { location = '/new' }, 60000)</script>",
        "<script>location = 'file:///new'</script>",
        "<!-- <script>location = '/new'</script> -->",
        board(2, 1, more="<script>location = '/new'</script>"),
    ],
)
def test_a_page_that_is_meant_to_be_read(markup):
    assert refresh_target(page(markup), 10) is None


@pytest.mark.parametrize("value", ["0;url=/new", "1; URL='/new'", "0.5,/new", ' 2 ; url = "/new" '])
def test_the_refresh_header(value):
    assert refresh_target(page("", refresh=value), 10) == NEW


PIECES = """<script> </script> location .href = ( ) ' " \\u d800 /new setTimeout( , 9 document.cookie= ; // /* <!--
    .reload() //[ <meta~http-equiv=refresh~content= url= >""".split()


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.text(max_size=8))
def test_any_page_stays_or_leads_to_http(markup, header):
    found = onward(page("<script>" + markup.replace("~", " "), refresh=header), 10)
    assert not found or not found.link or found.link.startswith("http")


DOCUMENTS = [
    b"<html><ul><li><a href=1>A</a></ul><script>a = [1]</script></html>",
    b'<?xml version="1.0"?><!DOCTYPE html><html><p>A</p></html>',
    b'<?xml version="1.0"?><rss><item><description><![CDATA[<html>A</html>]]></description></item></rss>',
    b'{"rows": [{"title": "A"}, {"title": "B"}]}',
]


@pytest.mark.parametrize("document", DOCUMENTS)
def test_a_document_is_whole_and_no_beginning_of_it_is(document):
    for body, coding in ((document, ""), (gzip.compress(document), "gzip")):
        assert [end for end in range(len(body) + 1) if is_whole(200, body[:end], coding)] == [len(body)]
