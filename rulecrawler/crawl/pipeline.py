"""Takes each finished run through Scrapy's item pipelines.

A run is stored in one transaction, so its rows travel side by side and wait for each other in `StorePipeline`. With
no pipeline of the user's there is nothing on the way, and the run goes to the writer whole.
"""

import asyncio
import datetime as dt
import logging
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from itemadapter import ItemAdapter, is_item
from pydispatch.dispatcher import getAllReceivers, liveReceivers
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.extensions.corestats import CoreStats
from twisted.python.failure import Failure

from rulecrawler.core import limits
from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.item import Item
from rulecrawler.core.text.amounts import Amount
from rulecrawler.core.text.clean import clean
from rulecrawler.core.text.display import one_line
from rulecrawler.core.urls.parts import join
from rulecrawler.crawl.report import Report
from rulecrawler.extract.rows.identity import identity
from rulecrawler.items import Notice
from rulecrawler.rules.field_types import from_json, to_json
from rulecrawler.store.items.items import Stored
from rulecrawler.tracking.result import Result

logger = logging.getLogger(__name__)

Store = Callable[[Result], asyncio.Future[Stored]]


@dataclass
class _PipedRow:
    """One row's way through the pipelines."""

    item: Item
    turns: asyncio.Semaphore
    settled: asyncio.Event = field(default_factory=asyncio.Event)  # it has arrived, was dropped, or failed
    item_id: "asyncio.Future[int | None]" = field(default_factory=asyncio.Future)
    arrived: dict[str, Any] | None = None  # as it reached StorePipeline
    error: str | None = None


_current_row = ContextVar[_PipedRow]("piped")


async def store_row(item: Any) -> int | None:
    """Waits until the row's run is committed. Returns the item's id if it is new."""
    if not is_item(item):
        raise TypeError(f"process_item returned {type(item).__name__}, and not the item")
    piped = _current_row.get()
    piped.arrived = dict(ItemAdapter(item))
    piped.settled.set()
    piped.turns.release()
    try:
        return await piped.item_id
    finally:
        await piped.turns.acquire()


class PipelineRunner:
    def __init__(self, crawler: Crawler, store: Store, report: Report, has_own_pipelines: bool) -> None:
        self._crawler, self._store, self._report = crawler, store, report
        self._has_own_pipelines = has_own_pipelines
        self._tasks: set[asyncio.Task[None]] = set()
        self._in_order = asyncio.Lock()
        # A signal for each item costs more than storing it, and the stats can do without.
        listeners = liveReceivers(getAllReceivers(crawler, signals.item_scraped))
        self._has_listeners = any(not isinstance(getattr(one, "__self__", None), CoreStats) for one in listeners)
        crawler.signals.connect(self._note_failure, signals.item_error)

    def put(self, result: Result) -> None:
        if self._has_own_pipelines:
            work = self._through_pipelines(result)
        elif self._has_listeners or logger.isEnabledFor(logging.INFO):
            work = self._with_signals(result)
        else:
            self._store(result).add_done_callback(self._count)
            return
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def drain(self) -> None:
        await asyncio.gather(*map(asyncio.shield, self._tasks))

    def _count(self, stored: "asyncio.Future[Stored]") -> None:
        self._crawler.stats.inc_value("item_scraped_count", len(stored.result().new))

    async def _with_signals(self, result: Result) -> None:
        stored = await self._store(result)
        async with self._in_order:
            for place, item_id in sorted(stored.new.items()):
                _log(result, result.items[place])
                notice = Notice(id=item_id, **_fields_of(result, result.items[place]))
                await self._crawler.signals.send_catch_log_async(
                    signals.item_scraped, item=notice, response=None, spider=self._crawler.spider
                )

    async def _through_pipelines(self, result: Result) -> None:
        turns = asyncio.Semaphore(self._crawler.settings.getint("CONCURRENT_ITEMS") or 1)
        piped_rows = [_PipedRow(item, turns) for item in result.items]
        async with asyncio.TaskGroup() as group:
            for piped in piped_rows:
                group.create_task(self._pipe(result, piped))
            for piped in piped_rows:
                await piped.settled.wait()
            places = _take_arrivals(result, piped_rows)
            stored = await self._store(result)
            for number, piped in enumerate(piped_rows):
                item_id = stored.new.get(places.get(number, -1))
                if item_id:
                    _log(result, result.items[places[number]])
                piped.item_id.set_result(item_id)

    async def _pipe(self, result: Result, piped: _PipedRow) -> None:
        assert self._crawler.engine
        _current_row.set(piped)
        try:
            async with piped.turns:
                notice = Notice(_fields_of(result, piped.item))
                await self._crawler.engine.scraper.start_itemproc_async(notice, response=None)
        finally:
            piped.settled.set()

    def _note_failure(self, failure: Failure) -> None:
        piped = _current_row.get()
        cause = one_line(f"{type(failure.value).__name__}: {failure.value}; for the traceback, add: -L WARNING")
        if piped.item_id.done():
            self._report.fail(f"the items are stored, but a pipeline after StorePipeline failed: {cause}")
        else:
            piped.error = f"a pipeline failed: {cause}"


