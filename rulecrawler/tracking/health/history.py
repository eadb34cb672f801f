"""Judges a rule by its own history. Each run is folded into a small summary, which gives the rule's health.

Times are Unix seconds. docs/tracking.md explains the thresholds to users.
"""

import datetime as dt
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from rulecrawler.core.causes import Cause, Reason, Trait, has_trait
from rulecrawler.core.errors import GOOD, NO_USABLE_PAGE, Status
from rulecrawler.tracking.health.messages import explain

HOUR, DAY, WEEK, QUARTER = 3600, 86_400, 7 * 86_400, 91 * 86_400
STRIKES = 3  # failed fetches, or partial runs, in a row
STRIKES_OF_ANOTHER_PAGE = 2
LEAST_SHRINKING, LEAST_ODD_ROWS = 4, 3  # rows
ODD_SHARE = 0.3  # of the rows, above the worst that is usual
RUNS_TO_KNOW_A_LIST = 3
RUNS_TO_ACCEPT_A_CHANGE = 5
GAPS_TO_KNOW_A_PACE = 8
WEEKS_KEPT, QUARTERS_KEPT = 8, 6
_CAUSES = {
    Status.PARTIAL: Cause.LATER_PAGE_FAILS,
    Status.BAD_RULE: Cause.BAD_RULE,
    Status.AREA_NOT_FOUND: Cause.REDESIGNED,
    Status.NO_ITEMS: Cause.REDESIGNED,
    Status.TIMEOUT: Cause.TOO_SLOW,
    Status.ERROR: Cause.ERROR,
}


class Shape(NamedTuple):
    """What the first page gave."""

    rows: int
    skipped: int = 0
    undated: int = 0


class Run(NamedTuple):
    at: int
    status: Status
    message: str | None = None
    shape: Shape | None = None  # None: as last time
    news: bool = False  # the rule listed something that it had not listed before
    days: Iterable[dt.date] = ()  # the items' dates, from which a first run learns the board's pace
    size_varies: bool = False  # the list may be empty, or starts afresh with each period
    is_resized: bool = False  # the first page has another size for a harmless reason
    cause: Cause | None = None
    may_pass: bool = False  # the site showed a page such as one for maintenance
    warning: Reason | None = None
    lost_field: Reason | None = None  # of the articles
    pending: Reason | None = None  # worth a word, but no alarm yet


class History(NamedTuple):
    """Stored as a JSON object, so a new field needs a default."""

    first_at: int = 0
    last_at: int = 0
    good_runs: int = 0
    failures: int = 0  # runs in a row with no usable page
    partials: int = 0
    health: str = "new"
    reason: str | None = None
    cause: str | None = None
    facts: dict[str, str | int] = {}  # noqa: RUF012
    shape: Shape | None = None
    odd_since: int = 0
    odd_runs: int = 0
    # Each of these holds the extreme of a period: [period, value].
    fewest_rows: list[list[float]] = []  # noqa: RUF012 (never changed in place)
    most_skipped: list[list[float]] = []  # noqa: RUF012
    most_undated: list[list[float]] = []  # noqa: RUF012
    longest_pauses: list[list[float]] = []  # noqa: RUF012
    longest_silences: list[list[float]] = []  # noqa: RUF012
    silences: int = 0
    news_at: int = 0
    doubted: Sequence[Any] | None = None  # `warning`, as JSON gives it back
    dismissed: Sequence[str] = ()  # the keys of the warnings that the user has accepted

    @property
    def was_last_run_good(self) -> bool:
        return not self.failures and not self.partials and self.health not in ("new", "broken")

    @property
    def warning(self) -> Reason | None:
        """That of the last scan, which holds while the page is unchanged."""
        return Reason(Cause(self.doubted[0]), self.doubted[1]) if self.doubted else None


