import datetime as dt
import pickle

import pytest

from rulecrawler.core.errors import BadRule
from rulecrawler.core.text.display import inert_cell, one_line
from rulecrawler.rules.request.source import host_in
from rulecrawler.rules.row import RuleRow
from tests.support.reading import NOW, rule


def refusal(**columns):
    with pytest.raises(BadRule) as caught:
        rule(**columns)
    return caught.value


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
    problem = refusal(**{column: value})
    assert problem.status == "bad_rule"
    assert str(problem).startswith(column)
    assert "SECRET" not in str(problem)


def test_a_rule_needs_rows():
    assert "item_regex or item_selector" in str(refusal(item_selector=None))


def test_all_problems_are_reported_and_survive_a_child_process():
    failure = pickle.loads(pickle.dumps(refusal(crawl_url="nowhere", title_regex="(", max_pages=0)))
    assert [problem.column for problem in failure.problems] == ["crawl_url", "title_regex", "max_pages"]
    assert all(str(problem) in str(failure) for problem in failure.problems)


def test_a_row_that_cannot_be_run_still_has_a_name_and_a_schedule():
    row = RuleRow({"id": 3, "app_name": "Site", "crawl_url": "nowhere", "interval_minutes": "soon"})
    assert (row.label, row.host, row.interval) == ("rule 3 (Site)", "", dt.timedelta())


def test_empty_text_null_and_the_default_are_alike():
    assert rule(prefix="", encoding=None, dedupe_by="url", max_pages=10).row.fingerprint == rule().row.fingerprint


def test_only_some_edits_can_change_how_items_read():
    assert rule(notes="x").row.fingerprint != rule().row.fingerprint
    assert rule(notes="x", app_name="New").row.reading_fingerprint == rule().row.reading_fingerprint
    assert rule(prefix="/x/").row.reading_fingerprint != rule().row.reading_fingerprint
    assert (
        rule(dedupe_by="title", app_name="New").row.reading_fingerprint
        != rule(dedupe_by="title").row.reading_fingerprint
    )


def test_templates():
    dated = rule(
        crawl_url="http://h/{today:%Y/%d}/p{page}?q={x}", post_body='{"page": {page}}', timezone="Pacific/Kiritimati"
    )
    assert dated.source.address(2, NOW) == ("http://h/2024/16/p2?q={x}", '{"page": 2}')


def test_a_login_in_the_address_becomes_a_header_so_that_links_never_inherit_it():
    private = rule(crawl_url="http://ann:p%40ss@h/list")
    assert (private.source.address(1, NOW)[0], private.source.headers) == (
        "http://h/list",
        {"Authorization": "Basic YW5uOnBAc3M="},
    )


def test_the_host_is_known_without_compiling():
    urls = [" http://H.test:81/a ", "http://h.test/{page}", "http://[::1]/", "ftp://h/", "http:", 3]
    assert list(map(host_in, urls)) == ["h.test", "h.test", "[::1]", "", "", ""]


def test_a_rule_can_be_sent_to_a_child_process():
    copy = pickle.loads(pickle.dumps(rule(title_regex="a+", timezone="Asia/Tokyo")))
    assert (copy.title.pattern.source, NOW.astimezone(copy.timezone).utcoffset()) == ("a+", dt.timedelta(hours=9))


def test_messages_hold_no_secrets_and_steer_no_terminal():
    text = "at\x1b[2J\n https://ann:p@ss@h/a?id=1&access_token=abc&api_key=def"
    assert one_line(text) == "at[2J https://***@h/a?id=***&access_token=***&api_key=***"


def test_cells_are_no_formulas():
    assert [inert_cell(text) for text in ("=1+1", " @x", "-2", "a=b")] == ["'=1+1", "' @x", "'-2", "a=b"]
