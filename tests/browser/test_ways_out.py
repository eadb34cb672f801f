"""The console loses no work, and each failure has a cause and a next step."""

import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.console import STORIES, WORKS, paste, press, serve_console, tenders
from tests.support.hooks import Mailbox
from tests.support.postgres import free_port
from tests.support.web import Reply, board, redirect
from tests.support.website import Website


def test_add_names_each_failure_and_keeps_the_address(lite, site, logged_in):
    site["/closed"], site["/file"] = (
        Reply("No", 403),
        Reply(b"%PDF-1.4\0\0", headers={"Content-Type": "application/pdf"}),
    )
    site["/slow"] = lambda _: site.closing.wait(30) and None
    lite.env["RES_OPTIONS"] = "attempts:0"  # the resolver fails without asking any server
    page = logged_in(serve_console(lite, "-s", "RETRY_TIMES=0", "-s", "DOWNLOAD_TIMEOUT=2").origin, "/admin/add")
    for url, words in {
        site.url("/gone?id=7"): "The page is gone",
        site.url("/closed"): "paste the browser's request",
        site.url("/file"): "leads to a file",
        f"http://127.0.0.1:{free_port()}/": "nothing answers",
        site.url().replace("http:", "https:"): "no secure connection|nothing answers",
        "http://board.invalid/list": "name is unknown.*\\s+Check how the address is spelled",
        site.url("/slow"): "takes too long",
    }.items():
        paste(page, url)
        expect(page.get_by_role("alert")).to_contain_text(re.compile(words))
        expect(page.locator("#url")).to_have_value(url)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (Reply("<form><input type=password></form>", 403), "login page"),
        (redirect("/cas/login"), "login page"),
        ("<title>Error</title><p>Please log in to continue", "login page"),
        ("<title>404</title><p>Page not found", "page is gone"),
    ],
)
def test_a_board_that_is_shut_has_its_true_cause(lite, site, answer, words):
    site["/list"], site["/cas/login"] = f"<title>Notices</title>{board(2, 1)}", "<title>Sign-on</title><p>One moment"
    rule_id = lite.add_rule(site.url())
    lite.crawl()
    site["/list"] = answer
    lite.crawl(status=3)
    assert words in lite.health(rule_id)[1]


def test_a_gone_board_takes_a_new_address_and_an_expired_cookie_a_new_command(app, site, logged_in):
    site["/list"] = board(1)
    rule_id = app.add_rule(site.url())
    app.crawl()
    site["/list"] = Reply(status=404)
    site["/new"] = lambda request: board(2, 1) if request.headers.get("cookie") == "s=fresh" else Reply(status=401)
    app.crawl(status=3)
    page = logged_in(serve_console(app).origin, f"/admin/mend?rule={rule_id}")
    expect(page.locator("h2 .health")).to_have_text("last run failed")
    expect(page.get_by_role("button", name="Disable")).to_be_visible()
    page.get_by_label("The board's new address").fill(site.url("/new"))
    press(page, "Use it and crawl")
    page.get_by_label("A fresh request").fill("curl 'http://other.test/' -b 's=fresh'")
    press(page, "Use it and crawl")
    expect(page.get_by_role("alert")).to_contain_text("not the rule's host")
    page.go_back()
    page.get_by_label("A fresh request").fill(f"curl '{site.url('/new')}' -b 's=fresh'")
    press(page, "Use it and crawl")
    expect(page.get_by_role("status")).to_have_text("The crawl is done.")
    assert app.titles() == ["Notice 1", "Notice 2"]


def test_leaving_unsaved_edits_asks_and_a_failing_rule_is_not_just_saved(lite, site, logged_in):
    site["/list"] = board(1)
    page, asked = logged_in(serve_console(lite).origin, f"/admin/rules/{lite.add_rule(site.url())}"), []
    page.on("dialog", lambda dialog: asked.append(dialog.type))
    page.locator("#column-item_selector").press_sequentially("x")
    press(page, "History")
    expect(page.locator("h1")).to_contain_text("History")
    page.go_back()
    page.locator("#column-item_selector").fill("nothing")
    page.get_by_role("button", name="Save").dblclick()
    expect(page.get_by_role("status")).to_be_visible()
    expect(page.locator("#preview")).to_contain_text("A crawl would fail.")
    assert "would fail" in page.locator(".but").evaluate("one => getComputedStyle(one, '::after').content")
    assert (asked, lite.column("SELECT count(*) FROM rule_history")) == (["beforeunload"], [1])


