"""Rows of a list that its rule doesn't take, and what a page says that it is."""

import pytest

from rulecrawler.core.causes import Cause, Reason
from rulecrawler.core.i18n import translations
from rulecrawler.core.page import Page
from rulecrawler.extract.page_kind import signature_of
from rulecrawler.tracking.health import messages
from tests.support.reading import LIST, read

ROWS = "".join(f'<li class="row"><a href="/n/{n}.htm">Notice {n}</a></li>' for n in (3, 2, 1))
OTHER = '<li class="top"><a href="/n/4.htm">Notice 4</a></li>'
MENU = '<ul class="menu"><li class="m"><a href="/about.htm">About the college</a></li></ul>'


@pytest.mark.parametrize(
    ("page", "columns", "titles"),
    [
        (f"<ul>{OTHER}{ROWS}</ul>", {"item_selector": "li.row"}, ["Notice 4"]),
        (f"<ul>{OTHER}{ROWS}</ul>", {"item_selector": "li.row > a"}, ["Notice 4"]),
        (f"<ul>{OTHER}{ROWS}</ul>", {"item_selector": "xpath://li[@class='row']"}, ["Notice 4"]),
        (f"{MENU}<ul>{OTHER}{ROWS}</ul>", {"item_regex": '<li class="row">.*?</li>'}, ["Notice 4"]),
        (f"<ul>{OTHER.replace('/n/4', '//far.test/s/x')}{ROWS}</ul>", {"item_selector": "li.row"}, ["Notice 4"]),
        (f"<ul>{OTHER.replace('top', 'row')}</ul><ul id=a>{ROWS}</ul>", {"item_selector": "#a li"}, ["Notice 4"]),
        (f"<ul>{OTHER}{ROWS}</ul>", {"title_selector": ".row > a"}, ["Notice 4"]),
        (f"<ul>{OTHER}{ROWS}</ul>", {"item_selector": "li:not(.top)"}, []),
        (f"<ul>{ROWS}</ul>", {"item_selector": "li:contains('2')"}, []),
        (f'{MENU}<ul>{ROWS}<li><b><a href="?page=2">The next page</a></b></ul>', {"item_selector": "li.row"}, []),
        (f"<ul id=a>{ROWS}</ul><ul>{OTHER}</ul>", {"item_selector": "#a li"}, []),
    ],
    ids=[
        *("class", "wrapped", "xpath", "regex", "another kind of link", "second container", "skipped"),
        *("excluded", "chosen by content", "menu and pager", "sidebar"),
    ],
)
def test_rows_passed_over(page, columns, titles):
    assert [row.title for row in read(page, **columns).passed_over] == titles


@pytest.mark.parametrize(
    ("usual", "other", "is_like"),
    [
        ("<title>Notices (12) - Town</title>", "<title>Notices, page 3 - Town</title>", True),
        ("<title>Town</title><h1>Notices</h1>", "<title>Town</title><h1>Hiba</h1>", False),
        ("<title>Town</title>", "<title>Town</title><input type='password'>", False),
        ("<ul><li><a href=1>A</a></ul>", "<ul></ul>", True),
        ("<ul><li><a href=1>A</a></ul>", "Too many requests", False),
        ('{"code": 200, "data": [1]}', '{"code": 200, "data": null}', True),
        ('{"code": 200, "data": [1]}', '{"code": 429, "data": null}', False),
        ('{"rows": [1], "next": "x"}', '{"rows": []}', True),
        ('{"rows": [1]}', '{"message": "slow down"}', False),
    ],
)
def test_frames(usual, other, is_like):
    assert signature_of(Page(LIST, other.encode())).is_like(signature_of(Page(LIST, usual.encode()))) == is_like


@pytest.mark.parametrize("cause", Cause)
def test_every_cause_has_words_and_advice_in_both_languages(cause):
    say = translations("zh", "reasons").gettext
    reason = Reason(
        cause,
        dict.fromkeys(["count", "rows", "usual", "name", "example", "since", "resume_at"], 1)
        | {"stop": "max_pages", "runs": 2},
    )
    assert messages.explain(reason).isascii() and messages.advice(reason).isascii()
    assert not any(
        part.isascii() for part in [*messages.explain(reason, say).split("; "), messages.advice(reason, say)]
    )
