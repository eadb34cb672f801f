"""Locks that end with their process: advisory locks on Postgres, byte locks on a file beside a SQLite database.

Hosts fall into fixed buckets, so overlapping runs, shards and workers all keep out of each other's way alike.
"""

import fcntl
import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from rulecrawler.store.db.connection import DatabaseError, Session, packed

NAMESPACE = 0x72756C65  # "rule"
BUCKETS = 256  # keys 0 to 255
MIGRATION = 256
ADDING = 257
FIRST_SUBSCRIPTION = 1000  # plus its id


def bucket_of(host: str) -> int:
    return zlib.crc32(host.encode()) % BUCKETS


def _refuse_shared_sessions(session: Session) -> None:
    """PgBouncer's transaction mode lends the server's session, with our locks in it, to the next client."""
    with session.transaction():
        ours = session.value("SELECT pg_backend_pid()")
    driver: Any = session.connection.connection.driver_connection
    if driver.get_backend_pid() == ours:  # no pooler is in between
        return
    with session.database.reading() as other:
        if other.value("SELECT pg_backend_pid()") == ours:
            raise DatabaseError(
                "the pooler shares sessions, so locks would not hold; set PgBouncer's pool_mode to session"
            )


class Locks:
    """On Postgres they belong to the session, so a run that has lost them can no longer write."""

    def __init__(self, session: Session) -> None:
        self._session, self._file = session, -1
        if session.is_postgres:
            _refuse_shared_sessions(session)
            # Or the server would take two hours to notice that a client's machine has gone.
            with session.transaction():
                session.run("SET tcp_keepalives_idle = 60; SET tcp_keepalives_interval = 10")
            # A killed client's server process would otherwise keep its locks while it waits for a table.
            with suppress(DatabaseError), session.transaction():
                session.run("SET client_connection_check_interval = 500")
            return
        path = f"{Path(session.database.name).resolve()}-locks"
        try:
            self._file = os.open(path, os.O_RDWR | os.O_CREAT | os.O_CLOEXEC, 0o666)
        except OSError as error:
            raise DatabaseError(f"{path}: {error.strerror}") from None

    def take(self, keys: Iterable[int]) -> set[int]:
        """Those of the keys that were free."""
        if self._session.is_postgres:
            return self._on_postgres("pg_try_advisory_lock", keys)
        return {key for key in sorted(keys) if self._on_file(fcntl.LOCK_EX | fcntl.LOCK_NB, key)}

    def release(self, keys: Iterable[int]) -> None:
        if self._session.is_postgres:
            self._on_postgres("pg_advisory_unlock", keys)
        else:
            for key in keys:
                self._on_file(fcntl.LOCK_UN, key)

    def close(self) -> None:
        """Ends the session too: the pool would keep it, and its locks, alive."""
        if self._file >= 0:
            os.close(self._file)
            self._file = -1
        if not self._session.connection.closed:
            self._session.connection.invalidate()
            self._session.close()

    def _on_postgres(self, function: str, keys: Iterable[int]) -> set[int]:
        with self._session.transaction() as session:
            statement = f"SELECT key, {function}({NAMESPACE}, key) FROM {session.batch('key integer')} b"
            return {key for key, done in session.run(statement, batch=packed([key] for key in sorted(keys))) if done}

    def _on_file(self, operation: int, key: int) -> bool:
        try:
            fcntl.lockf(self._file, operation, 1, key)
        except (BlockingIOError, PermissionError):
            return False
        return True
