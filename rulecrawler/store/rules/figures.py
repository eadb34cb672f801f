"""The numbers that monitoring asks for. It works under the read-only role."""

import datetime as dt
from typing import NamedTuple

from rulecrawler.store.db.connection import Session, as_time


class Figures(NamedTuple):
    rules: dict[str, int]  # by health
    items: int
    last_run_at: dt.datetime | None
    waiting_announcements: int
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
