"""Addresses, joined and taken apart as a browser would."""

import re
from base64 import b64encode
from functools import lru_cache
from urllib.parse import quote

from ada_url import URL, join_url

_UNSENDABLE = re.compile("[\x00\ud800-\udfff]")


def join(base: str, link: str) -> str | None:
    """The absolute URL, if there is one and it is http(s)."""
    try:
        url = join_url(base, link if link.isprintable() else _UNSENDABLE.sub("", link))
    except ValueError:
        return None
    return url if url.startswith(("http://", "https://")) else None


@lru_cache(maxsize=1024)
def host_of(url: str) -> str:
    """The host name with no port: the unit of politeness and of locks."""
    return URL(url).hostname


def origin_of(url: str) -> str:
    """The scheme, host and port of a URL in a browser's form."""
    return "/".join(without_login(url).split("/", 3)[:3])


def upgraded(origin: str) -> str:
    """The https twin of an http origin on the default port. Any other origin is its own."""
    return origin if re.search(r":\d+\Z", origin) else origin.replace("http:", "https:", 1)


def without_login(url: str) -> str:
    """A URL in a browser's form, without its user name and password."""
    if "@" not in url:
        return url
    scheme, _, authority, rest = url.split("/", 3)
    return f"{scheme}//{authority.rpartition('@')[2]}/{rest}"


def for_url(value: str) -> str:
    """The value, escaped for any part of a URL or of a form's body."""
    return quote(value, safe="", errors="replace")


def basic_login(login: bytes) -> str:
    """The value of an Authorization header for `user:password`."""
    return f"Basic {b64encode(login).decode()}"
