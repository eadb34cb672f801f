"""The console's guards and writes, with no browser and nothing fetched."""

import re

import pytest
from parsel import Selector

from rulecrawler.rules.columns import COLUMNS
from rulecrawler.store.db.migrate import open_database
from rulecrawler.web import admin, create_app
from rulecrawler.web.admin.context import AdminContext
from rulecrawler.web.admin.throttle import MOST_OF_BOTH
from rulecrawler.web.auth import COOKIE
from rulecrawler.web.crawls import Crawls
from tests.support.console import NAME, PASSWORD, add_user

URL = "http://board.test/list"


class Visitor:
    def __init__(self, site):
        self.client = site.test_client()

    def page(self, path):
        answer = self.client.get(path)
        assert answer.status_code == 200
        return Selector(answer.text)

    def token(self):
        return self.page("/admin/login").css("[name=csrf_token]::attr(value)").get()

    def post(self, path, via=None, **form):
        return self.client.post(path, data={"csrf_token": self.token(), **form}, headers=via)

    def log_in(self, password=PASSWORD, **form):
        return self.post("/admin/login", name=NAME, password=password, **form)

    def is_in(self):
        return self.client.get("/admin").status_code == 200


def console_of(product):
    add_user(product)
    with open_database(product.url) as database:
        site = create_app(database)
        admin.install(site, AdminContext(database, Crawls(database, {}), service=None))
        yield site


@pytest.fixture
def console(lite):
    yield from console_of(lite)


@pytest.fixture
def editor(app):
    for site in console_of(app):
        visitor = Visitor(site)
        visitor.log_in()
        yield visitor


def routes(site):
    """Each method and path of the console, but those of its files."""
    for rule in site.url_map.iter_rules():
        if rule.rule.startswith("/admin") and rule.endpoint != "admin.static":
            yield from ((method, re.sub("<[^>]*>", "1", rule.rule)) for method in sorted(rule.methods))


def test_every_route_needs_a_login_and_every_write_a_token(lite, console):
    lite.add_rule(URL, app_name="Only for editors")
    lite.insert("subscriptions", target="json://127.0.0.1:1/")
    lite.insert("title_and_url", app_name="Site", title="Notice", url=URL)
    tables = ("rules", "rule_history", "subscriptions", "title_and_url", "crawl_runs")
    before = [lite.sql(f"SELECT * FROM {table}") for table in tables]
    stranger, member = Visitor(console), Visitor(console)
    member.log_in()
    form = {"app_name": "Changed", "enabled": "false", "hidden": "true", "name": NAME, "password": PASSWORD}
    walked = [(method, path) for method, path in routes(console) if method != "OPTIONS"]
    assert len(walked) > 50
    for method, path in walked:
        if path != "/admin/login":
            answer = stranger.client.open(path, method=method, data=form | {"csrf_token": stranger.token()})
            assert (answer.status_code == 403) if method == "POST" else answer.location.startswith("/admin/login"), path
            assert "for editors" not in answer.text
        if method == "POST":
            for token in ({}, {"csrf_token": stranger.token()}):
                assert member.client.post(path, data=form | token).status_code == 403, path
    assert [lite.sql(f"SELECT * FROM {table}") for table in tables] == before
    assert member.is_in()


def test_the_cookie_is_safe_and_readers_get_no_session(console):
    visitor = Visitor(console)
    proxy = {"X-Forwarded-Proto": "https", "X-Forwarded-Prefix": "/boards"}
    answer = visitor.log_in(via=proxy, next="/admin/rules/3?done=saved")
    assert answer.location == "/boards/admin/rules/3?done=saved"
    assert {"Secure", "HttpOnly", "SameSite=Lax", "Path=/boards/"} <= set(answer.headers["Set-Cookie"].split("; "))
    assert answer.headers["Cache-Control"] == "no-store"
    [only] = Visitor(console).client.get("/").headers.getlist("Set-Cookie")
    assert only.startswith("rulecrawler_seen=")
    for elsewhere in ("//other.test/admin", "https://other.test/", "/admin/../x", "/admin\\other.test"):
        assert visitor.log_in(next=elsewhere).location == "/admin"


