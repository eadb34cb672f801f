"""Where a list is and how to ask for it: all that fetching needs to know, with or without a rule."""

import datetime as dt
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple
from urllib.parse import unquote, unquote_to_bytes

from ada_url import URL
from w3lib.encoding import resolve_encoding

from rulecrawler.core.errors import BadColumn
from rulecrawler.core.i18n import Phrase
from rulecrawler.core.text.display import one_line
from rulecrawler.core.text.secrecy import LOGIN
from rulecrawler.core.urls.parts import basic_login, for_url, join, origin_of, upgraded, without_login
from rulecrawler.core.zones import time_zone
from rulecrawler.rules.request.steps import KeepStep, OpenStep, RuleStep, WaitStep, parse_steps
from rulecrawler.rules.request.templates import (
    TODAY,
    Values,
    escape_in_body,
    filled,
    has_values,
    is_one_value,
    names_in,
    sample,
)
from rulecrawler.rules.secrets import Secrets
from rulecrawler.rules.validation import Checker

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.A)
_NO_ADDRESS = Phrase("it must be an address that starts with http:// or https://")
_NO_VALUES = Values()


class Address(NamedTuple):
    url: str  # without a user name and password
    body: str | None = None  # of a POST


@dataclass(frozen=True)
class Source:
    """Its texts are templates: see `rules.templates`."""

    crawl_url: str
    host: str
    secrets: Secrets = field(repr=False, compare=False)
    post_body: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    proxy: str | None = field(default=None, repr=False)
    verify_tls: bool = True
    encoding: str | None = None
    timezone: dt.tzinfo = dt.UTC
    first_page: int = 1
    page_step: int = 1
    next_page_url: str | None = None
    steps_before: tuple[RuleStep, ...] = field(default=(), repr=False)
    steps_after: tuple[RuleStep, ...] = field(default=(), repr=False)
    render: bool = False
    page_url: str | None = None

    @property
    def is_numbered(self) -> bool:
        return "{page}" in self._address_templates

    @property
    def is_dated(self) -> bool:
        return bool(TODAY.search(self._address_templates))

    @property
    def _address_templates(self) -> str:
        return f"{self.crawl_url} {self.post_body or ''} {self.next_page_url or ''}"

    @property
    def steps(self) -> tuple[RuleStep, ...]:
        return self.steps_before + self.steps_after

    def address(self, page: int, now: dt.datetime, values: Values = _NO_VALUES) -> Address:
        """Pages count from 1, whatever `first_page` is. Without values, their placeholders stay as they are."""
        if page == 1 and "{" not in self._address_templates:
            return self._fixed_address
        number = self.first_page + (page - 1) * self.page_step
        fill = partial(filled, values=values, moment=now.astimezone(self.timezone), page=number)
        try:
            url = URL(fill(self.crawl_url, escape=for_url))
            if page > 1 and self.next_page_url:
                url = URL(join(url.href, fill(self.next_page_url, escape=for_url)) or "")
        except ValueError:
            raise BadColumn(
                "next_page_url" if page > 1 else "crawl_url", Phrase("page {0} has no address", page)
            ) from None
        body = self.post_body
        if body and "{" in body:
            body = fill(body, escape=escape_in_body(body, self.headers.get("Content-Type")))
        return Address(without_login(url.href), body)

    @cached_property
    def _fixed_address(self) -> Address:
        return Address(without_login(URL(self.crawl_url).href), self.post_body)

    def headers_with(self, values: Values) -> Mapping[str, str]:
        """The headers to send. One whose value is not kept yet is left out."""
        if not self.value_names:
            return self.headers
        login = _login_header(URL(sample(filled(self.crawl_url, values, for_url))))
        ready = (name for name, text in self.headers.items() if values.kept.keys() >= set(names_in(text, "kept")))
        return login | {name: filled(self.headers[name], values) for name in ready}

    @cached_property
    def value_names(self) -> list[tuple[str, str, str]]:
        """The column, kind (`kept` or `secret`) and name of each value that the rule uses."""
        with_values = [(column, text) for column, text in self._templates() if text and has_values(text)]
        kinds = "kept", "secret"
        return [(column, kind, name) for column, text in with_values for kind in kinds for name in names_in(text, kind)]

    def _templates(self) -> Iterator[tuple[str, str | None]]:
        yield from (("crawl_url", self.crawl_url), ("post_body", self.post_body), ("proxy", self.proxy))
        yield "next_page_url", self.next_page_url
        yield from (("headers", text) for text in self.headers.values())
        yield from ((step.column, text) for step in self.steps for text in step.templates)

    @cached_property
    def origins(self) -> frozenset[str]:
        """The origins that the rule itself names, each with its upgrade to https."""
        opened = (step.url for step in self.steps if isinstance(step, OpenStep))
        urls = map(_sample_of, filter(None, (self.crawl_url, self.next_page_url, *opened)))
        named = {url.origin for url in urls if url}
        return frozenset(named | set(map(upgraded, named)))

    def is_own(self, url: str) -> bool:
        """Whether the address is on an origin that the rule names. Only such a one gets its secrets, or is trusted."""
        return origin_of(url) in self.origins

    @cached_property
    def secret_uses(self) -> set[tuple[str, str]]:
        """Each `{secret:NAME}` that the rule sends, as who gets it and its name."""
        own = _sample_of(self.crawl_url)
        uses = {("proxy", name) for name in names_in(self.proxy, "secret")}
        opened = {step.url for step in self.steps if isinstance(step, OpenStep)}
        for column, text in self._templates():
            is_address = column == "next_page_url" or text in opened
            if column != "proxy" and text and (url := (is_address and _sample_of(text)) or own):
                uses |= {(upgraded(url.origin), name) for name in names_in(text, "secret")}
        return uses


