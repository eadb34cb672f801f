"""Teasers, side lists, search results and other sections are never the list, in any language."""

import random
from dataclasses import replace

import pytest

from rulecrawler.core.i18n import translations
from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Hop
from rulecrawler.infer.repair.result import ObjectionCode
from rulecrawler.infer.repair.site_search import CandidateLink, examine, list_name
from rulecrawler.rules.request.redirects import at_address
from tests.support.drafting import LATER, past_of, repair
from tests.support.layouts import page_of
from tests.support.reading import LIST as URL
from tests.support.reading import rule
from tests.support.sites import BOX, LANGUAGES, RULE, TABLE, Town

ORIGIN = "http://site.test"
PASSWORD = '<form><input name="u"><input type="password"></form>'


@pytest.fixture(params=LANGUAGES)
def town(request):
    town = Town(LANGUAGES[request.param])
    town.path, town.has_pager = URL.removeprefix(ORIGIN), False
    town.before = town.board()
    town.newest += 1
    return town


def redirected(source, path):
    return replace(page_of(source, ORIGIN + path), hops=(Hop(URL, 302),))


def sought(town, source, label, path="/new/all.htm"):
    """What a search of the site makes of a page."""
    known_items, url = past_of(RULE, town.before), ORIGIN + path
    name = list_name(known_items, page_of(town.answer("/")))
    return examine(
        at_address(rule(**RULE), url),
        page_of(source, url),
        CandidateLink(1, url, label),
        known_items,
        name,
        LATER,
        Budget(),
    )


def message(town):
    return f"<p>{town.words.closed * 6}</p>"


REDESIGNS = {
    "plain": lambda t: t.page(t.words.board, t.rows(t.numbers(), TABLE)),
    "under a banner": lambda t: t.page(t.words.board, message(t), t.rows(t.numbers(), TABLE)),
    "under a year": lambda t: t.page(t.words.board, "<h2>2024</h2>" + t.rows(t.numbers(), TABLE)),
    "longer": lambda t: t.page(t.words.board, t.rows(t.numbers(20), TABLE)),
    "beside a copy": lambda t: t.page(t.words.board, t.rows(t.numbers(), TABLE), t.box(t.words.latest, t.numbers())),
    "login in the bar": lambda t: t.page(t.words.board, t.rows(t.numbers(), TABLE), f"<nav>{PASSWORD}</nav>"),
    "renamed": lambda t: t.page(t.words.board, t.rows(t.numbers(), TABLE)).replace(t.words.board, "Bulletin"),
    "shorter, with a pager": lambda t: t.page(
        t.words.board, t.rows(t.numbers(4), TABLE) + f'<a href="?p=2">{t.words.next}</a>'
    ),
}
IMPOSTORS = {
    "closed, with a box": lambda t: t.page(t.words.closed, "", t.box(t.words.latest, t.numbers())),
    "closed, with a box inside": lambda t: t.page(t.words.closed, message(t) + t.box(t.words.latest, t.numbers())),
    "closed, with the list's name on the box": lambda t: t.page(t.words.closed, "", t.box(t.words.board, t.numbers())),
    "closed, with a bare list": lambda t: t.page(t.words.closed, message(t), t.rows(t.numbers(), TABLE)),
    "a message under the old name": lambda t: t.page(t.words.board, message(t), t.box(t.words.latest, t.numbers())),
    "login": lambda t: t.page(t.words.board, PASSWORD + t.rows(t.numbers(), TABLE)),
    "most read": lambda t: t.page(t.words.board, t.rows(random.Random(1).sample(t.numbers(), 10), BOX)),
    "a selection": lambda t: t.page(t.words.board, t.rows(t.numbers(20)[::2], TABLE)),
    "mixed with another section": lambda t: t.page(
        t.words.other, t.rows([n for number in t.numbers(6) for n in (number, number + 400)], TABLE)
    ),
    "teaser": lambda t: t.page(t.words.other, message(t) + t.box(t.words.board, t.numbers(8), "/x/all.htm")),
}


@pytest.mark.parametrize("name", REDESIGNS)
def test_the_list_is_proved_at_its_own_address_and_at_another(town, name):
    town.look = TABLE
    source = REDESIGNS[name](town)
    here = repair(RULE, town.before, source)
    assert here.is_proved, here.objections
    assert "all" in here.changes["item_selector"]
    there = sought(town, source, "Bulletin" if name == "renamed" else town.words.board).repair
    assert there.is_proved, there.objections


@pytest.mark.parametrize("name", IMPOSTORS)
def test_an_impostor_is_proved_nowhere(town, name):
    source = IMPOSTORS[name](town)
    assert not repair(RULE, town.before, source).is_proved
    assert not repair(RULE, town.before, redirected(source, "/elsewhere")).is_proved
    assert not sought(town, source, town.words.other).repair.is_proved


def test_the_home_page_is_never_the_list_even_if_the_rule_reads_it(town):
    proposal = repair(RULE, town.before, redirected(town.board(), "/index.html"))
    assert (proposal.is_needed, proposal.changes, proposal.codes) == (True, {}, {ObjectionCode.HOME_PAGE})


def test_search_results_are_known_by_their_search_box(town):
    source = town.page(town.words.board, '<input name="x" value="abc">' + town.rows(town.numbers()))
    assert sought(town, source, town.words.board, "/f?x=abc").repair.codes == {ObjectionCode.SEARCH_RESULTS}


def test_a_later_page_of_the_list_is_not_its_first(town):
    source = town.page(town.words.board, town.rows(town.numbers(skipped=7)))
    assert ObjectionCode.HOLES in sought(town, source, town.words.board).repair.codes


def test_a_rule_that_now_matches_only_a_side_list_gets_the_list_back(town):
    side = f"<div><h3>{town.words.latest}</h3>{town.rows(town.numbers(4))}</div>"
    after = town.page(town.words.board, town.rows(town.numbers(), TABLE), side)
    proposal = repair(RULE, town.before, after, is_degraded=True)
    assert (proposal.is_proved, len(proposal.items)) == (True, 10)


def test_the_link_beside_known_items_is_followed_first(town):
    town.path, town.link = "/z/9.htm", "/p/{}/"
    home = town.answer("/").replace(town.words.board, "Bulletin")
    home += '<a href="/logout">Bye</a><a href="/a.pdf">File</a><a href="http://else.test/">Friend</a>'
    leads = sought(town, home, "", "/").leads
    assert leads[0].url == f"{ORIGIN}/z/9.htm"
    assert not [lead for lead in leads if lead.url.endswith(("logout", "pdf", "else.test/"))]


def test_every_objection_has_chinese_words():
    untranslated = [g for g in ObjectionCode if translations("zh", "upkeep").gettext(g.value) == g.value]
    assert untranslated == [ObjectionCode.FAILURE]
