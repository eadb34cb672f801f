"""CSV that a spreadsheet reads as text."""

from typing import Any

from scrapy.exporters import CsvItemExporter

from rulecrawler.core.safe import inert_cell


class CsvExporter(CsvItemExporter):
    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return inert_cell(value) if isinstance(value, str) else value
