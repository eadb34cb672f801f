"""`add` and `repair` find the way to a list, with no browser."""

import json

import pytest

from tests.support import gates
from tests.support.gates import Harbour, assert_followed, follow_open_board, stored
from tests.support.web import Reply


@pytest.mark.parametrize(
    ("kind", "told"),
    [
        (gates.NeedsSession, "session"),
        (gates.NeedsReferer, "session"),
        (gates.Disclaimer, "accepted the site's disclaimer ('Weiter')"),
        (gates.SearchForm, "submitted the search form"),
        (gates.Postback, "clicked the pager"),
    ],
)
def test_add_gets_past_a_gate_and_says_how(lite, site, kind, told):
    harbour = kind().served_by(site)
    assert told in lite.run("add", site.url()).stdout
    assert_followed(lite, site, harbour)
    assert_followed(lite, site, harbour)


def test_an_open_board_costs_one_request(lite, site):
    Harbour().served_by(site)
    lite.run("add", site.url())
    assert site.paths() == ["/list"]


@pytest.mark.parametrize(
    "form",
    [
        '<input type="email" name="mail"><button>Subscribe</button>',
        '<input name="user"><input type="password" name="word"><button>Continue</button>',
        '<label><input type="checkbox" name="sure"> I agree</label><button>Delete my account</button>',
        '<textarea name="text"></textarea><button>Submit</button>',
    ],
)
def test_a_form_that_does_something_is_never_sent(lite, site, form):
    site["/list"] = Harbour().page(f'<form method="post" action="/act">{form}</form>')
    lite.run("add", site.url(), status=3)
    assert site.asked("/act") == []


def test_a_pager_that_cannot_be_followed_is_told(lite, site):
    site["/list"] = Harbour().listing(
        1, '<b>1</b> <a href="javascript:turn(2)">2</a> <a href="javascript:turn(2)">Next</a>'
    )
    assert "reads only the first" in lite.run("add", site.url()).stdout


def test_a_copied_request_with_a_link_template(lite, site):
    harbour = Harbour()

    def api(request):
        is_welcome = request.headers.get("cookie") == "key=abc123def456"
        return gates.as_json(harbour.records(json.loads(request.body)["pageNo"])) if is_welcome else Reply(status=403)

    site["/api"] = api
    command = f"""curl '{site.url("/api")}' \\\n -b 'key=abc123def456' --json '{{"pageNo":1}}' --compressed"""
    shown = lite.run("add", "--curl", command, "--link", site.url("/notice/{}.html")).stdout
    assert "abc123def456" not in shown
    assert_followed(lite, site, harbour)


@pytest.mark.parametrize("kind", [gates.NeedsSession, gates.NeedsReferer, gates.Disclaimer, gates.SearchForm])
def test_repair_gets_past_a_new_gate(lite, site, kind):
    rule = follow_open_board(lite, site)
    harbour = kind().served_by(site)
    lite.crawl(status=3)
    assert "Proved and saved" in lite.run("repair", rule, "--apply").stdout
    assert_followed(lite, site, harbour)


def test_upkeep_opens_a_session_by_itself(lite, site):
    follow_open_board(lite, site, auto_repair=True)
    harbour = gates.NeedsSession().served_by(site)
    lite.crawl(status=None)
    assert_followed(lite, site, harbour)


def test_upkeep_agrees_to_nothing(lite, site):
    rule = follow_open_board(lite, site, auto_repair=True)
    gates.Disclaimer().served_by(site)
    told = [lite.crawl(status=3).stdout for _ in range(3)]
    assert "for a person to decide" in "".join(told)
    assert (lite.health(rule)[0], lite.column("SELECT steps_after FROM rules")) == ("broken", [None])


def test_upkeep_fills_a_gap_by_a_postback(lite, site):
    harbour = gates.Postback().served_by(site)
    lite.add_rule(site.url(), item_selector="#notices > li", date_selector="time", auto_repair=True)
    for posted in (0, 1, 12, 1):
        harbour.newest += posted
        lite.crawl()
    assert set(harbour.items(site)) - set(stored(lite)) <= set(Harbour().items(site)[:12])
    assert lite.column("SELECT health FROM rule_health") == ["ok"]
