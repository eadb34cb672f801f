"""Deduplicates the results into `title_and_url`, and only after the commit tells Scrapy of the new items."""

import asyncio
import logging
from typing import Any, Self

from pydispatch.dispatcher import getAllReceivers
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from rulecrawler.crawl.job import Job
from rulecrawler.crawl.writer import Committed
from rulecrawler.items import NewItem, Results

logger = logging.getLogger(__name__)


class StorePipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._new: asyncio.Queue[NewItem | None] = asyncio.Queue()
        self._exporting: asyncio.Task[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open_spider(self) -> None:
        spider: Any = self._crawler.spider
        self._job: Job = spider.job
        has_listener = any(True for _ in getAllReceivers(self._crawler, signals.item_scraped))
        if has_listener or logger.isEnabledFor(logging.INFO):  # a signal for each item costs more than storing it
            self._job.on_commit = self._queue_new_items
            self._exporting = asyncio.create_task(self._export())

    def process_item(self, item: Results) -> None:
        assert self._job.writer
        self._job.writer.put(item.results)
        raise DropItem("handed to the writer", log_level="DEBUG")

    async def close_spider(self) -> None:
        await self._job.close()
        if self._exporting:
            self._new.put_nowait(None)
            await self._exporting

    def _queue_new_items(self, committed: Committed) -> None:
        for result, stored in committed:
            rule = result.rule
            for place, item_id in sorted(stored.new.items()):
                title, url, date, _ = result.items[place]
                self._new.put_nowait(NewItem(item_id, rule.id, rule.app_name, rule.info_area, title, url, date))

    async def _export(self) -> None:
        while item := await self._new.get():
            logger.info("New from rule %d: %s <%s> %s", item.rule_id, item.title, item.url, item.delivery_date or "")
            await self._crawler.signals.send_catch_log_async(
                signals.item_scraped, item=item, response=None, spider=self._crawler.spider
            )
