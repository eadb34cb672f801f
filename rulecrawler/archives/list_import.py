"""Runs a rule over the archived copies of its list pages, and finds the items' articles in the archive too."""

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from rulecrawler.archives.entries import Capture, Problem, Skipped, SkipReason
from rulecrawler.archives.files import Archives
from rulecrawler.archives.importer import Importer, Tally, Task
from rulecrawler.archives.mirror_urls import unconverted, without_index
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.item import Item
from rulecrawler.core.process.sandbox import sandboxed
from rulecrawler.core.urls.identity import link_identity
from rulecrawler.core.urls.parts import host_of, join
from rulecrawler.extract import extract, why_empty
from rulecrawler.extract.results import Extraction
from rulecrawler.extract.rows.identity import identity
from rulecrawler.rules.request.templates import TODAY
from rulecrawler.rules.rule import Rule
from rulecrawler.store.db.connection import Database, DataError, Session
from rulecrawler.store.items import items
from rulecrawler.store.items.articles import Wanted
from rulecrawler.store.items.items import Finder

_NUMBER, _WORD = "0anynumber0", "0anyword0"  # they stand in for what varies while the address is normalised
_PAGE_PARAMETER = re.compile(
    r"(?i)(?:\w*page(?:_?(?:no|num|number|index))?|paged|pn|pg|offset|(?:limit)?start)=\d*|p=\d{1,3}"
)
_FIRST_PAGE = re.compile(r"(.*/)(?:([^/]*?)(?:[_-]?(?<!\d)[01])?(\.[a-z]+))?|(.*/[^/.]+)", re.I)


def address_key(url: str, ignored: frozenset[str] = frozenset()) -> str:
    """Equal for the addresses that a mirror saves as one file."""
    return link_identity(without_index(url.partition("#")[0]), ignored)


class ListPages:
    """`crawl_url` for any `{page}` and `{today}`, its numbered continuations, and whatever those lead on to."""

    def __init__(self, rule: Rule) -> None:
        self._ignored = rule.ignore_params
        template = TODAY.sub(lambda m: _any_day(m[1]), rule.source.crawl_url).replace("{page}", _NUMBER)
        url = re.sub(r"(?<=://)[^/]*@", "", join(template, template) or template, count=1)
        path, query = self._split(url)
        self._own = _address_pattern(re.escape(path), query)
        self._continued = _address_pattern(_with_continuations(path), query)
        self._items: set[str] = set()
        self._leads: dict[str, set[str]] = defaultdict(set)
        self._reached: set[str] = set()

    def add_lead(self, url: str, target: str) -> None:
        """A redirect, or a link to the next page. They may come in any order."""
        key, target_key = address_key(url, self._ignored), address_key(target, self._ignored)
        self._leads[key].add(target_key)
        waiting = [target_key] if url in self else []
        while waiting:
            if (key := waiting.pop()) not in self._reached:
                self._reached.add(key)
                waiting += self._leads.get(key, ())

    def add_item(self, url: str) -> None:
        """`news/7.htm` looks like a continuation of `news.htm`, but is none if a list has it as an item."""
        if self._continued.fullmatch(shape := "?".join(self._split(url))):
            self._items.add(shape)

    def is_certain(self, url: str) -> bool:
        shape = "?".join(self._split(url))
        return address_key(url, self._ignored) in self._reached or bool(self._own.fullmatch(shape))

    def __contains__(self, url: str) -> bool:
        shape = "?".join(self._split(url))
        return self.is_certain(url) or (shape not in self._items and bool(self._continued.fullmatch(shape)))

    def _split(self, url: str) -> tuple[str, str]:
        path, _, query = address_key(url, self._ignored).partition("?")
        return path, "&".join(p for p in query.split("&") if not _PAGE_PARAMETER.fullmatch(p.replace(_NUMBER, "1")))


def _address_pattern(path_pattern: str, query: str) -> re.Pattern[str]:
    pattern = rf"(?:{path_pattern})\?{re.escape(query)}"
    return re.compile(pattern.replace(_NUMBER, r"\d+").replace(_WORD, "[A-Za-z]+"))


def _any_day(form: str) -> str:
    def stand_in(directive: re.Match[str]) -> str:
        sample = dt.datetime(2000, 11, 22, tzinfo=dt.UTC).strftime(directive[0])
        return re.sub(r"(\d+)|[A-Za-z]+", lambda m: _NUMBER if m[1] else _WORD, sample)

    return re.sub(r"%-?.", stand_in, form).replace(_NUMBER * 3, _NUMBER).replace(_NUMBER * 2, _NUMBER)


def _with_continuations(path: str) -> str:
    """A regex for `list.htm`, `list_2.htm`, `list2.htm` and `list/2.htm`; for `news/`, `news/index_2.html` and more."""
    match = _FIRST_PAGE.fullmatch(path)
    if match and match[3]:
        return rf"{re.escape(match[1] + match[2])}(?:[_/-]?\d+)?{re.escape(match[3])}" if match[2] else re.escape(path)
    return rf"{re.escape(path.rstrip('/'))}(?:/|/page/\d+/?|/index(?:[_-]?\d+)?\.\w+)?"


