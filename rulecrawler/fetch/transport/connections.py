"""Connections to sites, and the pool that keeps them open between requests."""

import asyncio
import resource
import ssl
import time
from collections.abc import Hashable
from typing import cast

_TLS_RECORD_BYTES = 16_384
_MOST_IDLE = 600  # one for each host that is being read
_IDLE_SECONDS = 240  # routers forget a silent connection after about five minutes


class _TlsLayer:
    def __init__(self, context: ssl.SSLContext, host: str) -> None:
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._session = context.wrap_bio(self._incoming, self._outgoing, server_hostname=host.rstrip("."))
        self.is_ready = False
        self.end: OSError | None = None  # why nothing more will come

    def encrypt(self, data: bytes) -> bytes:
        if data:
            self._session.write(data)
        return self._outgoing.read()

    def decrypt(self, data: bytes) -> bytes:
        self._incoming.write(data)
        parts = []
        try:
            self._session.do_handshake()
            self.is_ready = True
            while part := self._session.read(_TLS_RECORD_BYTES):
                parts.append(part)
            self.end = ConnectionResetError()
        except ssl.SSLWantReadError:
            pass
        except ssl.SSLError as error:
            self.end = error
        return b"".join(parts)


class Connection(asyncio.Protocol):
    """Collects what arrives in `received`, for the reader to take from."""

    def __init__(self) -> None:
        self.received = bytearray()
        self.is_closed = False
        self.error: Exception | None = None
        self.idle_since: float | None = None
        self._layers: list[_TlsLayer] = []  # the proxy's, then the site's
        self._arrival = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast("asyncio.Transport", transport)

    def data_received(self, data: bytes) -> None:
        for layer in self._layers:
            data = layer.decrypt(data)
            self.error = self.error or layer.end
        self.send()
        self.received += data
        # On an idle connection, data is the rest of a response that was longer than it said.
        if self.error or (data and self.idle_since is not None):
            self.close()
        self._arrival.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.is_closed, self.error = True, self.error or exc
        self._arrival.set()

    async def receive(self) -> bool:
        """Waits for more bytes. Returns False if the connection has ended instead."""
        size = len(self.received)
        while len(self.received) == size and not self.is_closed:
            await self._next_arrival()
        return len(self.received) > size

    async def _next_arrival(self) -> None:
        self._arrival.clear()
        await self._arrival.wait()

    def take(self, size: int) -> bytes:
        data = bytes(self.received[:size])
        del self.received[:size]
        return data

    def send(self, data: bytes = b"") -> None:
        """With no data, it sends what TLS itself has to say."""
        for layer in reversed(self._layers):
            data = layer.encrypt(data)
        if data and not self.is_closed:
            self._transport.write(data)

    async def start_tls(self, context: ssl.SSLContext, host: str) -> None:
        """Raises OSError. asyncio's own holds 256 kB for each connection, and in 3.11 fails on TLS inside TLS."""
        self.received.clear()  # nothing that came before TLS may pass for the site's answer
        self._layers.append(layer := _TlsLayer(context, host))
        layer.decrypt(b"")
        self.send()
        while not layer.is_ready:
            if self.is_closed:
                raise self.error or ConnectionResetError
            await self._next_arrival()

    def close(self) -> None:
        if not self.is_closed:
            self.is_closed = True
            self._transport.abort()


class Pool:
    """One idle connection for each key. The oldest go when there are too many."""

    def __init__(self) -> None:
        self._idle: dict[Hashable, Connection] = {}
        self._most = min(_MOST_IDLE, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 5)

    def take(self, key: Hashable) -> Connection | None:
        if not (connection := self._idle.pop(key, None)):
            return None
        if time.monotonic() - (connection.idle_since or 0) > _IDLE_SECONDS:
            connection.close()
        connection.idle_since = None
        return None if connection.is_closed else connection

    def put(self, key: Hashable, connection: Connection) -> None:
        if key in self._idle or len(self._idle) >= self._most > 0:
            self._idle.pop(key if key in self._idle else next(iter(self._idle))).close()
        connection.idle_since, self._idle[key] = time.monotonic(), connection

    def close(self) -> None:
        while self._idle:
            self._idle.popitem()[1].close()
