"""The one Chromium of a crawl. It is started, and Playwright is imported, only when a rule first needs it.

Chromium ends when its pipe to Playwright's driver closes, and the driver when ours does. So a killed crawl leaves none.
"""

import asyncio
import os
import shutil
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy.settings import BaseSettings

from rulecrawler.core.errors import BadColumn, RunFailure, Status
from rulecrawler.core.safe import one_line

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, Playwright

PAGE_MEGABYTES = 450  # of memory; a page's process that holds more is ended
_WATCH_SECONDS = 0.2
_CLOSING_SECONDS = 10
_PROGRAMS = ("chromium", "chromium-browser")
_PRIVATE_VARIABLES = ("RULECRAWLER_", "DATABASE_URL", "PG")
# Each context has a proxy of ours. Whatever goes round it, such as a call to Chromium's makers, finds no address.
_DEAD_PROXY = "http://nowhere.invalid"
_ARGUMENTS = (
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--block-new-web-contents",
    "--disable-gpu",
    "--blink-settings=imagesEnabled=false",
)


class Chromium:
    def __init__(self, settings: BaseSettings) -> None:
        self._path: str = settings["CHROMIUM_PATH"]
        self._places = asyncio.Semaphore(max(1, settings.getint("RENDER_PAGES")))
        self._starting = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._watcher: asyncio.Task[None] | None = None
        self._contexts = 0

    @asynccontextmanager
    async def context(self, **options: Any) -> AsyncIterator["BrowserContext"]:
        """A private window, as soon as there is room for one. Raises RunFailure."""
        async with self._places:
            context = await (await self._running()).new_context(**options)
            self._contexts += 1
            try:
                yield context
            finally:
                self._contexts -= 1
                with suppress(Exception):  # the browser may be gone
                    await asyncio.wait_for(context.close(), _CLOSING_SECONDS)

    async def close(self) -> None:
        if self._watcher:
            self._watcher.cancel()
        if self._playwright:
            with suppress(Exception):  # stopping the driver ends the browser in any case
                await asyncio.wait_for(self._browser.close(), _CLOSING_SECONDS) if self._browser else None
            await self._playwright.stop()
        self._playwright = self._browser = self._watcher = None

    async def _running(self) -> "Browser":
        async with self._starting:
            if not self._browser or not self._browser.is_connected():
                self._browser = await self._launch()
                self._watcher = asyncio.create_task(self._watch_memory(self._browser))
            return self._browser

    async def _launch(self) -> "Browser":
        from playwright.async_api import Error, async_playwright

        self._playwright = self._playwright or await async_playwright().start()
        try:
            return await self._playwright.chromium.launch(
                executable_path=self._program(self._playwright.chromium.executable_path),
                chromium_sandbox=os.geteuid() != 0,  # it refuses to run as root with one
                proxy={"server": _DEAD_PROXY},
                args=_ARGUMENTS,
                env={name: value for name, value in os.environ.items() if not name.startswith(_PRIVATE_VARIABLES)},
                handle_sigint=False,  # the crawl finishes the pages that are open, and then closes it
                handle_sigterm=False,
            )
        except Error as error:
            raise RunFailure(Status.ERROR, f"Chromium could not be started: {one_line(error.message, 600)}") from None

    def _program(self, playwrights_own: str) -> str:
        candidates = [self._path] if self._path else [*_PROGRAMS, playwrights_own]
        if program := next(filter(None, map(shutil.which, candidates)), None):
            return program
        if self._path:
            raise BadColumn("render", f"CHROMIUM_PATH is '{one_line(self._path, 200)}', which is no program")
        advice = "install it (apt-get install chromium, or: playwright install chromium), or set CHROMIUM_PATH"
        raise BadColumn("render", f"there is no Chromium; {advice}")

    async def _watch_memory(self, browser: "Browser") -> None:
        """No flag of Chromium bounds all that a page can allocate. The page whose process is ended reports a crash."""
        from playwright.async_api import Error

        with suppress(Error):  # the browser is gone
            session = await browser.new_browser_cdp_session()
            while True:
                await asyncio.sleep(_WATCH_SECONDS)
                processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"] if self._contexts else []
                for process in processes:
                    if process["type"] == "renderer":
                        _end_if_too_large(process["id"])


def _end_if_too_large(process_id: int) -> None:
    with suppress(OSError):  # it has ended, or the system has no /proc
        resident_pages = int(Path(f"/proc/{process_id}/statm").read_text().split()[1])
        if resident_pages * os.sysconf("SC_PAGE_SIZE") > PAGE_MEGABYTES * 1e6:
            os.kill(process_id, signal.SIGKILL)
