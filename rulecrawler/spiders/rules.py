"""The one generic spider."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler

from rulecrawler.crawl.job import Job
from rulecrawler.crawl.plan import Selection
from rulecrawler.fetch.settings import mask_the_log


class RulesSpider(Spider):
    """Runs every rule that is due. Its requests go straight to the downloader, and its rows to the pipelines."""

    name = "rules"
    job: Job

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **arguments: Any) -> Self:
        spider = super().from_crawler(crawler, *args)
        spider.job = Job(crawler, Selection.from_arguments(arguments))
        return spider

    async def start(self) -> AsyncIterator[Any]:
        mask_the_log()
        # On SIGTERM Scrapy cancels this task, then waits until no download is left.
        if task := asyncio.current_task():
            task.add_done_callback(lambda _: self.job.stop())
        await self.job.run()
        return
        yield
