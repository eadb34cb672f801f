"""The parts of a list that is broken up, and whether they are one list or several boards with the same markup."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise, takewhile

from rulecrawler.dates.names import month_number
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.fields.link import home_of, is_document
from rulecrawler.infer.scoring import thresholds
from rulecrawler.infer.tables.analysis import Survey

_ELEMENTS_OF_A_HEAD = 20
_ELEMENTS_OF_A_FOOT = 3
_LONGEST_HEADING = 60  # characters
_LEAST_BOARD = 2  # rows
_NUMBER = re.compile(r"\d")


@dataclass(eq=False)
class Part:
    survey: Survey
    rows: list[Element]
    urls: list[str]  # of those rows that the table's sample has
    days: list[dt.date]
    start: int  # the place in the outline where the part before it ends

    @cached_property
    def _head(self) -> list[Element]:
        """What is written between the part before and this one, nearest first, but for a table's column headings."""
        outline = self.survey.outline
        around = set(self.rows[0].iterancestors())
        before = takewhile(lambda e: outline.order[e] >= self.start, outline.before(self.rows[0], _ELEMENTS_OF_A_HEAD))
        return [e for e in before if e not in around and not e.xpath("ancestor-or-self::tr[th[2]]")]

    @cached_property
    def heading(self) -> str:
        """Empty if it has none, or one that only names a period."""
        outline = self.survey.outline
        texts = (outline.text(e) for e in self._head if outline.size[e] <= _LONGEST_HEADING)
        text = max(texts, key=len, default="")
        return "" if _NUMBER.search(text) or month_number(text.lower()) else text

    @cached_property
    def more(self) -> set[str]:
        """Where the links lead that stand right above or below it, as "more" does."""
        outline = self.survey.outline
        end = outline.end(self.rows[-1])
        near = [*self._head, *outline.elements[end : end + _ELEMENTS_OF_A_FOOT]]
        links = (e.get("href", "") for e in near if e.tag == "a")
        return {self.survey.resolve(link) for link in links if not link.startswith("#")} - {"", *self.urls}

    @cached_property
    def column_headings(self) -> str:
        table = next(self.rows[0].iterancestors("table"), None) if self.rows[0].tag == "tr" else None
        first = None if table is None else next(table.iter("tr"))
        return "" if first is None or first in self.rows else self.survey.outline.text(first)

    @cached_property
    def home(self) -> str:
        return home_of(self.urls)

    @property
    def is_hidden(self) -> bool:
        return self.survey.places.of(self.rows[0]).hidden

    def is_another_board_than(self, other: "Part") -> bool:
        """Each has a heading, and a "more" link or a folder of its own. Files are only sorted by kind in that way."""
        if min(len(self.urls), len(other.urls)) < _LEAST_BOARD:
            return False
        are_apart = not self.home.startswith(other.home) and not other.home.startswith(self.home)
        if not self.heading or not other.heading or self.heading == other.heading:
            return False
        if self.more - other.more and other.more - self.more:
            return True
        return are_apart and not is_document(self.urls[0])


def parts_of(rows: list[Element], known: Mapping[Element, tuple[str, dt.date | None]], survey: Survey) -> list[Part]:
    """`known` has the link and the date of the rows that were read."""
    rows_in = Counter(above for row in rows for above in row.iterancestors())

    def container(row: Element) -> Element:
        return next((above for above in row.iterancestors() if rows_in[above] > 1), None)

    parts, start = [], 0
    for _, run in groupby(rows, container):
        members = list(run)
        read = [known[row] for row in members if row in known]
        parts.append(Part(survey, members, [url for url, _ in read], [day for _, day in read if day], start))
        start = survey.outline.end(members[-1])
    return parts


def run_on(parts: Sequence[Part]) -> bool:
    """Whether each part's dates take up where those of the part before it end."""
    if not all(part.days for part in parts):
        return False
    seams = [(before.days[-1], after.days[0]) for before, after in pairwise(parts)]
    return all(last >= first for last, first in seams) or (
        all(last <= first for last, first in seams) and all(part.days[0] <= part.days[-1] for part in parts)
    )


def are_several_boards(parts: Sequence[Part]) -> bool:
    if len(parts) > thresholds.MOST_BOARDS or run_on(parts):
        return False
    return any(after.is_another_board_than(before) for before, after in pairwise(parts))
