"""Records as the rows of a table, in which each field has a column."""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, Any

from rulecrawler.store.queries.records import Record

COLUMNS = ("id", "app_name", "info_area", "title", "url", "delivery_date", "first_seen", "text")  # always there
ATTACHMENTS = "attachments"
_CHUNK = 200  # records that are in memory at a time

Cells = dict[str, Any]  # by heading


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
        is_taken = name in record or name.startswith("fields.")
        cells[f"fields.{name}" if is_taken else name] = value
    if files := record["attachments"]:
        cells[ATTACHMENTS] = "\n".join(f"{file['name']} <{file['url']}>" for file in files)
    return cells
