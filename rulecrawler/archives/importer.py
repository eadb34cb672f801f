"""Turns an archive's pages into items and articles, a batch at a time, so that it may stop anywhere."""

import datetime as dt
import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

from rulecrawler.archives.entries import Capture, Content, Problem, Skipped, SkipReason, why_not_html
from rulecrawler.core.errors import RulecrawlerError, RunFailure
from rulecrawler.core.item import Item
from rulecrawler.core.process.sandbox import in_child
from rulecrawler.core.urls.identity import url_identity
from rulecrawler.core.urls.parts import host_of
from rulecrawler.extract.article.article import Article, read_article
from rulecrawler.store.db.connection import Database, Session, commit_all
from rulecrawler.store.items import articles, items
from rulecrawler.store.items.articles import ArticleAttempt, Wanted
from rulecrawler.store.items.items import Finder
from rulecrawler.store.search.index import index_pending

_BATCH_PAGES, _BATCH_BYTES = 50, 4_000_000
_MOST_READERS = 4


@dataclass
class Tally:
    pages: int = 0  # that belong to an item, or that a rule read as a list
    items_new: int = 0
    articles_new: int = 0
    skipped: Counter[SkipReason] = field(default_factory=Counter)
    problems: int = 0
    stage: str = ""
    seen: int = 0  # files and records, in this stage
    on_progress: Callable[["Tally"], None] = lambda _: None
    on_problem: Callable[[Problem], None] = lambda _: None

    def problem(self, problem: Problem) -> None:
        self.problems += 1
        self.on_problem(problem)

    def watching(self, stage: str, entries: Iterable[Content]) -> Iterator[Content]:
        self.stage, self.seen = stage, 0
        for entry in entries:
            self.seen += 1
            self.on_progress(self)
            yield entry

    def html_pages(self, entries: Iterable[Content]) -> Iterator[Capture]:
        """Gives the HTML pages, and counts or reports the other entries."""
        for entry in entries:
            if isinstance(entry, Problem):
                self.problem(entry)
            elif reason := entry.reason if isinstance(entry, Skipped) else why_not_html(entry.page):
                self.skipped[reason] += 1
            elif isinstance(entry, Capture):
                yield entry


class Task(NamedTuple):
    capture: Capture
    item: Wanted | None  # None if the page is to become a new item


def import_pages(
    database: Database, entries: Iterable[Content], app_name: str | None, zone: dt.tzinfo, tally: Tally
) -> None:
    """Each HTML page becomes an item with its article. Of several captures of one address, the first counts."""
    with database.writing() as session:
        items.adopt_inserted_items(session)

    def tasks(session: Session, batch: list[Capture]) -> list[Task]:
        # A mirror doesn't say whether a crawl knows the page as `a/` or as `a/index.html`.
        urls = [capture.page.url for capture in batch]
        plain = items.look_up(session, [(url_identity(url), None) for url in urls])
        known = items.look_up(session, [(url_identity(_with_index(c)), None) for c in batch]) | plain
        wanted = {place: Wanted(item.id, item.title, urls[place]) for place, item in known.items()}
        return [Task(capture, wanted.get(place)) for place, capture in enumerate(batch)]

    captures = tally.html_pages(tally.watching("Importing", entries))
    Importer(database, tally, zone, app_name).run(captures, tasks)


def _with_index(capture: Capture) -> str:
    url = capture.page.url
    return f"{url}index.html" if capture.from_mirror and url.endswith("/") else url


class Importer:
    """While child processes read one batch, this one stores the batch before and takes the next from the archive."""

    def __init__(
        self,
        database: Database,
        tally: Tally,
        zone: dt.tzinfo,
        app_name: str | None = None,
        selector: str | None = None,
    ) -> None:
        self._database, self._tally, self._zone = database, tally, zone
        self._app_name, self._selector = app_name, selector

    def run(self, captures: Iterable[Capture], tasks_for: Callable[[Session, list[Capture]], list[Task]]) -> None:
        readers = ThreadPoolExecutor(min(_MOST_READERS, os.cpu_count() or 1), "import")
        underway: deque[list[tuple[Task, Future[Article]]]] = deque()
        try:
            for batch in _batches(captures):
                with self._database.reading() as session:
                    tasks = tasks_for(session, batch)
                    done = articles.with_text(session, [task.item.item_id for task in tasks if task.item])
                unread = [task for task in tasks if not task.item or task.item.item_id not in done]
                self._tally.pages += len(tasks) - len(unread)
                underway.append([(task, readers.submit(self._read, task)) for task in unread])
                if len(underway) > 1:
                    self._finish(underway.popleft())
            while underway:
                self._finish(underway.popleft())
        finally:
            readers.shutdown(wait=False, cancel_futures=True)

    def _read(self, task: Task) -> Article:
        capture, title = task.capture, task.item.title if task.item else ""
        return in_child(read_article, (capture.page, dt.datetime.now(self._zone), self._selector, title), {})

    def _finish(self, batch: list[tuple[Task, Future[Article]]]) -> None:
        read = []
        for task, future in batch:
            try:
                read.append((task, future.result()))
            except RunFailure as failure:
                self._tally.problem(Problem(task.capture.place, f"the page can't be read: {failure}"))
        if read:
            commit_all(read, self._commit, self._refused)
        self._tally.on_progress(self._tally)

    def _commit(self, read: Sequence[tuple[Task, Article]]) -> None:
        with self._database.writing() as session:
            items_new, articles_new = self._store(session, read)
        self._tally.pages += len(read)
        self._tally.items_new += items_new
        self._tally.articles_new += articles_new

    def _refused(self, read: tuple[Task, Article], cause: RulecrawlerError) -> None:
        task, _ = read
        self._tally.problem(Problem(task.capture.place, f"the page can't be stored: {cause}"))

    def _store(self, session: Session, read: Sequence[tuple[Task, Article]]) -> tuple[int, int]:
        """How many items and articles were new."""
        fresh = {place: _item_of(task.capture, article) for place, (task, article) in enumerate(read) if not task.item}
        lists = [(Finder(None, self._app_name or host_of(item.url), None), [item]) for item in fresh.values()]
        stored = items.store_backlog(session, lists, dt.datetime.now(dt.UTC))
        # An earlier capture of the same address may have been stored since the batch was planned.
        found = items.look_up(session, [(item.identity, None) for item in fresh.values()])
        wanted = {place: Wanted(found[n].id, item.title, item.url) for n, (place, item) in enumerate(fresh.items())}
        readings: dict[int, ArticleAttempt] = {}
        for place, (task, article) in enumerate(read):
            item = task.item or wanted[place]
            readings.setdefault(item.item_id, ArticleAttempt(item, article, task.capture.at))
        done = articles.with_text(session, list(readings))
        unread = [reading for item_id, reading in readings.items() if item_id not in done]
        articles.store_readings(session, unread)
        index_pending(session)
        return sum(len(one.new) for one in stored), len(unread)


def _item_of(capture: Capture, article: Article) -> Item:
    url = capture.page.url
    return Item(article.title or url, url, article.date, url_identity(url))


def _batches(captures: Iterable[Capture]) -> Iterator[list[Capture]]:
    batch, size = [], 0
    for capture in captures:
        batch.append(capture)
        size += len(capture.page.body)
        if len(batch) >= _BATCH_PAGES or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
