"""The console in Chromium: each part as a person uses it."""

import json
import re
import threading

from playwright.sync_api import expect

from tests.support.axe import serious_faults
from tests.support.console import (
    BUYERS,
    STORIES,
    WORKS,
    paste,
    press,
    redesigned_tenders,
    serve_console,
    tenders,
)
from tests.support.docs import blocks
from tests.support.docs import page as manual
from tests.support.hooks import Hook
from tests.support.product import wait_until
from tests.support.web import Reply
from tests.support.website import Website, add_section, store

# It tells the site, in a header, that the user's middlewares work in the console too.
TELLER = """
class Teller:
    def process_request(self, request):
        request.headers["X-Told"] = "True"
"""


def test_from_a_pasted_address_to_a_feed_behind_nginx(app, site, logged_in, nginx, tmp_path):
    is_released = threading.Event()
    head = '<link rel="stylesheet" href="/skin.css"><script src="/spy.js"></script><img src="/spy.png">'
    site["/list"] = lambda _: is_released.wait(90) and tenders(head)
    site["/skin.css"] = Reply("h1 { color: rgb(1, 2, 3); background: url(/spy) }", headers={"Content-Type": "text/css"})
    (tmp_path / "teller.py").write_text(TELLER)
    app.env["PYTHONPATH"] = str(tmp_path)
    web = serve_console(app, "-s", 'DOWNLOADER_MIDDLEWARES={"teller.Teller": 100}')
    [location] = blocks(manual("docs/console.md"), "nginx")
    origin = nginx(location.replace("http://127.0.0.1:8000", web.origin))
    page = logged_in(origin, "/boards/admin/add")
    paste(page, site.url())
    expect(page.get_by_role("progressbar")).to_be_visible()
    assert (web.ask("/").status, serious_faults(page)) == (200, [])
    is_released.set()

    found, copy = page.locator("#preview"), page.frame_locator("iframe")
    expect(found.locator(".name")).to_have_text(WORKS)
    expect(copy.locator("tr[data-row]")).to_have_count(len(WORKS))
    expect(copy.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
    copy.get_by_text(STORIES[1]).click()
    expect(found.locator(".name")).to_have_text(STORIES)
    expect(page.get_by_label("Section", exact=True)).to_have_value("Stories")
    press(page, "Undo")
    page.get_by_label("Link", exact=True).check()
    copy.get_by_text("ZIP").nth(2).click()
    page.get_by_label("Extra field", exact=True).check()
    page.get_by_label("Name of the extra field").fill("who")
    copy.get_by_text(BUYERS[3]).click()
    expect(found.locator(".further")).to_have_text([f"who: {buyer}" for buyer in BUYERS])
    page.get_by_role("checkbox", name="closes").check()
    expect(found.locator(".further").first).to_have_text("closes: 2024-05-10")
    assert serious_faults(page) == []

    page.get_by_label("Section", exact=True).fill("Works")
    press(page, "Save and crawl")
    expect(page).to_have_url(f"{origin}/boards/?app=Port+of+Example&area=Works")
    feed = page.request.get(origin + page.locator("main a[href*='feed.json']").get_attribute("href")).json()
    assert {(item["title"], item["url"]) for item in feed["items"]} == {
        (work, site.url(f"/files/{n}.zip")) for n, work in enumerate(WORKS)
    }
    assert json.loads(app.column("SELECT fields FROM rules")[0]) == {
        "closes": {"selector": "td.closes", "type": "date"},
        "who": "td.buyer",
    }
    asked = {(request.path, request.headers["x-told"]) for request in site.asked()}
    assert asked == {("/list", "True"), ("/skin.css", "True")}


def test_a_home_page_offers_its_boards(app, site, logged_in):
    stories = "".join(f'<li><a href="/story/{n}">{story}</a> 2024-02-1{n}</li>' for n, story in enumerate(STORIES * 2))
    site["/"] = '<title>Port of Example</title><nav><a href="/tenders/">Tenders</a> <a href="/news/">News</a></nav>'
    site["/tenders/"] = tenders()
    site["/news/"] = f"<title>News - Port of Example</title><h1>News</h1><ul>{stories}</ul>"
    page = logged_in(serve_console(app).origin, "/admin/add")
    paste(page, site.url("/missing"))
    expect(page.get_by_role("alert")).to_contain_text("404")
    expect(page.locator("#url")).to_have_value(site.url("/missing"))
    paste(page, site.url("/").removeprefix("http://"))
    expect(page.locator("[name=board]")).to_have_count(2)
    assert serious_faults(page) == []
    page.get_by_role("checkbox", name="News").uncheck()
    page.locator("li", has_text=WORKS[0]).get_by_label("Section").fill("Works")
    press(page, "Save and crawl")
    expect(page).to_have_url(re.compile("area=Works"))
    assert app.titles() == sorted(WORKS)


def test_a_list_behind_a_login_whose_first_crawl_fails_is_corrected_by_clicking(lite, site, logged_in):
    hidden = tenders("<style>table { display: none }</style>")
    site["/list"] = lambda request: hidden if request.headers.get("cookie") == "id=SECRET" else Reply("", status=403)
    page = logged_in(serve_console(lite).origin, "/admin/add")
    page.get_by_text("needs a login").click()
    page.locator("[name=curl]").fill(f"curl '{site.url()}' \\\n  -b 'id=SECRET'")
    press(page, "Read it with this request")
    copy = page.frame_locator("iframe")
    expect(copy.get_by_text(WORKS[0])).to_be_visible()
    assert "SECRET" not in page.content()

    hidden = redesigned_tenders()
    press(page, "Save and crawl")
    expect(page.locator(".cause")).to_contain_text("redesigned")
    press(page, "Correct by clicking")
    page.get_by_label("Date", exact=True).check()
    copy.get_by_text("2024-05-10").click()
    expect(page.locator("#preview .when").first).to_have_text("2024-05-10")
    press(page, "Save and crawl")
    expect(page.locator("#last-run")).to_contain_text("New items: 6")
    assert lite.sql("SELECT info_area, date_selector FROM rules") == [("Tenders", "span.closes")]


def test_editing_a_rule_from_its_preview_to_its_deletion_and_back(app, site, logged_in):
    site["/list"] = tenders()
    rule = app.add_rule(site.url())
    page = logged_in(serve_console(app).origin, f"/admin/rules/{rule}")
    titles, rows = page.locator("#preview .found .name"), page.locator("[name=item_selector]")
    expect(titles).to_have_text(STORIES)
    rows.fill("tr[")
    expect(page.locator("#problem-item_selector")).to_contain_text("css selector")
    page.locator("[name=headers]").evaluate("field => field.closest('details').open = true")
    page.locator("[name=headers]").fill('{"Cookie": "SECRET"}')
    rows.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was saved")
    assert serious_faults(page) == []
    rows.fill("table.tenders tr")
    expect(page.locator("#sql")).to_contain_text("item_selector = 'table.tenders tr'")
    assert len(site.asked()) == 1
    press(page, "Fetch the page")
    expect(titles).to_have_text(WORKS)

    app.edit_rule(rule, item_selector="div li")
    rows.press("Enter")
    expect(page.locator("#notice .old")).to_have_text("div li")
    page.get_by_role("button", name="Save", exact=True).dblclick()
    expect(page.locator("#rule")).not_to_have_attribute("aria-busy", "true")
    assert app.column("SELECT item_selector FROM rules") == ["div li"]
    page.get_by_role("button", name="Replace their values with yours").dblclick()
    expect(page.get_by_role("status")).to_have_text("Saved.")
    assert app.column("SELECT item_selector FROM rule_history ORDER BY id") == ["li", "div li"]
    press(page, "Crawl now")
    expect(page.locator("#last-run")).to_contain_text("New items: 6")
    assert (site.asked()[-1].headers["cookie"], "SECRET" in page.content()) == ("SECRET", False)

    press(page, "Disable")
    expect(page.locator("h1 .health")).to_have_text("disabled")
    press(page, "Delete")
    expect(page.get_by_text("This rule is deleted")).to_be_visible()
    assert (app.sql("SELECT id FROM rules"), serious_faults(page)) == ([], [])
    page.locator("section", has=page.locator(".old", has_text="div li")).get_by_role("button").click()
    expect(page.get_by_role("status")).to_have_text("Restored.")
    assert app.sql("SELECT id, item_selector, enabled, headers FROM rules") == [(rule, "div li", True, None)]


def test_a_repair_is_accepted(app, site, logged_in):
    columns = {"item_selector": "table.tenders tr:has(a)", "date_selector": ".published"}
    site["/a"] = site["/b"] = tenders()
    by_hand = app.add_rule(site.url("/a"), info_area="By hand", **columns)
    app.crawl()
    site["/a"] = site["/b"] = tenders().replace('class="tenders"', 'class="grid"')
    for _ in range(3):
        app.crawl("-a", f"rule={by_hand}", status=None)
    page = logged_in(serve_console(app).origin, "/admin/mend")
    card = page.locator(f"#rule-{by_hand}")
    expect(card.locator(".cause")).to_contain_text("redesigned")
    expect(card.locator(".old").first).to_have_text(columns["item_selector"])
    assert serious_faults(page) == []
    press(card, "Accept and crawl")
    expect(page.locator("h1 .health")).to_have_text("ok")
    press(page, "Repair")
    expect(page.get_by_text("No rule needs a person")).to_be_visible()
    assert app.titles() == sorted(WORKS)


def test_subscribing_and_hiding(app, site, logged_in):
    hook = Hook(site)
    store(app, add_section(app, "Port"), *WORKS, news=True)
    web = serve_console(app)
    page = logged_in(web.origin, "/admin/subscriptions/new")
    expect(page.locator("#preview .found .name")).to_have_count(len(WORKS))
    page.locator("[name=schedule]").fill("daily")
    expect(page.locator("#problem-schedule")).to_contain_text("cron")
    assert serious_faults(page) == []
    for name, text in {"schedule": "0 8 * * *", "target": hook.target, "query": "ferry"}.items():
        page.locator(f"[name={name}]").fill(text)
    expect(page.locator("#preview .found .name")).to_have_text([WORKS[1]])
    press(page, "Save")
    press(page, "Send a test")
    expect(page.get_by_text("The test message was delivered.")).to_be_visible()
    assert (len(hook.messages), "TOKEN123" in page.content(), serious_faults(page)) == (1, False, [])
    hook.status = 500
    press(page, "Send a test")
    expect(page.get_by_role("alert")).to_contain_text("500")
    press(page, "Delete")
    expect(page.get_by_text("no subscriptions yet")).to_be_visible()

    press(page, "Items")
    press(page, f"Hide: {WORKS[2]}")
    expect(page.locator(".tag")).to_have_text("Hidden")
    assert set(WORKS) - set(web.titles()) == {WORKS[2]}
    press(page, "Hidden")
    page.get_by_label("Words of the item").fill("buoys")
    press(page, "Find")
    press(page, "Show again")
    expect(page.get_by_role("button", name="Hide")).to_be_visible()
    assert set(web.titles()) == set(WORKS)


def test_the_demos_console_on_a_phone_in_chinese_in_the_dark_by_keyboard(lite, new_page):
    web = Website(lite, "demo", "--serve")
    told = wait_until(lambda: web.printed().count("\n") >= 3 and web.printed().partition("Serving on")[2])
    page = new_page(width=360, locale="zh-CN", color_scheme="dark")
    page.goto(f"{web.origin}/admin/add")
    assert serious_faults(page) == []
    page.keyboard.type("demo")
    page.keyboard.press("Tab")
    page.keyboard.type(re.search(r"password: (\w+)", told)[1] + "\n")
    expect(page.locator("#url")).to_be_focused()
    page.keyboard.type(re.search(r"add (http\S+)", told)[1] + "\n")
    expect(page.locator("#preview .name").first).to_be_visible()
    for path in (None, "", "/rules/2", "/mend", "/subscriptions/new", "/items"):
        if path is not None:
            page.goto(f"{web.origin}/admin{path}")
        expect(page.locator("form[aria-busy]")).to_have_count(0)
        expect(page.get_by_role("navigation", name="管理")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        assert serious_faults(page) == [], path
