"""One run of one rule as a site sees it: its cookies, its kept values and secrets, and the requests that it makes."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from scrapy import Request

from rulecrawler.core.errors import BadColumn, RunFailure, Status
from rulecrawler.core.secrets import secret
from rulecrawler.core.text.display import remember_secret, spellings_of
from rulecrawler.core.text.secrecy import MASK
from rulecrawler.core.urls.parts import for_url, host_of, origin_of, upgraded, without_login
from rulecrawler.fetch.cookies import CookieJar
from rulecrawler.rules.request.source import Source, checked_proxy
from rulecrawler.rules.request.templates import Values, body_type, filled
from rulecrawler.rules.secrets import secrecy_of

_PLAIN_URL = re.compile(r"[\w:/.=&-]+(?:\?[\w:/.=&-]+)?", re.A)


@dataclass
class FetchRequest:
    url: str
    body: str | bytes | None = None  # of a POST
    headers: Mapping[str, str] = field(default_factory=dict)  # conditions, such as If-None-Match
    meta: Mapping[str, Any] = field(default_factory=dict)  # for Scrapy's request
    is_robots: bool = False
    content_type: str | None = None  # of a form's body
    referrer: str | None = None  # the page that was clicked on
    is_login: bool = False  # it holds a step's secret or a password, so it is never sent twice


@dataclass
class FetchSession:
    """The requests of one run of one rule. They share cookies, as in a fresh browser window."""

    source: Source
    cookies: CookieJar = field(default_factory=CookieJar)
    asked: Counter[object] = field(default_factory=Counter, repr=False)  # how often, for the HTTP cache

    @cached_property
    def values(self) -> Values:
        """Raises BadColumn for a secret that is not set."""
        for spelling in self.source.secrets.recognisable:
            remember_secret(spelling)
        secrets = {}
        for column, kind, name in self.source.value_names:
            try:
                if kind == "secret":
                    secrets[name] = secret(name)
            except ValueError as error:
                raise BadColumn(column, error) from None
        return Values(secrets=secrets)

    @cached_property
    def proxy(self) -> str | None:
        """The rule's own. Raises BadColumn."""
        try:
            return self.source.proxy and checked_proxy(filled(self.source.proxy, self.values, for_url))
        except ValueError as error:
            raise BadColumn("proxy", error) from None

    def headers_for(self, url: str) -> dict[str, str]:
        """The rule's headers, if the address is on its own host, and on an origin that it names."""
        if host_of(url) != self.source.host or not self.source.is_own(url):
            return {}
        headers = dict(self.source.headers_with(self.values))
        for name, value in headers.items():
            if not value.replace("\t", "").isprintable():
                raise RunFailure(Status.FETCH_FAILED, f"the value for the header {name} is not text on one line")
        return headers

    def check_destination(self, url: str, body: str | bytes | None, headers: Iterable[str], is_login: bool) -> None:
        """Raises RunFailure if the request would take a secret to an origin that the rule doesn't name."""
        if self.source.is_own(url):
            return
        secrets, body = self.source.secrets, body.decode("latin-1") if isinstance(body, bytes) else body or ""
        named = [spelling for value in self.values.secrets.values() for spelling in spellings_of(value)]
        tells = any(spelling in text for text in (url, body, *headers) for spelling in (*named, *secrets.recognisable))
        is_own_body = body and self.source.post_body and secrecy_of("post_body", self.source.post_body)
        if is_login or tells or (is_own_body and any(value in body for value in secrets.values)):
            message = f"a secret would go to {origin_of(url)}, which the rule doesn't name, so it was not sent"
            raise RunFailure(Status.FETCH_FAILED, message)

    def unmasked(self, link: str) -> str:
        """A stored link as the site gave it, for fetching."""
        if MASK not in link or host_of(link) != self.source.host or not self.source.is_own(link):
            return link
        return self.source.secrets.unmasked_link(link, filled(self.source.crawl_url, self.values, for_url))

    def request(self, ask: FetchRequest, usual_headers: Mapping[str, str], meta: Mapping[str, Any]) -> Request:
        headers = {**usual_headers, **_where_from(ask)}
        if ask.body is not None:
            headers["Content-Type"] = body_type(ask.body)
        headers |= self.headers_for(ask.url)
        if ask.content_type and ask.body is not None:
            headers["Content-Type"] = ask.content_type
        pasted = headers.pop("Cookie", "").encode().decode("latin-1")
        cookies = pasted if self._is_other_service(ask.url) else self.cookies.header(ask.url, pasted)
        request = Request(
            without_login(ask.url),
            method="GET" if ask.body is None else "POST",
            headers={**headers, **ask.headers, **({"Cookie": cookies.encode("latin-1")} if cookies else {})},
            body=ask.body,
            meta={**meta, **self._terms(ask), **ask.meta, "verbatim_url": _PLAIN_URL.fullmatch(ask.url)},
            dont_filter=True,
        )
        del request.meta["verbatim_url"]  # it spared Scrapy's slow escaping, which a middleware's address still needs
        return request

    def _is_other_service(self, url: str) -> bool:
        """Cookies know no ports, so the jar would give a login's session to any server on the rule's host."""
        if host_of(url) != self.source.host or self.source.is_own(url):
            return False
        return upgraded(origin_of(url)) not in self.source.origins

    def _terms(self, ask: FetchRequest) -> dict[str, Any]:
        """What the download handler and the HTTP cache need to know."""
        terms: dict[str, Any] = {
            "verify_tls": self.source.verify_tls,
            "guarded": not self.source.is_own(ask.url),
        }
        if self.proxy:
            terms["proxy"] = self.proxy
        if ask.is_login or self.values.secrets:
            terms["is_confidential"] = True
        return terms

    def take_cookies(self, url: str, cookies: Iterable[str | bytes]) -> None:
        """Each is written as in a Set-Cookie header of a response from that address."""
        for cookie in cookies:
            self.cookies.take(url, (cookie.encode() if isinstance(cookie, str) else cookie).decode("latin-1"))


def _where_from(ask: FetchRequest) -> dict[str, str]:
    """The headers by which a browser tells where a click came from. Another site learns the origin alone."""
    if not ask.referrer or (ask.referrer.startswith("https:") and not ask.url.startswith("https:")):
        return {}
    origin = origin_of(ask.referrer)
    referrer = without_login(ask.referrer).partition("#")[0] if origin == origin_of(ask.url) else f"{origin}/"
    return {"Referer": referrer} if ask.body is None else {"Referer": referrer, "Origin": origin}
