"""Scrapy's feed exports, made to fail aloud. An item is new only once, so a failed export misses it for good."""

import os
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, FileFeedStorage

from rulecrawler.core.text.display import one_line
from rulecrawler.crawl.report import Report


class CheckedExporter(FeedExporter):
    """Keeps a crawl from starting if a file can't be written, and reports one that fails later."""

    def __init__(self, crawler: Crawler) -> None:
        spider: Any = crawler.spider
        self._report: Report = spider.job.report
        try:
            super().__init__(crawler)
        except NotConfigured:  # Scrapy has logged why
            self._report.fatal = "the export can't be set up; nothing was crawled"
            raise

    def open_spider(self, spider: Spider) -> None:
        super().open_spider(spider)
        for path in [slot.storage.path for slot in self.slots if isinstance(slot.storage, FileFeedStorage)]:
            try:
                _try_writing(Path(path))
            except OSError as error:
                self._report.fatal = f"{one_line(path)} can't be written: {error.strerror}; nothing was crawled"
        if self._report.fatal:
            self.slots = []

    def item_scraped(self, item: Any, spider: Spider) -> None:
        try:
            super().item_scraped(item, spider)
        except Exception as error:
            self._fail(error)

    async def close_spider(self, spider: Spider) -> None:
        self.slots = [slot for slot in self.slots if self._flush(slot)]
        await super().close_spider(spider)
        if any(name.startswith("feedexport/failed") for name in self.crawler.stats.get_stats()):
            self._fail("see the error above")

    def _flush(self, slot: FeedSlot) -> bool:
        """Scrapy would let a failure of the last writes pass."""
        try:
            slot.finish_exporting()
            if slot.file and isinstance(slot.storage, FileFeedStorage) and "postprocessing" not in slot.feed_options:
                slot.file.flush()
        except Exception as error:
            self._fail(f"{slot.uri}: {error}")
            if slot.file and isinstance(slot.storage, FileFeedStorage):
                with suppress(OSError):  # or Python tries the same writes again as it exits, and prints a traceback
                    slot.file.close()
            return False
        return True

    def _fail(self, cause: object) -> None:
        self._report.fail(f"the items are stored, but could not be exported: {one_line(cause)}")


def _try_writing(path: Path) -> None:
    """Raises the OSError that writing would, and leaves the file as it is."""
    if path.is_fifo():  # opening and closing it would end its reader's input
        return
    try:
        os.close(os.open(path, os.O_WRONLY))
    except FileNotFoundError:
        path.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=Path(os.path.realpath(path)).parent).close()
