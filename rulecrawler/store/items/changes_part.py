"""The history of items: what their sites have changed, withdrawn and restored."""

import datetime as dt
from collections.abc import Sequence

from rulecrawler.core.item import Change
from rulecrawler.store.alerts import outbox
from rulecrawler.store.db.connection import Session, packed, stamp


def record_changes(session: Session, changes: Sequence[Change], now: dt.datetime) -> None:
    """Records them, and queues them for `changes` subscriptions. The caller writes the new values themselves."""
    if not changes:
        return
    batch = session.batch("item_id bigint, rule_id bigint, kind text, field text, old_value text, new_value text")
    recorded = session.run(
        f"""INSERT INTO item_changes (item_id, rule_id, changed_at, kind, field, old_value, new_value)
            SELECT item_id, rule_id, :now, kind, field, old_value, new_value
            FROM {batch} b {session.join_item("t.id = b.item_id")} ORDER BY b.n RETURNING id""",
        batch=packed(changes),
        now=stamp(now),
    )
    outbox.queue_changes(session, recorded.scalars().all())
    mark_as_changed(session, sorted({change.item_id for change in changes}), now)


def mark_as_changed(session: Session, item_ids: Sequence[int], now: dt.datetime) -> None:
    """This moves their feed entries' `updated`."""
    if item_ids:
        session.run(
            f"UPDATE title_and_url SET changed_at = :now WHERE id IN (SELECT id FROM {session.batch('id bigint')} b)",
            batch=packed([item_id] for item_id in item_ids),
            now=stamp(now),
        )
