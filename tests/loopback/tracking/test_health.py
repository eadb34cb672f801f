"""Health as users meet it: the view, `status`, `--quiet`, back-off and pruning."""

import json

from rulecrawler.store.rules.runs import KEEP_RUNS
from tests.support.storing import let_time_pass
from tests.support.web import Reply, board


def test_status_lists_the_worst_first_and_quiet_prints_each_change_once(app, site):
    site["/fine"] = site["/shrinks"] = site["/breaks"] = board(*range(20))
    fine, shrinks, breaks = (app.add_rule(site.url(path)) for path in ("/fine", "/shrinks", "/breaks"))
    assert [app.crawl("--quiet").stdout for _ in range(4)] == [""] * 4
    app.run("status")
    site["/shrinks"], site["/breaks"] = board(1, 2), "Redesigned"
    assert app.crawl("--quiet", status=3).stdout.splitlines() == [
        f"rule {shrinks} (Site) is degraded: the list has shrunk to 2 rows, from at least 20. "
        f"Next: rulecrawler repair {shrinks} (or, if that is as it should be: rulecrawler status --dismiss {shrinks})",
        f"rule {breaks} (Site) is broken: the rule finds no rows, so the page may have been redesigned "
        f"(no_items: item_selector 'li' matches no row (200, 10 B)). Next: rulecrawler repair {breaks}",
    ]
    assert app.run("crawl", "--quiet", "-s", "DOWNLOAD_DELAY=0", status=3).stdout == ""
    new, off = app.add_rule(site.url("/fine")), app.add_rule(site.url(), enabled=False)
    listed = json.loads(app.run("status", "--json", status=3).stdout)["rules"]
    assert [(rule["rule_id"], rule["health"], bool(rule["last_ok_at"])) for rule in listed] == [
        (breaks, "broken", True),
        (shrinks, "degraded", True),
        (new, "new", False),
        (fine, "ok", True),
        (off, "disabled", False),
    ]
    assert f"rulecrawler repair {breaks}" in app.run("status", status=3).stdout.splitlines()[1]
    site["/breaks"] = board(1, *range(20))
    assert app.crawl("--quiet").stdout == f"rule {breaks} (Site) has recovered.\n"


def test_the_clock_makes_a_rule_stale(app, site):
    site["/list"] = board(1)
    rule, monthly = app.add_rule(site.url()), app.add_rule(site.url(), interval_minutes=30 * 24 * 60)
    app.crawl()
    app.crawl()
    let_time_pass(app, days=2)
    assert app.health(rule) == ("ok", None)
    let_time_pass(app, days=8)
    assert (app.health(rule)[0], "is cron working?" in app.health(rule)[1]) == ("stale", True)
    assert app.health(monthly) == ("ok", None)
    app.run("status", status=3)
    let_time_pass(app, days=400)
    assert "is stale: nothing new since 20" in app.crawl("--quiet").stdout
    site["/list"] = board(2, 1)
    app.crawl()
    assert app.health(rule) == ("ok", None)


def test_back_off(app, site):
    site["/list"] = Reply(status=403)
    rule = app.add_rule(site.url())
    for _ in range(3):
        app.crawl(status=3)
    assert app.health(rule)[0] == "broken"
    assert "1 rule not due" in app.crawl().stdout
    let_time_pass(app, minutes=16)
    app.crawl(status=3)
    site["/list"] = board(1)
    app.edit_rule(rule, headers='{"Cookie": "a=1"}')
    app.crawl()
    assert (app.statuses(rule), app.health(rule)) == (["fetch_failed"] * 4 + ["ok"], ("ok", None))


def test_old_runs_are_pruned_but_each_rule_keeps_its_last(app, site):
    site["/list"] = board(1)
    rule, deleted = app.add_rule(site.url()), 99
    for owner in [rule] * (KEEP_RUNS + 5) + [deleted]:
        app.insert("crawl_runs", rule_id=owner, status="error", started_at="2020-01-01 00:00:00")
    app.insert("crawl_runs", rule_id=deleted, status="ok")
    app.crawl()
    assert (app.statuses(rule), app.statuses(deleted)) == (["error"] * (KEEP_RUNS - 1) + ["ok"], ["ok"])
