"""The work of `repair`: fetch each rule's page, draft and prove new expressions, and save those that are proved."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rulecrawler.core.environment import default_zone
from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.page import Page
from rulecrawler.core.sandbox import bounded
from rulecrawler.fetch.standalone import first_pages
from rulecrawler.infer.repair import READING, Past, Repair, repair_rule
from rulecrawler.rules.rule import Rule
from rulecrawler.store import edits, rules, runs, verdicts
from rulecrawler.store.database import Database, DataError
from rulecrawler.tracking.health import History

ITEMS_RECALLED = 5000


@dataclass
class Repaired:
    """What became of one rule."""

    row: dict[str, Any]  # as it was
    repair: Repair
    version: int | None = None  # in the rule's history, if the repair was saved


def repair_rules(database: Database, ids: Sequence[int], apply: bool, now: dt.datetime) -> Iterator[Repaired]:
    """Once per process. With no ids, every rule that is broken or degraded. Ids that name no rule are left out."""
    with database.reading() as session:
        ailing = (v.rule_id for v in verdicts.all_verdicts(session) if v.health in ("broken", "degraded"))
        rows = rules.rule_rows(session, list(ids or ailing))
        states = runs.load_states(session, [row["id"] for row in rows])
    histories = [states[row["id"]].history if row["id"] in states else History() for row in rows]
    usable = list(map(_usable, rows, histories))
    pages = first_pages([rule for rule in usable if not rule.problem], now)[::-1]
    for row, history, rule in zip(rows, histories, usable, strict=True):
        repaired = Repaired(row, _proposal(database, row, rule, history, rule.problem or pages.pop(), now))
        if apply and repaired.repair.is_proved:
            _save(database, repaired)
        yield repaired


def _usable(row: dict[str, Any], history: History) -> Rule:
    """The rule; or, if its expressions can't be run, the rest of it."""
    rule = Rule(row, default_zone())
    if rule.problem or (history.reason or "").startswith(Status.TIMEOUT):
        rest = {name: value for name, value in row.items() if name not in READING}
        dated = {"date_selector": "time"} if row.get("date_selector") or row.get("date_regex") else {}
        return Rule(rest | dated | {"item_selector": "html > html"}, rule.timezone)
    return rule


def _proposal(
    database: Database, row: dict[str, Any], rule: Rule, history: History, page: Page | RunFailure, now: dt.datetime
) -> Repair:
    if isinstance(page, RunFailure):
        return Repair(objections=[f"{page.status}: {page}"])
    with database.reading() as session:
        items = list(edits.listed_items(session, rule.id, ITEMS_RECALLED).values())
    usual = None if rule.allow_empty or rule.is_dated else _usual_size(history)
    try:
        return bounded(repair_rule, rule, page, Past(row, items, usual, history.health == "degraded"), now)
    except RunFailure as failure:
        return Repair(objections=[f"{failure.status}: {failure}"])


def _usual_size(history: History) -> float | None:
    """The items on the first page, in the last run that was not out of the ordinary."""
    if history.odd_runs and history.fewest_rows:
        return history.fewest_rows[-1][1] * (1 - history.most_skipped[-1][1])
    return history.shape[0] - history.shape[1] if history.shape else None


def _save(database: Database, repaired: Repaired) -> None:
    rule_id, repair = repaired.row["id"], repaired.repair
    try:
        with database.writing() as session:
            version = rules.update_if_unchanged(session, repaired.row, repair.changes)
    except DataError as error:
        repair.objections.append(str(error))
        return
    repaired.version = version
    if version is None:
        repair.objections.append(f"the rule was edited or deleted meanwhile; see: rulecrawler history {rule_id}")
