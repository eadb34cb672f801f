"""A rule's health as it is told to people, with the command that ends the trouble."""

import datetime as dt
from typing import NamedTuple

from rulecrawler.core.reasons import Cause, Reason
from rulecrawler.rules.row import label

WORST_FIRST = ("broken", "degraded", "stale", "new", "ok", "disabled")
AILING = WORST_FIRST[:3]

_NEEDS_REPAIR = {
    Cause.GONE,
    Cause.MOVED,
    Cause.REDESIGNED,
    Cause.TOO_SLOW,
    Cause.ROWS_PASSED_OVER,
    Cause.DATES_GONE,
    Cause.ROWS_SKIPPED,
    Cause.SHRUNK,
}


class Verdict(NamedTuple):
    rule_id: int
    app_name: str
    info_area: str | None
    health: str
    reason: str | None  # in English
    last_ok_at: dt.datetime | None
    why: Reason | None = None  # the same as a code

    @property
    def next_command(self) -> str | None:
        cause = self.why.cause if self.why else None
        if self.health in ("ok", "disabled"):
            return None
        if cause in (None, Cause.NO_RUN):
            return f"rulecrawler crawl -a rule={self.rule_id}"
        return f"rulecrawler {'repair' if cause in _NEEDS_REPAIR else 'test'} {self.rule_id}"

    @property
    def news(self) -> str:
        """How a change to this health is told."""
        name = label(self.rule_id, self.app_name, self.info_area)
        if self.health == "ok":
            return f"{name} has recovered."
        return f"{name} is {self.health}: {(self.reason or '').rstrip('.')}. Next: {self.next_command}"
