"""Related items as readers see them: reposts folded into one entry, and a group as a timeline."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from rulecrawler.search.query import Query
from rulecrawler.store.db.connection import Session
from rulecrawler.store.queries.entries import Entry, entries_by_id
from rulecrawler.store.queries.keyset import among, number_list
from rulecrawler.store.queries.scope import Scope
from rulecrawler.store.search.query import matching

_MOST_MEMBERS = 5000  # of all the groups of one chunk


def folded(
    session: Session, scope: Scope, query: Query | None, entries: Iterable[Entry], chunk: int
) -> Iterator[Entry]:
    """Of a notice's copies, the first that the view has stays, with all the others as its `reposts`."""
    entries = iter(entries)
    while some := list(islice(entries, chunk)):
        groups = members(session, (entry.group_id for entry in some if entry.is_repost))
        shown = _in_view(session, scope, query, [one.id for group in groups.values() for one in group])
        for entry in some:
            others = [one for one in groups.get(entry.group_id, ()) if one.id != entry.id] if entry.is_repost else []
            if not any(one.id < entry.id and one.id in shown for one in others):
                yield entry._replace(reposts=others) if others else entry


def members(session: Session, group_ids: Iterable[int | None]) -> dict[int | None, list[Entry]]:
    """Each group's items, in the order of their arrival."""
    groups: dict[int | None, list[Entry]] = defaultdict(list)
    if wanted := {group_id for group_id in group_ids if group_id}:
        statement = f"SELECT id FROM shown_items WHERE {among(session, 'group_id')} ORDER BY id LIMIT {_MOST_MEMBERS}"
        ids = session.run(statement, numbers=number_list(session, wanted)).scalars().all()
        for entry in entries_by_id(session, ids, with_text=False):
            groups[entry.group_id].append(entry)
    return groups


def chronological(entry: Entry) -> tuple[dt.date, int]:
    """The order of a group's items."""
    return entry.date or entry.first_seen.date(), entry.id


def _in_view(session: Session, scope: Scope, query: Query | None, ids: list[int]) -> set[int]:
    if not ids:
        return set()
    statement = f"SELECT id FROM shown_items t WHERE {among(session, 'id')} AND {scope.holds_item}"
    found = set(session.run(statement, numbers=number_list(session, ids), **scope.values).scalars())
    return matching(session, query, found) if query else found
