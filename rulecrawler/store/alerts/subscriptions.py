"""The rows of `subscriptions`."""

import datetime as dt
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rulecrawler.core.text.display import one_line
from rulecrawler.store.db.connection import Session, as_time_or_none, stamp

KINDS = ("items", "changes", "health", "reminders")
EDITABLE = (
    "enabled",
    "target",
    "kind",
    "app_name",
    "info_area",
    "title_regex",
    "query",
    "schedule",
    "name",
    "remind_field",
    "remind_days",
)
_TEXTS = (
    "target app_name info_area title_regex query last_sent_at last_error told_trouble name remind_field remind_days"
).split()
# Whether the names of the subscription `s` cover those of `b`, which is a rule.
COVERS = """COALESCE(s.app_name, '') IN ('', b.app_name)
    AND COALESCE(s.info_area, '') IN ('', COALESCE(b.info_area, ''))"""


@dataclass(frozen=True)
class Subscription:
    id: int = 0
    enabled: bool = True
    target: str = field(default="", repr=False)  # it holds secrets
    kind: str = "items"
    app_name: str | None = None
    info_area: str | None = None
    title_regex: str | None = None
    query: str | None = None
    schedule: str | None = None
    last_sent_at: dt.datetime | None = None
    last_error: str | None = None
    told_trouble: str | None = None
    gathers_since: dt.datetime | None = None  # the schedule's next time is counted from here
    waiting: int = 0  # alerts
    name: str | None = None
    remind_field: str | None = None
    remind_days: str | None = None

    @property
    def label(self) -> str:
        return f"subscription {self.id}" + (f" ({one_line(self.name, 60)})" if self.name else "")

    @property
    def leads(self) -> list[int]:
        """The days before a date on which it reminds. Empty if `remind_days` can't be read."""
        days = (self.remind_days or "7,1").replace("，", ",").replace(",", " ").split()
        return sorted(set(map(int, days))) if all(re.fullmatch("[0-9]{1,3}", one) for one in days) else []


def all_subscriptions(session: Session) -> list[Subscription]:
    return _select(session, "TRUE")


def enabled(session: Session) -> list[Subscription]:
    return _select(session, "enabled")


def by_id(session: Session, subscription_id: int) -> Subscription | None:
    return next(iter(_select(session, "id = :id", id=subscription_id)), None)


def _select(session: Session, condition: str, **values: Any) -> list[Subscription]:
    texts = ", ".join(f"CAST({name} AS text) AS {name}" for name in _TEXTS)
    rows = session.dicts(
        f"""SELECT id, enabled, {texts}, COALESCE(NULLIF(kind, ''), 'items') AS kind,
                NULLIF(trim(schedule), '') AS schedule,
                CAST(COALESCE(cut_off_at, last_sent_at, created_at) AS text) AS gathers_since,
                (SELECT count(*) FROM outbox WHERE subscription_id = s.id AND sent_at IS NULL) AS waiting
            FROM subscriptions s WHERE {condition} ORDER BY id""",
        **values,
    )
    for row in rows:
        row["enabled"] = bool(row["enabled"])
        for name in ("last_sent_at", "gathers_since"):
            row[name] = as_time_or_none(row[name])
    return [Subscription(**row) for row in rows]


def has_rule(session: Session, app_name: str | None, info_area: str | None) -> bool:
    """Whether any rule, enabled or not, has these names. An empty one stands for any."""
    names = "(SELECT CAST(:app AS text) AS app_name, CAST(:area AS text) AS info_area)"
    statement = f"SELECT 1 FROM {names} s, rules b WHERE {COVERS} LIMIT 1"
    return bool(session.value(statement, app=app_name, area=info_area))


def insert(session: Session, columns: Mapping[str, Any]) -> int:
    names = [name for name in EDITABLE if name in columns]
    statement = f"INSERT INTO subscriptions ({', '.join(names)}) VALUES (:{', :'.join(names)}) RETURNING id"
    return session.value(statement, **columns)


def update(session: Session, subscription_id: int, columns: Mapping[str, Any]) -> None:
    if assignments := ", ".join(f"{name} = :{name}" for name in EDITABLE if name in columns):
        session.run(f"UPDATE subscriptions SET {assignments} WHERE id = :row", row=subscription_id, **columns)


def delete(session: Session, subscription_id: int) -> None:
    session.run("DELETE FROM subscriptions WHERE id = :id", id=subscription_id)


def note_sent(session: Session, subscription_id: int, now: dt.datetime) -> None:
    session.run("UPDATE subscriptions SET last_sent_at = :now WHERE id = :id", now=stamp(now), id=subscription_id)


def note_error(session: Session, subscription_id: int, error: str | None) -> None:
    session.run("UPDATE subscriptions SET last_error = :error WHERE id = :id", error=error, id=subscription_id)


def note_cut_off(session: Session, subscription_id: int, now: dt.datetime) -> None:
    session.run("UPDATE subscriptions SET cut_off_at = :now WHERE id = :id", now=stamp(now), id=subscription_id)


def note_reported(session: Session, subscription_id: int, problem: str | None) -> bool:
    """Records the problem as reported. Returns False if another run has just done so."""
    changed = session.run(
        """UPDATE subscriptions SET told_trouble = NULLIF(:problem, '')
           WHERE id = :id AND COALESCE(told_trouble, '') <> :problem""",
        problem=problem or "",
        id=subscription_id,
    )
    return changed.rowcount > 0
