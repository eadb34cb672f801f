"""Which columns of a spreadsheet of URLs hold the names of the sites and of their sections."""

import re
from typing import NamedTuple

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
    """As opposed to the sheet's title."""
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
