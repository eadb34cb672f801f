"""The download handler, with TLS verification, the address policy and the proxy chosen for each request.

A connection is kept under all the terms that it was made on, so a lax one never serves a strict request.
"""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache, partial
from typing import Any, NamedTuple

from scrapy import Request, exceptions
from scrapy.crawler import Crawler
from scrapy.http import Headers
from scrapy.utils.httpobj import urlparse_cached

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.text.display import one_line
from rulecrawler.fetch.errors import Unreachable
from rulecrawler.fetch.transport.address_policy import AddressPolicy
from rulecrawler.fetch.transport.connections import Connection, Pool
from rulecrawler.fetch.transport.internals import BaseStreamingDownloadHandler
from rulecrawler.fetch.transport.messages import NoResponse, Reply, read_head, request_bytes
from rulecrawler.fetch.transport.proxies import Proxy
from rulecrawler.fetch.transport.tls import tls_context

_WITHOUT_BODY = (204, 304)


class _Terms(NamedTuple):
    is_https: bool
    host: str
    port: int
    verify: bool
    policy: AddressPolicy  # for the host that is connected to, which is the proxy if there is one
    proxy: Proxy | None
    bind: tuple[str, int] | None


class Handler(BaseStreamingDownloadHandler[Reply]):
    """Scrapy's base class applies the size limit and sends the signals."""

    lazy = supports_per_request_bindaddress = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pool = Pool()
        self._context = cache(partial(tls_context, crawler.settings))

    async def close(self) -> None:
        self._pool.close()

    @asynccontextmanager
    async def _make_request(self, request: Request, timeout: float) -> AsyncIterator[Reply]:
        terms, connection, reply = self._terms_of(request), None, None
        message = request_bytes(request, None if terms.is_https else terms.proxy)
        try:
            async with asyncio.timeout(timeout or None):
                if connection := self._pool.take(terms):
                    connection.send(message)
                    # The server may have closed it just now. A POST is never sent twice.
                    with suppress(*([NoResponse] if request.method == "GET" else [])):
                        reply = await read_head(connection)
                if not reply:
                    connection = await self._connect(terms, timeout)
                    await self._prepare(connection, terms)
                    connection.send(message)
                    reply = await read_head(connection)
                if reply.status in _WITHOUT_BODY or request.method == "HEAD":
                    reply.expect_no_body()
                yield reply
        except TimeoutError as error:
            raise exceptions.DownloadTimeoutError(terms.host) from error
        except OSError as error:
            raise exceptions.DownloadFailedError(error) from error
        finally:
            if reply and reply.leaves_connection_usable:
                self._pool.put(terms, reply.connection)
            elif connection:
                connection.close()

    def _terms_of(self, request: Request) -> _Terms:
        url, meta = urlparse_cached(request), request.meta
        is_https, host = url.scheme == "https", url.hostname or ""
        policy, proxy = AddressPolicy(not meta.get("guarded")), None
        if proxy_url := meta.get("proxy"):
            policy.check_name(host)
            policy = policy._replace(is_named=True)
            proxy = Proxy.from_url(proxy_url, request.headers.get("Proxy-Authorization"))
        port, bind = url.port or (443 if is_https else 80), meta.get("bindaddress") or self._bind_address
        bind = (bind, 0) if isinstance(bind, str) else bind and tuple(bind)
        return _Terms(is_https, host, port, meta.get("verify_tls", True), policy, proxy, bind)

    async def _connect(self, terms: _Terms, timeout: float) -> Connection:
        connect = partial(asyncio.get_running_loop().create_connection, Connection, local_addr=terms.bind)
        peer = terms.proxy or terms
        try:
            return (await terms.policy.connect(peer.host, peer.port, connect, timeout))[1]
        except socket.gaierror as error:
            raise exceptions.CannotResolveHostError(peer.host) from error
        except ConnectionRefusedError as error:
            raise exceptions.DownloadConnectionRefusedError(peer.host) from error
        except TimeoutError:
            raise
        except OSError as error:
            raise Unreachable(f"connection to {terms.host} failed: {one_line(error, 200)}", True) from error

    async def _prepare(self, connection: Connection, terms: _Terms) -> None:
        """Opens the tunnel and starts TLS, as the terms need."""
        if terms.proxy and terms.proxy.is_https:
            await connection.start_tls(self._context(terms.verify), terms.proxy.host)
        if terms.proxy and terms.is_https:
            host = f"[{terms.host}]" if ":" in terms.host else terms.host
            connection.send(terms.proxy.tunnel_request(f"{host}:{terms.port}"))
            if (reply := await read_head(connection)).status >= 300:
                answer = one_line(reply.status_line, 100)
                raise RunFailure(Status.FETCH_FAILED, f"the proxy refused the connection: {answer}")
        if terms.is_https:
            await connection.start_tls(self._context(terms.verify), terms.host)

    @staticmethod
    def _extract_headers(response: Reply) -> Headers:
        return response.headers

    @staticmethod
    def _build_base_response_args(response: Reply, request: Request, headers: Headers) -> Any:
        return {"status": response.status, "url": request.url, "headers": headers, "protocol": response.protocol}

    @staticmethod
    def _iter_body_chunks(response: Reply) -> AsyncIterator[bytes]:
        return response.body()

    @staticmethod
    def _is_dataloss_exception(exc: Exception) -> bool:
        return isinstance(exc, exceptions.ResponseDataLossError)
