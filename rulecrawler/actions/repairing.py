"""The work of `repair`: fetch each rule's page, draft and prove new expressions, and save those that are proved."""

import datetime as dt
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from rulecrawler.core.environment import default_zone
from rulecrawler.core.errors import BadRule, RunFailure
from rulecrawler.core.reasons import Cause
from rulecrawler.core.sandbox import bounded
from rulecrawler.fetch.pager import first_pages
from rulecrawler.fetch.service import FetchService
from rulecrawler.infer.repair import Past, Repair, repair_rule
from rulecrawler.rules.columns import DRAFTED
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule
from rulecrawler.store import items, rules, runs, verdicts
from rulecrawler.store.database import Database, DataError
from rulecrawler.tracking.health import History

ITEMS_RECALLED = 5000


@dataclass
class Repaired:
    """What became of one rule."""

    row: dict[str, Any]  # as it was
    repair: Repair
    version: int | None = None  # in the rule's history, if the repair was saved


def repair_rules(
    database: Database, service: FetchService, ids: Sequence[int], apply: bool, now: dt.datetime
) -> Iterator[Repaired]:
    """With no ids, every rule that is broken or degraded. Ids that name no rule are left out."""
    with database.reading() as session:
        ailing = (v.rule_id for v in verdicts.all_verdicts(session) if v.health in ("broken", "degraded"))
        rows = rules.rule_rows(session, list(ids or ailing))
        states = runs.load_states(session, [row["id"] for row in rows])
    for row in rows:
        history = states[row["id"]].history if row["id"] in states else History()
        try:
            proposal = _proposal(database, service, row, history, now)
        except RunFailure as failure:
            proposal = Repair(objections=[f"{failure.status}: {failure}"])
        repaired = Repaired(row, proposal)
        if apply and proposal.is_proved:
            _save(database, repaired)
        yield repaired


def _usable(row: RuleRow, history: History) -> Rule:
    """The rule; or, if its expressions can't be run, the rest of it. Raises BadRule."""
    if history.cause != Cause.TOO_SLOW:
        with suppress(BadRule):
            return Rule(row, default_zone())
    harmless = {"item_selector": "html > html", "date_selector": (row["date_selector"] or row["date_regex"]) and "time"}
    return Rule(row.edited(dict.fromkeys(DRAFTED) | harmless), default_zone())


def _proposal(
    database: Database, service: FetchService, row: dict[str, Any], history: History, now: dt.datetime
) -> Repair:
    """Raises RunFailure."""
    rule = _usable(RuleRow(row), history)
    [page] = service.run(lambda fetcher: first_pages(fetcher, [rule.source], now))
    if isinstance(page, RunFailure):
        raise page
    with database.reading() as session:
        known = list(items.listed_items(session, rule.id, ITEMS_RECALLED).values())
    usual = None if rule.allow_empty or rule.source.is_dated else _usual_size(history)
    return bounded(repair_rule, rule, page, Past(row, known, usual, history.health == "degraded"), now)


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
