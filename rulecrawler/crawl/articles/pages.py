"""Reads the page or document behind each stored item, and compares it with the stored version."""

import asyncio
import datetime as dt
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.page import Page, non_text_kind
from rulecrawler.core.process.sandbox import in_child_async
from rulecrawler.core.text.display import counted, one_line
from rulecrawler.crawl.articles.attachments import (
    NO_READER,
    AttachmentQueue,
    FileDownloader,
    has_reader,
    read_file,
    unread,
)
from rulecrawler.crawl.articles.queue import FetchQueue, FetchTask
from rulecrawler.crawl.report import Report
from rulecrawler.extract.article.article import Article
from rulecrawler.extract.article.attachments import Attached, names_a_document, read_with_files
from rulecrawler.extract.article.documents import FileText, may_be_document
from rulecrawler.extract.article.links import file_name
from rulecrawler.extract.rows.extra_fields import read_article_fields
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.text_download import TextDownloader, in_own_encoding
from rulecrawler.rules.field_types import changed_text
from rulecrawler.rules.rule import Rule
from rulecrawler.store.db.connection import Database, Session
from rulecrawler.store.items import articles, attachments
from rulecrawler.store.items.article_queue import wanted_by
from rulecrawler.store.items.article_status import TRIES
from rulecrawler.store.items.articles import ArticleAttempt, Revised, Wanted
from rulecrawler.store.items.attachments import WantedFile
from rulecrawler.tracking.items.article_changes import (
    Revision,
    StoredArticle,
    Values,
    Version,
    needs_second_look,
    reason_to_distrust,
    revise,
    volatile_shapes,
)

MOST_NEW, MOST_AGAIN, MOST_EARLIER = 1000, 500, 50  # articles of one rule in one run
MOST_SECONDS = 600  # after which a run starts no more: its alerts, and the next run, are waiting
_ANSWERED = (Status.OK, Status.NOT_TEXT)


@dataclass
class ItemContent:
    """What was found behind an item's link."""

    article: Article | RunFailure
    version: Version | None = None  # None if there was no text
    files: Sequence[Attached] | None = None  # None: the item's attachments stay as they are
    document: FileText | None = None  # if the link itself leads to one
    revision: Revision | None = None


class ArticleReader:
    def __init__(self, fetcher: Fetcher) -> None:
        self._pages, self._files = TextDownloader(fetcher), FileDownloader(fetcher)

    async def read(self, fetch_task: FetchTask[Wanted], past: StoredArticle) -> ItemContent:
        """Raises RunFailure, also for a text that may be a passing error of the site's, except on the last try."""
        rule, found = fetch_task.rule, await self._look(fetch_task)
        if not found.version:
            return found
        is_last_try = fetch_task.wanted.attempts + 1 >= TRIES
        if not is_last_try and (warning := reason_to_distrust(rule, past, found.version)):
            raise RunFailure(Status.FETCH_FAILED, warning)
        volatile = set()
        if not found.document and needs_second_look(rule, past, found.version):
            with suppress(RunFailure):
                if second := (await self._look(fetch_task)).version:
                    volatile = volatile_shapes(found.version.text, second.text)
        return replace(found, revision=revise(rule, past, found.version, volatile))

    async def _look(self, fetch_task: FetchTask[Wanted]) -> ItemContent:
        wants_files = fetch_task.rule.fetch_attachments
        if wants_files and has_reader() and names_a_document(fetch_task.url):
            return await self._download_whole(fetch_task)
        page = await self._pages.get_any(fetch_task.session, fetch_task.url, [])
        if not (refusal := _as_no_text(page)):
            return await _read_page(fetch_task, page)
        if not wants_files or not (may_be_document(page.body) or _is_declared_document(page)):
            return ItemContent(refusal)
        return await self._download_whole(fetch_task) if has_reader() else _own_file(fetch_task, refusal, None)

    async def _download_whole(self, fetch_task: FetchTask[Wanted]) -> ItemContent:
        async with self._files.turns:
            try:
                page = await self._files.get(fetch_task.session, fetch_task.url)
            except RunFailure as failure:
                if failure.status != Status.TOO_LARGE:
                    raise
                return _own_file(fetch_task, failure.without_traceback(), unread(failure))
            if refusal := _as_no_text(page):
                return _own_file(fetch_task, refusal, await read_file(page))
        return await _read_page(fetch_task, page)


def _as_no_text(page: Page) -> RunFailure | None:
    kind = non_text_kind(page.body, page.headers.get("content-type"))
    return RunFailure(Status.NOT_TEXT, f"it is {kind}, not text") if kind else None


def _is_declared_document(page: Page) -> bool:
    """For a download that was stopped before its first byte."""
    declared = page.headers.get("content-type", "").lower()
    disposition = page.headers.get("content-disposition", "").replace('"', "")
    return any(word in declared for word in ("pdf", "document", "msword", "ms-excel", "zip")) or names_a_document(
        disposition
    )


def _own_file(fetch_task: FetchTask[Wanted], refusal: RunFailure, document: FileText | None) -> ItemContent:
    """The item has no article, and its link is its one attachment."""
    name = file_name(fetch_task.url)
    file = Attached(fetch_task.url, name if names_a_document(name) else fetch_task.wanted.title)
    version = Version(document.text, {}) if document and document.text else None
    return ItemContent(refusal, version, [file], document)


