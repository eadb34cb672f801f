"""The repairs that crawls have made, and auto-repair's attempts at each rule."""

import datetime as dt
import json
from collections.abc import Mapping
from typing import Any

from rulecrawler.core.causes import AutomaticRepair, RepairKind
from rulecrawler.store.db.connection import Session, as_time, packed, stamp

REPAIRS_KEPT = 50  # of each rule


def automatic_repairs(session: Session, rule_id: int | None = None, most: int = REPAIRS_KEPT) -> list[AutomaticRepair]:
    """The latest of one rule, or of all rules that still exist, newest first."""
    chosen = "rule_id IN (SELECT id FROM rules)" if rule_id is None else "rule_id = :id"
    rows = session.dicts(
        f"SELECT * FROM repairs WHERE {chosen} ORDER BY version DESC LIMIT :most", id=rule_id, most=most
    )
    return [_repair_from(row) for row in rows]


def _repair_from(row: dict[str, Any]) -> AutomaticRepair:
    decoded = {
        "made_at": as_time(row["made_at"]),
        "remedy": RepairKind(row["remedy"]),
        "changes": json.loads(row["changes"]),
        "lost_fields": json.loads(row["lost_fields"]),
    }
    return AutomaticRepair(**row | decoded)


def insert_repair(session: Session, repair: AutomaticRepair) -> None:
    """Also forgets the rule's oldest repairs."""
    session.run(
        """INSERT INTO repairs (version, rule_id, made_at, remedy, changes, lost_fields)
           VALUES (:version, :id, :made_at, :remedy, :changes, :lost_fields)""",
        version=repair.version,
        id=repair.rule_id,
        made_at=stamp(repair.made_at),
        remedy=repair.remedy.value,
        changes=json.dumps(repair.changes),
        lost_fields=json.dumps(repair.lost_fields),
    )
    session.run(
        f"""DELETE FROM repairs WHERE rule_id = :id AND version <= (
                SELECT version FROM repairs WHERE rule_id = :id ORDER BY version DESC LIMIT 1 OFFSET {REPAIRS_KEPT})""",
        id=repair.rule_id,
    )


def load_attempts(session: Session, rule_ids: list[int]) -> dict[int, dict[str, Any]]:
    """The stored attempts of those of the rules that have any."""
    rows = session.run(
        f"SELECT rule_id, memory FROM upkeep WHERE rule_id IN (SELECT id FROM {session.batch('id bigint')} b)",
        batch=packed([rule_id] for rule_id in rule_ids),
    )
    return {rule_id: json.loads(memory) for rule_id, memory in rows}


def save_attempts(session: Session, memories: Mapping[int, Mapping[str, Any]]) -> None:
    session.run(
        f"""INSERT INTO upkeep (rule_id, memory)
            SELECT rule_id, memory FROM {session.batch("rule_id bigint, memory text")} b WHERE true
            ON CONFLICT (rule_id) DO UPDATE SET memory = excluded.memory""",
        batch=packed((rule_id, json.dumps(memory)) for rule_id, memory in sorted(memories.items())),
    )


def last_repairs(session: Session) -> dict[int, dt.datetime | None]:
    """When each rule last repaired itself. The role that only reads may ask this."""
    rows = session.run("SELECT id, repaired_at FROM rule_names WHERE repaired_at IS NOT NULL")
    return {rule_id: as_time(at) for rule_id, at in rows}
