"""A crawl with `fetch_articles`."""

import json
import signal
import threading
from contextlib import suppress
from hashlib import sha256

import pytest

from rulecrawler.crawl.articles.pages import MOST_EARLIER
from rulecrawler.store.items.article_status import TRIES
from tests.support.archives import PROSE, article
from tests.support.hooks import Hook
from tests.support.product import wait_until
from tests.support.web import Reply, board, redirect


def publish(site, *numbers):
    site["/list"] = board(*numbers)
    for n in numbers:
        site[f"/item/{n}"] = article(f"Notice {n}", f"Secret word{n}.")


def articles(app, columns="status"):
    rows = app.sql(f"SELECT title, {columns} FROM articles JOIN title_and_url ON id = item_id")
    return {title: rest[0] if len(rest) == 1 else tuple(rest) for title, *rest in rows}


def test_an_article_is_read_once_and_reaches_search_and_export(app, site):
    publish(site, 2, 1)
    site["/item/1"] = article("Notice 1", "报销须凭发票。<a href=../plan.pdf>The plan</a>")
    app.add_rule(site.url(), fetch_articles=True)
    assert "2 articles fetched (2 ok)." in app.crawl().stdout
    text, digest, links, fetched_at = articles(app, "text, content_hash, links, fetched_at")["Notice 1"]
    assert text.endswith(f"{PROSE}\n报销须凭发票。The plan")
    assert (digest, bool(fetched_at)) == (sha256(text.encode()).hexdigest(), True)
    assert json.loads(links) == [{"url": site.url("/plan.pdf"), "text": "The plan", "attachment": True}]
    [found] = json.loads(app.run("search", "发票", "--json").stdout)
    assert (found["title"], "报销须凭发票" in found["snippet"]) == ("Notice 1", True)
    assert "Secret word2." in app.run("export", "--format", "jsonl").stdout
    site.paths()
    publish(site, 3, 2)
    app.crawl()
    assert site.paths() == ["/list", "/item/3"]
    app.sql("DELETE FROM title_and_url WHERE title = 'Notice 1'")
    assert app.column("SELECT count(*) FROM articles") == [2]


def test_a_cut_title_and_a_missing_date_are_completed_for_good(app, site):
    rows = "<li><a href=/1>Road works st...</a><li><a href=/2>Dated</a><i>2024-01-02</i>"
    site["/list"] = rows
    site["/1"] = site["/2"] = article("Road works start in May", more="<p>Published: 2024-03-05</p>")
    app.add_rule(site.url(), fetch_articles=True, date_selector="i")
    for _ in range(2):
        app.crawl()
        dates = articles(app, "CAST(delivery_date AS text)")
        assert dates == {"Road works start in May": "2024-03-05", "Dated": "2024-01-02"}
        site["/list"] = f"{rows}<li>no link"


def test_failures_are_retried_a_few_times_and_harm_no_run(app, site):
    publish(site, 3, 2, 1)
    site["/item/1"] = site["/item/2"] = Reply(status=404)
    rule = app.add_rule(site.url(), fetch_articles=True)
    assert "2 articles failed, such as that of item 2: fetch_failed: HTTP error 404" in app.crawl().stdout
    site["/item/2"] = article()
    for _ in range(TRIES):
        app.crawl()
    assert [len(site.asked(f"/item/{n}")) for n in (1, 2, 3)] == [TRIES, 2, 1]
    assert articles(app) == {"Notice 1": "fetch_failed", "Notice 2": "ok", "Notice 3": "ok"}
    assert app.health(rule)[0] == "ok"
    site["/item/1"] = article()
    app.sql("UPDATE articles SET attempts = 0 WHERE status <> 'ok'")
    app.crawl()
    assert articles(app, "status, message")["Notice 1"] == ("ok", None)


def test_a_site_that_is_down_uses_up_no_tries(lite, site):
    site["/list"] = board(1)
    lite.add_rule(site.url(), fetch_articles=True)
    lite.crawl()
    site["/list"] = Reply(status=404)
    lite.crawl(status=3)
    assert articles(lite, "attempts") == {"Notice 1": 1}


def test_switching_it_on_fills_in_earlier_items_a_few_at_a_time(app, site):
    publish(site, *range(MOST_EARLIER + 5, 0, -1))
    rule = app.add_rule(site.url())
    app.crawl()
    assert (site.paths(), articles(app)) == (["/list"], {})
    app.edit_rule(rule, fetch_articles=True)
    publish(site, 100, 1)
    assert "5 articles left for later runs." in app.crawl().stdout
    assert set(articles(app)) == {f"Notice {n}" for n in [100, *range(6, MOST_EARLIER + 6)]}
    app.crawl()
    assert len(articles(app)) == MOST_EARLIER + 6


