"""The troubles that a crawl's runs have met, kept until its upkeep. A crawl that meets none pays nothing."""

from collections.abc import Mapping, Sequence

from rulecrawler.rules.row import RuleRow
from rulecrawler.store.db.connection import Session
from rulecrawler.store.rules import repairs
from rulecrawler.tracking.health.repair_trigger import Trouble, UpkeepMemory, trouble_of
from rulecrawler.tracking.result import Result


class Troubles:
    def __init__(self) -> None:
        self._due: dict[int, tuple[RuleRow, Trouble]] = {}  # by rule

    @property
    def rows(self) -> list[RuleRow]:
        """The rules that are due for an attempt."""
        return [row for row, _ in self._due.values()]

    @property
    def fresh_ids(self) -> set[int]:
        """Of those, the ones that were well until this crawl."""
        return {rule_id for rule_id, (_, trouble) in self._due.items() if trouble.was_well}

    def note_runs(self, session: Session, results: Sequence[Result]) -> None:
        """For runs that are committed, while their hosts are still locked."""
        found = {result.row.id: (result.row, trouble) for result in results if (trouble := trouble_of(result))}
        if not found:
            return
        with session.transaction():
            earlier = _memories(session, list(found))
            memories = {rule_id: earlier[rule_id].noticing(trouble) for rule_id, (_, trouble) in found.items()}
            _save(session, memories)
        for rule_id, (row, trouble) in found.items():
            if memories[rule_id].is_due(trouble):
                self._due[rule_id] = row, trouble

    def memory_if_due(self, session: Session, rule_id: int) -> UpkeepMemory | None:
        """It is read anew, since another crawl may have had the rule in the meantime."""
        if rule_id not in self._due:
            return None
        memory = _memories(session, [rule_id])[rule_id]
        return memory if memory.is_due(self._due[rule_id][1]) else None

    def note_attempt(self, session: Session, rule_id: int, is_fruitless: bool) -> None:
        _, trouble = self._due.pop(rule_id)
        memory = _memories(session, [rule_id])[rule_id]
        _save(session, {rule_id: memory.having_tried(trouble) if is_fruitless else UpkeepMemory()})


def _memories(session: Session, rule_ids: list[int]) -> dict[int, UpkeepMemory]:
    stored = repairs.load_upkeep(session, rule_ids)
    return {rule_id: UpkeepMemory(**stored.get(rule_id, {})) for rule_id in rule_ids}


def _save(session: Session, memories: Mapping[int, UpkeepMemory]) -> None:
    repairs.save_upkeep(session, {rule_id: memory._asdict() for rule_id, memory in memories.items()})
