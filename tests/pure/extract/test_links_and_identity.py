import html
from urllib.parse import urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulecrawler.core.urls.identity import link_identity, url_identity
from rulecrawler.extract.parse.links import Resolver
from tests.support.reading import LIST, links, read, titles

resolve = Resolver(LIST).resolve
WORDS = st.text("abcxyz019", min_size=1, max_size=5)


@pytest.mark.parametrize(
    ("link", "prefix", "expected"),
    [
        ("1.htm", None, "http://site.test/news/1.htm"),
        (" ..\\a b\\1.htm\n", None, "http://site.test/a%20b/1.htm"),
        ("//OTHER.test:80/a//b", None, "http://other.test/a//b"),
        ("http://例子.中国/", None, "http://xn--fsqu00a.xn--fiqs8s/"),
        ("/a%252F?x=%2F", None, "http://site.test/a%252F?x=%2F"),
        ("/a\0b\ud800", None, "http://site.test/ab"),
        ("7", "http://h/view/{}.html", "http://h/view/7.html"),
        ("7", "/view/{}.html", "http://site.test/view/7.html"),
        ("../7.htm", "http://h/a/b/", "http://h/a/7.htm"),
        ("7.htm", "http://h", "http://h/7.htm"),
        ("7", "http://h/show.asp?id=", "http://h/show.asp?id=7"),
        ("//cdn.test/7", "https://h", "https://cdn.test/7"),
        ("HTTPS://other.test/7", "http://h/show.asp?id=", "https://other.test/7"),
        *[(link, prefix, None) for link in ("#", "", "javascript:go(1)", "mailto:a@b") for prefix in (None, "/v?id=")],
        *[(link, None, None) for link in ("http://[bad/", "http://h:99999/", "file:///etc/passwd")],
    ],
)
def test_links(link, prefix, expected):
    assert Resolver(LIST, prefix=prefix).resolve(link) == expected


def test_a_query_is_written_in_the_encoding_of_the_page():
    assert Resolver(LIST, "gbk").resolve("/通?k=通知😀") == "http://site.test/%E9%80%9A?k=%CD%A8%D6%AA%26%23128512%3B"


def test_base_href_counts_even_outside_the_area_but_not_in_a_comment():
    page = "<!-- <base href=/old/> --><base target=_blank href=/new/><ul><li><a href=1>A</a></ul>"
    assert links(page, area_begin="<ul>") == ["http://site.test/new/1"]


def test_a_link_from_a_regex_is_decoded_as_an_attribute():
    page = '<li><a href="/s?a=1&amp;b=2&copy=3&timestamp=4&#38;c">A</a></li>'
    expected = ["http://site.test/s?a=1&b=2&copy=3&timestamp=4&c"]
    assert links(page, item_regex="<li>.*?</li>", url_regex='href="(.*?)"') == links(page) == expected


@given(st.lists(WORDS | st.sampled_from([".", ".."]), min_size=1), st.sampled_from(["", "/"]))
def test_plain_paths_resolve_as_in_the_standard_library(segments, start):
    assert resolve(start + "/".join(segments)) == urljoin(LIST, start + "/".join(segments))


@given(st.text(), st.sampled_from(["utf-8", "gbk", "cp932"]))
def test_a_resolved_link_is_ascii_http_and_final(link, encoding):
    url = Resolver(LIST, encoding).resolve(link)
    assert url is None or (url.isascii() and url.startswith("http") and resolve(url) == url)


@given(st.lists(st.sampled_from([*"&=;#a1", "amp", "copy", "lt", "notin", "#38", "#x26"])), st.booleans())
def test_regex_and_selector_read_the_same_link(pieces, escaped):
    query = "".join(pieces)
    page = f'<li><a href="/s?{html.escape(query) if escaped else query}">A</a></li>'
    assert links(page, item_regex="<li>.*?</li>", url_regex='href="(.*?)"') == links(page)


