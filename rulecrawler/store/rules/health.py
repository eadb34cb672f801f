"""The health of the rules, which changes of it have been reported, and the totals for monitoring."""

import datetime as dt
import json
from collections.abc import Container
from typing import Any, NamedTuple

from rulecrawler.core.causes import Cause, Reason, Trait, has_trait
from rulecrawler.store.db.connection import Session, as_time, packed
from rulecrawler.tracking.health.status import WORST_FIRST, HealthStatus

_COLUMNS = """h.rule_id, h.app_name, h.info_area, h.health, h.reason, h.last_ok_at,
    h.cause, h.facts, h.last_run_at, h.last_news_at"""
_LOSSES, _PASSING = (
    ", ".join(f"'{cause}'" for cause in Cause if has_trait(cause, trait)) for trait in (Trait.LOSES_ITEMS, Trait.PASSES)
)


def all_statuses(session: Session) -> list[HealthStatus]:
    """Worst first."""
    return sorted(_statuses(session, ""), key=lambda rule_status: WORST_FIRST.index(rule_status.health))


def take_unreported(session: Session, but: Container[int] = ()) -> list[HealthStatus]:
    """The unreported changes of health, and new causes that need another step. They now count as reported."""
    unreported = _statuses(
        session,
        f"""JOIN rule_state s ON s.rule_id = h.rule_id WHERE h.health NOT IN (s.told_health, 'new', 'disabled')
            OR (h.health = 'degraded' AND h.cause IN ({_LOSSES}) AND h.cause <> COALESCE(s.told_cause, ''))
            OR (h.health = 'broken' AND h.cause NOT IN (s.told_cause, {_PASSING}))""",
    )
    if not (changes := [rule_status for rule_status in unreported if rule_status.rule_id not in but]):
        return []
    # Of two runs that end together, the second finds the change told.
    ours = session.run(
        f"""UPDATE rule_state SET told_health = b.health, told_cause = b.cause
            FROM {session.batch("id bigint, health text, cause text")} b
            WHERE rule_id = b.id AND (told_health <> b.health OR COALESCE(told_cause, '') <> b.cause)
            RETURNING rule_id""",
        batch=packed((one.rule_id, one.health, one.why.cause if one.why else "") for one in changes),
    )
    reported = set(ours.scalars())
    return [rule_status for rule_status in changes if rule_status.rule_id in reported]


def note_reported_ok(session: Session, rule_id: int) -> None:
    session.run("UPDATE rule_state SET told_health = 'ok', told_cause = NULL WHERE rule_id = :id", id=rule_id)


def _statuses(session: Session, rest: str) -> list[HealthStatus]:
    rule_statuses = []
    for row in session.run(f"SELECT {_COLUMNS} FROM rule_health h {rest} ORDER BY h.rule_id"):
        rule_id, app_name, info_area, health, reason, last_ok_at, cause, *facts = row
        why = _reason(Cause(cause), *facts) if cause else None
        rule_statuses.append(HealthStatus(rule_id, str(app_name), info_area, health, reason, as_time(last_ok_at), why))
    return rule_statuses


def _reason(cause: Cause, facts: str | None, last_run_at: Any, last_news_at: Any) -> Reason:
    since = as_time({Cause.NO_RUN: last_run_at, Cause.NO_NEWS: last_news_at}.get(cause))
    return Reason(cause, {"since": int(since.timestamp())} if since else json.loads(facts or "{}"))


class Figures(NamedTuple):
    rules: dict[str, int]  # by health
    items: int
    last_run_at: dt.datetime | None
    waiting_alerts: int
    failing_subscriptions: int


def figures(session: Session) -> Figures:
    by_health = session.run("SELECT health, count(*) FROM rule_health GROUP BY health")
    waiting, failing = session.run("SELECT waiting, failing FROM alert_figures").one()
    return Figures(
        {health: count for health, count in by_health},  # noqa: C416 (a result is not a mapping)
        session.value("SELECT count(*) FROM shown_items"),
        as_time(session.value("SELECT max(started_at) FROM crawl_runs")),
        waiting,
        failing,
    )
