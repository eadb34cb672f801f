"""Reads which items a request asks for, and builds the addresses of other views."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, quote_plus

from flask import abort, current_app, g, request
from werkzeug.datastructures import MultiDict

from rulecrawler.core.text.display import printable, shortened
from rulecrawler.search.query import Query
from rulecrawler.store.db.connection import Session
from rulecrawler.store.queries.entries import snapshot
from rulecrawler.store.queries.keyset import TOP
from rulecrawler.store.queries.scope import MOST_NAMES, Scope, has_rules, resolved
from rulecrawler.store.queries.sections import (
    Section,
    UnknownSection,
    few_sites,
    is_storable,
    renamings,
    section_of_rule,
)
from rulecrawler.store.rules import privacy
from rulecrawler.store.search.filters import parsed
from rulecrawler.web.site.i18n import language

_STATEMENT_SECONDS = 20
_FOR_OTHER_PROGRAMS = ("/feed", "/calendar")  # they have no cookie, so their addresses carry a token
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_encoded = lru_cache(maxsize=10_000)(quote_plus)
_OF_A_SCOPE = ("app", "area", "unnamed", "rule", "tag")
_LONGEST_NAME = 300
_LONGEST_KEPT = 200  # characters of a value in that cache


class View(NamedTuple):
    """What a list or a feed shows."""

    scope: Scope = Scope()
    q: str = ""
    sort: str = ""
    rule_names: tuple[str, ...] = ()  # these two are set by `checked`
    query: Query | None = None

    @property
    def parameters(self) -> dict[str, object]:
        """Those that ask for this view."""
        scope = self.scope
        areas = {"area": tuple(filter(None, scope.areas)), "unnamed": int("" in scope.areas)}
        given = {"app": scope.apps, **areas, "rule": scope.rule_ids, "tag": scope.tags, "q": self.q, "sort": self.sort}
        return {name: value for name, value in given.items() if value}

    @property
    def scope_name(self) -> str:
        scope = self.scope
        section = Section(", ".join(scope.apps), ", ".join(filter(None, scope.areas)))
        names = [*(self.rule_names or [section.name]), *(f"#{tag}" for tag in scope.tags)]
        return shortened(printable(", ".join(filter(None, names))), _LONGEST_NAME)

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
    return View(scope_of(request.args), words, printable(request.args.get("sort", "")))


def scope_of(parameters: MultiDict[str, str]) -> Scope:
    given = {name: tuple(dict.fromkeys(filter(None, parameters.getlist(name)))) for name in _OF_A_SCOPE}
    for name, values in given.items():
        if len(values) > MOST_NAMES:
            abort(400, name)
    unnamed = ("",) if any(_number("unnamed", text) for text in given["unnamed"]) and not given["area"] else ()
    rule_ids = tuple(filter(None, (_number("rule", text) for text in given["rule"])))
    return Scope(given["app"], given["area"] + unnamed, rule_ids, given["tag"])


def checked(session: Session, view: View) -> View:
    """With its query parsed. Raises UnknownSection and QueryError."""
    scope = resolved(session, view.scope)
    sections = {rule_id: section_of_rule(session, rule_id) for rule_id in scope.rule_ids}
    names = tuple(f"{section.name} (#{rule_id})" for rule_id, section in sections.items() if section)
    if sections and not names:
        raise UnknownSection(f"there is no rule {scope.rule_ids[0]}")
    return view._replace(scope=scope, rule_names=names, query=parsed(session, view.q) if view.q else None)


def number(name: str, least: int = -TOP) -> int | None:
    text = request.args.get(name, "")
    return _number(name, text, least) if text else None


def _number(name: str, text: str, least: int = -TOP) -> int:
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
    query = "&".join([f"{name}={_value(str(value))}" for name, value in pairs(given)])
    origin = f"{request.scheme}://{request.host}" if whole else ""
    return f"{origin}{quote(request.root_path)}{path}{'?' if query else ''}{query}"


def pairs(parameters: Mapping[str, object]) -> list[tuple[str, object]]:
    """A tuple of values repeats its name."""
    each = ((name, value if isinstance(value, tuple) else (value,)) for name, value in parameters.items())
    return [(name, value) for name, values in each for value in values if value]


def _value(text: str) -> str:
    """A page may have thousands of links, with the same names in them."""
    return _encoded(text) if len(text) <= _LONGEST_KEPT else quote_plus(text)


def successor(session: Session, scope: Scope) -> Scope | None:
    """What the scope is called now, if all of its rules were given other names."""
    if scope.is_all or scope.is_of_rules or not is_storable("".join(scope.apps + scope.areas)):
        return None
    asked = [Scope((app,), scope.areas) for app in scope.apps] if len(scope.apps) > 1 else []
    asked = asked or [Scope(scope.apps, (area,)) for area in scope.areas] or [scope]
    now = [one if has_rules(session, one) else _renamed(session, one) or one for one in asked]
    if now == asked:
        return None
    apps, areas = [app for one in now for app in one.apps], [area for one in now for area in one.areas]
    return Scope(tuple(dict.fromkeys(apps)), tuple(dict.fromkeys(areas)))


def _renamed(session: Session, scope: Scope) -> Scope | None:
    for old, new in renamings(session):
        if scope.covers(old):
            return Scope((new.app,) * bool(scope.apps or not new.area), (new.area,) * bool(scope.areas))
    return None
