"""Reads and writes rules and their history."""

import datetime as dt
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rulecrawler.core.errors import GOOD, RulecrawlerError
from rulecrawler.core.text.display import one_line
from rulecrawler.rules.columns import COLUMNS, Kind
from rulecrawler.search.words import fold
from rulecrawler.store.db.connection import Session, as_date, as_time, packed
from rulecrawler.store.db.locks import ADDING, NAMESPACE

_OF_A_BOARD = ("crawl_url", "post_body", "item_selector", "item_regex", "area_begin")
_FLAGS = [name for name, column in COLUMNS.items() if column.kind == Kind.FLAG]
_LISTED = ", ".join(COLUMNS)
_LARGEST_ID = 2**63 - 1


def outlines(session: Session) -> list[tuple[int, str, Any, bool]]:
    """Every rule's id, app_name, crawl_url and whether it is enabled."""
    return [tuple(row) for row in session.run("SELECT id, app_name, crawl_url, enabled FROM rules ORDER BY id")]


def addresses_after(session: Session, rule_id: int) -> list[tuple[int, Any, Any]]:
    """The id, crawl_url and page_url of each later rule, oldest first."""
    statement = "SELECT id, crawl_url, page_url FROM rules WHERE id > :id ORDER BY id"
    return [tuple(row) for row in session.run(statement, id=rule_id)]


def wait_for_other_adders(session: Session) -> None:
    """Until the transaction ends. On SQLite, any writer does so."""
    if session.is_postgres:
        session.run("SELECT pg_advisory_xact_lock(:space, :key)", space=NAMESPACE, key=ADDING)


def rule_rows(session: Session, ids: list[int]) -> list[dict[str, Any]]:
    statement = (
        f"SELECT id, {_LISTED} FROM rules WHERE id IN (SELECT id FROM {session.batch('id bigint')} b) ORDER BY id"
    )
    return [
        _with_flags(row) for row in session.dicts(statement, batch=packed([i] for i in ids if abs(i) < _LARGEST_ID))
    ]


def rule_row(session: Session, rule_id: int) -> dict[str, Any]:
    if not (rows := rule_rows(session, [rule_id])):
        raise RulecrawlerError(f"there is no rule {rule_id}; see: rulecrawler status")
    return rows[0]


def insert_rule(session: Session, columns: Mapping[str, Any]) -> int:
    names = [name for name in ("id", *COLUMNS) if name in columns]
    statement = f"INSERT INTO rules ({', '.join(names)}) VALUES (:{', :'.join(names)}) RETURNING id"
    return session.value(statement, **{name: columns[name] for name in names})


def update_rule(session: Session, rule_id: int, columns: Mapping[str, Any]) -> bool:
    """Whether the rule still exists."""
    changes = {name: columns[name] for name in COLUMNS if name in columns}
    assignments = ", ".join(f"{name} = :{name}" for name in changes)
    return bool(session.run(f"UPDATE rules SET {assignments} WHERE id = :id", id=rule_id, **changes).rowcount)


def update_if_unchanged(session: Session, row: Mapping[str, Any], columns: Mapping[str, Any]) -> int | None:
    """The version that `row` has become in the rule's history; None if the rule is no longer as `row` has it."""
    if session.is_postgres:
        session.run("SELECT 1 FROM rules WHERE id = :id FOR UPDATE", id=row["id"])
    if rule_rows(session, [row["id"]]) != [row]:
        return None
    update_rule(session, row["id"], columns)
    return session.value("SELECT max(id) FROM rule_history WHERE rule_id = :id", id=row["id"])


def earlier_versions(session: Session, rule_id: int) -> list[dict[str, Any]]:
    """Oldest first."""
    statement = (
        f"SELECT id, rule_id, changed_at, operation, {_LISTED} FROM rule_history WHERE rule_id = :id ORDER BY id"
    )
    rows = session.dicts(statement, id=rule_id) if abs(rule_id) < _LARGEST_ID else []
    return [_with_flags(row) | {"changed_at": as_time(row["changed_at"])} for row in rows]


def restore(session: Session, rule_id: int, version: int) -> str | None:
    """A deleted rule comes back under its id, and with it its listings.

    If another rule has taken the version's slug, the rule keeps the one that it has; if another has taken its list,
    it comes back disabled. Returns a note that says so.
    """
    old = next((row for row in earlier_versions(session, rule_id) if row["id"] == version), None)
    if not old:
        raise RulecrawlerError(f"rule {rule_id} has no version {version}; see: rulecrawler history {rule_id}")
    note = None
    statement = "SELECT id FROM rules WHERE slug = :slug AND slug <> '' AND id <> :id"
    if holder := session.value(statement, slug=old["slug"], id=rule_id):
        note = f"The slug '{one_line(old.pop('slug'), 80)}' was not restored: rule {holder} has it now."
    if not update_rule(session, rule_id, old):
        same = " AND ".join(f"COALESCE({name}, '') = :{name}" for name in _OF_A_BOARD)
        names = {name: old[name] or "" for name in _OF_A_BOARD}
        if old["enabled"] and (twin := session.value(f"SELECT id FROM rules WHERE enabled AND {same}", **names)):
            old["enabled"] = False
            note = f"It came back disabled, since rule {twin} reads the same list now. {note or ''}".strip()
        insert_rule(session, old | {"id": rule_id})
    return note


def _with_flags(row: dict[str, Any]) -> dict[str, Any]:
    """The row with its flags as booleans, where SQLite gives 0 and 1."""
    for name in _FLAGS:
        if row[name] in (0, 1):
            row[name] = bool(row[name])
    return row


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


def hidden_items(session: Session, words: list[str], skip: int, most: int) -> list[StoredItem]:
    """Those with all the words in their titles. The last to arrive come first."""
    hidden = _items(session, "title_and_url WHERE hidden ORDER BY id DESC")
    return [item for item in hidden if all(fold(word) in fold(item.title) for word in words)][skip : skip + most]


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
