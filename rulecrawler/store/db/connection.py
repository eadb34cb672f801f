"""Connections, transactions and batches, and the SQL that differs between Postgres and SQLite."""

import datetime as dt
import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import sqlalchemy as sa

from rulecrawler.core.errors import RulecrawlerError, our_fault
from rulecrawler.core.text.display import one_line

_NO_ACCESS = ("SQLITE_READONLY", "SQLITE_CANTOPEN")
LOCK_WAIT = 30  # seconds that a write waits for another client
# A client that is cut off gives up after a minute, before the server frees its locks: see `Locks`.
_POSTGRES_OPTIONS = {
    "application_name": "rulecrawler",
    "connect_timeout": 10,
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "tcp_user_timeout": 60_000,
}
_REFUSAL_CODES = ("40", "54", "P0")  # Postgres's, for a deadlock, a limit and a user's trigger
_OLDEST_SQLITE = (3, 35)  # it brought RETURNING
_text = lru_cache(maxsize=512)(sa.text)
T = TypeVar("T")

_TRIES_ALONE = 2  # a deadlock with another client passes


class SqliteFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def is_unlockable(self) -> bool:
        """Whether it can only be read without locks: they live in files beside it, which we can't create.

        While another program has the database open those files are there, and serve us too.
        """
        real = self._real_path
        return not os.access(real.parent, os.W_OK) and not os.access(f"{real}-wal", os.F_OK)

    def state(self) -> tuple[int, int] | None:
        """Changes when the file is written, which a reader without locks must notice."""
        try:
            facts = self.path.stat()
        except OSError:
            return None
        return facts.st_mtime_ns, facts.st_size

    def connect(self, lock_wait: float) -> sqlite3.Connection:
        address = self.path.as_uri() + ("?mode=ro&immutable=1" if self.is_unlockable else "")
        connection = sqlite3.connect(
            address, timeout=lock_wait, isolation_level=None, check_same_thread=False, uri=True
        )
        connection.text_factory = lambda data: data.decode(errors="replace")  # one badly pasted rule stops no other
        return connection

    def obstacle(self, error: BaseException) -> str | None:
        """What is wrong with the folder, if that is behind the error. SQLite's own words blame the file."""
        folder = self._real_path.parent
        if not getattr(error, "sqlite_errorname", "").startswith(_NO_ACCESS) or os.access(folder, os.W_OK):
            return None
        return f"its folder {folder} {'may not be written' if os.access(folder, os.F_OK) else 'does not exist'}"

    @property
    def _real_path(self) -> Path:
        return Path(os.path.realpath(self.path))


class DatabaseError(RulecrawlerError):
    """The database can't be reached or used."""


class DataError(DatabaseError):
    """It refused this transaction, but may well take another."""


def database_url(given: str | None = None) -> sa.URL:
    text = (given or os.environ.get("DATABASE_URL") or "").strip()
    if not text:
        here = Path.cwd()
        folder = next((f for f in (here, *here.parents) if (f / "scrapy.cfg").exists()), here)
        return sa.URL.create("sqlite", database=str(folder / "rulecrawler.db"))
    advice = "write postgresql://USER:PASSWORD@HOST/NAME, with @ in a password as %40, or sqlite:///PATH"
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        raise DatabaseError(f"the database URL can't be read: {advice}") from None
    has_stray_at = "@" in f"{url.host}{url.database}"  # from a password that was not escaped
    if url.drivername in ("postgres", "postgresql", "postgresql+psycopg2") and not has_stray_at:
        return url.set(drivername="postgresql+psycopg2")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(drivername="sqlite", database=str(Path(str(url.database)).expanduser().absolute()))
    raise DatabaseError(f"the database URL names no Postgres database and no SQLite file: {advice}")


