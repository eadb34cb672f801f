"""Where a list is and how to ask for it: all that fetching needs to know, with or without a rule."""

import datetime as dt
import json
import re
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import unquote, unquote_to_bytes

from ada_url import URL
from w3lib.encoding import resolve_encoding

from rulecrawler.core.safe import one_line
from rulecrawler.core.zones import time_zone
from rulecrawler.rules.checking import Checker

TODAY = re.compile(r"\{today:([^{}]*)\}")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.A)
_ANY_MOMENT = dt.datetime(2000, 1, 1, tzinfo=dt.UTC)


class Address(NamedTuple):
    url: str  # without a user name and password
    body: str | None = None  # of a POST


@dataclass(frozen=True)
class Source:
    crawl_url: str  # it may hold `{page}` and `{today:...}`, and so may the body
    host: str
    is_https: bool
    post_body: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    proxy: str | None = field(default=None, repr=False)
    verify_tls: bool = True
    encoding: str | None = None
    timezone: dt.tzinfo = dt.UTC

    @property
    def is_numbered(self) -> bool:
        return "{page}" in self.crawl_url or "{page}" in (self.post_body or "")

    @property
    def is_dated(self) -> bool:
        return bool(TODAY.search(self.crawl_url + (self.post_body or "")))

    def address(self, page: int, now: dt.datetime) -> Address:
        """Pages count from 1."""
        moment = now.astimezone(self.timezone)
        url = URL(_filled(self.crawl_url, page, moment))
        url.username = url.password = ""
        return Address(url.href, self.post_body and _filled(self.post_body, page, moment))


def source_of(columns: Mapping[str, Any], zone: dt.tzinfo = dt.UTC) -> Source:
    """From `crawl_url` and any other columns about the request. Raises BadRule."""
    check = Checker(columns)
    source = read_source(check, zone)
    check.finish()
    return source


def read_source(check: Checker, zone: dt.tzinfo) -> Source:
    """`zone` stands in for a NULL `timezone`."""
    crawl_url = (check.text("crawl_url") or "").strip()
    url = _sample_of(crawl_url)
    if not url:
        check.refuse("crawl_url", "it must be an address that starts with http:// or https://")
    headers = check.parsed("headers", _headers) or {}
    if url and (url.username or url.password):
        login = unquote_to_bytes(f"{url.username}:{url.password}")
        headers.setdefault("Authorization", f"Basic {b64encode(login).decode()}")
    return Source(
        crawl_url,
        host=url.hostname if url else "",
        is_https=bool(url and url.protocol == "https:"),
        post_body=check.text("post_body"),
        headers=headers,
        proxy=check.parsed("proxy", _proxy),
        verify_tls=check.flag("verify_tls"),
        encoding=check.parsed("encoding", _encoding),
        timezone=check.parsed("timezone", time_zone) or zone,
    )


def host_in(crawl_url: object) -> str:
    """The host that a rule will have, or "" if its address can't be used."""
    url = _sample_of(crawl_url.strip()) if isinstance(crawl_url, str) else None
    return url.hostname if url else ""


def _sample_of(template: str) -> URL | None:
    try:
        url = URL(_filled(template, 1, _ANY_MOMENT))
    except ValueError:
        return None
    return url if url.protocol in ("http:", "https:") else None


def _filled(template: str, page: int, moment: dt.datetime) -> str:
    if "{" not in template:
        return template
    dated = TODAY.sub(lambda found: moment.strftime(found[1]), template)
    return dated.replace("{page}", str(page))


def _encoding(label: str) -> str:
    if resolve_encoding(label) in (None, "replacement") or not re.fullmatch(r"[\w-]+", label):
        raise ValueError(f"'{one_line(label, 60)}' is not a label that browsers know, such as utf-8 or gbk")
    return label


def _headers(text: str) -> dict[str, str]:
    """Errors never quote a value: it may be a token."""
    try:
        headers = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not JSON ({error})") from None
    if not isinstance(headers, dict):
        raise ValueError('it must be a JSON object, such as {"Referer": "https://example.org/"}')
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name):
            raise ValueError("a name holds a space, a colon or another character that no header name may have")
        if not isinstance(value, str | int) or not str(value).replace("\t", "").isprintable():
            raise ValueError(f"the value of {name} must be text on one line")
    return {name.title(): str(value) for name, value in headers.items() if name.lower() != "content-length"}


def _proxy(text: str) -> str:
    try:
        url = URL(text if "://" in text else f"http://{text}")
        unquote(url.username + url.password).encode("latin-1")
    except ValueError:
        url = None
    if not url or url.protocol not in ("http:", "https:"):
        raise ValueError("it must be the address of an HTTP proxy, such as http://proxy.example.org:3128")
    return url.href
