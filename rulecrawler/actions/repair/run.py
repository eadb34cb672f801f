"""Proposes a repair for each rule, saves those that are verified or accepted, and reports automatic ones."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from rulecrawler.actions.repair.case import manual_case
from rulecrawler.actions.repair.proposal import propose
from rulecrawler.core import environment
from rulecrawler.core.causes import AutomaticRepair, RepairKind
from rulecrawler.core.i18n import translations
from rulecrawler.core.text.display import one_line
from rulecrawler.fetch.service import FetchService
from rulecrawler.infer.repair.result import ObjectionCode, Repair
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.secrets import masked_column
from rulecrawler.store.alerts import outbox
from rulecrawler.store.db.connection import Database, DataError, Session
from rulecrawler.store.rules import health, repairs, rules

_VALUE_LENGTH = 200
_WHY = {
    RepairKind.EXPRESSIONS: "The page was redesigned.",
    RepairKind.REDIRECT: "The page has moved for good.",
    RepairKind.RELOCATION: "The list was found at another address.",
    RepairKind.PAGING: "The list goes on beyond its first page.",
    RepairKind.ROUTE: "The list is now reached in another way.",
}


def describe(repair: AutomaticRepair, language: str = "en") -> str:
    """Why the rule was changed, and what its columns are now."""
    _ = translations(language, "upkeep").gettext
    changes = "; ".join(
        f"{name} = {one_line(value, _VALUE_LENGTH) if value is not None else 'NULL'}"
        for name, value in repair.changes.items()
    )
    sentences = [_(_WHY[repair.remedy]), _("Changed: {changes}.").format(changes=changes)]
    if repair.lost_fields:
        sentences.append(describe_lost_fields(list(repair.lost_fields), language))
    return " ".join(sentences)


def describe_lost_fields(names: list[str], language: str = "en") -> str:
    _ = translations(language, "upkeep").gettext
    return _("These fields could not be carried over: {names}.").format(names=one_line(", ".join(names)))


def notice(row: RuleRow, repair: AutomaticRepair, language: str = "en") -> str:
    """The message for `health` subscriptions and `--quiet`."""
    _ = translations(language, "upkeep").gettext
    return _("{rule} was repaired automatically. {what} To undo it: {command}").format(
        rule=row.label,
        what=describe(repair, language),
        command=f"rulecrawler history {repair.rule_id} --restore {repair.version}",
    )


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
        unhealthy = (v.rule_id for v in health.all_statuses(session) if v.health in ("broken", "degraded"))
        rows = rules.rule_rows(session, list(ids or unhealthy))
    for row in rows:
        with database.reading() as session:
            case = manual_case(session, row, now)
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
    changes = {name: masked_column(name, value) for name, value in repair.changes.items()}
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
        objections.append(ObjectionCode.FAILURE.objection(message=str(error)))
        return
    repaired.version = version
    if version is None:
        objections.append(ObjectionCode.EDITED.objection(rule_id=repaired.row["id"]))
