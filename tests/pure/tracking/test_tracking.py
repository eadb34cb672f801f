"""The track stage, against simulated boards that know the truth."""

import datetime as dt
import json

import pytest

from benchmarks import lives
from benchmarks.lives import Life, live
from rulecrawler.core.item import Item
from rulecrawler.tracking.lists.order import order_of
from rulecrawler.tracking.lists.snapshot import ListSnapshot, Order

PAGED = {"next_page_selector": "a.next"}
DEADLINE = json.dumps({"deadline": {"selector": "b", "type": "date"}})
KINDS = [{"is_dated": dated, **paging} for dated in (True, False) for paging in ({}, PAGED)]
EVENTFUL = dict.fromkeys(lives.ORDINARY, 1) | {lives.posts: 3}


def begun(**options):
    life = Life(**options)
    life.run()
    for _ in range(3):
        lives.posts(life)
    return life


def days(life, count=3):
    for _ in range(count):
        life.post()
        life.run()


def is_kept(life):
    return (life.wrongs(), life.unheard(), life.alarms[-1]) == ({}, [], False)


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_in_any_ordinary_life_each_notice_is_stored_and_announced_once_with_no_alarm(kind):
    for seed in range(12):
        life = live(Life(seed, **kind), 40, EVENTFUL)
        assert (life.wrongs(), life.unheard(), any(life.alarms)) == ({}, [], False), seed


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_in_any_troubled_life_nothing_is_doubled_and_no_loss_is_silent(kind):
    for seed in range(12):
        life = begun(seed=seed, **kind)
        live(life, 25, EVENTFUL | {lives.floods: 1, lives.marks_new_rows: 0.3})
        assert life.wrongs() == {}, seed
        assert any(life.alarms) or not life.unheard(), seed


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_in_a_life_without_withdrawals_none_is_recorded(kind):
    events = {event: weight for event, weight in EVENTFUL.items() if event is not lives.withdraws}
    for seed in range(8):
        assert live(Life(seed, track_changes=True, **kind), 30, events).changes == [], seed


def test_what_a_rule_remembers_is_bounded():
    life = live(begun(track_changes=True, **PAGED), 300, {lives.posts: 5, lives.floods: 1, lives.changes_its_links: 1})
    assert len(life.posted) > 1000
    assert len(life.state.remembered) < 40_000
    assert ListSnapshot.from_text(life.state.remembered).as_text() == life.state.remembered


@pytest.mark.parametrize("pins", [0, 3])
@pytest.mark.parametrize("is_dated", [True, False])
def test_a_gap_is_told_from_the_next_run_until_a_week_has_passed(is_dated, pins):
    life = begun(is_dated=is_dated)
    life.pinned = [life.shown.pop(5) for _ in range(pins)]
    days(life, 1)
    life.post(11)
    assert [life.run(hours) for hours in (1, 1, 24 * 6, 24)] == [False, True, True, False]


def test_paging_that_is_added_fills_a_gap_with_news_and_takes_the_rest_as_backlog():
    life = begun()
    life.post(14)
    assert [life.run(), life.run()] == [False, True]
    life.edit(**PAGED)
    life.run()
    assert is_kept(life)
    assert len(life.items) == len(life.posted)


def test_a_stale_cache_does_not_close_a_gap():
    life = begun()
    stale = life.listing()
    life.post(14)
    assert [life.run(), life.run(), life.run(listing=stale), life.run()] == [False, True, True, True]


@pytest.mark.parametrize("is_dated", [True, False])
def test_a_page_that_always_turns_over_has_no_gap_however_often_it_is_read(is_dated):
    life = Life(is_dated=is_dated)
    for _ in range(5):
        life.shown.clear()
        life.post(10)
        life.run(12)
        life.run(12)
    assert (life.unheard(), any(life.alarms)) == ([], False)


def test_a_rule_whose_runs_were_all_partial_has_news_and_then_its_backlog():
    life = Life(**PAGED)
    life.run(failing_page=2)
    life.post(2)
    life.run(failing_page=2)
    life.run()
    assert is_kept(life)
    assert len(life.items) == len(life.posted)


def test_an_oldest_first_list_is_read_to_its_end_or_the_operator_is_told():
    life = Life(max_pages=4, **PAGED)
    life.shown.reverse()
    life.run()
    life.post(10, at=999)
    assert (life.run(), life.unheard()) == (False, [])
    life.post(at=999)
    assert (life.run(), life.state.history.cause) == (True, "unread_pages")


def test_rows_that_are_appended_to_an_undated_page_are_news():
    life = Life(is_dated=False, per_page=100)
    life.run()
    life.edit(headers='{"Cookie": "a=1"}')
    life.post(2, at=999)
    life.run()
    assert is_kept(life)


@pytest.mark.parametrize("is_dated", [True, False])
@pytest.mark.parametrize("link_format", ["/content/{number}.htm", "/view/{token}", "/n/{number}.htm?k={token}"])
def test_changed_links_are_corrected_also_when_an_item_comes_back_much_later(is_dated, link_format):
    life = begun(is_dated=is_dated)
    old = life.shown[8]
    days(life, 120)
    life.link_format = link_format
    days(life)
    life.shown.remove(old)
    life.pinned.append(old)
    days(life, 1)
    only_titles_tell = not is_dated and link_format == "/view/{token}"
    assert (life.wrongs(), life.unheard(), life.alarms[-1]) == ({}, [], only_titles_tell)
    assert not [
        item for item in life.items.values() if item.title == old.title and item.url.endswith(f"n/{old.number}.htm")
    ]


