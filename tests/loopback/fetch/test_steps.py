"""Lists behind sessions, logins and forms, without a browser."""

import json
from urllib.parse import parse_qsl, quote

import pytest

from tests.support.members import CORE, PASSWORD, MembersArea
from tests.support.storing import let_time_pass
from tests.support.web import Reply, board, redirect


@pytest.fixture
def area(lite, site):
    lite.env["RULECRAWLER_SECRET_PW"] = PASSWORD
    return MembersArea(site)


def test_a_login_opens_the_list_its_pages_and_its_articles(app, site):
    app.env["RULECRAWLER_SECRET_PW"] = PASSWORD
    area = MembersArea(site)
    app.add_rule(site.url(), steps_before=area.steps, next_page_selector="a.next", fetch_articles=True)
    app.crawl()
    assert app.titles() == ["Notice 1", "Notice 2", "Notice 3"]
    assert (area.logins, area.refused, len(site.asked("/item/1"))) == (1, [], 1)


def test_test_shows_each_step_and_no_secret(lite, site, area):
    site["/home"] = lambda _: redirect(f"/hello?pw={quote(PASSWORD)}")
    site[f"/hello?pw={quote(PASSWORD)}"] = f"<p>Hello, {PASSWORD}</p>"
    keep = '[{"keep": "first", "selector": "li a::attr(href)"}]'
    rule = lite.add_rule(site.url(), steps_before=area.steps, steps_after=keep)
    shown, data = lite.run("test", rule).stdout, lite.run("test", rule, "--json").stdout
    assert [line[:9].strip() for line in shown.splitlines()[1:5]] == ["Before 1", "Before 2", "After 1", "Response"]
    assert "click #go: filled user, password; at " in shown
    assert [step["action"] for step in json.loads(data)["steps"]] == ["open /login", "click #go", "keep first"]
    assert CORE not in shown + data


@pytest.mark.parametrize("refusal", ["form again", "401", "home page", "500"])
def test_a_password_is_sent_once_and_a_refusal_backs_off(lite, site, area, refusal):
    area.password = "changed"
    answers = {"401": Reply(status=401), "home page": redirect("/home"), "500": Reply(status=500)}
    area.refusal = answers.get(refusal)
    rule = lite.add_rule(site.url(), steps_before=area.steps)
    done = lite.crawl("-L", "DEBUG", status=3)
    status, message = lite.last_run(rule)
    assert (status, area.logins) == ("fetch_failed", 1)
    assert message.startswith("step 2 of steps_before (click #go) failed")
    assert CORE not in done.stdout + done.stderr + message
    lite.crawl(status=None)
    assert area.logins == (2 if refusal == "500" else 1)  # a server's own fault says nothing about the password


def test_earlier_addresses_are_read_without_a_second_login(lite, site, area):
    rule = lite.add_rule(site.url("/list#{today:%Y-%m-%d}"), steps_before=area.steps)
    lite.crawl()
    let_time_pass(lite, days=2)
    site.paths()
    lite.crawl()
    assert (area.logins, site.paths().count("/list"), lite.statuses(rule)) == (2, 3, ["ok", "ok"])


@pytest.mark.parametrize("way", ["action", "307", "link"])
def test_a_secret_goes_to_no_host_that_a_page_chose(lite, site, new_site, area, way):
    other = new_site()
    lite.env["RULECRAWLER_ALLOW_NETWORKS"] = other.host
    if way == "action":
        area.action = other.url("/login")
    elif way == "307":
        area.action, site["/relay"] = "/relay", redirect(other.url("/login"), 307)
    else:
        site["/home"] = redirect(other.url(f"/?pw={quote(PASSWORD)}"))
    rule = lite.add_rule(site.url(), steps_before=area.steps)
    lite.crawl(status=3)
    assert (other.log, "which the rule doesn't name" in lite.last_run(rule)[1]) == ([], True)


