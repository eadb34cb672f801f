"""The console loses no work, and each failure has a cause and a next step."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.console import STORIES, WORKS, paste, press, serve_console, tenders
from tests.support.postgres import free_port
from tests.support.web import Reply, board, redirect


def test_add_names_each_failure_and_keeps_the_address(lite, site, logged_in):
    site["/closed"], site["/file"] = (
        Reply("No", 403),
        Reply(b"%PDF-1.4\0\0", headers={"Content-Type": "application/pdf"}),
    )
    page = logged_in(serve_console(lite, "-s", "RETRY_TIMES=0").origin, "/admin/add")
    for url, words in {
        site.url("/gone?id=7"): "The page is gone",
        site.url("/closed"): "paste the browser's request",
        site.url("/file"): "leads to a file",
        f"http://127.0.0.1:{free_port()}/": "nothing answers",
        site.url().replace("http:", "https:"): "no secure connection|nothing answers",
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