def check_derived(written: Source, derived: Source) -> None:
    """Refuses a request that was worked out from pages if it names a secret that its receiver didn't get before.

    Every such request passes here before it is sent, and so before it can be saved. Raises BadColumn.
    """
    if not derived.secret_uses <= written.secret_uses:
        raise BadColumn("crawl_url", Phrase("a page's text names a secret, and only a rule's owner may do that"))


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
    if not url and LOGIN.search(crawl_url) and not has_values(crawl_url):
        check.refuse("crawl_url", Phrase("{0}; in a password, write / as %2F, ? as %3F and # as %23", _NO_ADDRESS))
    elif not url:
        check.refuse(
            "crawl_url", Phrase("{0}, with its host written out", _NO_ADDRESS) if has_values(crawl_url) else _NO_ADDRESS
        )
    headers = check.parsed("headers", _headers) or {}
    if url and not has_values(crawl_url):
        headers = _login_header(url) | headers
    source = Source(
        crawl_url,
        host=url.hostname if url else "",
        secrets=Secrets(check.given),
        post_body=check.text("post_body"),
        headers=headers,
        proxy=check.parsed("proxy", _proxy),
        verify_tls=check.flag("verify_tls"),
        encoding=check.parsed("encoding", _encoding),
        timezone=check.parsed("timezone", time_zone) or zone,
        first_page=check.number("first_page"),
        page_step=check.number("page_step"),
        next_page_url=check.parsed("next_page_url", _next_page_url),
        steps_before=check.parsed("steps_before", partial(parse_steps, "steps_before")) or (),
        steps_after=check.parsed("steps_after", partial(parse_steps, "steps_after")) or (),
        render=check.flag("render"),
        page_url=check.parsed("page_url", _page_url),
    )
    if source.next_page_url and "{page}" not in source.next_page_url + (source.post_body or ""):
        check.refuse("next_page_url", Phrase("it must hold {page}"))
    _check_order(source, check)
    return source


