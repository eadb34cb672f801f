"""The download handler, with TLS verification, the address policy and the proxy chosen for each request.

A connection is kept under all the terms that it was made on, so a lax one never serves a strict request.
"""

import asyncio
import socket
import time
from contextlib import aclosing
from functools import cache, partial
from math import inf
from typing import Any, NamedTuple

from scrapy import Request, exceptions, signals
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.text.display import one_line
from rulecrawler.fetch.errors import Unreachable
from rulecrawler.fetch.transport.address_policy import AddressPolicy
from rulecrawler.fetch.transport.connections import Connection, Pool
from rulecrawler.fetch.transport.internals import check_stop_download, make_response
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


class Handler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings, self._pool = crawler.settings, Pool()
        self._context = cache(partial(tls_context, settings))
        self._defaults = {  # of a request's meta
            "download_timeout": settings.getfloat("DOWNLOAD_TIMEOUT"),
            "download_maxsize": settings.getint("DOWNLOAD_MAXSIZE"),
            "download_fail_on_dataloss": settings.getbool("DOWNLOAD_FAIL_ON_DATALOSS"),
            "bindaddress": settings["DOWNLOAD_BIND_ADDRESS"],
        }

    async def close(self) -> None:
        self._pool.close()

    async def download_request(self, request: Request) -> Response:
        meta, started_at = self._defaults | request.meta, time.monotonic()
        terms, connection, reply = _terms_of(request, meta), None, None
        message = request_bytes(request, None if terms.is_https else terms.proxy)
        try:
            async with asyncio.timeout(meta["download_timeout"] or None):
                if connection := self._pool.take(terms):
                    connection.send(message)
                    try:
                        reply = await read_head(connection)
                    except NoResponse:  # the server closed it just now
                        if request.method != "GET":
                            raise
                if not reply:
                    connection = await _connect(terms, meta["download_timeout"])
                    await self._prepare(connection, terms)
                    connection.send(message)
                    reply = await read_head(connection)
                request.meta["download_latency"] = time.monotonic() - started_at
                return await self._read(reply, request, meta)
        except TimeoutError as error:
            raise exceptions.DownloadTimeoutError(terms.host) from error
        except OSError as error:
            raise exceptions.DownloadFailedError(error) from error
        finally:
            if reply and reply.leaves_connection_usable:
                self._pool.put(terms, reply.connection)
            elif connection:
                connection.close()

    async def _read(self, reply: Reply, request: Request, meta: dict[str, Any]) -> Response:
        """Sends Scrapy's signals, by which a receiver may stop the download, and applies the size limit."""
        if reply.status in _WITHOUT_BODY or request.method == "HEAD":
            reply.expect_no_body()
        most, size, flags = meta["download_maxsize"] or inf, 0, []
        signal = partial(check_stop_download, crawler=self.crawler, request=request)
        if not (stop := signal(signals.headers_received, headers=reply.headers, body_length=reply.length)):
            if (reply.length or 0) > most:
                raise exceptions.DownloadCancelledError
            try:
                async with aclosing(reply.body()) as parts:
                    async for part in parts:
                        if stop := signal(signals.bytes_received, data=part):
                            break
                        if (size := size + len(part)) > most:
                            raise exceptions.DownloadCancelledError
            except exceptions.ResponseDataLossError:
                if meta["download_fail_on_dataloss"]:
                    raise
                flags.append("dataloss")
        status, headers, body = reply.status, reply.headers, reply.received
        return make_response(request.url, status, headers, body, flags, protocol=reply.protocol, stop_download=stop)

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


def _terms_of(request: Request, meta: dict[str, Any]) -> _Terms:
    url = urlparse_cached(request)
    is_https, host = url.scheme == "https", url.hostname or ""
    policy, proxy = AddressPolicy(not meta.get("guarded")), None
    if proxy_url := meta.get("proxy"):
        policy.check_name(host)
        policy = policy._replace(is_named=True)
        proxy = Proxy.from_url(proxy_url, request.headers.get("Proxy-Authorization"))
    port, bind = url.port or (443 if is_https else 80), meta["bindaddress"]
    bind = (bind, 0) if isinstance(bind, str) else bind and tuple(bind)
    return _Terms(is_https, host, port, meta.get("verify_tls", True), policy, proxy, bind)


async def _connect(terms: _Terms, timeout: float) -> Connection:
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
