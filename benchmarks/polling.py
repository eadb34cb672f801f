"""The product's scheduler, in the form that the acceptance check `polling.py` takes."""

from rulecrawler.tracking.polling import Pace

MONDAY = 1_798_416_000  # 2026-12-28, midnight in UTC
LEAST, MOST, PAGE_SIZE = 15 * 60, 360 * 60, 20


class Schedule:
    def __init__(self) -> None:
        self._pace, self._next = Pace(), 0

    def due(self, now: int) -> bool:
        return MONDAY + 60 * now >= self._next

    def saw(self, now: int, new: int) -> None:
        self._pace = self._pace.after(MONDAY + 60 * now, new)
        self._next = self._pace.next_run(LEAST, MOST, PAGE_SIZE)