def test_a_link_that_serves_a_new_notice_makes_a_new_item_but_a_stale_cache_does_not():
    life = begun()
    life.post(link="/current.pdf")
    life.run()
    stale = life.listing()
    del life.shown[0]
    life.post(link="/current.pdf")
    for listing in (None, stale, None):
        life.run(listing=listing)
    assert is_kept(life)
    assert sorted(item.title for item in life.items.values())[-2:] == [one.title for one in life.posted[-2:]]


def test_rows_that_look_different_are_a_doubt_unless_the_rule_was_written_without_them():
    life = begun()
    lives.marks_new_rows(life)
    assert (life.alarms[-1], life.state.history.cause) == (True, "rows_passed_over")
    life.edit(item_selector="li.plain")
    lives.marks_new_rows(life)
    lives.marks_new_rows(life)
    assert life.alarms[-2:] == [False, False]


def test_dates_that_are_gone_are_a_doubt_at_once():
    life = Life()
    life.run()
    life.is_dated = False
    assert (life.run(), life.state.history.cause) == (True, "dates_gone")


def test_each_amendment_is_recorded_once_and_a_stale_cache_or_an_edit_is_none():
    life = begun(track_changes=True, fields=DEADLINE)
    notice, stale = life.shown[2], life.listing()
    notice.deadline = "2031-02-01"
    for listing in (None, stale, None):
        life.run(listing=listing)
    notice.title = f"AMENDED: {notice.title}"
    life.run()
    notice.day += dt.timedelta(1)
    life.run()
    life.edit(title_selector="a")
    notice.title = notice.title.upper()
    life.run()
    assert life.changes == [(notice.number, "changed", name) for name in ("deadline", "title", "delivery_date")]


@pytest.mark.parametrize("place", [0, 4])
@pytest.mark.parametrize("is_dated", [True, False])
def test_an_item_is_withdrawn_after_two_runs_and_restored_when_it_is_back(is_dated, place):
    life = begun(track_changes=True, is_dated=is_dated)
    gone = life.shown.pop(place)
    days(life, 1)
    assert life.changes == []
    days(life, 1)
    life.shown.insert(place + 2, gone)
    days(life, 1)
    assert life.changes == [(gone.number, "withdrawn", None), (gone.number, "restored", None)]


@pytest.mark.parametrize(
    ("ages", "order"),
    [
        ([1, 2, 2, 5, 9], Order.NEWEST_FIRST),
        ([90, 70, 80, 60, 1, 2, 3, 4, 5, 6], Order.NEWEST_FIRST),
        ([1, 2, 30, 3, 4, 5, 6, 7, 8, 9], Order.NEWEST_FIRST),
        ([9, 8, 8, 5, 1], Order.OLDEST_FIRST),
        ([5, 1, 9, 2, 7, 3, 8, 4], Order.MIXED),
        ([-9, -7, -4, -1], Order.MIXED),
        ([3, 3, 3, 4], Order.UNKNOWN),
    ],
)
def test_the_order_of_a_list(ages, order):
    today = dt.date(2024, 6, 1)
    assert order_of([Item("", "", today - dt.timedelta(age), "") for age in ages], today) == order


def test_a_site_that_cuts_its_list_to_the_newest_rows_raises_no_alarm():
    life = begun(per_page=20)
    days(life, 4)
    life.per_page = 5
    days(life)
    assert (life.unheard(), any(life.alarms)) == ([], False)


def test_a_list_that_keeps_only_some_old_rows_has_shrunk():
    life = begun(per_page=20)
    days(life, 4)
    assert life.run(listing=life.listing()[12:17])


def test_a_link_that_passes_to_another_known_item_doubles_neither():
    life = begun()
    earlier = life.post(title="Open evening", link="/evening-2")
    life.run(24 * 7)
    later = life.post(title="Open evening", link="/evening")
    life.run()
    for notice in life.shown:
        notice.link = f"/{notice.day}/{notice.number}"
    life.run()
    for notice in life.shown:
        notice.link = None
    earlier.link, later.link = "/evening", "/evening-3"
    life.run()
    assert life.wrongs() == {}
    stored = {life.stored_as[item.id]: (item.url, item.date) for item in life.items.values()}
    assert [stored[one.number] for one in (earlier, later)] == [
        (lives.ORIGIN + one.link, one.day) for one in (earlier, later)
    ]


def test_rows_that_leave_a_changing_box_under_the_list_are_not_withdrawn():
    life = begun(track_changes=True)
    for turn in range(8):
        life.post()
        rows = life.listing()
        life.run(listing=[*rows[:5], *[(one, life._row_of(one)) for one in life.posted[turn % 3 : 9 : 3]]])
    assert [change for change in life.changes if change[1] == "withdrawn" and change[0] < 1009] == []
