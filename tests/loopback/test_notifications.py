import email.policy
import json
import threading
from email import message_from_bytes

import pytest
from aiosmtpd.controller import Controller

from tests.support.hooks import Hook
from tests.support.postgres import free_port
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
    status = app.run("status").stdout
    assert f"subscription {failing.id} fails, with 3 announcements waiting" in status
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


def test_mail(lite, site):
    class Inbox(list):
        async def handle_DATA(self, server, session, envelope):
            self.append(message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    server = Controller(inbox := Inbox(), "127.0.0.1", free_port(), server_hostname="localhost")
    server.start()
    try:
        target = f"mailto://127.0.0.1:{server.port}?from=crawler@example.org&to=reader@example.org"
        subscription = lite.insert("subscriptions", target=target)
        site["/list"] = board(1)
        lite.add_rule(site.url())
        lite.crawl()
        site["/list"] = board(2, 1).replace("Notice 2", "通知 &lt;script&gt;")
        lite.crawl()
        lite.run("notify", "--test", subscription)
    finally:
        server.stop()
    assert [mail["Subject"] for mail in inbox] == ["rulecrawler: 1 new item", "rulecrawler: a sample"]
    assert [part.get_content_type() for part in inbox[0].walk()] == ["text/plain"]
    assert "通知 <script>" in inbox[0].get_content()
    assert "not sent" in lite.run("notify", "--test", subscription, status=3).stdout
    assert json.loads(lite.run("status", "--json").stdout)["failing_subscriptions"] == []