@pytest.mark.parametrize(
    "same",
    [
        "https://SITE.test:443/v?id=1&cat=2",
        "/v?cat=2&id=1",
        "/v?id=1&utm_source=x&cat=2&fbclid=y&gclid=z",
        "/v;jsessionid=A1.node2?id=1&cat=2",
        "/(S(lit3py55t21z5v55vlm25s55))/v?id=1&cat=2",
        "/v?PHPSESSID=abc&id=1&cat=2&sessionid=0123456789abcdef",
        "/v?id=1&cat=2#comments",
    ],
)
def test_same_item(same):
    assert url_identity(resolve(same)) == url_identity(resolve("/v?id=1&cat=2"))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/v?sid=1", "/v?sid=2"),
        ("/v?sessionid=41", "/v?sessionid=42"),
        ("/v", "/V"),
        ("/v", "//site.test:8080/v"),
        ("/app#/1", "/app#/2"),
        ("/app#!1", "/app#!2"),
        ("#n1", "#n2"),
    ],
)
def test_different_items(one, other):
    assert titles(f'<li><a href="{one}">A</a><li><a href="{other}">B</a>') == ["A", "B"]


@given(st.dictionaries(WORDS, WORDS, max_size=5), st.randoms(), WORDS)
def test_identity_ignores_order_and_noise_but_nothing_else(parameters, rng, extra):
    pairs = [f"{name}={value}" for name, value in parameters.items()]
    noisy = rng.sample([*pairs, f"utm_{extra}=1", f"tok={extra}"], len(pairs) + 2)
    plain = link_identity(f"http://h/p?{'&'.join(pairs)}")
    assert link_identity(f"https://h/p?{'&'.join(noisy)}#{extra}", frozenset(["tok"])) == plain
    assert link_identity(f"http://h/p?{'&'.join([*pairs, f'more={extra}'])}") != plain


def test_identities_never_change():
    """They are stored, so a change here would make every known item new again."""
    page = "<li><a href='/v?b=2&a=1'>Title</a><i>2024-03-05</i>"
    identities = [read(page, date_selector="i", dedupe_by=by).items[0].identity for by in ("url", "url+title", "title")]
    assert identities == [
        "6152d5d0a813f3458503b5fbd864bd60",
        "3e5bb16eb530b6abbf1aba72e0414c88",
        "a326ddd56692db578033d9aa1ca9272d",
    ]


def test_dedupe_by():
    page = "<li><a href=1>A</a><li><a href=1>B</a><li><a href=2>A</a><li><a href=1>A</a>"
    assert titles(page, dedupe_by="url+title") == ["A", "B", "A"]
    assert titles(page, dedupe_by="title") == ["A", "B"]
    found = read(page)
    assert [item.title for item in found.items] == ["A", "A"]
    assert [row.number for row in found.clashing] == [2]
    assert "url+title" in found.notes[0]


def test_ignore_params():
    assert titles("<li><a href='v?id=1&Page=1'>A</a><li><a href='v?id=1&t=2'>A</a>", ignore_params="page, t") == ["A"]


@pytest.mark.parametrize(
    "signature",
    [
        "X-Amz-Algorithm=AWS4&X-Amz-Date={0}&X-Amz-Expires=60&X-Amz-Signature={0}",
        "AWSAccessKeyId=K&Expires={0}&Signature={0}",
        "Expires={0}&Signature={0}&Key-Pair-Id=K",
        "sv=2022-11-02&se={0}&sr=b&sp=r&sig={0}",
    ],
)
def test_a_signature_is_no_part_of_an_identity(signature):
    one, other = (f"http://files.test/a.pdf?version=2&{signature.format(n)}" for n in (1, 2))
    assert link_identity(one) == link_identity(other) == "files.test/a.pdf?version=2"


def test_a_signatures_names_count_where_they_stand_alone():
    assert link_identity("http://h.test/?se=1&Expires=2&sig=3") == "h.test/?Expires=2&se=1&sig=3"