def test_the_http_cache_replays_a_login_and_holds_no_password(lite, site, area, tmp_path):
    rule = lite.add_rule(site.url(), steps_before=area.steps)
    for _ in range(2):
        lite.crawl("-s", "HTTPCACHE_ENABLED=True", "-s", f"HTTPCACHE_DIR={tmp_path}/cache")
    files = [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
    assert (area.logins, lite.statuses(rule)) == (1, ["ok", "unchanged"])
    assert files
    assert [path for path in files if CORE.encode() in path.read_bytes()] == []


def test_kept_values_and_secrets_are_escaped_for_their_place(lite, site):
    lite.env["RULECRAWLER_SECRET_KEY"] = 'k&"1'
    site["/"] = "<meta name=csrf content='a+b/c='><script>var board = 'x y';</script>"
    site["/list?t=a%2Bb%2Fc%3D"] = board(1)
    steps = [{"open": "/"}, {"keep": "t", "selector": "meta[name=csrf]"}, {"keep": "b", "regex": "board = '(.*?)'"}]
    shared = {"steps_before": json.dumps(steps), "headers": '{"X-Token": "{kept:t}"}'}
    for body in ('{"b": "{kept:b}", "k": "{secret:KEY}"}', "b={kept:b}&k={secret:KEY}"):
        lite.add_rule(site.url("/list?t={kept:t}"), post_body=body, **shared)
    lite.crawl()
    home, as_json, _, as_form = site.asked()
    assert ("x-token" in home.headers, as_json.headers["x-token"]) == (False, "a+b/c=")
    assert json.loads(as_json.body) == dict(parse_qsl(as_form.body.decode())) == {"b": "x y", "k": 'k&"1'}


def test_a_search_form_and_a_postback_pager(lite, site):
    def answer(request):
        sent = dict(parse_qsl(request.body.decode(), encoding="gbk"))
        form = "<form method=post><input type=hidden name=__VIEWSTATE value=page{}>{}</form>"
        link = "<a class=next href=\"javascript:__doPostBack('grid','Page$2')\">Next</a>"
        if sent == {"__VIEWSTATE": "page0", "kind": "招标", "go": "Find"}:
            text = form.format(1, board(3, 2, more=link))
        elif sent == {"__VIEWSTATE": "page1", "__EVENTTARGET": "grid", "__EVENTARGUMENT": "Page$2"}:
            text = form.format(2, board(1, more="<a class=next disabled>Next</a>"))
        else:
            choice = "<select name=kind><option>全部<option>招标</select>"
            text = form.format(0, choice + "<input type=submit name=no><input type=submit name=go value=Find>")
        return f"<meta charset=gbk>{text}".encode("gbk")

    site["/list"] = answer
    steps = '[{"click": "[name=go]", "fill": {"kind": "招标"}}]'
    rule = lite.add_rule(site.url(), steps_after=steps, next_page_selector="a.next")
    lite.crawl()
    assert lite.titles() == ["Notice 1", "Notice 2", "Notice 3"]
    assert [(r.method, r.headers.get("referer")) for r in site.asked()] == [("GET", None), *[("POST", site.url())] * 2]
    assert "(by posting the form)" in lite.run("test", rule).stdout


@pytest.mark.parametrize(
    ("first", "columns", "paths"),
    [
        ("/list?p={page}", {"first_page": 0}, ["/list?p=0", "/list?p=1", "/list?p=2"]),
        ("/list?at={page}", {"first_page": 0, "page_step": 20}, ["/list?at=0", "/list?at=20", "/list?at=40"]),
        ("/a/i.htm", {"first_page": 0, "next_page_url": "i_{page}.htm"}, ["/a/i.htm", "/a/i_1.htm", "/a/i_2.htm"]),
    ],
)
def test_numbered_pages(lite, site, first, columns, paths):
    site[paths[0]], site[paths[1]] = board(2), board(1)
    rule = lite.add_rule(site.url(first), **columns)
    lite.crawl()
    assert (site.paths(), lite.titles(), lite.statuses(rule)) == (paths, ["Notice 1", "Notice 2"], ["ok"])


def test_a_failure_names_its_step_or_its_secret(lite, site):
    site["/list"] = board(1, more="<form><input name=q><button>Go</button></form><b onclick='go(1)'>More</b>")
    failures = {
        '[{"open": "/gone"}]': "step 1 of steps_after (open /gone) failed: HTTP error 404",
        '[{"open": "/list"}, {"click": "#no"}]': "step 2 of steps_after (click #no) failed: the selector matches",
        '[{"click": "button", "fill": {"x": "1"}}]': "the form has no field named 'x'",
        '[{"click": "b"}]': "if a script handles it, set render",
        '[{"keep": "a", "regex": "token=(\\\\w+)"}]': "step 1 of steps_after (keep a) failed: there is no such value",
    }
    rules = {lite.add_rule(site.url(), steps_after=steps): words for steps, words in failures.items()}
    unset = lite.add_rule(site.url("/never?k={secret:PATH}"))
    lite.crawl(status=3)
    for rule, words in rules.items():
        assert (lite.last_run(rule)[0], words in lite.last_run(rule)[1]) == ("fetch_failed", True), words
    assert (lite.last_run(unset)[0], "RULECRAWLER_SECRET_PATH" in lite.last_run(unset)[1]) == ("bad_rule", True)


def test_robots_txt_holds_for_steps(lite, site, area):
    site["/robots.txt"] = "User-agent: *\nDisallow: /login"
    rule = lite.add_rule(site.url(), steps_before=area.steps)
    lite.crawl(status=3)
    assert (lite.statuses(rule), site.paths()) == (["blocked"], [])
