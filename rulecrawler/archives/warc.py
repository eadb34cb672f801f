"""WARC and ARC files. Warcio parses each record, and we check that it is whole."""

import datetime as dt
import logging
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from warcio.digestverifyingreader import DigestChecker, DigestVerifyingReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader

from rulecrawler.archives import entries
from rulecrawler.archives.entries import PAGE_SIZE, Capture, Content, Problem, Skipped, SkipReason
from rulecrawler.archives.stream import BLOCK, LONGEST_HEADERS, NO_RECORD, ArchiveStream, CutOff, Damage
from rulecrawler.core.page import Page, media_type, non_text_kind
from rulecrawler.core.urls.parts import join

logging.getLogger("warcio").addHandler(logging.NullHandler())

_ARCHIVE_NAME = re.compile(r"(?i)\.w?arc(?:\.gz)?(?:\.open|\.invalid)?$")
_STARTS_AS_ARCHIVE = re.compile(rb"WARC/\d|filedesc://")
_SHA1 = re.compile(r"sha1:[A-Z2-7]{32}")
_LENGTH = re.compile(r"\s*[0-9]{1,18}\s*")
_LENGTH_HEADER = {"warc": "Content-Length", "arc": "length"}
_ANSWERS = ("response", "resource")  # the types of record that may hold a page
_WRONG_LENGTH = "the record's length is wrong"
_BAD_HEADER = "the record's header is cut off or corrupt"


def has_archive_name(path: Path) -> bool:
    return bool(_ARCHIVE_NAME.search(path.name))


def starts_as_archive(path: Path) -> bool:
    with path.open("rb") as file:
        try:
            return bool(_STARTS_AS_ARCHIVE.match(ArchiveStream(file).read(16)))
        except Damage:
            return False


def read_archive(path: Path) -> Iterator[Content]:
    """Each damaged place gives a Problem, and reading goes on at the next record that can be found."""
    with path.open("rb") as file:
        yield from _Records(ArchiveStream(file), entries.shown(path))


class _Records:
    def __init__(self, stream: ArchiveStream, name: str) -> None:
        self._stream, self._name = stream, name
        self._loader = ArcWarcRecordLoader(verify_http=False, arc2warc=False)
        self._format: str | None = None
        self._next_line = b""  # the first of the next record, if it has been read
        # Of the record that is being read:
        self._number, self._url = 0, ""
        self._start: int | None = None

    def __iter__(self) -> Iterator[Content]:
        while True:
            try:
                if not (first_line := self._begin_record()):
                    break
                if entry := self._read_record(first_line):
                    yield entry
            except Damage as damage:
                if self._start is None:
                    self._start = self._stream.place
                later = self._stream.next_record_after(self._start)
                if later is None:
                    yield Problem(self._place, f"{damage}; the records before it were read")
                    return
                cause = _WRONG_LENGTH if isinstance(damage, CutOff) else damage
                yield Problem(self._place, f"{cause}; reading went on at byte {later:,}")
                self._stream.restart(later)
        if self._number == 1:
            yield Problem(self._name, "the file is empty")

    @property
    def _place(self) -> str:
        place = f"{self._name}, record {self._number:,} at byte {self._start:,}"
        return f"{place} <{self._url}>" if self._url else place

    def _begin_record(self) -> bytes:
        """Returns its first line, which is empty at the end of the file."""
        stream = self._stream
        self._number, self._url, self._start = self._number + 1, "", None
        stream.allowance = LONGEST_HEADERS
        line, self._next_line = self._next_line or stream.readline(), b""
        while line.isspace():
            line = stream.readline()
        self._start = stream.place if stream.is_gzipped else stream.place - len(line)
        return line

    def _read_record(self, first_line: bytes) -> Content | None:
        """None for a record that holds no answer of a web server. Reads to the record's end."""
        record = self._parse_header(first_line)
        block, checker = record.raw_stream, DigestChecker()
        self._stream.allowance = record.length + LONGEST_HEADERS
        entry = self._entry_of(record, checker)
        while record.raw_stream.read(BLOCK):
            pass
        if block.limit:
            raise CutOff
        if not self._ends_here() and entry:
            return Problem(self._place, "the record is longer than its header says")
        if checker.passed is False:
            return Problem(self._place, "the record is corrupt: its digest is wrong")
        return entry

    def _parse_header(self, first_line: bytes) -> Any:
        try:
            record = self._loader.parse_record_stream(self._stream, first_line, self._format, no_record_parse=True)
        except (ArchiveLoadFailed, EOFError):
            raise Damage(NO_RECORD) from None
        address = _address_of(record)
        self._url = join(address, address) or ""
        if not _LENGTH.fullmatch(record.rec_headers.get_header(_LENGTH_HEADER[record.format]) or ""):
            raise Damage(_BAD_HEADER)
        self._format = record.format
        return record

    def _entry_of(self, record: Any, checker: DigestChecker) -> Content | None:
        if not record.rec_type or (record.rec_type == "response" and not _address_of(record)):
            return Problem(self._place, _BAD_HEADER)
        if self._url and record.rec_type == "revisit":
            return Skipped(SkipReason.REVISIT)
        if not (self._url and record.rec_type in _ANSWERS and record.length):
            return None
        if _SHA1.fullmatch(digest := record.rec_headers.get_header("WARC-Block-Digest") or ""):
            record.raw_stream = DigestVerifyingReader(record.raw_stream, record.length, checker, block_digest=digest)
        try:
            record.http_headers = self._loader.load_http_headers(record.rec_type, self._url, record.raw_stream, None)
        except EOFError:
            raise CutOff from None
        return _answer(record, self._url, self._place)

    def _ends_here(self) -> bool:
        """Blank lines follow a record, unless its writer has counted them into its length."""
        stream = self._stream
        if stream.is_between_members:
            return True
        line = stream.readline()
        if not line.strip() or _STARTS_AS_ARCHIVE.match(line):
            self._next_line = line
            return True
        may_have_overrun = stream.place != self._start if stream.is_gzipped else self._format == "warc"
        if may_have_overrun:  # the next record is to be looked for from this one's start
            raise Damage(_WRONG_LENGTH)
        return False


def _address_of(record: Any) -> str:
    return record.rec_headers.get_header("WARC-Target-URI") or record.rec_headers.get_header("uri") or ""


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
    from rulecrawler.fetch.transport.internals import decompress

    page = decompress(data, coding, PAGE_SIZE)
    return b" " * (PAGE_SIZE + 1) if page is None else page


def _time_of(record: Any) -> dt.datetime:
    headers = record.rec_headers
    digits = re.sub(r"\D", "", headers.get_header("WARC-Date") or headers.get_header("archive-date") or "")
    try:
        return dt.datetime.strptime(digits[:14], "%Y%m%d%H%M%S").replace(tzinfo=dt.UTC)
    except ValueError:
        return dt.datetime.now(dt.UTC)
