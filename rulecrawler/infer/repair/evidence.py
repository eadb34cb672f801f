"""What a rule has read before, and how a new reading of its page compares with that."""

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import dropwhile, takewhile
from typing import Any, NamedTuple

from rulecrawler.core.item import Item
from rulecrawler.core.text.titles import are_one_title
from rulecrawler.core.urls.identity import link_identity
from rulecrawler.extract.page_kind import PageSignature
from rulecrawler.infer.ranking.candidate import Read
from rulecrawler.tracking.lists.order import longest_rise
from rulecrawler.tracking.lists.snapshot import Box

_MOST_PINNED = 5


@dataclass
class KnownItems:
    """What is known of a rule's list from its good runs."""

    row: Mapping[str, Any]  # of `rules`, even if its expressions can't be run
    items: Sequence[Item]  # that the rule has listed
    usual: float | None = None  # the number of items on its first page
    is_degraded: bool = False  # the rule reads something, but its runs have raised a doubt
    last_read: Sequence[Item] = ()  # those of `items` that its first page last showed, in their order
    frame: PageSignature | None = None  # of that page
    left_out: Set[str] | None = None  # the kinds of rows that it passes over on purpose, if known
    boxes: dict[str, Box] = field(default_factory=dict)  # of like links outside its rows


class Evidence(NamedTuple):
    """Counts of the items that a draft reads, and of those that it doesn't."""

    same: int  # known items, with the same title, link and date
    moved: int  # known titles with their dates, whose old links are nowhere on the page
    differing: int  # known items with another title, date or link
    unknown: int
    among_known: int  # of the unknown ones: those between known items, where no news appears
    by_title: int = 0  # of the moved ones: those with no date to confirm them
    displaced: int = 0  # of the last reading's items: those that now stand in another order
    holes: int = 0  # of the same: those that are gone from between the others
    gone_from_top: int = 0

    @property
    def recognised(self) -> int:
        return self.same + self.moved

    @property
    def total(self) -> int:
        return self.recognised + self.differing + self.unknown


class _MatchKind(Enum):
    SAME = auto()
    MOVED = auto()
    DIFFERING = auto()
    UNKNOWN = auto()


class _Match(NamedTuple):
    title: str
    date: dt.date | None
    kinship: _MatchKind
    item: Item | None = None  # the known one


