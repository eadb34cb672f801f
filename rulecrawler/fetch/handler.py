"""Scrapy's HTTP handler, with TLS verification and the address policy chosen for each request.

Each combination has a pool of its own, so a connection that was made under lax terms never serves strict ones.
"""

import asyncio
import socket
from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from scrapy.utils.httpobj import urlparse_cached
from twisted.internet.endpoints import HostnameEndpoint, wrapClientTLS
from twisted.internet.error import ConnectError, DNSLookupError

from rulecrawler.core.environment import allowed_networks
from rulecrawler.fetch.addresses import check_by_name, is_permitted, refusal
from rulecrawler.fetch.internals import build_handler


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
        return build_handler(self.crawler, verify, _GuardedEndpoint if guarded else None)

    async def close(self) -> None:
        await asyncio.gather(*(handler.close() for handler in self._by_terms.values()))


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
