"""A crawl repairs its own rules: with proof, once, with a notice, and never against a person."""

import json
import threading

import pytest

from tests.support.product import wait_until
from tests.support.sites import CHINESE, RULE, TABLE, WELSH, Town
from tests.support.web import Reply, redirect


def follow(app, site, town, **columns):
    town.served_by(site)
    rule = app.add_rule(site.url(town.path), **RULE | {"auto_repair": True} | columns)
    app.crawl()
    town.newest += 1
    app.crawl()
    return rule


def days(app, town, count):
    for _ in range(count):
        town.newest += 1
        app.crawl(status=None)


def versions(app):
    return app.column("SELECT id FROM rule_history ORDER BY id")


def assert_kept(app, rule, town):
    assert app.health(rule)[0] == "ok"
    assert app.column("SELECT title FROM title_and_url WHERE NOT backlog ORDER BY title") == town.titles(126)
    assert len(app.titles()) == len(set(app.titles()))


def inbox_of(app, new_site, **subscription):
    inbox = new_site()
    inbox["/"] = "{}"
    app.insert("subscriptions", target=inbox.origin.replace("http", "json"), **subscription)
    return lambda: [json.loads(request.body)["message"] for request in inbox.asked()]


def test_a_redesign_is_mended_in_its_first_crawl_told_once_and_can_be_undone(app, site, new_site):
    town, messages = Town(), inbox_of(app, new_site, kind="health")
    rule = follow(app, site, town)
    town.look, town.newest = TABLE, town.newest + 2
    printed = app.crawl("--quiet").stdout
    assert_kept(app, rule, town)
    undo = f"rulecrawler history {rule} --restore {versions(app)[0]}"
    [message] = messages()
    assert undo in message and "item_selector = " in message and printed.strip() in message
    app.run(*undo.split()[1:])
    town.newest += 1
    assert "was made before, and undone" in app.crawl(status=3).stdout
    assert app.column("SELECT item_selector FROM rules") == [RULE["item_selector"]]
    assert "Proved and saved" in app.run("repair", "--apply").stdout


def test_without_auto_repair_nothing_is_written(lite, site):
    town = Town()
    follow(lite, site, town, auto_repair=False)
    town.look = TABLE
    days(lite, town, 2)
    assert versions(lite) == []


@pytest.mark.parametrize(("status", "path"), [(301, "/new.htm"), (302, "/notices/list.htm")])
def test_only_a_permanent_redirect_that_holds_is_saved(lite, site, status, path):
    town = Town()
    follow(lite, site, town)
    town.answers[town.path], town.path = redirect("/new.htm", status), "/new.htm"
    days(lite, town, 1)
    assert versions(lite) == []
    days(lite, town, 1)
    assert lite.column("SELECT crawl_url FROM rules") == [site.url(path)]


def test_an_undated_chinese_board_lives_through_a_relaunch(lite, site, new_site):
    town, messages = Town(CHINESE), inbox_of(lite, new_site, kind="health")
    town.is_dated, lite.env["RULECRAWLER_LANGUAGE"] = False, "zh"
    rule = follow(lite, site, town, date_selector=None)
    town.path, town.look, town.link = "/xxgk/index.htm", TABLE, "/art/{}/"
    days(lite, town, 2)
    assert_kept(lite, rule, town)
    assert "已在另一个地址找到该列表" in messages()[-1]


def test_a_list_whose_known_items_have_left_its_first_page_is_proved_on_the_next(lite, site):
    town = Town(WELSH)
    rule = follow(lite, site, town)
    town.answers[town.path], town.path, town.look = redirect("/"), "/a/b.htm", TABLE
    town.newest += 14
    days(lite, town, 2)
    assert_kept(lite, rule, town)


def test_a_gap_teaches_the_pager(lite, site):
    town = Town(WELSH)
    rule = follow(lite, site, town)
    town.newest += 25
    lite.crawl()
    assert_kept(lite, rule, town)
    assert lite.column("SELECT next_page_selector FROM rules") == ["a.next"]


