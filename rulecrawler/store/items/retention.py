"""Deletes the items that are past their rules' `keep_days`. Their identities stay, so that they never come back."""

import datetime as dt
from collections.abc import Collection

from rulecrawler.store.db.connection import Session, packed, stamp
from rulecrawler.store.search.index import index_pending

_LONGEST = 100_000  # days


def expire(session: Session, now: dt.datetime, today: dt.date) -> int:
    """Returns their number. One stays while another rule keeps it, a date field lies ahead or an alert waits."""
    periods = session.run(f"SELECT id, keep_days FROM rules WHERE keep_days BETWEEN 1 AND {_LONGEST}").all()
    if not periods:
        return 0
    index_pending(session)  # which has the dates of their fields
    ids = session.run(
        f"""WITH limits AS (SELECT id, since FROM {session.batch("id bigint, since timestamptz")} b)
            SELECT DISTINCT l.item_id FROM limits r CROSS JOIN listings l
            WHERE l.rule_id = r.id AND l.first_seen < r.since
                AND NOT EXISTS (SELECT 1 FROM listings other JOIN rules ON rules.id = other.rule_id
                    WHERE other.item_id = l.item_id AND other.rule_id <> l.rule_id AND NOT EXISTS
                        (SELECT 1 FROM limits own WHERE own.id = other.rule_id AND other.first_seen < own.since))
                AND NOT EXISTS (SELECT 1 FROM search_values v
                    WHERE v.item_id = l.item_id AND v.kind = 'date' AND v.amount >= :today)
                AND NOT EXISTS (SELECT 1 FROM outbox o WHERE o.item_id = l.item_id AND o.sent_at IS NULL)""",
        batch=packed((rule_id, stamp(now - dt.timedelta(days))) for rule_id, days in periods),
        today=today.toordinal(),
    ).all()
    if ids:
        chosen, values = f"IN (SELECT id FROM {session.batch('id bigint')} b)", packed(map(tuple, ids))
        session.run(
            f"""INSERT INTO expired_items (identity)
                SELECT identity FROM title_and_url WHERE identity IS NOT NULL AND id {chosen}
                UNION SELECT identity FROM item_aliases WHERE item_id {chosen} ON CONFLICT DO NOTHING""",
            batch=values,
        )
        session.run(f"DELETE FROM title_and_url WHERE id {chosen}", batch=values)
    return len(ids)


def expired_among(session: Session, identities: Collection[str]) -> set[str]:
    if not identities or not session.value("SELECT 1 FROM expired_items LIMIT 1"):
        return set()
    source = f"FROM {session.batch('identity text')} b CROSS JOIN expired_items e WHERE e.identity = b.identity"
    return {row[0] for row in session.bulk("e.identity", source, batch=packed([one] for one in identities))}
