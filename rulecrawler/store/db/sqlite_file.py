"""A SQLite database as a file, whose folder we may not be allowed to write."""

import os
import sqlite3
from pathlib import Path

_NO_ACCESS = ("SQLITE_READONLY", "SQLITE_CANTOPEN")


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
