"""Records what a rendered page asks for and gets, so that the request behind a list can be found and replayed."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from playwright.async_api import Error, Request
from playwright.async_api import Page as Window

from rulecrawler.core import limits
from rulecrawler.core.page import Page
from rulecrawler.fetch.browser.traffic import AWAITED

_MOST_EXCHANGES = 300  # between two takings
_MOST_BYTES = 5 * limits.PAGE_BYTES
_READING_SECONDS = 5


class Exchange(NamedTuple):
    kind: str  # document, script, xhr or fetch
    method: str
    body: bytes | None  # of the request
    page: Page  # the response. Its `request_headers` are those that the page set, with no cookies


class Recorder:
    def __init__(self, window: Window) -> None:
        self._readings: list[asyncio.Task[Exchange | None]] = []
        self._bytes = 0
        window.on("requestfinished", self._on_finished)

    async def take(self) -> list[Exchange]:
        """The exchanges that have ended since the last call, in that order."""
        readings, self._readings, self._bytes = self._readings, [], 0
        return [exchange for exchange in await asyncio.gather(*readings) if exchange]

    def _on_finished(self, request: Request) -> None:
        """A body is read at once, since it is gone when the page is left."""
        if request.resource_type in AWAITED and len(self._readings) < _MOST_EXCHANGES and self._bytes < _MOST_BYTES:
            self._readings.append(asyncio.create_task(self._read(request)))

    async def _read(self, request: Request) -> Exchange | None:
        with suppress(Error, TimeoutError):  # a redirect has no body
            async with asyncio.timeout(_READING_SECONDS):
                if response := await request.response():
                    body = await response.body()
                    self._bytes += len(body)
                    page = Page(
                        request.url, body, response.status, response.headers, _encoding_of(body), request.headers
                    )
                    return Exchange(request.resource_type, request.method, request.post_data_buffer, page)
        return None


def _encoding_of(body: bytes) -> str | None:
    """Chromium hands a text over in UTF-8, whatever its headers say."""
    return "utf-8" if body.decode(errors="ignore").encode() == body else None
