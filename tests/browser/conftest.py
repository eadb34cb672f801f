"""The system's Chromium, through Playwright."""

import re

import pytest
from playwright.sync_api import expect, sync_playwright

from rulecrawler.fetch.browser.process import LEAN_WINDOWS
from tests.support.console import NAME, PASSWORD

PATIENCE = 30_000  # milliseconds
expect.set_options(timeout=PATIENCE)

QUIET = [LEAN_WINDOWS, "--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.*"]
REFUSED_FORM = re.compile("responded with a status of (403|409|422)")


# Not for the whole session: Playwright keeps an event loop running, which other tests would trip over.
@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Pages close as their test ends, before any fixture stops a server that they may still be asking."""
    try:
        return (yield)
    finally:
        for context in item.funcargs["browser"].contexts if "new_page" in item.funcargs else ():
            context.close()


@pytest.fixture
def new_page(browser):
    """Whatever a page logs or throws, such as a breach of the Content-Security-Policy, fails the test."""
    contexts, complaints = [], []

    def make(width=1280, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}, **options))
        contexts[-1].on("console", lambda message: complaints.append(message.text))
        contexts[-1].on("weberror", lambda error: complaints.append(str(error.error)))
        return contexts[-1].new_page()

    yield make
    assert [complaint for complaint in complaints if not REFUSED_FORM.search(complaint)] == []


@pytest.fixture
def logged_in(new_page):
    def open_console(origin, path="/admin", **options):
        page = new_page(**options)
        page.set_default_timeout(PATIENCE)
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(origin + path)
        page.locator("[name=name]").fill(NAME)
        page.locator("[name=password]").fill(PASSWORD)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        return page

    return open_console
