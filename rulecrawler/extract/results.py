"""What reading a page gives."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from rulecrawler.core.item import Item
from rulecrawler.core.urls.identity import digest
from rulecrawler.extract.navigation.forms import Target
from rulecrawler.extract.page_kind import PageSignature
from rulecrawler.extract.rows.outside_links import OutsideLink
from rulecrawler.extract.rows.unmatched import UnmatchedRow


class Missing(StrEnum):
    """Why a row gave no item."""

    TITLE = "title"
    LINK = "link"
    PLAIN_LINK = "plain link"  # it has a script call instead
    OWN_IDENTITY = "own identity"


class Dropped(NamedTuple):
    number: int  # the row's place on the page, from 1
    lack: Missing
    reason: str  # the same in words
    source: str


@dataclass
class Extraction:
    source_digest: str  # of the area, which spares parsing it again, then of the rows
    same_source: bool = False  # either is as the caller knew it, so nothing more was read
    rows_found: int = 0
    items: list[Item] = field(default_factory=list)
    rows: list[Item] = field(default_factory=list)  # the items and the filtered rows, in the page's order
    skipped: list[Dropped] = field(default_factory=list)  # no title or no link
    clashing: list[Dropped] = field(default_factory=list)  # an earlier row's identity, under another title
    filtered: list[Item] = field(default_factory=list)
    undated: list[str] = field(default_factory=list)  # the date text of each row whose date could not be read
    passed_over: list[UnmatchedRow] = field(default_factory=list)  # rows of the list that the rule doesn't take
    outside: list[OutsideLink] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    next_url: str | None = None
    next_click: Target | None = None  # the request of a pager that is no plain link: a postback or a button
    frame: PageSignature = field(default_factory=PageSignature)
    links: int = 0  # in the whole page

    @property
    def is_empty(self) -> bool:
        return not self.items and not self.filtered

    @cached_property
    def rows_digest(self) -> str:
        """Of the rows as items, so that a view counter or a session id inside a row changes nothing."""
        rows = [f"{row.identity}{row.date}{row.title}{row.fields or ''}{row.summary or ''}" for row in self.rows]
        others = [*(row.kind for row in self.passed_over), *sorted(link.title for link in self.outside)]
        return digest("\n".join([*rows, *others, str((self.rows_found, len(self.skipped)))]))
