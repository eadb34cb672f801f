"""Writes entries as CSV, JSON Lines or XML, one at a time."""

import json
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TextIO
from xml.sax.saxutils import escape

from rulecrawler.actions.spreadsheet import CsvWriter
from rulecrawler.core.safe import printable

if TYPE_CHECKING:
    from rulecrawler.store.entries import Entry

COLUMNS = ("id", "app_name", "info_area", "title", "url", "delivery_date", "first_seen", "text")

Record = dict[str, Any]


def record(entry: "Entry") -> Record:
    app, area = map(printable, entry.sections[0])
    seen = entry.first_seen.isoformat(timespec="seconds")
    values = entry.id, app, area or None, entry.title, entry.url, entry.date and str(entry.date), seen, entry.text
    return dict(zip(COLUMNS, values, strict=True))


def write_csv(records: Iterable[Record], file: TextIO) -> None:
    writer = CsvWriter(file)
    writer.write_header(COLUMNS)
    for one in records:
        writer.write_row(one.values())


def write_json_lines(records: Iterable[Record], file: TextIO) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for one in records:  # some readers take these two for line breaks
        file.write(encode(one).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029") + "\n")


def write_xml(records: Iterable[Record], file: TextIO) -> None:
    file.write('<?xml version="1.0" encoding="utf-8"?>\n<items>\n')
    for one in records:
        fields = "".join(f"<{name}>{escape(str(value or ''))}</{name}>" for name, value in one.items())
        file.write(f"<item>{fields}</item>\n")
    file.write("</items>\n")


WRITERS: dict[str, Callable[[Iterable[Record], TextIO], None]] = {
    "csv": write_csv,
    "jsonl": write_json_lines,
    "xml": write_xml,
}
