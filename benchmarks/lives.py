"""Plays the life of a board against the track stage, with no network and no database.

The board knows the truth, so at the end it can say what was lost, doubled or falsely announced.
"""

import datetime as dt
import random
from collections import Counter
from dataclasses import dataclass, replace

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.item import Item, Known
from rulecrawler.core.page import Page
from rulecrawler.extract.results import Extraction
from rulecrawler.extract.rows.identity import identity
from rulecrawler.extract.rows.unmatched import UnmatchedRow
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule
from rulecrawler.tracking.health.history import Shape
from rulecrawler.tracking.lists.scan import ListScan, Stop
from rulecrawler.tracking.next_state import state_after
from rulecrawler.tracking.result import Result
from rulecrawler.tracking.state import RuleState
from rulecrawler.tracking.track import Findings, Recalled, needs_own_items, track

ORIGIN = "http://board.test"
PAGE = Page(f"{ORIGIN}/list", b"<title>Notices</title>")
START = dt.datetime(2024, 1, 1, 12, tzinfo=dt.UTC)


@dataclass(eq=False)
class Posted:
    number: int
    title: str
    day: dt.date
    is_news: bool
    link: str | None = None
    looks_different: bool = False  # the rule doesn't match its row
    deadline: str = "2031-01-15"


class Life:
    """A board, a rule for it, and what the rule has stored."""

    def __init__(self, seed: int = 0, is_dated: bool = True, per_page: int = 10, **columns: object) -> None:
        self.chance, self.is_dated, self.per_page = random.Random(seed), is_dated, per_page
        self.now, self.link_format, self.visits = START - dt.timedelta(60), "/n/{number}.htm", 0
        self.posted: list[Posted] = []
        self.pinned: list[Posted] = []
        self.shown: list[Posted] = []  # below the pinned ones
        self.state, self.items, self.ids = RuleState(), dict[int, Known](), dict[str, int]()
        self.announced, self.changes, self.alarms = Counter[int](), [], list[bool]()
        self._numbers: dict[str, int] = {}  # of the notice behind each title and link that was shown
        self.stored_as: dict[int, int] = {}  # the notice that each item was made from
        dates = {"date_selector": "i"} if is_dated else {}
        self.row = RuleRow({"id": 1, "app_name": "Site", "crawl_url": PAGE.url, "item_selector": "li", **dates})
        self.edit(**columns)
        for _ in range(30):
            self.now += dt.timedelta(2)
            self.post()

    def edit(self, **columns: object) -> None:
        self.row = self.row.edited(columns)
        self.rule = Rule(self.row)

    def post(self, count: int = 1, at: int = 0, **given: object) -> Posted:
        for _ in range(count):
            number = 1000 + len(self.posted)
            notice = replace(Posted(number, f"Notice {number}", self.now.date(), self.state.has_read), **given)
            self.posted.append(notice)
            self.shown.insert(at, notice)
        return notice

    def listing(self) -> list[tuple[Posted, Item]]:
        """The whole list as it stands."""
        self.visits += 1
        notices = [*self.pinned, *self.shown][: self.per_page * (self.rule.max_pages + 1)]
        return [(notice, self._row_of(notice)) for notice in notices[: None if self.rule.is_paged else self.per_page]]

    def _row_of(self, notice: Posted) -> Item:
        token = f"{random.Random(self.visits * notice.number).getrandbits(40):x}" if "token" in self.link_format else ""
        url = ORIGIN + (notice.link or self.link_format.format(number=notice.number, token=token))
        day = notice.day if self.is_dated else None
        self._numbers[notice.title + url] = notice.number
        fields = {"deadline": notice.deadline} if self.rule.fields else None
        return Item(notice.title, url, day, identity(self.rule, notice.title, url, day, PAGE.url), fields)

    def run(self, hours: float = 24, listing: list | None = None, failing_page: int = 0) -> bool:
        """Returns whether health calls for a person. `listing` is what a stale cache shows."""
        self.now += dt.timedelta(hours=hours)
        result = Result(self.row, self.state, self.now, self.rule, page_url=PAGE.url)
        if failing_page == 1:
            result.fail(RunFailure(Status.FETCH_FAILED, "no answer"))
        else:
            self._read(result, listing or self.listing(), failing_page)
        known = {
            n: self.items[self.ids[row.identity]] for n, row in enumerate(result.items) if row.identity in self.ids
        }
        own = dict(reversed(self.items.items())) if needs_own_items(result, known) else {}
        findings = track(result, Recalled(known, own))
        has_news = self._store(result, findings)
        self.state = state_after(result, findings, has_news)
        self.alarms.append(self.state.history.health not in ("ok", "new"))
        return self.alarms[-1]

    def _read(self, result: Result, listing: list[tuple[Posted, Item]], failing_page: int) -> None:
        pages = [listing[start : start + self.per_page] for start in range(0, len(listing), self.per_page)]
        first = _extraction(pages[0] if pages else [])
        scan = result.scan = ListScan(self.rule, result.snapshot(), PAGE, first, self.now)
        result.shape = Shape(first.rows_found, 0, sum(not row.date for row in first.rows) if self.rule.date else 0)
        while scan.wants_more:
            number = len(scan.sizes) + 1
            if number > len(pages) or number > self.rule.max_pages:
                scan.stop = Stop.END if number > len(pages) else Stop.MAX_PAGES
                break
            if number == failing_page:
                scan.stop, result.status, result.message = Stop.FAILED, Status.PARTIAL, "a page failed"
                break
            scan.add(_extraction(pages[number - 1]))
        result.items = scan.rows

    def _store(self, result: Result, findings: Findings) -> bool:
        for retired in findings.retired:
            del self.ids[retired]
        self.ids |= findings.aliases
        self.items |= findings.corrections
        changes = [(change.item_id, change.kind, change.field) for change in findings.changes]
        changes += [(self.ids[one], "withdrawn", None) for one in findings.withdrawn]
        for item_id, kind, name in changes:
            self.items[item_id] = self.items[item_id]._replace(withdrawn=kind == "withdrawn")
            self.changes.append((self.stored_as[item_id], kind, name))
        new = [place for place in reversed(range(len(result.items))) if place not in findings.known]
        for place in new:
            row, item_id = result.items[place], len(self.items) + 1
            self.ids[row.identity] = item_id
            self.items[item_id] = Known(item_id, 1, row.title, row.url, row.date, True, fields=row.fields)
            self.stored_as[item_id] = self._numbers[row.title + row.url]
            self.announced[self.stored_as[item_id]] += place in findings.news
        return bool(new)

    def wrongs(self) -> dict[str, list[int]]:
        """What no alarm excuses."""
        stored = Counter(self.stored_as.values())
        found = {
            "doubled": [number for number, count in stored.items() if count > 1],
            "falsely announced": [one.number for one in self.posted if self.announced[one.number] > one.is_news],
        }
        return {what: numbers for what, numbers in found.items() if numbers}

    def unheard(self) -> list[int]:
        """The news that was never announced."""
        return [one.number for one in self.posted if one.is_news and not self.announced[one.number]]


