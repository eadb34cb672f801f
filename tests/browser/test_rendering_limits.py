"""What a rendered page may not do costs its own rule and no other. Every address here is on loopback."""

import os
import signal
import ssl
from itertools import pairwise

import pytest
import trustme

from tests.support.postgres import free_port
from tests.support.processes import command_of, descendants
from tests.support.product import wait_until
from tests.support.rendering import crawl, scripted
from tests.support.web import Reply, board, redirect

pytestmark = pytest.mark.usefixtures("chromium")


def rules_for(new_site, pages):
    rules = {}
    for name, page in pages.items():
        site = new_site()
        site["/list"], site["/broken"] = page, Reply(status=500)
        site["/hang"] = lambda _, site=site: site.closing.wait() and None
        rules[name] = {"crawl_url": site.url()}
    return rules


def statuses(found):
    return {name: status for name, (status, _) in found.items()}


def test_a_page_that_hangs_times_out_and_an_empty_one_has_no_items(lite, new_site):
    pages = {
        "spins": scripted("onload = () => setTimeout(() => { for (;;); })"),
        "waits for its data": scripted("fetch('/hang').then(() => show(1))"),
        "has no rows": scripted("list.textContent = 'Nothing yet'"),
        "gets no data": scripted("fetch('/broken')"),
        "sound": scripted("show(1)"),
    }
    found = crawl(lite, rules_for(new_site, pages), "-s", "DOWNLOAD_TIMEOUT=8", "-s", "RENDER_PAGES=4")
    assert list(statuses(found).values()) == ["timeout", "timeout", "no_items", "fetch_failed", "ok"]


def test_a_page_that_grows_is_too_large(lite, new_site):
    pages = {
        "in memory": scripted("const all = []; setInterval(() => all.push(new Uint8Array(5e7).fill(1)), 20)"),
        "as a document": scripted("list.textContent = 'x'.repeat(200000)"),
        "by downloads": scripted("(async () => { for (;;) await (await fetch('/list')).text() })()", " " * 90_000),
        "sound": scripted("show(1)"),
    }
    found = crawl(lite, rules_for(new_site, pages), "-s", "DOWNLOAD_MAXSIZE=100000")
    assert list(statuses(found).values()) == ["too_large", "too_large", "too_large", "ok"]


def test_a_page_that_cannot_be_had_says_why(lite, new_site):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.2.1").configure_cert(context)
    untrusted = new_site("127.0.2.1", context)
    untrusted["/list"] = board(1)
    asks_for_login = Reply("Who?", 401, {"WWW-Authenticate": "Basic"})
    rules = rules_for(new_site, {"404": Reply("Gone", 404), "500": Reply(status=500), "401": asks_for_login})
    rules["connection"] = {"crawl_url": f"http://127.0.3.1:{free_port()}/"}
    rules["verify_tls"] = {"crawl_url": untrusted.url()}
    found = crawl(lite, rules | {"lax": {"crawl_url": untrusted.url(), "verify_tls": False}})
    assert statuses(found) == dict.fromkeys(rules, "fetch_failed") | {"lax": "ok"}
    for rule, words in enumerate(rules, 1):
        assert words in lite.last_run(rule)[1].replace(rules[words]["crawl_url"], "")


def test_the_address_policy_and_robots_txt_hold_for_all_that_a_page_does(lite, new_site):
    private, site, away, closed = (new_site() for _ in range(4))
    site["/robots.txt"] = closed["/robots.txt"] = "User-agent: *\nDisallow: /closed"
    site["/hop"] = away["/list"] = redirect(private.url())
    site["/list"] = scripted(
        f"""for (const url of ["{private.url()}", location.origin + "/closed"]) {{
            fetch(url, {{mode: "no-cors"}}), navigator.sendBeacon(url), window.open(url);
            new Worker(URL.createObjectURL(new Blob([`fetch("${{url}}", {{mode: "no-cors"}})`])));
            document.body.insertAdjacentHTML("beforeend", `<iframe src=${{url}}></iframe><img src=${{url}}>`);
        }}
        fetch("/hop", {{mode: "no-cors"}}), new WebSocket("{private.url().replace("http", "ws")}");
        setTimeout(() => show(1), 1500)"""
    )
    urls = {"tries": site.url(), "redirects": away.url(), "forbidden": closed.url("/closed")}
    found = crawl(lite, {name: {"crawl_url": url} for name, url in urls.items()})
    assert list(statuses(found).values()) == ["ok", "blocked", "blocked"]
    assert (private.log, site.asked("/closed"), closed.asked(), len(site.asked("/hop"))) == ([], [], [], 1)


def test_pages_keep_the_delay_and_only_so_many_are_open(lite, new_site):
    paged, other = new_site(), new_site()
    paged["/list"], paged["/2"], other["/list"] = board(2, more="<a id=next href=/2>Next</a>"), board(1), board(3)
    rules = {site.host: {"crawl_url": site.url(), "next_page_selector": "#next"} for site in (paged, other)}
    crawl(lite, rules, "-s", "DOWNLOAD_DELAY=2", "-s", "RENDER_PAGES=1")
    pages = [request for request in paged.log if request.path != "/favicon.ico"]
    assert [later.started - earlier.started > 1.5 for earlier, later in pairwise(pages)] == [True, True]
    assert other.log[0].started > pages[-1].started


def start_spinning(lite, site, **options):
    """A crawl whose first page spins, and the processes that it has started by then."""
    site["/spin"] = scripted("fetch('/ready').then(() => { for (;;); })")
    site["/list"] = scripted("show(1)")
    for path in ("/spin", "/list"):
        lite.add_rule(site.url(path), render=True)
    process = lite.start_crawl(**options)
    wait_until(lambda: site.asked("/ready"))
    return process, descendants(process.pid)


@pytest.mark.parametrize(("kill", "number"), [(os.kill, signal.SIGKILL), (os.killpg, signal.SIGTERM)])
def test_a_killed_crawl_leaves_no_chromium(lite, site, kill, number):
    process, started = start_spinning(lite, site, start_new_session=True)
    assert any("--type=renderer" in command_of(child) for child in started)
    kill(process.pid, number)
    lite.finish(process, status=None)
    wait_until(lambda: not any(map(command_of, started)))


def test_a_browser_that_dies_is_started_again(lite, site):
    process, started = start_spinning(lite, site)
    os.kill(next(child for child in started if "--remote-debugging-pipe" in command_of(child)), signal.SIGKILL)
    lite.finish(process, status=3)
    assert (lite.statuses(1), lite.statuses(2)) == (["fetch_failed"], ["ok"])
