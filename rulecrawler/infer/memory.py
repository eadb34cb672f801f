"""What a rule has read before, and how a new reading of its page compares with that."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence, Set
from typing import NamedTuple

from rulecrawler.core.identity import link_identity
from rulecrawler.core.item import Item
from rulecrawler.core.text import completes


class Evidence(NamedTuple):
    """Counts of the items that a draft reads."""

    same: int  # known items, with the same title, link and date
    moved: int  # known titles with their dates, whose old links are nowhere on the page
    differing: int  # known items with another title, date or link
    unknown: int
    among_known: int  # of the unknown ones: those between known items, where no news appears

    @property
    def recognised(self) -> int:
        return self.same + self.moved

    @property
    def total(self) -> int:
        return self.recognised + self.differing + self.unknown


class Memory:
    def __init__(self, items: Sequence[Item], ignored: frozenset[str], list_url: str) -> None:
        self.items, self._ignored, self._list_url = items, ignored, list_url
        self._by_link: dict[str, list[Item]] = defaultdict(list)
        self._by_title: dict[str, list[Item]] = defaultdict(list)
        self._keys: dict[str, str] = {}
        for item in items:
            self._by_link[self.key(item.url)].append(item)
            self._by_title[item.title].append(item)

    def key(self, url: str) -> str:
        if url not in self._keys:
            self._keys[url] = link_identity(url, self._ignored, self._list_url)
        return self._keys[url]

    def at(self, url: str) -> list[Item]:
        return self._by_link.get(self.key(url), [])

    def titled(self, title: str) -> list[Item]:
        return self._by_title.get(title, [])

    def compare(self, read: Sequence[tuple[str, str, dt.date | None]], links_on_page: Set[str]) -> Evidence:
        """`read` holds titles, links and dates in the page's order; `links_on_page` holds keys."""
        marks = "".join(self._mark(*row, links_on_page) for row in read)
        same, moved, differing, unknown = map(marks.count, "smdu")
        return Evidence(same, moved, differing, unknown, marks.strip("u").count("u"))

    def _mark(self, title: str, url: str, date: dt.date | None, links_on_page: Set[str]) -> str:
        if known := self.at(url):
            return "s" if any(_same_title(title, k.title) and k.date in (None, date) for k in known) else "d"
        if namesakes := [k for k in self.titled(title) if date and k.date == date]:
            return "d" if all(self.key(k.url) in links_on_page for k in namesakes) else "m"
        return "u"


def _same_title(one: str, other: str) -> bool:
    return one == other or completes(one, other) or completes(other, one)
