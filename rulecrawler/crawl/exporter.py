"""`crawl -o FILE.csv`: Scrapy's exporter interface, on the CSV writer of `export`."""

import io
from typing import Any, BinaryIO

from itemadapter import ItemAdapter
from scrapy.exporters import BaseItemExporter

from rulecrawler.actions.spreadsheet import CsvWriter
from rulecrawler.items import Notice


class CsvExporter(BaseItemExporter):
    def __init__(self, file: BinaryIO, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._needs_header = not file.seekable() or not file.tell()  # `-o` appends
        self._stream = io.TextIOWrapper(file, self.encoding or "utf-8", newline="", write_through=True)
        self._writer = CsvWriter(self._stream)
        wanted = self.fields_to_export or Notice.fields
        self._headings = wanted if wanted is not Notice.fields and isinstance(wanted, dict) else {n: n for n in wanted}

    def export_item(self, item: Any) -> None:
        if self._needs_header:
            self._writer.write_header(self._headings.values())
            self._needs_header = False
        self._writer.write_row(map(ItemAdapter(item).get, self._headings))

    def finish_exporting(self) -> None:
        self._stream.detach()  # Scrapy closes the file
