"""Runs, each rule's state, and the hosts that asked us to wait."""

import datetime as dt
import json
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from typing import Any, NamedTuple

from rulecrawler.core import limits
from rulecrawler.store.db.connection import Session, as_time, packed, stamp
from rulecrawler.store.items.items import Stored
from rulecrawler.tracking.health import history as health
from rulecrawler.tracking.health.history import History
from rulecrawler.tracking.result import Result
from rulecrawler.tracking.state import CacheValidators, RuleState, moment

KEEP_DAYS, KEEP_RUNS = 30, 30
_STATE_COLUMNS = (
    "rule_id bigint, shortcuts text, memory text, reading text, health text, reason text, cause text, facts text,"
    " last_run_at timestamptz, last_ok_at timestamptz, last_news_at timestamptz,"
    " run_overdue_at timestamptz, news_overdue_at timestamptz, next_run_at timestamptz"
)
MOST = 30


def insert_runs(session: Session, pairs: list[tuple[Result, Stored]]) -> None:
    batch = session.batch("rule bigint, at timestamptz, status text, message text, found int, skipped int, fresh int")
    session.run(
        f"""INSERT INTO crawl_runs (rule_id, started_at, status, message, rows_found, rows_skipped, items_new)
            SELECT rule, at, status, message, found, skipped, fresh FROM {batch} b""",
        batch=packed(
            (r.row.id, r.started_at, r.status, r.message, r.rows_found, r.rows_skipped, len(s.new)) for r, s in pairs
        ),
    )


def load_states(session: Session, ids: list[int]) -> dict[int, RuleState]:
    rows = session.run(
        f"""SELECT rule_id, shortcuts, memory, reading, cause FROM rule_state
            WHERE rule_id IN (SELECT id FROM {session.batch("id bigint")} b)""",
        batch=packed([i] for i in ids),
    )
    return {row[0]: _state_from(*row[1:]) for row in rows}


def _state_from(validators: str | None, memory: str, reading: str | None, cause: str | None) -> RuleState:
    values = json.loads(memory)
    history = History(**values.pop("history") | {"cause": cause})
    return RuleState(CacheValidators(**json.loads(validators or "{}")), history, remembered=reading or "", **values)


def save_states(session: Session, states: Mapping[int, RuleState], with_new_snapshot: Container[int] = ()) -> None:
    """Writes the states. A snapshot is by far the largest part, so it is written only for the rules named."""
    names = [column.split()[0] for column in _STATE_COLUMNS.split(",")]
    updates = ", ".join(f"{name} = excluded.{name}" for name in names if name not in ("rule_id", "reading"))
    session.run(
        f"""INSERT INTO rule_state ({", ".join(names)})
            SELECT {", ".join(names)} FROM {session.batch(_STATE_COLUMNS)} b WHERE true
            ON CONFLICT (rule_id) DO UPDATE SET {updates}, reading = COALESCE(excluded.reading, rule_state.reading)""",
        batch=packed(_state_row(rule_id, state, rule_id in with_new_snapshot) for rule_id, state in states.items()),
    )


def _state_row(rule_id: int, state: RuleState, has_new_snapshot: bool) -> list[Any]:
    history = state.history
    memory = state._asdict() | {"history": history._asdict()}
    del memory["validators"], memory["remembered"]
    texts = json.dumps(state.validators._asdict()), json.dumps(memory), state.remembered if has_new_snapshot else None
    rule_status = history.health, history.reason, history.cause, json.dumps(history.facts)
    run_overdue_at = history.last_at and max(health.run_overdue_at(history), state.next_run_at + health.DAY)
    overdue = run_overdue_at, health.news_overdue_at(history), state.next_run_at
    times = map(moment, (history.last_at, state.last_ok_at, history.news_at, *overdue))
    return [rule_id, *texts, *rule_status, *times]


def next_runs(session: Session) -> dict[int, dt.datetime | None]:
    """Of the enabled rules whose runs follow their board's pace."""
    rows = session.run(
        """SELECT rule_id, next_run_at FROM rule_state JOIN rules r ON r.id = rule_id
           WHERE r.enabled AND r.max_interval_minutes > 0 AND next_run_at > last_run_at"""
    )
    return {rule_id: as_time(at) for rule_id, at in rows}


def host_waits(session: Session, now: dt.datetime) -> dict[str, dt.datetime]:
    """A wait that ends later than any can was noted under a wrong clock, and doesn't count."""
    rows = session.run(
        "SELECT host, not_before FROM host_waits WHERE not_before > :now AND not_before <= :latest",
        now=stamp(now),
        latest=stamp(now + dt.timedelta(seconds=limits.LONGEST_PUT_OFF)),
    )
    return {host: as_time(not_before) or now for host, not_before in rows}


def save_host_waits(session: Session, waits: Mapping[str, dt.datetime]) -> None:
    session.run(
        f"""INSERT INTO host_waits (host, not_before)
            SELECT host, not_before FROM {session.batch("host text, not_before timestamptz")} b WHERE true
            ON CONFLICT (host) DO UPDATE SET not_before = excluded.not_before""",
        batch=packed(sorted(waits.items())),
    )


def prune(session: Session, now: dt.datetime) -> None:
    """Health doesn't depend on old runs: what it needs is summed up in `rule_state`."""
    cutoff = stamp(now - dt.timedelta(KEEP_DAYS))
    session.run(
        f"""DELETE FROM crawl_runs WHERE started_at < :cutoff AND (
                NOT EXISTS (SELECT 1 FROM rules WHERE rules.id = crawl_runs.rule_id)
                OR id <= (SELECT id FROM crawl_runs newer WHERE newer.rule_id = crawl_runs.rule_id
                          ORDER BY id DESC LIMIT 1 OFFSET {KEEP_RUNS}))""",
        cutoff=cutoff,
    )
    session.run("DELETE FROM host_waits WHERE not_before < :now", now=stamp(now))


class PastRun(NamedTuple):
    started_at: dt.datetime | None
    status: str
    rows_found: int
    items_new: int


def recent_runs(session: Session, rule_ids: Iterable[int]) -> defaultdict[int, list[PastRun]]:
    """By rule, oldest first."""
    rows = session.run(
        f"""SELECT c.rule_id, c.started_at, c.status, c.rows_found, c.items_new
            FROM (SELECT id, COALESCE((SELECT id FROM crawl_runs WHERE rule_id = b.id
                                       ORDER BY rule_id DESC, id DESC LIMIT 1 OFFSET {MOST}), 0) AS too_old
                  FROM {session.batch("id bigint")} b LIMIT {2**31}) r
            CROSS JOIN crawl_runs c WHERE c.rule_id = r.id AND c.id > r.too_old ORDER BY c.id""",
        batch=packed([rule_id] for rule_id in rule_ids),
    )
    runs = defaultdict(list)
    for rule_id, started_at, *rest in rows:
        runs[rule_id].append(PastRun(as_time(started_at), *rest))
    return runs
