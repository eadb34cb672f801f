"""What of a rule may be written to a file. A secret never may."""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import Any
from urllib.parse import parse_qsl, quote

from rulecrawler.core.safe import MASK, masked_address

_HARMLESS_HEADER = re.compile(r"(?i)accept.*|content-type|origin|referer|user-agent|x-requested-with|cache-control")
_REFERS = re.compile(r"(?:\w+[ =])?\{(?:secret|kept):\w+\}")
_REFERRING_LOGIN = re.compile(r"(?:(?<=://)|^)(?:[^/:@]*:)?\{secret:\w+\}@")
_ADDRESSES = ("crawl_url", "next_page_url", "page_url", "prefix")


def holds_secret(name: str, value: Any) -> bool:
    """A value that only refers to secrets, as `{secret:NAME}` does, holds none."""
    if not isinstance(value, str):
        return False
    if name in _ADDRESSES:
        return _is_secret_address(value)
    if name == "proxy":
        return "@" in _REFERRING_LOGIN.sub("", value)
    if name == "headers":
        return any(_is_secret_header(header, text) for header, text in _pairs(value) or [("", value)])
    if name in ("post_body", "steps_before", "steps_after"):
        return any(_is_secret_value(key, text) for key, text in _pairs(value) or parse_qsl(value))
    return False


def with_placeholders(url: str, slug: str) -> str:
    """A rule can't do without its address, so there each secret gives way to a `{secret:NAME}`."""
    stem = re.sub(r"[^A-Z0-9]", "_", quote(slug).replace("%", "").upper())
    numbers = count(1)
    return re.sub(re.escape(MASK), lambda _: f"{{secret:{stem}_{next(numbers)}}}", masked_address(url))


def _is_secret_address(url: str) -> bool:
    url = _REFERRING_LOGIN.sub("", re.sub(r"\{today:[^{}]*\}", "1", url.strip()))
    return masked_address(url) != url


def _is_secret_header(name: str, value: str) -> bool:
    if _HARMLESS_HEADER.fullmatch(name):
        return _is_secret_address(value)
    return not all(_REFERS.fullmatch(part.strip()) for part in value.split(";"))


def _is_secret_value(name: str, value: str) -> bool:
    """Judged as an address's parameter would be: by its name, or by a value that looks like a token."""
    if not value or _REFERS.fullmatch(value) or name in ("click", "keep", "selector", "regex", "wait"):
        return False
    if name == "open":
        return _is_secret_address(value)
    token = value if value.isascii() and " " not in value else ""
    return _is_secret_address(f"http://host/?{quote(name)}=a&id={quote(token, safe='{}:')}")


def _pairs(text: str) -> list[tuple[str, str]]:
    """The keys and plain values of JSON, however deep they lie; none if it isn't JSON."""
    try:
        return list(_leaves("", json.loads(text.replace("{page}", "1"))))
    except (ValueError, RecursionError):
        return []


def _leaves(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, member in value.items():
            yield from _leaves(name, member)
    elif isinstance(value, list):
        for member in value:
            yield from _leaves(key, member)
    else:
        yield key, str(value)
