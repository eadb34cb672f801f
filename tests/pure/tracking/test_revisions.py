"""Which differences between two readings of an article are changes, and when a field is lost."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulecrawler.tracking.health.lost_fields import FieldReading, is_lost
from rulecrawler.tracking.items.article_changes import (
    EXCERPT_LENGTH,
    StoredArticle,
    Version,
    difference,
    gist,
    method_of,
    options_of,
    reason_to_distrust,
    revise,
    volatile_shapes,
)
from tests.support.reading import rule

INTRO = "The port invites bids for dredging the north basin."
JANUARY = Version(f"{INTRO} Bids close on January 15.", {"deadline": "2027-01-15"})
FEBRUARY = Version(f"{INTRO} Bids close on February 1.", {"deadline": "2027-02-01"})


def tenders(selector=".due", track_changes=True, **columns):
    fields = json.dumps({"deadline": {"selector": selector, "type": "date", "in": "article"}})
    return rule(item_selector="li", fields=fields, track_changes=track_changes, **columns)


def past(version, earlier=()):
    return StoredArticle(version, method_of(tenders()), options_of(tenders()), earlier, version.fields)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Posted 2024-03-05 Views: 999", "Posted 2024-03-05 Views: 1,204"),
        ("Views\n7", "Views\n8"),
        ("980 views. Read 3 times.", "1.2k views. Read 14 times."),
        ("发布时间：2024-03-05 浏览次数：12 来源：教务处", "发布时间：2024-03-05 浏览次数：130 来源：教务处"),
        ("附件【表.doc】已下载5次", "附件【表.doc】已下载16次"),
        ("Posted 6 days ago, closes in 3 days 2 hours", "Posted a week ago, closes in 1 day"),
        ("正文\n下一篇：没有了", "正文\n下一篇：关于放假的通知"),
        ("One.\nTwo.", "Two. One."),
    ],
)
def test_what_changes_by_itself_is_no_difference(old, new):
    assert not difference(old, new)


@pytest.mark.parametrize(
    "form",
    [
        "Bids close on January {}.",
        "Comments: {} March 2027",
        "Site visits: {}.03.2027",
        "Site visits: {}:30",
        "Up to {} visitors may come.",
        "Deliver within {} days.",
        "Closes 2027-01-{} Views: 3",
        "文件下载：{}日前",
    ],
)
def test_a_date_or_an_amount_is_no_counter(form):
    assert difference(form.format(15), form.format(20)) == ([form.format(15)], [form.format(20)])


def test_a_counter_with_no_label_shows_in_a_second_reading():
    old, first, second = (f"Lots: {lots}\n👁 {count}" for lots, count in [(2, 7), (3, 31), (3, 32)])
    assert difference(old, first).may_be_counter
    assert difference(old, first, volatile_shapes(first, second)) == (["Lots: 2"], ["Lots: 3"])


def test_excerpts_are_short_and_show_the_difference():
    old, new = difference(*(f"{'word ' * 900}{day}{' word' * 900}" for day in ("Monday", "Friday"))).excerpts()
    assert ("Monday" in old, "Friday" in new, len(old)) == (True, True, EXCERPT_LENGTH)


_TEXTS = st.lists(st.sampled_from(["Views", ":", " ", "\n", "1", "2,000", "k", ". ", "A", "。", " days ago"])).map(
    "".join
)


@given(_TEXTS, _TEXTS)
def test_two_texts_differ_when_their_gists_do_and_alike_in_both_directions(old, new):
    found = difference(old, new)
    assert bool(found) == (gist(old) != gist(new))
    assert difference(new, old) == (found.added, found.removed)


def test_an_amendment_gives_the_fields_values_and_the_sentences():
    assert revise(tenders(), past(JANUARY), FEBRUARY).changes == [
        ("deadline", "2027-01-15", "2027-02-01"),
        ("text", "Bids close on January 15.", "Bids close on February 1."),
    ]


def test_a_first_reading_and_an_edit_of_the_rule_are_no_change():
    for reader, before in [(tenders(), StoredArticle()), (tenders(".closes", content_selector="main"), past(JANUARY))]:
        revision = revise(reader, before, FEBRUARY)
        assert (revision.changes, revision.values, revision.is_update) == ([], FEBRUARY.fields, True)


def test_without_track_changes_a_field_follows_and_nothing_is_recorded():
    revision = revise(tenders(track_changes=False), past(JANUARY), FEBRUARY)
    assert (revision.changes, revision.values, revision.is_update) == ([], FEBRUARY.fields, True)


def test_a_field_that_can_no_longer_be_read_keeps_its_value():
    revision = revise(tenders(), past(JANUARY), JANUARY._replace(fields={"deadline": None}))
    assert (revision.changes, revision.values, revision.is_update) == ([], JANUARY.fields, False)


def test_an_earlier_version_and_an_error_page_are_doubted():
    amended = past(FEBRUARY, revise(tenders(), past(JANUARY), FEBRUARY).earlier_versions)
    assert "stale cache" in reason_to_distrust(tenders(), amended, JANUARY)
    assert "error page" in reason_to_distrust(tenders(), amended, Version("Back soon", {"deadline": None}))
    assert (
        reason_to_distrust(tenders(), amended, FEBRUARY)
        is reason_to_distrust(tenders(), past(JANUARY), FEBRUARY)
        is None
    )


@pytest.mark.parametrize(
    ("latest_first", "lost"),
    [
        ("--+++", True),
        ("-+++++", False),
        ("+--+++", False),
        ("-----", False),
        ("----+-+-+-", False),
        ("-" * 12 + "+-" * 10, True),
        ("kk", True),
        ("k+++", False),
    ],
)
def test_a_field_is_lost_when_chance_does_not_explain_its_absence(latest_first, lost):
    """`+`: it was read. `-`: it was not. `k`: it was not, but the item has kept a value."""
    assert is_lost([FieldReading(mark == "+", mark != "-") for mark in latest_first]) == lost
