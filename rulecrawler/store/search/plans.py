"""The SQL for a search, and the choice of the quickest plan.

SQLite's index gives its candidates in the website's order, so it is always used. Postgres's must fetch them all before
it can sort them. For a common word it is quicker there to scan the newest items, or those of a small range:
a section's, or those with a date or a field's value that the query asks for.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from rulecrawler.search.query import Match, Query
from rulecrawler.search.words import key_of_field
from rulecrawler.store.db.connection import Session
from rulecrawler.store.queries.keyset import Key, Start, keys
from rulecrawler.store.queries.scope import Scope
from rulecrawler.store.search.filters import Filter

_ALL_WORDS = "w.title || COALESCE(w.text, '')"
_ID_BITS = 2**40 - 1  # of a place
_LARGEST_SMALL_RANGE = 30_000  # items; up to here, listing a range's places beats looking each match up in it
_LARGEST_CHEAP_RANGE = 5000  # items; listing so many takes a millisecond or two
_MOST_COUNTED = 100_000  # of a range's items
_LEAST_STRETCH = 20_000  # items that are read in their order before the plan is chosen again
_TITLES_SAMPLED, _TEXTS_SAMPLED = 3000, 60
# What Postgres takes for one row, in microseconds. Only the ratios count.
_FETCH, _READ_TITLE, _READ_TEXT = 8.0, 0.7, 50.0


class Conditions:
    """`values` gathers the parameters of the pieces that have been asked for."""

    def __init__(self, query: Query, is_postgres: bool) -> None:
        self._query, self._is_postgres = query, is_postgres
        self.has_words = bool(query.exact.needs)
        self._names: dict[str, str] = {}
        self.values: dict[str, Any] = {}

    def any_match(self) -> str:
        if not self.has_words:
            return "TRUE"
        return f"({self.holds(Match.TEXT)} OR {self.holds(Match.NEAR_TEXT)})"

    def is_match(self, match: Match, from_index: bool) -> str:
        """The row is this kind of match and no better one. The cheap tests come first: exact ones, and titles."""
        order = sorted(
            (other for other in Match if other <= match), key=lambda other: (other.is_near, other.needs_text)
        )
        return " AND ".join(self.holds(one, from_index) if one == match else f"NOT {self.holds(one)}" for one in order)

    def holds(self, match: Match, from_index: bool = False) -> str:
        """The row has the words. Of a row `from_index`, only what the index leaves open is tested."""
        pattern = self._query.pattern(match)
        if not pattern.needs:
            return "FALSE"
        words = _ALL_WORDS if match.needs_text else "w.title"
        tests = [self._has_any(words, need) for need in (pattern.unsettled if from_index else pattern.needs)]
        return f"({' AND '.join(tests) or 'TRUE'})"

    def candidates(self, match: Match, fields: Iterable[str]) -> str:
        """A query for the `place` of each item that the index has under the keys of the words and of the fields."""
        keys = [*self._query.pattern(match).keys, *([key_of_field(name)] for name in fields)]
        if not self._is_postgres:
            wanted = " AND ".join("(" + " OR ".join(f'"{key}"' for key in any_of) + ")" for any_of in keys)
            table = "search_texts" if match.needs_text else "search_titles"
            return f"SELECT rowid AS place FROM {table}({self._parameter(wanted)})"
        words = f"string_to_array({'w.title || w.text' if match.needs_text else 'w.title'}, ' ')"
        tests = ["w.text IS NOT NULL"] if match.needs_text else []
        if required := [any_of[0] for any_of in keys if len(any_of) == 1]:
            tests.append(f"{words} @> {self._array(required)}")
        tests += [f"{words} && {self._array(any_of)}" for any_of in keys if len(any_of) > 1]
        return f"SELECT place FROM search_words w WHERE {' AND '.join(tests)} OFFSET 0"

    def _has_any(self, words: str, phrases: list[str]) -> str:
        """Postgres unpacks a text each time that it is named, so it gets one regex. `+` is the terms' only sign."""
        if self._is_postgres and len(phrases) > 1:
            regex = "|".join(phrases).replace("+", "[+]")
            return f"{words} ~ {self._parameter(regex)}"
        position = "strpos" if self._is_postgres else "instr"
        return "(" + " OR ".join(f"{position}({words}, {self._parameter(phrase)}) > 0" for phrase in phrases) + ")"

    def _array(self, keys: list[str]) -> str:
        """As a subquery, it hides from the planner what would tempt it away from the index."""
        return f"(SELECT string_to_array({self._parameter(' '.join(keys))}, ' '))"

    def _parameter(self, value: str) -> str:
        name = self._names.setdefault(value, f"p{len(self._names)}")
        self.values[name] = value
        return f":{name}"