def test_logins_are_throttled_even_with_the_right_password(console, caplog):
    visitor = Visitor(console)
    assert [visitor.log_in("wrong guess").status_code for _ in range(MOST_OF_BOTH)] == [403] * MOST_OF_BOTH
    assert (visitor.log_in().status_code, visitor.is_in()) == (429, False)
    assert visitor.log_in(via={"X-Forwarded-For": "192.0.2.9"}).status_code == 303
    assert "wrong guess" not in caplog.text


@pytest.mark.parametrize(
    "end",
    [
        "log out",
        "DELETE FROM console_users",
        "UPDATE console_users SET password_hash = ''",
        "UPDATE console_logins SET ends_at = '2020-01-01'",
    ],
)
def test_a_login_ends_for_every_copy_of_its_cookie(lite, console, end):
    visitor, copy = Visitor(console), Visitor(console)
    visitor.log_in()
    copy.client.set_cookie(COOKIE, visitor.client.get_cookie(COOKIE).value)
    assert copy.is_in()
    visitor.post("/admin/logout") if end == "log out" else lite.sql(end)
    assert not copy.is_in()


def test_secrets_are_set_kept_and_removed_but_never_shown(app, editor):
    secrets = {
        "crawl_url": "http://me:SECRET1@board.test/list?anything=SECRET2",
        "next_page_url": "http://board.test/more?p={page}&t=SECRET3",
        "headers": '{"Cookie": "SECRET4"}',
        "post_body": "q=SECRET5",
        "proxy": "http://me:SECRET6@proxy.test:3128",
        "steps_before": '[{"open": "http://board.test/?c=SECRET7"}, {"click": "#go", "fill": {"pass": "SECRET8"}}]',
    }
    assert editor.post("/admin/rules/new", app_name="Site", item_selector="li", **secrets).status_code == 303
    editor.post("/admin/subscriptions/new", target="json://me:SECRET9@127.0.0.1:1/SECRET0", kind="items")
    form = editor.page("/admin/rules/1")
    assert set(COLUMNS) <= set(form.css("#rule [name]::attr(name)").getall())
    moved = form.css("[name=crawl_url]::attr(value)").get().replace("/list", "/news")
    typed = {"version": 0, "crawl_url": moved, "headers": "", "remove": "proxy"}
    shown = [form.get(), editor.post("/admin/rules/1/preview", **typed).text]
    editor.post("/admin/rules/1", **typed)
    editor.post("/admin/subscriptions/1", target="", kind="health", shown_kind="items")
    kept = (secrets["crawl_url"].replace("/list", "/news"), secrets["headers"], None)
    assert app.sql("SELECT crawl_url, headers, proxy FROM rules") == [kept]
    assert app.sql("SELECT target, kind FROM subscriptions") == [("json://me:SECRET9@127.0.0.1:1/SECRET0", "health")]
    editor.post("/admin/rules/1/delete")
    pages = ["", "/rules/1/history", "/mend", "/subscriptions", "/subscriptions/1"]
    shown += [editor.page(f"/admin{path}").get() for path in pages]
    assert re.findall(r"SECRET\d", "".join(shown)) == []


def test_edits_of_different_columns_merge_and_those_of_one_column_are_shown_first(app, editor):
    rule = app.add_rule(URL, notes="first")
    app.edit_rule(rule, notes="theirs", max_pages=3)
    mine = {"version": 0, "notes": "first", "max_pages": "10", "info_area": "Mine"}
    assert editor.post("/admin/rules/1", **mine).status_code == 303
    assert app.sql("SELECT notes, max_pages, info_area FROM rules") == [("theirs", 3, "Mine")]
    refused = editor.post("/admin/rules/1", **mine | {"notes": "mine"})
    assert (refused.status_code, "theirs" in refused.text) == (409, True)
    assert editor.post("/admin/rules/1", **mine | {"notes": "mine"}).status_code == 409  # a double click
    overruled = Selector(refused.text).css("button[name=overruled]::attr(value)").get()
    app.edit_rule(rule, notes="theirs again")
    assert editor.post("/admin/rules/1", **mine | {"notes": "mine"}, overruled=overruled).status_code == 409
    assert editor.post("/admin/rules/1/restore", version=1, seen=overruled).status_code == 409
    app.sql("DELETE FROM rules")
    assert editor.post("/admin/rules/1", **mine).status_code == 409