def test_the_picker_on_a_phone_explains_each_click_and_keeps_a_typed_name(lite, site, logged_in):
    site["/list"] = re.sub(r"(story/\d.*?</a>)", r"\1 2024-02-01", tenders())
    page = logged_in(serve_console(lite).origin, "/admin/add", width=390)
    paste(page, site.url())
    found, copy, notice = page.locator("#preview .name"), page.frame_locator("iframe"), page.locator("#notice")
    expect(found).to_have_text(WORKS)
    assert page.locator("iframe").bounding_box()["y"] < 600
    page.get_by_label("Extra field", exact=True).check()
    page.locator("#field-name").fill("title")
    page.keyboard.press("Enter")
    copy.locator(".buyer").first.click()
    expect(notice).to_contain_text("can't have that name")
    expect(found).to_have_text(WORKS)
    press(page, "Undo")
    page.get_by_label("Date", exact=True).check()
    copy.locator(".buyer").first.click()
    expect(notice).to_contain_text("No date can be read there.")
    assert lite.column("SELECT count(*) FROM rules") == [0]
    page.get_by_label("Site", exact=True).fill("Mine")
    page.locator("#lists a").nth(1).click()
    expect(found).to_have_text(STORIES)
    expect(page.get_by_label("Site", exact=True)).to_have_value("Mine")
    copy.get_by_text(WORKS[1]).click()
    expect(found).to_have_text(WORKS)
    expect(page.locator("#lists [aria-current=true]")).to_have_count(0)
    page.get_by_label("Summary").check()
    copy.locator(".buyer").first.click()
    expect(copy.locator("[data-summary]")).to_have_count(len(WORKS))
    page.get_by_label("Read whole notices").check()
    press(page, "Save and crawl")
    expect(page.locator("a.title")).to_have_count(len(WORKS))
    assert lite.sql("SELECT app_name, fetch_articles, summary_selector LIKE '%buyer' FROM rules") == [("Mine", 1, 1)]


def test_add_says_what_a_page_without_a_list_is(lite, site, logged_in):
    site["/login"] = (
        "<title>Sign in</title><form><input autocomplete=username>"
        "<input type=password autocomplete=current-password></form>"
    )
    site["/about"] = "<title>About us</title><p>We run the port."
    page = logged_in(serve_console(lite).origin, "/admin/add")
    for path, words in {"/login": "login page", "/about": "menus repeats"}.items():
        paste(page, site.url(path))
        expect(page.locator("main")).to_contain_text(words)
        press(page, "Add")


def test_problems_are_in_the_readers_language(lite, site, logged_in):
    site["/list"] = board(1)
    origin = serve_console(lite).origin
    page = logged_in(origin, f"/admin/rules/{lite.add_rule(site.url())}", locale="zh-CN")
    expect(page.locator("#preview .found .name")).to_have_text(["Notice 1"])
    page.locator("#column-item_selector").fill("ul > tr")
    expect(page.locator("#preview")).to_contain_text("item_selector 只能匹配到：ul")
    page.locator("#column-item_selector").fill("//li")
    expect(page.locator("#problem-item_selector")).to_contain_text("这看起来是 XPath")
    page.goto(origin + "/admin/subscriptions/new")
    for name, text in {"target": "ann@town.test", "schedule": "0 25 * * *", "app_name": "Nowhere"}.items():
        page.locator(f"#column-{name}").fill(text)
    for name, words in {"target": "发信服务器", "schedule": "“25”不是有效的小时", "app_name": "没有规则名为"}.items():
        expect(page.locator(f"#problem-{name}")).to_contain_text(words)


