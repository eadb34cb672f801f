"""Who hears of what, and when."""

import json
import threading

import pytest

from tests.support.hooks import Hook
from tests.support.product import wait_until
from tests.support.web import Reply, board


@pytest.fixture
def subscribe(new_site):
    def add(app, **columns):
        hook = Hook(new_site())
        hook.id = app.insert("subscriptions", target=hook.target, **columns)
        return hook

    return add


def test_who_hears_of_what(app, site, subscribe):
    site["/a"], site["/b"] = board(1), board(2)
    for area in "ab":
        app.add_rule(site.url(f"/{area}"), info_area=area)
    everything, only_b = subscribe(app), subscribe(app, app_name="Site", info_area="b")
    odd, other = subscribe(app, title_regex="[135]$", app_name=""), subscribe(app, app_name="Other")
    off, health = subscribe(app, enabled=False), subscribe(app, kind="health")
    app.crawl()
    site["/a"] = board(4, 3, 1)
    app.crawl()
    late = subscribe(app)
    site["/b"] = board(5, 3, 2)
    app.crawl()
    app.crawl()
    hooks = everything, only_b, odd, late, other, off, health
    assert [hook.numbers() for hook in hooks] == [[3, 4, 5], [3, 5], [3, 5], [5], [], [], []]
    assert [(message["title"], message["message"]) for message in everything.messages] == [
        (
            "rulecrawler: 2 new items",
            f"Site / a\n- Notice 4\n  {site.origin}/item/4\n- Notice 3\n  {site.origin}/item/3",
        ),
        ("rulecrawler: 1 new item", f"Site / b\n- Notice 5\n  {site.origin}/item/5"),
    ]


def test_the_backlog_behind_a_partial_first_run_is_not_announced(lite, site, subscribe):
    site["/1"], site["/2"] = board(3), Reply(status=403)
    lite.add_rule(site.url("/{page}"))
    hook = subscribe(lite)
    lite.crawl(status=3)
    site["/1"], site["/2"] = board(4, 3), board(2, 1)
    lite.crawl()
    assert hook.numbers() == [4]


def test_a_quiet_crawl_still_learns_why_a_target_failed(lite, site, subscribe):
    site["/list"] = board(1)
    lite.add_rule(site.url())
    subscribe(lite).status = 503
    lite.crawl()
    site["/list"] = board(2, 1)
    lite.crawl("--quiet")
    assert "503" in lite.column("SELECT last_error FROM subscriptions")[0]


def test_a_failed_target_is_retried_and_holds_up_no_other(app, site, subscribe):
    site["/list"] = board(1)
    app.add_rule(site.url())
    failing, working, bad_regex = subscribe(app), subscribe(app), subscribe(app, title_regex="(")
    app.insert("subscriptions", target="nonsense://TOKEN123")
    failing.status = 500
    app.crawl()
    site["/list"] = board(4, 3, 2, 1)
    output = app.crawl("-L", "DEBUG")
    errors = app.column("SELECT last_error FROM subscriptions ORDER BY id")
    assert (working.numbers(), errors[1]) == ([2, 3, 4], None)
    assert ("500" in errors[0], "title_regex" in errors[2], "Apprise" in errors[3]) == (True, True, True)
    status = app.run("status", status=3).stdout
    assert f"subscription {failing.id} fails, with 3 alerts waiting" in status
    assert "TOKEN123" not in output.stdout + output.stderr + status + app.run("notify", status=3).stdout
    app.sql("UPDATE title_and_url SET hidden = true WHERE title = 'Notice 2'")
    app.sql("DELETE FROM title_and_url WHERE title = 'Notice 3'")
    app.sql("UPDATE subscriptions SET title_regex = NULL")
    app.sql("DELETE FROM subscriptions WHERE target LIKE 'nonsense%'")
    failing.status = 200
    app.run("notify")
    assert (failing.numbers(), bad_regex.numbers(), working.numbers()) == ([4], [4], [2, 3, 4])
    assert app.column("SELECT count(*) FROM subscriptions WHERE last_error IS NULL AND last_sent_at IS NOT NULL") == [3]
    assert app.sql("SELECT * FROM outbox WHERE sent_at IS NULL") == []


