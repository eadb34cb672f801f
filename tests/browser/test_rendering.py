"""Rules with `render`. Starting Chromium is slow, so each test is one crawl of several sites."""

import json

import pytest

from tests.support.members import CORE, PASSWORD, MembersArea
from tests.support.rendering import crawl, scripted
from tests.support.web import Reply, board, redirect

pytestmark = pytest.mark.usefixtures("chromium")


def test_the_rows_are_waited_for(lite, new_site):
    def challenge(status):
        stub = Reply("<script>document.cookie = 'sum=' + (20 + 22); location.reload()</script>", status)
        return lambda request: board(1) if "sum=42" in request.headers.get("cookie", "") else stub

    pages = {
        "no script": board(1),
        "late": scripted("setTimeout(() => show(1), 1500)"),
        "from a request": scripted("fetch('/data').then(reply => reply.json()).then(show)"),
        "never idle": scripted("show(1); setInterval(() => fetch('/data'), 100)"),
        "behind a dialog": scripted("if (confirm('Agree?')) show(1)"),
        "behind a computed cookie": challenge(200),
        "behind an error page": challenge(503),
        "behind a redirect": redirect("/other"),
    }
    rules = {}
    for name, page in pages.items():
        site = new_site()
        site["/list"], site["/data"], site["/other"] = page, "1", board(1)
        rules[name] = {"crawl_url": site.url()}
    assert crawl(lite, rules) == {name: ("ok", ["Notice 1"]) for name in pages}


def test_pagers_are_clicked_until_they_end(lite, new_site):
    def pager(on_click, at_the_end):
        turn = f"() => setTimeout(() => {{ {on_click}; if (page == 3) {at_the_end} }}, 300)"
        return scripted(f"let page = 1; show(1); next.onclick = {turn}", "<button id=next>Next</button>")

    pages = {
        "disabled": pager("show(++page)", "next.disabled = true"),
        "hidden": pager("show(++page)", "next.style.display = 'none'"),
        "load more": pager("list.innerHTML += row(++page)", "next.remove()"),
        "links": board(1, more="<a id=next href=/2 target=_blank>Next</a>"),
    }
    rules = {}
    for name, page in pages.items():
        site = new_site()
        site["/list"], site["/3"] = page, board(3)
        site["/2"] = board(2, more="<b id=next onclick=\"window.open('/3')\">Next</b>")
        rules[name] = {"crawl_url": site.url(), "next_page_selector": "#next"}
    assert crawl(lite, rules) == {name: ("ok", ["Notice 1", "Notice 2", "Notice 3"]) for name in pages}


def test_a_login_works_and_a_refused_one_is_told(lite, new_site):
    lite.env["RULECRAWLER_SECRET_PW"] = PASSWORD
    sites = {name: new_site() for name in ("right", "wrong", "leaky", "stranger")}
    areas = {name: MembersArea(site) for name, site in sites.items()}
    stranger = sites.pop("stranger")
    areas["wrong"].password, areas["leaky"].action = "changed", stranger.url("/login")
    lite.env["RULECRAWLER_ALLOW_NETWORKS"] = stranger.host
    shared = {"steps_before": MembersArea.steps, "fetch_articles": True}
    found = crawl(lite, {name: {"crawl_url": site.url(), **shared} for name, site in sites.items()})
    assert found == {
        "right": ("ok", ["Notice 2", "Notice 3"]),
        **dict.fromkeys(["wrong", "leaky"], ("fetch_failed", [])),
    }
    assert ([area.logins for area in areas.values()], stranger.log) == ([1, 1, 0, 0], [])
    assert (areas["right"].refused, len(sites["right"].asked("/item/2"))) == ([], 1)
    assert "the login was refused" in lite.last_run(2)[1]
    assert CORE not in str(lite.sql("SELECT * FROM crawl_runs"))


def test_steps_fill_click_wait_and_keep(lite, site):
    form = """<template><input><button></button></template><input id=words><label><input type=checkbox id=old></label>
        <select id=kind><option value=1>News<option value=2>Tenders</select><button></button>"""
    search = """document.querySelector("button").onclick = () => setTimeout(() =>
        list.outerHTML = `<p id=key>${words.value}-${old.checked}-${kind.value}</p>`, 1200)"""
    site["/"], site["/list?k=roads-true-2"] = scripted(search, form), "<iframe src=/inner></iframe>"
    site["/inner"] = scripted("show(1)")
    fill = {"words": "roads", "old": True, "kind": "Tenders"}
    steps = [{"open": "/"}, {"click": "button", "fill": fill}, {"wait": "#key"}, {"keep": "k", "selector": "#key"}]
    columns = {"steps_before": json.dumps(steps), "steps_after": '[{"click": "iframe"}]', "render": True}
    rule = lite.add_rule(site.url("/list?k={kept:k}"), **columns)
    shown = json.loads(lite.run("test", rule, "--json", "-s", "DOWNLOAD_DELAY=0").stdout)
    assert ([item["title"] for item in shown["items"]], len(shown["steps"])) == (["Notice 1"], 5)


def test_a_rules_columns_hold_in_the_browser(lite, new_site):
    posted, other, declared, lying, proxy, data = (new_site() for _ in range(6))
    posted["/list"] = scripted("fetch('/away', {mode: 'no-cors'}).then(() => show(1))")
    posted["/away"] = redirect(other.url())
    chinese = "<ul id=list></ul><script>list.innerHTML = '<li><a href=\"/?q=通知\">通知 \\u{1F600}</a>'</script>"
    declared["/list"] = f"<meta charset=gbk>{chinese}".encode("gbk")
    lying["/list"] = Reply(chinese.encode("gbk"), headers={"Content-Type": "text/html; charset=utf-8"})
    proxy["http://board.test/list"] = scripted("show(2)")
    data["/list"] = Reply('[{"t": "A", "u": "/1"}]', headers={"Content-Type": "application/json"})
    as_json = {"item_selector": "json:@", "title_selector": "json:t", "url_selector": "json:u"}
    lite.env["RULECRAWLER_ALLOW_NETWORKS"] = other.host
    rules = {
        "post": {"crawl_url": posted.url(), "post_body": "a=1", "headers": '{"X-Key": "k", "Cookie": "c=1"}'},
        "declared": {"crawl_url": declared.url()},
        "encoding": {"crawl_url": lying.url(), "encoding": "gbk"},
        "proxy": {"crawl_url": "http://board.test/list", "proxy": proxy.origin.replace("//", "//ann:pw@")},
        "json": {"crawl_url": data.url(), **as_json},
    }
    titles = [titles for _, titles in crawl(lite, rules).values()]
    assert titles == [["Notice 1"], ["通知 😀"], ["通知 😀"], ["Notice 2"], ["A"]]
    assert declared.url("/?q=%CD%A8%D6%AA") in lite.column("SELECT url FROM title_and_url")
    [first], [elsewhere] = posted.asked("/list"), other.asked()
    assert (first.method, first.body, first.headers["x-key"], first.headers["cookie"]) == ("POST", b"a=1", "k", "c=1")
    assert ({"x-key", "cookie"} & elsewhere.headers.keys(), "rulecrawler/" in first.headers["user-agent"]) == (
        set(),
        True,
    )
    assert {request.headers["proxy-authorization"] for request in proxy.log} == {"Basic YW5uOnB3"}
