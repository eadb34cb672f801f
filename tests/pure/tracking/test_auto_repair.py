"""New addresses, undone repairs, and when an attempt is due."""

import pytest

from rulecrawler.actions.repair.case import undone_versions
from rulecrawler.core.page import Hop, Page
from rulecrawler.extract.page_kind import page_mark
from rulecrawler.rules.request.redirects import after_redirects
from rulecrawler.tracking.health.history import DAY
from rulecrawler.tracking.health.repair_trigger import RepairAttempts, RuleProblem
from tests.support.reading import NOW, rule

SITE = "http://site.test"


def moved(target, status=301, **columns):
    one = rule(**columns)
    return after_redirects(one, [Hop(one.source.address(1, NOW).url, status)], target)


@pytest.mark.parametrize(
    ("old", "target", "new"),
    [
        (f"{SITE}/a", "https://new.test/b#top", "https://new.test/b"),
        (f"{SITE}/a?p={{page}}", f"{SITE}/b/c?p=1", f"{SITE}/b/c?p={{page}}"),
        (f"{SITE}/a/{{page}}.htm", f"{SITE}/b/c/1.htm", f"{SITE}/b/c/{{page}}.htm"),
        (f"{SITE}/a/{{today:%Y/%m}}/", f"{SITE}/b/c/2024/06/", f"{SITE}/b/c/{{today:%Y/%m}}/"),
        ("http://me:pw@site.test/a", f"{SITE}/b", "http://me:pw@site.test/b"),
        (f"{SITE}/a?p={{page}}", f"{SITE}/a", None),  # the paging would be lost
        (f"{SITE}/a/{{page}}.htm", f"{SITE}/b/index.htm", None),
        ("http://me:pw@site.test/a", "http://new.test/a", None),  # the login would go to another host
    ],
)
def test_a_new_address_keeps_the_placeholders_and_the_login(old, target, new):
    assert moved(target, crawl_url=old).get("crawl_url") == new


def test_a_secret_is_never_written_out(monkeypatch):
    monkeypatch.setenv("RULECRAWLER_SECRET_KEY", "hunter2")
    one = rule(crawl_url=f"{SITE}/a?k={{secret:KEY}}")
    changes = after_redirects(one, [Hop(f"{SITE}/a?k=hunter2", 301)], f"{SITE}/b?k=hunter2")
    assert changes == {"crawl_url": f"{SITE}/b?k={{secret:KEY}}"}


def test_only_what_is_permanent_and_keeps_the_request_is_followed():
    assert not moved(f"{SITE}/b", 302) and not moved(f"{SITE}/b", post_body="a=1")
    assert moved(f"{SITE}/b", 308, post_body="a=1")
    assert not moved("http://new.test/b", headers='{"Cookie": "a=1"}')
    hops = [Hop(f"{SITE}/a", 301), Hop(f"{SITE}/b", 302)]
    assert after_redirects(rule(), hops, f"{SITE}/b?session=1") == {"crawl_url": f"{SITE}/b"}


def test_the_later_pages_move_with_the_first():
    changes = moved(f"{SITE}/b/index.htm", crawl_url=f"{SITE}/a/index.htm", next_page_url=f"{SITE}/a/i_{{page}}.htm")
    assert changes["next_page_url"] == f"{SITE}/b/i_{{page}}.htm"


@pytest.mark.parametrize(
    ("states", "ours", "undone"),
    [("aba", {0}, "b"), ("abca", {0, 1}, "bc"), ("aba", {0, 1}, ""), ("ab", {0}, ""), ("abac", {0}, "")],
    ids=["undone", "two at once", "the site went back", "kept", "edited since"],
)
def test_an_undo_is_a_persons_return_to_an_earlier_state(states, ours, undone):
    *versions, row = ({"id": number, "item_selector": state} for number, state in enumerate(states))
    assert "".join(version["item_selector"] for version in undone_versions(row, versions, ours)) == undone


def test_an_attempt_waits_for_a_second_run_and_then_for_a_change_or_a_day():
    memory, previous, attempts = RepairAttempts(), 0, []
    for at, mark in [(10, "a"), (20, None), (30, "a"), (40, "a"), (50, "a"), (60, "b"), (70, "b"), (60 + DAY, "b")]:
        if mark:
            problem = RuleProblem("no list", False, mark, at, previous, was_well=False)
            memory = memory.noticing(problem)
            if memory.is_due(problem):
                attempts.append(at)
                memory = memory.having_tried(problem)
        previous = at
    assert attempts == [40, 60, 60 + DAY]


def test_a_counter_or_a_token_does_not_change_a_page():
    def mark(visits, name="old", title="News"):
        return page_mark(Page(SITE, f'<p class="{name}">{visits}<a href="/n?t={visits}">{title}</a>'.encode()))

    assert mark(1) == mark(22)
    assert len({mark(1), mark(1, name="new"), mark(1, title="More")}) == 3
