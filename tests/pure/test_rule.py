import datetime as dt
import pickle

import pytest

from rulecrawler.core.safe import inert_cell, one_line
from rulecrawler.rules.rule import Rule, host_of_rule
from tests.support.reading import LIST, NOW, rule


@pytest.mark.parametrize(
    ("column", "value"),
    [
        *[("crawl_url", url) for url in ("", "site.test/list", "file:///etc/passwd", "http://[x/", b"blob")],
        *[(f"{name}_regex", "(") for name in ("item", "remove", "title", "url", "date", "include", "exclude")],
        *[(f"{name}_selector", "a[") for name in ("item", "title", "url", "date", "next_page", "content")],
        *[("item_selector", bad) for bad in ("xpath://a[", "xpath:nonsense()", "json:a[", "li:eq(1)", "json:", " ")],
        ("item_regex", "a" * 20_001),
        ("app_name", ""),
        ("encoding", "gkb"),
        ("encoding", "hz-gb-2312"),
        ("timezone", "Mars/Olympus"),
        ("timezone", "../etc"),
        *[("headers", bad) for bad in ("{SECRET", '["SECRET"]', '{"A": "SECRET\\r\\nB: 1"}', '{"A: SECRET": ""}')],
        *[("proxy", bad) for bad in ("socks5://u:SECRET@h", "http://u:SECRET@h:99999")],
        *[("date_format", bad) for bad in ("yyyy-MM-dd", "%Y-%q-%d", "%Y", "%d %d %m")],
        ("dedupe_by", "link"),
        ("prefix", "ftp://h/"),
        ("max_pages", 0),
        ("max_pages", "ten"),
        ("interval_minutes", -1),
        ("verify_tls", "false"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_column_that_cannot_be_used_is_named(column, value):
    problem = Rule({"app_name": "Site", "crawl_url": LIST, "item_selector": "li", column: value}).problem
    assert problem.status == "bad_rule"
    assert str(problem).startswith(column)
    assert "SECRET" not in str(problem)


def test_a_rule_needs_rows():
    assert "item_regex or item_selector" in str(Rule({"app_name": "Site", "crawl_url": LIST}).problem)


def test_empty_text_null_and_the_default_are_alike():
    assert rule(prefix="", encoding=None, dedupe_by="url", max_pages=10).fingerprint == rule().fingerprint


def test_only_some_edits_can_change_how_items_read():
    assert rule(notes="x").fingerprint != rule().fingerprint
    assert rule(notes="x", app_name="New").reading_fingerprint == rule().reading_fingerprint
    assert rule(prefix="/x/").reading_fingerprint != rule().reading_fingerprint
    assert rule(dedupe_by="title", app_name="New").reading_fingerprint != rule(dedupe_by="title").reading_fingerprint


def test_templates():
    dated = rule(
        crawl_url="http://h/{today:%Y/%d}/p{page}?q={x}", post_body='{"page": {page}}', timezone="Pacific/Kiritimati"
    )
    assert dated.address(2, NOW) == ("http://h/2024/16/p2?q={x}", '{"page": 2}')


def test_a_login_in_the_address_becomes_a_header_so_that_links_never_inherit_it():
    private = rule(crawl_url="http://ann:p%40ss@h/list")
    assert (private.address(1, NOW)[0], private.headers) == ("http://h/list", {"Authorization": "Basic YW5uOnBAc3M="})


@pytest.mark.parametrize(
    "url", [" http://H.test:81/a ", "http://h.test/{page}", "http://[::1]/", "ftp://h/", "http:", 3]
)
def test_the_quick_host_is_the_rules(url):
    assert host_of_rule(url) == Rule({"crawl_url": url}).host


def test_a_rule_can_be_sent_to_a_child_process():
    copy = pickle.loads(pickle.dumps(rule(title_regex="a+", timezone="Asia/Tokyo")))
    assert (copy.title.pattern.source, NOW.astimezone(copy.timezone).utcoffset()) == ("a+", dt.timedelta(hours=9))


def test_messages_hold_no_secrets_and_steer_no_terminal():
    text = "at\x1b[2J\n https://ann:p@ss@h/a?id=1&access_token=abc&api_key=def"
    assert one_line(text) == "at[2J https://***@h/a?id=1&access_token=***&api_key=***"


def test_cells_are_no_formulas():
    assert [inert_cell(text) for text in ("=1+1", " @x", "-2", "a=b")] == ["'=1+1", "' @x", "'-2", "a=b"]
