"""Mending a rule after a redesign, and refusing to where that can't be proved."""

import pytest

from tests.support.drafting import draft, entries_read, expressions, repair, repaired
from tests.support.layouts import LAYOUTS, LINK, UL, Layout, entries, list_of, redesigned, surrounded

OLD = Layout(UL, f"<li>{LINK}<span>{{d}}</span></li>")
NEW = Layout('<div id="feed">{rows}</div>', f"<article><time>{{d:%d %B %Y}}</time><h2>{LINK}</h2></article>")
BEFORE = surrounded(list_of(OLD))
SELECTORS = {"item_selector": "ul.list > li", "date_selector": "span"}
REGEXES = {
    "area_begin": '<ul class="list">',
    "area_end": "</ul>",
    "item_regex": "<li>.*?</li>",
    "title_regex": 'html">.*?</a>',
    "url_regex": 'href=".*?"',
    "date_regex": r"(19|20)\d\d-\d\d-\d\d",
    "whole_match": True,
}


@pytest.mark.parametrize("style", ["modern", "names", "tables"])
@pytest.mark.parametrize("name", LAYOUTS)
def test_after_a_redesign_the_same_items_are_read(name, style):
    layout = LAYOUTS[name]
    before, after = (surrounded(list_of(layout, newer), layout.language, style) for newer in (0, 1))
    columns = expressions(draft(before).columns)
    columns["area_begin"] = "<!--old-->"  # so that even a rule that would survive the redesign is broken
    proposal = repair(columns, f"<!--old-->{before}", redesigned(after))
    assert proposal.is_needed and proposal.is_proved, proposal.objections
    assert entries_read(redesigned(after), repaired(columns, proposal)) == list(entries(layout, 1).values())


@pytest.mark.parametrize("columns", [SELECTORS, REGEXES])
def test_the_evidence_counts_known_and_new_items(columns):
    after = surrounded(list_of(NEW, 2))
    proposal = repair(columns, BEFORE, after)
    assert proposal.is_proved
    assert (proposal.evidence.same, proposal.evidence.unknown, proposal.evidence.total) == (10, 2, 12)
    assert entries_read(after, repaired(columns, proposal)) == list(entries(NEW, 2).values())


def test_filters_and_the_request_are_left_alone():
    columns = SELECTORS | {"exclude_regex": "Budget", "headers": '{"Cookie": "a=1"}', "dedupe_by": "url+title"}
    proposal = repair(columns, BEFORE, surrounded(list_of(NEW)))
    assert proposal.is_proved
    assert proposal.changes == expressions(proposal.changes)


def test_a_rule_that_still_works_needs_nothing():
    proposal = repair(SELECTORS, BEFORE, surrounded(list_of(OLD, 2)))
    assert (proposal.is_needed, proposal.changes) == (False, {})


def test_where_every_link_changed_titles_with_dates_are_proof():
    proposal = repair(SELECTORS, BEFORE, surrounded(list_of(NEW._replace(link="/p/{n}/"))))
    assert (proposal.is_proved, proposal.evidence.moved) == (True, 12)


def test_where_every_link_changed_titles_alone_are_no_proof():
    after = surrounded(list_of(NEW._replace(link="/p/{n}/")))
    assert not repair({"item_selector": "ul.list > li"}, BEFORE, after).is_proved


def test_the_date_that_was_read_before_is_chosen_again():
    after = surrounded(list_of(NEW._replace(row=f"<article><b>{{later}}</b>{LINK}<i>{{d}}</i></article>")))
    proposal = repair(SELECTORS, BEFORE, after)
    assert entries_read(after, repaired(SELECTORS, proposal)) == list(entries(OLD).values())


def test_a_degraded_rule_gets_its_dates_back():
    after = surrounded(list_of(OLD._replace(row=f"<li><span>{{c}}</span>{LINK}<em>{{d}}</em></li>")))
    proposal = repair(SELECTORS, BEFORE, after, is_degraded=True)
    assert proposal.is_proved
    assert entries_read(after, repaired(SELECTORS, proposal)) == list(entries(OLD).values())


FEW = list_of(NEW._replace(count=4))
TEXT = "<p>We are working on this page, and hope to have it ready again in the course of the coming week.</p>" * 9


@pytest.mark.parametrize(
    "after",
    [
        "<title>Down for maintenance</title><h1>We'll be right back</h1>",
        f"<h1>系统维护中</h1>{list_of(NEW)}",
        f'<h1>Members</h1><form><input type="password"></form>{FEW}',
        f"<main>{TEXT}</main><aside>{list_of(NEW)}</aside>",
        f'<div class="content">{TEXT}</div><div class="sidebar">{FEW}</div>',
        f"<div>{TEXT}</div><div>{FEW}</div>",
        f"<main>{list_of(NEW, 30)}</main><footer>{FEW}</footer>",
        surrounded(list_of(NEW._replace(row=f"<article><time>{{later}}</time><h2>{LINK}</h2></article>"))),
        surrounded(list_of(NEW, 11)),
        "",
    ],
    ids=[
        "maintenance",
        "maintenance with the list",
        "login wall",
        "aside",
        "sidebar",
        "nameless sidebar",
        "another main list",
        "other dates",
        "one known item",
        "empty",
    ],
)
def test_nothing_is_proved_on(after):
    proposal = repair(SELECTORS, BEFORE, after)
    assert proposal.is_needed and not proposal.is_proved
    assert proposal.objections


def test_with_no_known_item_there_is_a_proposal_but_no_proof():
    after = surrounded(list_of(NEW, 30))
    proposal = repair(SELECTORS, BEFORE, after)
    assert proposal.objections == ["no item that the rule has read before is in this list"]
    assert entries_read(after, repaired(SELECTORS, proposal)) == list(entries(NEW, 30).values())
