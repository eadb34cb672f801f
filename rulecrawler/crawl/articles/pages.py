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
    AttachmentRound,
    FileDownloader,
    has_reader,
    read_file,
    unread,
)
from rulecrawler.crawl.articles.queue import Errand, Round
from rulecrawler.crawl.report import Report
from rulecrawler.extract.article.article import Article
from rulecrawler.extract.article.attachments import Attached, file_name, names_a_document, read_with_files
from rulecrawler.extract.article.documents import FileText, may_be_document
from rulecrawler.extract.rows.extra_fields import read_article_fields
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.text_download import TextDownloader, in_own_encoding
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
    doubt_about,
    needs_second_look,
    restless_shapes,
    revise,
)

MOST_NEW, MOST_AGAIN, MOST_EARLIER = 1000, 500, 50  # articles of one rule in one run
MOST_SECONDS = 600  # after which a run starts no more: its announcements, and the next run, are waiting
_ANSWERED = (Status.OK, Status.NOT_TEXT)


@dataclass
class Behind:
    """What was found behind an item's link."""

    article: Article | RunFailure
    version: Version | None = None  # None if there was no text
    files: Sequence[Attached] | None = None  # None: the item's attachments stay as they are
    document: FileText | None = None  # if the link itself leads to one
    revision: Revision | None = None


class Visitor:
    def __init__(self, fetcher: Fetcher) -> None:
        self._pages, self._files = TextDownloader(fetcher), FileDownloader(fetcher)

    async def visit(self, errand: Errand[Wanted], past: StoredArticle) -> Behind:
        """Raises RunFailure, also for a reading that is not to be believed before the last try."""
        rule, found = errand.rule, await self._look(errand)
        if not found.version:
            return found
        is_last_try = errand.wanted.attempts + 1 >= TRIES
        if not is_last_try and (doubt := doubt_about(rule, past, found.version)):
            raise RunFailure(Status.FETCH_FAILED, doubt)
        restless = set()
        if not found.document and needs_second_look(rule, past, found.version):
            with suppress(RunFailure):
                if second := (await self._look(errand)).version:
                    restless = restless_shapes(found.version.text, second.text)
        return replace(found, revision=revise(rule, past, found.version, restless))

    async def _look(self, errand: Errand[Wanted]) -> Behind:
        wants_files = errand.rule.fetch_attachments
        if wants_files and has_reader() and names_a_document(errand.url):
            return await self._download_whole(errand)
        page = await self._pages.get_any(errand.visit, errand.url, [])
        if not (refusal := _as_no_text(page)):
            return await _read_page(errand, page)
        if not wants_files or not (may_be_document(page.body) or _is_declared_document(page)):
            return Behind(refusal)
        return await self._download_whole(errand) if has_reader() else _own_file(errand, refusal, None)

    async def _download_whole(self, errand: Errand[Wanted]) -> Behind:
        async with self._files.turns:
            try:
                page = await self._files.get(errand.visit, errand.url)
            except RunFailure as failure:
                if failure.status != Status.TOO_LARGE:
                    raise
                return _own_file(errand, failure, unread(failure))
            if refusal := _as_no_text(page):
                return _own_file(errand, refusal, await read_file(page))
        return await _read_page(errand, page)


def _as_no_text(page: Page) -> RunFailure | None:
    kind = non_text_kind(page.body, page.headers.get("content-type"))
    return RunFailure(Status.NOT_TEXT, f"it is {kind}, not text") if kind else None


def _is_declared_document(page: Page) -> bool:
    """For a download that was stopped before its first byte."""
    declared = page.headers.get("content-type", "").lower()
    disposition = page.headers.get("content-disposition", "").replace('"', "")
    return "pdf" in declared or "wordprocessingml" in declared or names_a_document(disposition)


def _own_file(errand: Errand[Wanted], refusal: RunFailure, document: FileText | None) -> Behind:
    """The item has no article, and its link is its one attachment."""
    name = file_name(errand.url)
    file = Attached(errand.url, name if names_a_document(name) else errand.wanted.title)
    version = Version(document.text, {}) if document and document.text else None
    return Behind(refusal, version, [file], document)


