"""The one CSV writer: what it writes, a spreadsheet reads as UTF-8 and as text."""

import csv
from codecs import StreamWriter
from collections.abc import Iterable
from typing import TextIO

from rulecrawler.core.text.display import inert_cell

_CELL_UNITS = 32_767  # of UTF-16; Excel spills a longer cell into the rows below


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
