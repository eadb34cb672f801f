"""Exporters for `crawl -o`, whose files stay readable when a later crawl appends to them."""

import csv
import io
import json
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from itemadapter import ItemAdapter
from scrapy.exporters import BaseItemExporter, JsonItemExporter, XmlItemExporter

from rulecrawler.actions.export.table import CsvWriter
from rulecrawler.items import Notice

_TAIL = 1000  # bytes


class CsvExporter(BaseItemExporter):
    def __init__(self, file: BinaryIO, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._needs_header = not file.seekable() or not file.tell()  # `-o` appends
        self._stream = io.TextIOWrapper(file, self.encoding or "utf-8", newline="", write_through=True)
        self._writer = CsvWriter(self._stream)
        earlier = None if self._needs_header else _earlier_columns(file)
        wanted = self.fields_to_export or earlier or list(Notice.fields)
        self._headings = wanted if isinstance(wanted, dict) else {name: name for name in wanted}

    def export_item(self, item: Any) -> None:
        if self._needs_header:
            self._writer.write_header(self._headings.values())
            self._needs_header = False
        values = map(ItemAdapter(item).get, self._headings)
        self._writer.write_row(map(_flattened, values))

    def finish_exporting(self) -> None:
        self._stream.detach()  # Scrapy closes the file


class JsonExporter(JsonItemExporter):
    def start_exporting(self) -> None:
        if (last := _reopened(self.file, b"]")) is None:
            super().start_exporting()
        else:
            self.first_item = last == b"["


class XmlExporter(XmlItemExporter):
    def __init__(self, file: Any, **options: Any) -> None:
        super().__init__(file, **options)
        self._file = file

    def start_exporting(self) -> None:
        if _reopened(self._file, f"</{self.root_element}>".encode()) is None:
            super().start_exporting()


def _reopened(file: Any, ending: bytes) -> bytes | None:
    """Cuts that ending off an earlier export, and returns the byte before it. None if there is no such export."""
    with suppress(OSError, AttributeError, TypeError):
        if file.seekable() and (size := file.tell()):
            with Path(file.name).open("rb") as earlier:
                start = earlier.seek(max(0, size - _TAIL))
                tail = earlier.read().rstrip().removesuffix(ending).rstrip()
            file.truncate(start + len(tail))
            return tail[-1:]
    return None


def _earlier_columns(file: BinaryIO) -> list[str] | None:
    """Those of the file that is appended to, which keeps its shape when items gain a key."""
    with suppress(OSError, ValueError, AttributeError, csv.Error), Path(file.name).open(encoding="utf-8-sig") as start:
        header = next(csv.reader(start), [])
        return header if set(header) <= set(Notice.fields) else None
    return None


def _flattened(value: object) -> object:
    """The fields share a cell, as JSON: a later crawl may append items that have others."""
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, default=str) if value else None
    return value
