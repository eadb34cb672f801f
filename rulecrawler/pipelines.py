"""The pipeline that deduplicates and stores, and what lets users put their own before and after it."""

import logging
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.logformatter import LogFormatter, LogFormatterResult
from scrapy.pipelines import ItemPipelineManager

from rulecrawler.core.text.display import one_line
from rulecrawler.crawl.job import Job
from rulecrawler.crawl.pipeline import store_row


class StorePipeline:
    """Drops a row that is known. A new one goes on with its `id`, once it is committed with the rest of its run."""

    async def process_item(self, item: Any) -> Any:
        item_id = await store_row(item)
        if item_id is None:
            raise DropItem("it is not new", log_level="DEBUG")
        ItemAdapter(item)["id"] = item_id
        return item


class Pipelines(ItemPipelineManager):
    """Closes the user's pipelines only after the last item, and lets no failure of theirs end in exit status 0."""

    _job: Job

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipelines = super().from_crawler(crawler)
        spider: Any = crawler.spider
        if not any(isinstance(one, StorePipeline) for one in pipelines.middlewares):
            spider.job.report.fatal = "ITEM_PIPELINES must hold rulecrawler.pipelines.StorePipeline, usually at 300"
        pipelines._job = spider.job
        pipelines._job.has_own_pipelines = [type(one) for one in pipelines.middlewares] != [StorePipeline]
        return pipelines

    async def close_spider_async(self) -> None:
        await self._job.close()
        try:
            await super().close_spider_async()
        except Exception as error:
            self._job.report.fail(f"a pipeline failed while closing: {type(error).__name__}: {one_line(error)}")
            raise


class QuietLog(LogFormatter):
    """A pipeline that fails does so for every row. The summary names it once, and `-L WARNING` shows the rest."""

    def item_error(self, *args: Any, **options: Any) -> LogFormatterResult:
        entry = super().item_error(*args, **options)
        entry["level"] = logging.WARNING
        return entry
