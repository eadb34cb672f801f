"""Copies one database into another, whichever kind each is."""

import datetime as dt
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

import sqlalchemy as sa

from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.store.db.connection import Database, Session, as_date, as_time, stamp
from rulecrawler.store.db.migrate import open_database
from rulecrawler.store.search.index import index_pending

# Parents first. A test holds that each table is either here or in MADE_ANEW.
TABLES = [
    "rules",
    "rule_history",
    "rule_logins",
    "repairs",
    "upkeep",
    "title_and_url",
    "item_aliases",
    "listings",
    "articles",
    "attachments",
    "item_changes",
    "crawl_runs",
    "rule_state",
    "host_waits",
    "expired_items",
    "subscriptions",
    "outbox",
    "console_users",
]
MADE_ANEW = (
    "rulecrawler_version",
    "site",
    "search_",
    "console_logins",
    "send_turns",
    "robots_files",
)  # how their names start; the target writes them itself
_CHUNK = 2000
_SQLITE = b"SQLite format 3\0"


def copy_all(source: Database, target: Database) -> dict[str, int]:
    """One snapshot of the source, in one transaction of the target. Returns the rows of each table."""
    if source.url == target.url:
        raise RulecrawlerError("the target is the database that is to be copied")
    with source.reading() as reader, target.writing() as writer:
        if source.is_postgres:
            reader.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        for table in TABLES:
            if writer.value(f"SELECT 1 FROM {table} LIMIT 1"):
                raise RulecrawlerError(f"database {target.name} is not empty: {table} has rows; nothing was copied")
        counts = {table: _copy_table(reader, writer, table) for table in TABLES}
        writer.run("UPDATE site SET uuid = :uuid", uuid=reader.value("SELECT uuid FROM site"))
        index_pending(writer)
        return counts


def back_up(source: Database, path: Path) -> dict[str, int]:
    """A copy in SQLite, which takes the place of an earlier one only when it is whole. Raises OSError."""
    path = path.resolve()
    if source.file and path == source.file.path.resolve():
        raise RulecrawlerError("the target is the database that is to be copied")
    if path.exists():
        with path.open("rb") as old:
            if old.read(len(_SQLITE)) not in (b"", _SQLITE):
                raise RulecrawlerError(f"{path} is no earlier backup, so it is left as it is")
    with TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
        (new := Path(folder, "backup.db")).touch(0o600)  # rules hold passwords
        with open_database(f"sqlite:///{quote(str(new))}") as target:
            counts = copy_all(source, target)
        for ending in ("-wal", "-shm"):  # of the earlier backup, which would corrupt this one
            Path(f"{path}{ending}").unlink(missing_ok=True)
        new.replace(path)
    return counts


def _copy_table(reader: Session, writer: Session, name: str) -> int:
    in_target = _column_kinds(writer, name)
    in_target.pop("indexed", None)  # the target's index is still empty
    kinds = {column: in_target[column] for column in _column_kinds(reader, name) if column in in_target}
    table = sa.table(name, *map(sa.column, kinds))
    converters = {column: _converter(kind) for column, kind in kinds.items()}
    select = table.select().execution_options(stream_results=True)
    count = 0
    for rows in reader.connection.execute(select).partitions(_CHUNK):
        chunk = [
            {column: None if v is None else converters[column](v) for column, v in zip(kinds, row, strict=True)}
            for row in rows
        ]
        writer.connection.execute(table.insert(), chunk)
        count += len(chunk)
    if "id" in kinds:
        _continue_ids(reader, writer, name)
    return count


def _column_kinds(session: Session, table: str) -> dict[str, Any]:
    columns = sa.inspect(session.connection).get_columns(table)
    return {column["name"]: column["type"] for column in columns if "computed" not in column}


def _converter(kind: Any) -> Callable[[Any], Any]:
    """SQLite gives numbers for booleans and text for times, and lets text hold NUL."""
    if isinstance(kind, sa.Boolean):
        return lambda value: bool(value) if value in (0, 1) else value
    if isinstance(kind, sa.DateTime | sa.Date):
        read: Callable[[Any], dt.date | None] = as_time if isinstance(kind, sa.DateTime) else as_date
        return lambda value: (moment := read(value)) and stamp(moment)
    return lambda value: value.replace("\0", "") if isinstance(value, str) else value


def _continue_ids(reader: Session, writer: Session, table: str) -> None:
    """From the source's counter, not its highest row, so that a deleted row's id is never used again."""
    if reader.is_postgres:
        last = reader.value(
            "SELECT pg_sequence_last_value(CAST(pg_get_serial_sequence(:t, 'id') AS regclass))", t=table
        )
    else:
        last = reader.value("SELECT seq FROM sqlite_sequence WHERE name = :t", t=table)
    if not (last := max(last or 0, reader.value(f"SELECT max(id) FROM {table}") or 0)):
        return
    if writer.is_postgres:
        writer.run("SELECT setval(pg_get_serial_sequence(:t, 'id'), :last)", t=table, last=last)
    else:
        writer.run("DELETE FROM sqlite_sequence WHERE name = :t", t=table)
        writer.run("INSERT INTO sqlite_sequence (name, seq) VALUES (:t, :last)", t=table, last=last)