async def _read_page(errand: Errand[Wanted], page: Page) -> Behind:
    rule, now = errand.rule, dt.datetime.now(errand.rule.timezone)
    page = in_own_encoding(page, rule.source.host)
    article, files = await in_child_async(read_with_files, (page, now, rule, errand.wanted.title), {})
    masked = rule.source.secrets.masked
    article.text, article.title = masked(article.text), masked(article.title)
    article.full_title = article.full_title and masked(article.full_title)
    article.links = [link._replace(url=masked(link.url), text=masked(link.text)) for link in article.links]
    files = [file._replace(url=masked(file.url), name=masked(file.name)) for file in files]
    fields: Values = dict.fromkeys(field.name for field in rule.article_fields)
    if fields:
        try:  # apart from the text, which a runaway expression must not cost
            fields = await in_child_async(read_article_fields, (rule, page, now, errand.wanted.day), {})
        except RunFailure as failure:
            article.notes.append(f"its fields could not be read: {one_line(failure, 300)}")
    emptied = frozenset(name for name, value in fields.items() if value == "")
    fields = {name: masked(value) if value else None for name, value in fields.items()}
    return Behind(article, Version(article.text, fields, emptied), files if rule.fetch_attachments else None)


async def read_articles(fetcher: Fetcher, database: Database, rules: list[Rule], report: Report) -> None:
    """A failure is recorded and reported, but changes neither its rule's run nor the exit status."""
    visits = {rule: visit for rule in rules if (visit := fetcher.visit_for(rule))}
    deadline = time.monotonic() + MOST_SECONDS
    pages, files = _ArticleRound(fetcher, database, deadline), AttachmentRound(fetcher, database, deadline)
    try:
        await pages.run(visits)
        await files.run({rule: visit for rule, visit in visits.items() if rule.fetch_attachments})
    finally:
        report.afterword += pages.summary() + files.summary()
    if files.lacked_reader:
        for lines in (report.afterword, report.alarms):
            lines.append(f"Attachments were listed but not read: {NO_READER}")


class _ArticleRound(Round[Wanted, Behind]):
    noun = "article"

    def __init__(self, fetcher: Fetcher, database: Database, deadline: float) -> None:
        super().__init__(fetcher, database, deadline)
        self._visitor = Visitor(fetcher)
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

    async def _read(self, errand: Errand[Wanted]) -> Behind:
        past = await asyncio.to_thread(self._past_of, errand) if errand.wanted.was_asked else StoredArticle()
        return await self._visitor.visit(errand, past)

    def _past_of(self, errand: Errand[Wanted]) -> StoredArticle:
        with self._database.reading() as session:
            return articles.past_of(session, errand.wanted.item_id, errand.rule.id)

    def _failed(self, failure: RunFailure) -> Behind:
        return Behind(failure)

    def _store(self, session: Session, done: Sequence[tuple[Errand[Wanted], Behind]]) -> None:
        """All of it bears one time, so that what a reading changes is no reason for another."""
        now = dt.datetime.now(dt.UTC)
        attempts, revised, files, documents = [], [], {}, []
        for errand, found in done:
            item_id = errand.wanted.item_id
            attempts.append(ArticleAttempt(errand.wanted, found.article, now))
            if _status_of(found) in _ANSWERED:
                revised.append(Revised(item_id, errand.rule, found.revision))
            if found.files is not None:
                files[item_id] = found.files
            if found.document:
                documents.append((WantedFile(item_id, errand.url, errand.url), found.document))
        articles.store_readings(session, attempts)
        articles.store_revisions(session, revised, now)
        attachments.list_files(session, files)
        attachments.store_texts(session, documents, now)

    def _tally(self, errand: Errand[Wanted], outcome: Behind) -> None:
        status = _status_of(outcome)
        self._count(errand, status, None if status in _ANSWERED else outcome.article)
        if isinstance(outcome.article, Article) and outcome.article.missed_selector:
            self._missed_selector[errand.rule] += 1


def _status_of(found: Behind) -> Status:
    return Status.OK if isinstance(found.article, Article) else found.article.status
