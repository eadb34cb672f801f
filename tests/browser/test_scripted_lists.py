"""The browser finds a list's request once, and the crawl stays plain."""

import pytest

from tests.support import gates
from tests.support.gates import assert_followed, follow_open_board

pytestmark = pytest.mark.usefixtures("chromium")


def test_the_request_its_token_its_paging_and_its_links_are_found(lite, site):
    harbour = gates.Scripted().served_by(site)
    assert "a crawl needs no browser" in lite.run("add", site.url()).stdout
    rule = lite.sql("SELECT render, crawl_url, page_url, first_page, page_step, app_name, info_area FROM rules")
    assert rule == [(False, site.url("/api"), site.url(), 0, gates.PER_PAGE, "Port of Example", "Notices")]
    assert_followed(lite, site, harbour)
    assert_followed(lite, site, harbour)
    assert "already read" in lite.run("add", site.url()).stdout


def test_a_signed_request_gets_a_rule_that_renders(lite, site):
    harbour = gates.Signed().served_by(site)
    assert "so the rule has render" in lite.run("add", site.url()).stdout
    assert_followed(lite, site, harbour)


def test_without_a_browser_it_says_so(lite, site):
    gates.Scripted().served_by(site)
    assert "the page can't be rendered" in lite.run("add", site.url(), "-s", "CHROMIUM_PATH=/none", status=3).stdout


def test_a_list_that_moves_into_a_script_mends_itself(lite, site):
    follow_open_board(lite, site, auto_repair=True)
    harbour = gates.Scripted().served_by(site)
    harbour.move_on()
    assert "reached in another way" in lite.crawl().stdout
    assert_followed(lite, site, harbour)
    assert lite.sql("SELECT render, page_url FROM rules") == [(False, site.url())]
