"""Downloads the items' attachments, and reads them in the sandbox."""

import asyncio
import datetime as dt
import re
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec

from rulecrawler.core import limits
from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.page import Page, binary_kind
from rulecrawler.core.process.sandbox import in_child_async
from rulecrawler.core.text.display import one_line
from rulecrawler.core.urls.parts import host_of, join
from rulecrawler.crawl.articles.queue import FetchQueue, FetchTask
from rulecrawler.extract.article.documents import LIBRARIES, FileStatus, FileText, read_document
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.session import FetchRequest, FetchSession
from rulecrawler.rules.rule import Rule
from rulecrawler.store.db.connection import Database, Session
from rulecrawler.store.items import attachments
from rulecrawler.store.items.attachments import WantedFile

FILE_BYTES = 30_000_000
MOST_FILES = 1000  # of one rule in one run
NO_READER = "attachments need the extra 'documents'; in the project's folder: pip install '.[documents]'"

_WEB_PAGE = re.compile(rb"(?is)^(?!.*urn:schemas-microsoft-com).*?<(?:!doctype html|html|head|body|script|h1|p)\b")
_AT_A_TIME = 8  # files, each of which is in memory whole
_NO_FAILURES = (FileStatus.OK, FileStatus.NO_TEXT, FileStatus.UNSUPPORTED, FileStatus.NO_READER)


@cache
def has_reader() -> bool:
    return all(map(find_spec, LIBRARIES))


class FileDownloader:
    """Hold one of its `turns` for as long as you hold a file."""

    def __init__(self, fetcher: Fetcher) -> None:
        self.turns = asyncio.Semaphore(_AT_A_TIME)
        self._fetcher = fetcher
        # Documents are often larger than pages may be, but a limit that the user has set holds for both.
        page_limit = fetcher.crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._limit = FILE_BYTES if page_limit == limits.PAGE_BYTES else page_limit

    async def get(self, session: FetchSession, url: str, referrer: str | None = None) -> Page:
        """Raises RunFailure."""
        headers = {"Referer": referrer} if referrer else {}
        ask = FetchRequest(session.unmasked(url), headers=headers, meta={"download_maxsize": self._limit})
        try:
            return await self._fetcher.get(session, ask)
        except RunFailure as failure:
            if failure.status != Status.TOO_LARGE:
                raise
            message = f"the file is larger than the limit of {self._limit / 1e6:g} MB (DOWNLOAD_MAXSIZE)"
            raise RunFailure(Status.TOO_LARGE, message) from None


async def read_file(page: Page) -> FileText:
    try:
        return await in_child_async(read_document, (page.body,), {})
    except RunFailure as failure:
        return unread(failure)


def unread(failure: RunFailure) -> FileText:
    return FileText(failure.status, one_line(failure))


class AttachmentQueue(FetchQueue[WantedFile, FileText]):
    noun = "attachment"

    def __init__(self, fetcher: Fetcher, database: Database, deadline: float) -> None:
        super().__init__(fetcher, database, deadline)
        self._downloader = FileDownloader(fetcher)

    @property
    def lacked_reader(self) -> bool:
        """Whether a file was put aside for want of the extra."""
        return FileStatus.NO_READER in self._statuses

    def _wanted_by(self, session: Session, rule: Rule) -> tuple[list[WantedFile], int]:
        return attachments.wanted_files(session, rule.id, MOST_FILES, has_reader(), dt.datetime.now(dt.UTC))

    async def _read(self, fetch_task: FetchTask[WantedFile]) -> FileText:
        if not has_reader():
            return FileText(FileStatus.NO_READER, NO_READER)
        async with self._downloader.turns:
            page = await self._downloader.get(fetch_task.session, fetch_task.url, _referrer(fetch_task))
            read = await read_file(page)
        if read.status == FileStatus.UNSUPPORTED and not binary_kind(page.body) and _WEB_PAGE.search(page.body[:2000]):
            raise RunFailure(Status.FETCH_FAILED, "the site gave a page, such as a login or error page, and no file")
        return read

    def _failed(self, failure: RunFailure) -> FileText:
        return unread(failure)

    def _store(self, session: Session, done: Sequence[tuple[FetchTask[WantedFile], FileText]]) -> None:
        now = dt.datetime.now(dt.UTC)
        attachments.store_texts(session, [(fetch_task.wanted, read) for fetch_task, read in done], now)
        with_text = [fetch_task.wanted.item_id for fetch_task, read in done if read.text]
        attachments.mark_as_updated(session, with_text, now)

    def _tally(self, fetch_task: FetchTask[WantedFile], outcome: FileText) -> None:
        self._count(fetch_task, outcome.status, None if outcome.status in _NO_FAILURES else outcome.message)


def _referrer(fetch_task: FetchTask[WantedFile]) -> str | None:
    """Many sites refuse a download that doesn't come from a page of theirs. A login or a query is not passed on."""
    page = join(fetch_task.wanted.item_url, "?")
    if not page or host_of(page) != host_of(fetch_task.url) or "@" in page:
        return None
    return page.removesuffix("?")
