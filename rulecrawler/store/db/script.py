"""Runs a user's SQL as one transaction."""

import re
import sqlite3
from collections.abc import Iterator
from typing import Any, NamedTuple

from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.store.db.connection import Database

_COMMENTS = r"--[^\n]*|/\*.*?\*/"
_TOKEN = re.compile(
    rf"""{_COMMENTS}|\b[eE]'(?:[^'\\]|\\.|'')*+'|'[^']*+'|"[^"]*+"|(?<!\w)(\$[^\W\d]*\$).*?\1|;|\Z""", re.S
)
_PADDING = re.compile(rf"(?:\s|\ufeff|{_COMMENTS})*+", re.S)
_BRACKET = re.compile(r"(?i)(?:begin|start|commit|end)(?:\s+(?:transaction|work|immediate|deferred|exclusive))*\s*;?")
_ROLLBACK = re.compile(r"(?i)(?:rollback|abort)(?:\s+(?:transaction|work))?\s*;?")


class Outcome(NamedTuple):
    verb: str
    columns: list[str] | None  # None: the statement returns no rows
    rows: list[tuple[Any, ...]]
    changed: int


def statements(script: str, is_postgres: bool) -> Iterator[tuple[int, str]]:
    """Each statement, with the number of the line that it starts on."""
    start, line = 0, 1
    for token in _TOKEN.finditer(script):
        if token[0] not in (";", ""):
            continue
        piece = script[start : token.end()]
        if token[0] == ";" and not is_postgres and not sqlite3.complete_statement(piece):
            continue  # inside the body of a trigger
        padding = _PADDING.match(piece)
        assert padding
        statement = piece[padding.end() :].strip()
        if statement not in ("", ";"):
            yield line + padding[0].count("\n"), statement
        start, line = token.end(), line + piece.count("\n")


def run_script(database: Database, script: str) -> list[Outcome]:
    """The script's own BEGIN and COMMIT are passed over, since all of it is one transaction."""
    if "\0" in script:
        raise RulecrawlerError("the SQL holds NUL bytes; save it as UTF-8")
    outcomes = []
    with database.writing() as session:
        cursor, driver = session.connection.connection.cursor(), database.engine.dialect.loaded_dbapi
        for number, (line, statement) in enumerate(statements(script, database.is_postgres), 1):
            if _BRACKET.fullmatch(statement):
                continue
            # Its values are left out: they may be passwords.
            opening = re.split(r"['\"(\n]", statement)[0][:60].strip()
            place = f"statement {number}, line {line} ({opening} ...)"
            if _ROLLBACK.fullmatch(statement):
                raise RulecrawlerError(f"{place}: rolled back; nothing was changed")
            try:
                cursor.execute(statement)
                columns = [column[0] for column in cursor.description] if cursor.description else None
                rows = [tuple(row) for row in cursor.fetchall()] if columns else []
            except driver.Error as error:
                cause = re.sub(r"(?s)[\"']'.*", "a text that is quoted wrongly", database.cause(error))
                raise RulecrawlerError(f"{place}: {cause}; nothing was changed") from None
            outcomes.append(Outcome(statement.split()[0].upper(), columns, rows, cursor.rowcount))
    return outcomes
