"""A table as an Excel workbook, in flat memory. Nothing is cut to fit Excel's limits."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO
from urllib.parse import quote

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from rulecrawler.actions.export.table import COLUMNS, Cells, SpooledTable, cell_parts
from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.rules.field_types import moment_of

# Excel's limits.
ROWS_PER_SHEET = 1_048_575  # below the headings
MOST_COLUMNS = 16_384
MOST_LINKS = 65_530  # of a sheet; we hold the whole workbook to it, since links stay in memory
LINK_LENGTH = 2_079
FIRST_YEAR = 1901  # it has no earlier dates but those of 1900, and miscounts these

_LINK = re.compile(r"https?://")
_WIDTHS = {"id": 8, "title": 60, "url": 40, "delivery_date": 14, "text": 60, "attachments": 40}  # in characters
_USUAL_WIDTH = 18


def write_workbook(table: SpooledTable, file: BinaryIO, zone: dt.tzinfo) -> None:
    """Excel knows no time zones, so a time is written as the clock showed it in `zone`. Raises OSError."""
    spans = _spans(table)
    with TemporaryDirectory() as folder:
        book = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheets = _Sheets(book, spans, zone)
        for cells in table:
            sheets.add_row(cells)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


def _spans(table: SpooledTable) -> dict[str, int]:
    """How many columns each heading needs: a text that is too long for a cell goes on in the next."""
    spans = Counter(table.headings)
    for cells in table:
        for heading, value in cells.items():
            if isinstance(value, str):
                spans[heading] = max(spans[heading], len(cell_parts(value)))
    if spans.total() > MOST_COLUMNS:
        raise RulecrawlerError(f"the fields need more than Excel's {MOST_COLUMNS:,} columns; export fewer sites")
    return spans


class _Sheets:
    """Fills one sheet after another."""

    def __init__(self, book: Any, spans: dict[str, int], zone: dt.tzinfo) -> None:
        self._book, self._zone = book, zone
        self._columns = list(_columns(spans))
        self._places = {heading: place for place, (heading, part) in enumerate(self._columns) if part == 1}
        self._plain, self._bold = book.add_format(), book.add_format({"bold": True})
        self._day = book.add_format({"num_format": "yyyy-mm-dd"})
        self._time = book.add_format({"num_format": "yyyy-mm-dd hh:mm"})
        self._links = 0
        self._add_sheet()

    def add_row(self, cells: Cells) -> None:
        if self._row == ROWS_PER_SHEET:
            self._add_sheet()
        self._row += 1
        for heading, value in cells.items():
            if value is not None:
                self._write(heading, value)

    def _add_sheet(self) -> None:
        number = len(self._book.worksheets()) + 1
        sheet = self._sheet = self._book.add_worksheet("Items" if number == 1 else f"Items {number}")
        self._row = 0
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, ROWS_PER_SHEET, len(self._columns) - 1)
        for place, (heading, part) in enumerate(self._columns):
            sheet.set_column(place, place, _WIDTHS.get(heading, _USUAL_WIDTH))
            self._write_text(place, heading if part == 1 else f"{heading} ({part})", self._bold)

    def _write(self, heading: str, value: Any) -> None:
        sheet, row, place = self._sheet, self._row, self._places[heading]
        if isinstance(value, int | float):
            sheet.write_number(row, place, value)
        elif moment := self._moment(heading, value):
            sheet.write_datetime(row, place, moment, self._time if "T" in value else self._day)
        elif heading == "url" and self._may_link(value):
            self._links += 1
            sheet.write_url(row, place, value, string=value)
        else:
            for offset, part in enumerate(cell_parts(value)):
                self._write_text(place + offset, part)

    def _moment(self, heading: str, text: str) -> dt.datetime | None:
        """The date or time that the text stands for, if Excel can show it."""
        may_be_day = heading == "delivery_date" or heading not in COLUMNS
        moment = None
        with suppress(ValueError, OverflowError):
            if heading == "first_seen" or (may_be_day and isinstance(moment_of(text), dt.datetime)):
                moment = dt.datetime.fromisoformat(text).astimezone(self._zone).replace(tzinfo=None)
            elif may_be_day and moment_of(text):
                moment = dt.datetime.fromisoformat(text)
        return moment if moment and moment.year >= FIRST_YEAR else None

    def _may_link(self, url: str) -> bool:
        return self._links < MOST_LINKS and bool(_LINK.match(url)) and _escaped_length(url) <= LINK_LENGTH

    def _write_text(self, place: int, text: str, style: Any = None) -> None:
        if text.startswith("<r>"):  # XlsxWriter would take it for its own markup, and write it unescaped
            self._sheet.write_rich_string(self._row, place, text[0], self._plain, text[1:])
        else:
            self._sheet.write_string(self._row, place, text, style)


def _columns(spans: dict[str, int]) -> Iterator[tuple[str, int]]:
    """The heading of each column, and which part of its texts the column holds."""
    for heading, span in spans.items():
        for part in range(1, span + 1):
            yield heading, part


def _escaped_length(url: str) -> int:
    """At most. XlsxWriter escapes some characters, and drops the cell if the link is then too long."""
    return len(quote(url, safe=":/?&=#@+,;"))
