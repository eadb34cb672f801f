"""Search. The kinds of `Match` come one after another, each in the website's order.

The index only narrows the candidates. What matches is decided by the same terms on both databases, and items that
the index doesn't have yet are read and matched here, which needs no right to write.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from rulecrawler.search.query import Match, Query
from rulecrawler.search.words import terms
from rulecrawler.store.browsing import (
    FIRST_CHUNK,
    FROM_THE_TOP,
    TOP,
    Key,
    Scope,
    Start,
    among,
    keys,
    merged,
    number_list,
    walk,
)
from rulecrawler.store.database import Session
from rulecrawler.store.item_parts import searchables
from rulecrawler.store.search_sql import Conditions

STEP = 2**63  # each kind of match ranks so much below the one before, so that one number pages through them all
LOWEST_RANK = -max(Match) * STEP
_CHUNK = 2500
_UNINDEXED_CHUNK = 200
# How many titles, and texts, are read one by one before the index is asked. A common word fills its pages from
# these; the index would first gather all its matches (Postgres), or those of other sections too.
_NEWEST_OF_ALL, _NEWEST_OF_A_SECTION = (30_000, 500), (10_000, 7500)
_RARE = 3000  # with fewer candidates than this in the whole index, asking it beats any reading


def find(
    session: Session, scope: Scope, query: Query, start: Start = FROM_THE_TOP, chunk: int = FIRST_CHUNK
) -> Iterator[Key]:
    """`chunk` is the number of matches that the caller is likely to take."""
    for match in sorted(Match, reverse=start.upwards):
        place = start.place + match * STEP
        is_passed = place >= TOP if start.upwards else place <= 0
        if not is_passed:
            found = Search(session, scope, query, match, chunk).matches(start.at(min(max(place, -1), TOP)))
            yield from (Key(key.place - match * STEP, key.id) for key in found)


def kind_of_match(rank: int) -> Match:
    return Match(-(rank // STEP))


def matching(session: Session, query: Query, item_ids: Iterable[int]) -> set[int]:
    """Those of the items that a search would list, whether they are indexed or not."""
    found: set[int] = set()
    conditions, ids = Conditions(query, session.is_postgres), iter(item_ids)
    words_match = f"(SELECT {conditions.any_match()} FROM search_words w WHERE w.item_id = t.id)"
    while chunk := list(islice(ids, _CHUNK)):
        rows = session.run(
            f"SELECT id, indexed, indexed AND {words_match} FROM shown_items t WHERE {among(session, 'id')}",
            numbers=number_list(session, chunk),
            **conditions.values,
        ).all()
        found.update(item_id for item_id, _, matches in rows if matches)
        found.update(_read_and_match(session, query, [item_id for item_id, indexed, _ in rows if not indexed]))
    return found


def unindexed(session: Session, most: int) -> int:
    """How many items wait for the index, counting no further than `most`."""
    return session.value("SELECT count(*) FROM (SELECT 1 FROM shown_items WHERE NOT indexed LIMIT :most) t", most=most)


def _read_and_match(session: Session, query: Query, ids: list[int]) -> dict[int, Match]:
    found = {}
    for first in range(0, len(ids), _UNINDEXED_CHUNK):
        for item in searchables(session, ids[first : first + _UNINDEXED_CHUNK]):
            if (match := query.match(terms(item.title), "".join(map(terms, item.texts)))) is not None:
                found[item.id] = match
    return found


class Search:
    """The search for one kind of match."""

    def __init__(self, session: Session, scope: Scope, query: Query, match: Match, chunk: int = FIRST_CHUNK) -> None:
        self._session, self._scope, self._query, self._match, self._chunk = session, scope, query, match, chunk
        self._conditions = Conditions(query, session.is_postgres)
        self._has_words = "w.text IS NOT NULL" if match.needs_text else "TRUE"

    def matches(self, start: Start = FROM_THE_TOP) -> Iterator[Key]:
        if not self._query.pattern(self._match).needs:
            return iter(())
        return merged([self._indexed(start), self._unindexed(start)], start)

    def _indexed(self, start: Start) -> Iterator[Key]:
        is_in_order = self._scope.is_all and not self._session.is_postgres  # as SQLite's index gives them
        if is_in_order or self._is_rare():
            return self._from_index(start)
        return self._newest_of_all(start) if self._scope.is_all else self._newest_of_a_section(start)

    def _is_rare(self) -> bool:
        if self._session.is_postgres:
            self._session.run("SET LOCAL work_mem = '64MB'")  # with less, the index's answer loses its precision
        candidates = f"SELECT 1 FROM {self._conditions.candidates(self._match)} LIMIT {_RARE}"
        return self._session.value(f"SELECT count(*) FROM ({candidates}) c", **self._conditions.values) < _RARE

    def _newest_of_all(self, start: Start) -> Iterator[Key]:
        source = f"FROM search_words w WHERE {self._has_words} AND {start.beyond('place')}"
        in_order = f"ORDER BY place {start.order}"
        skipped = _NEWEST_OF_ALL[self._match.needs_text]
        edge = self._session.value(f"SELECT place {source} {in_order} LIMIT 1 OFFSET {skipped}", start=start.place)
        up_to_edge = "TRUE" if edge is None else f"place {'<=' if start.upwards else '>='} :edge"
        newest = f"(SELECT * {source} AND {up_to_edge} {in_order} OFFSET 0) w"
        yield from self._keys(newest, "w.place", start, from_index=False, edge=edge)
        if edge is not None:
            yield from self._from_index(start.at(edge))

    def _newest_of_a_section(self, start: Start) -> Iterator[Key]:
        most = _NEWEST_OF_A_SECTION[self._match.needs_text]
        newest = walk(self._session, self._scope, start, most + 1)
        for _ in range(0, most, _CHUNK):
            chunk = list(islice(newest, _CHUNK))
            yield from self._among(chunk)
            if len(chunk) < _CHUNK:
                return
            start = start.at(chunk[-1].place)
        yield from self._from_index(start)

    def _among(self, candidates: list[Key]) -> list[Key]:
        # Postgres has an index of the places of those with a text, which spares it the others.
        by_place = self._session.is_postgres
        statement = f"""SELECT w.item_id FROM search_words w
            WHERE {among(self._session, "w.place" if by_place else "w.item_id")} AND {self._has_words}
                AND {self._test(from_index=False, in_scope="TRUE")}"""
        numbers = number_list(self._session, (key.place if by_place else key.id for key in candidates))
        ids = set(self._session.run(statement, numbers=numbers, **self._conditions.values).scalars())
        return [key for key in candidates if key.id in ids]

    def _from_index(self, start: Start) -> Iterator[Key]:
        source, place = self._conditions.candidates_in_order(self._match, start)
        return self._keys(source, place, start, from_index=True)

    def _keys(self, source: str, place: str, start: Start, from_index: bool, **values: Any) -> Iterator[Key]:
        statement = f"""SELECT w.place, w.item_id FROM {source} WHERE {self._test(from_index, self._scope.holds_item)}
            ORDER BY {place} {start.order} LIMIT :limit"""
        values |= self._conditions.values | self._scope._asdict()
        return keys(self._session, statement, start, self._chunk, **values)

    def _test(self, from_index: bool, in_scope: str) -> str:
        """SQL about the row `w` of `search_words`. The item is looked up only once its words match."""
        return f"""CASE WHEN {self._conditions.is_match(self._match, from_index)}
            THEN (SELECT t.indexed AND {in_scope} FROM shown_items t WHERE t.id = w.item_id) END"""

    def _unindexed(self, start: Start) -> Iterator[Key]:
        statement = f"""SELECT place, id FROM shown_items t
            WHERE NOT indexed AND {start.beyond("place")} AND {self._scope.holds_item}
            ORDER BY place {start.order} LIMIT :limit"""
        waiting = keys(self._session, statement, start, _UNINDEXED_CHUNK, **self._scope._asdict())
        while chunk := list(islice(waiting, _UNINDEXED_CHUNK)):
            found = _read_and_match(self._session, self._query, [key.id for key in chunk])
            yield from (key for key in chunk if found.get(key.id) == self._match)
