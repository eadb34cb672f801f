"""The health of the rules, and which changes of it have been told."""

import datetime as dt
from typing import NamedTuple

from rulecrawler.rules.rule import label
from rulecrawler.store import outbox
from rulecrawler.store.database import Session, as_time, packed

WORST_FIRST = ("broken", "degraded", "stale", "new", "ok", "disabled")
AILING = WORST_FIRST[:3]
_COLUMNS = "h.rule_id, h.app_name, h.info_area, h.health, h.reason, h.last_ok_at"


class Verdict(NamedTuple):
    rule_id: int
    app_name: str
    info_area: str | None
    health: str
    reason: str | None
    last_ok_at: dt.datetime | None

    @property
    def next_command(self) -> str | None:
        reason = self.reason or ""
        if self.health in ("ok", "disabled"):
            return None
        if self.health == "new" or reason.startswith("no run since"):
            return f"rulecrawler crawl -a rule={self.rule_id}"
        page_was_read = self.health != "stale" and "runs in a row" not in reason and not reason.startswith("bad_rule")
        return f"rulecrawler {'repair' if page_was_read else 'test'} {self.rule_id}"

    @property
    def news(self) -> str:
        """How a change to this health is told."""
        name = label(self.rule_id, self.app_name, self.info_area)
        if self.health == "ok":
            return f"{name} has recovered."
        return f"{name} is {self.health}: {(self.reason or '').rstrip('.')}. Next: {self.next_command}"


def all_verdicts(session: Session) -> list[Verdict]:
    """Worst first."""
    return sorted(_verdicts(session, ""), key=lambda v: WORST_FIRST.index(v.health))


def tell_changes(session: Session) -> list[Verdict]:
    """The changes that no one has been told of; they are queued for the subscriptions, and count as told."""
    changes = _verdicts(
        session,
        "JOIN rule_state s ON s.rule_id = h.rule_id WHERE h.health NOT IN (s.told_health, 'new', 'disabled')",
    )
    if not changes:
        return []
    # Of two runs that end together, the second finds the change told.
    ours = session.run(
        f"""UPDATE rule_state SET told_health = b.health FROM {session.batch("id bigint, health text")} b
            WHERE rule_id = b.id AND told_health <> b.health RETURNING rule_id""",
        batch=packed((v.rule_id, v.health) for v in changes),
    )
    told = set(ours.scalars())
    changes = [v for v in changes if v.rule_id in told]
    outbox.queue_health(session, [(v.rule_id, v.app_name, v.info_area, v.news) for v in changes])
    return changes


def _verdicts(session: Session, rest: str) -> list[Verdict]:
    rows = session.run(f"SELECT {_COLUMNS} FROM rule_health h {rest} ORDER BY h.rule_id")
    return [Verdict(i, str(app), area, health, reason, as_time(at)) for i, app, area, health, reason, at in rows]
