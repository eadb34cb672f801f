"""A table with its title, link and date chosen, and the facts that say whether it is the page's main list."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice, pairwise, takewhile, zip_longest
from statistics import fmean

from rulecrawler.core.text.titles import wording
from rulecrawler.core.urls.patterns import home_of, is_document, leads_to_an_item, pattern_of
from rulecrawler.dates.names import month_number
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.fields.date import DateColumn, Days, date_columns
from rulecrawler.infer.fields.link import choose_link
from rulecrawler.infer.fields.title import choose_title, trimmed, wordiness
from rulecrawler.infer.page.regions import Place
from rulecrawler.infer.ranking.features import LIST
from rulecrawler.infer.scoring import thresholds
from rulecrawler.infer.tables.analysis import PageAnalysis
from rulecrawler.infer.tables.table import Column, Table, spread

Read = tuple[str, str, dt.date | None]  # an item's title, link and date

_ELEMENTS_OF_A_HEAD = 20
_ELEMENTS_OF_A_FOOT = 3
_LONGEST_HEADING = 60  # characters
_LEAST_BOARD = 2  # rows
_NUMBER = re.compile(r"\d")
_LEVELS_COMPARED = 6  # above a title
_LEVELS_ALIKE = 3  # above a link
_SIBLINGS_OF_A_ROW = 4
_ROWS_JUDGED, _LINKS_JUDGED = 5, 30


@dataclass(eq=False)
class Part:
    analysis: PageAnalysis
    rows: list[Element]
    urls: list[str]  # of those rows that the table's sample has
    days: list[dt.date]
    before: Element | None  # the last row of the part before it

    @cached_property
    def _head(self) -> list[Element]:
        """What is written between the box of the part before and this one, nearest first, but for column headings."""
        outline = self.analysis.outline
        around = set(self.rows[0].iterancestors())
        boxes = () if self.before is None else (self.before, *self.before.iterancestors())
        start = max((outline.end(box) for box in boxes if box not in around), default=0)
        before = takewhile(lambda e: outline.order[e] >= start, outline.before(self.rows[0], _ELEMENTS_OF_A_HEAD))
        return [e for e in before if e not in around and not e.xpath("ancestor-or-self::tr[th[2]]")]

    @cached_property
    def heading(self) -> str:
        """Empty if it has none, or one that only names a period."""
        outline = self.analysis.outline
        texts = (outline.text(e) for e in self._head if outline.size[e] <= _LONGEST_HEADING)
        text = max(texts, key=len, default="")
        return "" if _NUMBER.search(text) or month_number(text.lower()) else text

    @cached_property
    def more(self) -> set[str]:
        """Where the links lead that stand right above or below it, as "more" does."""
        outline = self.analysis.outline
        end = outline.end(self.rows[-1])
        near = [*self._head, *outline.elements[end : end + _ELEMENTS_OF_A_FOOT]]
        links = (e.get("href", "") for e in near if e.tag == "a")
        return {self.analysis.resolve(link) for link in links if not link.startswith("#")} - {"", *self.urls}

    @cached_property
    def column_headings(self) -> str:
        table = next(self.rows[0].iterancestors("table"), None) if self.rows[0].tag == "tr" else None
        first = None if table is None else next(table.iter("tr"))
        return "" if first is None or first in self.rows else self.analysis.outline.text(first)

    @cached_property
    def home(self) -> str:
        return home_of(self.urls)

    @property
    def is_hidden(self) -> bool:
        return self.analysis.places.of(self.rows[0]).hidden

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


def parts_of(
    rows: list[Element], known: Mapping[Element, tuple[str, dt.date | None]], analysis: PageAnalysis
) -> list[Part]:
    """`known` has the link and the date of the rows that were read."""
    rows_in = Counter(above for row in rows for above in row.iterancestors())

    def container(row: Element) -> Element:
        return next((above for above in row.iterancestors() if rows_in[above] > 1), None)

    parts, before = [], None
    for _, run in groupby(rows, container):
        members = list(run)
        read = [known[row] for row in members if row in known]
        parts.append(Part(analysis, members, [url for url, _ in read], [day for _, day in read if day], before))
        before = members[-1]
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


@dataclass(eq=False)
class ListCandidate:
    analysis: PageAnalysis
    table: Table
    title: Column
    link: Column
    date_column: DateColumn | None

    @cached_property
    def urls(self) -> list[str]:
        return self.analysis.urls(self.link)

    @property
    def days(self) -> Days:
        return self.date_column.days if self.date_column else [None] * len(self.urls)

    @cached_property
    def kept(self) -> list[int]:
        """The places of the rows that are items, and not a heading, a pager or a "more" link among them."""
        read = [place for place, url in enumerate(self.urls) if url and self.title.values[place]]
        has_own_dates = self.date_column and self.date_column.column.origin != "neighbour"
        dated = {place for place in read if self.days[place]}
        dated -= self.date_column.column.borrowed if self.date_column else set()
        expects_date = len(dated) * 2 > len(read)
        sure = dated if has_own_dates else set()
        models = sorted(dated) if expects_date else read
        patterns = Counter(pattern_of(self.urls[place]) for place in models)
        ways = Counter(map(self._way_to_title, models))
        usual_words = fmean(wordiness(self.title.values[place]) for place in models) if models else 0
        rare = 0 if expects_date and has_own_dates else len(read) * thresholds.RARE

        def oddities(place: int) -> int:
            return (
                (expects_date and place not in dated)
                + (patterns[pattern_of(self.urls[place])] <= rare)
                + (ways[self._way_to_title(place)] <= rare)
                + (wordiness(self.title.values[place]) < usual_words / 2)
            )

        return [place for place in read if place in sure or oddities(place) < 2]

    def _way_to_title(self, place: int) -> tuple[str, ...]:
        if not self.table.rows or not self.title.elements or (element := self.title.elements[place]) is None:
            return ()
        row = self.table.rows[place]
        if element is row or self.title.origin == "neighbour":
            return ()
        above = takewhile(lambda e: e is not row, islice(element.iterancestors(), _LEVELS_COMPARED))
        return tuple(e.tag for e in above)

    @cached_property
    def rows(self) -> list[Element]:
        """The elements of the page that the rule should select."""
        dropped = set(self.table.rows) - {self.table.rows[place] for place in self.kept if self.table.rows}
        return [row for row in self.table.group if row not in dropped]

    @cached_property
    def addresses(self) -> set[str]:
        return {self.urls[place] for place in self.kept}

    @property
    def count(self) -> float:
        return len(self.addresses) * self.table.count / len(self.urls)

    @cached_property
    def place(self) -> Place:
        return self.analysis.places.of(self.rows[len(self.rows) // 2].getparent()) if self.rows else Place()

    @cached_property
    def parts(self) -> list[Part]:
        """The runs of rows that share a container."""
        known = {self.table.rows[at]: (self.urls[at], self.days[at]) for at in self.kept} if self.rows else {}
        return parts_of(self.rows, known, self.analysis)

    @cached_property
    def elements(self) -> list[Element]:
        """The rows, and the siblings that follow each, where an item is spread over several elements."""
        outline, rows = self.analysis.outline, set(self.rows)
        origins = (self.title.origin, self.date_column and self.date_column.column.origin)
        has_second_rows = all((after := row.getnext()) is not None and not outline.links[after] for row in self.rows)
        if "neighbour" not in origins and not (has_second_rows and self.rows and self.rows[0].tag == "tr"):
            return self.rows
        found, most = [], _SIBLINGS_OF_A_ROW
        for row, following in zip_longest(self.rows, self.rows[1:]):
            has_next = following is not None and following.getparent() is row.getparent()
            after = list(islice(takewhile(lambda e: e not in rows, row.itersiblings()), _SIBLINGS_OF_A_ROW))
            most = len(after) if has_next else most  # the last row has as many as the one before it
            found += [row, *after[:most]]
        return found

    @cached_property
    def text_size(self) -> int:
        """In characters."""
        size, own = self.analysis.outline.size, set(self.elements)
        tails = (len((e.tail or "").strip()) for e in own) if self.elements is not self.rows else ()
        return sum(tails) + sum(size[element] for element in own if element.getparent() not in own)

    @property
    def prose_outside(self) -> int:
        return self.analysis.places.prose_outside(self.elements[0], self.elements[-1])

    @cached_property
    def text_share(self) -> float:
        """Of the page's text."""
        if not self.rows:
            return thresholds.SHARE_OF_DATA if self.analysis.is_html else 1
        return min(1, self.text_size / max(1, self.analysis.outline.size[self.analysis.outline.root]))

    @cached_property
    def item_links(self) -> float:
        """The share of its links whose addresses look like those of items, and not of a site's sections."""
        return fmean(map(leads_to_an_item, self.addresses))

    @property
    def like_items(self) -> float:
        return max(self.item_links, self.dated)

    @cached_property
    def wordy(self) -> float:
        """From 0 to 1: how far its titles are long and differ. Dates and files make up for short ones."""
        titles = [self.title.values[place] for place in self.kept]
        wordy = fmean(map(wordiness, titles)) * (1 + len(set(map(wording, titles))) / len(titles)) / 2
        are_files = all(map(is_document, self.addresses))
        return wordy ** (1 - thresholds.DATES_EXCUSE_BREVITY * max(self.dated, are_files))

    @property
    def links_alike(self) -> float:
        return max(Counter(map(pattern_of, self.addresses)).values()) / len(self.addresses)

    @cached_property
    def rows_alike(self) -> float:
        """The share of its other rows that are built as the most typical one is."""
        alike = max(Counter(map(self._way_to_title, self.kept)).values())
        return (alike - 1) / (len(self.kept) - 1) if self.kept[1:] else 1

    @cached_property
    def joins_boards(self) -> bool:
        return are_several_boards(self.parts)

    @property
    def is_paged(self) -> bool:
        return bool(self.rows) and self.analysis.is_before_pager(self.rows[-1])

    @cached_property
    def is_misnamed(self) -> bool:
        """It stands in something with the name of a menu or sidebar, but is what the page is about."""
        place = self.place
        if not place.margin or place.hidden or self.dated <= thresholds.MOSTLY:
            return False
        is_long = self.count > thresholds.SIDEBAR_ROWS
        if is_long and self.text_share > thresholds.SIDEBAR_SHARE:
            return True
        if place.by_tag or self.is_headed_as_an_aside:
            return False
        return self.is_under_page_heading or (is_long and self.text_size > self.analysis.places.central_size)

    @cached_property
    def is_under_page_heading(self) -> bool:
        return bool(self.rows) and self.analysis.places.is_under_page_heading(self.rows[0])

    @property
    def is_headed_as_an_aside(self) -> bool:
        return bool(self.rows) and self.analysis.places.is_after_aside_heading(self.rows[0])

    @property
    def dated(self) -> float:
        """From 0 to 1; a date that is only part of the title or of the link counts for less."""
        return min(1, self.date_column.score / thresholds.SURE_DATE) if self.date_column else 0

    @cached_property
    def score(self) -> float:
        return LIST.score(self) if self.kept else 0

    @property
    def has_one_item_a_row(self) -> bool:
        return self.items_a_row <= 2

    @cached_property
    def items_a_row(self) -> float:
        """More than 1 where each row is itself a list, with further links in the manner of its own."""
        if not (outline := self.table.outline) or not self.link.elements:
            return 1
        counts = []
        for place in spread(self.kept, _ROWS_JUDGED):
            row, link = self.table.rows[place], self.link.elements[place]
            others = (a for a in islice(row.iter("a"), _LINKS_JUDGED) if link is not None and _alike(a, link))
            counts.append(
                len({a.get("href") for a in others if wordiness(outline.text(a)) > thresholds.PLAUSIBLE_TITLE})
            )
        return max(1, fmean(counts))

    def read(self) -> list[Read]:
        """The title, link and date of each item."""
        days, firsts = self.days, {self.urls[place]: place for place in reversed(self.kept)}
        return [(self.title.values[place], self.urls[place], days[place]) for place in sorted(firsts.values())]

    def field_expressions(self) -> dict[str, str]:
        dates = self.date_column.expressions() if self.date_column else {}
        # A title that is the link's own text is best named as the link is.
        twins = (c for c in self.table.texts if c.selector == self.link.selector and not self.title.regex)
        title = next((column for column in twins if column.values == self.title.values), self.title)
        return title.expressions("title") | self.link.expressions("url") | dates


def _alike(one: Element, other: Element) -> bool:
    """Whether two links stand in like elements."""
    for _ in range(_LEVELS_ALIKE):
        if one is other or one is None or other is None:
            break
        if (one.tag, one.get("class")) != (other.tag, other.get("class")):
            return False
        one, other = one.getparent(), other.getparent()
    return True


def read_table(table: Table, analysis: PageAnalysis, title: Column | None = None) -> ListCandidate | None:
    """With the columns that look most like a title, a link and a date."""
    title = title or choose_title(table)
    link = title and choose_link(table, title, analysis.urls)
    if not title or not link:
        return None
    title = trimmed(title)
    date_column = next((d for d in date_columns(table, title, analysis.now, analysis.language) if d.score), None)
    candidate = ListCandidate(analysis, table, title, link, date_column)
    return candidate if candidate.kept else None
