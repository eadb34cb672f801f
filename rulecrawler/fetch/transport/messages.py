"""HTTP/1.1 messages. Old servers break the rules in ways that browsers accept and strict libraries refuse."""

import asyncio
import re
from collections.abc import AsyncGenerator, AsyncIterator

from scrapy import Request
from scrapy.exceptions import DownloadFailedError, ResponseDataLossError
from scrapy.http import Headers
from scrapy.utils.httpobj import urlparse_cached

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.fetch.transport.connections import Connection
from rulecrawler.fetch.transport.proxies import Proxy
from rulecrawler.fetch.transport.truncation import ends_html, is_whole

_HEAD_BYTES = 256 * 1024  # of all the headers of a response, as in Chromium
_CHUNK_LINE_BYTES = 4096
_SILENCE_SECONDS = 3  # after the end of a document, for the bytes that its framing still promises
_STATUS = re.compile(rb"\s*(HTTP/\d(?:\.\d)?)\s+(\d{3})", re.I)
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_FOLD = re.compile(rb"\r?\n[ \t]+")
_HEADER_NAME = re.compile(rb"[\w!#$%&'*+.^`|~-]+")
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]+)[ \t]*(?:[;\r\n]|\Z)")
_TARGET = re.compile(r"[^/]*//[^/?#]*/?([!-~]*?)(?:#.*)?")


def request_bytes(request: Request, proxy: Proxy | None) -> bytes:
    """`proxy` is one that forwards the request, not one that has opened a tunnel. Raises ValueError."""
    url, target = urlparse_cached(request), _TARGET.fullmatch(request.url)
    if not target or not all(map(_HEADER_NAME.fullmatch, (request.method.encode(), *request.headers))):
        raise ValueError("the address, the method or the name of a header has a character that HTTP forbids")
    host = url.netloc.rpartition("@")[2].removesuffix(":443" if url.scheme == "https" else ":80")
    headers = {b"Host": [host.encode()], **dict(dict.items(request.headers))}
    headers[b"Proxy-Authorization"] = [proxy.login] if proxy and proxy.login else []
    headers[b"Content-Length"] = [b"%d" % len(request.body)] if request.body or request.method != "GET" else []
    lines = [f"{request.method} {f'{url.scheme}://{host}' if proxy else ''}/{target[1]} HTTP/1.1".encode()]
    lines += [name + b": " + b" ".join(value.splitlines()) for name, values in headers.items() for value in values]
    return b"\r\n".join([*lines, b"", request.body])


class NoResponse(DownloadFailedError):
    """The connection ended before the first byte."""


async def read_head(connection: Connection) -> "Reply":
    """Passes over interim responses, such as 100 Continue."""
    received, searched = connection.received, 0
    while True:
        if not searched:
            del received[: len(received) - len(received.lstrip())]
        end = _END_OF_HEAD.search(received, max(searched - 2, 0))
        if (end.start() if end else len(received)) > _HEAD_BYTES:
            raise RunFailure(Status.TOO_LARGE, f"the headers are larger than the limit of {_HEAD_BYTES // 1024} kB")
        if end:
            reply, searched = Reply(connection, connection.take(end.end())), 0
            if reply.status >= 200:
                return reply
            continue
        searched = len(received)
        if not await connection.receive():
            raise (DownloadFailedError if received else NoResponse)("the connection ended") from connection.error


