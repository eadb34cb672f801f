"""The pause between a rule's runs."""

from rulecrawler.tracking.health.history import DAY, HOUR, WEEK
from rulecrawler.tracking.polling import Pace

MONDAY, LEAST, MOST = 1_704_067_200, 300, 12 * HOUR


def pause_after(seconds, posts_at, page_size=20):
    pace = Pace()
    for at in range(0, seconds + 1, HOUR):
        pace = pace.after(MONDAY + at, posts_at(at))
    return pace.next_run(LEAST, MOST, page_size) - pace.at


def in_office_hours(at):
    return int(at % WEEK < 5 * DAY and 9 <= at % DAY // HOUR < 17)


def test_a_board_is_only_watched_in_its_first_week():
    assert pause_after(6 * DAY, lambda _: 0) == LEAST


def test_a_quiet_board_is_asked_less_often_than_a_busy_one_and_within_the_limits():
    assert LEAST <= pause_after(8 * WEEK, lambda _: 1) < HOUR < pause_after(8 * WEEK, lambda _: 0) <= MOST


def test_a_board_is_asked_more_often_in_its_own_hours():
    assert 2 * pause_after(4 * WEEK + 11 * HOUR, in_office_hours) < pause_after(4 * WEEK + 23 * HOUR, in_office_hours)


def test_a_short_page_is_asked_before_it_turns_over():
    assert pause_after(4 * WEEK, lambda _: 1, page_size=1) < pause_after(4 * WEEK, lambda _: 1)
