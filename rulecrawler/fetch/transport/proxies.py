"""An HTTP proxy, reached with or without TLS, and the tunnel that it opens to an https site."""

import re
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from twisted.internet.defer import Deferred
from twisted.internet.protocol import Protocol, connectionDone
from twisted.python.failure import Failure

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.text.display import one_line
from rulecrawler.core.urls.parts import basic_login

_MOST_HEAD_BYTES = 65_536
_SUCCESS = re.compile(rb"HTTP/1\.\d 2\d\d")


class Proxy(NamedTuple):
    host: str
    port: int
    is_https: bool
    login: bytes | None  # the value of Proxy-Authorization

    @classmethod
    def from_url(cls, text: str, login: bytes | None = None) -> "Proxy":
        url = urlsplit(text if "://" in text else f"http://{text}")
        if url.username:
            login = basic_login(unquote(f"{url.username}:{url.password or ''}").encode("latin-1", "replace")).encode()
        is_https = url.scheme == "https"
        return cls(url.hostname or "", url.port or (443 if is_https else 80), is_https, login)

    @property
    def login_header(self) -> bytes:
        return b"Proxy-Authorization: %b\r\n" % self.login if self.login else b""

    def tunnel_request(self, authority: str) -> bytes:
        return f"CONNECT {authority} HTTP/1.1\r\nHost: {authority}\r\n".encode() + self.login_header + b"\r\n"


class Tunnel(Protocol):
    """Asks a proxy for a tunnel, and then hands the connection to an inner protocol. Scrapy's can't start from TLS."""

    transport: Any

    def __init__(self, request: bytes, inner: Any) -> None:
        self.opened: Deferred[None] = Deferred()
        self._request, self._inner = request, inner
        self._head = b""
        self._is_open = False

    def connectionMade(self) -> None:
        self.transport.write(self._request)

    def dataReceived(self, data: bytes) -> None:
        if self._is_open:
            self._inner.dataReceived(data)
            return
        self._head += data
        if b"\r\n\r\n" not in self._head and len(self._head) < _MOST_HEAD_BYTES:
            return
        if _SUCCESS.match(self._head):
            self._is_open = True
            self._inner.makeConnection(self.transport)
            self.opened.callback(None)
        else:
            self.transport.loseConnection()

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        if self._is_open:
            self._inner.connectionLost(reason)
        elif self._head:
            answer = one_line(self._head.splitlines()[0].decode("latin-1"), 100)
            self.opened.errback(RunFailure(Status.FETCH_FAILED, f"the proxy refused the connection: {answer}"))
        else:
            self.opened.errback(reason)
