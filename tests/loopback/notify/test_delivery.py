"""What reaches mail servers, chat robots and webhooks that misbehave. All of them are mocks on loopback."""

import datetime as dt
import hmac
import json
import time
from base64 import b64encode
from contextlib import closing, nullcontext
from urllib.parse import parse_qs, urlsplit

import pytest

from rulecrawler.actions import subscriptions as subscribing
from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.item import Change
from rulecrawler.notify import sender
from rulecrawler.notify.message import DeliveryStatus, Message
from rulecrawler.notify.schedules import cut_off
from rulecrawler.notify.worker import WorkerPool
from rulecrawler.store.alerts import subscriptions
from rulecrawler.store.db.migrate import open_database
from rulecrawler.store.items.changes import record_changes
from tests.support.hooks import Hook, Mailbox, numbers_in
from tests.support.web import Reply, board

NOW = dt.datetime.now(dt.UTC)


@pytest.fixture(scope="module")
def worker_pool():
    with WorkerPool() as started:
        yield started


@pytest.fixture
def send(worker_pool, monkeypatch):
    """Sends what waits, through one pool for all these tests, and returns the errors."""

    monkeypatch.setattr(sender, "WorkerPool", lambda: nullcontext(worker_pool))

    def run(app):
        with open_database(app.url) as database:
            return [delivery.error for delivery in sender.send_waiting(database) if delivery.error]

    return run


@pytest.fixture
def mailbox():
    with closing(Mailbox()) as started:
        yield started


def queue(app, *numbers, tail="", **columns):
    """As a release's crawl did, for subscription 1."""
    for number in numbers:
        title, url = f"Notice {number}{tail}", f"http://town.test/{number}"
        item = app.insert("title_and_url", app_name="Town", title=title, url=url, **columns)
        app.insert("outbox", subscription_id=1, item_id=item, rule_id=1)


def test_a_mail_is_html_with_a_text_part(lite, mailbox, send):
    lite.insert("subscriptions", target=f"{mailbox.target}&to=ann@example.org")
    queue(lite, 1, tail=" 通知 <script>", fields='{"deadline": "2027-01-15"}')
    lite.insert("attachments", item_id=1, url="http://town.test/plan.pdf", name="Plan", status="ok")
    assert send(lite) == []
    [(_, mail)] = mailbox
    text, html = (part.get_content() for part in mail.iter_parts())
    assert (mail["Subject"], mail.get_content_type()) == ("rulecrawler: 1 new item", "multipart/alternative")
    assert text.splitlines() == [
        "Town",
        "- Notice 1 通知 <script>",
        "  deadline: 2027-01-15",
        "  http://town.test/1",
        "  + Plan http://town.test/plan.pdf",
    ]
    assert '<a href="http://town.test/1">Notice 1 通知 &lt;script&gt;</a>' in html
    lite.sql("UPDATE subscriptions SET target = target || '&format=text'")
    lite.run("notify", "--test", 1)
    assert (mailbox[1][1]["Subject"], mailbox[1][1].get_content_type()) == ("rulecrawler: a sample", "text/plain")


@pytest.mark.parametrize("recipients", ["to=bob@example.org,ann@example.org", "to=ann@example.org&cc=bob@example.org"])
def test_a_refused_recipient_gets_the_mail_later_and_the_others_once(lite, mailbox, send, recipients):
    lite.insert("subscriptions", target=f"{mailbox.target}&{recipients}")
    mailbox.refusals["bob@example.org"] = "450 try later"
    for number in (1, 2):
        queue(lite, number)
        assert send(lite) == ["E-Mail: the server refuses bob@example.org (450)"]
    assert (mailbox.numbers("ann@example.org"), mailbox.numbers("bob@example.org")) == ([1, 2], [])
    mailbox.refusals.clear()
    assert send(lite) == send(lite) == []
    assert mailbox.numbers("ann@example.org") == mailbox.numbers("bob@example.org") == [1, 2]


def test_a_webhook_gets_the_items_as_export_has_them(lite, site, send):
    hook = Hook(site)
    lite.insert("subscriptions", target=f"{hook.target}?:source=town")
    queue(lite, 1, fields='{"buyer": "Port"}')
    send(lite)
    assert hook.messages[0]["items"] == [json.loads(lite.run("export", "--format", "jsonl").stdout)]
    assert hook.messages[0]["source"] == "town"


