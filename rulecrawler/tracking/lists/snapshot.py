"""What a rule remembers of its list: enough to explain the next scan, and never more than a few kilobytes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

from rulecrawler.core.causes import Cause
from rulecrawler.core.item import Item
from rulecrawler.extract.page_kind import PageSignature

LINK_CHARACTERS, _TITLE_CHARACTERS, _DAY_CHARACTERS = 10, 6, 4
MARK_LENGTH = LINK_CHARACTERS + _TITLE_CHARACTERS + _DAY_CHARACTERS
_NO_DAY = "0" * _DAY_CHARACTERS


class Order(StrEnum):
    UNKNOWN = "unknown"  # it is taken to run newest first
    NEWEST_FIRST = "newest first"
    OLDEST_FIRST = "oldest first"
    MIXED = "mixed"


class RowDigest(NamedTuple):
    """A row, in short digests."""

    link: str  # of its identity
    title: str
    day: str

    @property
    def title_key(self) -> str:
        """The title and date, which identify the row when its link changes."""
        return self.title + self.day

    @property
    def is_dated(self) -> bool:
        return self.day != _NO_DAY


def title_digest(title: str) -> str:
    return f"{crc32(title.encode('utf-8', 'replace')) & 0xFFFFFF:06x}"


def digest_of(item: Item) -> RowDigest:
    day = f"{item.date.toordinal() % 0xFFFF + 1:04x}" if item.date else _NO_DAY
    return RowDigest(item.identity[:LINK_CHARACTERS], title_digest(item.title), day)


class Watched(NamedTuple):
    """A row whose withdrawal would be recorded."""

    identity: str
    title: str  # its mark
    day: int  # an ordinal, or 0
    is_pinned: bool = False
    misses: int = 0  # runs in a row in which it was missing from its place


class Box(NamedTuple):
    """A group of links like the items', outside the rule's rows. Titles are digests, the newest first."""

    titles: Sequence[str]
    unread: Sequence[str] = ()  # those that have arrived since the first look, and have not become items
    runs: int = 0  # in which some arrived
    runs_alone: int = 0  # the same, since the list itself last gained a row
    shares: bool = False  # one of its titles has become an item
    has_the_list: bool = False  # most of the rule's rows have gone over to it
    is_dismissed: bool = False


@dataclass(frozen=True)
class ListSnapshot:
    """Stored as a JSON object, so a new field needs a default."""

    marks: str = ""  # those of the last scan in its order, then earlier ones
    last_rows: int = 0  # how many of them the last scan had
    page_sizes: list[int] = field(default_factory=list)  # of the first page in recent scans, the latest last
    digests: list[str] = field(default_factory=list)  # of the first page in recent scans, the latest last
    replays: int = 0  # runs in a row that showed an earlier scan again
    reach: int = 1  # the most pages that the rule was allowed to read
    order: Order = Order.UNKNOWN
    overlaps: bool = False  # two scans have shared rows, so the page is a window on a longer list
    has_turned_over: bool = False  # the last change replaced every row
    unconnected: int = 0  # how many marks, from the front, may have unread rows between them and the rest
    gap_since: int = 0  # Unix seconds
    gap_runs: int = 0
    has_relinked: bool = False
    links_keep_ids: bool = False  # when its links changed, each kept a number or name of its own
    frame: PageSignature | None = None
    links: int = 0  # on the first page
    shapes: list[str] = field(default_factory=list)  # of the items' links, if the list may be empty
    strays: int = 0  # such links that stand outside the list
    left_out: list[str] | None = None  # the kinds of rows that the rule passed over when it was written
    boxes: dict[str, Box] = field(default_factory=dict)
    row_ids: dict[str, str] = field(default_factory=dict)  # the title_key of each JSON row of the last scan, by its id
    has_real_titles: bool = False  # as opposed to one label on most rows
    expects_dates: bool = True
    fields: list[str] = field(default_factory=list)  # those that have been readable
    watched: list[Watched] | None = None  # with `track_changes`

    @cached_property
    def seen(self) -> list[RowDigest]:
        title_at, day_at = LINK_CHARACTERS, LINK_CHARACTERS + _TITLE_CHARACTERS
        texts = (self.marks[start : start + MARK_LENGTH] for start in range(0, len(self.marks), MARK_LENGTH))
        return [RowDigest(text[:title_at], text[title_at:day_at], text[day_at:]) for text in texts]

    @property
    def last(self) -> list[RowDigest]:
        return self.seen[: self.last_rows]

    @property
    def page_size(self) -> int:
        """The rows on the first page, at the last scan."""
        return self.page_sizes[-1] if self.page_sizes else 0

    def after_edit(self) -> "ListSnapshot":
        """An edit that changes how rows are read says anew what is normal for the page."""
        return replace(
            self,
            order=Order.UNKNOWN,
            frame=None,
            shapes=[],
            left_out=None,
            boxes={},
            has_real_titles=False,
            expects_dates=True,
            fields=[],
            digests=[],
        )

    def after_dismissal(self, cause: Cause) -> "ListSnapshot":
        if cause == Cause.GAP:
            return replace(self, unconnected=0, gap_since=0, gap_runs=0)
        if cause == Cause.ROWS_PASSED_OVER:
            boxes = {name: box._replace(is_dismissed=True) for name, box in self.boxes.items()}
            return replace(self, left_out=None, boxes=boxes)  # the next scan notes the rows anew
        if cause == Cause.TITLES_GONE:
            return replace(self, has_real_titles=False)
        return replace(self, expects_dates=False) if cause == Cause.DATES_GONE else self

    def as_text(self) -> str:
        return json.dumps({name: getattr(self, name) for name in self.__dataclass_fields__})

    @classmethod
    def from_text(cls, text: str) -> "ListSnapshot":
        values = json.loads(text or "{}")
        values["order"] = Order(values.get("order", Order.UNKNOWN))
        if values.get("frame"):
            values["frame"] = PageSignature(*values["frame"])
        if values.get("watched"):
            values["watched"] = [Watched(*row) for row in values["watched"]]
        values["boxes"] = {name: Box(*box) for name, box in values.get("boxes", {}).items()}
        return cls(**values)