def test_a_search_is_bounded_stays_on_its_host_and_is_not_repeated(lite, site, new_site):
    town, elsewhere = Town(), new_site()
    rule = follow(lite, site, town)
    links = "".join(f'<a href="/s/{n}">Section {n}</a>' for n in range(100))
    town.answers = {f"/s/{n}": redirect(elsewhere.url() if n % 2 else f"/s/{n + 1}") for n in range(100)}
    town.answers["/"], town.path = town.page("Home", links, town.box("Latest", town.numbers())), ""
    requests = []
    for _ in range(3):
        site.log.clear()
        lite.crawl("-a", f"rule={rule}", status=3)
        requests.append(len(site.log))
    assert requests[0] == requests[2] == 1 and 30 < requests[1] <= 40
    assert (elsewhere.log, versions(lite)) == ([], [])
    a_day_ago = json.loads(lite.column("SELECT memory FROM upkeep")[0])
    a_day_ago["tried_at"] -= 86_400
    lite.sql("UPDATE upkeep SET memory = :memory", memory=json.dumps(a_day_ago))
    lite.crawl("-a", f"rule={rule}", status=3)
    assert site.asked("/")


def test_a_stale_list_is_found_where_it_goes_on(lite, site):
    town = Town()
    rule = follow(lite, site, town)
    town.answers[town.path], town.path = town.board(), "/new/notices.htm"
    memory = json.loads(lite.column("SELECT memory FROM rule_state")[0])
    memory["history"]["news_at"] -= 3 * 365 * 86_400
    lite.sql("UPDATE rule_state SET memory = :memory", memory=json.dumps(memory))
    days(lite, town, 2)
    assert_kept(lite, rule, town)


def test_an_edit_made_meanwhile_wins(lite, site):
    town = Town()
    rule = follow(lite, site, town)
    town.look = TABLE
    site.log.clear()

    def board(_):
        if len(site.asked()) == 2:  # auto-repair's own request
            lite.edit_rule(rule, item_selector="#all tr")
        return town.board()

    town.answers[town.path] = board
    lite.crawl(status=3)
    assert lite.column("SELECT item_selector FROM rules") == ["#all tr"]
    assert lite.sql("SELECT * FROM repairs") == []


def test_upkeep_delays_no_other_rule_and_overlapping_crawls_mend_once(app, site, new_site):
    town, other, other_site, let_go = Town(), Town(CHINESE), new_site(), threading.Event()
    app.add_rule(other_site.url(other.served_by(other_site).path), **RULE)
    messages = inbox_of(app, new_site)
    rule = follow(app, site, town)
    town.path = "/moved.htm"
    app.crawl(status=3)
    home = town.answer("/")
    town.answers["/"] = lambda _: let_go.wait(60) and home
    other.newest += 1
    slow = app.start_crawl()
    wait_until(lambda: site.asked("/"))
    assert other.titles(other.newest)[0] in messages()[-1]
    other.newest += 1
    app.crawl()
    assert other.titles(other.newest)[0] in messages()[-1]
    let_go.set()
    app.finish(slow)
    assert (len(versions(app)), app.health(rule)[0]) == (1, "ok")


def test_repair_relocates_when_asked_and_accept_saves_what_is_unproved(lite, site):
    town = Town()
    rule = follow(lite, site, town, auto_repair=False)
    town.answers[town.path], town.path = Reply(status=410), "/new.htm"
    quick = ("-s", "DOWNLOAD_DELAY=0")
    [report] = json.loads(lite.run("repair", rule, "--json", *quick).stdout)
    assert (report["outcome"], list(report["changes"])) == ("proved", ["crawl_url"])
    town.newest, town.has_pager, town.look = 160, False, TABLE
    assert f"repair {rule} --accept" in lite.run("repair", rule, "--apply", *quick, status=3).stdout
    assert "name the rules" in lite.run("repair", "--accept", status=2).stderr
    assert "Saved without proof" in lite.run("repair", rule, "--accept", *quick).stdout
    lite.crawl()
    assert town.titles(160)[0] in lite.titles()


def test_a_version_whose_slug_is_taken_is_restored_without_it(app, site):
    rule = app.add_rule(site.url(), slug="notices")
    app.sql("DELETE FROM rules")
    heir = app.add_rule(site.url("/heir"), slug="notices")
    assert f"rule {heir} has it now" in app.run("history", rule, "--restore", versions(app)[0]).stdout
    assert app.sql("SELECT id, slug FROM rules ORDER BY id") == [(rule, None), (heir, "notices")]
