"""Scrapy's HTTP handler, with TLS verification, the address policy and the proxy chosen for each request.

Each set of terms has a pool of its own, so a connection that was made under lax terms never serves strict ones.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, cast

from OpenSSL import SSL
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError, ResponseDataLossError
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from scrapy.utils.httpobj import urlparse_cached
from twisted.internet.endpoints import HostnameEndpoint, wrapClientTLS
from twisted.internet.error import ConnectError, DNSLookupError
from twisted.internet.protocol import Factory
from twisted.protocols.tls import TLSMemoryBIOFactory

from rulecrawler.fetch.errors import has_weak_dh_key
from rulecrawler.fetch.transport.address_policy import AddressPolicy
from rulecrawler.fetch.transport.internals import build_handler, decompress, tls_context
from rulecrawler.fetch.transport.proxies import Proxy, Tunnel
from rulecrawler.fetch.transport.tls import TlsClient, trusted_roots
from rulecrawler.fetch.transport.truncation import coding_of, is_whole

_CONNECT_SECONDS = 10  # for each of a host's checked addresses


class _Terms(NamedTuple):
    verify: bool
    policy: AddressPolicy  # for the host that is connected to, which is the proxy if there is one
    proxy: Proxy | None
    offers_dh: bool


class Handler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._by_terms: dict[_Terms, HTTP11DownloadHandler] = {}
        self._contexts: dict[tuple[bool, bool], SSL.Context] = {}
        self._weak_hosts: set[str] = set()
        self._fails_on_loss = crawler.settings.getbool("DOWNLOAD_FAIL_ON_DATALOSS")
        self._most_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE")

    async def download_request(self, request: Request) -> Response:
        host = urlparse_cached(request).hostname or ""
        terms = self._terms_of(request, host)
        try:
            response = await self._download(request, terms)
        except DownloadFailedError as error:
            if not terms.offers_dh or not has_weak_dh_key(error):
                raise
            self._weak_hosts.add(host)  # browsers offer no such cipher, so its owner never noticed
            response = await self._download(request, terms._replace(offers_dh=False))
        if response.flags and self._fails_on_loss and self._is_cut_short(response):
            raise ResponseDataLossError
        return response

    def _is_cut_short(self, response: Response) -> bool:
        """Scrapy flags a body that had no length as `partial`. Only a compressed one shows whether it is."""
        body, coding = response.body, coding_of(response.headers.get("Content-Encoding"))
        is_gzip = coding in ("gzip", "x-gzip")
        if "dataloss" not in response.flags and not ("partial" in response.flags and is_gzip):
            return False
        if coding in ("br", "zstd"):
            try:
                body = decompress(body, coding, self._most_bytes) or b""
            except Exception:  # each library has its own error for data that is cut short
                return True
        return not is_whole(response.status, body, coding)

    def _terms_of(self, request: Request, host: str) -> _Terms:
        policy, proxy = AddressPolicy(not request.meta.get("guarded")), None
        if proxy_url := request.meta.get("proxy"):
            policy.check_name(host)
            policy = policy._replace(is_named=True)
            proxy = Proxy.from_url(proxy_url, request.headers.get("Proxy-Authorization"))
        return _Terms(request.meta.get("verify_tls", True), policy, proxy, host not in self._weak_hosts)

    async def _download(self, request: Request, terms: _Terms) -> Response:
        if terms not in self._by_terms:
            self._by_terms[terms] = build_handler(self.crawler, _Route(self, terms).endpoint)
        with _hidden_tunnel(request):
            return await self._by_terms[terms].download_request(request)

    def context(self, terms: _Terms) -> SSL.Context:
        """Making one takes far longer than a handshake, most of all with the trusted certificates."""
        key = terms.verify, terms.offers_dh
        if key not in self._contexts:
            context = tls_context(self.crawler, terms.offers_dh)
            if terms.verify:
                context.load_verify_locations(*trusted_roots())
            self._contexts[key] = context
        return self._contexts[key]

    async def close(self) -> None:
        await asyncio.gather(*(handler.close() for handler in self._by_terms.values()))


@contextmanager
def _hidden_tunnel(request: Request) -> Iterator[None]:
    """The route opens tunnels itself, so Scrapy must take such a request for a direct one."""
    proxy = request.meta.get("proxy")
    if not proxy or not request.url.startswith("https:"):
        yield
        return
    request.meta["proxy"] = None
    login = request.headers.pop("Proxy-Authorization", None)
    try:
        yield
    finally:
        request.meta["proxy"] = proxy
        if login:
            request.headers["Proxy-Authorization"] = login


class _Endpoint(NamedTuple):
    """What Twisted's pool connects by. It is made for each request, and most find a connection open."""

    connect: Any


class _Route:
    """Makes the connections of one set of terms."""

    def __init__(self, handler: Handler, terms: _Terms) -> None:
        from twisted.internet import reactor

        self._handler, self._terms, self._reactor = handler, terms, reactor
        self._timeout = handler.crawler.settings.getfloat("DOWNLOAD_TIMEOUT")

    def endpoint(self, is_https: bool, host: str, port: int, bind: Any) -> Any:
        return _Endpoint(lambda factory: deferred_from_coro(self._connect(factory, is_https, host, port, bind)))

    async def _connect(self, factory: Any, is_https: bool, host: str, port: int, bind: Any) -> Any:
        proxy, tls = self._terms.proxy, self._tls(host) if is_https else None
        if not proxy:
            return await self._checked(factory, host, port, bind, tls)
        proxy_tls = self._tls(proxy.host) if proxy.is_https else None
        if not tls:
            return await self._checked(factory, proxy.host, proxy.port, bind, proxy_tls)
        inner = TLSMemoryBIOFactory(cast("Any", tls), True, factory).buildProtocol(None)
        authority = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        tunnel = Tunnel(proxy.tunnel_request(authority), inner)
        await self._checked(Factory.forProtocol(lambda: tunnel), proxy.host, proxy.port, bind, proxy_tls)
        await maybe_deferred_to_future(tunnel.opened)
        return inner.wrappedProtocol

    async def _checked(self, factory: Any, host: str, port: int, bind: Any, tls: TlsClient | None) -> Any:
        """Resolves the name once, and connects to the very address that was checked."""

        async def connect(address: str, seconds: float = _CONNECT_SECONDS) -> Any:
            endpoint = self._direct(address, port, bind, tls, seconds)
            return await maybe_deferred_to_future(endpoint.connect(factory))

        try:
            *others, last = await self._terms.policy.resolve(host, port)
        except OSError:
            raise DNSLookupError(host) from None
        for address in others:
            with suppress(ConnectError):
                return await connect(address)
        return await connect(last, self._timeout if self._terms.policy.is_named else _CONNECT_SECONDS)

    def _direct(self, host: str, port: int, bind: Any, tls: TlsClient | None, seconds: float) -> Any:
        endpoint: Any = HostnameEndpoint(self._reactor, host, port, seconds, bind)
        return wrapClientTLS(cast("Any", tls), endpoint) if tls else endpoint

    def _tls(self, host: str) -> TlsClient:
        return TlsClient(self._handler.context(self._terms), host, self._terms.verify)
