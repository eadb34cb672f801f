"""One run of one rule: its first page, as many more as its scan needs, and the result."""

import datetime as dt
import logging
import re

from rulecrawler.core.causes import Cause
from rulecrawler.core.environment import default_zone
from rulecrawler.core.errors import RunFailure, Status, our_fault
from rulecrawler.core.item import Item
from rulecrawler.core.page import Page
from rulecrawler.core.urls.identity import digest, is_another_part
from rulecrawler.crawl.parse_worker import ParseWorker
from rulecrawler.extract import why_empty
from rulecrawler.extract.page_kind import page_mark
from rulecrawler.extract.results import Extraction
from rulecrawler.extract.rows.identity import with_own_part
from rulecrawler.fetch.errors import HttpError, PutOff, Unreachable
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.navigation.pager import Pager, open_pager
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule
from rulecrawler.tracking.health.history import Shape
from rulecrawler.tracking.lists import empty_page
from rulecrawler.tracking.lists.scan import ListScan, Stop
from rulecrawler.tracking.lists.snapshot import ListSnapshot
from rulecrawler.tracking.result import Result
from rulecrawler.tracking.state import CacheValidators, RuleState

logger = logging.getLogger(__name__)

_ASK_IN_FULL_EVERY = 23 * 3600  # so that a daily cron, early by a moment, does it each time
_EARLIER_ADDRESSES = 48
_LONGEST_PAUSE = 400 * 24  # hours in which earlier addresses are looked for
_SENDABLE = re.compile(r"[ -~]{1,1000}")
_NO_ROWS = (Status.NO_ITEMS, Status.AREA_NOT_FOUND)
_MISSED = "items may have been missed"


async def read_rule(
    fetcher: Fetcher, row: RuleRow, state: RuleState, parse_worker: ParseWorker | None = None
) -> Result:
    """Never raises: whatever goes wrong is the result's status."""
    result = Result(row, state, dt.datetime.now(dt.UTC))
    try:
        rule = result.rule = Rule(row, default_zone())
        result.login = rule.source.secrets.login_column
        async with open_pager(fetcher, rule) as pager:
            await _Walk(fetcher, parse_worker or ParseWorker(), pager, rule, result).run()
            if rule.source.steps:
                result.login = result.login or pager.login_column
    except RunFailure as failure:
        result.fail(failure)
    except Exception as error:
        logger.warning("%s failed unexpectedly", row.label, exc_info=True)
        result.fail(our_fault(error))
    return result


