"""A reader's visit, at the widths of a phone and a desktop."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.website import Website, add_article, add_section, store

WIDTHS = [360, 1280]


@pytest.fixture
def web(lite, site):
    store(lite, add_section(lite, "Town", "Notices"), *[(f"Notice {n}", n // 5) for n in range(70)], news=True)
    store(lite, add_section(lite, "Town", "Jobs"), ("Gardener " + "wanted" * 40, 0))
    _, item = store(lite, add_section(lite, "大学", "教务处"), ("期末考试安排", 0), ("第12号通知", 0))
    add_article(lite, item, "补考的考试时间另行通知。")
    site["/item"] = "<title>The source</title><link rel=icon href=data:,>"
    lite.sql("UPDATE title_and_url SET url = :url", url=site.url("/item"))
    return Website(lite)


@pytest.mark.parametrize("width", WIDTHS)
def test_browse_filter_page_search_and_subscribe_without_javascript(web, new_page, width):
    page = new_page(width, java_script_enabled=False)
    titles, asked = page.locator("a.title"), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(web.origin)
    expect(titles).to_have_count(50)
    page.get_by_role("link", name="Sites", exact=True).click()
    page.get_by_role("link", name="Town").click()
    page.get_by_role("navigation", name="Sections").get_by_role("link", name="Notices").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Town / Notices")
    page.get_by_role("link", name="Older").click()
    expect(titles).to_have_text([f"Notice {n}" for n in range(50, 70)])

    page.get_by_role("searchbox").fill("考试")
    page.get_by_role("button", name="Search").click()
    expect(page.get_by_text("Nothing found.")).to_be_visible()
    page.get_by_role("link", name="Search all sites").click()
    expect(titles).to_have_text(["期末考试安排", "第12号通知"])
    expect(page.locator(".snippet mark")).to_have_text("考试")

    page.get_by_role("link", name="Atom").click()
    expect(page.locator("body")).to_contain_text("<title>期末考试安排</title>")
    assert [url for url in asked if not url.startswith(web.origin)] == []
    page.go_back()
    titles.first.click()
    expect(page).to_have_title("The source")


@pytest.mark.parametrize("width", WIDTHS)
def test_no_page_is_wider_than_the_screen(web, new_page, width):
    page = new_page(width, locale="zh-CN")
    for path in ("/", "/?app=Town", "/search?q=" + "x" * 200, "/sites", "/sources"):
        page.goto(web.origin + path)
        expect(page.get_by_role("link", name="最新", exact=True)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_contrast(web, new_page, scheme):
    page = new_page(color_scheme=scheme)
    page.goto(f"{web.origin}/search?q=考试")

    def luminance(selector, name):
        colour = page.locator(selector).first.evaluate(f"node => getComputedStyle(node).{name}")
        red, green, blue = (((int(n) / 255 + 0.055) / 1.055) ** 2.4 for n in re.findall(r"\d+", colour))
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05

    paper = luminance("body", "backgroundColor")
    assert (paper < 0.2) == (scheme == "dark")
    for selector in (".title", ".about a", ".snippet", ".day", ".feeds a"):
        ink = luminance(selector, "color")
        assert max(ink / paper, paper / ink) >= 4.5, selector


def test_the_keyboard_alone_will_do(web, new_page):
    page = new_page()
    page.goto(web.origin)
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_in_viewport()
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the sites")).to_be_in_viewport()
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the other pages")).to_be_in_viewport()
    for _ in range(5):
        page.keyboard.press("Tab")
    page.keyboard.type("gardener\n")
    expect(page.locator("mark")).to_have_text("Gardener")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    for _ in range(10):
        page.keyboard.press("Tab")
        if page.locator("a.title:focus").count():
            break
    expect(page.locator("a.title")).to_be_focused()
    expect(page.locator("a.title")).to_have_css("outline-style", "solid")


def test_marks_prefixes_long_titles_and_the_status_page(web, lite, new_page):
    deadline = '{"deadline": {"selector": "b", "type": "date"}}'
    finder = add_section(lite, "Harbour", "Tenders", fields=deadline)
    lite.edit_rule(finder.rule_id, crawl_url="http://harbour.test/data?key=1", page_url="http://harbour.test/list?id=7")
    store(lite, finder, *[f"Dredging lot {n}" for n in range(600)], news=True)
    lite.sql("""UPDATE title_and_url SET fields = '{"deadline": "2031-01-15"}' WHERE title = 'Dredging lot 0'""")
    page = new_page(360)
    page.goto(f"{web.origin}/?app=Harbour")
    expect(page.get_by_role("link", name="Add to my calendar")).to_have_attribute("href", re.compile("^webcal://"))
    page.get_by_role("link", name="Mark as seen").click()
    expect(page.locator(".summary").first).to_contain_text("Nothing new")
    page.goto(web.origin)
    expect(page.locator(".summary").first).to_contain_text("70 new items")

    page.get_by_role("searchbox").fill("garde")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Details").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("wanted" * 40)
    page.goto(f"{web.origin}/search?q=harbour")
    expect(page.locator("main").get_by_role("link", name="Harbour").first).to_be_visible()

    page.goto(f"{web.origin}/new?app=Harbour")
    for _ in range(11):
        page.get_by_role("link", name="Older").click()
    expect(page.locator("a.title").last).to_have_text("Dredging lot 599")

    page.get_by_role("link", name="Status").click()
    for words in ("Harbour / Tenders", "harbour.test", str(finder.rule_id)):
        page.goto(f"{web.origin}/sources")
        page.get_by_label("Name of a site or section").fill(words)
        page.keyboard.press("Enter")
        expect(page.locator("td .title")).to_have_text(["Harbour / Tenders"])
    expect(page.get_by_role("link", name="Open the board")).to_have_attribute("href", "http://harbour.test/list?id=7")
    opml = page.request.get(f"{web.origin}/feeds.opml?rule={finder.rule_id}").text()
    assert ("Harbour" in opml, "Town" in opml) == (True, False)
