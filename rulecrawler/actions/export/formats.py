"""Writes records as CSV, JSON Lines, XML or a workbook, in flat memory."""

import codecs
import json
from collections.abc import Callable, Iterable
from typing import BinaryIO
from xml.sax.saxutils import escape, quoteattr

from rulecrawler.actions.export.table import COLUMNS, CsvWriter, as_table
from rulecrawler.core.environment import default_zone
from rulecrawler.store.queries.entries import Record


def write_csv(records: Iterable[Record], file: BinaryIO) -> None:
    writer = CsvWriter(codecs.getwriter("utf-8")(file))
    with as_table(records) as table:
        writer.write_header(table.headings)
        for cells in table:
            writer.write_row(map(cells.get, table.headings))


def write_json_lines(records: Iterable[Record], file: BinaryIO) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for one in records:
        # Some readers take these two for line breaks.
        line = encode(one).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
        file.write(f"{line}\n".encode())


def write_xml(records: Iterable[Record], file: BinaryIO) -> None:
    file.write(b'<?xml version="1.0" encoding="utf-8"?>\n<items>\n')
    for one in records:
        file.write(f"<item>{_xml_elements(one)}</item>\n".encode())
    file.write(b"</items>\n")


def write_xlsx(records: Iterable[Record], file: BinaryIO) -> None:
    from rulecrawler.actions.export.xlsx import write_workbook

    zone = default_zone()
    with as_table(records) as table:
        write_workbook(table, file, zone)


def _xml_elements(record: Record) -> str:
    """A field's name is an attribute, since not every name may be an element's."""
    elements = [_element(name, record[name]) for name in COLUMNS]
    if fields := [_element("field", value, name=name) for name, value in record["fields"].items()]:
        elements += ["<fields>", *fields, "</fields>"]
    if files := [_element("attachment", None, **file) for file in record["attachments"]]:
        elements += ["<attachments>", *files, "</attachments>"]
    return "".join(elements)


def _element(tag: str, content: object, /, **attributes: str) -> str:
    written = "".join(f" {name}={quoteattr(value)}" for name, value in attributes.items()) if attributes else ""
    return f"<{tag}{written}>{escape('' if content is None else str(content))}</{tag}>"


WRITERS: dict[str, Callable[[Iterable[Record], BinaryIO], None]] = {
    "csv": write_csv,
    "jsonl": write_json_lines,
    "xml": write_xml,
    "xlsx": write_xlsx,
}