def _check_order(source: Source, check: Checker) -> None:
    """Each step needs a page to work on, and each `{kept:NAME}` an earlier step that keeps it."""
    kept: set[str] = set()

    def check_kept(column: str, templates: list[str | None], where: str = "") -> None:
        for name in (name for template in templates for name in names_in(template, "kept")):
            if name not in kept:
                check.refuse(column, Phrase("{0}no earlier step keeps {{kept:{1}}}", where, one_line(name, 60)))

    def check_steps(steps: tuple[RuleStep, ...]) -> None:
        for step in steps:
            check_kept(step.column, [*step.templates], f"step {step.number}: ")
            if isinstance(step, KeepStep):
                kept.add(step.kept_as)
            if isinstance(step, WaitStep) and not source.render:
                check.refuse(step.column, Phrase("step {0}: wait needs render to be true", step.number))

    if source.steps_before and not isinstance(source.steps_before[0], OpenStep):
        check.refuse("steps_before", Phrase("step 1: there is no page yet, so it must be an open"))
    check_kept("proxy", [source.proxy])
    check_steps(source.steps_before)
    check_kept("crawl_url", [source.crawl_url])
    check_kept("post_body", [source.post_body])
    check_steps(source.steps_after)
    check_kept("next_page_url", [source.next_page_url])
    check_kept("headers", [*source.headers.values()])


def host_in(crawl_url: object) -> str:
    """The host that a rule will have, or "" if its address can't be used."""
    url = _sample_of(crawl_url.strip()) if isinstance(crawl_url, str) else None
    return url.hostname if url else ""


@lru_cache(maxsize=256)
def _sample_of(template: str) -> URL | None:
    """None if it is no http(s) address, or if a value has a say in its host."""
    try:
        url = URL(sample(template))
        if has_values(template) and URL(sample(template, "2")).host != url.host:
            return None
    except ValueError:
        return None
    return url if url.protocol in ("http:", "https:") else None


def _login_header(url: URL) -> dict[str, str]:
    """A login in an address is sent as a header, so that links never inherit it."""
    if not url.username and not url.password:
        return {}
    login = unquote_to_bytes(f"{url.username}:{url.password}")
    return {"Authorization": basic_login(login)}


def _next_page_url(text: str) -> str:
    if not join("http://example.org/", sample(text)):
        raise ValueError(_NO_ADDRESS)
    return text


def _page_url(text: str) -> str:
    if not _sample_of(text):
        raise ValueError(_NO_ADDRESS)
    return text


def _encoding(label: str) -> str:
    if resolve_encoding(label) in (None, "replacement") or not re.fullmatch(r"[\w-]+", label):
        raise ValueError(Phrase("'{0}' is not a label that browsers know, such as utf-8 or gbk", one_line(label, 60)))
    return label


def _headers(text: str) -> dict[str, str]:
    """Errors never quote a value: it may be a token."""
    try:
        headers = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(Phrase("it is not JSON ({0})", error)) from None
    if not isinstance(headers, dict):
        raise ValueError(Phrase('it must be a JSON object, such as {"Referer": "https://example.org/"}'))
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name):
            raise ValueError(Phrase("a name holds a space, a colon or another character that no header name may have"))
        if not isinstance(value, str | int) or not str(value).replace("\t", "").isprintable():
            raise ValueError(Phrase("the value of {0} must be text on one line", name))
    return {name.title(): str(value) for name, value in headers.items() if name.lower() != "content-length"}


def _proxy(text: str) -> str:
    """One that holds a secret stays a template."""
    if not has_values(text):
        return checked_proxy(text)
    if not is_one_value(text):
        checked_proxy(sample(text))
    return text


def checked_proxy(text: str) -> str:
    """A proxy's address in full. Raises ValueError."""
    try:
        url = URL(text if "://" in text else f"http://{text}")
        unquote(url.username + url.password).encode("latin-1")
    except ValueError:
        url = None
    if not url or url.protocol not in ("http:", "https:"):
        raise ValueError(Phrase("it must be the address of an HTTP proxy, such as http://proxy.example.org:3128"))
    return url.href
