"""Reads what one item's link leads to, a page or a document, and compares it with the last reading."""

import datetime as dt
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.page import Page, non_text_kind
from rulecrawler.core.process.sandbox import in_child_async
from rulecrawler.core.text.display import one_line
from rulecrawler.crawl.articles.attachments import FileDownloader, has_reader, read_file, unread
from rulecrawler.crawl.articles.queue import Errand
from rulecrawler.extract.article.article import Article
from rulecrawler.extract.article.attachments import Attached, file_name, names_a_document, read_with_files
from rulecrawler.extract.article.documents import FileText, may_be_document
from rulecrawler.extract.rows.extra_fields import read_article_fields
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.text_download import TextDownloader, in_own_encoding
from rulecrawler.store.items.article_status import TRIES
from rulecrawler.store.items.articles_part import Wanted
from rulecrawler.tracking.items.article_changes import restless_shapes
from rulecrawler.tracking.items.revisions import (
    Revision,
    StoredArticle,
    Values,
    Version,
    doubt_about,
    needs_second_look,
    revise,
)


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
