"""Addresses, joined and taken apart as a browser would."""

import re
from functools import lru_cache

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
    """The host name with no port: the unit of manners, locks and trust."""
    return URL(url).hostname
