"""The text of an attached file. The libraries are the extra `documents`, and load only where a file is read."""

import ctypes
import re
import zipfile
from collections.abc import Iterator
from contextlib import closing
from enum import StrEnum
from io import BytesIO
from typing import Any, NamedTuple

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import binary_kind
from rulecrawler.core.text.clean import clean
from rulecrawler.core.text.display import counted, one_line

LIBRARIES = ("pypdfium2", "python_calamine", "olefile")
READABLE = "pdf|docx?|xls[xm]?|od[ts]|zip"  # the endings of file names
MOST_PAGES = 1000
TEXT_LENGTH = 1_000_000  # characters
UNPACKED_BYTES, MOST_PARTS = 100_000_000, 5000  # of a ZIP file, with those of the documents in it
MOST_MEMBERS = 100  # documents in a ZIP file

_PDF, _ZIP, _OLE = b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PDF_HEAD = 1024  # bytes; readers accept a signature anywhere in them
_NEEDS_A_PASSWORD = "the file can't be opened without a password"
_READABLE_NAME = re.compile(rf"(?i)\.(?:{READABLE})$")
_ENCRYPTED, _IN_UTF8 = 0x1, 0x800  # flags of a ZIP file's member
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
    return _Reader().read(body)


class _Reader:
    """Reads one attachment. A ZIP file and the documents in it share the limit on unpacked bytes."""

    def __init__(self) -> None:
        self._room = UNPACKED_BYTES

    def read(self, body: bytes, is_member: bool = False) -> FileText:
        try:
            if body.startswith(_ZIP):
                with zipfile.ZipFile(BytesIO(body)) as package:
                    return self._read_package(package, body, is_member)
            if body.startswith(_OLE) and "EncryptedPackage".encode("utf-16-le") in body:
                return FileText(FileStatus.ENCRYPTED, _NEEDS_A_PASSWORD)
            if body.startswith(_OLE):
                return _read_old_office(body)
        except MemoryError:
            raise
        except Exception as error:  # zipfile, zlib, lxml, olefile and calamine each have their own
            if type(error).__name__ == "PasswordError":
                return FileText(FileStatus.ENCRYPTED, _NEEDS_A_PASSWORD)
            return FileText(FileStatus.DAMAGED, f"the file is cut off or corrupt: {one_line(error, 200)}")
        if _PDF in body[:_PDF_HEAD]:
            return _read_pdf(body)
        if not body:
            return FileText(FileStatus.DAMAGED, "the file is empty")
        return _unsupported(binary_kind(body) or "a page or text")

    def _read_package(self, package: zipfile.ZipFile, body: bytes, is_member: bool) -> FileText:
        from rulecrawler.extract.article import office

        parts, names = package.infolist(), set(package.namelist())
        self._room -= sum(part.file_size for part in parts)
        if self._room < 0 or len(parts) > MOST_PARTS:
            limit = f"{UNPACKED_BYTES / 1e6:g} MB or {MOST_PARTS:,} parts"
            return FileText(FileStatus.TOO_LARGE, f"unpacked, it is over the limit of {limit}")
        if any(part.flag_bits & _ENCRYPTED for part in parts):
            return FileText(FileStatus.ENCRYPTED, _NEEDS_A_PASSWORD)
        if any(name.startswith("word/") for name in names):
            return _outcome(office.docx_text(package), [])
        if "xl/workbook.xml" in names:
            return _outcome(office.workbook_text(body, TEXT_LENGTH), [])
        if {"content.xml", "mimetype"} <= names:
            is_locked = "META-INF/manifest.xml" in names and b"encryption-data" in package.read("META-INF/manifest.xml")
            return (
                FileText(FileStatus.ENCRYPTED, _NEEDS_A_PASSWORD)
                if is_locked
                else _outcome(office.odf_text(package), [])
            )
        members = [part for part in parts if _READABLE_NAME.search(part.filename) and "__MACOSX/" not in part.filename]
        if is_member or "[Content_Types].xml" in names or not members:
            return _unsupported("a ZIP archive or an Office document")
        return self._read_members(package, members)

    def _read_members(self, package: zipfile.ZipFile, members: list[zipfile.ZipInfo]) -> FileText:
        """Each document's text stands under its name."""
        texts, notes = [], [f"only the first {MOST_MEMBERS} files were read"] if members[MOST_MEMBERS:] else []
        for member in members[:MOST_MEMBERS]:
            read = self.read(package.read(member), is_member=True)
            texts += [_name_of(member), read.text or ""]
            if read.status != FileStatus.OK:
                notes.append(f"{one_line(_name_of(member), 100)}: {read.message}")
        return _outcome("\n".join(texts), notes)


def _name_of(member: zipfile.ZipInfo) -> str:
    """Chinese Windows writes names in GBK, and macOS in UTF-8, and neither says so."""
    if member.flag_bits & _IN_UTF8:
        return member.filename
    written = member.filename.encode("cp437")
    return (
        written.decode()
        if written.decode(errors="ignore").encode() == written
        else written.decode("gb18030", "replace")
    )


def _read_old_office(body: bytes) -> FileText:
    from olefile import OleFileIO

    from rulecrawler.extract.article import office

    with closing(OleFileIO(BytesIO(body))) as file:
        if file.exists("Workbook") or file.exists("Book"):
            return _outcome(office.workbook_text(body, TEXT_LENGTH), [])
        if not file.exists("WordDocument"):
            return _unsupported("an Office document")
        text = office.doc_text(file)
    return FileText(FileStatus.ENCRYPTED, _NEEDS_A_PASSWORD) if text is None else _outcome(text, [])


def _unsupported(kind: str) -> FileText:
    return FileText(FileStatus.UNSUPPORTED, f"it is {kind}, and none of PDF, DOC(X), XLS(X), ODT and ODS")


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
            text = "\n".join([page.get_textpage().get_text_range(), *_form_values(page)])
    except PdfiumError:
        return None
    return _BREAK_IN_FULL_LINE.sub("", _tidied(text))


def _form_values(page: Any) -> Iterator[str]:
    """What was typed into the page's form fields, or chosen in them."""
    from pypdfium2 import raw

    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        field = raw.FPDFPage_GetAnnot(page, number)
        if raw.FPDFAnnot_GetValueType(field, b"V") == raw.FPDF_OBJECT_STRING:
            size = raw.FPDFAnnot_GetStringValue(field, b"V", None, 0)
            value = (ctypes.c_ushort * size)()
            raw.FPDFAnnot_GetStringValue(field, b"V", value, size)
            yield bytes(value).decode("utf-16-le", "replace").rstrip("\0")
        raw.FPDFPage_CloseAnnot(field)


def _tidied(text: str) -> str:
    return "\n".join(filter(None, map(clean, text.splitlines())))


def _outcome(text: str, notes: list[str]) -> FileText:
    if not (text := _tidied(text)):
        return FileText(FileStatus.NO_TEXT, "the file holds no text; it may be a scan")
    if len(text) > TEXT_LENGTH:
        notes.append(f"the text was cut at {TEXT_LENGTH:,} characters")
    return FileText(FileStatus.OK, "; ".join(notes) or None, text[:TEXT_LENGTH])
