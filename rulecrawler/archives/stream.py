"""An archive's bytes, decompressed, and the way on after damage.

Warcio takes a file that is cut off, or whose gzip data is corrupt, for one that has ended. So we decompress.
"""

import re
import zlib
from collections.abc import Iterator
from typing import IO, Any

BLOCK = 256 * 1024
LONGEST_HEADERS = 4 * BLOCK  # warcio would read a line that never ends into memory
NO_RECORD = "no WARC or ARC record begins here"

_GZIP = b"\x1f\x8b"
_GZIP_WINDOW = 31  # zlib's name for the gzip format
_MEMBER_START = re.compile(rb"\x1f\x8b\x08")
_WARC_START = re.compile(rb"(?<=\n)WARC/[01]\.\d{1,2}\r?\n")
_FIRST_LINE = re.compile(rb"WARC/\d|\S+ \S+ \d{14} ")  # of a WARC or an ARC record
_OVERLAP = 16  # bytes, so that a start which lies across two blocks is found
_ENOUGH_TO_TELL = 4096  # bytes


class Damage(Exception):
    """The next record can't be found by reading on."""


class CutOff(Damage):
    def __init__(self) -> None:
        super().__init__("the file is cut off")


class ArchiveStream:
    """Reads a file that is plain, gzipped record by record, or gzipped as a whole."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.is_gzipped = file.read(len(_GZIP)) == _GZIP
        self.restart(0)

    def restart(self, place: int) -> None:
        """Goes on at this byte of the file."""
        self._file.seek(place)
        self._input = self._output = b""
        self._given = 0  # of `_output`
        self._member: Any = None
        self._member_start = place
        self.allowance = LONGEST_HEADERS  # bytes that may be read before that counts as damage

    @property
    def place(self) -> int:
        """In the file, where the next byte is, or the start of the gzip member that gave the last one."""
        if self.is_gzipped:
            return self._member_start
        return self._file.tell() - len(self._output) + self._given

    @property
    def is_between_members(self) -> bool:
        return self.is_gzipped and self._member is None and self._given == len(self._output)

    def read(self, size: int) -> bytes:
        """At most so many bytes, and none only at the end."""
        self._fill()
        return self._take(size)

    def readline(self, size: int | None = None) -> bytes:
        line, most = b"", LONGEST_HEADERS if size is None else size
        while len(line) < most and not line.endswith(b"\n") and self._fill():
            end = self._output.find(b"\n", self._given) + 1 or len(self._output)
            line += self._take(min(end - self._given, most - len(line)))
        return line

    def next_record_after(self, place: int) -> int | None:
        """Where a later record begins: at a gzip member, or in a plain file at a WARC header."""
        if not self.is_gzipped:
            return next(self._places_of(_WARC_START, place), None)
        return next(filter(self._holds_record, self._places_of(_MEMBER_START, place + 1)), None)

    def _places_of(self, pattern: re.Pattern[bytes], start: int) -> Iterator[int]:
        while block := self._bytes_at(start, BLOCK + _OVERLAP):
            yield from (start + match.start() for match in pattern.finditer(block))
            start += BLOCK

    def _holds_record(self, place: int) -> bool:
        member = zlib.decompressobj(_GZIP_WINDOW)
        try:
            head = member.decompress(self._bytes_at(place, _ENOUGH_TO_TELL), _ENOUGH_TO_TELL)
        except zlib.error:
            return False
        return bool(_FIRST_LINE.match(head))

    def _bytes_at(self, place: int, size: int) -> bytes:
        self._file.seek(place)
        return self._file.read(size)

    def _take(self, size: int) -> bytes:
        data = self._output[self._given : self._given + size]
        self._given += len(data)
        self.allowance -= len(data)
        return data

    def _fill(self) -> bool:
        """Whether there is anything left to take."""
        if self.allowance < 0:
            raise Damage(NO_RECORD)
        if self._given == len(self._output):
            self._output = self._inflated() if self.is_gzipped else self._file.read(BLOCK)
            self._given = 0
        return bool(self._output)

    def _inflated(self) -> bytes:
        """A whole member if it is small, so that none of it is handed on before its checksum has been checked."""
        output = b""
        while len(output) < BLOCK and not (output and self._member is None):
            data, self._input = self._input or self._file.read(BLOCK), b""
            if not data:
                if self._member and not output:
                    raise CutOff
                break
            if self._member is None:
                if not (data := data.lstrip(b"\0")):  # tapes and disks pad files
                    continue
                self._member = zlib.decompressobj(_GZIP_WINDOW)
                self._member_start = self._file.tell() - len(data)
            try:
                output += self._member.decompress(data, BLOCK)
            except zlib.error:
                raise Damage("the compressed data is corrupt") from None
            self._input = self._member.unused_data or self._member.unconsumed_tail
            if self._member.eof:
                self._member = None
        return output