class Database:
    """Use `migrate.open_database`, which also checks the version."""

    def __init__(self, url: str | None = None) -> None:
        self.url = database_url(url)
        self.is_postgres = self.url.get_backend_name() == "postgresql"
        self.file = None if self.is_postgres else SqliteFile(Path(str(self.url.database)))
        if self.file:
            self.name = str(self.file.path)
            self.engine = _sqlite_engine(self.url, self.file)
        else:
            self.name = f"{self.url.database} on {self.url.host or 'this machine'}"
            self.engine = _postgres_engine(self.url)

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.engine.dispose()

    def connect(self) -> "Session":
        """A connection of one's own, for as long as one likes. Close it."""
        with self.explaining():
            return Session(self, self.engine.connect())

    @contextmanager
    def reading(self) -> Iterator["Session"]:
        with self.connect() as session, session.transaction(writes=False):
            yield session

    @contextmanager
    def writing(self) -> Iterator["Session"]:
        with self.connect() as session, session.transaction():
            yield session

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turns the drivers' errors into one line with no password, and no values of the statement."""
        try:
            yield
        except sa.exc.SQLAlchemyError as error:
            cause = getattr(error, "orig", None) or error
            kind = DataError if _is_refusal(error, cause) else DatabaseError
            raise kind(f"database {self.name}: {self.cause(cause)}") from None

    def cause(self, error: BaseException) -> str:
        """A driver's error on one line, without the password."""
        if self.file and (obstacle := self.file.obstacle(error)):
            return one_line(obstacle)
        text = (str(error).strip() or type(error).__name__).splitlines()[0]
        for password in filter(None, (self.url.password, self.url.query.get("password"))):
            text = text.replace(str(password), "***").replace(quote(str(password), safe=""), "***")
        return one_line(text)


class Session:
    """One connection. Statements are plain SQL with `:name` parameters, and run inside `transaction`."""

    shows_details = "TRUE"  # SQL: the reader may see the article, fields and files of the item `t`

    def __init__(self, database: Database, connection: sa.Connection) -> None:
        self.database, self.connection, self.is_postgres = database, connection, database.is_postgres
        file = database.file
        self._unlocked_state = file.state() if file and file.is_unlockable else None

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()

    @contextmanager
    def transaction(self, writes: bool = True) -> Iterator["Session"]:
        with self.database.explaining(), self.connection.begin():
            if not self.is_postgres:
                # A writer takes its lock at once: SQLite doesn't wait for one that is asked for in mid-transaction.
                self.connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield self
        file = self.database.file
        if file and self._unlocked_state and self._unlocked_state != file.state():
            raise DatabaseError(f"database {self.database.name} changed while it was read; try again")

    def run(self, statement: str, /, **values: Any) -> sa.CursorResult[*tuple[Any, ...]]:
        return self.connection.execute(_text(statement), values)

    def value(self, statement: str, /, **values: Any) -> Any:
        return self.run(statement, **values).scalar()

    def dicts(self, statement: str, /, **values: Any) -> list[dict[str, Any]]:
        result = self.run(statement, **values)
        names = list(result.keys())
        return [dict(zip(names, row, strict=True)) for row in result]

    def batch(self, columns: str) -> str:
        """SQL for a table of these columns (`id bigint, title text`) and `n`, read from `:batch`; see `packed`.

        One JSON parameter carries any number of rows in one statement, during which the GIL is free.
        """
        return _batch_table(columns, self.is_postgres)

    def join_item(self, condition: str) -> str:
        """SQL that joins each row of a batch with the one item `t` that meets the condition, by an index.

        With a plain join, Postgres would read a table of up to 50,000 items whole for each batch.
        """
        if self.is_postgres:
            return f"CROSS JOIN LATERAL (SELECT * FROM title_and_url t WHERE {condition} LIMIT 1) t"
        return f"CROSS JOIN title_and_url t ON {condition}"

    def bulk(self, columns: str, source: str, /, **values: Any) -> Sequence[Sequence[Any]]:
        """`SELECT columns source`, in no order. sqlite3 would fight for the GIL at every row, so it gets one."""
        if self.is_postgres:
            return self.run(f"SELECT {columns} {source}", **values).all()
        return json.loads(self.value(f"SELECT json_group_array(json_array({columns})) {source}", **values))


def packed(rows: Iterable[Sequence[Any]]) -> str:
    return json.dumps(list(rows), ensure_ascii=False, separators=(",", ":"), default=stamp)


