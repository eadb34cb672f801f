"""Converts the state of the rules that have not run since format 0004."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

OLD_ROW, LINK, ROW = 12, 10, 20  # characters of a remembered row then, of its link, and of the row now


def upgrade() -> None:
    connection = op.get_bind()
    update = sa.text("UPDATE rule_state SET memory = :memory, reading = :reading WHERE rule_id = :id")
    for rule_id, memory, reading in connection.execute(
        sa.text("SELECT rule_id, memory, reading FROM rule_state")
    ).all():
        state = json.loads(memory)
        history, seen = state["history"], state.pop("seen", "")
        if state.pop("backs_off", False) and (doublings := history["failures"] - 3) >= 0:
            state["resume_at"] = history["last_at"] + min(86_400, 900 * 2 ** min(doublings, 7))
        if not reading and (state.get("last_ok_at") or state.get("reading_fingerprint")):
            state["must_rematch"], reading = True, snapshot(seen, history)
        connection.execute(update, {"id": rule_id, "memory": json.dumps(state), "reading": reading})


def snapshot(seen: str, history: dict[str, Any]) -> str:
    marks = "".join(seen[start : start + LINK].ljust(ROW, "0") for start in range(0, len(seen), OLD_ROW))
    rows, skipped, undated = [*(history.get("shape") or []), 0, 0, 0][:3]
    return json.dumps({"marks": marks, "expects_dates": undated < rows - skipped})
