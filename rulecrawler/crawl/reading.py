"""One run of one rule: its first page, as many more as hold something new, and the result."""

import datetime as dt
import logging
import re
from collections.abc import Awaitable, Iterable

from rulecrawler.core.environment import default_zone
from rulecrawler.core.errors import RunFailure, Status, our_fault
from rulecrawler.core.identity import digest
from rulecrawler.core.item import Item
from rulecrawler.core.page import Page
from rulecrawler.core.safe import one_line
from rulecrawler.core.sandbox import bounded_async
from rulecrawler.extract import Extraction, extract, why_empty
from rulecrawler.fetch.failures import HttpError, PutOff, Unreachable
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.pager import Pager, open_pager
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule
from rulecrawler.tracking.health import Shape
from rulecrawler.tracking.result import Result
from rulecrawler.tracking.state import RuleState, Shortcuts

logger = logging.getLogger(__name__)

_ASK_IN_FULL_EVERY = 23 * 3600  # so that a daily cron, early by a moment, does it each time
_EARLIER_ADDRESSES = 48
_MARK, _MARKS_KEPT = 12, 500  # characters of a row's identity; how many beyond those of the last run
_SENDABLE = re.compile(r"[ -~]{1,1000}")


async def read_rule(fetcher: Fetcher, row: RuleRow, state: RuleState) -> Result:
    """Never raises: whatever goes wrong is the result's status."""
    result = Result(row, state, dt.datetime.now(dt.UTC))
    try:
        rule = result.rule = Rule(row, default_zone())
        async with open_pager(fetcher, rule) as pager:
            await _Reading(fetcher, pager, rule, result).run()
    except RunFailure as failure:
        result.fail(failure)
    except Exception as error:
        logger.warning("%s failed unexpectedly", row.label, exc_info=True)
        result.fail(our_fault(error))
    return result


