"""Reads a request: which items it asks for, and in which language. Writes the addresses that ask for others."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import quote, urlencode

from flask import abort, current_app, request

from rulecrawler.core.safe import printable
from rulecrawler.search.query import MOST_CHARACTERS, Query
from rulecrawler.store.browsing import Scope
from rulecrawler.store.database import Session
from rulecrawler.store.entries import snapshot
from rulecrawler.store.sections import check_section
from rulecrawler.web.reader.languages import CHINESE, ENGLISH, Language

_STATEMENT_SECONDS = 20


class View(NamedTuple):
    """What a list or a feed shows. The fields are the parameters' names; "" is no filter."""

    app: str = ""
    area: str = ""
    q: str = ""

    @property
    def scope(self) -> Scope:
        return Scope(self.app, self.area)

    @property
    def query(self) -> Query | None:
        return Query(self.q) if self.q else None

    @property
    def name(self) -> str:
        """Empty for the front page."""
        section = " / ".join(filter(None, (self.app, self.area)))
        return printable(" · ".join(filter(None, (self.q and f"“{self.q}”", section))))


@contextmanager
def asked() -> Iterator[tuple[Session, View]]:
    words = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", "\ufffd", word) for word in request.args.get("q", "").split())
    view = View(request.args.get("app", ""), request.args.get("area", ""), words[:MOST_CHARACTERS])
    with snapshot(current_app.config["DATABASE"], _STATEMENT_SECONDS) as session:
        check_section(session, view.app, view.area)
        yield session, view


def number(name: str) -> int | None:
    if not (text := request.args.get(name, "")):
        return None
    if not re.fullmatch(r"-?[0-9]{1,19}", text) or not -(2**63) <= int(text) < 2**63:
        abort(400, name)
    return int(text)


def language() -> Language:
    for tag, quality in request.accept_languages:
        if quality and (known := {"en": ENGLISH, "zh": CHINESE}.get(re.split("[-_]", tag.lower())[0])):
            return known
    return ENGLISH


def address(path: str, view: View | None = None, whole: bool = False, **parameters: object) -> str:
    """Of a route, under the path prefix; `whole` adds scheme and host."""
    given = {name: value for name, value in ((view._asdict() if view else {}) | parameters).items() if value}
    root = f"{request.scheme}://{request.host}" if whole else ""
    return f"{root}{quote(request.root_path)}{path}{'?' if given else ''}{urlencode(given)}"


def language_code() -> str:
    """The request's language, as `en` or `zh`."""
    return language().tag[:2]
