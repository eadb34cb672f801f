"""The problems that a crawl's runs have met, kept until its auto-repair."""

from collections.abc import Mapping, Sequence

from rulecrawler.rules.row import RuleRow
from rulecrawler.store.db.connection import Session
from rulecrawler.store.rules import repairs
from rulecrawler.tracking.health.repair_trigger import RepairAttempts, RuleProblem, problem_of
from rulecrawler.tracking.result import Result


class RepairQueue:
    def __init__(self) -> None:
        self._due: dict[int, tuple[RuleRow, RuleProblem]] = {}  # by rule

    @property
    def rows(self) -> list[RuleRow]:
        """The rules that are due for an attempt."""
        return [row for row, _ in self._due.values()]

    @property
    def fresh_ids(self) -> set[int]:
        """The ids of the due rules that were healthy until this crawl."""
        return {rule_id for rule_id, (_, problem) in self._due.items() if problem.was_well}

    def note_runs(self, session: Session, results: Sequence[Result]) -> None:
        """Records the problems of committed runs. Call it while their hosts are still locked."""
        found = {result.row.id: (result.row, problem) for result in results if (problem := problem_of(result))}
        if not found:
            return
        with session.transaction():
            earlier = _load_attempts(session, list(found))
            attempts_by_rule = {rule_id: earlier[rule_id].noticing(problem) for rule_id, (_, problem) in found.items()}
            _save(session, attempts_by_rule)
        for rule_id, (row, problem) in found.items():
            if attempts_by_rule[rule_id].is_due(problem):
                self._due[rule_id] = row, problem

    def attempts_if_due(self, session: Session, rule_id: int) -> RepairAttempts | None:
        """The rule's earlier attempts, if another is due. They are read anew, since another crawl may have made one."""
        if rule_id not in self._due:
            return None
        attempts = _load_attempts(session, [rule_id])[rule_id]
        return attempts if attempts.is_due(self._due[rule_id][1]) else None

    def note_attempt(self, session: Session, rule_id: int, is_fruitless: bool) -> None:
        _, problem = self._due.pop(rule_id)
        attempts = _load_attempts(session, [rule_id])[rule_id]
        _save(session, {rule_id: attempts.having_tried(problem) if is_fruitless else RepairAttempts()})


def _load_attempts(session: Session, rule_ids: list[int]) -> dict[int, RepairAttempts]:
    stored = repairs.load_attempts(session, rule_ids)
    return {rule_id: RepairAttempts(**stored.get(rule_id, {})) for rule_id in rule_ids}


def _save(session: Session, attempts_by_rule: Mapping[int, RepairAttempts]) -> None:
    repairs.save_attempts(session, {rule_id: attempts._asdict() for rule_id, attempts in attempts_by_rule.items()})
