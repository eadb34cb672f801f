"""Filters and records the requests of a rendered page.

It intercepts by Chromium's own protocol, since Playwright skips redirects and carries added headers along to any host.
"""

import asyncio
import time
from base64 import b64encode
from contextlib import suppress
from typing import Any, NamedTuple

from playwright.async_api import CDPSession, Error, Request, Response
from playwright.async_api import Page as Window

from rulecrawler.core import limits
from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.page import Hop, Page, media_type
from rulecrawler.core.text.display import one_line
from rulecrawler.core.urls.parts import host_of
from rulecrawler.fetch.browser.proxy import LocalProxy
from rulecrawler.fetch.errors import HttpError
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.session import FetchRequest, FetchSession
from rulecrawler.rules.request.templates import body_type

_MOST_EXCHANGES = 300  # between two takings
_MOST_BYTES = 5 * limits.PAGE_BYTES
_READING_SECONDS = 5
_DATA = ("xhr", "fetch")
AWAITED = ("document", "script", *_DATA)  # the kinds of request that may yet bring rows
_UNWANTED = ("image", "media", "font", "ping", "prefetch", "manifest")
_MISSING = (404, 410)
_MOST_REQUESTS = 1000  # of one page

Command = tuple[str, dict[str, Any]]  # of Chromium's protocol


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


