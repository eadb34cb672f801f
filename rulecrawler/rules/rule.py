"""A row of `rules`, checked and compiled."""

import datetime as dt
import json
import re
from base64 import b64encode
from collections.abc import Callable, Mapping
from typing import Any, TypeVar
from urllib.parse import quote, unquote, unquote_to_bytes

from ada_url import URL
from w3lib.encoding import resolve_encoding

from rulecrawler.core import limits
from rulecrawler.core.errors import RunFailure, bad_rule
from rulecrawler.core.identity import digest
from rulecrawler.core.safe import one_line
from rulecrawler.core.urls import host_of, join
from rulecrawler.core.zones import time_zone
from rulecrawler.dates.reading import DateFormat
from rulecrawler.expressions.field import Field
from rulecrawler.expressions.patterns import compile_pattern
from rulecrawler.expressions.selectors import compile_selector

T = TypeVar("T")

DEFAULTS = {
    "enabled": True,
    "whole_match": False,
    "dedupe_by": "url",
    "max_pages": 10,
    "verify_tls": True,
    "allow_empty": False,
    "fetch_articles": False,
}
# Editing these can't change what a row's title, link, date or identity is.
_BESIDE_READING = frozenset(
    "id app_name info_area enabled notes max_pages interval_minutes allow_empty fetch_articles content_selector "
    "proxy verify_tls include_regex exclude_regex next_page_selector".split()
)
_TODAY = re.compile(r"\{today:([^{}]*)\}")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.A)