def stamp(value: dt.date) -> str:
    """A date or time as both databases read it, and as SQLite sorts it."""
    if isinstance(value, dt.datetime):
        return value.astimezone(dt.UTC).isoformat(" ", "microseconds")[:-6]
    return value.isoformat()


def as_time(value: Any) -> dt.datetime | None:
    """A column's time in UTC; SQLite gives text."""
    moment = dt.datetime.fromisoformat(value) if isinstance(value, str) else value
    return moment and (moment.astimezone(dt.UTC) if moment.tzinfo else moment.replace(tzinfo=dt.UTC))


def as_time_or_none(value: Any) -> dt.datetime | None:
    """For a column in which SQLite lets a user store anything. A time at the calendar's edge has no other zone."""
    try:
        moment = as_time(value or None)
    except (ValueError, OverflowError):
        return None
    return moment if moment and dt.MINYEAR < moment.year < dt.MAXYEAR else None


def as_date(value: Any) -> dt.date | None:
    """A column's date; SQLite gives text, and whatever else a user put there counts as no date."""
    try:
        return value if isinstance(value, dt.date) else dt.date.fromisoformat(value[:10])
    except (TypeError, ValueError):
        return None


@lru_cache
def _batch_table(columns: str, is_postgres: bool) -> str:
    pairs = list(enumerate(column.split() for column in columns.split(",")))
    if is_postgres:
        read = ", ".join(f"CAST(e ->> {i} AS {kind}) AS {name}" for i, (name, kind) in pairs)
        return f"(SELECT {read}, o - 1 AS n FROM jsonb_array_elements(CAST(:batch AS jsonb)) WITH ORDINALITY j (e, o))"
    read = ", ".join(f"json_extract(value, '$[{i}]') AS {name}" for i, (name, _) in pairs)
    return f"(SELECT {read}, key AS n FROM json_each(:batch))"


def postgres_options(url: sa.URL) -> dict[str, Any]:
    """Our settings for libpq, but for those that the URL gives."""
    return {name: value for name, value in _POSTGRES_OPTIONS.items() if name not in url.query}


def _is_refusal(error: sa.exc.SQLAlchemyError, cause: BaseException) -> bool:
    code = getattr(cause, "pgcode", None) or ""
    return isinstance(error, sa.exc.DataError | sa.exc.IntegrityError) or code.startswith(_REFUSAL_CODES)


def _postgres_engine(url: sa.URL) -> sa.Engine:
    options = postgres_options(url)
    engine = sa.create_engine(url, connect_args=options, hide_parameters=True, pool_pre_ping=True, max_overflow=20)
    sa.event.listen(engine, "connect", _prepare_postgres)
    return engine


def _prepare_postgres(connection: Any, _: object) -> None:
    connection.set_client_encoding("UTF8")
    with connection, connection.cursor() as cursor:
        cursor.execute(f"SET TIME ZONE 'UTC'; SET lock_timeout = '{LOCK_WAIT}s'; SET jit = off")


def _sqlite_engine(url: sa.URL, file: SqliteFile) -> sa.Engine:
    """It keeps no connection: an idle one would go on reading a file that has since been replaced."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        needed = ".".join(map(str, _OLDEST_SQLITE))
        raise DatabaseError(
            f"this Python has SQLite {sqlite3.sqlite_version}, and {needed} or later is needed; "
            "use a newer Python, or Postgres"
        )
    return sa.create_engine(url, creator=lambda: file.connect(LOCK_WAIT), poolclass=sa.NullPool, hide_parameters=True)


def commit_all(
    batch: Sequence[T], commit: Callable[[Sequence[T]], None], on_refusal: Callable[[T, RulecrawlerError], None]
) -> None:
    """`commit` stores some of the batch in one transaction. Raises DatabaseError if the database itself is lost."""
    if not _refusal(batch, commit):
        return
    for one in batch:
        for _ in range(_TRIES_ALONE):
            if not (refusal := _refusal([one], commit)):
                break
        if refusal:
            on_refusal(one, refusal)


def _refusal(some: Sequence[T], commit: Callable[[Sequence[T]], None]) -> RulecrawlerError | None:
    try:
        commit(some)
    except DataError as error:
        return error
    except DatabaseError:
        raise
    except Exception as error:
        return our_fault(error)
    return None