def test_a_target_that_hangs_holds_up_no_other_and_no_second_run_sends_to_it(app, site, subscribe):
    site["/list"] = board(1)
    app.add_rule(site.url())
    app.insert("subscriptions", target=site.url("/slow?rto=60").replace("http", "json"))
    quick, answer = subscribe(app), threading.Event()
    site["/slow"] = lambda _: answer.wait(60) and "{}"
    app.crawl()
    site["/list"] = board(2, 1)
    process = app.start_crawl()
    wait_until(lambda: quick.messages and site.asked("/slow"))
    app.run("notify")
    answer.set()
    app.finish(process)
    assert (len(site.asked("/slow")), quick.numbers()) == (1, [2])


def test_a_long_digest_is_split_between_items(lite, site, subscribe):
    site["/list"] = board(0)
    lite.add_rule(site.url())
    hook = subscribe(lite)
    lite.crawl()
    site["/list"] = board(*range(1, 201)).replace("</a>", f" {'通' * 60}</a>")
    lite.crawl()
    assert hook.numbers() == list(range(1, 201))
    assert [message["title"] for message in hook.messages] == [f"rulecrawler: 200 new items ({n}/2)" for n in (1, 2)]
    assert all(len(message["message"].encode()) <= 32768 for message in hook.messages)


def test_health_subscriptions_hear_each_change_once(app, site, subscribe):
    rule, hook = app.add_rule(site.url()), subscribe(app, kind="health")
    for page, status in [(board(1), 0), ("Redesigned", 3), ("Redesigned", 3), (board(2), 0), (board(2), 0)]:
        site["/list"] = page
        app.crawl(status=status)
    broken, recovered = (message["message"] for message in hook.messages)
    assert ("is broken" in broken, f"rulecrawler repair {rule}" in broken) == (True, True)
    assert recovered == f"rule {rule} (Site) has recovered."


def test_health_is_told_in_the_language_of_alerts(lite, site, subscribe):
    lite.env["RULECRAWLER_LANGUAGE"] = "zh"
    lite.add_rule(site.url(), item_selector="[")
    hook = subscribe(lite, kind="health")
    assert "is broken" in lite.crawl("--quiet", status=3).stdout
    [message] = hook.messages
    assert (message["title"], "is broken" in message["message"]) == ("rulecrawler：1 条规则状态变化", False)


def test_a_quiet_crawl_tells_once_that_a_subscription_fails_and_once_that_it_works(lite, site, subscribe):
    lite.add_rule(site.url())
    hook, said = subscribe(lite), []
    for newest, hook.status in enumerate([200, 503, 503, 200, 200], 1):
        site["/list"] = board(*range(newest, 0, -1))
        done = lite.crawl("--quiet")
        said.append((done.stdout + done.stderr).strip())
    assert said[1].startswith("subscription 1 fails, with 1 alert waiting: JSON: ")
    assert [said[0], *said[2:]] == ["", "", "subscription 1 works again.", ""]


def test_an_unusable_subscription_shows_before_anything_waits(app, site, subscribe):
    site["/list"] = board(1)
    app.add_rule(site.url(), info_area="News")
    faults = {"title_regex": "*a", "query": "?!", "schedule": "0 25 * * *", "app_name": "Sight", "info_area": "Olds"}
    hooks = [subscribe(app, **{column: value}) for column, value in faults.items()]
    app.insert("subscriptions", target="json://{secret:UNSET}/")
    subscribe(app, title_regex="(", enabled=False)
    done = app.crawl("--quiet")
    assert [line.split(": ")[1].split()[0] for line in (done.stdout + done.stderr).splitlines()] == [*faults, "target"]
    app.insert("subscriptions", target="nonsense://TOKEN123")
    failing = json.loads(app.run("status", "--json", status=3).stdout)["failing_subscriptions"]
    assert [one["id"] for one in failing] == [1, 2, 3, 4, 5, 6, 8]
    assert "matches no rule" in app.run("notify", "--test", hooks[3].id, status=3).stdout
    assert hooks[3].messages == []


def test_a_secret_in_a_target_comes_from_the_environment(lite, site):
    hook = Hook(site)
    lite.insert("subscriptions", target=hook.target.replace("TOKEN123", "{secret:HOOK}"))
    assert "RULECRAWLER_SECRET_HOOK" in lite.run("notify", "--test", 1, status=3).stdout
    lite.env |= {"RULECRAWLER_SECRET_HOOK": "TOKEN123", "RULECRAWLER_TITLE": "招标", "RULECRAWLER_LANGUAGE": "zh"}
    lite.run("notify", "--test", 1)
    assert [message["title"] for message in hook.messages] == ["招标：测试消息"]