class Rule:
    """`problem` is set if a column can't be used; only the names, `host` and the fingerprints are sure to exist then.

    `zone` stands in for a NULL `timezone`.
    """

    def __init__(self, row: Mapping[str, Any], zone: dt.tzinfo = dt.UTC) -> None:
        self.row = {k: v for k, v in row.items() if v is not None and v != "" and v != DEFAULTS.get(k)}
        self.id: int = row.get("id") or 0
        self.app_name = str(row.get("app_name") or "")
        self.info_area = str(row["info_area"]) if row.get("info_area") else None
        self.host, self.timezone = "", zone
        self.interval: dt.timedelta | None = None
        self.problem: RunFailure | None = None
        try:
            self._check_request()
            self._check_reading()
            self._check_schedule()
        except RunFailure as problem:
            self.problem = problem
        columns = sorted(self.row.items())
        self.fingerprint = digest(repr(columns))
        beside = _BESIDE_READING - {"app_name"} if self.row.get("dedupe_by") == "title" else _BESIDE_READING
        self.reading_fingerprint = digest(repr([column for column in columns if column[0] not in beside]))

    def __reduce__(self) -> tuple[Any, ...]:
        return Rule, (self.row, self.timezone)

    @classmethod
    def checked(cls, row: Mapping[str, Any], zone: dt.tzinfo = dt.UTC) -> "Rule":
        """Raises the problem, if there is one."""
        rule = cls(row, zone)
        if rule.problem:
            raise rule.problem
        return rule

    @classmethod
    def for_url(cls, url: str, zone: dt.tzinfo = dt.UTC, **columns: Any) -> "Rule":
        """A rule that serves only to fetch a page. Raises RunFailure."""
        return cls.checked({"app_name": "-", "crawl_url": url, "item_selector": "a", **columns}, zone)

    @property
    def label(self) -> str:
        return label(self.id, self.app_name, self.info_area)

    def address(self, page: int, now: dt.datetime) -> tuple[str, str | None]:
        """The URL, without its user name and password, and the request body."""
        url = URL(self._filled(self.crawl_url, page, now))
        url.username = url.password = ""
        return url.href, self.post_body and self._filled(self.post_body, page, now)

    def _filled(self, template: str, page: int, now: dt.datetime) -> str:
        if "{" not in template:
            return template
        return _TODAY.sub(lambda m: now.astimezone(self.timezone).strftime(m[1]), template).replace("{page}", str(page))

    def _check_request(self) -> None:
        self.crawl_url = (self._text("crawl_url") or "").strip()
        try:
            url = URL(self._filled(self.crawl_url, 1, dt.datetime(2000, 1, 1, tzinfo=dt.UTC)))
        except ValueError:
            url = None
        if not url or url.protocol not in ("http:", "https:"):
            raise bad_rule("crawl_url", "it must be an address that starts with http:// or https://")
        self.host, self.is_https = url.hostname, url.protocol == "https:"
        self.post_body = self._text("post_body")
        self.headers = self._parsed("headers", _headers) or {}
        if url.username or url.password:
            login = b64encode(unquote_to_bytes(f"{url.username}:{url.password}")).decode()
            self.headers.setdefault("Authorization", f"Basic {login}")
        self.proxy = self._parsed("proxy", _proxy)
        self.verify_tls = self._flag("verify_tls")
        templates = self.crawl_url + (self.post_body or "")
        self.is_numbered, self.is_dated = "{page}" in templates, bool(_TODAY.search(templates))

    def _check_reading(self) -> None:
        if not self.app_name:
            raise bad_rule("app_name", "it is empty")
        self.encoding = self._parsed("encoding", _encoding)
        self.area_begin, self.area_end = self._text("area_begin"), self._text("area_end")
        self.item_regex, self.remove_regex, self.include_regex, self.exclude_regex = (
            self._expression(f"{name}_regex", compile_pattern) for name in ("item", "remove", "include", "exclude")
        )
        self.item_selector, self.next_page_selector, self.content_selector = (
            self._expression(f"{name}_selector", compile_selector) for name in ("item", "next_page", "content")
        )
        if not self.item_regex and not self.item_selector:
            raise bad_rule("item_regex", "a rule needs item_regex or item_selector, and both are empty")
        self.title, self.url, self.date = (self._field(name) for name in ("title", "url", "date"))
        self.looks_outside_rows = any(
            f.selector and f.selector.kind != "json" and not f.selector.plain for f in (self.title, self.url, self.date)
        )
        self.prefix = self._parsed("prefix", _prefix)
        self.date_format = self._parsed("date_format", DateFormat)
        self.timezone = self._parsed("timezone", time_zone) or self.timezone
        self.dedupe_by = self._parsed("dedupe_by", _dedupe_by) or "url"
        names = [name.strip().lower() for name in (self._text("ignore_params") or "").split(",")]
        self.ignore_params = frozenset(s for name in names if name for s in (name, quote(name).lower()))

    def _check_schedule(self) -> None:
        self.max_pages = self._number("max_pages", 1, limits.MAX_PAGES)
        self.is_paged = self.is_numbered or bool(self.next_page_selector)
        self.allow_empty, self.fetch_articles = self._flag("allow_empty"), self._flag("fetch_articles")
        if "interval_minutes" in self.row:
            self.interval = dt.timedelta(minutes=self._number("interval_minutes", 0, 10_000_000))

    def _text(self, column: str) -> str | None:
        value = self.row.get(column)
        if value is not None and not isinstance(value, str):
            raise bad_rule(column, "it must be text")
        return value

    def _parsed(self, column: str, parse: Callable[[str], T]) -> T | None:
        text = (self._text(column) or "").strip()
        try:
            return parse(text) if text else None
        except ValueError as error:
            raise bad_rule(column, error) from None

    def _expression(self, column: str, compiled: Callable[[str, str], T]) -> T | None:
        source = self._text(column)
        if source and len(source) > limits.EXPRESSION_LENGTH:
            raise bad_rule(column, f"it is longer than the limit of {limits.EXPRESSION_LENGTH:,} characters")
        return compiled(column, source) if source else None

    def _field(self, name: str) -> Field:
        selector = self._expression(f"{name}_selector", compile_selector)
        return Field(selector, self._expression(f"{name}_regex", compile_pattern), self._flag("whole_match"))

    def _flag(self, column: str) -> bool:
        value = self.row.get(column, DEFAULTS[column])
        if value not in (True, False):
            raise bad_rule(column, "it must be true or false")
        return bool(value)

    def _number(self, column: str, least: int, most: int) -> int:
        value = self.row.get(column, DEFAULTS.get(column))
        if not isinstance(value, int) or not least <= value <= most:
            raise bad_rule(column, f"it must be a whole number from {least} to {most:,}")
        return value


def label(rule_id: int, app_name: str, info_area: str | None) -> str:
    """How messages name a rule: `rule 12 (Physics / Notices)`."""
    return f"rule {rule_id} ({one_line(f'{app_name} / {info_area}' if info_area else app_name, 120)})"


def host_of_rule(crawl_url: object) -> str:
    """The host that the rule will have, without the cost of compiling it."""
    try:
        if isinstance(crawl_url, str) and "{" not in crawl_url:
            return host_of(crawl_url.strip()) if crawl_url.strip()[:4].lower() == "http" else ""
    except ValueError:
        return ""
    return Rule({"crawl_url": crawl_url}).host


def _encoding(label: str) -> str:
    if resolve_encoding(label) in (None, "replacement") or not re.fullmatch(r"[\w-]+", label):
        raise ValueError(f"'{one_line(label, 60)}' is not a label that browsers know, such as utf-8 or gbk")
    return label


def _dedupe_by(text: str) -> str:
    if text not in ("url", "url+title", "title"):
        raise ValueError("it must be url, url+title or title")
    return text


def _prefix(text: str) -> str:
    if not join("http://example.org/", text.replace("{}", "1")):
        raise ValueError("it makes no http(s) link")
    return text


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
