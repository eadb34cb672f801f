"""A rule's reading of its list, which grows page by page and knows when it has gone far enough."""

import datetime as dt
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from itertools import pairwise

from rulecrawler.core.item import Item
from rulecrawler.core.page import Page
from rulecrawler.extract.navigation.pager_labels import has_pager
from rulecrawler.extract.results import Extraction
from rulecrawler.rules.rule import Rule
from rulecrawler.tracking.lists import empty_page
from rulecrawler.tracking.lists.order import order_of
from rulecrawler.tracking.lists.snapshot import ListSnapshot, Order, RowDigest, digest_of

FULL = 0.9  # of its usual rows, a page is full
_SHORT_TAIL = 2  # so many unknown rows at the end have only moved up into free places


class Stop(StrEnum):
    """Why a scan ended. These values are stored."""

    KNOWN = "known"  # a page brought nothing new
    END = "end"
    NO_PAGING = "no_paging"
    MAX_PAGES = "max_pages"
    CRAWL_DELAY = "crawl_delay"
    FAILED = "failed"


class SeenRows:
    """Knows rows by their links. If those have changed, it takes a title and date that are unique, or two in a row."""

    def __init__(self, marks: Sequence[RowDigest]) -> None:
        self._links = {mark.link for mark in marks}
        self._title_keys = [mark.title_key for mark in marks]

    def flags(self, marks: Sequence[RowDigest]) -> list[bool]:
        known = [mark.link in self._links for mark in marks]
        if all(known) or not self._title_keys:
            return known
        title_keys = [mark.title_key for mark in marks]
        before, now = Counter(self._title_keys), Counter(title_keys)
        pairs = {pair for pair in pairwise(self._title_keys) if pair[0] != pair[1]}
        for place, title_key in enumerate(title_keys):
            neighbours = pairwise(title_keys[max(0, place - 1) : place + 2])
            known[place] = known[place] or before[title_key] == now[title_key] == 1 or not pairs.isdisjoint(neighbours)
        return known


class ListScan:
    """It keeps what it needs of the first page, and not the page itself."""

    def __init__(self, rule: Rule, snapshot: ListSnapshot, page: Page, found: Extraction, now: dt.datetime) -> None:
        self.rule, self.snapshot = rule, snapshot
        self.today = now.astimezone(rule.timezone).date()
        self.rows: list[Item] = []  # filtered ones too, each once
        self.marks: list[RowDigest] = []
        self.pages: list[int] = []  # the number of the page that each row is on
        self.sizes: list[int] = []  # of each page
        self.unmatched_kinds: set[str] = set()
        self.order = snapshot.order
        self.stop = Stop.KNOWN if rule.is_paged else Stop.NO_PAGING
        self._is_thorough = False
        self._identities: set[str] = set()
        self._anchors = SeenRows(snapshot.seen[snapshot.unconnected :])
        self._has_news = False
        self.add(found)
        self.first_page, self.passed_over, self.outside = found.rows, found.passed_over, found.outside
        self.digest = found.rows_digest[:12]
        self.frame, self.links = found.frame, found.links
        self.shapes, self.strays = empty_page.surroundings(page, found, snapshot) if rule.allow_empty else ([], 0)
        self.has_unused_pager = not rule.is_paged and self.order == Order.OLDEST_FIRST and has_pager(page)

    def add(self, found: Extraction) -> None:
        """Takes the next page."""
        rows = [row for row in found.rows if row.identity not in self._identities]
        marks = list(map(digest_of, rows))
        self._identities.update(row.identity for row in rows)
        self.unmatched_kinds.update(row.kind for row in found.passed_over)
        self._has_news = bool(rows)
        if not rows and self.sizes:  # the site repeats its last page
            self.stop = Stop.END
            return
        self.sizes.append(len(found.rows))
        self.rows += rows
        self.marks += marks
        self.pages += [len(self.sizes)] * len(rows)
        self._judge_order()
        if not self._is_thorough and not self.is_read_in_full:
            self._has_news = not all(self._anchors.flags(marks))

    def read_to_the_end(self) -> None:
        self._is_thorough = self._has_news = True

    @property
    def wants_more(self) -> bool:
        return self.rule.is_paged and self._has_news

    @property
    def is_read_in_full(self) -> bool:
        """Whether news may stand on any page, so that an unchanged first page says nothing."""
        return self.rule.is_paged and (self.rule.read_all_pages or self.order in (Order.OLDEST_FIRST, Order.MIXED))

    @property
    def ends_on_a_full_page(self) -> bool:
        usual = max([self.sizes[0], *self.snapshot.page_sizes])
        return self.sizes[-1] >= FULL * usual

    @property
    def expects_more(self) -> bool:
        """Whether the list is known to go on, so that some other page in place of the next one is a failure."""
        if not self.snapshot.last_rows or not self.ends_on_a_full_page:
            return False
        if self.is_read_in_full:
            return len(self.rows) < self.snapshot.last_rows
        return not self.reaches(self.snapshot.seen[self.snapshot.unconnected :])

    def reaches(self, earlier: Sequence[RowDigest]) -> bool:
        """Whether the scan runs into these rows with none left out. Pinned ones, at either end, don't count."""
        known = SeenRows(earlier).flags(self.marks)
        if self.order == Order.OLDEST_FIRST:
            return any(known)
        ends_as_before = self.snapshot.last_rows > _SHORT_TAIL and self.marks[-1:] == self.snapshot.last[-1:]
        is_pinned_below = ends_as_before and known[-2:] == [False, True]
        if is_pinned_below:
            known.pop()
        if not any(known):
            return False
        tail = known[::-1].index(True)
        if tail <= _SHORT_TAIL and sum(known) > len(known) / 2:
            return True
        return not tail or (self.holds_last_rows() and not is_pinned_below) or self._tail_is_older(tail)

    def holds_last_rows(self) -> bool:
        """Whether one of the rows on which the last scan ended is still there."""
        return any(SeenRows(self.snapshot.last[-2:]).flags(self.marks))

    def _tail_is_older(self, tail: int) -> bool:
        """Whether the last rows are older than the known ones above them, and so have moved up from a later page."""
        days = [row.date for row in self.rows[-tail - 2 :]]
        if len(days) < tail + 2 or not (days[0] and days[1] and days[2]):
            return False
        return days[0] >= days[1] > days[2]

    def _judge_order(self) -> None:
        """A list that was out of order as a whole is not cleared by a first page that happens to be sorted."""
        is_partial_view = len(self.rows) < FULL * self.snapshot.last_rows
        if self.snapshot.order != Order.MIXED or not is_partial_view:
            self.order = order_of(self.rows, self.today, self.snapshot.order)
