"""The text of word processors' files and of workbooks: a line for each paragraph, and for each row of a table."""

import email
import email.policy
import re
import struct
from collections.abc import Iterator, Mapping, Set
from io import BytesIO
from itertools import pairwise
from typing import Any
from zipfile import ZipFile

from lxml import etree

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.extract.article.lines import visible_lines
from rulecrawler.extract.parse.trees import mirror, parse_html

# In the order in which they are read.
_WORD_PARTS = [re.compile(rf"word/{name}\d*\.xml") for name in ("document", "(?:foot|end)notes", "(?:head|foot)er")]
_IMPORTED_PART = re.compile(r"(?i)\.(?:html?|mht(?:ml)?)$")
_WORD_MARKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": " ", "noBreakHyphen": "-"}  # what these elements stand for
_ODF_MARKS = {"p": "\n", "h": "\n", "line-break": "\n", "tab": " ", "s": " "}
_NOT_SHOWN = {"Fallback", "moveFrom", "del", "rt", "instrText", "drawing-page", "tracked-changes", "annotation"}
_ROWS = {"tr", "table-row"}
_FIELD_CODE = re.compile("\x13[^\x13\x14\x15]*[\x14\x15]")
# Places in a DOC file's header, and its flags, by Microsoft's [MS-DOC].
_FLAGS, _PIECES = 0x0A, 0x1A2
_IS_ENCRYPTED, _IN_SECOND_TABLE, _IS_NARROW = 0x100, 0x200, 0x40000000


def docx_text(package: ZipFile) -> str:
    """With its notes, headers and imported HTML. A part that it names but lacks is no fault."""
    names = sorted(package.namelist())
    body, *others = (
        [_xml_text(package, name, _WORD_MARKS, {"t"}) for name in filter(part.fullmatch, names)] for part in _WORD_PARTS
    )
    imported = (_html_text(package.read(name), name) for name in filter(_IMPORTED_PART.search, names))
    return "\n".join([*body, *imported, *(text for texts in others for text in dict.fromkeys(texts))])


def odf_text(package: ZipFile) -> str:
    return _xml_text(package, "content.xml", _ODF_MARKS, None)


def _xml_text(package: ZipFile, part: str, marks: Mapping[str, str], holders: Set[str] | None) -> str:
    """Only the elements `holders` have text, or all if that is None. Names count without their namespaces."""
    reader = _TextReader(marks, holders)
    etree.parse(package.open(part), etree.XMLParser(resolve_entities=False, huge_tree=True, target=reader))
    return reader.close()


class _TextReader:
    """A parser's target. It builds no tree, since a long table's would fill the memory."""

    def __init__(self, marks: Mapping[str, str], holders: Set[str] | None) -> None:
        self._marks, self._holders = marks, holders
        self._pieces: list[str] = []
        self._name, self._rows, self._hidden = "", 0, 0

    def start(self, tag: str, _attributes: object) -> None:
        self._name = tag.rpartition("}")[2]
        self._rows += self._name in _ROWS
        self._hidden += self._name in _NOT_SHOWN

    def data(self, text: str) -> None:
        if not self._hidden and (self._holders is None or self._name in self._holders):
            self._pieces.append(text)

    def end(self, tag: str) -> None:
        name, self._name = tag.rpartition("}")[2], ""
        self._rows -= name in _ROWS
        self._hidden -= name in _NOT_SHOWN
        if not self._hidden and (mark := "\n" if name in _ROWS else self._marks.get(name)):
            self._pieces.append(" " if self._rows and name not in _ROWS and mark == "\n" else mark)

    def close(self) -> str:
        return "".join(self._pieces)


def _html_text(data: bytes, name: str) -> str:
    headers = {}
    if ".mht" in name.lower() and (part := email.message_from_bytes(data, policy=email.policy.default).get_body()):
        data, headers = bytes(part.get_payload(decode=True) or b""), {"content-type": str(part["content-type"])}
    root = parse_html(Page("", data, headers=headers).text, Budget()).root
    return "\n".join(visible_lines(mirror(root))) if root else ""


def workbook_text(body: bytes, most: int) -> str:
    """Of XLSX and XLS. It ends soon after `most` characters."""
    from python_calamine import CalamineWorkbook

    book, lines, size = CalamineWorkbook.from_filelike(BytesIO(body)), [], 0
    for name in book.sheet_names:
        for row in book.get_sheet_by_name(name, load_merged_cells=False).to_python():
            lines.append(" ".join(_cell_text(cell) for cell in row if cell != ""))
            size += len(lines[-1])
            if size > most:
                return "\n".join(lines)
    return "\n".join(lines)


def _cell_text(cell: object) -> str:
    """Whole numbers lose their `.0`, since a workbook stores even a student's number as a float."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def doc_text(file: Any) -> str | None:
    """Of Word 97 to 2003. None if it is encrypted."""
    document = file.openstream("WordDocument").read()
    [flags] = struct.unpack_from("<H", document, _FLAGS)
    if flags & _IS_ENCRYPTED:
        return None
    start, size = struct.unpack_from("<II", document, _PIECES)
    table = file.openstream("1Table" if flags & _IN_SECOND_TABLE else "0Table").read()[start : start + size]
    text = _FIELD_CODE.sub("", "".join(_pieces(document, table)))
    return text.replace("\x07\x07", "\n").replace("\x07", " ").replace("\x1e", "-")  # the ends of rows and cells


def _pieces(document: bytes, table: bytes) -> Iterator[str]:
    """The table has runs of formatting first, and then where each piece of text stands."""
    while table[0] == 1:
        table = table[3 + struct.unpack_from("<H", table, 1)[0] :]
    count = (struct.unpack_from("<I", table, 1)[0] - 4) // 12
    for number, (first, last) in enumerate(pairwise(struct.unpack_from(f"<{count + 1}I", table, 5))):
        [place] = struct.unpack_from("<I", table, 5 + 4 * (count + 1) + 8 * number + 2)
        if place & _IS_NARROW:
            start = (place - _IS_NARROW) // 2
            yield document[start : start + last - first].decode("cp1252", "replace")
        else:
            yield document[place : place + 2 * (last - first)].decode("utf-16-le", "replace")
