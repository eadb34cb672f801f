"""The one generic spider."""

import asyncio
import logging
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler

from rulecrawler.core.safe import printable, redacted
from rulecrawler.crawl.job import Job
from rulecrawler.crawl.selection import Selection
from rulecrawler.items import Results


class RulesSpider(Spider):
    """Runs every rule that is due. Its requests go straight to the downloader, so none can be dropped unnoticed."""

    name = "rules"
    job: Job

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **arguments: Any) -> Self:
        spider = super().from_crawler(crawler, *args)
        spider.job = Job(crawler, Selection.from_arguments(arguments))
        return spider

    async def start(self) -> AsyncIterator[Results]:
        for handler in logging.root.handlers:
            handler.addFilter(_without_secrets)
        # On SIGTERM Scrapy cancels this task, then waits until no download is left.
        if task := asyncio.current_task():
            task.add_done_callback(lambda _: self.job.stop())
        async for results in self.job.results():
            yield results


def _without_secrets(record: logging.LogRecord) -> bool:
    record.msg, record.args = printable(redacted(record.getMessage())), None
    if record.exc_info:
        record.exc_text = printable(redacted(logging.Formatter().formatException(record.exc_info)))
    return True
