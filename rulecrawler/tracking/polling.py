"""When to ask a board next, by its own pace and hours. Times are Unix seconds.

The mean delay is least when a board is asked in proportion to the square root of its rate at that hour. Most boards
post too seldom to show their hours one by one, so each post is evidence for a few shapes of week: ten working hours
from any hour of the day, with or without weekends, or no pattern at all.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import exp, log, sqrt
from typing import NamedTuple

from rulecrawler.tracking.health.history import DAY, HOUR, WEEK

_HOURS = WEEK // HOUR
_THURSDAY = 72  # the hour of the week at which Unix time began
_WORKING_HOURS, _OFF_DUTY = 10, 0.05
_MEMORY = 6 * WEEK  # in which a post's weight falls to 1/e
_ASSUMED_POSTS, _ASSUMED_TIME = 0.7, 3 * DAY
_FADING = 0.99  # of earlier evidence, with each post
_PAUSE = 38 * 60  # seconds, while the rate is one post a day
_SAFE_SHARE = 0.1  # of a page, that may be expected to arrive in one pause


def _shape(start: int, days: int) -> list[float]:
    local = [(hour + _THURSDAY - start) % _HOURS for hour in range(_HOURS)]
    rates = [1 if hour < 24 * days and hour % 24 < _WORKING_HOURS else _OFF_DUTY for hour in local]
    return [rate * _HOURS / sum(rates) for rate in rates]


@lru_cache(maxsize=1)
def _shapes() -> tuple[list[list[float]], tuple[float, ...]]:
    """With the logarithm of how common each is taken to be. A week's first working day may begin on Sunday in UTC."""
    shapes = [[1.0] * _HOURS, *(_shape(start, days) for days in (5, 7) for start in range(-4, 20))]
    return shapes, (log(5), *[0.0] * 24, *[log(0.15)] * 24)


class Pace(NamedTuple):
    """Stored as JSON."""

    since: int = 0
    at: int = 0  # the last good run
    posts: float = 0  # both fade with `_MEMORY`
    seconds: float = 0
    evidence: Sequence[float] = ()  # for each shape of week, a logarithm

    def after(self, now: int, posts: int) -> "Pace":
        """Takes in a good run that found so many new items."""
        if not 0 < self.at < now:
            return self._replace(since=min(self.since or now, now), at=now)
        kept, evidence = exp((self.at - now) / _MEMORY), self.evidence
        if posts and now - self.at < DAY:
            shapes, _ = _shapes()
            hours = [(self.at + (now - self.at) * step // 8) // HOUR % _HOURS for step in (1, 3, 5, 7)]
            likely = (log(sum(shape[hour] for hour in hours)) for shape in shapes)
            sums = [_FADING * old + new for old, new in zip(evidence or [0] * len(shapes), likely, strict=True)]
            evidence = tuple(round(value - max(sums), 1) for value in sums)
        return Pace(self.since, now, self.posts * kept + posts, self.seconds * kept + now - self.at, evidence)

    def next_run(self, least: int, most: int, page_size: int) -> int:
        """`least` and `most` bound the pause. For its first week a board is only watched."""
        if self.at - self.since < WEEK:
            return self.at + least
        a_day = DAY * (self.posts + _ASSUMED_POSTS) / (self.seconds + _ASSUMED_TIME)
        week, now, left = _week(tuple(self.evidence)), float(self.at), 1.0
        while now - self.at < most:
            rate = a_day * week[int(now // HOUR) % _HOURS]
            runs_a_second = max(sqrt(rate) / _PAUSE, rate / DAY / (_SAFE_SHARE * max(1, page_size)))
            step = HOUR - now % HOUR
            if runs_a_second * step >= left:
                return self.at + min(most, max(least, int(now + left / runs_a_second) - self.at))
            now, left = now + step, left - runs_a_second * step
        return self.at + most


@lru_cache(maxsize=1024)
def _week(evidence: tuple[float, ...]) -> list[float]:
    """The board's rate in each hour of the week, where 1 is its mean."""
    shapes, priors = _shapes()
    weights = [exp(prior + value) for prior, value in zip(priors, evidence or [0] * len(priors), strict=True)]
    likely = [(weight / sum(weights), shape) for weight, shape in zip(weights, shapes, strict=True) if weight > 0.001]
    return [sum(weight * shape[hour] for weight, shape in likely) for hour in range(_HOURS)]
