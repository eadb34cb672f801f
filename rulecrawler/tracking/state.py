"""What a rule remembers between runs. It is committed with a run's items, never before."""

import datetime as dt
from typing import NamedTuple

from rulecrawler.rules.row import RuleRow
from rulecrawler.tracking import health
from rulecrawler.tracking.health import History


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

    def is_edited(self, row: RuleRow) -> bool:
        """In a way that may change the titles, links, dates or identities of its items."""
        return self.reading_fingerprint not in ("", row.reading_fingerprint)

    def is_due(self, row: RuleRow, now: float) -> bool:
        wait = row.interval.total_seconds()
        wait -= min(30, wait / 100)  # or an hourly cron would miss every other turn of an hourly rule
        if self.backs_off and row.fingerprint == self.fingerprint:
            wait = max(wait, health.back_off(self.history))
        return not wait or not 0 <= now - self.history.last_at < wait


def moment(seconds: float | None) -> dt.datetime | None:
    return dt.datetime.fromtimestamp(seconds, dt.UTC) if seconds else None
