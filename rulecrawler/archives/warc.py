"""WARC and ARC files, through warcio.

Warcio takes a file that is cut off, or whose gzip data is corrupt, for one that has ended. So we decompress, and check
that each record is whole.
"""

import datetime as dt
import logging
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from warcio.archiveiterator import ArchiveIterator
from warcio.digestverifyingreader import DigestChecker, DigestVerifyingReader
from warcio.exceptions import ArchiveLoadFailed

from rulecrawler.archives import entries
from rulecrawler.archives.entries import PAGE_SIZE, Capture, Content, Problem, Skipped, SkipReason
from rulecrawler.core.page import Page, media_type, non_text_kind
from rulecrawler.core.urls import join

logging.getLogger("warcio").addHandler(logging.NullHandler())

_GZIP = b"\x1f\x8b"
_BLOCK = 256 * 1024
_LONGEST_HEADERS = 4 * _BLOCK  # warcio would read a line that never ends into memory
_ARCHIVE_NAME = re.compile(r"(?i)\.w?arc(?:\.gz)?(?:\.open|\.invalid)?$")
_STARTS_AS_ARCHIVE = re.compile(rb"WARC/\d|filedesc://")
_SHA1 = re.compile(r"sha1:[A-Z2-7]{32}")


class _Damage(Exception):
    pass


def has_archive_name(path: Path) -> bool:
    return bool(_ARCHIVE_NAME.search(path.name))


def starts_as_archive(path: Path) -> bool:
    with path.open("rb") as file:
        try:
            return bool(_STARTS_AS_ARCHIVE.match(_Plain(file).read(16)))
        except _Damage:
            return False


def read_archive(path: Path) -> Iterator[Content]:
    """Where the records can no longer be told apart, the last entry is a Problem."""
    name, number, url = entries.shown(path), 1, ""
    with path.open("rb") as file:
        stream = _Plain(file)
        records = _Records(stream, no_record_parse=True, block_size=_BLOCK)
        records.reader.set_decomp(None)
        start = 0

        def place() -> str:
            return f"{name}, record {number:,} at byte {stream.place(start):,}" + (f" <{url}>" if url else "")

        try:
            for record in records:
                url = _url_of(record)
                entry = _read_record(records, record, url, here := place())
                later = None
                try:
                    records.read_to_end()  # this looks at the next record too
                except _Damage as damage:
                    later = damage
                if entry and records.err_count:
                    entry = Problem(here, "the record is longer than its header says")
                if entry:
                    yield entry
                records.err_count, number, url = 0, number + 1, ""
                start = stream.tell() if later else records.offset
                if later:
                    raise later
            if number == 1:
                yield Problem(name, "the file is empty")
        except (_Damage, ArchiveLoadFailed) as damage:
            cause = damage if isinstance(damage, _Damage) else "no WARC or ARC record begins here"
            yield Problem(place(), f"{cause}; the records before it were read")


class _Records(ArchiveIterator):
    INC_RECORD = ""  # its warning on stderr; we report that ourselves