class Reply:
    """A response whose head has arrived."""

    def __init__(self, connection: Connection, head: bytes) -> None:
        line, _, rest = head.partition(b"\n")
        if not (status := _STATUS.match(line)):
            raise DownloadFailedError("the answer is not HTTP")
        self.connection, self.status_line = connection, line.decode("latin-1")
        self.protocol, self.status = status[1].decode().upper(), int(status[2])
        fields: dict[bytes, list[bytes]] = {}
        for field in _FOLD.sub(b" ", rest).split(b"\n"):
            name, colon, value = field.partition(b":")
            if colon and _HEADER_NAME.fullmatch(name := name.strip()):
                fields.setdefault(name.lower(), []).append(value.strip())
        codings, lengths = fields.pop(b"transfer-encoding", []), fields.pop(b"content-length", [])
        self._is_chunked = any(b"chunked" in coding.lower() for coding in codings)
        numbers = (length.partition(b",")[0].strip() for length in lengths if not self._is_chunked)
        self.length = next((int(number) for number in numbers if number.isdigit() and len(number) < 20), None)
        self._coding = b"".join(fields.get(b"content-encoding", [])[-1:]).decode("latin-1").lower()
        # Without a length, nothing shows whether a plain document is whole.
        self._is_checkable = bool(codings or lengths) or self._coding in ("gzip", "x-gzip")
        options = b"".join(fields.pop(b"connection", [])).lower()
        self._stays_open = b"close" not in options and (self.protocol == "HTTP/1.1" or b"keep-alive" in options)
        self._parts: list[bytes] = []
        self._ended_as_framed = False
        self.headers = Headers(fields if self.length is None else {**fields, b"content-length": self.length})

    @property
    def leaves_connection_usable(self) -> bool:
        return self._stays_open and self._ended_as_framed and not self.connection.received

    @property
    def received(self) -> bytes:
        """The body so far."""
        return b"".join(self._parts)

    def expect_no_body(self) -> None:
        self._is_chunked, self.length = False, 0

    async def body(self) -> AsyncGenerator[bytes, None]:
        """Raises ResponseDataLossError at the end, if the framing was wrong and the document is not whole."""
        received = self.connection.received
        if self._is_chunked and (received or await self._receive()) and _CHUNK_SIZE.match(received):
            async for part in self._chunks():
                yield part
        elif self.length is not None:
            async for part in self._exactly(self.length):
                yield part
            self._ended_as_framed = sum(map(len, self._parts)) == self.length and not self._goes_on()
        if not self._ended_as_framed and not (self._is_chunked and self._parts):
            while received or await self._receive():
                yield self._take(len(received))
                if self.length and ends_html(self._parts[-1]):
                    break
        if not self._ended_as_framed and self._is_checkable and not self._is_whole():
            raise ResponseDataLossError

    async def _chunks(self) -> AsyncIterator[bytes]:
        while size := _CHUNK_SIZE.match(await self._line()):
            if not int(size[1], 16):
                self._ended_as_framed = True
                while (trailer := await self._line()).strip():
                    pass
                self._stays_open &= bool(trailer)
                return
            async for part in self._exactly(int(size[1], 16)):
                yield part
            if (await self._line()).strip():
                return

    async def _exactly(self, size: int) -> AsyncIterator[bytes]:
        """Fewer bytes if the body ends first."""
        while size and (self.connection.received or await self._receive()):
            part = self._take(size)
            size -= len(part)
            yield part

    async def _line(self) -> bytes:
        """Empty if the body ends first."""
        received = self.connection.received
        while b"\n" not in received and len(received) < _CHUNK_LINE_BYTES and await self._receive():
            pass
        return self.connection.take(received.find(b"\n") + 1)

    def _take(self, size: int) -> bytes:
        self._parts.append(self.connection.take(size))
        return self._parts[-1]

    async def _receive(self) -> bool:
        """A server that has promised too much, and keeps the connection open, must not hold us until the time-out."""
        timer = asyncio.get_running_loop().call_later(_SILENCE_SECONDS, self._hang_up_if_whole)
        try:
            return await self.connection.receive()
        finally:
            timer.cancel()

    def _hang_up_if_whole(self) -> None:
        if self._ended_as_framed or self._is_whole():
            self.connection.close()

    def _goes_on(self) -> bool:
        """Whether the document is longer than promised, as it is when its length was counted in characters."""
        if not self._parts or not self.connection.received.strip(b"\0 \t\r\n"):
            return False
        return not ends_html(self._parts[-1]) and not self._parts[-1].endswith((b"}", b"]"))

    def _is_whole(self) -> bool:
        return is_whole(self.status, self.received, self._coding)
