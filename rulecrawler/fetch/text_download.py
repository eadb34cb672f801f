"""Downloads a link only as far as is needed to see that it is no page."""

from dataclasses import dataclass, replace

from scrapy import Request, signals
from scrapy.exceptions import StopDownload
from scrapy.http import Headers

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.page import Page, is_text_type, non_text_kind
from rulecrawler.core.urls.parts import host_of
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.session import FetchRequest, FetchSession

_ENOUGH_TO_TELL = 1024  # bytes


@dataclass
class _Probe:
    """Of the response that is coming in."""

    size_limit: int
    headers: list[tuple[str, str]]
    content_type: str = ""
    head: bytes | None = None  # None once it is judged, and if it is compressed


class TextDownloader:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher, self._size_limit = fetcher, fetcher.crawler.settings.getint("DOWNLOAD_MAXSIZE")
        fetcher.crawler.signals.connect(_on_headers, signals.headers_received)
        fetcher.crawler.signals.connect(_on_bytes, signals.bytes_received)

    async def get(self, session: FetchSession, url: str) -> Page:
        """Raises RunFailure, with status `not_text` for a PDF, an image and the like."""
        page = await self.get_any(session, url, [])
        if kind := non_text_kind(page.body, page.headers.get("content-type")):
            raise RunFailure(Status.NOT_TEXT, f"it is {kind}, not text")
        return page

    async def get_any(self, session: FetchSession, url: str, headers: list[tuple[str, str]]) -> Page:
        """What is no text comes cut short. `headers` is filled with the last response's, repeated ones too."""
        return await self._fetcher.get(
            session, FetchRequest(session.unmasked(url), meta={"probe": _Probe(self._size_limit, headers)})
        )


def in_own_encoding(page: Page, own_host: str) -> Page:
    """A rule's `encoding` describes its own site, not the others that the list links to."""
    return page if host_of(page.url) == own_host else replace(page, forced_encoding=None)


def _on_headers(headers: Headers, body_length: int | None, request: Request) -> None:
    if not (probe := request.meta.get("probe")):
        return
    probe.headers[:] = [
        (name.decode("latin-1"), value.decode("latin-1")) for name in headers for value in headers.getlist(name)
    ]
    probe.content_type = (headers.get("Content-Type") or b"").decode("latin-1")
    is_compressed = headers.get("Content-Encoding", b"identity") != b"identity"
    is_oversized = 0 < probe.size_limit < (body_length or 0)
    probe.head = None if is_compressed else b""
    # The first bytes are the better judge, but these two will never show theirs.
    if (is_compressed or is_oversized) and not is_text_type(probe.content_type):
        raise StopDownload(fail=False)


def _on_bytes(data: bytes, request: Request) -> None:
    if not (probe := request.meta.get("probe")) or probe.head is None:
        return
    probe.head += data
    if len(probe.head) >= _ENOUGH_TO_TELL:
        head, probe.head = probe.head, None
        if non_text_kind(head, probe.content_type):
            raise StopDownload(fail=False)
