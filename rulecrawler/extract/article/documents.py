"""The text of a PDF or DOCX file. The libraries are the extra `documents`, and load only where a file is read."""

import re
import zipfile
from contextlib import closing
from enum import StrEnum
from io import BytesIO
from typing import Any, NamedTuple

from lxml import etree

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import binary_kind
from rulecrawler.core.text.clean import clean
from rulecrawler.core.text.display import counted, one_line

LIBRARIES = ("pypdfium2", "docx")
MOST_PAGES = 1000
TEXT_LENGTH = 1_000_000  # characters
UNPACKED_BYTES = 100_000_000  # of all the parts of a DOCX file

_PDF, _ZIP, _OLE = b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PDF_HEAD = 1024  # bytes; readers accept a signature anywhere in them
_ENCRYPTED_OFFICE = "EncryptedPackage".encode("utf-16-le")
_NEEDS_A_PASSWORD = "the file can't be opened without a password"
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_MARKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": " ", "noBreakHyphen": "-"}  # what these elements stand for
_SECOND_COPY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # of a text box
# A PDF breaks Chinese and Japanese lines anywhere, also inside a word.
_BREAK_IN_FULL_LINE = re.compile(r"(?<=[^\n]{19}[\u3040-\u9fff])\n(?=[\u3040-\u9fff])")


class FileStatus(StrEnum):
    """These values are stored. An attachment may also have the `Status` of a download that failed."""

    WAITING = "waiting"
    OK = "ok"
    NO_TEXT = "no_text"
    ENCRYPTED = "encrypted"
    DAMAGED = "damaged"
    TOO_LARGE = "too_large"
    UNSUPPORTED = "unsupported"
    TOO_MANY = "too_many"
    NO_READER = "no_reader"


class FileText(NamedTuple):
    status: str
    message: str | None = None
    text: str | None = None


def may_be_document(head: bytes) -> bool:
    """By a file's first bytes."""
    return _PDF in head[:_PDF_HEAD] or head.startswith((_ZIP, _OLE))


def read_document(body: bytes, *, budget: Budget) -> FileText:
    """Goes by the bytes alone, since servers and links name files wrongly."""
    budget.before_heavy_step()
    if body.startswith(_ZIP):
        return _read_docx(body)
    if body.startswith(_OLE) and _ENCRYPTED_OFFICE in body:
        return FileText(FileStatus.ENCRYPTED, _NEEDS_A_PASSWORD)
    if _PDF in body[:_PDF_HEAD]:
        return _read_pdf(body)
    if not body:
        return FileText(FileStatus.DAMAGED, "the file is empty")
    return FileText(FileStatus.UNSUPPORTED, f"it is {binary_kind(body) or 'a page or text'}, not PDF or DOCX")


def _read_pdf(body: bytes) -> FileText:
    from pypdfium2 import PdfDocument, PdfiumError, raw

    try:
        document = PdfDocument(body)
    except PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            return FileText(FileStatus.ENCRYPTED, _NEEDS_A_PASSWORD)
        return FileText(FileStatus.DAMAGED, "the PDF file is cut off or corrupt")
    with document:
        notes = [f"only the first {MOST_PAGES:,} pages were read"] if len(document) > MOST_PAGES else []
        pages = [_page_text(document, number) for number in range(min(len(document), MOST_PAGES))]
    if all(page is None for page in pages):
        return FileText(FileStatus.DAMAGED, "no page of the PDF file can be read")
    if damaged := pages.count(None):
        notes.append(f"{counted(damaged, 'page')} could not be read")
    if blank := pages.count(""):
        notes.append(f"{counted(blank, 'page')} held no text")
    return _outcome("\n".join(filter(None, pages)), notes)


def _page_text(document: Any, number: int) -> str | None:
    """None for a damaged page."""
    from pypdfium2 import PdfiumError

    try:
        with closing(document[number]) as page:
            text = page.get_textpage().get_text_range()
    except PdfiumError:
        return None
    return _BREAK_IN_FULL_LINE.sub("", _tidied(text))


def _read_docx(body: bytes) -> FileText:
    from docx import Document

    try:
        with zipfile.ZipFile(BytesIO(body)) as package:
            parts = package.infolist()
        if not any(part.filename.startswith("word/") for part in parts):
            return FileText(FileStatus.UNSUPPORTED, "it is a ZIP archive or an Office document, but not DOCX")
        if any(part.flag_bits & 1 for part in parts):  # ZIP's own mark of encryption
            return FileText(FileStatus.ENCRYPTED, _NEEDS_A_PASSWORD)
        if sum(part.file_size for part in parts) > UNPACKED_BYTES:
            return FileText(FileStatus.TOO_LARGE, f"unpacked, it is over the limit of {UNPACKED_BYTES / 1e6:g} MB")
        top = Document(BytesIO(body)).element
    except MemoryError:
        raise
    except Exception as error:  # zipfile, zlib, lxml and python-docx each have their own
        return FileText(FileStatus.DAMAGED, f"the DOCX file is cut off or corrupt: {one_line(error, 200)}")
    return _outcome(_tidied(_word_text(top)), [])


def _word_text(top: Any) -> str:
    """All the paragraphs in their order, also those in tables and text boxes."""
    etree.strip_elements(top, _SECOND_COPY)
    marks = {f"{_WORD}{tag}": mark for tag, mark in _WORD_MARKS.items()}
    return "".join(marks.get(element.tag, element.text) or "" for element in top.iter(f"{_WORD}t", *marks))


def _tidied(text: str) -> str:
    return "\n".join(filter(None, map(clean, text.splitlines())))


def _outcome(text: str, notes: list[str]) -> FileText:
    if not text:
        return FileText(FileStatus.NO_TEXT, "the file holds no text; it may be a scan")
    if len(text) > TEXT_LENGTH:
        notes.append(f"the text was cut at {TEXT_LENGTH:,} characters")
    return FileText(FileStatus.OK, "; ".join(notes) or None, text[:TEXT_LENGTH])
