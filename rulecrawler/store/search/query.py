"""Search. The kinds of `Match` come one after another, each in the website's order.

The index only narrows the candidates. What matches is decided by the same terms on both databases, and items that
the index doesn't have yet are read and matched here, which needs no right to write.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from rulecrawler.core.item import Change
from rulecrawler.core.text.amounts import Amount
from rulecrawler.search.query import Match, Query
from rulecrawler.search.syntax import AllOf
from rulecrawler.search.words import terms
from rulecrawler.store.db.connection import Session, packed
from rulecrawler.store.queries.item_parts import Searchable, history, searchables
from rulecrawler.store.queries.keyset import (
    FIRST_CHUNK,
    FROM_THE_TOP,
    TOP,
    Key,
    Start,
    among,
    keys,
    merged,
    number_list,
)
from rulecrawler.store.queries.scope import Scope
from rulecrawler.store.search.filters import Filter
from rulecrawler.store.search.index import VALUE_COLUMNS, value_rows
from rulecrawler.store.search.plans import Conditions, SearchPlans, narrowest

STEP = 2**63  # each kind of match ranks so much below the one before, so that one number pages through them all
LOWEST_RANK = -max(Match) * STEP
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_CHUNK = 2500
_UNINDEXED_CHUNK = 200


def find(
    session: Session, scope: Scope, query: Query, start: Start = FROM_THE_TOP, chunk: int = FIRST_CHUNK
) -> Iterator[Key]:
    """Every kind of match. A key's place is its rank among them all."""
    search = Search(session, scope, query, chunk)
    for match in sorted(Match, reverse=start.upwards):
        place = start.place + match * STEP
        is_passed = place >= TOP if start.upwards else place <= 0
        if not is_passed:
            found = search.matches(match, start.at(min(max(place, -1), TOP)))
            yield from (Key(key.place - match * STEP, key.id) for key in found)


def kind_of_match(rank: int) -> Match:
    return Match(-(rank // STEP))


def matching(session: Session, query: Query, item_ids: Iterable[int]) -> set[int]:
    """Those of the items that a search would list, whether they are indexed or not."""
    found: set[int] = set()
    conditions, ids = Conditions(query, session.is_postgres), iter(item_ids)
    others = Filter(session, query.filter)
    words_match = f"(SELECT {conditions.any_match()} AND {others.sql} FROM search_words w WHERE w.item_id = t.id)"
    is_indexed = f"indexed AND {session.shows_details}"
    while chunk := list(islice(ids, _CHUNK)):
        rows = session.run(
            f"SELECT id, {is_indexed}, {is_indexed} AND {words_match} FROM shown_items t WHERE {among(session, 'id')}",
            numbers=number_list(session, chunk),
            **conditions.values,
            **others.values,
        ).all()
        found.update(item_id for item_id, _, matches in rows if matches)
        found.update(_read_and_match(session, query, [item_id for item_id, indexed, _ in rows if not indexed]))
    return found


def matched_earlier(session: Session, query: Query, change: Change) -> bool:
    """Whether the item matched just before the change, or at any time since."""
    for item in searchables(session, [change.item_id]):
        title, texts, fields = item.title, Counter(item.texts), dict(item.fields)
        for _, together in groupby(history(session, item.id), lambda past: past.changed_at):
            undone = [past[1:] for past in together]
            for _kind, field, old, new in undone:
                if field == "title":
                    title = old or ""
                elif field in fields:
                    is_number = isinstance(fields[field], Amount | None) and _NUMBER.fullmatch(old or "")
                    fields[field] = Amount(old) if is_number else old
                elif field != "delivery_date":
                    texts += Counter([old or ""])
                    texts -= Counter([new or ""])
            if matches_of(session, query, [item._replace(title=title, texts=list(texts), fields=fields)]):
                return True
            if change[2:] in undone:
                break
    return False


def unindexed(session: Session, most: int) -> int:
    """How many items wait for the index, counting no further than `most`."""
    return session.value("SELECT count(*) FROM (SELECT 1 FROM shown_items WHERE NOT indexed LIMIT :most) t", most=most)


def _read_and_match(session: Session, query: Query, ids: list[int]) -> dict[int, Match]:
    found: dict[int, Match] = {}
    for first in range(0, len(ids), _UNINDEXED_CHUNK):
        found |= matches_of(session, query, list(searchables(session, ids[first : first + _UNINDEXED_CHUNK])))
    return found


def matches_of(session: Session, query: Query, items: list[Searchable]) -> dict[int, Match]:
    """For items that the index doesn't have like this. The filter gets their terms and values in place of its own."""
    words = {item.id: (terms(item.title), "".join(map(terms, item.all_texts))) for item in items}
    found = {item_id: match for item_id, own in words.items() if (match := query.match(*own)) is not None}
    if not found or query.filter == AllOf(()):
        return found
    others = Filter(session, query.filter, session.batch(VALUE_COLUMNS).replace(":batch", ":of_fields"))
    passed = session.run(
        f"""SELECT t.id FROM {session.batch("id bigint, title text, text text")} w CROSS JOIN shown_items t
            WHERE t.id = w.id AND {others.sql}""",
        batch=packed((item_id, *words[item_id]) for item_id in found),
        of_fields=packed(value_rows(items)),
        **others.values,
    )
    return {item_id: found[item_id] for item_id in passed.scalars()}


class Search:
    """One query in one scope. `chunk` is the number of matches that the caller is likely to take."""

    def __init__(self, session: Session, scope: Scope, query: Query, chunk: int = FIRST_CHUNK) -> None:
        self._session, self._scope, self._query, self._chunk = session, scope, query, chunk
        self._within = narrowest(session, scope, query)

    def matches(self, match: Match, start: Start = FROM_THE_TOP) -> Iterator[Key]:
        """Those of one kind, with their own places."""
        if not self._query.pattern(match).needs and (match != Match.TITLE or self._query.is_empty):
            return iter(())
        ways = SearchPlans(self._session, self._scope, self._within, self._query, match, self._chunk)
        return merged([ways.quickest(start), self._unindexed(match, start)], start)

    def _unindexed(self, match: Match, start: Start) -> Iterator[Key]:
        statement = f"""SELECT place, id FROM shown_items t
            WHERE NOT indexed AND {start.beyond("place")} AND {self._scope.holds_item}
            ORDER BY place {start.order} LIMIT :limit"""
        waiting = keys(self._session, statement, start, _UNINDEXED_CHUNK, **self._scope.values)
        while chunk := list(islice(waiting, _UNINDEXED_CHUNK)):
            found = _read_and_match(self._session, self._query, [key.id for key in chunk])
            yield from (key for key in chunk if found.get(key.id) == match)
