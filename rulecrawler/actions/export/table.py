"""Items as a table with a column for each field, and as CSV that a spreadsheet reads as UTF-8 text."""

import csv
import pickle
from codecs import StreamWriter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, Any, TextIO

from rulecrawler.core.text.display import inert_cell
from rulecrawler.store.queries.entries import Record

COLUMNS = ("id", "app_name", "info_area", "title", "url", "delivery_date", "first_seen", "text")  # always there
ATTACHMENTS = "attachments"
_CHUNK = 200  # records that are in memory at a time

Cells = dict[str, Any]  # by heading
_CELL_UNITS = 32_767  # of UTF-16; Excel spills a longer cell into the rows below


class SpooledTable:
    """The rows wait in a temporary file, since the headings are known only after the last of them."""

    def __init__(self, records: Iterable[Record], spool: IO[bytes]) -> None:
        self._spool, self._chunks = spool, 0
        headings = dict.fromkeys(COLUMNS)
        rows = map(_cells, records)
        while chunk := list(islice(rows, _CHUNK)):
            for cells in chunk:
                headings.update(cells)
            pickle.dump(chunk, spool)
            self._chunks += 1
        self.headings = sorted(headings, key=lambda heading: heading == ATTACHMENTS)  # that comes last

    def __iter__(self) -> Iterator[Cells]:
        self._spool.seek(0)
        for _ in range(self._chunks):
            yield from pickle.load(self._spool)


@contextmanager
def as_table(records: Iterable[Record]) -> Iterator[SpooledTable]:
    with TemporaryFile() as spool:
        yield SpooledTable(records, spool)


def _cells(record: Record) -> Cells:
    cells = {name: record[name] for name in COLUMNS}
    for name, value in record["fields"].items():
        is_taken = name in (*COLUMNS, "fields", ATTACHMENTS) or name.startswith("fields.")
        cells[f"fields.{name}" if is_taken else name] = value
    if files := record["attachments"]:
        cells[ATTACHMENTS] = "\n".join(f"{file['name']} <{file['url']}>" for file in files)
    return cells


class CsvWriter:
    def __init__(self, file: TextIO | StreamWriter) -> None:
        self._file = file
        # With every text quoted, no separator that a spreadsheet may split at can start a new cell.
        self._writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)

    def write_header(self, columns: Iterable[str]) -> None:
        self._file.write("\ufeff")  # or Excel reads UTF-8 as the local code page
        self.write_row(columns)

    def write_row(self, values: Iterable[object]) -> None:
        self._writer.writerow([_cell(value) if isinstance(value, str) else value for value in values])


def cell_parts(text: str, units: int = _CELL_UNITS) -> list[str]:
    """The text in parts that each fit a cell."""
    if 2 * len(text) <= units:
        return [text]
    parts = []
    while text:
        parts.append(text[:units].encode("utf-16-le")[: 2 * units].decode("utf-16-le", "ignore"))
        text = text[len(parts[-1]) :]
    return parts


def _cell(text: str) -> str:
    text = inert_cell(text)
    return text if len(cell_parts(text)) == 1 else cell_parts(text, _CELL_UNITS - 1)[0] + "…"