class RowIndex:
    def __init__(
        self, known_items: KnownItems, ignored: frozenset[str], list_url: str, links: Iterable[str] = ()
    ) -> None:
        """`links` are all those of today's page."""
        self._ignored, self._list_url = ignored, list_url
        self._by_link: dict[str, list[Item]] = defaultdict(list)
        self._by_title: dict[str, list[Item]] = defaultdict(list)
        self._keys: dict[str, str] = {}
        for item in known_items.items:
            self._by_link[self.key(item.url)].append(item)
            self._by_title[item.title].append(item)
        self._last_read = known_items.last_read
        self._ranks = {item.identity: rank for rank, item in enumerate(known_items.last_read)}
        self._on_page = set(map(self.key, links))

    def key(self, url: str) -> str:
        if url not in self._keys:
            self._keys[url] = link_identity(url, self._ignored, self._list_url)
        return self._keys[url]

    def at(self, url: str) -> list[Item]:
        return self._by_link.get(self.key(url), [])

    def titled(self, title: str) -> list[Item]:
        return self._by_title.get(title, [])

    def is_on_page(self, item: Item) -> bool:
        return self.key(item.url) in self._on_page

    def known_as(self, item: Item) -> Item | None:
        """The item that this one was before, if any."""
        return self._match(item.title, item.url, item.date, is_dateless=False).item

    def compare(self, read: Sequence[Read], awaited: Container[str] = (), is_dateless: bool = False) -> Evidence:
        """`read` is in the page's order.

        `awaited` holds the titles of rows that the rule is known to have missed, and `is_dateless` says that the
        page shows no dates at all.
        """
        matches = [self._match(*row, is_dateless) for row in read]
        same, moved, differing, unknown = (sum(m.kinship == kinship for m in matches) for kinship in _MatchKind)
        ranks = [self._ranks[m.item.identity] for m in matches if m.item and m.item.identity in self._ranks]
        unawaited = [match for match in matches if match.item or match.title not in awaited]
        top, bottom = min(ranks, default=0), max(ranks, default=0)
        return Evidence(
            same,
            moved,
            differing,
            unknown,
            among_known=self._among_known(unawaited) + self._in_place_of_known(unawaited, ranks),
            by_title=sum(m.kinship == _MatchKind.MOVED and not (m.date and m.item and m.item.date) for m in matches),
            displaced=len(ranks) - max(longest_rise(ranks), longest_rise(ranks[::-1])),
            holes=len(set(range(top, bottom)) - set(ranks)),
            gone_from_top=sum(not self.is_on_page(item) for item in self._last_read[:top]),
        )

    def _match(self, title: str, url: str, date: dt.date | None, is_dateless: bool) -> _Match:
        def has_the_date(item: Item) -> bool:
            return is_dateless or item.date in (None, date)

        if known := self.at(url):
            same = [item for item in known if are_one_title(title, item.title) and has_the_date(item)]
            return _Match(title, date, _MatchKind.SAME if same else _MatchKind.DIFFERING, (same or known)[0])
        if same_titled := [item for item in self.titled(title) if date and item.date == date]:
            has_left = not all(map(self.is_on_page, same_titled))
            return _Match(title, date, _MatchKind.MOVED if has_left else _MatchKind.DIFFERING, same_titled[0])
        # With no date to go by, a title counts only if it stood once in the last reading, where it has a place.
        recent = [item for item in self.titled(title) if item.identity in self._ranks and has_the_date(item)]
        if len(recent) == 1 and not self.is_on_page(recent[0]):
            return _Match(title, date, _MatchKind.MOVED, recent[0])
        return _Match(title, date, _MatchKind.UNKNOWN)

    def _among_known(self, matches: list[_Match]) -> int:
        """The unknown rows between known ones, apart from news under pinned rows."""
        from_first = list(dropwhile(_is_unknown, matches))
        inner = list(dropwhile(_is_unknown, reversed(from_first)))[::-1]
        pinned = list(takewhile(lambda match: match.item, inner))
        block = list(takewhile(_is_unknown, inner[len(pinned) :]))
        below = inner[len(pinned) + len(block) :]
        news = len(block) if self._is_news(block, pinned, below) else 0
        return sum(map(_is_unknown, inner)) - news

    def _is_news(self, block: list[_Match], pinned: list[_Match], below: list[_Match]) -> bool:
        if len(pinned) > _MOST_PINNED:
            return False
        dates = [match.date for match in block if match.date]
        if dates:
            return all(min(dates) >= match.date for match in (*pinned, *below) if match.date and match.item)
        return [match.item for match in pinned] == list(self._last_read[: len(pinned)])

    def _in_place_of_known(self, matches: list[_Match], ranks: list[int]) -> int:
        """The unknown rows at the end, as far as known ones used to follow there. Pinned rows prove no place."""
        if not ranks or ranks[-1] != max(ranks) or self._are_pinned(ranks):
            return 0
        trailing = sum(1 for _ in takewhile(_is_unknown, reversed(matches)))
        return min(trailing, len(self._last_read) - 1 - ranks[-1])

    def _are_pinned(self, ranks: list[int]) -> bool:
        return len(ranks) <= _MOST_PINNED and ranks == list(range(len(ranks)))


def is_newer(url: str, day: dt.date | None, items: Sequence[Item]) -> bool:
    """Whether a row came after all these items: by its date, or else by the numbers in its link."""
    if day and (days := [item.date for item in items if item.date]):
        return day >= max(days)
    return all(_numbers(url) > _numbers(item.url) for item in items)


def _numbers(url: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,18}", url.split("/", 3)[-1])]


def as_read(items: Iterable[Item]) -> list[Read]:
    return [(item.title, item.url, item.date) for item in items]


def _is_unknown(match: _Match) -> bool:
    return match.item is None