class _Reading:
    """Paging stops at a page whose rows were all seen by an earlier run that was complete.

    A partial run leaves `seen` as it was, so the next one reads on past the pages that are stored already.
    """

    def __init__(self, fetcher: Fetcher, pager: Pager, rule: Rule, result: Result) -> None:
        self.fetcher, self.result, self.pager = fetcher, result, pager
        self.rule, self.state, self.now = rule, result.state, result.started_at
        self.items: dict[str, Item] = {}
        self.notes: dict[str, None] = {}
        self.old_marks = dict.fromkeys(self.state.seen[i : i + _MARK] for i in range(0, len(self.state.seen), _MARK))
        self.marks: dict[str, None] = {}

    async def run(self) -> None:
        result, earlier = self.result, self.earlier_moments()
        failures = []
        for moment in (self.now, *earlier):
            try:
                await (
                    self.read_current(may_be_unchanged=not earlier) if moment is self.now else self.read_earlier(moment)
                )
            except RunFailure as failure:
                failures.append(failure)
                if isinstance(failure, Unreachable | PutOff):
                    break
        if failures and not self.items and result.shape is None:
            raise failures[0]
        result.items = list(self.items.values())
        result.announced = len(result.items) if self.state.last_ok_at else result.announced
        if failures:
            result.status, self.notes = Status.PARTIAL, dict.fromkeys([str(failures[0]), *self.notes])
        elif self.rule.is_paged and result.status == Status.OK:
            marks = list(self.marks | self.old_marks)[: len(self.marks) + _MARKS_KEPT]
            result.seen = "".join(marks)
        result.message = one_line("; ".join(self.notes)) if self.notes else None

    def earlier_moments(self) -> list[dt.datetime]:
        """One in each period that `{today:...}` has gone through since the last good run, the latest first."""
        if not self.rule.source.is_dated or not self.state.last_ok_at:
            return []
        last = dt.datetime.fromtimestamp(self.state.last_ok_at, dt.UTC)
        hours = range(min(int((self.now - last).total_seconds() // 3600), 24 * 400) + 1)
        moments = [*(self.now - dt.timedelta(hours=back) for back in hours), last]
        periods = list({self.rule.source.address(1, moment): moment for moment in moments}.values())[1:]
        if len(periods) > _EARLIER_ADDRESSES:
            self.notes[
                f"only the last {_EARLIER_ADDRESSES} earlier addresses were read; items may have been missed"
            ] = None
        return periods[:_EARLIER_ADDRESSES]

    async def read_current(self, may_be_unchanged: bool) -> None:
        result, address = self.result, self.rule.source.address(1, self.now)
        known, request = self.state.shortcuts, digest(repr(tuple(address)))
        if not may_be_unchanged or known.request != request or self.state.fingerprint != self.rule.row.fingerprint:
            known = Shortcuts(request)
        conditions = self.conditions(known)
        page = await self.pager.first(self.now, conditions)
        etag, modified = _validator(page, "etag"), _validator(page, "last-modified")
        if page.status == 304:
            etag, modified = etag or known.etag, modified or known.last_modified
            return self.unchanged(known._replace(etag=etag, last_modified=modified))
        known = known._replace(etag=etag, last_modified=modified)
        if not conditions:
            known = known._replace(asked_in_full_at=int(self.now.timestamp()))
        found = await bounded_async(extract, self.rule, page, self.now, known=known.source_digest)
        rows_digest = known.rows_digest if found.same_source else _digest_of(found)
        shortcuts = known._replace(source_digest=found.source_digest, rows_digest=rows_digest)
        if rows_digest == known.rows_digest:
            return self.unchanged(shortcuts)
        if found.is_empty and not self.rule.allow_empty:
            result.rows_found, result.rows_skipped = found.rows_found, len(found.skipped)
            raise why_empty(self.rule, page, found)
        result.state, result.page_url = self.state._replace(shortcuts=shortcuts), page.url
        result.shape = Shape(found.rows_found, len(found.skipped) + len(found.clashing), len(found.undated))
        # Before the first good run, only the top of a list that a partial run has read before can hold news.
        result.announced = len(found.items) if self.state.reading_fingerprint else 0
        return await self.read_on(found)

    def conditions(self, known: Shortcuts) -> dict[str, str]:
        if (
            not self.pager.takes_conditions
            or not 0 <= self.now.timestamp() - known.asked_in_full_at < _ASK_IN_FULL_EVERY
        ):
            return {}
        pairs = ("If-None-Match", known.etag), ("If-Modified-Since", known.last_modified)
        return {name: value for name, value in pairs if value}

    def unchanged(self, shortcuts: Shortcuts) -> None:
        result = self.result
        result.status, result.state = Status.UNCHANGED, self.state._replace(shortcuts=shortcuts)
        result.rows_found, result.rows_skipped, _ = self.state.history.shape or Shape(0)

    async def read_earlier(self, moment: dt.datetime) -> None:
        name = f"the address for {moment:%Y-%m-%d}"
        if found := await self.read_page(self.pager.first(moment), name, may_be_missing=True):
            await self.read_on(found)

    async def read_on(self, found: Extraction) -> None:
        rule, number = self.rule, 1
        while self.take(found) and self.pager.leads_on(found):
            number += 1
            if number > rule.max_pages:
                self.notes[f"stopped at max_pages ({rule.max_pages}); items may have been missed"] = None
                return
            if self.fetcher.host(rule.source.host).long_crawl_delay:
                self.notes["the site's Crawl-delay allows one page a run; items may have been missed"] = None
                return
            if not (more := await self.read_page(self.pager.next(found), f"page {number}", self.pager.guesses)):
                return
            found = more

    async def read_page(self, fetch: Awaitable[Page], name: str, may_be_missing: bool) -> Extraction | None:
        try:
            page = await fetch
            found = await bounded_async(extract, self.rule, page, self.now)
            if found.is_empty and not self.rule.allow_empty:
                raise why_empty(self.rule, page, found)
        except RunFailure as failure:
            is_gone = isinstance(failure, HttpError) and failure.page.status in (404, 410)
            if may_be_missing and (is_gone or failure.status in (Status.NO_ITEMS, Status.AREA_NOT_FOUND)):
                return None
            raise RunFailure(failure.status, f"{name} failed: {failure}") from None
        return found

    def take(self, found: Extraction) -> bool:
        """Whether the page brought something new to a rule that pages."""
        self.result.rows_found += found.rows_found
        self.result.rows_skipped += len(found.skipped) + len(found.clashing)
        self.notes |= dict.fromkeys(found.notes)
        for item in found.items:
            self.items.setdefault(item.identity, item)
        if not self.rule.is_paged:
            return False
        marks = dict.fromkeys(item.identity[:_MARK] for item in _all_rows(found))
        is_new = any(mark not in self.marks and mark not in self.old_marks for mark in marks)
        self.marks |= marks
        return is_new


def _all_rows(found: Extraction) -> Iterable[Item]:
    return (*found.items, *found.filtered)


def _digest_of(found: Extraction) -> str:
    """Of the rows as items, so that a view counter or a session id inside a row changes nothing."""
    rows = [f"{item.identity}{item.date}{item.title}" for item in _all_rows(found)]
    return digest("\n".join([*rows, str((found.rows_found, len(found.skipped)))]))


def _validator(page: Page, name: str) -> str | None:
    value = page.headers.get(name, "")
    return value if _SENDABLE.fullmatch(value) else None
