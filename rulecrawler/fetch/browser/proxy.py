"""The browser's only way to the network: a proxy on loopback, for one session, that applies the address policy.

Intercepting requests inside the browser would miss WebSockets, workers and pop-ups. Nothing gets round a proxy.
"""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from scrapy.settings import BaseSettings

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.text.display import one_line
from rulecrawler.core.urls.parts import join
from rulecrawler.fetch.errors import Unreachable
from rulecrawler.fetch.session import FetchSession
from rulecrawler.fetch.transport.address_policy import AddressPolicy
from rulecrawler.fetch.transport.proxies import Proxy
from rulecrawler.fetch.transport.tls import tls_context

_PAGES_WORTH = 10  # a page with all its scripts and data may take so many times DOWNLOAD_MAXSIZE
_CHUNK = 65_536
_END_OF_HEAD = b"\r\n\r\n"
_CLOSE = b"Connection: close\r\n"

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class LocalProxy:
    def __init__(self, session: FetchSession, settings: BaseSettings) -> None:
        self.url = ""
        self.failures: dict[str, RunFailure] = {}  # why a host could not be reached
        self._session, self._settings = session, settings
        self._most_bytes = settings.getint("DOWNLOAD_MAXSIZE") * _PAGES_WORTH
        self._received = 0
        self._clients: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        server = await asyncio.start_server(self._accept, "127.0.0.1", 0, limit=4 * _CHUNK)
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        try:
            yield
        finally:
            server.close()
            for client in self._clients:
                client.cancel()

    def start_page(self) -> None:
        self._received = 0

    def check_size(self) -> None:
        """Raises RunFailure if too much has come in since `start_page`."""
        if 0 < self._most_bytes < self._received:
            limit = f"{self._most_bytes / 1e6:g} MB ({_PAGES_WORTH} times DOWNLOAD_MAXSIZE)"
            raise RunFailure(Status.TOO_LARGE, f"the page loads more than the limit of {limit}")

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        client = asyncio.create_task(self._serve(reader, writer))
        self._clients.add(client)
        client.add_done_callback(self._clients.discard)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """One tunnel, or one plain request. A refusal is a closed connection."""
        with closing(writer), suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError, RunFailure):
            line, *headers = (await reader.readuntil(_END_OF_HEAD)).splitlines(keepends=True)
            method, target, _ = line.decode("latin-1").split(" ")
            is_tunnel = method == "CONNECT"
            url = urlsplit(f"https://{target}" if is_tunnel else target)
            if not url.hostname:
                return
            host = f"[{url.hostname}]" if ":" in url.hostname else url.hostname
            proxy = self._proxy_for(url.scheme, url.hostname)
            far_reader, far_writer = await self._connect(host, url.port or 80, proxy)
            with closing(far_writer):
                if is_tunnel and proxy:
                    far_writer.write(proxy.tunnel_request(target))
                elif is_tunnel:
                    writer.write(b"HTTP/1.1 200 OK" + _END_OF_HEAD)
                else:
                    far_writer.write(_plain_request(method, target, headers, proxy))
                sending = asyncio.create_task(_send(reader, far_writer))
                try:
                    await self._receive(far_reader, writer, is_tunnel)
                finally:
                    sending.cancel()

    async def _receive(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, is_tunnel: bool) -> None:
        if not is_tunnel:  # or the browser would send its next request, for any host, down the same connection
            writer.write(await reader.readuntil(b"\n") + _CLOSE)
        while data := await reader.read(_CHUNK):
            self._received += len(data)
            self.check_size()
            writer.write(data)
            await writer.drain()

    def _proxy_for(self, scheme: str, host: str) -> Proxy | None:
        """The rule's proxy, or else the environment's, as for a plain request."""
        url = self._session.proxy
        if not url and self._settings.getbool("HTTPPROXY_ENABLED") and not proxy_bypass(host):
            url = getproxies().get(scheme)
        return Proxy.from_url(url) if url else None

    async def _connect(self, host: str, port: int, proxy: Proxy | None) -> Streams:
        urls = (join("about:blank", f"{scheme}://{host}:{port}/") for scheme in ("http", "https"))
        policy = AddressPolicy(any(url and self._session.source.is_own(url) for url in urls))
        self.failures.pop(host, None)
        try:
            if not proxy:
                return await policy.connect(host, port, asyncio.open_connection)
            policy.check_name(host)
            streams = await AddressPolicy(is_named=True).connect(proxy.host, proxy.port, asyncio.open_connection)
            if proxy.is_https:
                context = tls_context(self._settings, self._session.source.verify_tls)
                await streams[1].start_tls(context, server_hostname=proxy.host)
            return streams
        except RunFailure as failure:
            self.failures[host] = failure
        except socket.gaierror:
            self.failures[host] = Unreachable(f"DNS: the name {host} (or its proxy's) can't be resolved")
        except OSError as error:
            self.failures[host] = Unreachable(f"connection to {host} (or its proxy) failed: {one_line(error, 200)}")
        raise self.failures[host]


def _plain_request(method: str, url: str, headers: list[bytes], proxy: Proxy | None) -> bytes:
    target = url if proxy else "/" + url.split("/", 3)[-1]
    kept = [line for line in headers if not line.lower().startswith((b"connection:", b"proxy-"))]
    line = f"{method} {target} HTTP/1.1\r\n".encode("latin-1")
    return b"".join([line, _CLOSE, proxy.login_header if proxy else b"", *kept])


async def _send(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        while data := await reader.read(_CHUNK):
            writer.write(data)
            await writer.drain()
