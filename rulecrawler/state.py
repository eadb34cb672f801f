"""What a rule remembers between runs. It is committed with a run's items, never before."""

import datetime as dt
from typing import NamedTuple

from rulecrawler import health
from rulecrawler.errors import GOOD, Status
from rulecrawler.health import History
from rulecrawler.items import Result
from rulecrawler.rule import Rule


class Shortcuts(NamedTuple):
    """What lets a run end as `unchanged`. Dropped after a failed run, an edit, or the deletion of an item."""

    request: str = ""  # a digest of the first page's address and body, which the rest belongs to
    etag: str | None = None
    last_modified: str | None = None
    asked_in_full_at: int = 0
    source_digest: str = ""
    rows_digest: str = ""


class RuleState(NamedTuple):
    """Stored as JSON objects, so a new field needs a default."""

    shortcuts: Shortcuts = Shortcuts()
    history: History = History()
    fingerprint: str = ""  # of the rule, at its last run
    reading_fingerprint: str = ""  # of the rule, as its items were read
    last_ok_at: float = 0
    backs_off: bool = False
    seen: str = ""  # paged rules: a mark for each row of the last complete runs, filtered ones too

    def is_edited(self, rule: Rule) -> bool:
        """In a way that may change the titles, links, dates or identities of its items."""
        return self.reading_fingerprint not in ("", rule.reading_fingerprint)

    def is_due(self, rule: Rule, now: float) -> bool:
        wait = rule.interval.total_seconds() if rule.interval else 0.0
        wait -= min(30, wait / 100)  # or an hourly cron would miss every other turn of an hourly rule
        if self.backs_off and rule.fingerprint == self.fingerprint:
            wait = max(wait, health.back_off(self.history))
        return not wait or not 0 <= now - self.history.last_at < wait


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
        not rule.problem and (rule.allow_empty or rule.is_dated),
    )
    good = result.status in GOOD
    # An edit is settled only once the whole list has been matched with what was read before it.
    settled = bool(result.items) and (good or not result.edited)
    return state._replace(
        history=health.observe(state.history, run),
        fingerprint=rule.fingerprint,
        backs_off=result.status == Status.FETCH_FAILED,
        last_ok_at=at if good else state.last_ok_at,
        reading_fingerprint=rule.reading_fingerprint if settled else state.reading_fingerprint,
    )


def moment(seconds: float | None) -> dt.datetime | None:
    return dt.datetime.fromtimestamp(seconds, dt.UTC) if seconds else None