@pytest.mark.parametrize("path", ["/robot/send?access_token=TOKEN123", "/cgi-bin/webhook/send?key=TOKEN123"])
def test_an_errcode_under_http_200_is_a_failure(lite, site, send, path):
    lite.insert("subscriptions", target=site.url(path))
    queue(lite, 1)
    site[path] = '{"errcode": -1, "errmsg": "busy, TOKEN123"}'
    assert send(lite)[0].endswith(": refused with errcode -1: busy, ***")
    site[path] = '{"errcode": 0, "errmsg": "ok"}'
    assert send(lite) == send(lite) == []
    assert numbers_in(json.loads(asked.body)["text"]["content"] for asked in site.asked()) == [1, 1]


def test_a_robot_gets_small_messages_at_its_pace(lite, site, send):
    path = "/cgi-bin/webhook/send?key=TOKEN123"
    site[path] = '{"errcode": 0}'
    lite.insert("subscriptions", target=site.url(path))
    queue(lite, 1, 2, tail="通" * 400)
    assert send(lite) == []
    first, second = site.asked()
    assert all(len(json.loads(asked.body)["text"]["content"].encode()) <= 2048 for asked in (first, second))
    assert second.started - first.started > 2  # 20 a minute, less what a loaded machine may take from the first


def test_ntfy_gets_no_message_of_over_4096_bytes(lite, site, send):
    site["/"] = "{}"
    lite.insert("subscriptions", target=f"ntfy://{site.origin[7:]}/topic?mode=private")
    queue(lite, *range(12), tail=" ж" * 150)
    queue(lite, 12, tail=" " + "𠀀" * 980)
    assert send(lite) == []
    messages = [json.loads(asked.body)["message"] for asked in site.asked()]
    assert (numbers_in(messages), max(len(text.encode()) for text in messages) <= 4096) == (list(range(13)), True)


def test_one_refused_topic_repeats_nothing_in_the_other(lite, site, send):
    taken, closed = [], {"second"}

    def receive(request):
        post = json.loads(request.body)
        if post["topic"] in closed:
            return Reply(status=400)
        taken.append((post["topic"], numbers_in([post["message"]])))
        return "{}"

    site["/"] = receive
    lite.insert("subscriptions", target=f"ntfy://{site.origin[7:]}/first/second?mode=private")
    queue(lite, 1)
    assert len(send(lite) + send(lite)) == 2
    closed.clear()
    assert (send(lite), taken) == ([], [("first", [1]), ("second", [1])])


@pytest.mark.parametrize("status", [400, 500])
def test_a_refused_announcement_blocks_no_other(lite, site, send, status):
    taken, forbidden = [], set(range(1, 40, 2))

    def receive(request):
        numbers = numbers_in([json.loads(request.body)["message"]])
        if forbidden & set(numbers):
            return Reply(status=status)
        taken.extend(numbers)
        return "{}"

    site["/hook"] = receive
    lite.insert("subscriptions", target=site.url("/hook").replace("http", "json"))
    queue(lite, *range(40))
    for _ in range(8):
        assert str(status) in send(lite)[0]
    queue(lite, 40)
    send(lite)
    assert sorted(taken) == list(range(0, 41, 2))
    forbidden.clear()
    assert (send(lite), sorted(taken)) == ([], list(range(41)))


def test_a_target_that_is_down_is_asked_once_a_run(lite, site, send):
    hook = Hook(site)
    hook.status = 503
    lite.insert("subscriptions", target=hook.target)
    queue(lite, 1, 2, 3)
    assert (len(send(lite) + send(lite)), len(site.asked())) == (2, 2)


def test_a_slow_webhook_is_waited_for(site, worker_pool):
    site["/hook"] = lambda _: time.sleep(4.2) or "{}"
    with worker_pool.worker(site.url("/hook").replace("http", "json")) as worker:
        assert worker.post(Message("Title", "Body")).status is DeliveryStatus.TAKEN


