"""The one Chromium of a crawl. It is started, and Playwright is imported, only when a rule first needs it.

Chromium ends when its pipe to Playwright's driver closes, and the driver when ours does. So a killed crawl leaves none.
"""

import asyncio
import os
import shutil
import signal
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy.settings import BaseSettings

from rulecrawler.core.errors import BadColumn, RunFailure, Status
from rulecrawler.core.text.display import one_line

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright
    from playwright.async_api import Page as Window

PAGE_MEGABYTES = 450  # of memory; a page's process that holds more is ended
_WATCH_SECONDS = 0.2
_OPENING_SECONDS, _CLOSING_SECONDS = 60, 10
_IDLE_SECONDS = 60  # after which a process that lives on, such as the console, gives the browser's memory back
_PROGRAMS = ("chromium", "chromium-browser")
_PRIVATE_VARIABLES = ("RULECRAWLER_", "DATABASE_URL", "PG")
# Each context has a proxy of ours. Whatever goes round it, such as a call to Chromium's makers, finds no address.
_DEAD_PROXY = "http://nowhere.invalid"
# Chromium heeds only the last such list, so this one repeats those of Playwright's that bear on reading a page.
_FEATURES_OFF = """AvoidUnnecessaryBeforeUnloadCheckSync AvoidCorsURLLoaderRestartOnRedirect HttpsUpgrades
    DestroyProfileOnBrowserClose HttpsFirstBalancedModeAutoEnable PaintHolding ThirdPartyStoragePartitioning LensOverlay
    MediaRouter OptimizationHints NetworkTimeServiceQuerying AimEnabled PreconnectToSearch""".split()
# Each of these costs a process for every window: its toolbar, which nobody sees, and a spare for the next page.
_PROCESSES_OFF = """InitialWebUI WebUIReloadButton WebUIOmniboxPopup WebUIOmniboxAimPopup PreloadTopChromeWebUI
    SpareRendererForSitePerProcess""".split()
LEAN_WINDOWS = f"--disable-features={','.join(_FEATURES_OFF + _PROCESSES_OFF)}"
_ARGUMENTS = (
    LEAN_WINDOWS,
    "--disable-site-isolation-trials",  # or the requests of another site's frame would go round `fetch.traffic`
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-gpu",
    "--blink-settings=imagesEnabled=false",
)


class Chromium:
    def __init__(self, settings: BaseSettings) -> None:
        self._path: str = settings["CHROMIUM_PATH"]
        self._has_sandbox = settings.getbool("CHROMIUM_SANDBOX")
        self._places = asyncio.Semaphore(max(1, settings.getint("RENDER_PAGES")))
        self._starting = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._watcher: asyncio.Task[None] | None = None
        self._users = 0
        self._used_at = 0.0  # on the monotonic clock

    @asynccontextmanager
    async def window(self, **options: Any) -> AsyncIterator["Window"]:
        """A private one, as soon as there is room for it. Raises RunFailure, and Playwright's errors."""
        async with self._places, AsyncExitStack() as closing:
            self._users += 1
            closing.callback(self._leave)
            browser = await self._running()
            try:
                async with asyncio.timeout(_OPENING_SECONDS):
                    context = await browser.new_context(**options)
                    closing.push_async_callback(_close, context.close)
                    window = await context.new_page()
            except TimeoutError:
                await _close(browser.close)  # the next rule starts another
                raise RunFailure(Status.ERROR, f"Chromium opened no window in {_OPENING_SECONDS} s") from None
            context.on("page", lambda pop_up: _close(pop_up.close))
            yield window

    async def close(self) -> None:
        async with self._starting:
            await self._stop()

    def _leave(self) -> None:
        self._users -= 1
        self._used_at = time.monotonic()

    async def _running(self) -> "Browser":
        async with self._starting:
            if not self._browser or not self._browser.is_connected():
                await self._stop()
                self._browser = await self._launch()
                self._watcher = asyncio.create_task(self._watch(self._browser))
            return self._browser

    async def _stop(self) -> None:
        if self._watcher and self._watcher is not asyncio.current_task():
            self._watcher.cancel()
        if self._browser:
            await _close(self._browser.close)
        if self._playwright:
            await _close(self._playwright.stop)
        self._playwright = self._browser = self._watcher = None

    async def _launch(self) -> "Browser":
        from playwright.async_api import Error, async_playwright

        self._playwright = await async_playwright().start()
        try:
            return await self._playwright.chromium.launch(
                executable_path=self._program(self._playwright.chromium.executable_path),
                chromium_sandbox=self._has_sandbox and os.geteuid() != 0,  # it refuses to run as root with one
                proxy={"server": _DEAD_PROXY},
                args=_ARGUMENTS,
                ignore_default_args=["--disable-popup-blocking"],
                env={name: value for name, value in os.environ.items() if not name.startswith(_PRIVATE_VARIABLES)},
                handle_sigint=False,  # the crawl finishes the pages that are open, and then closes it
                handle_sigterm=False,
            )
        except Error as error:
            raise RunFailure(Status.ERROR, f"Chromium could not be started: {_cause_of(error.message)}") from None

    def _program(self, playwrights_own: str) -> str:
        candidates = [self._path] if self._path else [*_PROGRAMS, playwrights_own]
        if program := next(filter(None, map(shutil.which, candidates)), None):
            return program
        if self._path:
            raise BadColumn("render", f"CHROMIUM_PATH is '{one_line(self._path, 200)}', which is no program")
        advice = "install it (apt-get install chromium, or: playwright install chromium), or set CHROMIUM_PATH"
        raise BadColumn("render", f"there is no Chromium; {advice}")

    async def _watch(self, browser: "Browser") -> None:
        """Ends a page that grows too large, since no flag bounds all that it can allocate, and an idle browser."""
        with suppress(Exception):  # the browser is gone
            session = await browser.new_browser_cdp_session()
            while self._users or time.monotonic() - self._used_at < _IDLE_SECONDS:
                for process in (await session.send("SystemInfo.getProcessInfo"))["processInfo"]:
                    if process["type"] == "renderer":
                        _end_if_too_large(process["id"])
                await asyncio.sleep(_WATCH_SECONDS)
            await self.close()


async def _close(close: Callable[[], Awaitable[None]]) -> None:
    with suppress(Exception):  # it is gone already, or hangs
        await asyncio.wait_for(close(), _CLOSING_SECONDS)


def _cause_of(log: str) -> str:
    """Playwright's message begins with the whole command line, and has Chromium's own complaint further down."""
    complaints = [line.partition("[err]")[2] for line in log.splitlines() if "[err]" in line]
    return one_line(" ".join(dict.fromkeys(complaints)) or log.partition("\n")[0], 600)


def _end_if_too_large(process_id: int) -> None:
    with suppress(OSError):  # it has ended, or the system has no /proc
        resident_pages = int(Path(f"/proc/{process_id}/statm").read_text().split()[1])
        if resident_pages * os.sysconf("SC_PAGE_SIZE") > PAGE_MEGABYTES * 1e6:
            os.kill(process_id, signal.SIGKILL)
