"""Queues reminders. An item's row in the outbox says which was its last, so each is queued once."""

import datetime as dt
from collections.abc import Sequence

from rulecrawler.search.syntax import field_key
from rulecrawler.store.alerts.subscriptions import COVERS, Subscription
from rulecrawler.store.db.connection import Session, packed, stamp
from rulecrawler.store.search.index import index_pending

# Whether a later item of the group of `t` has a date in the field of `v`, as a tender's correction has.
_IS_SUPERSEDED = """t.group_id IS NOT NULL AND EXISTS (SELECT 1 FROM shown_items later
    JOIN search_values own ON own.item_id = later.id AND own.name = v.name AND own.kind = 'date'
    WHERE later.group_id = t.group_id AND NOT later.is_repost AND later.place > t.place)"""


def coming(session: Session, subscription: Subscription, today: dt.date, days: int) -> list[tuple[int, int, dt.date]]:
    """The items whose date lies within so many days, each with a rule's id and that date."""
    rows = session.run(
        f"""SELECT t.id, min(b.id), min(v.amount)
            FROM (SELECT CAST(:app AS text) AS app_name, CAST(:area AS text) AS info_area) s
                CROSS JOIN search_values v CROSS JOIN shown_items t CROSS JOIN listings l CROSS JOIN rules b
            WHERE v.name = :field AND v.kind = 'date' AND v.amount >= :today AND v.amount < :today + :days + 1
                AND t.id = v.item_id AND t.withdrawn_at IS NULL AND NOT ({_IS_SUPERSEDED})
                AND l.item_id = t.id AND b.id = l.rule_id AND {COVERS}
            GROUP BY t.id ORDER BY 3, 1""",
        app=subscription.app_name,
        area=subscription.info_area,
        field=field_key(subscription.remind_field or ""),
        today=today.toordinal(),
        days=days,
    )
    return [(item_id, rule_id, dt.date.fromordinal(int(day))) for item_id, rule_id, day in rows]


def queue_reminders(session: Session, subscription: Subscription, leads: Sequence[int], now: dt.datetime) -> None:
    """`leads` are the days before the date. Only the nearest that is due counts, and one that is no longer due goes."""
    index_pending(session)
    due = [
        (item_id, rule_id, day, min(lead for lead in leads if lead >= (day - now.date()).days))
        for item_id, rule_id, day in coming(session, subscription, now.date(), max(leads))
    ]
    batch = session.batch("item_id bigint, rule_id bigint, day date, lead int")
    values = {"batch": packed(due), "id": subscription.id}
    session.run(
        f"""DELETE FROM outbox WHERE subscription_id = :id AND sent_at IS NULL AND remind_day IS NOT NULL
            AND item_id NOT IN (SELECT item_id FROM {batch} b)""",
        **values,
    )
    session.run(
        f"""INSERT INTO outbox (subscription_id, item_id, rule_id, queued_at, remind_day, remind_days)
            SELECT :id, item_id, rule_id, :now, day, lead FROM {batch} b WHERE true ORDER BY b.n
            ON CONFLICT (item_id, subscription_id) DO UPDATE
            SET remind_day = excluded.remind_day, remind_days = excluded.remind_days, queued_at = excluded.queued_at,
                sent_at = NULL, is_due = FALSE, reached = NULL
            WHERE outbox.remind_day IS NULL OR outbox.remind_day <> excluded.remind_day
                OR outbox.remind_days > excluded.remind_days""",
        now=stamp(now),
        **values,
    )