class Range(NamedTuple):
    """Places among which all matches are."""

    places: str  # a query
    size: int  # at least
    is_the_scope: bool


def narrowest(session: Session, scope: Scope, query: Query) -> Range | None:
    """The scope's items, or those with a value that the query asks for, whichever are fewer. None if it is all."""
    others = Filter(session, query.filter)
    options = [*([] if scope.is_all else [(scope.places, True)]), *((places, False) for places in others.places)]
    count = f"SELECT count(*) FROM ({{}} LIMIT {_MOST_COUNTED}) p"
    ranges = (
        Range(places, session.value(count.format(places), **scope.values, **others.values), is_the_scope)
        for places, is_the_scope in options
    )
    return min(ranges, key=lambda one: one.size, default=None)


class SearchPlans:
    """`chunk` is the number of matches that the caller is likely to take."""

    def __init__(
        self, session: Session, scope: Scope, within: Range | None, query: Query, match: Match, chunk: int
    ) -> None:
        self._session, self._scope, self._match, self._chunk = session, scope, match, chunk
        self._size = within and within.size
        self._places = within.places if within and within.size <= _LARGEST_SMALL_RANGE else None
        self._in_scope = "TRUE" if self._places and within and within.is_the_scope else scope.holds_item
        self._conditions = Conditions(query, session.is_postgres)
        self._filter = Filter(session, query.filter)
        # The fields' keys narrow the index's answer about as well as a large range of their values would.
        self._is_range_needed = bool(
            within and (within.is_the_scope or not self._filter.fields or within.size <= _LARGEST_CHEAP_RANGE)
        )
        self._has_words = "w.text IS NOT NULL" if match.needs_text else "TRUE"

    def quickest(self, start: Start) -> Iterator[Key]:
        if not self._conditions.has_words:
            return self.by_filter(start)
        if not self._session.is_postgres or self._has_few_candidates() or not (share := self._share_of_newest(start)):
            return self.by_index(start)
        rows = self._rows_of("search_words_text_place" if self._match.needs_text else "search_words_place")
        index_cost = share * (min(rows, self._rows_of("search_values")) if self._filter.fields else rows) * _FETCH
        read_cost = _READ_TEXT if self._match.needs_text else _READ_TITLE
        to_read = self._chunk / share
        if self._size is not None and self._places:
            is_quicker = min(to_read, self._size) * (_FETCH + read_cost) < index_cost
            return self.by_range(start) if is_quicker else self.by_index(start)
        if self._size:  # the items outside the range are read too
            to_read *= max(1, rows / self._size)
        affordable = int(index_cost / read_cost)
        if to_read >= affordable:
            return self.by_index(start)
        return self.by_newest(start, min(affordable, max(_LEAST_STRETCH, int(4 * to_read))))

    def _has_few_candidates(self) -> bool:
        """Whether the fields' keys leave so few that a sample, which is slow but for exact titles, would not pay."""
        is_narrowed = self._match != Match.TITLE and bool(self._filter.fields)
        return is_narrowed and self._rows_of("search_values") <= _MOST_COUNTED

    def by_filter(self, start: Start) -> Iterator[Key]:
        """For a query with no word that the index could look up. The database chooses the way."""
        in_scope = f"t.place IN ({self._places}) AND {self._in_scope}" if self._places else self._in_scope
        statement = f"""SELECT t.place, t.id FROM shown_items t LEFT JOIN search_words w ON w.item_id = t.id
            WHERE t.indexed AND {start.beyond("t.place")} AND {in_scope} AND {self._filter.sql}
            ORDER BY t.place {start.order} LIMIT :limit"""
        return keys(self._session, statement, start, self._chunk, **self._scope.values, **self._filter.values)

    def by_index(self, start: Start) -> Iterator[Key]:
        if self._session.is_postgres:
            self._session.run("SET LOCAL work_mem = '64MB'")  # with less, the index's answer loses its precision
        # As `IS TRUE`, it stays a test against a set that is made once.
        in_range = f"(p.place IN ({self._places})) IS TRUE" if self._places and self._is_range_needed else "TRUE"
        return self._at_places(
            self._conditions.candidates(self._match, self._filter.fields), in_range, start, from_index=True
        )

    def by_range(self, start: Start) -> Iterator[Key]:
        assert self._places
        with_text = "p.place IN (SELECT place FROM search_words WHERE text IS NOT NULL)"  # few may have one
        return self._at_places(self._places, with_text if self._match.needs_text else "TRUE", start, from_index=False)

    def by_newest(self, start: Start, most: int) -> Iterator[Key]:
        """The word may be common only of late, so after `most` items the choice is made again."""
        newest = self._newest(start)
        edge = self._session.value(f"SELECT place {newest} LIMIT 1 OFFSET :most", start=start.place, most=most)
        up_to_edge = "TRUE" if edge is None else f"place {'<=' if start.upwards else '>='} :edge"
        source = f"(SELECT * {self._newest(start, up_to_edge)} OFFSET 0) w"
        yield from self._keys(source, "TRUE", "w.place", start, from_index=False, edge=edge)
        if edge is not None:
            yield from self.quickest(start.at(edge))

    def _newest(self, start: Start, condition: str = "TRUE") -> str:
        where = f"{self._has_words} AND {start.beyond('place')} AND {condition}"
        return f"FROM search_words w WHERE {where} ORDER BY place {start.order}"

    def _share_of_newest(self, start: Start) -> float:
        """How many of the next items, of any scope, have the words."""
        sampled = _TEXTS_SAMPLED if self._match.needs_text else _TITLES_SAMPLED
        statement = f"""SELECT count(*) FROM (SELECT * {self._newest(start)} LIMIT {sampled}) w
            WHERE {self._conditions.holds(self._match)}"""
        return self._session.value(statement, start=start.place, **self._conditions.values) / sampled

    def _rows_of(self, relation: str) -> float:
        """By Postgres's statistics."""
        return self._session.value(f"SELECT reltuples FROM pg_class WHERE oid = CAST('{relation}' AS regclass)")

    def _at_places(self, places: str, condition: str, start: Start, from_index: bool) -> Iterator[Key]:
        """The places are sorted first, so that only as many rows are read as it takes."""
        wanted = f"{start.beyond('p.place')} AND {condition}"
        if self._session.is_postgres:
            source = f"""(SELECT place FROM ({places}) p WHERE {wanted} ORDER BY place {start.order} OFFSET 0) p,
                LATERAL (SELECT * FROM search_words w WHERE w.place = p.place AND {self._has_words} OFFSET 0) w"""
            return self._keys(source, "TRUE", "p.place", start, from_index)
        same_item = f"w.item_id = p.place & {_ID_BITS} AND w.place + 0 = +p.place"
        source = f"({places}) p CROSS JOIN search_words w ON {same_item}"
        return self._keys(source, wanted, "p.place", start, from_index)

    def _keys(
        self, source: str, condition: str, place: str, start: Start, from_index: bool, **values: Any
    ) -> Iterator[Key]:
        """An item is looked up only once its words match."""
        in_scope = self._in_scope
        if self._match.needs_text:
            in_scope += f" AND {self._session.shows_details}"
        statement = f"""SELECT w.place, w.item_id FROM {source}
            WHERE {condition} AND CASE WHEN {self._conditions.is_match(self._match, from_index)}
                THEN (SELECT t.indexed AND {in_scope} AND {self._filter.sql}
                    FROM shown_items t WHERE t.id = w.item_id) END
            ORDER BY {place} {start.order} LIMIT :limit"""
        values |= self._conditions.values | self._scope.values | self._filter.values
        return keys(self._session, statement, start, self._chunk, **values)