async def _read_page(fetch_task: FetchTask[Wanted], page: Page) -> ItemContent:
    rule, now = fetch_task.rule, dt.datetime.now(fetch_task.rule.timezone)
    page = in_own_encoding(page, rule.source.host)
    article, files = await in_child_async(read_with_files, (page, now, rule, fetch_task.wanted.title), {})
    masked = rule.source.secrets.masked
    article.text, article.title = masked(article.text), masked(article.title)
    article.html = masked(article.html)
    article.full_title = article.full_title and masked(article.full_title)
    article.links = [link._replace(url=masked(link.url), text=masked(link.text)) for link in article.links]
    files = [file._replace(url=masked(file.url), name=masked(file.name)) for file in files]
    fields: Values = dict.fromkeys(field.name for field in rule.article_fields)
    if fields:
        try:  # apart from the text, which a runaway expression must not cost
            fields = await in_child_async(read_article_fields, (rule, page, now, fetch_task.wanted.day), {})
        except RunFailure as failure:
            article.notes.append(f"its fields could not be read: {one_line(failure, 300)}")
    emptied = frozenset(name for name, value in fields.items() if value == "")
    fields = {name: changed_text(value, masked) or None for name, value in fields.items()}
    return ItemContent(article, Version(article.text, fields, emptied), files if rule.fetch_attachments else None)


async def read_articles(fetcher: Fetcher, database: Database, rules: list[Rule], report: Report) -> None:
    """A failure is recorded and reported, but changes neither its rule's run nor the exit status."""
    sessions = {rule: session for rule in rules if (session := fetcher.session_for(rule))}
    deadline = time.monotonic() + MOST_SECONDS
    pages, files = _ArticleQueue(fetcher, database, deadline), AttachmentQueue(fetcher, database, deadline)
    try:
        await pages.run(sessions)
        await files.run({rule: session for rule, session in sessions.items() if rule.fetch_attachments})
    finally:
        report.afterword += pages.summary() + files.summary()
    if files.lacked_reader:
        for lines in (report.afterword, report.alarms):
            lines.append(f"Attachments were listed but not read: {NO_READER}")


class _ArticleQueue(FetchQueue[Wanted, ItemContent]):
    noun = "article"

    def __init__(self, fetcher: Fetcher, database: Database, deadline: float) -> None:
        super().__init__(fetcher, database, deadline)
        self._reader = ArticleReader(fetcher)
        self._missed_selector = Counter[Rule]()

    def summary(self) -> list[str]:
        notes = [
            f"{rule.row.label}: note: content_selector matches nothing in {counted(number, 'article')}, "
            "whose text was found automatically."
            for rule, number in self._missed_selector.items()
        ]
        return notes + super().summary()

    def _wanted_by(self, session: Session, rule: Rule) -> tuple[list[Wanted], int]:
        most = {"new": MOST_NEW, "again": MOST_AGAIN, "earlier": MOST_EARLIER}
        return wanted_by(session, rule, most, dt.datetime.now(dt.UTC))

    async def _read(self, fetch_task: FetchTask[Wanted]) -> ItemContent:
        past = await asyncio.to_thread(self._past_of, fetch_task) if fetch_task.wanted.was_asked else StoredArticle()
        return await self._reader.read(fetch_task, past)

    def _past_of(self, fetch_task: FetchTask[Wanted]) -> StoredArticle:
        with self._database.reading() as session:
            return articles.past_of(session, fetch_task.wanted.item_id, fetch_task.rule.id)

    def _failed(self, failure: RunFailure) -> ItemContent:
        return ItemContent(failure)

    def _store(self, session: Session, done: Sequence[tuple[FetchTask[Wanted], ItemContent]]) -> None:
        """Stores the batch under one timestamp, so that its own changes don't make an article due again."""
        now = dt.datetime.now(dt.UTC)
        attempts, revised, files, documents = [], [], {}, []
        for fetch_task, found in done:
            item_id = fetch_task.wanted.item_id
            attempts.append(ArticleAttempt(fetch_task.wanted, found.article, now))
            if _status_of(found) in _ANSWERED:
                revised.append(Revised(item_id, fetch_task.rule, found.revision))
            if found.files is not None:
                files[item_id] = found.files
            if found.document:
                documents.append((WantedFile(item_id, fetch_task.url, fetch_task.url), found.document))
        articles.store_readings(session, attempts)
        articles.store_revisions(session, revised, now)
        attachments.list_files(session, files)
        amended = (
            task.wanted
            for task, found in done
            if task.wanted.is_amended or (found.revision and found.revision.is_rewritten)
        )
        attachments.read_again(session, [wanted.item_id for wanted in amended])
        attachments.store_texts(session, documents, now)

    def _tally(self, fetch_task: FetchTask[Wanted], outcome: ItemContent) -> None:
        status = _status_of(outcome)
        self._count(fetch_task, status, None if status in _ANSWERED else outcome.article)
        if isinstance(outcome.article, Article) and outcome.article.missed_selector:
            self._missed_selector[fetch_task.rule] += 1


def _status_of(found: ItemContent) -> Status:
    return Status.OK if isinstance(found.article, Article) else found.article.status
