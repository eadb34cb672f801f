"""What a crawl has learnt about one host: whether it answers, and how long it wants us to wait."""

import asyncio
import datetime as dt
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from rulecrawler.core import limits
from rulecrawler.core.errors import Status
from rulecrawler.fetch.errors import PutOff


@dataclass
class Host:
    name: str
    turns: asyncio.Semaphore  # with no DOWNLOAD_DELAY, Scrapy's slot starts all that it has queued at once
    has_answered: bool = False
    resume_at: float = 0  # on the monotonic clock
    put_off_until: dt.datetime | None = None
    put_off_by: str = ""
    crawl_delay: float = 0

    @property
    def long_crawl_delay(self) -> bool:
        """Whether its Crawl-delay allows a single page per crawl."""
        return self.crawl_delay > limits.LONGEST_WAIT

    @property
    def slot_name(self) -> str:
        """As Scrapy's downloader knows it."""
        return self.name.strip("[]")

    def note_answer(self, status: int, headers: Mapping[str, str]) -> None:
        self.has_answered = True
        if status in (429, 503) and (seconds := retry_after(headers.get("retry-after"))):
            self._hold(seconds, "Retry-After")

    def note_page_done(self) -> None:
        if self.long_crawl_delay and not self.put_off_until:
            self._hold(self.crawl_delay, "Crawl-delay")

    def pause(self, seconds: float) -> None:
        self.resume_at = max(self.resume_at, time.monotonic() + seconds)

    def _hold(self, seconds: float, asked_by: str) -> None:
        if seconds <= limits.LONGEST_WAIT:
            self.pause(seconds)
        else:
            self.put_off_until = dt.datetime.now(dt.UTC) + dt.timedelta(seconds=min(seconds, limits.LONGEST_PUT_OFF))
            self.put_off_by = asked_by

    async def wait(self) -> None:
        """Sits out a short wait. Raises PutOff for a long one."""
        while (seconds := self.resume_at - time.monotonic()) > 0:
            await asyncio.sleep(seconds)
        if self.put_off_until:
            until = f"{self.put_off_until:%Y-%m-%d %H:%M} UTC"
            raise PutOff(Status.FETCH_FAILED, f"{self.name} asks us to wait until {until} ({self.put_off_by})")


def retry_after(value: str | None) -> float | None:
    """The seconds that a Retry-After header asks for."""
    value = (value or "").strip()
    try:
        if value.isdecimal():
            return float(value)
        moment = parsedate_to_datetime(value)
        moment = moment.replace(tzinfo=moment.tzinfo or dt.UTC)
        return max(0, (moment - dt.datetime.now(dt.UTC)).total_seconds())
    except (ValueError, OverflowError):
        return None
