"""Every private name of Scrapy, Twisted and pyOpenSSL that we use, and no other module may.

They can change in any release, so pyproject.toml bounds the versions, and test_internals.py checks each.
"""

import re
import resource
import sys
from collections.abc import Callable
from typing import Any, cast

from OpenSSL import SSL
from scrapy.core.downloader.contextfactory import _ScrapyCertificateOptions, _ScrapyClientContextFactory
from scrapy.core.downloader.handlers.http11 import (
    HTTP11DownloadHandler,
    _LenientHTTP11ClientFactory,
    _LenientHTTP11ClientProtocol,
    _LenientHTTPClientParser,
)
from scrapy.crawler import Crawler
from scrapy.utils._compression import _DecompressionMaxSizeExceeded, _unbrotli, _unzstd
from twisted.internet._sslverify import ClientTLSOptions, OpenSSLAcceptableCiphers
from twisted.web._newclient import BODY, STATUS
from twisted.web.client import BrowserLikePolicyForHTTPS, HTTPConnectionPool
from twisted.web.http import _ChunkedTransferDecoder, _IdentityTransferDecoder

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.fetch.transport.truncation import coding_of, ends_html, is_whole

__all__ = ["SYSTEM_BUNDLES", "ClientTLSOptions", "build_handler", "decompress", "is_decompression_bomb", "tls_context"]

SYSTEM_BUNDLES: list[str] = SSL._CERTIFICATE_FILE_LOCATIONS  # where each kind of Linux keeps its trusted certificates

_IDLE_CONNECTIONS = 600  # per pool: one for each host that is being read
_HEAD_BYTES = 256 * 1024  # of all the headers of a response, as in Chromium
_SILENCE_SECONDS = 3  # after the end of a document, for the bytes that its framing still promises
_HEADER_NAME = re.compile(rb"[\w!#$%&'*+.^`|~-]+")
_PADDED_SIZE = re.compile(rb"[0-9a-fA-F]+([ \t]+)[;\r]")
_CHUNK_START = re.compile(rb"[0-9a-fA-F]+[ \t]*(?:[;\r\n]|\Z)")

# Makes an endpoint from whether it is https, and the host, port and bind address.
EndpointMaker = Callable[[bool, str, int, Any], Any]


def build_handler(crawler: Crawler, make_endpoint: EndpointMaker) -> HTTP11DownloadHandler:
    """Scrapy's handler, with our connections and our parser. It hands over a body that ended early, with a flag."""
    handler = HTTP11DownloadHandler(crawler)
    handler._contextFactory = cast("Any", _UnusedPolicy())
    handler._pool = _Pool(handler._pool, make_endpoint)
    handler._fail_on_dataloss = False
    return handler


def tls_context(crawler: Crawler, offers_dh: bool) -> SSL.Context:
    """One with the versions and ciphers of Scrapy's settings."""
    options = _ScrapyClientContextFactory.from_crawler(crawler)._get_cert_options_kwargs()
    if not offers_dh:
        ciphers = crawler.settings["DOWNLOADER_CLIENT_TLS_CIPHERS"] or "DEFAULT"
        options["acceptableCiphers"] = OpenSSLAcceptableCiphers.fromOpenSSLCipherString(f"{ciphers}:!kDHE")
    return _ScrapyCertificateOptions(**options).getContext()


def is_decompression_bomb(error: BaseException) -> bool:
    """Scrapy raises the same public class for this as for any request that a middleware refuses."""
    return isinstance(error.__cause__ or error.__context__, _DecompressionMaxSizeExceeded)


def decompress(data: bytes, coding: str, most: int) -> bytes | None:
    """`coding` is `br` or `zstd`. Returns None if the result has more bytes than `most`."""
    try:
        return (_unbrotli if coding == "br" else _unzstd)(data, max_size=most)
    except _DecompressionMaxSizeExceeded:
        return None


class _UnusedPolicy(BrowserLikePolicyForHTTPS):
    """Twisted makes an endpoint for every request, which the pool then replaces. It need not cost a TLS context."""

    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:
        return None


class _Pool(HTTPConnectionPool):
    def __init__(self, model: Any, make_endpoint: EndpointMaker) -> None:
        super().__init__(model._reactor)
        self._factory, self.maxPersistentPerHost = _TolerantFactory, model.maxPersistentPerHost
        self._make_endpoint = make_endpoint
        self._most_idle = min(_IDLE_CONNECTIONS, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 5)

    def _newConnection(self, key: Any, endpoint: Any) -> Any:
        scheme, host, port, bind = key
        return super()._newConnection(key, self._make_endpoint(scheme == b"https", host.decode(), port, bind))

    def _putConnection(self, key: Any, connection: Any) -> None:
        super()._putConnection(key, connection)
        if len(self._timeouts) > self._most_idle:
            oldest = next(iter(self._timeouts.values()))
            expired = oldest.args
            oldest.cancel()
            self._removeConnection(*expired)


