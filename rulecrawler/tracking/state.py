"""What a rule remembers between runs. It is committed with a run's items, never before."""

import datetime as dt
from collections.abc import Sequence
from typing import Any, NamedTuple

from rulecrawler.rules.row import RuleRow
from rulecrawler.tracking.health.history import History
from rulecrawler.tracking.lists.snapshot import ListSnapshot

_EARLY = 30  # seconds by which cron may come before a run is due


class CacheValidators(NamedTuple):
    """What lets a run end as `unchanged`. Dropped after a failed run, an edit, or the deletion of an item."""

    request: str = ""  # a digest of the first page's address and body, which the rest belongs to
    etag: str | None = None
    last_modified: str | None = None
    asked_in_full_at: int = 0
    source_digest: str = ""
    rows_digest: str = ""


class RuleState(NamedTuple):
    """Stored as JSON objects, so a new field needs a default."""

    validators: CacheValidators = CacheValidators()
    history: History = History()
    fingerprint: str = ""  # of the rule, at its last run
    reading_fingerprint: str = ""  # of the rule, as its items were read
    last_ok_at: float = 0
    resume_at: int = 0  # until then a rule that is not edited leaves its failing site alone
    remembered: str = ""  # `snapshot`, as text: most runs find their page unchanged, and never look at it
    must_rematch: bool = False  # a migration asks for the rows to be matched with the stored items again
    pace: Sequence[Any] = ()  # a `Pace`, with max_interval_minutes
    next_run_at: int = 0  # by that pace

    @property
    def has_read(self) -> bool:
        """Whether a run has read the list before, so that there can be news."""
        return bool(self.last_ok_at or self.reading_fingerprint)

    @property
    def snapshot(self) -> ListSnapshot:
        return ListSnapshot.from_text(self.remembered)

    def is_edited(self, row: RuleRow) -> bool:
        """In a way that may change the titles, links, dates or identities of its items."""
        if self.must_rematch:  # its reading fingerprint was made of other columns
            return self.fingerprint != row.fingerprint
        return self.reading_fingerprint not in ("", row.reading_fingerprint)

    def is_due(self, row: RuleRow, now: float) -> bool:
        last_at = self.history.last_at
        wait = row.interval.total_seconds()
        wait -= min(_EARLY, wait / 100)  # or an hourly cron would miss every other turn of an hourly rule
        if row.fingerprint == self.fingerprint:
            wait = max(wait, self.resume_at - last_at, self.next_run_at - last_at - _EARLY)
        return not 0 <= now - last_at < wait


def moment(seconds: float | None) -> dt.datetime | None:
    return dt.datetime.fromtimestamp(seconds, dt.UTC) if seconds else None
