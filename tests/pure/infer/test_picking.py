"""Clicks correct a draft, and the copy of a page that is clicked on is inert."""

import datetime as dt
import json

import pytest
from selectolax.lexbor import LexborHTMLParser

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.infer.draft.drafts import draft_rules
from rulecrawler.infer.draft.picks import Clicks, corrected
from rulecrawler.infer.page.static_copy import inert_copy, style_sheets
from tests.support.console import BUYERS, STORIES, WORKS, tenders

NOW = dt.datetime(2024, 6, 15, tzinfo=dt.UTC)


def page_of(source):
    return Page("http://site.test/list", source.encode())


def picked(source, fields=None, has_draft=True, **parts):
    """Each click is a selector for an element of the copy, as a browser would parse that."""
    page = page_of(source)
    copy = LexborHTMLParser(inert_copy(page, {}, Budget()))

    def numbers(selectors):
        return {name: int(copy.css_first(selector).attributes["data-n"]) for name, selector in selectors.items()}

    draft = draft_rules(page, NOW, Budget()).lists[0] if has_draft else None
    return corrected(page, draft, Clicks(numbers(parts), numbers(fields or {})), NOW, Budget())


def test_with_no_click_the_draft_stands_and_its_parts_are_marked():
    result = picked(tenders())
    assert [item.title for item in result.draft.items] == WORKS
    counts = {part: len(found) for part, found in result.marks.items()}
    assert counts == {"row": 6, "title": 6, "url": 6, "date": 6, "summary": 0, "field": 0}


def test_a_click_in_one_row_sets_all_rows_and_only_that_part():
    items = picked(tenders(), date="tr:nth-child(3) .closes", url="tr:nth-child(5) i").draft.items
    assert [item.title for item in items] == WORKS
    assert [item.url for item in items] == [f"http://site.test/files/{n}.zip" for n in range(6)]
    assert {item.date.month for item in items} == {5}
    assert [item.title for item in picked(tenders(), title=".buyer").draft.items] == BUYERS


def test_further_fields_know_dates_from_texts():
    draft = picked(tenders(), {"buyer": ".buyer", "截止": ".closes"}).draft
    assert draft.items[0].fields == {"buyer": "Harbour Office", "截止": "2024-05-10"}
    assert json.loads(draft.columns["fields"])["截止"]["type"] == "date"


@pytest.mark.parametrize("has_draft", [True, False])
def test_a_title_outside_the_rows_chooses_its_own_list(has_draft):
    result = picked(tenders(), has_draft=has_draft, title=".stories li:nth-child(2) a")
    assert [(item.title, item.date) for item in result.draft.items] == [(story, None) for story in STORIES]
    assert len(result.marks["row"]) == 3


def test_a_click_that_means_nothing_is_told_and_changes_nothing():
    result = picked(tenders(), {"x": "#intro"}, title="#intro", url="h1", date="#intro")
    assert result.missed == ["title", "url", "date", "field"]
    assert result.draft.columns == picked(tenders()).draft.columns
    beyond = corrected(page_of(tenders()), None, Clicks({"title": 10**9}, {"x": 10**9}), NOW, Budget())
    assert (beyond.draft, beyond.missed) == (None, ["title", "field"])


@pytest.mark.parametrize(
    ("row", "click"),
    [
        ("<li>{link} (2023-04-{day})<em>2024-01-{day}</em></li>", "em"),
        ("<li>{link}<i>2023-04-{day}</i><p><b>{day}</b><u>2024-01</u></p></li>", "b"),
        ("<dt>2024-01-{day}</dt><dd>{link}</dd>", "dt"),
    ],
)
def test_dates_wherever_they_stand(row, click):
    rows = (row.format(link=f'<a href="/{n}">{work}</a>', day=20 - n) for n, work in enumerate(WORKS))
    result = picked(f"<dl>{''.join(rows)}</dl>", date=click)
    assert (result.missed, [item.date for item in result.draft.items]) == (
        [],
        [dt.date(2024, 1, 20 - n) for n in range(6)],
    )


def test_a_click_far_down_a_long_list():
    rows = "".join(
        f'<li><a href="/{n}">Notice {n} of the council</a> <b id="b{n}">Ward {n}</b></li>' for n in range(400)
    )
    assert picked(f"<ul>{rows}</ul>", {"ward": "#b201"}).draft.items[399].fields == {"ward": "Ward 399"}


def test_the_copy_keeps_text_and_styles_but_nothing_that_runs_or_loads():
    page = page_of(
        """<base href="/skin/"><meta http-equiv="refresh" content="99;url=/elsewhere"><script src="/elsewhere"></script>
        <link rel="stylesheet" href="a.css"><link rel="stylesheet" href="p.css" media="print">
        <link rel="preconnect" href="/elsewhere"><style>@import url(/elsewhere); p { color: red }</style>
        <body onload="elsewhere()" background="/elsewhere"><p style="background: URL('/elsewhere')">1 &lt;b&gt; 2</p>
        <a href="/elsewhere" ping="/elsewhere">Link</a><img src="/elsewhere" srcset="/elsewhere 2x" alt='"><script>'>
        <iframe src="/elsewhere"></iframe><svg><image href="/elsewhere"/></svg><form action="/elsewhere">
        <input type="hidden" value="elsewhere"></form><xmp><script>x</script></xmp>"""
    )
    assert style_sheets(page, Budget()) == ["http://site.test/skin/a.css"]
    sheet = "a { color: blue; background: url(/elsewhere) } </style><script>"
    copy = inert_copy(page, {"http://site.test/skin/a.css": sheet}, Budget())
    tree = LexborHTMLParser(copy)
    assert "elsewhere" not in copy
    assert tree.css("script, iframe, meta, link, base, svg") == []
    assert tree.css_first("p").text() == "1 <b> 2"
    assert "color: red" in copy and "color: blue" in copy