class _TolerantFactory(_LenientHTTP11ClientFactory):
    def buildProtocol(self, addr: Any) -> Any:
        return _TolerantProtocol(self._quiescentCallback)


class _TolerantProtocol(_LenientHTTP11ClientProtocol):
    def request(self, request: Any) -> Any:
        response = super().request(request)
        assert self._parser
        self._parser.__class__ = _TolerantParser  # as Scrapy does: Twisted offers no other way
        return response


class _TolerantChunks(_ChunkedTransferDecoder):
    def _dataReceived_CHUNK_LENGTH(self) -> bool:
        if padded := _PADDED_SIZE.match(self._buffer):
            del self._buffer[padded.start(1) : padded.end(1)]
            self._start = 0
        return super()._dataReceived_CHUNK_LENGTH()


class _TolerantParser(_LenientHTTPClientParser):
    """Reads the responses that browsers read. Whether a body in wrong framing is whole is judged in `framing`."""

    MAX_LENGTH = _HEAD_BYTES
    _transferDecoders = {b"chunked": _TolerantChunks}  # noqa: RUF012
    bodyDecoder: Any
    _head_bytes = 0
    _has_odd_framing = _has_body_begun = False
    _silence: Any = None  # a timer

    def lineReceived(self, line: bytes) -> None:
        self._head_bytes += len(line) + 1
        if self._head_bytes > _HEAD_BYTES:
            self.lineLengthExceeded(line)
        if self.state == STATUS:
            if status := b" ".join(line.split()):
                super().lineReceived(status)
        else:  # white space before the first header continues nothing
            super().lineReceived(line.lstrip(b" \t") if self._partialHeader is None else line)

    def lineLengthExceeded(self, line: bytes) -> None:
        raise RunFailure(Status.TOO_LARGE, f"the headers are larger than the limit of {_HEAD_BYTES // 1024} kB")

    def headerReceived(self, name: bytes, value: bytes) -> None:
        name = name.strip().lower()
        if name == b"transfer-encoding":
            is_usable, value = b"chunked" in value.lower(), b"chunked"
        elif name == b"content-length":
            value = value.partition(b",")[0].strip()
            is_usable = value.isdigit() and not self.connHeaders.hasHeader(name)
        elif _HEADER_NAME.fullmatch(name):
            is_usable = True
        else:
            return
        if is_usable:
            super().headerReceived(name, value)
        else:
            self._has_odd_framing = True

    def rawDataReceived(self, data: bytes) -> None:
        if not self._has_body_begun and self._is_unframed(data):
            # No body reaches this length, so each ends as one that may be cut short.
            self.bodyDecoder = _IdentityTransferDecoder(sys.maxsize, self.response._bodyDataReceived, self._finished)
        self._has_body_begun = True
        promised = getattr(self.bodyDecoder, "contentLength", None)
        if promised and len(data) > promised and _goes_on(data, promised):
            self.bodyDecoder.contentLength = len(data) if ends_html(data) else sys.maxsize
        super().rawDataReceived(data)
        if self.state == BODY:
            self._wait_for_silence()

    def connectionLost(self, reason: Any = None) -> None:
        if self._silence and self._silence.active():
            self._silence.cancel()
        super().connectionLost(reason)

    def _is_unframed(self, first_data: bytes) -> bool:
        if self.connHeaders.hasHeader(b"transfer-encoding"):
            return not _CHUNK_START.match(first_data)
        return self._has_odd_framing and not self.connHeaders.hasHeader(b"content-length")

    def _wait_for_silence(self) -> None:
        """A server that has promised too much, and keeps the connection open, would hold us until the time-out."""
        from twisted.internet import reactor

        if self._silence and self._silence.active():
            self._silence.reset(_SILENCE_SECONDS)
        else:
            self._silence = cast("Any", reactor).callLater(_SILENCE_SECONDS, self._hang_up_if_whole)

    def _hang_up_if_whole(self) -> None:
        response, reader = self.response, self.response._bodyProtocol
        coding = coding_of(self.headers.getRawHeaders(b"content-encoding", [b""])[-1])
        if reader and self.transport and is_whole(response.code, reader._bodybuf.getvalue(), coding):
            cast("Any", self.transport).loseConnection()


def _goes_on(data: bytes, promised: int) -> bool:
    """Whether the document is longer than promised, as it is when its length was counted in characters."""
    within, beyond = data[:promised], data[promised:]
    return bool(beyond.strip(b"\0 \t\r\n")) and not ends_html(within) and not within.endswith((b"}", b"]"))
