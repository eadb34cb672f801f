"""The one translation of a query's tree to SQL, and what parsing a query needs to know of the rules."""

import datetime as dt
import json
from collections import defaultdict
from collections.abc import Mapping, Set
from contextlib import suppress
from dataclasses import replace
from functools import cache
from math import isinf
from typing import Any

from rulecrawler.core.environment import default_zone
from rulecrawler.rules.field_types import TYPES
from rulecrawler.search.query import Query
from rulecrawler.search.syntax import AllOf, AnyOf, Between, Bound, Has, Named, Not, Term, Words, field_key
from rulecrawler.search.words import fold, terms
from rulecrawler.store.db.connection import Session
from rulecrawler.store.queries.scope import Scope, tagged_rules
from rulecrawler.store.queries.sections import all_sections

_LAST_DAY = dt.date.max.toordinal()


def parsed(session: Session, text: str) -> Query:
    """Raises QueryError."""
    return Query(text, cache(lambda: field_kinds(session)), dt.datetime.now(default_zone()).date())


def field_kinds(session: Session, scope: Scope | None = None) -> Mapping[str, Set[str]]:
    """The kinds of value that the rules' fields have, by the names that a query uses."""
    scope, kinds = scope or Scope(), defaultdict(set)
    statement = f"SELECT DISTINCT CAST(fields AS text) FROM rule_names WHERE fields <> '' AND id IN ({scope.rules})"
    for described in session.run(statement, **scope.values).scalars():
        with suppress(ValueError, AttributeError, KeyError, TypeError, RecursionError):  # a crawl reports a bad rule
            for name, keys in json.loads(described).items():
                kinds[field_key(name)].add(TYPES[(isinstance(keys, dict) and keys.get("type")) or "text"].kind)
    return kinds


class Filter:
    """SQL about an item `t` of `shown_items` and its terms `w`. `values` gathers its parameters.

    `of_fields` is the table of the fields' values. Nothing that the user typed is ever part of the SQL itself.
    """

    def __init__(self, session: Session, term: Term, of_fields: str = "shown_values") -> None:
        self._session, self._of_fields = session, of_fields
        self.values: dict[str, Any] = {}
        self.places: list[str] = []  # a query for each date or field's value that every match must have
        self.fields: list[str] = []  # in which every match has a value
        self.sql = self._sql(term, is_required=True)

    def _sql(self, term: Term, is_required: bool = False) -> str:
        match term:
            case AllOf(parts):
                return f"({' AND '.join(self._sql(part, is_required) for part in parts) or 'TRUE'})"
            case AnyOf(parts):
                return f"({' OR '.join(map(self._sql, parts))})"
            case Not(inner):
                return f"NOT {self._sql(inner)}"
            case Named():
                return self._named(term)
            case Words(within="title"):
                return self._has("w.title", term)
            case Words(within=""):
                texts = f"CASE WHEN {self._session.shows_details} THEN COALESCE(w.text, '') ELSE '' END"
                return self._has(f"w.title || {texts}", term)
            case Words():
                return self._of_field(term.within, self._has("v.words", term), is_required)
            case Has():
                return self._of_field(term.field, "TRUE", is_required)
            case Between(field=""):
                if is_required:  # a day more, since SQLite compares texts that may have a time
                    wider = replace(term, high=Bound(term.high.value + 1))
                    self.places.append(f"SELECT place FROM shown_items WHERE {self._between('delivery_date', wider)}")
                return f"COALESCE({self._between('date(t.delivery_date)', term)}, FALSE)"
        return self._of_field(term.field, f"v.kind = '{term.kind}' AND {self._between('v.amount', term)}", is_required)

    def _has(self, words: str, term: Words) -> str:
        return f"({'strpos' if self._session.is_postgres else 'instr'}({words}, {self._given(terms(term.phrase))}) > 0)"

    def _named(self, term: Named) -> str:
        if term.key == "is":
            return "(t.withdrawn_at IS NOT NULL)" if term.name == "withdrawn" else "t.amended"
        if term.key == "tag":
            scope = Scope(tags=(term.name,), tagged=tagged_rules(self._session, [term.name]))
        else:
            names = {one.app if term.key == "site" else one.area for one in all_sections(self._session)}
            if not (like := tuple(name for name in names if name and fold(name) == term.name)):
                return "FALSE"
            scope = Scope(apps=like) if term.key == "site" else Scope(areas=like)
        scope = scope._replace(prefix=f"f{len(self.values)}_")
        self.values |= scope.values
        return scope.holds_item

    def _between(self, column: str, term: Between) -> str:
        tests = []
        for (value, is_included), sign in ((term.low, ">"), (term.high, "<")):
            if not isinf(value):
                bound = value if term.field else str(dt.date.fromordinal(min(max(int(value), 1), _LAST_DAY)))
                tests.append(f"{column} {sign}{'=' * is_included} {self._given(bound)}")
        return " AND ".join(tests) or "TRUE"

    def _of_field(self, name: str, test: str, is_required: bool) -> str:
        source = f"FROM {self._of_fields} v WHERE v.name = {self._given(name)} AND {test}"
        if is_required:
            self.places.append(f"SELECT v.place {source}")
            self.fields.append(name)
        return f"EXISTS (SELECT 1 {source} AND v.item_id = t.id)"

    def _given(self, value: object) -> str:
        name = f"f{len(self.values)}"
        self.values[name] = value
        return f":{name}"
