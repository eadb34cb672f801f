"""Every private name of Scrapy and Twisted that we use, and no other module may.

They can change in any release, so pyproject.toml bounds both versions, and tests/pure/test_internals.py checks each.
"""

import resource
from collections.abc import Callable
from functools import cached_property
from typing import Any

from scrapy.core.downloader.contextfactory import _ScrapyCertificateOptions, _ScrapyClientContextFactory
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.utils._compression import _DecompressionMaxSizeExceeded, _unbrotli, _unzstd
from twisted.internet._sslverify import ClientTLSOptions, platformTrust
from twisted.web.client import HTTPConnectionPool

_IDLE_CONNECTIONS = 600  # per pool: one for each host that is being read

# Makes an endpoint from the reactor, host, port, bind address and TLS options.
EndpointMaker = Callable[[Any, str, int, Any, Any], Any]


def build_handler(crawler: Crawler, verify: bool, make_endpoint: EndpointMaker | None) -> HTTP11DownloadHandler:
    """Scrapy's handler, with a choice of TLS verification and of how connections are made."""
    handler = HTTP11DownloadHandler(crawler)
    policy: Any = (_Verifying if verify else _ScrapyClientContextFactory).from_crawler(crawler)
    policy._verify_certificates = verify
    handler._contextFactory = policy
    handler._pool = _Pool(handler._pool, policy, make_endpoint)
    return handler


def is_decompression_bomb(error: BaseException) -> bool:
    """Scrapy raises the same public class for this as for any request that a middleware refuses."""
    return isinstance(error.__cause__ or error.__context__, _DecompressionMaxSizeExceeded)


def decompress(data: bytes, coding: str, most: int) -> bytes | None:
    """`coding` is `br` or `zstd`. Returns None if the result has more bytes than `most`."""
    try:
        return (_unbrotli if coding == "br" else _unzstd)(data, max_size=most)
    except _DecompressionMaxSizeExceeded:
        return None


class _Verifying(_ScrapyClientContextFactory):
    """Loads the trusted certificates once, and not for every connection."""

    @cached_property
    def _options(self) -> Any:
        return _ScrapyCertificateOptions(trustRoot=platformTrust(), **self._get_cert_options_kwargs())

    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:
        return ClientTLSOptions(self._options._makeTLSConnection, hostname.decode("ascii"))


class _Pool(HTTPConnectionPool):
    def __init__(self, model: Any, tls: Any, make_endpoint: EndpointMaker | None) -> None:
        super().__init__(model._reactor)
        self._factory, self.maxPersistentPerHost = model._factory, model.maxPersistentPerHost
        self._tls, self._make_endpoint = tls, make_endpoint
        self._most_idle = min(_IDLE_CONNECTIONS, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 5)

    def getConnection(self, key: Any, endpoint: Any) -> Any:
        if self._make_endpoint:
            scheme, host, port, bind = key
            tls = self._tls.creatorForNetloc(host, port) if scheme == b"https" else None
            endpoint = self._make_endpoint(self._reactor, host.decode(), port, bind, tls)
        return super().getConnection(key, endpoint)

    def _putConnection(self, key: Any, connection: Any) -> None:
        super()._putConnection(key, connection)
        if len(self._timeouts) > self._most_idle:
            oldest = next(iter(self._timeouts.values()))
            expired = oldest.args
            oldest.cancel()
            self._removeConnection(*expired)