class Traffic:
    def __init__(self, fetcher: Fetcher, session: FetchSession, proxy: LocalProxy) -> None:
        self.failure: RunFailure | None = None  # of the document
        self.setback: RunFailure | None = None  # of a request for data; it counts only if the rows then don't come
        self.document: Response | None = None
        self.hops: list[Hop] = []
        self.waits = 0  # how many requests for the document the politeness rules are holding back
        self._fetcher, self._session, self._proxy = fetcher, session, proxy
        self._pending: dict[Request, float] = {}  # and since when
        self._ask, self._requests = FetchRequest(""), 0
        self._has_turn = self._has_own_document = False

    async def watch(self, window: Window) -> None:
        self._window = window
        window.on("request", self._on_request)
        window.on("response", self._on_response)
        window.on("requestfinished", self._on_finished)
        window.on("requestfailed", self._on_failed)
        self._cdp: CDPSession = await window.context.new_cdp_session(window)
        self._main_frame = (await self._cdp.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self._cdp.on("Fetch.requestPaused", self._on_paused)
        patterns = [{"requestStage": "Request"}]
        if self._session.source.encoding:
            patterns.append({"requestStage": "Response", "resourceType": "Document"})
        await self._cdp.send("Fetch.enable", {"patterns": patterns})

    def start_page(self, ask: FetchRequest) -> None:
        """Before an address is opened or a control is clicked, for which the host's turn has been taken."""
        self.failure = self.setback = None
        self._ask, self.hops, self._requests = ask, [], 0
        self._has_turn, self._has_own_document = True, False
        self._pending.clear()
        self._proxy.start_page()

    @property
    def is_navigating(self) -> bool:
        return any(map(self._is_for_document, self._pending))

    @property
    def is_idle(self) -> bool:
        return not self._pending

    def longest_pending(self) -> float:
        """The seconds for which the oldest open request has gone unanswered."""
        now = time.monotonic()
        return now - min(self._pending.values(), default=now)

    async def _on_paused(self, event: dict[str, Any]) -> None:
        is_response = "responseStatusCode" in event or "responseErrorReason" in event
        self._requests += not is_response
        if self._requests > _MOST_REQUESTS:
            return  # it is left waiting, since a refusal would only bring the next one sooner
        with suppress(Error):  # the page has gone on, or is closed
            command, details = await (self._in_own_encoding(event) if is_response else self._rule_status(event))
            await self._cdp.send(command, {"requestId": event["requestId"], **details})

    async def _in_own_encoding(self, event: dict[str, Any]) -> Command:
        """A rule's `encoding` wins over the site's, so the browser is told that the site declared it."""
        status, headers = event.get("responseStatusCode", 0), event.get("responseHeaders", [])
        others = [header for header in headers if header["name"].lower() != "content-type"]
        types = [header["value"] for header in headers if header not in others]
        if not 200 <= status < 300 or not self._is_own(event["request"]["url"]):
            return "Fetch.continueRequest", {}
        kind = media_type(types[-1]) if types else "text/html"
        others.append({"name": "Content-Type", "value": f"{kind}; charset={self._session.source.encoding}"})
        body = await self._cdp.send("Fetch.getResponseBody", {"requestId": event["requestId"]})
        data = body["body"] if body["base64Encoded"] else b64encode(body["body"].encode()).decode()
        return "Fetch.fulfillRequest", {"responseCode": status, "responseHeaders": others, "body": data}

    async def _rule_status(self, event: dict[str, Any]) -> Command:
        request, kind = event["request"], event["resourceType"].lower()
        is_document = kind == "document" and event["frameId"] == self._main_frame
        try:
            if kind not in _UNWANTED:
                await self._admit(request, is_document)
                return "Fetch.continueRequest", self._changes(request, is_document)
        except RunFailure as failure:
            if is_document:
                self.failure = failure
            elif kind in AWAITED and self._is_own(request["url"]):
                self.setback = failure
        except ValueError:
            pass  # Chromium takes for an address what we don't
        return "Fetch.failRequest", {"errorReason": "Aborted"}

    async def _admit(self, request: dict[str, Any], is_document: bool) -> None:
        url, is_login = request["url"], self._ask.is_login and is_document and request["method"] == "POST"
        self._session.check_destination(url, request.get("postData"), request["headers"].values(), is_login)
        if not is_document:
            await self._fetcher.check_robots(self._session, url)
            return
        self.waits += 1
        try:
            await self._fetcher.check_robots(self._session, url)
            had_turn, self._has_turn = self._has_turn, False
            if not had_turn:
                await self._fetcher.take_turn(url)
        finally:
            self.waits -= 1

    def _changes(self, request: dict[str, Any], is_document: bool) -> dict[str, Any]:
        """The rule's headers, and its `post_body` in the request that opens its address."""
        changes: dict[str, Any] = {}
        added = self._session.headers_for(request["url"])
        added.pop("Cookie", None)  # the browser's jar has them
        added.pop("Host", None)
        if is_document and (body := self._ask.body) is not None:
            self._ask = FetchRequest(self._ask.url)
            changes = {
                "method": "POST",
                "postData": b64encode(body.encode() if isinstance(body, str) else body).decode(),
            }
            added.setdefault("Content-Type", body_type(body))
        else:
            added.pop("Content-Type", None)
        if added:
            headers = {name.title(): value for name, value in request["headers"].items()} | added
            changes["headers"] = [{"name": name, "value": value} for name, value in headers.items()]
        return changes

    def _on_request(self, request: Request) -> None:
        if request.resource_type in AWAITED:
            self._pending[request] = time.monotonic()

    def _on_finished(self, request: Request) -> None:
        self._pending.pop(request, None)

    def _on_response(self, response: Response) -> None:
        request = response.request
        if self._is_for_document(request):
            if self.document and self._has_own_document:
                self.hops.append(Hop(self.document.url, self.document.status))
            self.document, self._has_own_document = response, True
            self._pending = {other: since for other, since in self._pending.items() if other is request}
            self._fetcher.host(host_of(response.url)).note_answer(response.status, response.headers)
        elif self._is_for_own_data(request) and response.status >= 400 and response.status not in _MISSING:
            self.setback = _http_error(response)

    def _on_failed(self, request: Request) -> None:
        self._on_finished(request)
        if request.failure == "net::ERR_ABORTED" or not request.url.startswith("http"):
            return  # by us, or by the page itself
        host = host_of(request.url)
        failure = self._proxy.failures.get(host) or _network_error(host, request.failure or "")
        if self._is_for_document(request):
            has_error_status = self.document and self.document.request is request and self.document.status >= 400
            self.failure = self.failure or (
                _http_error(self.document) if self.document and has_error_status else failure
            )
        elif self._is_for_own_data(request):
            self.setback = failure

    def _is_for_document(self, request: Request) -> bool:
        return request.is_navigation_request() and request.frame is self._window.main_frame

    def _is_for_own_data(self, request: Request) -> bool:
        return request.resource_type in _DATA and self._is_own(request.url)

    def _is_own(self, url: str) -> bool:
        return url.startswith("http") and self._session.source.is_own(url)


def _http_error(response: Response) -> HttpError:
    return HttpError(Page(response.url, b"", response.status, response.headers))


def _network_error(host: str, code: str) -> RunFailure:
    if code.startswith("net::ERR_CERT_"):
        advice = "if you trust the site, set verify_tls to false"
        return RunFailure(Status.FETCH_FAILED, f"TLS with {host} failed: {code}; {advice}")
    return RunFailure(Status.FETCH_FAILED, f"connection to {host} failed: {one_line(code, 100)}")
