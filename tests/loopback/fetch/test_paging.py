import datetime as dt
import json

import pytest

from tests.support.storing import let_time_pass
from tests.support.web import Reply, board


def publish(site, newest):
    """Two items a page, from `newest` down to 1."""
    for page, top in enumerate(range(newest, 0, -2), 1):
        more = f"<a class=next href='?p={page + 1}'>Next</a>" * (top > 2)
        site[f"/list?p={page}"] = board(*range(top, max(0, top - 2), -1), more=more)


def pages(site):
    return [int(path.partition("=")[2]) for path in site.paths()]


@pytest.fixture(params=["next link", "page number"])
def paged(request, lite, site):
    if request.param == "next link":
        return lite.add_rule(site.url("/list?p=1"), next_page_selector="a.next")
    return lite.add_rule(site.url("/list?p={page}"))


def test_a_run_reads_on_until_a_page_brings_nothing_new(lite, site, paged):
    publish(site, 6)
    lite.crawl()
    assert (pages(site)[:3], lite.last_run(paged)) == ([1, 2, 3], ("ok", None))
    lite.crawl()
    assert (pages(site), lite.last_run(paged)) == ([1], ("unchanged", None))
    publish(site, 9)
    lite.crawl()
    assert (pages(site), len(lite.titles())) == ([1, 2, 3], 9)


def test_max_pages_says_that_items_may_have_been_missed(lite, site, paged):
    publish(site, 8)
    lite.edit_rule(paged, max_pages=2)
    assert "items may have been missed" in lite.crawl().stdout
    assert (pages(site), lite.statuses(paged)) == ([1, 2], ["ok"])


def test_the_gap_of_a_partial_run_is_filled(lite, site, paged):
    publish(site, 2)
    lite.crawl()
    publish(site, 10)
    site["/list?p=3"] = Reply(status=403)
    lite.crawl(status=3)
    assert (lite.last_run(paged)[0], len(lite.titles())) == ("partial", 6)
    assert "page 3 failed: HTTP error 403" in lite.last_run(paged)[1]
    site["/list?p=1"] = Reply(status=403)
    lite.crawl(status=3)
    publish(site, 10)
    site.paths()
    lite.crawl()
    assert (pages(site), len(lite.titles())) == ([1, 2, 3, 4, 5], 10)


def test_rows_count_as_new_before_filters_apply(lite, site, paged):
    lite.edit_rule(paged, include_regex="Notice 1$")
    publish(site, 8)
    lite.crawl()
    site.paths()
    publish(site, 9)
    lite.crawl()
    assert (lite.titles(), pages(site)) == (["Notice 1"], [1, 2])


def test_where_a_list_ends(lite, site):
    site["/empty/1"], site["/empty/2"] = board(1), board()
    site["/same/1"] = site["/same/2"] = board(2)
    site["/loop"] = board(3, more="<a class=next href=loop>Next</a>")
    site["/script"] = board(4, more="<a class=next href='javascript:next()'>Next</a>")
    for path in ("/empty/{page}", "/same/{page}", "/loop", "/script"):
        lite.add_rule(site.url(path), next_page_selector="a.next")
    assert lite.crawl().stdout.splitlines()[-1] == "4 rules run (4 ok), 4 new items."
    assert len(site.paths()) == 6


def test_page_numbers_in_a_post_body(lite, site):
    site["/api"] = lambda request: board(*[[1], [2], []][json.loads(request.body)["page"] - 1])
    lite.add_rule(site.url("/api"), post_body='{"page": {page}}')
    lite.crawl()
    assert lite.titles() == ["Notice 1", "Notice 2"]


def test_earlier_addresses_are_read_once_more_after_a_rollover(lite, site):
    day = [f"/{dt.datetime.now(dt.UTC).date() - dt.timedelta(back)}" for back in range(4)]
    site[day[0]] = board(1)
    rule = lite.add_rule(site.url("/{today:%Y-%m-%d}"))
    lite.crawl()
    let_time_pass(lite, days=3)
    site[day[1]], site[day[3]] = board(2), board(3)
    site.paths()
    lite.crawl()
    lite.crawl()
    assert (site.paths(), len(lite.titles())) == ([*day, day[0]], 3)
    assert lite.statuses(rule) == ["ok", "ok", "unchanged"]
