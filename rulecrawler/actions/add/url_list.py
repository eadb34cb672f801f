"""Reads a file of URLs, with optional site and section names, as editors and spreadsheets save it."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from w3lib.encoding import html_to_unicode

from rulecrawler.core.text.clean import clean

Cells = list[str]

_SECTION = re.compile(r"(?i)section|area|board|categor|channel|rubri|栏目|[版板]块|频道|类别|分类")
_SITE = re.compile(
    r"(?i)site|\bapp|organi[sz]|institut|depart|school|facult|agency|court|office|source"
    r"|网站|站点|单位|部门|院系|学院|学校|机构|来源"
)
_NAME = re.compile(r"(?i)name|title|\bnom|名")
_OF_A_PERSON = re.compile(r"(?i)contact|owner|user|first|last|联系|负责|姓名")
_ADDRESS = re.compile(r"(?i)url|link|address|网址|链接|地址")
_NO_NAME = re.compile(r"(?i)[\W\d_]*|.*(?:://|\S@\S).*|#.*|yes|no|true|false|n/?a|null")
_START = re.compile(r"(?i)https?://")
_WITHOUT_SCHEME = re.compile(r"(?i)\b[\w-]+(?:\.[\w-]+)+(?::\d+)?/|\bwww\.|://|^[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}$")
_NEXT_URL = re.compile(r"(?i)[,;](?=https?://)")
_OPEN_CELL = re.compile(r'(?:^|[,;\t])"[^"]*$')
_ENDS = {'"': '"', "'": "'", "<": ">", "(": ")", "“": "”"}
_LONGEST_LINE, _LINES_OF_A_RECORD = 100_000, 20


class NameColumns(NamedTuple):
    headings: Cells | None
    site: int | None
    section: int | None

    def names_in(self, cells: Cells) -> tuple[str | None, str | None]:
        return _name_at(cells, self.site), _name_at(cells, self.section)


def name_columns(above: list[Cells], rows: list[Cells]) -> NameColumns:
    """By their headings, which are the last of the lines `above`. Without any, the first two columns of names."""
    width = max(map(len, rows), default=0)
    filled = [place for place in range(width) if any(_name_at(row, place) for row in rows)]
    headings = next((cells for cells in reversed(above) if _are_headings(cells)), None)
    if headings is None:
        places = iter(filled)
        return NameColumns(None, next(places, None), next(places, None))
    titles = {place: headings[place] for place in filled if place < len(headings)}
    titles = {place: title for place, title in titles.items() if not _OF_A_PERSON.search(title)}
    section = _take(titles, _SECTION)
    site = _take(titles, _SITE)
    site = _take(titles, _NAME) if site is None else site
    return NameColumns(headings, site, _take(titles, _NAME) if section is None else section)


def _are_headings(cells: Cells) -> bool:
    """Whether the cells are column headings, and not the sheet's title."""
    return sum(map(bool, cells)) > 1 or (len(cells[0].split()) == 1 and bool(_ADDRESS.match(cells[0])))


def _take(titles: dict[int, str], pattern: re.Pattern[str]) -> int | None:
    """Removes the first heading that fits, and gives its place. "Site name" goes before "Site code"."""
    fitting = [place for place, title in titles.items() if pattern.search(title)]
    place = min(fitting, key=lambda place: not _NAME.search(titles[place]), default=None)
    if place is not None:
        del titles[place]
    return place


def _name_at(cells: Cells, place: int | None) -> str | None:
    if place is None or place >= len(cells) or _NO_NAME.fullmatch(cells[place]):
        return None
    return cells[place]


class Line(NamedTuple):
    number: int
    text: str
    url: str | None = None
    fault: str | None = None  # with neither, the line is a heading or a remark
    app_name: str | None = None
    info_area: str | None = None


class _Record(NamedTuple):
    number: int
    text: str
    cells: list[str]


