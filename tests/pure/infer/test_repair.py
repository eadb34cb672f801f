"""Repairing a rule after a redesign, and refusing to where that can't be proved."""

import json

import pytest

from rulecrawler.infer.repair.result import ObjectionCode
from tests.support.drafting import LATER, draft, entries_read, expressions, repair, repaired
from tests.support.layouts import LAYOUTS, LINK, UL, Layout, entries, links, list_of, redesigned, surrounded
from tests.support.reading import read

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
    assert not repair({"item_selector": "ul.list > li"}, BEFORE, after, last_read=()).is_proved


@pytest.mark.parametrize(("newer", "is_proved"), [(0, True), (8, True), (9, False)])
def test_enough_titles_in_their_old_order_are_proof(newer, is_proved):
    after = surrounded(list_of(NEW._replace(link="/p/{n}/"), newer))
    assert repair({"item_selector": "ul.list > li"}, BEFORE, after).is_proved == is_proved


def test_the_date_that_was_read_before_is_chosen_again():
    after = surrounded(list_of(NEW._replace(row=f"<article><b>{{later}}</b>{LINK}<i>{{d}}</i></article>")))
    proposal = repair(SELECTORS, BEFORE, after)
    assert entries_read(after, repaired(SELECTORS, proposal)) == list(entries(OLD).values())


def test_a_degraded_rule_gets_its_dates_back():
    after = surrounded(list_of(OLD._replace(row=f"<li><span>{{c}}</span>{LINK}<em>{{d}}</em></li>")))
    proposal = repair(SELECTORS, BEFORE, after, is_degraded=True)
    assert proposal.is_proved
    assert entries_read(after, repaired(SELECTORS, proposal)) == list(entries(OLD).values())


def test_lost_dates_that_are_nowhere_leave_the_rule_unsound():
    proposal = repair(SELECTORS, BEFORE, surrounded(list_of(OLD._replace(row=f"<li>{LINK}</li>"), 1)))
    assert (proposal.is_needed, proposal.codes) == (True, {ObjectionCode.DATES_LOST})


def test_a_redesign_without_any_dates_is_mended():
    undated = NEW._replace(row=f"<article><h2>{LINK}</h2></article>")
    proposal = repair(SELECTORS, BEFORE, surrounded(list_of(undated, 1)))
    assert proposal.is_proved and proposal.changes["date_selector"] is None


def board(*kinds, newer=0):
    """Its rows are of these kinds, from the top, and then plain."""
    templates = {
        "plain": '<li class="item"><a href="{0.url}">{0.title}</a><span>{0.date}</span></li>',
        "fresh": '<li class="fresh"><a href="{0.url}">{0.title}</a><span>{0.date}</span></li>',
        "advert": '<li class="advert"><a href="{0.url}">{0.title}</a><span>{0.date}</span></li>',
        "card": '<div class="card"><h3><a href="{0.url}">{0.title}</a></h3><p><time>{0.date}</time></p></div>',
    }
    pairs = zip([*kinds, *["plain"] * 12], entries(OLD, newer).values(), strict=False)
    return surrounded(UL.format(rows="".join(templates[kind].format(entry) for kind, entry in pairs)))


ITEMS = SELECTORS | {"item_selector": "ul.list > li.item"}


@pytest.mark.parametrize("kind", ["fresh", "card"])
def test_rows_of_a_new_kind_are_learnt_before_any_alarm(kind):
    after = board(kind, kind, newer=2)
    proposal = repair(ITEMS, board(), after)
    assert proposal.is_proved
    assert entries_read(after, repaired(ITEMS, proposal)) == list(entries(OLD, 2).values())


def test_a_list_that_has_shrunk_is_not_filled_up_with_its_neighbours():
    others = UL.replace("list", "events").format(
        rows=links(f"<li>{LINK}<span>{{d}}</span></li>".replace("{u}", "/e/{n}"), "en", 9, 6)
    )
    short = list_of(OLD._replace(count=3))
    assert not repair(SELECTORS, surrounded(short), surrounded(short + others), is_degraded=True, usual=12).is_proved


@pytest.mark.parametrize(("heading", "is_proved"), [("2025", True), ("Events", False)])
def test_a_twin_list_is_joined_only_if_no_name_parts_them(heading, is_proved):
    twin = list_of(OLD._replace(count=2), 2).replace('"list"', '"twin"')
    after = surrounded(f"{list_of(OLD)}<h2>{heading}</h2>{twin}")
    proposal = repair(SELECTORS, BEFORE, after)
    assert (proposal.is_needed, proposal.is_proved) == (True, is_proved)


def test_rows_left_out_on_purpose_stay_out():
    before = board("plain", "advert", "plain", "plain", "advert")
    assert not repair(ITEMS, before, before).is_needed
    after = board("advert", "fresh", "plain", "advert", "plain", "plain", "advert", newer=2)
    proposal = repair(ITEMS, before, after)
    wanted = [entry for place, entry in enumerate(entries(OLD, 2).values()) if place not in (0, 3, 6)]
    assert proposal.is_proved
    assert entries_read(after, repaired(ITEMS, proposal)) == wanted


@pytest.mark.parametrize("columns", [SELECTORS, {"item_selector": "ul.list > li"}], ids=["dated", "undated"])
def test_news_under_pinned_rows_is_no_stranger(columns):
    def page(layout, numbers):
        rows = entries(layout._replace(count=40), 4)
        shown = (layout.row.format(t=rows[n].title, u=rows[n].url, d=rows[n].date) for n in numbers)
        return surrounded(layout.around.format(rows="".join(shown)))

    before, after = page(OLD, [970, 971, *range(1000, 992, -1)]), page(NEW, [970, 971, *range(1004, 996, -1)])
    assert repair(columns, before, after).is_proved


def test_fields_are_carried_over_or_named():
    fields = {
        "buyer": "b",
        "due": {"selector": "i", "type": "date"},
        "lot": "u",
        "kind": "h2",
        "body": {"selector": "p"},
    }
    fields["body"]["in"] = "article"
    columns = SELECTORS | {"fields": json.dumps(fields)}
    cells = "<span>{d}</span><b>{who}</b><i>{later}</i><u>L{n}</u><h2>{c}</h2>"
    before = surrounded(list_of(OLD._replace(row=f"<li>{LINK}{cells}</li>")))
    row = f"<article><time>{{d}}</time><h2>{LINK}</h2><p>Buyer: {{who}}</p><em>{{later:%d %B %Y}}</em></article>"
    after = surrounded(list_of(NEW._replace(row=row)))
    proposal = repair(columns, before, after)
    assert (proposal.is_proved, proposal.lost_fields) == (True, ["lot", "kind"])
    assert list(json.loads(proposal.changes["fields"])) == ["buyer", "due", "lot", "body"]  # "kind" would be wrong
    old, new = (
        read(page, now=LATER, **c).items for page, c in ((before, columns), (after, repaired(columns, proposal)))
    )
    assert [(i.fields["buyer"], i.fields["due"]) for i in new] == [(i.fields["buyer"], i.fields["due"]) for i in old]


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
        surrounded(list_of(NEW._replace(row=f"<article><!--{{d}}--><time>{{later}}</time><h2>{LINK}</h2></article>"))),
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
    assert list(map(str, proposal.objections)) == ["no item that the rule has read before is in this list"]
    assert entries_read(after, repaired(SELECTORS, proposal)) == list(entries(NEW, 30).values())
