"""The work of `repair`: propose a repair for each rule, and save those that are proved or accepted."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from rulecrawler.actions.repair.case import asked_case
from rulecrawler.actions.repair.proposal import propose
from rulecrawler.actions.repair.repair_notices import notice
from rulecrawler.core import environment
from rulecrawler.core.remedies import AutomaticRepair
from rulecrawler.fetch.service import FetchService
from rulecrawler.infer.repair.proposal import Repair
from rulecrawler.infer.repair.result import Ground
from rulecrawler.rules.row import RuleRow, shown
from rulecrawler.store.alerts import outbox
from rulecrawler.store.db.connection import Database, DataError, Session
from rulecrawler.store.rules import health, repairs, rules


@dataclass
class Repaired:
    """What became of one rule."""

    row: dict[str, Any]  # as it was
    repair: Repair
    version: int | None = None  # in the rule's history, if the repair was saved


def repair_rules(
    database: Database, service: FetchService, ids: Sequence[int], apply: bool, now: dt.datetime, accept: bool = False
) -> Iterator[Repaired]:
    """With no ids, every rule that is broken or degraded. Ids that name no rule are left out.

    `apply` saves the drafts that are proved, and `accept` any draft.
    """
    with database.reading() as session:
        ailing = (v.rule_id for v in health.all_verdicts(session) if v.health in ("broken", "degraded"))
        rows = rules.rule_rows(session, list(ids or ailing))
    for row in rows:
        with database.reading() as session:
            case = asked_case(session, row, now)
        repaired = Repaired(row, service.run(partial(propose, case=case, now=now)))
        if (apply and repaired.repair.is_proved) or (accept and repaired.repair.changes):
            _save(database, repaired)
        yield repaired


def save_automatically(session: Session, row: dict[str, Any], repair: Repair, now: dt.datetime) -> str | None:
    """Saves a crawl's repair with its record and its notice, and returns the notice. None: an edit came first."""
    version = rules.update_if_unchanged(session, row, repair.changes)
    if version is None:
        return None
    rule = RuleRow(row)
    changes = {name: shown(name, value) for name, value in repair.changes.items()}
    record = AutomaticRepair(version, rule.id, now, repair.remedy, changes, repair.lost_fields)
    repairs.insert_repair(session, record)
    outbox.queue_health(
        session, [(rule.id, rule.app_name, rule.info_area, notice(rule, record, environment.language()))]
    )
    return notice(rule, record)


def _save(database: Database, repaired: Repaired) -> None:
    objections = repaired.repair.objections
    try:
        with database.writing() as session:
            version = rules.update_if_unchanged(session, repaired.row, repaired.repair.changes)
    except DataError as error:
        objections.append(Ground.FAILURE.objection(message=str(error)))
        return
    repaired.version = version
    if version is None:
        objections.append(Ground.EDITED.objection(rule_id=repaired.row["id"]))