def read_url_list(data: bytes) -> list[Line]:
    """Without blank lines, `#` comments and a table's headings."""
    texts = re.split(r"\r\n?|\n", html_to_unicode(None, data)[1])
    records = list(_records(texts, _delimiter(texts)))
    lines = [_line(record) for record in records]
    first = next((place for place, line in enumerate(lines) if line.url or line.fault), 0)
    rows = [record.cells for record, line in zip(records, lines, strict=True) if line.url]
    columns = name_columns([record.cells for record in records[:first]], rows)
    named: list[Line] = []
    for record, line in zip(records, lines, strict=True):
        if line.url:
            named.append(_with_names(line, *columns.names_in(record.cells), named[-1] if named else None))
        elif record.cells != columns.headings:
            named.append(line)
    return named


def _is_content(text: str) -> bool:
    """Whether the line is neither blank nor a comment. A column headed "#" makes no comment."""
    is_comment = clean(text).startswith("#") and not re.match(r"#[,;\t](?!.*://)", text)
    return bool(clean(text).strip(",;\"' ")) and not is_comment


def _delimiter(texts: list[str]) -> str | None:
    """A URL may hold commas and semicolons, so they part cells only where the file shows that it is a table."""
    lines = [text for text in texts if _is_content(text)]
    with_urls = [line for line in lines if _START.search(line)]
    above = lines[: lines.index(with_urls[0])] if with_urls else []
    for delimiter in "\t,;":
        before_url = re.compile(rf'(?i)^(?:(?!://).)*{delimiter} *"?https?://')
        before_name = re.compile(rf'(?i)https?://[^\s"{delimiter}]*"?{delimiter}(?!https?:)[^=&/]*$')
        is_headed = any(delimiter in line for line in above[-1:])
        is_table = is_headed or all(map(before_url.match, with_urls))
        is_table = is_table or all(before_name.search(line) and _ends_in_a_name(line) for line in with_urls)
        having = sum(delimiter in line for line in with_urls)
        if (is_table or delimiter == "\t") and having * 2 > len(with_urls):
            return delimiter
    return "\t" if any("\t" in line for line in with_urls) else None


def _ends_in_a_name(line: str) -> bool:
    """Whether a comma or semicolon starts a name, and is not part of an address such as `?ids=1,2`."""
    return bool(re.search(r'[,;](?: *"| |[A-Z][^.,;]*(?:[,;]|$)|[^\x00-\x7f])', line))


def _records(texts: list[str], delimiter: str | None) -> Iterator[_Record]:
    place = 0
    while place < len(texts):
        length = 1
        if _is_content(texts[place]):
            length = _lines_of_record(texts, place) if delimiter else 1
            text = " ".join(texts[place : place + length])[:_LONGEST_LINE]
            cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True)) if delimiter else [text]
            yield _Record(place + 1, clean(text), [clean(cell) for cell in cells])
        place += length


def _lines_of_record(texts: list[str], start: int) -> int:
    """A quoted cell may hold line breaks. A stray quotation mark must not swallow the next address."""
    opened = _OPEN_CELL.search(texts[start][:_LONGEST_LINE]) if texts[start].count('"') % 2 else None
    if not opened or _START.search(opened[0]):
        return 1
    for length, text in enumerate(texts[start + 1 : start + _LINES_OF_A_RECORD], 2):
        if _START.search(text.partition('"')[0]):
            break
        if text.count('"') % 2:
            return length
    return 1


def _line(record: _Record) -> Line:
    number, text, cells = record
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


def _with_names(line: Line, app_name: str | None, info_area: str | None, above: Line | None) -> Line:
    """Fills in missing site names from above, since a spreadsheet saves a merged cell in its first row only."""
    if not app_name and above and above.url and _host(above.url) == _host(line.url or ""):
        app_name = above.app_name
    return line._replace(app_name=app_name, info_area=info_area)


def _host(url: str) -> str:
    return url.partition("://")[2].partition("/")[0].lower()
