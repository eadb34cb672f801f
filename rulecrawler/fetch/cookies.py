"""A cookie jar by RFC 6265. Python's own follows the older Netscape rules, and alters values that are not ASCII.

Names and values are Latin-1 text, so that they go back as the very bytes that came.
"""

import re
import time
from functools import cache
from http.cookiejar import http2time  # type: ignore[attr-defined]
from typing import Any, NamedTuple
from urllib.parse import urlsplit

_ADDRESS = re.compile(r"[\d.]+|.*:.*")
_LONGEST, _MOST = 4096, 3000  # bytes of a cookie, and cookies, as in browsers


class _Scope(NamedTuple):
    name: str
    domain: str
    path: str


class _Cookie(NamedTuple):
    value: str
    is_host_only: bool
    is_secure: bool
    expires: float


class CookieJar:
    def __init__(self) -> None:
        self._cookies: dict[_Scope, _Cookie] = {}

    def take(self, url: str, header: str) -> None:
        """`header` is a Set-Cookie of a response from that address."""
        pair, *rest = header.split(";")
        name, value = (part.strip(" \t") for part in (pair.split("=", 1) if "=" in pair else ("", pair)))
        attributes = {key.strip().lower(): text.strip() for key, _, text in (one.partition("=") for one in rest)}
        address = urlsplit(url)
        host, domain = address.hostname or "", attributes.get("domain", "").removeprefix(".").lower()
        if domain not in ("", host) and (not _is_under(host, domain) or _is_public_suffix(domain)):
            return
        path = attributes.get("path", "").strip('"')
        scope = _Scope(name, domain or host, path if path.startswith("/") else address.path.rpartition("/")[0] or "/")
        if (name or value) and len(pair) <= _LONGEST and (scope in self._cookies or len(self._cookies) < _MOST):
            self._cookies[scope] = _Cookie(value, not domain, "secure" in attributes, _expiry(attributes))

    def header(self, url: str, pasted: str = "") -> str:
        """`pasted` holds the user's own cookies. Their scope is unknown, so any of the same name replaces one."""
        if not self._cookies and not pasted:
            return ""
        address = urlsplit(url)
        host, path, now = address.hostname or "", f"{address.path}/", time.time()
        fitting = [
            (scope, cookie)
            for scope, cookie in self._cookies.items()
            if (host == scope.domain or (not cookie.is_host_only and _is_under(host, scope.domain)))
            and path.startswith(scope.path.removesuffix("/") + "/")
            and (address.scheme == "https" or not cookie.is_secure)
        ]
        fitting.sort(key=lambda pair: -len(pair[0].path))
        pairs = [f"{scope.name}={one.value}".removeprefix("=") for scope, one in fitting if one.expires > now]
        replaced = {scope.name for scope, _ in fitting}
        kept = (pair.strip() for pair in pasted.split(";") if pair.partition("=")[0].strip() not in replaced)
        return "; ".join([*filter(None, kept), *pairs])


def _is_under(host: str, domain: str) -> bool:
    return host.endswith(f".{domain}") and not _ADDRESS.fullmatch(host)


def _is_public_suffix(domain: str) -> bool:
    return "." not in domain or not _suffixes()(domain).domain


@cache
def _suffixes() -> Any:
    """The list that comes with the library; it must not download a newer one."""
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


def _expiry(attributes: dict[str, str]) -> float:
    if re.fullmatch(r"-?\d{1,15}", seconds := attributes.get("max-age", "")):
        return time.time() + int(seconds) if int(seconds) > 0 else 0
    moment = http2time(attributes.get("expires", ""))
    return float("inf") if moment is None else moment
