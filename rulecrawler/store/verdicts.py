"""The health of the rules, and which changes of it have been told."""

import json

from rulecrawler.core.reasons import Cause, Reason
from rulecrawler.store.database import Session, as_time, packed
from rulecrawler.tracking.verdict import WORST_FIRST, Verdict

_COLUMNS = "h.rule_id, h.app_name, h.info_area, h.health, h.reason, h.last_ok_at, h.cause, h.facts"


def all_verdicts(session: Session) -> list[Verdict]:
    """Worst first."""
    return sorted(_verdicts(session, ""), key=lambda verdict: WORST_FIRST.index(verdict.health))


def take_untold(session: Session) -> list[Verdict]:
    """The changes that no one has been told of. They now count as told."""
    changes = _verdicts(
        session,
        "JOIN rule_state s ON s.rule_id = h.rule_id WHERE h.health NOT IN (s.told_health, 'new', 'disabled')",
    )
    if not changes:
        return []
    # Of two runs that end together, the second finds the change told.
    ours = session.run(
        f"""UPDATE rule_state SET told_health = b.health FROM {session.batch("id bigint, health text")} b
            WHERE rule_id = b.id AND told_health <> b.health RETURNING rule_id""",
        batch=packed((verdict.rule_id, verdict.health) for verdict in changes),
    )
    told = set(ours.scalars())
    return [verdict for verdict in changes if verdict.rule_id in told]


def _verdicts(session: Session, rest: str) -> list[Verdict]:
    verdicts = []
    for row in session.run(f"SELECT {_COLUMNS} FROM rule_health h {rest} ORDER BY h.rule_id"):
        rule_id, app_name, info_area, health, reason, last_ok_at, cause, facts = row
        why = Reason(Cause(cause), json.loads(facts or "{}")) if cause else None
        verdicts.append(Verdict(rule_id, str(app_name), info_area, health, reason, as_time(last_ok_at), why))
    return verdicts