def test_a_query_waits_for_the_article_but_not_for_ever(app, site, subscribe):
    def article(text):
        return f"<html><body><h1>Notice</h1><p>{text}</p></body></html>"

    site["/list"], site["/item/1"] = board(1), article("Asbestos, long ago.")
    app.add_rule(site.url(), fetch_articles=True)
    hook, by_title = subscribe(app, query="asbestos"), subscribe(app, query='"notice 5"')
    app.crawl()
    site["/list"] = board(5, 4, 3, 2, 1)
    site["/item/2"], site["/item/3"] = article("Asbestos was found."), article("The pool is closed.")
    app.crawl()
    assert (hook.numbers(), by_title.numbers()) == ([2], [])
    assert hook.messages[0]["items"][0]["text"].endswith("Asbestos was found.")
    site["/item/4"] = article("More ASBESTOS.")
    app.crawl()
    app.sql("UPDATE outbox SET queued_at = '2020-01-01 00:00:00'")
    app.run("notify")
    assert (hook.numbers(), by_title.numbers()) == ([2, 4], [5])
    assert app.sql("SELECT * FROM outbox WHERE sent_at IS NULL") == []


def test_a_schedule_gathers_until_its_time_and_keeps_what_failed(app, site, subscribe):
    def publish(newest, time_has_come=False):
        if time_has_come:
            app.sql("UPDATE subscriptions SET cut_off_at = '2020-01-01 00:00:00'")
        site["/list"] = board(*range(newest, 0, -1))
        app.crawl()
        return [[item["title"][-1] for item in message["items"]] for message in hook.messages]

    app.add_rule(site.url())
    hook = subscribe(app, schedule="0 0 29 2 *")
    assert publish(1, time_has_come=True) == publish(2) == []
    hook.status = 503
    assert publish(3, time_has_come=True) == []
    hook.status = 200
    assert publish(4) == [["2", "3"]]
    assert publish(5, time_has_come=True) == [["2", "3"], ["4", "5"]]


def test_subscribe_shows_what_it_would_have_matched(app, site):
    site["/list"] = board(13, 12, 11, 2)
    app.add_rule(site.url(), info_area="News")
    app.crawl()
    app.sql("UPDATE title_and_url SET hidden = true WHERE title = 'Notice 12'")
    app.sql("UPDATE listings SET first_seen = '2020-01-01' WHERE item_id IN (SELECT min(id) + 1 FROM title_and_url)")
    options = [Hook(site).target, "--area", "News", "--title-regex", r"1\d", "--query", "notice"]
    tried = json.loads(app.run("subscribe", *options, "--dry-run", "--json").stdout)
    assert (tried["id"], tried["matched"], tried["items"][0]["title"]) == (None, 1, "Notice 13")
    refused = app.run("subscribe", *options, "--schedule", "8am", "--app", "Sight", status=1).stderr
    assert ("schedule can't be used" in refused, "'Sight'" in refused) == (True, True)
    said = app.run("subscribe", *options, "--schedule", "0 8 * * *").stdout
    assert ("matched 1 item" in said, "08:00:00 (UTC)" in said, "TOKEN123" in said + refused) == (True, True, False)
    columns = "id, kind, app_name, info_area, query, schedule"
    assert app.sql(f"SELECT {columns} FROM subscriptions") == [(1, "items", None, "News", "notice", "0 8 * * *")]


def test_a_crawl_with_nothing_to_send_imports_no_apprise_and_minds_no_odd_row(lite, site, subscribe):
    site["/list"] = board(1)
    lite.add_rule(site.url())
    subscribe(lite, query="roof", schedule="0 8 * * *", created_at="yesterday", last_sent_at=7, title_regex=b"a")
    lite.env["PYTHONPROFILEIMPORTTIME"] = "1"
    imports = lite.finish(lite.start_crawl()).stderr
    assert ("rulecrawler.notify.checks" in imports, "apprise" in imports) == (True, False)
    assert lite.column("SELECT count(cut_off_at) FROM subscriptions") == [1]
