"""What the console reads and writes beyond the rules themselves: versions, deletions, last runs and hidden items."""

import datetime as dt
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rulecrawler.core.errors import GOOD
from rulecrawler.store.db.connection import Session, as_date, as_time, packed


class DeletedRule(NamedTuple):
    rule_id: int
    app_name: str
    info_area: str | None


class LastRun(NamedTuple):
    started_at: dt.datetime | None
    status: str
    message: str | None
    items_new: int

    @property
    def is_good(self) -> bool:
        return self.status in GOOD


class StoredItem(NamedTuple):
    id: int
    app_name: str
    info_area: str | None
    title: str
    date: dt.date | None
    hidden: bool


def lock_rule(session: Session, rule_id: int) -> None:
    """Keeps other writers from the rule until the transaction ends. On SQLite, any writer does so."""
    if session.is_postgres:
        session.run("SELECT 1 FROM rules WHERE id = :id FOR UPDATE", id=rule_id)


def delete_rule(session: Session, rule_id: int) -> None:
    session.run("DELETE FROM rules WHERE id = :id", id=rule_id)


def rule_with_slug(session: Session, slug: str) -> int | None:
    return session.value("SELECT id FROM rules WHERE slug = :slug", slug=slug)


def deleted_rules(session: Session, most: int) -> list[DeletedRule]:
    """The last to be deleted come first."""
    rows = session.run(
        """SELECT rule_id, app_name, info_area FROM rule_history
            WHERE id IN (SELECT max(id) FROM rule_history GROUP BY rule_id) AND rule_id NOT IN (SELECT id FROM rules)
            ORDER BY id DESC LIMIT :most""",
        most=most,
    )
    return [DeletedRule(*row) for row in rows]


def last_run(session: Session, rule_id: int) -> LastRun | None:
    row = session.run(
        "SELECT started_at, status, message, items_new FROM crawl_runs WHERE rule_id = :id ORDER BY id DESC LIMIT 1",
        id=rule_id,
    ).first()
    return LastRun(as_time(row.started_at), row.status, row.message, row.items_new) if row else None


def items_by_id(session: Session, ids: Sequence[int]) -> list[StoredItem]:
    """In the order of the ids, hidden or not."""
    source = f"{session.batch('item_id bigint')} b CROSS JOIN title_and_url WHERE id = b.item_id ORDER BY b.n"
    return _items(session, source, batch=packed([item_id] for item_id in ids))


def hidden_items(session: Session, skip: int, most: int) -> list[StoredItem]:
    """The last to arrive come first."""
    return _items(session, "title_and_url WHERE hidden ORDER BY id DESC LIMIT :most OFFSET :skip", most=most, skip=skip)


def set_hidden(session: Session, item_id: int, hidden: bool) -> None:
    session.run("UPDATE title_and_url SET hidden = :hidden WHERE id = :id", id=item_id, hidden=hidden)


def statement_for(rule_id: int | None, columns: Mapping[str, Any]) -> str:
    """The INSERT, or with an id the UPDATE, that a person would write. It is for showing, and is never run."""
    if rule_id is None:
        values = ",\n".join(f"    {_literal(value)}" for value in columns.values())
        return f"INSERT INTO rules ({', '.join(columns)}) VALUES (\n{values}\n);"
    assignments = ",\n".join(f"    {name} = {_literal(value)}" for name, value in columns.items())
    return f"UPDATE rules SET\n{assignments}\nWHERE id = {rule_id};"


def _literal(value: Any) -> str:
    if value is None:
        return "NULL"
    return str(value).upper() if isinstance(value, int) else "'" + str(value).replace("'", "''") + "'"


def _items(session: Session, source: str, **values: Any) -> list[StoredItem]:
    rows = session.run(f"SELECT id, app_name, info_area, title, delivery_date, hidden FROM {source}", **values)
    return [
        StoredItem(id_, app, area, title, as_date(day), bool(hidden)) for id_, app, area, title, day, hidden in rows
    ]