class _Walk:
    def __init__(self, fetcher: Fetcher, parse_worker: ParseWorker, pager: Pager, rule: Rule, result: Result) -> None:
        self.fetcher, self.pager, self.rule, self.result = fetcher, pager, rule, result
        self.parse_worker = parse_worker
        self.state, self.now = result.before, result.started_at
        self.items: dict[str, Item] = {}
        self.notes: dict[str, None] = {}

    async def run(self) -> None:
        result, earlier = self.result, self.earlier_moments()
        failures = []
        for moment in (self.now, *earlier):
            try:
                if moment is self.now:
                    await self.read_current(may_be_unchanged=not earlier)
                else:
                    await self.read_earlier(moment)
            except RunFailure as failure:
                failures.append(failure.without_traceback())
                if isinstance(failure, Unreachable | PutOff):
                    break
        if failures and not self.items and not result.scan:
            raise failures.pop(0)
        if failures:
            result.status = Status.PARTIAL
        result.items = list(self.items.values())
        notes = [*map(str, failures[:1]), *self.notes]
        result.message = result.safe("; ".join(notes)) if notes else None

    def earlier_moments(self) -> list[dt.datetime]:
        """One in each period that `{today:...}` has gone through since the last good run, the latest first."""
        source = self.rule.source
        if not source.is_dated or not self.state.last_ok_at:
            return []
        last = dt.datetime.fromtimestamp(self.state.last_ok_at, dt.UTC)
        hours = min((self.now - last) // dt.timedelta(hours=1), _LONGEST_PAUSE)
        moments = [*(self.now - dt.timedelta(hours=back) for back in range(hours + 1)), last]
        _, *periods = {source.address(1, moment): moment for moment in moments}.values()
        if len(periods) > _EARLIER_ADDRESSES:
            self.notes[f"only the last {_EARLIER_ADDRESSES} earlier addresses were read; {_MISSED}"] = None
        return periods[:_EARLIER_ADDRESSES]

    async def read_current(self, may_be_unchanged: bool) -> None:
        result = self.result
        known = self.usable_validators(may_be_unchanged)
        page = await self.first_page(known)
        if page.status == 304:
            return self.unchanged()
        try:
            found = await self.parse_worker.extract(self.rule, page, self.now, known=known.source_digest)
            rows_digest = known.rows_digest if found.same_source else found.rows_digest
            result.validators = result.validators._replace(source_digest=found.source_digest, rows_digest=rows_digest)
            if rows_digest == known.rows_digest:
                return self.unchanged()
            snapshot = result.snapshot()
            self.check_first_page(page, found, snapshot)
        except RunFailure as failure:
            self.note_failed_page(page)
            if failure.status in _NO_ROWS:
                raise empty_page.explained(failure, page, result.snapshot()) from None
            raise
        result.shape = Shape(found.rows_found, len(found.skipped) + len(found.clashing), len(found.undated))
        scan = result.scan = ListScan(self.rule, snapshot, page, found, self.now)
        if found.is_empty:  # its digest is that of any other page without rows
            result.validators = result.validators._replace(source_digest="", rows_digest="")
        # Where titles and dates are part of an identity, every row must be matched while that is possible.
        if self.rule.dedupe_by != "url" and (result.edited or self.state.must_rematch):
            scan.read_to_the_end()
        return await self.read_on(scan, found)

    def usable_validators(self, may_be_unchanged: bool) -> CacheValidators:
        state = self.state
        request = digest(repr(self.rule.source.address(1, self.now)))
        is_same_rule = state.fingerprint == self.rule.row.fingerprint and not state.must_rematch
        is_usable = may_be_unchanged and is_same_rule and state.validators.request == request
        return state.validators if is_usable else CacheValidators(request)

    async def first_page(self, known: CacheValidators) -> Page:
        """Asks with the last validators, but at least daily without them, since some servers' never change."""
        now = int(self.now.timestamp())
        conditions = {}
        if self.pager.takes_conditions and 0 <= now - known.asked_in_full_at < _ASK_IN_FULL_EVERY:
            pairs = ("If-None-Match", known.etag), ("If-Modified-Since", known.last_modified)
            conditions = {name: value for name, value in pairs if value}
        try:
            page = await self.pager.first(self.now, conditions)
        except HttpError as failure:
            self.note_failed_page(failure.page)
            raise
        self.result.page_url, self.result.hops = page.url, page.hops
        old = known if page.status == 304 else CacheValidators()
        self.result.validators = known._replace(
            etag=_validator(page, "etag") or old.etag,
            last_modified=_validator(page, "last-modified") or old.last_modified,
            asked_in_full_at=known.asked_in_full_at if conditions else now,
        )
        return page

    def note_failed_page(self, page: Page) -> None:
        self.result.page_url, self.result.hops = page.url, page.hops
        if self.rule.auto_repair:
            self.result.page_mark = page_mark(page)

    def check_first_page(self, page: Page, found: Extraction, snapshot: ListSnapshot) -> None:
        if found.is_empty and not (self.rule.allow_empty and empty_page.is_believable(page, snapshot)):
            self.result.rows_found, self.result.rows_skipped = found.rows_found, len(found.skipped)
            raise why_empty(self.rule, page, found)

    def unchanged(self) -> None:
        shape = Shape(*self.state.history.shape or [0])
        self.result.status = Status.UNCHANGED
        self.result.rows_found, self.result.rows_skipped = shape.rows, shape.skipped

    async def read_earlier(self, moment: dt.datetime) -> None:
        try:
            page = await self.pager.first(moment)
            found = await self.parse_worker.extract(self.rule, page, self.now)
        except RunFailure as failure:
            if failure.cause == Cause.GONE or failure.status in _NO_ROWS:
                return
            raise _about(f"the address for {moment:%Y-%m-%d}", failure) from None
        await self.read_on(ListScan(self.rule, self.result.snapshot(), page, found, self.now), found)

    async def read_on(self, scan: ListScan, found: Extraction) -> None:
        self.take(found)
        while scan.wants_more:
            if stop := self.obstacle(scan, found):
                scan.stop = stop
                return
            scan.stop = Stop.FAILED
            try:
                more = await self.next_page(scan, found)
            except RunFailure as failure:
                raise _about(f"page {len(scan.sizes) + 1}", failure) from None
            if not more:
                scan.stop = Stop.END
                return
            scan.stop, found = Stop.KNOWN, more
            self.take(found)
            scan.add(found)

    def obstacle(self, scan: ListScan, found: Extraction) -> Stop | None:
        if not self.pager.leads_on(found):
            return Stop.END
        if len(scan.sizes) >= self.rule.max_pages:
            self.notes[f"stopped at max_pages ({self.rule.max_pages}); {_MISSED}"] = None
            return Stop.MAX_PAGES
        if self.fetcher.host(self.rule.source.host).long_crawl_delay:
            self.notes[f"the site's Crawl-delay allows one page a run; {_MISSED}"] = None
            return Stop.CRAWL_DELAY
        return None

    async def next_page(self, scan: ListScan, last: Extraction) -> Extraction | None:
        """None at the end of the list. A page that we only guessed at may be anything, unless more was expected."""
        may_be_anything = self.pager.guesses and not scan.expects_more
        try:
            page = await self.pager.next(last)
        except RunFailure as failure:
            if self.pager.guesses and failure.cause == Cause.GONE:
                return None
            raise
        try:
            found = await self.parse_worker.extract(self.rule, page, self.now)
            if found.is_empty:
                raise why_empty(self.rule, page, found)
        except RunFailure as failure:
            if failure.status in _NO_ROWS and (may_be_anything or empty_page.is_own_page(page, scan.frame)):
                return None
            raise
        return found

    def take(self, found: Extraction) -> None:
        self.result.rows_found += found.rows_found
        self.result.rows_skipped += len(found.skipped) + len(found.clashing)
        self.notes |= dict.fromkeys(found.notes)
        for item in found.items:
            earlier = self.items.setdefault(item.identity, item)
            if earlier.title != item.title and is_another_part(earlier.url, item.url):
                self.items.setdefault(with_own_part(item).identity, with_own_part(item))


def _about(name: str, failure: RunFailure) -> RunFailure:
    return RunFailure(failure.status, f"{name} failed: {failure}")


def _validator(page: Page, name: str) -> str | None:
    value = page.headers.get(name, "")
    return value if _SENDABLE.fullmatch(value) else None
