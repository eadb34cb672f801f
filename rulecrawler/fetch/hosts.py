"""What a crawl has learnt about one host: whether it answers, and how long it wants us to wait."""

import asyncio
import datetime as dt
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from rulecrawler.core import limits
from rulecrawler.core.errors import Status
from rulecrawler.fetch.failures import PutOff

_LONGEST_PUT_OFF = 86_400


@dataclass
class Host:
    name: str
    turns: asyncio.Semaphore  # with no DOWNLOAD_DELAY, Scrapy's slot starts all that it has queued at once
    has_answered: bool = False
    resume_at: float = 0  # on the monotonic clock
    put_off_until: dt.datetime | None = None
    put_off_by: str = ""
    long_crawl_delay: float = 0  # one that allows a single page per crawl

    def hold(self, seconds: float, asked_by: str) -> None:
        if seconds <= limits.LONGEST_WAIT:
            self.resume_at = max(self.resume_at, time.monotonic() + seconds)
        else:
            self.put_off_until = dt.datetime.now(dt.UTC) + dt.timedelta(seconds=min(seconds, _LONGEST_PUT_OFF))
            self.put_off_by = asked_by

    async def wait(self) -> None:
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
        return max(0, (moment.replace(tzinfo=moment.tzinfo or dt.UTC) - dt.datetime.now(dt.UTC)).total_seconds())
    except (ValueError, OverflowError):
        return None
