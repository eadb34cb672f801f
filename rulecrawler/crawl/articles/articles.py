"""Reads the pages behind the items and then their attachments, once the items themselves are stored."""

import asyncio
import datetime as dt
import time
from collections import Counter
from collections.abc import Sequence

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.text.display import counted
from rulecrawler.crawl.articles.attachments import NO_READER, AttachmentRound
from rulecrawler.crawl.articles.pages import Behind, Visitor
from rulecrawler.crawl.articles.queue import Errand, Round
from rulecrawler.crawl.report import Report
from rulecrawler.extract.article.article import Article
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.rules.rule import Rule
from rulecrawler.store.db.connection import Database, Session
from rulecrawler.store.items import articles as revisions
from rulecrawler.store.items import articles_part, attachments
from rulecrawler.store.items.article_queue import wanted_by
from rulecrawler.store.items.articles import Revised
from rulecrawler.store.items.articles_part import ArticleAttempt, Wanted
from rulecrawler.store.items.attachments import WantedFile
from rulecrawler.tracking.items.revisions import StoredArticle

MOST_NEW, MOST_AGAIN, MOST_EARLIER = 1000, 500, 50  # articles of one rule in one run
MOST_SECONDS = 600  # after which a run starts no more: its announcements, and the next run, are waiting
_ANSWERED = (Status.OK, Status.NOT_TEXT)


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
            return revisions.past_of(session, errand.wanted.item_id, errand.rule.id)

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
        articles_part.store_readings(session, attempts)
        revisions.store_revisions(session, revised, now)
        attachments.list_files(session, files)
        attachments.store_texts(session, documents, now)

    def _tally(self, errand: Errand[Wanted], outcome: Behind) -> None:
        status = _status_of(outcome)
        self._count(errand, status, None if status in _ANSWERED else outcome.article)
        if isinstance(outcome.article, Article) and outcome.article.missed_selector:
            self._missed_selector[errand.rule] += 1


def _status_of(found: Behind) -> Status:
    return Status.OK if isinstance(found.article, Article) else found.article.status