def _extraction(page: list[tuple[Posted, Item]]) -> Extraction:
    rows = [row for notice, row in page if not notice.looks_different]
    others = [UnmatchedRow("li.other", notice.title) for notice, _ in page if notice.looks_different]
    return Extraction("", rows_found=len(rows), items=rows, rows=rows, passed_over=others)


# What happens to a board. Each event does its part, and the runs that go with it.


def posts(life: Life) -> None:
    life.post(life.chance.choice([1, 1, 1, 2, 3]))
    life.run()


def is_quiet(life: Life) -> None:
    life.run()


def fails_once(life: Life) -> None:
    life.post()
    life.run(failing_page=life.chance.choice([1, 2]))
    life.run()


def serves_a_stale_page(life: Life) -> None:
    stale = life.listing()
    posts(life)
    life.run(listing=stale)
    life.run()


def repeats_a_title(life: Life) -> None:
    """Sometimes just as its namesake leaves the page."""
    place = life.chance.choice([life.per_page - len(life.pinned) - 1, life.chance.randrange(20)])
    life.post(title=life.shown[place].title)
    life.run()


def pins_or_unpins(life: Life) -> None:
    if len(life.pinned) < life.chance.randrange(4):
        life.pinned.append(life.shown.pop(life.chance.randrange(5)))
    elif life.pinned:
        life.shown.append(life.pinned.pop(0))
        life.shown.sort(key=lambda notice: -notice.number)
    posts(life)


def withdraws(life: Life) -> None:
    del life.shown[life.chance.randrange(1, 5)]
    life.run()


def changes_its_links(life: Life) -> None:
    formats = ["/content/{number}.htm", "/view?id={number}", "/n/{number}.htm?k={token}", "/p/{number}/"]
    life.link_format = life.chance.choice(formats)
    posts(life)


def floods(life: Life) -> None:
    life.post(life.chance.randint(life.per_page + 1, 3 * life.per_page))
    life.run(failing_page=life.chance.choice([0, 0, 2]))
    life.run()


def marks_new_rows(life: Life) -> None:
    life.post(looks_different=True)
    life.run()


ORDINARY = {
    posts: 40,
    is_quiet: 50,
    fails_once: 2,
    serves_a_stale_page: 2,
    repeats_a_title: 3,
    pins_or_unpins: 3,
    withdraws: 2,
    changes_its_links: 0.5,
}


def live(life: Life, runs: int, events: dict) -> Life:
    while len(life.alarms) < runs:
        [event] = life.chance.choices(list(events), list(events.values())) if life.alarms else [is_quiet]
        event(life)
    return life
