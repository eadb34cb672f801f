"""`crawl -o FILE.csv`: Scrapy's exporter interface, on the CSV writer of `export`."""

import csv
import io
import json
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from itemadapter import ItemAdapter
from scrapy.exporters import BaseItemExporter

from rulecrawler.actions.export.table import CsvWriter
from rulecrawler.items import Notice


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
