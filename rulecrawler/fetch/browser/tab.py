"""A tab in Chromium. Its document is polled, since no event says that a page is done."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple, TypeVar

from playwright.async_api import BrowserContext, Error
from playwright.async_api import Page as Window

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.page import Page
from rulecrawler.core.process.sandbox import sandboxed_async
from rulecrawler.core.text.display import one_line
from rulecrawler.core.urls.parts import host_of, origin_of
from rulecrawler.expressions.selectors import Selector
from rulecrawler.extract.navigation.clicks import BrowserClick, gesture
from rulecrawler.extract.navigation.forms import Target, output_encoding
from rulecrawler.extract.navigation.step_values import UNSEEN
from rulecrawler.extract.results import Extraction
from rulecrawler.fetch.browser.process import PAGE_MEGABYTES
from rulecrawler.fetch.browser.proxy import LocalProxy
from rulecrawler.fetch.browser.traffic import Recorder, Traffic
from rulecrawler.fetch.errors import HttpError, too_large
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.navigation.tab import Probe, Tab
from rulecrawler.fetch.session import FetchRequest, FetchSession
from rulecrawler.rules.request.steps import Fill

# Takes the most characters that the document may have. Its `html` is null if it has more.
SNAPSHOT = f"""(most) => {{
    for (const element of document.querySelectorAll("noscript"))
        if (element.firstChild) element.textContent = "";
    for (const field of document.querySelectorAll("input[type=password]"))
        field.toggleAttribute("{UNSEEN}", !field.checkVisibility({{visibilityProperty: true}}));
    const doctype = document.doctype ? `<!DOCTYPE ${{document.doctype.name}}>` : "";
    const html = doctype + (document.documentElement?.outerHTML ?? "");
    return {{
        html: most && html.length > most ? null : html,
        encoding: document.characterSet,
        isHtml: document.contentType.includes("html"),
        isLoaded: document.readyState != "loading",
        mayChange: !!document.querySelector("script, [onload], meta[http-equiv=refresh i]"),
    }};
}}"""

# Finds an element by its `extract.gestures.ElementPath`.
_FIND = r"""const find = ([tag, text, number]) => [...document.getElementsByTagName(tag)].filter(
        element => element.textContent.replace(/[\s\x00-\x1f\x7f-\x9f\ufeff]/g, "") == text)[number];"""

IS_SHOWN = f"""(whereabouts) => {{
    {_FIND}
    return !!find(whereabouts)?.checkVisibility({{visibilityProperty: true}});
}}"""

# Takes a `BrowserClick`, and tells whether its elements were still there.
CLICK = f"""([whereabouts, fields]) => {{
    {_FIND}
    const control = find(whereabouts), settings = fields.map(([where, values]) => [find(where), values]);
    if (!control || settings.some(([field]) => !field)) return false;
    for (const [field, values] of settings) {{
        if (field.type == "checkbox" || field.type == "radio") {{
            if (field.checked != values.length > 0) field.click();
            continue;
        }}
        if (field.options) for (const option of field.options) option.selected = values.includes(option.value);
        // Frameworks shadow `value` on the element, and notice only the native setter.
        else Reflect.set(Object.getPrototypeOf(field), "value", values[0], field);
        for (const kind of ["input", "change"]) field.dispatchEvent(new Event(kind, {{bubbles: true}}));
    }}
    for (const element of [control, control.form, document.querySelector("base")]) element?.removeAttribute("target");
    window.open = url => {{ if (url) location.assign(url); return window; }};  // there is only this tab
    // A moment later, so that the answer is on its way before the page is left, and a framework has seen the values.
    setTimeout(() => {{
        if (control.tagName == "FORM") return HTMLFormElement.prototype.requestSubmit.call(control);
        for (const kind of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
            control.dispatchEvent(new MouseEvent(kind, {{bubbles: true, cancelable: true, view: window}}));
    }});
    return true;
}}"""
T = TypeVar("T")

# All in seconds.
_POLL = 0.1  # between two looks at a page at first; it grows with the wait, up to `_SLOWEST_POLL`
_SLOWEST_POLL = 1
_STEADY = 0.3  # for which what was waited for must stay the same
_STEADY_WITHOUT_PROBE = 0.7  # the same for the whole document, when nothing in particular is waited for
_LONGEST_BUSY = 5  # after which a page that has what was waited for is taken, though it keeps busy
_IDLE = 10  # of doing nothing, after which an impatient wait ends
_LAST_LOOK = 2  # that a page has beyond its time, to show that it still answers


class _Snapshot(NamedTuple):
    page: Page
    may_change: bool  # it has a script, or a refresh


class BrowserTab(Tab):
    def __init__(
        self, fetcher: Fetcher, session: FetchSession, window: Window, traffic: Traffic, proxy: LocalProxy
    ) -> None:
        super().__init__(fetcher, session)
        self._window, self._traffic, self._proxy = window, traffic, proxy
        self._most_bytes = fetcher.settings.getint("DOWNLOAD_MAXSIZE")
        self._page = Page("", b"")
        self._deadline = 0.0  # on the monotonic clock
        self._is_read = self._has_pager = False
        self._lost: RunFailure | None = None  # the page hung or crashed, so the tab is of no more use
        window.on("crash", self._on_crash)
        window.on("dialog", _accept)

    def record(self) -> Recorder:
        """From now on, the page's requests and their responses are recorded."""
        return Recorder(self._window)

    async def open(self, ask: FetchRequest) -> None:
        self.session.check_destination(ask.url, None, (), ask.is_login)
        await self.fetcher.check_robots(self.session, ask.url)
        await self._start_page(ask)
        await self._give_cookies(ask.url)
        try:
            await self._in_time(self._window.goto(ask.url, wait_until="commit", timeout=0, referer=ask.referrer))
        except Error as error:
            await asyncio.sleep(_POLL)  # for the event that tells why
            self._check()
            raise RunFailure(Status.FETCH_FAILED, f"the browser shows no page: {_first_line(error)}") from None

    async def click(self, selector: Selector, fill: Fill, is_login: bool = False) -> None:
        self.session.check_destination(self._page.url, None, (), is_login)
        found = await sandboxed_async(gesture, selector, self._page, fill)
        if isinstance(found, str):
            raise RunFailure(Status.FETCH_FAILED, found)
        if isinstance(found, Target):
            await self.open(FetchRequest(found.url, referrer=self._page.url))
            return
        await self._start_page(FetchRequest(self._page.url, is_login=is_login))
        fields = [[list(where), values] for where, values in found.fields]
        if not await self._run(CLICK, [list(found.control), fields]):
            raise RunFailure(Status.FETCH_FAILED, "the page changed before it could be clicked")

    async def note_pager(self, selector: Selector) -> None:
        found = await sandboxed_async(gesture, selector, self._page, {})
        self._has_pager = isinstance(found, Target)
        if isinstance(found, BrowserClick) and not found.is_switched_off:
            self._deadline = time.monotonic() + self.fetcher.timeout
            self._has_pager = bool(await self._run(IS_SHOWN, list(found.control)))

    def can_turn(self, found: Extraction) -> bool:
        return self._has_pager

    async def turn(self, selector: Selector, found: Extraction) -> None:
        await self.click(selector, {})

    async def read(self, probe: Probe | None = None, is_patient: bool = True) -> Page:
        if self._is_read:
            self._deadline = time.monotonic() + self.fetcher.timeout
        self._is_read = True
        try:
            self._page = await self._settled(probe, is_patient)
        finally:
            if self._traffic.document:
                self.fetcher.host(host_of(self._traffic.document.url)).note_page_done()
        if not _is_success(self._page):
            raise HttpError(self._page)
        return self._page

    async def _settled(self, probe: Probe | None, is_patient: bool) -> Page:
        traffic, last = self._traffic, None
        awaited: object = None
        started = changed_at = busy_at = time.monotonic()
        reached_at = None  # when what is awaited was first seen
        while True:
            snapshot = await self._snapshot()
            now = time.monotonic()
            if not snapshot or not traffic.is_idle or snapshot != last:
                busy_at = now
            if snapshot != last:
                old_awaited, awaited = awaited, await _awaited_in(snapshot, probe)
                last, changed_at = snapshot, changed_at if awaited == old_awaited else now
                reached_at = (reached_at or now) if awaited else None
            is_late = now > self._deadline and not traffic.waits
            if snapshot and reached_at:
                is_steady = traffic.is_idle and now - changed_at >= (_STEADY if probe else _STEADY_WITHOUT_PROBE)
                if is_steady or is_late or now - reached_at > _LONGEST_BUSY:
                    return snapshot.page
            elif snapshot and (is_late or self._is_hopeless(snapshot, now - busy_at, is_patient)):
                return self._given_up(snapshot.page)
            elif is_late:
                raise self._overdue()
            await self._in_time(asyncio.sleep(_POLL if awaited else min(_POLL + (now - started) / 10, _SLOWEST_POLL)))

    def _is_hopeless(self, snapshot: _Snapshot, idle_seconds: float, is_patient: bool) -> bool:
        if not snapshot.may_change or snapshot.page.status in (404, 410):
            return idle_seconds >= _STEADY
        has_failed = self._traffic.setback or not _is_success(snapshot.page)
        return idle_seconds >= _IDLE and bool(has_failed or not is_patient)

    def _given_up(self, page: Page) -> Page:
        """The page as it is when waiting ends in vain. Raises RunFailure if a request hangs or has failed."""
        if self._traffic.longest_pending() > self.fetcher.timeout / 2:
            raise self._overdue()
        if self._traffic.setback and _is_success(page):
            raise self._traffic.setback
        return page

    async def _snapshot(self) -> _Snapshot | None:
        """None while the page is loading."""
        self._check()
        document = self._traffic.document
        state = None if self._traffic.is_navigating else await self._run(SNAPSHOT, self._most_bytes)
        if not document or not state or not state["isLoaded"] or document is not self._traffic.document:
            return None
        if state["html"] is None:
            raise too_large(self.fetcher.settings)
        encoding = output_encoding(state["encoding"])  # the page's own, for the queries of its links
        body = state["html"].encode(encoding, "xmlcharrefreplace")
        if not state["isHtml"]:  # the browser shows JSON and XML inside a page of its own
            with suppress(Error):
                body, encoding = await self._in_time(document.body()), "utf-8"
        url = self._window.url if self._window.url.startswith("http") else document.url
        page = Page(url, body, document.status, document.headers, encoding, hops=tuple(self._traffic.hops))
        return _Snapshot(page, state["mayChange"] or "refresh" in document.headers)

    async def _run(self, script: str, argument: Any) -> Any:
        """None if the page was left meanwhile."""
        try:
            return await self._in_time(self._window.evaluate(script, argument))
        except Error:
            self._check()
            return None

    async def _start_page(self, ask: FetchRequest) -> None:
        if self._lost:
            raise self._lost
        await self.fetcher.take_turn(ask.url)
        self._traffic.start_page(ask)
        self._deadline, self._is_read = time.monotonic() + self.fetcher.timeout, False

    async def _give_cookies(self, url: str) -> None:
        """Those of the rule's Cookie header, which the browser would not take as a header."""
        pairs = [pair.strip().partition("=") for pair in self.session.headers_for(url).get("Cookie", "").split(";")]
        root, pasted = f"{origin_of(url)}/", {name: value for name, _, value in pairs if name}
        held = await self._window.context.cookies(url) if pasted else []
        renewed = {cookie["name"] for cookie in held if cookie["value"] != pasted.get(cookie["name"])}
        for old in (
            cookie for cookie in held if cookie["name"] in renewed and cookie["value"] == pasted.get(cookie["name"])
        ):
            await self._window.context.clear_cookies(name=old["name"], domain=old["domain"], path=old["path"])
        if cookies := [
            {"name": name, "value": value, "url": root} for name, value in pasted.items() if name not in renewed
        ]:
            await self._window.context.add_cookies(cookies)  # type: ignore[arg-type]

    async def _in_time(self, call: Awaitable[T]) -> T:
        """Playwright's own time limits don't hold on a page whose script spins. Waits for politeness don't count."""
        task = asyncio.ensure_future(call)
        try:
            while True:
                before = time.monotonic()
                is_done, _ = await asyncio.wait([task], timeout=_POLL)
                if self._traffic.waits:
                    self._deadline += time.monotonic() - before
                if is_done:
                    return task.result()
                self._check()
                if time.monotonic() > self._deadline + _LAST_LOOK:
                    raise self._overdue()
        finally:
            task.cancel()

    def _check(self) -> None:
        self._proxy.check_size()
        if failure := self._lost or self._traffic.failure:
            raise failure
        if self._window.is_closed():
            raise RunFailure(Status.FETCH_FAILED, "the browser, or the page's window, was closed")

    def _overdue(self) -> RunFailure:
        limit = f"{self.fetcher.timeout:g} s (DOWNLOAD_TIMEOUT)"
        self._lost = RunFailure(Status.TIMEOUT, f"the page hangs in the browser: it was not done within {limit}")
        return self._lost

    def _on_crash(self, _window: Window) -> None:
        message = f"the page crashed in the browser, as one does that takes over {PAGE_MEGABYTES} MB of memory"
        self._lost = RunFailure(Status.TOO_LARGE, message)


@asynccontextmanager
async def open_browser_tab(fetcher: Fetcher, session: FetchSession) -> AsyncIterator[BrowserTab]:
    """When it closes, the session has the browser's cookies. Raises RunFailure."""
    source, proxy = session.source, LocalProxy(session, fetcher.settings)
    try:
        async with (
            proxy.serving(),
            fetcher.chromium.window(
                proxy={"server": proxy.url, "bypass": "<-loopback>"},
                user_agent=fetcher.settings["USER_AGENT"],
                ignore_https_errors=not source.verify_tls,
                timezone_id=getattr(source.timezone, "key", "UTC"),
                service_workers="block",
                accept_downloads=False,
            ) as window,
        ):
            traffic = Traffic(fetcher, session, proxy)
            await traffic.watch(window)
            yield BrowserTab(fetcher, session, window, traffic, proxy)
            await _take_cookies(window.context, session)
    except Error as error:
        raise RunFailure(Status.FETCH_FAILED, f"the browser failed: {_first_line(error)}") from None


async def _take_cookies(context: BrowserContext, session: FetchSession) -> None:
    with suppress(Error, TimeoutError):
        for cookie in await asyncio.wait_for(context.cookies(), _IDLE):
            domain = cookie["domain"]
            scope = f"; Domain={domain}" * domain.startswith(".") + "; Secure" * cookie["secure"]
            header = f"{cookie['name']}={cookie['value']}; Path={cookie['path']}{scope}"
            session.take_cookies(f"https://{domain.lstrip('.')}/", [header])


async def _awaited_in(snapshot: _Snapshot | None, probe: Probe | None) -> object:
    """What the probe finds in the page. None for an error page, which may yet set a cookie and reload."""
    if not snapshot or not _is_success(snapshot.page):
        return None
    return await probe(snapshot.page) if probe else snapshot


async def _accept(dialog: Any) -> None:
    with suppress(Error):
        await dialog.accept()


def _is_success(page: Page) -> bool:
    return 200 <= page.status < 300


def _first_line(error: Error) -> str:
    return one_line(error.message.partition("\n")[0], 200)
