"""Reads which items a request asks for, and builds the addresses of other views."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, quote_plus

from flask import abort, current_app, g, request

from rulecrawler.core.text.display import printable
from rulecrawler.search.query import MOST_CHARACTERS, Query
from rulecrawler.store.db.connection import Session
from rulecrawler.store.queries.entries import snapshot
from rulecrawler.store.queries.keyset import TOP
from rulecrawler.store.queries.scope import Scope
from rulecrawler.store.queries.sections import (
    Section,
    UnknownSection,
    check_section,
    few_sites,
    is_storable,
    renamings,
    section_of_rule,
)
from rulecrawler.store.rules import privacy
from rulecrawler.web.site.i18n import language

_STATEMENT_SECONDS = 20
_FOR_OTHER_PROGRAMS = ("/feed", "/calendar")  # they have no cookie, so their addresses carry a token
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_encoded = lru_cache(maxsize=10_000)(quote_plus)
_LONGEST_KEPT = 200  # characters of a value in that cache


class View(NamedTuple):
    """What a list or a feed shows."""

    scope: Scope = Scope()
    q: str = ""
    rule_name: str = ""  # of the scope's rule, if it has one

    @property
    def query(self) -> Query | None:
        return Query(self.q) if self.q else None

    @property
    def parameters(self) -> dict[str, object]:
        """Those that ask for this view."""
        scope = self.scope
        given = {"app": scope.app, "area": scope.area, "unnamed": int(scope.unnamed), "rule": scope.rule, "q": self.q}
        return {name: value for name, value in given.items() if value}

    @property
    def scope_name(self) -> str:
        return printable(self.rule_name or Section(self.scope.app, self.scope.area).name)

    @property
    def name(self) -> str:
        """It is empty for the front page."""
        return " · ".join(filter(None, (self.q and f"“{self.q}”", self.scope_name)))


@contextmanager
def reading() -> Iterator[Session]:
    """The session for every read of the website and the API. A stranger's doesn't see the private boards."""
    with snapshot(current_app.config["DATABASE"], _STATEMENT_SECONDS) as session:
        yield session if "token" in g else privacy.for_the_public(session)


def has_hidden_boards() -> bool:
    """Whether the site looks empty only because all that it has is private."""
    with reading() as session:
        return isinstance(session, privacy.PublicSession) and few_sites(session, 1) == []


@contextmanager
def asked() -> Iterator[tuple[Session, View]]:
    """A session, and the view that the request asks for, which must exist."""
    view = requested_view()
    with reading() as session:
        yield session, checked(session, view)


def requested_view() -> View:
    words = _CONTROL.sub("\ufffd", " ".join(request.args.get("q", "").split()))
    area = request.args.get("area", "")
    is_unnamed = bool(number("unnamed")) and not area
    scope = Scope(request.args.get("app", ""), area, is_unnamed, number("rule") or 0)
    return View(scope, words[:MOST_CHARACTERS])


def checked(session: Session, view: View) -> View:
    check_section(session, view.scope.app, view.scope.area)
    if not view.scope.rule:
        return view
    if not (section := section_of_rule(session, view.scope.rule)):
        raise UnknownSection(f"there is no rule {view.scope.rule}")
    return view._replace(rule_name=f"{section.name} (#{view.scope.rule})")


def number(name: str, least: int = -TOP) -> int | None:
    if not (text := request.args.get(name, "")):
        return None
    if not re.fullmatch(r"-?[0-9]{1,20}", text) or not least <= int(text) <= TOP:
        abort(400, name)
    return int(text)


def language_code() -> str:
    """The request's language, as `en` or `zh`."""
    return language().code


def address(path: str, view: View | None = None, whole: bool = False, **parameters: object) -> str:
    """The address of a route, under the path prefix. `whole` adds scheme and host. Empty values are left out."""
    given = view.parameters | parameters if view else parameters
    if path.startswith(_FOR_OTHER_PROGRAMS) and "token" in g:
        given = given | {"token": g.token}
    query = "&".join([f"{name}={_value(str(value))}" for name, value in given.items() if value])
    origin = f"{request.scheme}://{request.host}" if whole else ""
    return f"{origin}{quote(request.root_path)}{path}{'?' if query else ''}{query}"


def _value(text: str) -> str:
    """A page may have thousands of links, with the same names in them."""
    return _encoded(text) if len(text) <= _LONGEST_KEPT else quote_plus(text)


def successor(session: Session, scope: Scope) -> Scope | None:
    """What the scope is called now, if all of its rules were given other names."""
    names = scope.app + scope.area
    if not names or scope.rule or not is_storable(names) or has_rules(session, scope):
        return None
    for old, new in renamings(session):
        if not scope.covers(old):
            continue
        if not scope.area and not scope.unnamed:
            return Scope(new.app)
        return Scope(new.app if scope.app or not new.area else "", new.area, unnamed=not new.area)
    return None