def _fields_of(result: Result, item: Item) -> dict[str, Any]:
    row = result.row
    names = {"rule_id": row.id, "app_name": row.app_name, "info_area": row.info_area}
    return names | {
        "title": item.title,
        "url": item.url,
        "delivery_date": item.date,
        "fields": to_json(item.fields or {}),
    }


def _log(result: Result, item: Item) -> None:
    logger.info("New from rule %d: %s <%s> %s", result.row.id, item.title, item.url, item.date or "")


def _take_arrivals(result: Result, piped_rows: list[_PipedRow]) -> dict[int, int]:
    """Makes the rows that passed the pipelines the result's items. Returns their new places by their old ones."""
    items: dict[str, Item] = {}
    places = {}
    try:
        for number, piped in enumerate(piped_rows):
            if piped.error:
                raise RunFailure(Status.ERROR, piped.error)
            item = piped.arrived and _changed(result, piped.item, piped.arrived)
            if item and item.identity not in items:
                places[number] = len(items)
                items[item.identity] = item
                result.origins[item.identity] = piped.item.identity
    except RunFailure as failure:
        result.fail(failure)
        return {}
    result.items = list(items.values())
    return places


def _changed(result: Result, item: Item, values: dict[str, Any]) -> Item:
    """The item as the pipelines have left it. Raises RunFailure."""
    assert result.rule
    if all(values.get(name) == value for name, value in _fields_of(result, item).items()):
        return item
    title = clean(str(values.get("title") or ""))[: limits.TITLE_LENGTH]
    url = join(item.url, str(values["url"])) if values.get("url") else None
    if not title or not url:
        raise RunFailure(Status.ERROR, f"a pipeline left a row with no {'http(s) url' if title else 'title'}")
    date = _as_day(values.get("delivery_date"))
    names = clean(str(values.get("app_name") or result.row.app_name)), clean(str(values.get("info_area") or ""))
    key = identity(result.rule, title, url, date, result.page_url)
    fields = _as_fields(values.get("fields") or {})
    return item._replace(title=title, url=url, date=date, identity=key, names=names, fields=fields or None)


def _as_fields(value: object) -> dict[str, str | None]:
    if not isinstance(value, dict):
        raise RunFailure(Status.ERROR, "a pipeline set fields to something that is no dict")
    values = {clean(str(name)): one for name, one in from_json(value).items()}
    return {name: one if isinstance(one, Amount | None) else clean(str(one)) for name, one in values.items()}


def _as_day(value: object) -> dt.date | None:
    try:
        return dt.date.fromisoformat(str(value)[:10]) if value else None
    except ValueError:
        message = f"a pipeline set delivery_date to '{one_line(value, 60)}', which is no date"
        raise RunFailure(Status.ERROR, message) from None