def test_bad_values_are_refused_beside_their_fields_but_an_old_fault_blocks_no_edit(app, editor):
    app.add_rule(URL, slug="taken")
    app.add_rule(URL, title_regex="(")
    bad = {"app_name": " ", "max_pages": "9" * 30, "url_regex": "[", "slug": "taken", "crawl_url": f"{URL}?a=***"}
    answer = editor.post("/admin/rules/2", version=0, **bad)
    wrong = Selector(answer.text).css("[aria-invalid]::attr(name)").getall()
    assert (answer.status_code, set(wrong)) == (422, {*bad, "title_regex"})
    assert editor.post("/admin/rules/2", version=0, notes="<b>'; --").status_code == 303
    assert app.column("SELECT notes FROM rules WHERE id = 2") == ["<b>'; --"]
    for path in ("/rules/3", f"/rules/{10**30}", "/subscriptions/1", "/picker/gone", "/crawls/gone"):
        assert editor.client.get(f"/admin{path}").status_code == 404


def test_the_sql_that_is_shown_does_what_saving_would(lite, console):
    visitor = Visitor(console)
    visitor.log_in()
    rule = {"app_name": "O'Neil", "crawl_url": URL, "item_selector": "xpath://ul[@id='a']/li", "verify_tls": "false"}
    for path, typed in (("new", rule), ("1", {"max_pages": "2"})):
        answer = visitor.post(f"/admin/rules/{path}/preview", **typed)
        lite.run("sql", stdin=Selector(answer.text).css("pre.sql::text").get())
    assert lite.sql("SELECT app_name, item_selector, verify_tls, max_pages FROM rules") == [
        ("O'Neil", rule["item_selector"], False, 2)
    ]


def test_a_login_outlasts_a_restart(lite, console):
    visitor = Visitor(console)
    visitor.log_in()
    token, cookie = visitor.token(), visitor.client.get_cookie(COOKIE).value
    with open_database(lite.url) as database:
        admin.install(restarted := create_app(database), AdminContext(database, Crawls(database, {}), service=None))
        client = restarted.test_client()
        client.set_cookie(COOKIE, cookie)
        client.post(
            "/admin/rules/new", data={"csrf_token": token, "app_name": "A", "crawl_url": URL, "item_regex": "a"}
        )
    assert lite.column("SELECT app_name FROM rules") == ["A"]
    assert cookie not in str(lite.sql("SELECT * FROM console_logins"))


def test_a_second_click_on_restore_is_no_conflict(app, editor):
    app.edit_rule(app.add_rule(URL, notes="first"), notes="second")
    answers = [editor.post("/admin/rules/1/restore", version=1, seen=1).status_code for _ in range(2)]
    assert (answers, app.column("SELECT notes FROM rules")) == ([303, 303], ["first"])


def test_the_console_says_why_a_board_is_private(app, editor):
    app.add_rule(URL, headers='{"Cookie": "a=b"}')
    assert "until a crawl" in editor.page("/admin/rules/1").css("#private").get()
    editor.post("/admin/rules/1", version=0, private="true")
    assert "the rule says so" in editor.page("/admin/rules/1").css("#private").get()
    editor.post("/admin/rules/1", version=1, private="false")
    assert not editor.page("/admin/rules/1").css("#private")
    editor.post("/admin/rules/1", version=2, private="")
    assert app.column("SELECT private FROM rules") == [None]