def recover(database: Database, archives: Archives, rule: Rule, tally: Tally) -> None:
    """Three passes, since an archive holds its pages in any order. It is no run: the rule's health stays as it is."""
    with database.writing() as session:
        items.adopt_inserted_items(session)
    recovery = _Recovery(database, archives, rule, tally)
    recovery.find_list_pages()
    recovery.store_items()
    recovery.store_articles()


class _Recovery:
    def __init__(self, database: Database, archives: Archives, rule: Rule, tally: Tally) -> None:
        self._database, self._archives, self._rule, self._tally = database, archives, rule, tally
        self._lists = ListPages(rule)
        self._redirects: dict[str, str] = {}

    def find_list_pages(self) -> None:
        for entry in self._tally.watching("Finding the list pages", self._archives):
            if isinstance(entry, Skipped) and entry.target:
                self._lists.add_lead(entry.url, entry.target)
                self._redirects[self._key(entry.url)] = self._key(entry.target)
            elif isinstance(entry, Capture) and self._may_be_a_list(entry.page.url):
                with suppress(RunFailure):  # reported in the next pass, if it is a list page
                    self._note_links(entry.page.url, self._extract(entry))

    def _note_links(self, url: str, found: Extraction) -> None:
        if found.next_url:
            self._lists.add_lead(url, found.next_url)
        if self._lists.is_certain(url):
            for item in found.items + found.filtered:
                self._lists.add_item(item.url)

    def store_items(self) -> None:
        """Every capture of a list page counts: each shows the board of another day."""
        seen = 0
        for capture in self._tally.watching("Reading the list pages", self._archives):
            if isinstance(capture, Capture) and capture.page.url in self._lists:
                seen += 1
                try:
                    self._store(self._items_of(capture))
                except (RunFailure, DataError) as failure:
                    self._tally.problem(Problem(capture.place, str(failure)))
        if not seen:
            example = self._rule.source.address(1, dt.datetime.now(dt.UTC)).url
            cause = f"the archives hold no list page of it, such as {example}"
            self._tally.problem(Problem(self._rule.row.label, cause))

    def store_articles(self) -> None:
        rule = self._rule
        with self._database.reading() as session:
            listed = items.listed_items(session, rule.id)
        wanted = {self._key(item.url): Wanted(item_id, item.title, item.url) for item_id, item in listed.items()}
        wanted = {target: wanted[key] for key, target in self._redirects.items() if key in wanted} | wanted

        def captures() -> Iterator[Capture]:
            entries = self._tally.watching("Reading the articles", self._archives)
            others = (e for e in entries if not (isinstance(e, Capture) and e.page.url in self._lists))
            for capture in self._tally.html_pages(others):
                if self._key(capture.page.url) not in wanted:
                    self._tally.skipped[SkipReason.NOT_LISTED] += 1
                elif host_of(capture.page.url) == rule.source.host:
                    yield self._as_the_rule_reads(capture)
                else:
                    yield capture

        def tasks(_: Session, batch: list[Capture]) -> list[Task]:
            return [Task(capture, wanted[self._key(capture.page.url)]) for capture in batch]

        selector = rule.content_selector.source if rule.content_selector else None
        Importer(self._database, self._tally, rule.timezone, selector=selector).run(captures(), tasks)

    def _key(self, url: str) -> str:
        return address_key(url, self._rule.ignore_params)

    def _may_be_a_list(self, url: str) -> bool:
        is_own_site = host_of(url).removeprefix("www.") == self._rule.source.host.removeprefix("www.")
        return url in self._lists or bool(self._rule.next_page_selector and is_own_site)

    def _as_the_rule_reads(self, capture: Capture) -> Capture:
        return capture._replace(page=replace(capture.page, forced_encoding=self._rule.source.encoding))

    def _extract(self, capture: Capture) -> Extraction:
        """As on the day of the capture, which is what "yesterday" and a date with no year refer to."""
        rule, page = self._rule, self._as_the_rule_reads(capture).page
        found = sandboxed(extract, rule, page, capture.at)
        if capture.from_mirror:
            found.next_url = found.next_url and unconverted(found.next_url)
            restored = (item._replace(url=unconverted(item.url)) for item in found.items)
            found.items = [i._replace(identity=identity(rule, i.title, i.url, i.date, page.url)) for i in restored]
        return found

    def _items_of(self, capture: Capture) -> list[Item]:
        rule, found = self._rule, self._extract(capture)
        if found.is_empty and not rule.allow_empty and not (rule.source.is_numbered and self._tally.pages):
            raise why_empty(rule, capture.page, found)
        return found.items

    def _store(self, found: list[Item]) -> None:
        rule = self._rule
        with self._database.writing() as session:
            finder = Finder(rule.id, rule.row.app_name, rule.row.info_area)
            [stored] = items.store_backlog(session, [(finder, found)], dt.datetime.now(dt.UTC))
        self._tally.pages += 1
        self._tally.items_new += len(stored.new)
