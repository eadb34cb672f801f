"""The result of one run of one rule, and what the rule remembers after it."""

import datetime as dt
from dataclasses import dataclass, field

from rulecrawler.core.errors import GOOD, RunFailure, Status
from rulecrawler.core.item import Item
from rulecrawler.core.reasons import Cause
from rulecrawler.core.safe import one_line
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule
from rulecrawler.tracking import health
from rulecrawler.tracking.health import Shape
from rulecrawler.tracking.state import RuleState, Shortcuts


@dataclass
class Result:
    """One run of one rule. `state` holds its new shortcuts; `state_after` adds the rest."""

    row: RuleRow
    state: RuleState
    started_at: dt.datetime
    rule: Rule | None = None  # None if the row can't be compiled
    status: Status = Status.OK
    message: str | None = None
    items: list[Item] = field(default_factory=list)
    rows_found: int = 0
    rows_skipped: int = 0
    shape: Shape | None = None  # of the first page, if it was read
    page_url: str = ""
    seen: str | None = None  # the rule's new marks, if the run was complete
    cause: Cause | None = None
    announced: int = 0  # how many of `items`, from the top, count as news
    failure: type[Exception] | None = None  # the kind that ended the run
    offline: bool = False  # no host at all could be reached, so the failure is not held against the rule

    @property
    def edited(self) -> bool:
        """Whether the items must be matched with those read before an edit."""
        return self.state.is_edited(self.row)

    def fail(self, failure: RunFailure) -> None:
        self.status, self.message, self.cause = failure.status, one_line(failure), failure.cause
        self.failure, self.items, self.seen = type(failure), [], None


def state_after(result: Result, news: bool) -> RuleState:
    """`news`: the rule listed something for the first time."""
    rule, state, at = result.rule, result.state, result.started_at.timestamp()
    if result.status not in GOOD:
        state = state._replace(shortcuts=Shortcuts())
    if result.offline:
        return state
    run = health.Run(
        int(at),
        result.status,
        result.message,
        result.shape,
        news,
        (item.date for item in result.items if item.date),
        bool(rule and (rule.allow_empty or rule.source.is_dated)),
        result.cause,
    )
    good = result.status in GOOD
    # An edit is settled only once the whole list has been matched with what was read before it.
    settled = bool(result.items) and (good or not result.edited)
    return state._replace(
        history=health.observe(state.history, run),
        fingerprint=result.row.fingerprint,
        seen=result.seen or state.seen,
        backs_off=result.status == Status.FETCH_FAILED,
        last_ok_at=at if good else state.last_ok_at,
        reading_fingerprint=result.row.reading_fingerprint if settled else state.reading_fingerprint,
    )