def test_repair_sends_no_refused_password_and_clears_a_rule_that_is_sound(lite, site, logged_in):
    site["/list"] = site["/shut"] = board(2, 1)
    shut, sound = lite.add_rule(site.url("/shut")), lite.add_rule(site.url(), info_area="Sound")
    lite.crawl()
    site["/shut"], site["/list"] = Reply(status=401), "<title>Notices</title><a href=/>Home</a>"
    for _ in range(3):
        lite.crawl("-a", f"rule={shut},{sound}", status=3)
    site["/list"] = board(2, 1)
    site.paths()
    page = logged_in(serve_console(lite).origin, "/admin/mend")
    expect(page.locator(f"#rule-{shut}")).to_contain_text("Renew the rule's cookie or password")
    page.locator(f"#draft-{sound}").get_by_role("button", name="crawl").click()
    expect(page.locator("h1 .health")).to_have_text("ok")
    assert set(site.paths()) == {"/list"}


def test_edits_outlast_a_restart_and_a_restored_rule_is_no_twin(lite, site, logged_in):
    site["/list"] = board(1)
    web, rule_id = serve_console(lite), lite.add_rule(site.url())
    page = logged_in(web.origin, f"/admin/rules/{rule_id}")
    expect(page.locator("#preview .found .name")).to_have_text(["Notice 1"])
    page.locator("#column-app_name").fill("Typed before")
    expect(page.locator("#sql")).to_contain_text("Typed before")
    web.process.kill()
    web.process.wait()
    Website(lite, "serve", "--admin", "--port", web.origin.rpartition(":")[2])
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("status")).to_have_text("Saved.")
    assert lite.column("SELECT app_name FROM rules") == ["Typed before"]

    press(page, "Delete")
    expect(page.get_by_text("This rule is deleted")).to_be_visible()
    twin = lite.add_rule(site.url())
    press(page, "Restore the rule as it was before")
    expect(page.get_by_role("alert")).to_contain_text(f"rule {twin} reads the same list")
    assert lite.column("SELECT id FROM rules WHERE enabled") == [twin]


def test_of_several_ticked_boards_each_is_named_and_a_failure_is_counted(lite, site, logged_in):
    site["/"] = '<title>Port</title><nav><a href="/tenders/">Tenders</a> <a href="/news/">News</a></nav>'
    site["/tenders/"], site["/news/"] = tenders(), board(*range(9, 0, -1))
    page = logged_in(serve_console(lite).origin, "/admin/add")
    paste(page, site.url("/"))
    expect(page.locator("[name=board]:checked")).to_have_count(2)
    site["/news/"] = Reply(status=404)
    press(page, "Save and crawl")
    expect(page.get_by_text("Boards saved: 2")).to_contain_text("failed for 1")
    assert sorted(lite.column("SELECT info_area FROM rules")) == ["News", "Tenders"]
    assert lite.titles() == sorted(WORKS)


def test_a_paged_board_through_the_picker_is_read_on_all_its_pages(app, site, logged_in):
    site["/list"] = board(*range(20, 10, -1), more='<a href="/list?page=2">Next</a>')
    site["/list?page=2"] = board(*range(10, 0, -1))
    page = logged_in(serve_console(app).origin, "/admin/add")
    paste(page, site.url())
    expect(page.locator("#preview .name")).to_have_count(10)
    page.get_by_label("Date", exact=True).check()
    page.frame_locator("iframe").locator("i").first.click()
    press(page, "Save and crawl")
    expect(page.locator("a.title")).to_have_count(20)


def test_a_failing_subscription_names_its_cause_and_shows_on_every_page(lite, logged_in):
    with closing(Mailbox()) as mailbox:
        target = mailbox.target.replace("mailto://", "mailtos://me:SECRET@") + "&to=desk@example.org"
        lite.insert("subscriptions", name="Desk", target=target)
        lite.insert("subscriptions", name="Lost", target=target, app_name="Nowhere")
        page = logged_in(serve_console(lite).origin)
        expect(page.locator("main")).to_contain_text(re.compile("[Ss]ubscription"))
        press(page, "Subscriptions")
        expect(page.locator(".card", has_text="Lost")).to_contain_text("none has the name 'Nowhere'")
        press(page.locator(".card").first, "Send a test")
        expect(page.locator("#test-1")).to_contain_text("offers no STARTTLS")
    assert "SECRET" not in page.content()
