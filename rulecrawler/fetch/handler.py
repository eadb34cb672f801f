"""Scrapy's HTTP handler, with TLS verification and the address policy chosen for each request.

Each combination has a pool of its own, so a connection that was made under lax terms never serves strict ones.
"""

import asyncio
import resource
import socket
from functools import cached_property
from typing import Any

from scrapy import Request
from scrapy.core.downloader.contextfactory import _ScrapyCertificateOptions, _ScrapyClientContextFactory
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from scrapy.utils.httpobj import urlparse_cached
from twisted.internet._sslverify import ClientTLSOptions, platformTrust
from twisted.internet.endpoints import HostnameEndpoint, wrapClientTLS
from twisted.internet.error import ConnectError, DNSLookupError
from twisted.web.client import HTTPConnectionPool

from rulecrawler.core.environment import allowed_networks
from rulecrawler.fetch.addresses import check_by_name, is_permitted, refusal

_IDLE_CONNECTIONS = 600  # per pool: one for each host that is being read


class Handler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._by_terms: dict[tuple[bool, bool], HTTP11DownloadHandler] = {}

    async def download_request(self, request: Request) -> Response:
        verify, guarded = request.meta.get("verify_tls", True), request.meta.get("guarded", False)
        if guarded and request.meta.get("proxy"):
            check_by_name(urlparse_cached(request).hostname or "", allowed_networks())
            guarded = False
        if (verify, guarded) not in self._by_terms:
            self._by_terms[verify, guarded] = self._build(verify, guarded)
        return await self._by_terms[verify, guarded].download_request(request)

    def _build(self, verify: bool, guarded: bool) -> HTTP11DownloadHandler:
        handler = HTTP11DownloadHandler(self.crawler)
        policy: Any = (_Verifying if verify else _ScrapyClientContextFactory).from_crawler(self.crawler)
        policy._verify_certificates = verify
        handler._contextFactory, handler._pool = policy, _Pool(handler._pool, policy if guarded else None)
        return handler

    async def close(self) -> None:
        await asyncio.gather(*(handler.close() for handler in self._by_terms.values()))


class _Verifying(_ScrapyClientContextFactory):
    """Loads the trusted certificates once, and not for every connection."""

    @cached_property
    def _options(self) -> Any:
        return _ScrapyCertificateOptions(trustRoot=platformTrust(), **self._get_cert_options_kwargs())

    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:
        return ClientTLSOptions(self._options._makeTLSConnection, hostname.decode("ascii"))


class _Pool(HTTPConnectionPool):
    def __init__(self, model: Any, guarded_tls: Any) -> None:
        super().__init__(model._reactor)
        self._factory, self.maxPersistentPerHost = model._factory, model.maxPersistentPerHost
        self._guarded_tls = guarded_tls
        self._most_idle = min(_IDLE_CONNECTIONS, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 5)

    def getConnection(self, key: Any, endpoint: Any) -> Any:
        if self._guarded_tls:
            scheme, host, port, bind = key
            tls = self._guarded_tls.creatorForNetloc(host, port) if scheme == b"https" else None
            endpoint = _GuardedEndpoint(self._reactor, host.decode(), port, bind, tls)
        return super().getConnection(key, endpoint)

    def _putConnection(self, key: Any, connection: Any) -> None:
        super()._putConnection(key, connection)
        if len(self._timeouts) > self._most_idle:
            oldest = next(iter(self._timeouts.values()))
            expired = oldest.args
            oldest.cancel()
            self._removeConnection(*expired)


class _GuardedEndpoint:
    """Resolves the name once, and connects to the very address that it checked."""

    def __init__(self, reactor: Any, host: str, port: int, bind: Any, tls: Any) -> None:
        self._reactor, self._host, self._port, self._bind, self._tls = reactor, host, port, bind, tls

    def connect(self, factory: Any) -> Any:
        return deferred_from_coro(self._connect(factory))

    async def _connect(self, factory: Any) -> Any:
        try:
            found = await asyncio.get_running_loop().getaddrinfo(self._host, self._port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise DNSLookupError(self._host) from None
        failure: Exception = refusal(self._host)
        for address in dict.fromkeys(str(entry[4][0]) for entry in found):
            if is_permitted(address, allowed_networks()):
                endpoint: Any = HostnameEndpoint(self._reactor, address, self._port, 10, self._bind)
                try:
                    endpoint = wrapClientTLS(self._tls, endpoint) if self._tls else endpoint
                    return await maybe_deferred_to_future(endpoint.connect(factory))
                except ConnectError as error:
                    failure = error
        raise failure