def test_a_target_that_drips_is_cut_off(site):
    def drip(request):
        request.handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n")
        while not site.closing.wait(0.1):
            request.handler.wfile.write(b"x")

    site["/hook"] = drip
    with WorkerPool(seconds=1) as worker_pool, worker_pool.worker(site.url("/hook").replace("http", "json")) as worker:  # noqa: SIM117
        with pytest.raises(RulecrawlerError, match="no whole answer within 1 s"):
            worker.post(Message("Title", "Body"))


def test_each_change_is_heard_once_by_those_whom_it_concerns(app, site, new_site, send):
    site["/list"] = board(1)
    first, _ = (app.add_rule(site.url(), info_area=area) for area in "ab")
    app.crawl()
    hooks = [Hook(new_site()) for _ in range(3)]
    for hook, columns in zip(hooks, [{"kind": "changes"}, {"kind": "changes", "info_area": "b"}, {}], strict=True):
        app.insert("subscriptions", target=hook.target, **columns)
    changes = [Change(1, first, "changed", "fee", "10", "12"), Change(1, first, "withdrawn")]
    with open_database(app.url) as database, database.writing() as session:
        record_changes(session, changes, NOW)
        assert subscribing.preview(session, {"kind": "changes", "info_area": "b"}).count == 1
    assert send(app) == send(app) == []
    lines = f"- Notice 1\n  fee changed from “10” to “12”\n{{}}  {site.origin}/item/1"
    assert [[(message["title"], message["message"]) for message in hook.messages] for hook in hooks] == [
        [("rulecrawler: 2 changes", "Site / a\n" + lines.format("  withdrawn from the list\n"))],
        [("rulecrawler: 1 change", "Site / b\n" + lines.format(""))],
        [],
    ]
    assert [change["kind"] for change in hooks[0].messages[0]["changes"]] == ["changed", "withdrawn"]


def test_a_query_reads_fields_and_attachments(app, site, send):
    hook = Hook(site)
    app.insert("subscriptions", target=hook.target, query="石棉 port")
    queue(app, 1, 2, fields='{"buyer": "Port"}')
    queue(app, 3)
    for item in (2, 3):
        app.insert("attachments", item_id=item, url="http://town.test/a.pdf", status="ok", text="拆除石棉屋顶")
    assert (send(app), hook.numbers()) == ([], [2])


def test_a_schedule_that_is_changed_in_sql_counts_from_the_change(app):
    app.insert("subscriptions", target="json://town.test", schedule="0 0 29 2 *", cut_off_at="2024-03-01 00:00:00")
    queue(app, 1)
    app.sql("UPDATE subscriptions SET schedule = '0 0 1 1 *'")
    with open_database(app.url) as database:
        with database.reading() as session:
            enabled = subscriptions.enabled(session)
        cut_off(database, enabled, dt.datetime.now(dt.UTC))
    assert app.column("SELECT is_due FROM outbox") == [False]


def test_a_schedule_outlives_a_clock_that_was_far_ahead(lite):
    lite.insert("subscriptions", target="json://town.test", schedule="0 8 * * *", cut_off_at="2999-01-01 00:00:00")
    queue(lite, 1)
    due = []
    with open_database(lite.url) as database:
        for now in (NOW, NOW + dt.timedelta(days=1)):
            with database.reading() as session:
                enabled = subscriptions.enabled(session)
            cut_off(database, enabled, now)
            due += lite.column("SELECT is_due FROM outbox")
    assert due == [False, True]


def test_editing_keeps_the_target_and_never_shows_it(app):
    app.add_rule("http://town.test/")
    with open_database(app.url) as database, database.writing() as session:
        assert subscribing.check(session, {"target": "", "kind": "news", "query": " "}).keys() == {"target", "kind"}
        number = subscribing.save(session, {"target": " json://town.test/TOKEN123 ", "app_name": "Site"})
        subscribing.save(session, {"target": "", "app_name": "", "query": "roof"}, number)
        with pytest.raises(RulecrawlerError, match="title_regex"):
            subscribing.save(session, {"title_regex": "("}, number)
        subscribing.save(session, {"enabled": False}, number)
        [row] = subscribing.overview(session)
        assert (row["target"], row["app_name"], row["query"], row["enabled"]) == ("json://***", None, "roof", False)
        assert subscribing.existing(session, number).target == "json://town.test/TOKEN123"
        subscribing.delete(session, number)
        assert subscribing.overview(session) == []