def observe(history: History, run: Run) -> History:
    pause = run.at - history.last_at if history.last_at else None
    history = history._replace(
        first_at=history.first_at or run.at,
        last_at=run.at,
        failures=history.failures + 1 if run.status in NO_USABLE_PAGE or run.may_pass else 0,
        partials=history.partials + 1 if run.status == Status.PARTIAL else 0,
        longest_pauses=[] if pause is None else _noted(history.longest_pauses, run.at // WEEK, pause, WEEKS_KEPT),
    )
    if run.status in GOOD:
        history = _judge_shape(_note_news(history, run), run)
    elif run.status == Status.PARTIAL:
        keeps_failing = history.partials >= STRIKES and Cause.LATER_PAGE_FAILS not in history.dismissed
        health = "degraded" if keeps_failing or history.odd_runs else "ok"
        history = _judged(_note_news(history, run), health, _failure(run, history.partials))
    else:
        return _judge_failure(history, run)
    history = history._replace(doubted=run.warning)
    if warning := run.warning or run.lost_field:
        return _judged(history, "degraded", warning)
    return _judged(history, "ok", run.pending) if run.pending and not history.cause else history


def _judge_failure(history: History, run: Run) -> History:
    reason = _failure(run, max(1, history.failures))
    strikes = STRIKES_OF_ANOTHER_PAGE if run.may_pass else STRIKES
    if not history.failures or history.failures >= strikes or history.health == "broken":
        return _judged(history, "broken", reason)
    if history.health == "new":  # it has never worked, so there is no reason to think that this will pass
        return _judged(history, "degraded", reason)
    has_graver_reason = history.health == "degraded" and (history.warning or history.odd_runs)
    return history if has_graver_reason else _judged(history, history.health, reason)


def _failure(run: Run, in_a_row: int) -> Reason:
    cause = run.cause or _CAUSES.get(run.status, Cause.NO_PAGE)
    return Reason(cause, {"status": run.status, "message": run.message or "", "runs": in_a_row})


def _judged(history: History, health: str, reason: Reason | None) -> History:
    if not reason:
        return history._replace(health=health, reason=None, cause=None, facts={})
    return history._replace(health=health, reason=explain(reason), cause=reason.cause, facts=dict(reason.facts))


def after_dismissal(history: History, reason: Reason, now: int) -> History:
    """Makes what the warning is about the rule's normal state."""
    if reason.cause == Cause.NO_RUN:
        return history._replace(longest_pauses=[[now // WEEK, now - history.last_at]])
    if reason.cause == Cause.NO_NEWS:
        silences = _noted(history.longest_silences, now // QUARTER, now - history.news_at, QUARTERS_KEPT)
        return history._replace(longest_silences=silences)
    if has_trait(reason.cause, Trait.STAYS_DISMISSED):
        history = history._replace(dismissed=[*history.dismissed, reason.key])
    elif history.shape and has_trait(reason.cause, Trait.OF_THE_SHAPE):
        history = _with_usual_shape(history, Shape(*history.shape), now)
    return _judged(history, "ok", None)._replace(doubted=None)


def run_overdue_at(history: History) -> int:
    """When the lack of a run means that cron is dead. One long outage doesn't become the measure."""
    pauses = sorted(pause for _, pause in history.longest_pauses)
    if not pauses:
        return history.last_at + 8 * DAY
    has_seen_a_weekend = history.last_at - history.first_at > 8 * DAY
    usual = pauses[-2] if len(pauses) > 3 else pauses[-1]
    return history.last_at + int(max(2 * usual, DAY if has_seen_a_weekend else 3 * DAY))


def news_overdue_at(history: History) -> int | None:
    if not history.news_at:
        return None
    longest = max((silence for _, silence in history.longest_silences), default=0)
    return history.news_at + int(max(4 * longest, 21 * DAY if history.silences >= GAPS_TO_KNOW_A_PACE else 400 * DAY))


def back_off(history: History, at_once: bool = False) -> int:
    """The seconds to leave a failing site alone: a quarter of an hour, doubling up to a day."""
    doublings = history.failures - (1 if at_once else STRIKES)
    return 0 if doublings < 0 else min(DAY, HOUR // 4 * 2 ** min(doublings, 7))


def _noted(
    extremes: list[list[float]], period: int, value: float, kept: int, lowest: bool = False
) -> list[list[float]]:
    if extremes and extremes[-1][0] == period:
        return [*extremes[:-1], [period, (min if lowest else max)(extremes[-1][1], value)]]
    return [*extremes[1 - kept :], [period, value]]


def _note_news(history: History, run: Run) -> History:
    if not history.news_at:
        stamps = {(day - dt.date(1970, 1, 1)).days * DAY for day in run.days}
        moments = [*sorted(s for s in stamps if run.at - QUARTERS_KEPT * QUARTER < s < run.at - DAY), run.at]
    elif run.news:
        moments = [history.news_at, run.at]
    else:
        return history
    gaps = [
        later - earlier for earlier, later in pairwise(moments) if later - earlier > 12 * HOUR or not history.news_at
    ]
    longest = history.longest_silences
    if gaps:
        longest = _noted(longest, run.at // QUARTER, max(gaps), QUARTERS_KEPT)
    # A board that posts around the clock has no long gaps to count, so each day with news counts.
    counted = len(gaps) or int(run.at // DAY != history.news_at // DAY and bool(history.news_at))
    return history._replace(news_at=run.at, silences=history.silences + counted, longest_silences=longest)


def _judge_shape(history: History, run: Run) -> History:
    shape = run.shape or Shape(*(history.shape or [0]))
    if run.is_resized:
        history = history._replace(fewest_rows=_noted([], run.at // WEEK, shape.rows, WEEKS_KEPT))
    oddity = _oddity(history, shape, run.size_varies) if history.good_runs >= RUNS_TO_KNOW_A_LIST else None
    if oddity:
        since, runs = history.odd_since or run.at, history.odd_runs + 1
        outlasted_the_past = run.at - since >= since - history.first_at and runs > 2 * history.good_runs
        if runs < RUNS_TO_ACCEPT_A_CHANGE or not (run.at - since >= WEEK or outlasted_the_past):
            return _judged(history, "degraded", oddity)._replace(shape=shape, odd_since=since, odd_runs=runs)
    return _with_usual_shape(_judged(history, "ok", None), shape, run.at)._replace(good_runs=history.good_runs + 1)


def _with_usual_shape(history: History, shape: Shape, now: int) -> History:
    week, rows = now // WEEK, max(1, shape.rows)
    return history._replace(
        shape=shape,
        odd_since=0,
        odd_runs=0,
        fewest_rows=_noted(history.fewest_rows, week, shape.rows, WEEKS_KEPT, lowest=True),
        most_skipped=_noted(history.most_skipped, week, round(shape.skipped / rows, 2), WEEKS_KEPT),
        most_undated=_noted(history.most_undated, week, round(shape.undated / rows, 2), WEEKS_KEPT),
    )


def _oddity(history: History, shape: Shape, size_varies: bool) -> Reason | None:
    fewest = int(min(rows for _, rows in history.fewest_rows))
    if not size_varies and shape.rows < fewest / 2 and fewest - shape.rows >= LEAST_SHRINKING:
        return Reason(Cause.SHRUNK, {"rows": shape.rows, "usual": fewest})
    for count, usual, cause in (
        (shape.skipped, history.most_skipped, Cause.ROWS_SKIPPED),
        (shape.undated, history.most_undated, Cause.DATES_GONE),
    ):
        worst = max(share for _, share in usual)
        if cause == Cause.ROWS_SKIPPED and shape.rows - count >= round(fewest * (1 - worst)):
            continue  # no fewer items than ever; a skipped row that looks like one has its own warning
        if count >= min(LEAST_ODD_ROWS, max(1, shape.rows)) and count / shape.rows > worst + ODD_SHARE:
            return Reason(cause, {"count": count, "rows": shape.rows})
    return None
