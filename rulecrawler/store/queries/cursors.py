"""Items and changes in the order of their ids, for programs that follow them. It works under the read-only role.

On Postgres a lower id may be committed after a higher one. So a writer says, by a lock that anyone can see, above which
id it is inserting, and a reader stops there. See the migration that adds those triggers.
"""

import datetime as dt
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from rulecrawler.search.query import Query
from rulecrawler.store.db.connection import Database, Session, as_time
from rulecrawler.store.queries.scope import Scope
from rulecrawler.store.search.query import matching

Followed = Literal["shown_items", "shown_changes"]

_LOCK_TAGS = {"shown_items": 0x7269, "shown_changes": 0x7263}  # the upper 16 bits of a writer's lock
_ID_BITS = 48
_CHUNK = 2000


class RecordedChange(NamedTuple):
    id: int
    item_id: int
    rule_id: int
    changed_at: dt.datetime | None
    kind: str
    field: str | None
    old_value: str | None
    new_value: str | None


def settled_up_to(database: Database, view: Followed) -> int:
    """The id up to which nothing more can arrive. Ask before taking the snapshot that is to be read."""
    with database.reading() as session:
        highest = session.value(f"SELECT max(id) FROM {view}") or 0
        if not session.is_postgres:
            return highest
        key = session.value(
            f"""SELECT min(key) FROM (
                    SELECT CAST(classid AS bigint) << 32 | CAST(objid AS bigint) AS key FROM pg_locks
                    WHERE locktype = 'advisory' AND objsubid = 1
                        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())) locks
                WHERE key >> {_ID_BITS} = :tag""",
            tag=_LOCK_TAGS[view],
        )
    return highest if key is None else min(highest, key % 2**_ID_BITS)


def item_ids(session: Session, scope: Scope, query: Query | None, after: int, up_to: int) -> Iterator[int]:
    source = f"t.id, t.id FROM shown_items t WHERE {scope.holds_item} AND t.id"
    return (row[0] for row in _following(session, source, scope, query, after, up_to))


def changes(session: Session, scope: Scope, query: Query | None, after: int, up_to: int) -> Iterator[RecordedChange]:
    source = f"""c.id, t.id, c.rule_id, c.changed_at, c.kind, c.field, c.old_value, c.new_value
        FROM shown_changes c JOIN shown_items t ON t.id = c.item_id WHERE {scope.holds_item} AND c.id"""
    for change_id, item_id, rule_id, at, *rest in _following(session, source, scope, query, after, up_to):
        yield RecordedChange(change_id, item_id, rule_id, as_time(at), *rest)


def _following(
    session: Session, source: str, scope: Scope, query: Query | None, after: int, up_to: int
) -> Iterator[tuple[Any, ...]]:
    """`source` selects an id and an item's id, and ends with the name of the first."""
    statement = f"SELECT {source} BETWEEN :first AND :last ORDER BY 1 LIMIT {_CHUNK}"
    while after < up_to and (rows := session.run(statement, first=after + 1, last=up_to, **scope.values).all()):
        ids = {row[1] for row in rows}
        wanted = matching(session, query, ids) if query else ids
        yield from (tuple(row) for row in rows if row[1] in wanted)
        after = rows[-1][0]