def test_a_mended_link_is_read_again(app, site):
    site["/list"], site["/right/1"] = "<li><a href=1>Notice 1</a>", article()
    rule = app.add_rule(site.url(), fetch_articles=True, prefix=site.url("/wrong/"))
    app.crawl()
    app.sql("UPDATE articles SET attempts = :tries", tries=TRIES)
    app.edit_rule(rule, prefix=site.url("/right/"))
    app.crawl()
    assert articles(app) == {"Notice 1": "ok"}


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_items_never_wait_for_articles_and_a_stopped_crawl_loses_none(app, site, new_site, stop):
    hook, release = Hook(new_site()), threading.Event()
    publish(site, 1)
    app.add_rule(site.url(), fetch_articles=True)
    app.insert("subscriptions", target=hook.target)
    app.crawl()
    publish(site, 3, 2, 1)
    site["/item/2"] = lambda _: release.wait(60) and article()
    crawl = app.start_crawl()
    wait_until(lambda: site.asked("/item/2"))
    assert (len(app.titles()), len(articles(app))) == (3, 2)
    crawl.send_signal(stop)
    release.set()
    app.finish(crawl, status=None)
    wait_until(lambda: "busy" not in app.crawl().stdout)
    assert (list(articles(app).values()), hook.numbers()) == (["ok"] * 3, [2, 3])


def test_an_item_that_is_deleted_meanwhile_gets_no_article(app, site):
    publish(site, 2, 1)
    site["/item/2"] = lambda _: app.sql("DELETE FROM title_and_url WHERE title = 'Notice 2'") or article()
    app.add_rule(site.url(), fetch_articles=True)
    app.crawl()
    assert (app.column("SELECT count(*) FROM articles"), articles(app)) == ([1], {"Notice 1": "ok"})


@pytest.mark.parametrize(
    ("declared", "length"), [("application/pdf", 9_000_000), ("text/html", 0), ("video/mp4", 2**32)]
)
def test_what_is_no_text_is_recorded_without_all_of_it(lite, site, declared, length):
    def endless(request):
        """Only a client that hangs up early gets any further."""
        size = f"Content-Length: {length}\r\n" if length else ""
        with suppress(OSError):
            request.handler.wfile.write(f"HTTP/1.1 200 OK\r\nContent-Type: {declared}\r\n{size}\r\n".encode())
            request.handler.wfile.write(b"%PDF-1.7" + bytes(100_000))
            request.handler.rfile.read(1)

    publish(site, 2, 1)
    site["/item/2"] = endless
    lite.add_rule(site.url(), fetch_articles=True)
    for _ in range(2):
        lite.crawl()
    status, message, text = articles(lite, "status, message, text")["Notice 2"]
    assert (status, text, len(site.asked("/item/2"))) == ("not_text", None, 1)
    assert ("video/mp4" if declared == "video/mp4" else "a PDF file") in message
    assert articles(lite)["Notice 1"] == "ok"


def test_the_manners_limits_and_address_policy_are_the_crawls(lite, site, new_site):
    inner, allowed = new_site(), new_site()
    lite.env["RULECRAWLER_ALLOW_NETWORKS"] = allowed.host
    site["/robots.txt"] = "User-agent: *\nDisallow: /private"
    targets = {"private": "/private", "inner": inner.url(), "moved": "/moved", "big": "/big", "other": allowed.url()}
    site["/list"] = "".join(f'<li><a href="{url}">{name}</a>' for name, url in targets.items())
    site["/moved"], site["/big"], allowed["/list"] = redirect(inner.url("/2")), "<p>" * 50_000, article(text="Größe")
    lite.add_rule(site.url(), fetch_articles=True, headers='{"X-Token": "mine"}', encoding="gbk")
    lite.crawl("-s", "DOWNLOAD_MAXSIZE=100000", "-s", "DOWNLOAD_DELAY=0.3")
    blocked = dict.fromkeys(["private", "inner", "moved"], "blocked")
    assert articles(lite) == blocked | {"big": "too_large", "other": "ok"}
    assert (inner.log, site.asked("/private")) == ([], [])
    assert [r.headers.get("x-token") for r in site.asked("/big") + allowed.asked()] == ["mine", None]
    assert articles(lite, "text")["other"].endswith("Größe")
    starts = [request.started for request in site.log]
    assert starts[-1] - starts[0] > 0.25 * (len(starts) - 1)


def test_a_selector_picks_the_text_and_a_runaway_one_stops_no_other_article(lite, site):
    lite.env["RULECRAWLER_READ_SECONDS"] = "2"
    site["/list"] = board(3, 2, 1)
    site["/item/1"], site["/item/2"], site["/item/3"] = "<p>zz<b>Chosen</b>", article(), "<p>a</p>" * 3000
    lite.add_rule(site.url(), fetch_articles=True, content_selector="xpath://b[.='Chosen'] | //*[//*[//*[.='zzz']]]")
    assert "content_selector matches nothing in 1 article" in lite.crawl().stdout
    assert articles(lite) == {"Notice 1": "ok", "Notice 2": "ok", "Notice 3": "timeout"}
    assert articles(lite, "text")["Notice 1"] == "Chosen"


def test_a_crawl_without_articles_imports_nothing_for_them(lite, site):
    publish(site, 1)
    lite.add_rule(site.url())
    lite.env["PYTHONPROFILEIMPORTTIME"] = "1"
    imported = lite.finish(lite.start("crawl")).stderr
    assert "rulecrawler.crawl.rule_run" in imported
    assert [name for name in ("extract.article", "nh3", "warcio", "archives") if name in imported] == []
