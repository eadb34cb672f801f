"""A view's items in the order of a field, with those that lack it last."""

from collections.abc import Iterator
from itertools import islice

from rulecrawler.core.environment import default_zone
from rulecrawler.rules.field_types import comparable
from rulecrawler.search.query import Query
from rulecrawler.search.syntax import QueryError, field_key
from rulecrawler.search.words import terms
from rulecrawler.store.db.connection import Session
from rulecrawler.store.queries.item_parts import fields_of
from rulecrawler.store.queries.keyset import TOP, Key, walk
from rulecrawler.store.queries.scope import Scope
from rulecrawler.store.search.filters import Filter, field_kinds
from rulecrawler.store.search.plans import Conditions
from rulecrawler.store.search.query import find

_FEW = 500  # items; so many are sorted here, and more by walking the field's index
_FIRST_CHUNK, _GROWTH = 56, 8  # the first is a little more than a page


def in_field_order(session: Session, scope: Scope, query: Query | None, sort: str) -> Iterator[Key]:
    """`sort` is a field's name, after `-` for the highest first. Each key's place counts down. Raises QueryError."""
    name, descends = field_key(sort.removeprefix("-")), sort.startswith("-")
    if not (kinds := field_kinds(session).get(name)):
        raise QueryError("sort", name)
    ids = _ids(session, scope, query, name, descends, by_amount="text" not in kinds)
    return (Key(TOP - position, item_id) for position, item_id in enumerate(ids, 1))


def _ids(
    session: Session, scope: Scope, query: Query | None, name: str, descends: bool, by_amount: bool
) -> Iterator[int]:
    found = find(session, scope, query.having(name), chunk=_FEW + 1) if query else walk(session, scope, chunk=_FEW + 1)
    first = list(islice(found, _FEW + 1))
    if len(first) <= _FEW:
        values = {}
        for item_id, fields in fields_of(session, first).items():
            for value in (value for own, value in fields.items() if value and field_key(own) == name):
                _, amount, words = comparable(value, default_zone())
                if amount is not None or not by_amount:
                    values[item_id] = (amount if by_amount else terms(words), item_id)
        ordered: Iterator[int] = iter(sorted(values, key=values.__getitem__, reverse=descends))
    else:
        ordered = _by_index(session, scope, query, name, descends, by_amount)
    taken = set()
    for item_id in ordered:
        taken.add(item_id)
        yield item_id
    every = find(session, scope, query) if query else walk(session, scope)
    yield from (key.id for key in every if key.id not in taken)


def _by_index(
    session: Session, scope: Scope, query: Query | None, name: str, descends: bool, by_amount: bool
) -> Iterator[int]:
    item, values = (
        f"(SELECT t.indexed AND {scope.holds_item} AND {{}} FROM shown_items t WHERE t.id = s.item_id)",
        scope.values,
    )
    wanted = item.format("TRUE")
    if query:  # an item is looked up only once its words match
        words, others = Conditions(query, session.is_postgres), Filter(session, query.filter)
        wanted = f"""(SELECT CASE WHEN {words.any_match()} THEN {item.format(others.sql)} END
            FROM search_words w WHERE w.item_id = s.item_id)"""
        values = values | words.values | others.values
    column = "s.amount" if by_amount else 's.words COLLATE "C"' if session.is_postgres else "s.words"
    order = "DESC" if descends else "ASC"
    statement = f"""SELECT s.item_id FROM shown_values s WHERE s.name = :sorted_by AND {column} IS NOT NULL AND {wanted}
        ORDER BY {column} {order}, s.item_id {order} LIMIT :limit OFFSET :done"""
    done, chunk = 0, _FIRST_CHUNK
    while True:
        ids = session.run(statement, sorted_by=name, limit=chunk, done=done, **values).scalars().all()
        yield from ids
        if len(ids) < chunk:
            return
        done, chunk = done + chunk, chunk * _GROWTH