@pytest.mark.parametrize(("status", "arrivals"), [(301, 0), (302, 0), (303, 0), (307, 1)])
def test_a_redirect_that_drops_the_message_is_no_delivery(lite, site, send, status, arrivals):
    site["/old"], site["/hook"] = Reply("", status, {"Location": "/hook"}), "{}"
    lite.insert("subscriptions", target=site.url("/old").replace("http", "json"))
    queue(lite, 1)
    assert [f"redirects ({status})" in error for error in send(lite)] == [True] * (1 - arrivals)
    assert len(lite.sql("SELECT id FROM outbox WHERE sent_at IS NOT NULL")) == arrivals


def test_a_refused_first_part_is_no_delivery(lite, site, send):
    path, answers = "/cgi-bin/webhook/send?key=TOKEN123", iter(['{"errcode": 45009, "errmsg": "too fast"}'])
    site[path] = lambda _: next(answers, '{"errcode": 0}')
    lite.insert("subscriptions", target=site.url(path))
    queue(lite, 1, tail="通" * 800)
    assert ["45009" in error for error in send(lite)] == [True]


def test_pushdeers_error_under_http_200_is_a_failure(lite, site, send):
    site["/message/push?pushkey=PDU1abc"] = '{"code": 80501, "error": "no such key"}'
    lite.insert("subscriptions", target=f"pushdeer://{site.origin[7:]}/PDU1abc")
    queue(lite, 1)
    assert send(lite) == ["PushDeer: refused with code 80501: no such key"]


def test_subscriptions_to_one_robot_share_its_pace(app, site, send):
    path = "/cgi-bin/webhook/send?key=TOKEN123"
    site[path] = '{"errcode": 0}'
    for _ in range(2):
        app.insert("subscriptions", target=site.url(path))
    queue(app, 1)
    app.insert("outbox", subscription_id=2, item_id=1, rule_id=1)
    assert send(app) == []
    first, second = site.asked()
    assert second.started - first.started > 2


def test_dingtalk_gets_a_signature_that_it_can_verify(lite, new_site, send):
    class Robot(dict):
        def get(self, path, default=None):
            given = {name: value for name, [value] in parse_qs(urlsplit(path).query).items()}
            signed = hmac.digest(b"SEC123", f"{given['timestamp']}\nSEC123".encode(), "sha256")
            return json.dumps({"errcode": 0 if given["sign"] == b64encode(signed).decode() else 310000})

    site = new_site()
    site.pages = Robot()
    lite.insert("subscriptions", target=site.url("/robot/send?access_token=abc123&secret=SEC123"))
    queue(lite, 1)
    assert (send(lite), len(site.log)) == ([], 1)


def test_a_mistyped_recipient_is_refused_or_waited_for(lite, mailbox, send):
    target = f"{mailbox.target}&to=Ann Lee <ann@example.org>,bob.example.org"
    lite.add_rule("http://town.test/")
    assert "'bob.example.org' is no mail address" in lite.run("subscribe", target, status=1).stderr
    lite.insert("subscriptions", target=target)
    queue(lite, 1)
    assert send(lite) == send(lite) == ["E-Mail: 'bob.example.org' is no mail address"]
    lite.sql("UPDATE subscriptions SET target = replace(target, 'bob.', 'bob@')")
    assert (send(lite), mailbox.numbers("ann@example.org"), mailbox.numbers("bob@example.org")) == ([], [1], [1])


def test_a_mail_that_is_refused_for_its_announced_size_is_split(lite, send):
    with closing(Mailbox(data_size_limit=20_000)) as mailbox:
        lite.insert("subscriptions", target=f"{mailbox.target}&to=ann@example.org")
        queue(lite, *range(40), tail=" works" * 60)
        assert (send(lite), mailbox.numbers("ann@example.org")) == ([], list(range(40)))


def test_slack_gets_no_more_than_it_shows(worker_pool):
    for options, most in (("", 6000), ("?blocks=yes", 3000)):
        with worker_pool.worker(f"slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ/{options}") as worker:
            assert worker.channel.most_bytes == most
