"""An HTTP proxy, reached with or without TLS."""

from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from rulecrawler.core.urls.parts import basic_login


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
