"""A request that a page made, as text that a rule can hold: its values, and ways to change them."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, unquote_plus, urlsplit

from rulecrawler.core.page import Page
from rulecrawler.core.text.display import spellings_of

_DEPTH = 8


class Call(NamedTuple):
    url: str
    body: str | None  # of a POST
    headers: Mapping[str, str]

    def values(self) -> Iterator[tuple[str, str]]:
        """Each with its name. A part of the path has none, and of `Bearer ...` only the last word counts."""
        address = urlsplit(self.url)
        yield from (("", unquote(part)) for part in re.split(r"[/;=]", address.path))
        yield from _parameters(address.query)
        if (data := _json(self.body)) is not None:
            yield from ((path.rpartition(".")[2], value) for path, value in scalars(data))
        else:
            yield from _parameters(self.body or "")
        yield from ((name, value.rpartition(" ")[2]) for name, value in self.headers.items())

    def has(self, value: str) -> bool:
        return any(value == other for _, other in self.values())

    def with_text(self, old: str, new: str) -> "Call":
        headers = {name: value.replace(old, new) for name, value in self.headers.items()}
        return Call(self.url.replace(old, new), self.body and self.body.replace(old, new), headers)

    def with_placeholder(self, value: str, placeholder: str) -> "Call":
        call = self
        for spelling in sorted(spellings_of(value), key=len, reverse=True):
            call = call.with_text(spelling, placeholder)
        return call

    def without(self, value: str) -> "Call":
        """Without the parameters, members and headers that have this value. The path stays as it is."""
        path, _, query = self.url.partition("?")
        url = f"{path}?{_without_parameter(query, value)}".removesuffix("?")
        headers = {name: text for name, text in self.headers.items() if text.rpartition(" ")[2] != value}
        if self.body is None or not self.body.lstrip().startswith("{"):
            return Call(url, self.body and _without_parameter(self.body, value), headers)
        member = rf'"[^"]*"\s*:\s*"?{re.escape(json.dumps(value)[1:-1])}"?'
        return Call(url, re.sub(rf"{member}\s*,\s*|(?:,\s*)?{member}(?=\s*\}})", "", self.body), headers)


class Recorded(NamedTuple):
    """A request that the browser made, with its reply."""

    kind: str  # document, script, xhr or fetch
    call: Call
    reply: Page


def scalars(data: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """The texts and numbers in JSON, each with its JMESPath. Of an array, only the last member is looked into."""
    if path.count(".") > _DEPTH:
        return
    if isinstance(data, dict):
        for key, value in data.items():
            name = key if key.isascii() and key.isidentifier() else json.dumps(key, ensure_ascii=False)
            yield from scalars(value, f"{path}.{name}".lstrip("."))
    elif isinstance(data, list):
        yield from scalars(data[-1], f"{path}[-1]") if data else ()
    elif isinstance(data, str | int | float) and not isinstance(data, bool):
        yield path, str(data)


def paths_to(value: str, reply: Page) -> list[str]:
    """Where a reply in JSON has the value."""
    return [path for path, other in scalars(_json(reply.text)) if other == value]


def _json(text: str | None) -> Any:
    with suppress(ValueError, RecursionError):
        data = json.loads((text or "").replace("{page}", "0"))
        return data if isinstance(data, dict | list) else None
    return None


def _parameters(query: str) -> Iterator[tuple[str, str]]:
    """A bare value, as in `?1709596800`, has no name. JSON in a parameter is taken apart."""
    for name, value in parse_qsl(query, keep_blank_values=True):
        if (data := _json(value)) is not None:
            yield from ((path.rpartition(".")[2], inner) for path, inner in scalars(data))
        else:
            yield (name, value) if value else ("", name)


def _without_parameter(query: str, value: str) -> str:
    return "&".join(pair for pair in query.split("&") if unquote_plus(pair.split("=", 1)[-1]) != value)
