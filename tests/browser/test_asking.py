"""An analyst's and a university's jobs, in Chromium and with no SQL."""

from contextlib import closing

from playwright.sync_api import expect

from tests.support import tenders
from tests.support.axe import serious_faults
from tests.support.console import paste, press, serve_console
from tests.support.hooks import Mailbox
from tests.support.tenders import TITLES
from tests.support.website import Website, add_section, store


def test_from_an_address_to_a_workbook_and_reminders(lite, site, logged_in):
    site["/list"] = tenders.page()
    web = serve_console(lite)
    page = logged_in(web.origin, "/admin/add")
    paste(page, site.url())
    expect(page.locator("#preview .name")).to_have_text(TITLES)
    for box in page.locator("[name=offered]").all():
        box.check()
    press(page, "Save and crawl")
    page.get_by_text("Filter by fields").click()
    for label, text in {"budget at least": "500k", "deadline until": "+14d", "status has not": "cancelled"}.items():
        page.get_by_label(label).fill(text)
    press(page, "Filter")
    expect(page.locator("td .title")).to_have_text(TITLES[:2])
    page.locator("th a", has_text="deadline").click()
    expect(page.locator("td .title")).to_have_text([TITLES[1], TITLES[0]])
    assert serious_faults(page) == []
    with page.expect_download() as download:
        press(page, "Download as a workbook")
    assert download.value.path().read_bytes().startswith(b"PK")

    with closing(Mailbox()) as mailbox:
        page.goto(web.origin + "/admin/subscriptions/new")
        page.locator("#column-name").fill("Large tenders")
        page.locator("#column-target").fill(f"{mailbox.target}&to=desk@example.org")
        page.locator("#column-kind").select_option("reminders")
        page.locator("#column-remind_field").fill("deadline")
        page.locator("#column-query").fill("budget>500k -status:cancelled")
        expect(page.locator("#preview")).to_contain_text("Due in the next 30 days: 2")
        press(page, "Save")
        expect(page.locator(".card")).to_contain_text(["Large tenders"])
        expect(page.locator(".card")).to_contain_text(["desk@example.org"])
        lite.crawl()
        [(_, mail)] = mailbox
    assert [title for title in TITLES if title in mail.get_body(["plain"]).get_content()] == [TITLES[1]]


def test_a_mail_subscription_from_plain_fields_says_when_it_sends(lite, logged_in):
    page = logged_in(serve_console(lite).origin, "/admin/subscriptions/new")
    page.get_by_label("Send by").select_option("mail")
    expect(page.locator("#column-target")).to_be_hidden()
    for label, text in {"Recipients": "desk@example.org", "SMTP server": "127.0.0.1", "Its password": "p#ss"}.items():
        page.get_by_label(label).fill(text)
    page.get_by_label("User at that server").fill("me@example.org")
    page.locator("#column-schedule").fill("0 8 * * *")
    press(page, "Save")
    expect(page.locator(".card")).to_contain_text("08:00 (UTC)")
    assert lite.column("SELECT target FROM subscriptions")[0].startswith(
        "mailtos://me%40example.org:p%23ss@127.0.0.1:587"
    )


def test_ticked_boards_become_one_feed(lite, new_page):
    for site, area in (("Law", "Notices"), ("Law", "Sports"), ("Registrar", "Notices"), ("Physics", "Notices")):
        store(lite, add_section(lite, site, area), f"{site} {area}")
    web, page = Website(lite), new_page(width=390)
    page.goto(web.origin + "/sites")
    page.get_by_label("Law / Notices").check()
    page.get_by_label("Registrar", exact=True).check()
    press(page, "Show the ticked ones together")
    feed = web.get(page.get_by_role("link", name="Atom").get_attribute("href"))
    assert sorted(feed.css("entry title::text").getall()) == ["Law Notices", "Registrar Notices"]


def test_a_wide_table_scrolls_inside_the_page_of_a_phone(lite, new_page):
    [item_id] = store(lite, add_section(lite, "Law"), "Timetable")
    html = (
        f"<table><tr>{'<td>Wednesday</td>' * 20}</tr></table><div style='position:fixed'><script>run()</script></div>"
    )
    lite.sql("INSERT INTO articles (item_id, status, text, html) VALUES (:id, 'ok', 'x', :html)", id=item_id, html=html)
    page = new_page(width=390)
    page.goto(f"{Website(lite).origin}/item/{item_id}")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator(".text table").evaluate("table => table.scrollWidth > table.clientWidth")
