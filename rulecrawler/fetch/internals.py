"""Every private name of Scrapy, Twisted and pyOpenSSL that we use, and no other module may.

They can change in any release, so pyproject.toml bounds the versions, and tests/pure/test_internals.py checks each.
"""

import re
import resource
import sys
from collections.abc import Callable
from typing import Any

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
from twisted.web.client import BrowserLikePolicyForHTTPS, HTTPConnectionPool
from twisted.web.http import _IdentityTransferDecoder

from rulecrawler.core.errors import RunFailure, Status

__all__ = ["SYSTEM_BUNDLES", "ClientTLSOptions", "build_handler", "decompress", "is_decompression_bomb", "tls_context"]

SYSTEM_BUNDLES: list[str] = SSL._CERTIFICATE_FILE_LOCATIONS  # where each kind of Linux keeps its trusted certificates

_IDLE_CONNECTIONS = 600  # per pool: one for each host that is being read
_HEAD_BYTES = 256 * 1024  # of all the headers of a response, as in Chromium
_LINGER_SECONDS = 2  # after the end of a document, for the bytes that its Content-Length still promises
_HEADER_NAME = re.compile(rb"[\w!#$%&'*+.^`|~-]+")
_CHUNK_START = re.compile(rb"[0-9a-fA-F]+[ \t]*(?:[;\r\n]|\Z)")

# Makes an endpoint from whether it is https, and the host, port and bind address.
EndpointMaker = Callable[[bool, str, int, Any], Any]


def build_handler(crawler: Crawler, make_endpoint: EndpointMaker) -> HTTP11DownloadHandler:
    """Scrapy's handler, with our connections and our parser. It hands over a body that ended early, with a flag."""
    handler = HTTP11DownloadHandler(crawler)
    handler._contextFactory = _UnusedPolicy()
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


class _TolerantParser(_LenientHTTPClientParser):
    """Reads the responses that browsers read. Whether a body in wrong framing is whole is judged in `framing`."""

    MAX_LENGTH = _HEAD_BYTES
    bodyDecoder: Any
    _head_bytes = 0
    _has_body_begun = False
    _lingering: Any = None

    def lineReceived(self, line: bytes) -> None:
        self._head_bytes += len(line)
        if self._head_bytes > _HEAD_BYTES:
            self.lineLengthExceeded(line)
        continues_nothing = line[:1] in (b" ", b"\t") and self._partialHeader is None
        super().lineReceived(line.lstrip(b" \t") if continues_nothing else line)

    def lineLengthExceeded(self, line: bytes) -> None:
        raise RunFailure(Status.TOO_LARGE, f"the headers are larger than the limit of {_HEAD_BYTES // 1024} kB")

    def headerReceived(self, name: bytes, value: bytes) -> None:
        name = name.strip().lower()
        if name == b"transfer-encoding":
            is_usable, value = b"chunked" in value.lower(), b"chunked"
        elif name == b"content-length":
            value = value.partition(b",")[0].strip()
            is_usable = value.isdigit() and not self.connHeaders.hasHeader(name)
        else:
            is_usable = bool(_HEADER_NAME.fullmatch(name))
        if is_usable:
            super().headerReceived(name, value)

    def rawDataReceived(self, data: bytes) -> None:
        if (
            not self._has_body_begun
            and self.connHeaders.hasHeader(b"transfer-encoding")
            and not _CHUNK_START.match(data)
        ):
            self.bodyDecoder = _IdentityTransferDecoder(sys.maxsize, self.response._bodyDataReceived, self._finished)
        self._has_body_begun = True
        if promised := getattr(self.bodyDecoder, "contentLength", None):
            self._mend_length(data, promised)
        super().rawDataReceived(data)

    def _mend_length(self, data: bytes, promised: int) -> None:
        """A length that was counted in characters is too short, and one that was counted too early is too long."""
        if self._lingering and self._lingering.active():
            self._lingering.cancel()
        if len(data) > promised and not _ends_html(data[:promised]) and data.rstrip().endswith((b">", b"}", b"]")):
            self.bodyDecoder.contentLength = len(data)
        elif len(data) < promised and _ends_html(data):
            from twisted.internet import reactor

            self._lingering = reactor.callLater(_LINGER_SECONDS, self.transport.loseConnection)


def _ends_html(data: bytes) -> bool:
    return data[-100:].rstrip().lower().endswith(b"</html>")