class _Plain:
    """The file's bytes, decompressed if it is gzipped: record by record, or as a whole."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._input = file, file.read(_BLOCK)
        self._is_gzipped = self._input.startswith(_GZIP)
        self._member: Any = None
        self._output, self._given = b"", 0
        self._starts: list[tuple[int, int]] = []  # of the last members: in what we give, and in the file
        self.allowance = _LONGEST_HEADERS

    def tell(self) -> int:
        return self._given

    def place(self, offset: int) -> int:
        """In the file, where the record at this offset of ours starts (or the gzip member that holds it)."""
        if not self._is_gzipped:
            return offset
        return next((in_file for given, in_file in reversed(self._starts) if given <= offset), 0)

    def read(self, size: int) -> bytes:
        if self.allowance < 0:
            raise _Damage("no WARC or ARC record begins here")
        if not self._output:
            self._output = self._inflated() if self._is_gzipped else self._next_input()
        data, self._output = self._output[:size], self._output[size:]
        self._given += len(data)
        self.allowance -= len(data)
        return data

    def _next_input(self) -> bytes:
        data, self._input = self._input or self._file.read(_BLOCK), b""
        return data

    def _inflated(self) -> bytes:
        """A whole member if it is small, so that none of it is handed on before its checksum has been checked."""
        output = b""
        while len(output) < _BLOCK and not (output and self._member is None):
            if not (data := self._next_input()):
                if self._member and not output:
                    raise _Damage("the file is cut off")
                break
            if self._member is None:
                if not (data := data.lstrip(b"\0")):  # tapes and disks pad files
                    continue
                self._member = zlib.decompressobj(wbits=31)
                self._starts = [*self._starts[-3:], (self._given, self._file.tell() - len(data))]
            try:
                output += self._member.decompress(data, _BLOCK)
            except zlib.error:
                raise _Damage("the compressed data is corrupt") from None
            self._input = self._member.unused_data or self._member.unconsumed_tail
            if self._member.eof:
                self._member = None
        return output


def _url_of(record: Any) -> str:
    """Empty unless it is http(s)."""
    headers = record.rec_headers
    given = headers.get_header("WARC-Target-URI") or headers.get_header("uri") or ""
    return join(given, given) or ""


def _read_record(records: _Records, record: Any, url: str, place: str) -> Content | None:
    """None for a record that holds no answer of a web server. Reads to the record's end."""
    headers, block = record.rec_headers, record.raw_stream
    if not (headers.get_header("Content-Length") or headers.get_header("length") or "").strip().isdecimal():
        raise _Damage("the record's header is cut off or corrupt")
    records.fh.allowance = record.length + _LONGEST_HEADERS
    checker = DigestChecker()
    entry: Content | None = None
    if url and record.rec_type == "revisit":
        entry = Skipped(SkipReason.REVISIT)
    elif url and record.rec_type in ("response", "resource") and record.length:
        if _SHA1.fullmatch(digest := headers.get_header("WARC-Block-Digest") or ""):
            record.raw_stream = DigestVerifyingReader(block, record.length, checker, block_digest=digest)
        try:
            record.http_headers = records.loader.load_http_headers(record.rec_type, url, record.raw_stream, None)
        except EOFError:
            raise _Damage("the file is cut off") from None
        entry = _answer(record, url, place)
    while record.raw_stream.read(_BLOCK):
        pass
    if block.limit:
        raise _Damage("the file is cut off")
    return Problem(place, "the record is corrupt: its digest is wrong") if checker.passed is False else entry


def _answer(record: Any, url: str, place: str) -> Content:
    http = record.http_headers
    pairs = http.headers if http else [("content-type", record.content_type or "")]
    headers = {name.lower(): value for name, value in pairs}
    code = http.get_statuscode() if http else "200"
    if entries.is_robots(url):
        return Skipped(SkipReason.ROBOTS)
    if code == "304":
        return Skipped(SkipReason.REVISIT)
    if code.startswith("3"):
        return Skipped(SkipReason.REDIRECT, url, join(url, headers.get("location", "")))
    if not re.fullmatch(r"2[0-9][0-9]", code):
        return Skipped(SkipReason.ERROR_PAGE)
    if media_type(headers.get("content-type")).startswith("image/"):
        return Skipped(SkipReason.IMAGE)
    try:
        body = _body(record, headers)
    except ValueError as error:
        return Problem(place, str(error))
    if kind := non_text_kind(body, headers.get("content-type")):
        return entries.not_text(kind)
    if len(body) > PAGE_SIZE:
        return Skipped(SkipReason.TOO_LARGE)
    return entries.unless_redirect(Capture(Page(url, body, int(code), headers), place, _time_of(record)))


def _body(record: Any, headers: dict[str, str]) -> bytes:
    """At most one byte over the limit. Raises ValueError."""
    if "chunked" in headers.get("transfer-encoding", "").lower():
        record.http_headers.replace_header("transfer-encoding", "chunked")  # the one spelling that warcio knows
    coding = headers.get("content-encoding", "").strip().lower()
    if coding:
        record.http_headers.remove_header("content-encoding")  # warcio would take corrupt data for the page's end
    data = record.content_stream().read(PAGE_SIZE + 1)
    try:
        return _decompressed(data, coding)
    except Exception:  # each library has errors of its own
        if data.lstrip().startswith(b"<"):  # some crawlers save the plain page under the header that it came with
            return data
        raise ValueError(f"the page can't be decompressed ({coding})") from None


def _decompressed(data: bytes, coding: str) -> bytes:
    if coding in ("gzip", "x-gzip", "deflate"):
        is_wrapped = coding != "deflate" or int.from_bytes(data[:2]) % 31 == 0
        return zlib.decompressobj(47 if is_wrapped else -15).decompress(data, PAGE_SIZE + 1)
    if coding not in ("br", "zstd"):
        return data
    from rulecrawler.fetch.internals import decompress

    page = decompress(data, coding, PAGE_SIZE)
    return b" " * (PAGE_SIZE + 1) if page is None else page


def _time_of(record: Any) -> dt.datetime:
    headers = record.rec_headers
    digits = re.sub(r"\D", "", headers.get_header("WARC-Date") or headers.get_header("archive-date") or "")
    try:
        return dt.datetime.strptime(digits[:14], "%Y%m%d%H%M%S").replace(tzinfo=dt.UTC)
    except ValueError:
        return dt.datetime.now(dt.UTC)
