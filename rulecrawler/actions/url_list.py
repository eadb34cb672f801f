"""A file with one URL a line, as editors, shells and spreadsheets save it."""

import csv
import re
from typing import NamedTuple

from w3lib.encoding import html_to_unicode

from rulecrawler.core.text import clean

_START = re.compile(r"(?i)https?://")
_WITHOUT_SCHEME = re.compile(r"(?i)\b[\w-]+(?:\.[\w-]+)+(?::\d+)?/|\bwww\.|://|^[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}$")
_NEXT_URL = re.compile(r"(?i)[,;](?=https?://)")
_ENDS = {'"': '"', "'": "'", "<": ">", "(": ")", "“": "”"}


class Line(NamedTuple):
    number: int
    text: str
    url: str | None = None
    fault: str | None = None  # with neither, the line is a heading or a remark


def read_url_list(data: bytes) -> list[Line]:
    """Without blank lines and `#` comments."""
    lines = html_to_unicode(None, data)[1].splitlines()
    delimiter = _delimiter([line for line in lines if _START.search(line) and line.lstrip()[:1] != "#"], lines)
    found = []
    for number, line in enumerate(lines, 1):
        if (text := clean(line)).strip(",;\"' ") and not text.startswith("#"):
            cells = next(csv.reader([line[:100_000]], delimiter=delimiter)) if delimiter else [line]
            found.append(_line(number, text, [clean(cell) for cell in cells]))
    return found


def _delimiter(with_urls: list[str], lines: list[str]) -> str | None:
    """A URL may hold commas and semicolons, so they part cells only where the file shows that it is a table."""
    for delimiter in ",;":
        before_url = re.compile(rf'(?i)^[^:]*{delimiter} ?"?https?://')
        heading = next((line for line in lines if line.strip() and line.lstrip()[0] != "#"), "")
        is_headed = not _START.search(heading) and re.search(rf"(?i)(?:^|{delimiter})\W*(?:url|link|address)", heading)
        is_table = (is_headed and delimiter in heading) or all(map(before_url.match, with_urls))
        if is_table and all(delimiter in line for line in with_urls):
            return delimiter
    return None


def _line(number: int, text: str, cells: list[str]) -> Line:
    words = [word for cell in cells for word in cell.partition(" #")[0].split()]
    urls = list(dict.fromkeys(url for word in words if (url := _url_in(word))))
    if len(urls) == 1 and not _NEXT_URL.search(urls[0]):
        return Line(number, text, urls[0])
    if urls:
        return Line(number, text, fault="it holds several URLs; give each a line of its own")
    if _WITHOUT_SCHEME.search(text):
        return Line(number, text, fault="an address must start with http:// or https://")
    return Line(number, text)


def _url_in(word: str) -> str | None:
    start = _START.search(word)
    if not start:
        return None
    url, end = word[start.start() :], _ENDS.get(word[: start.start()][-1:])
    return (url.rpartition(end)[0] if end and end in url else url).rstrip(",;")
