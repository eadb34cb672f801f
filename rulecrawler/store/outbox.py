"""Subscriptions, and the announcements that wait for them."""

import datetime as dt
from collections.abc import Sequence
from typing import Any, NamedTuple

from rulecrawler.store.database import Session, as_date, as_time, packed, stamp
from rulecrawler.store.items import ItemList, Stored

_COVERS = """s.enabled AND COALESCE(s.app_name, '') IN ('', b.app_name)
    AND COALESCE(s.info_area, '') IN ('', COALESCE(b.info_area, ''))"""


class Subscription(NamedTuple):
    id: int
    target: str
    title_regex: str | None

    def __repr__(self) -> str:
        return f"<subscription {self.id}>"  # the target holds secrets


class Announcement(NamedTuple):
    id: int
    message: str | None  # a change of health has this, and an item the rest
    app_name: str | None = None
    info_area: str | None = None
    title: str = ""
    url: str = ""
    date: dt.date | None = None


def queue_items(session: Session, pairs: Sequence[tuple[ItemList, Stored]]) -> None:
    """Queues the news among the items. `title_regex` is left to the sender, so that a bad one loses nothing."""
    news = [
        (item_id, place in stored.new, finder.rule_id, finder.app_name, finder.info_area)
        for (finder, _, _, places), stored in pairs
        if places
        for place, item_id in sorted(stored.newly_listed.items())
        if place in places
    ]
    if news:
        batch = session.batch("item_id bigint, is_new boolean, rule_id bigint, app_name text, info_area text")
        session.run(
            f"""INSERT INTO outbox (subscription_id, item_id, rule_id)
                SELECT s.id, b.item_id, b.rule_id FROM {batch} b CROSS JOIN title_and_url t CROSS JOIN subscriptions s
                WHERE t.id = b.item_id AND NOT t.hidden AND (b.is_new OR t.first_seen >= s.created_at)
                    AND COALESCE(s.kind, '') <> 'health' AND {_COVERS}
                ORDER BY b.n ON CONFLICT DO NOTHING""",
            batch=packed(news),
        )


def queue_health(session: Session, changes: Sequence[tuple[int, str, str | None, str]]) -> None:
    """Each change is a rule's id, app_name and info_area, and the message."""
    session.run(
        f"""INSERT INTO outbox (subscription_id, rule_id, message) SELECT s.id, b.rule_id, b.message
            FROM {session.batch("rule_id bigint, app_name text, info_area text, message text")} b, subscriptions s
            WHERE s.kind = 'health' AND {_COVERS} ORDER BY b.n""",
        batch=packed(changes),
    )


def with_announcements(session: Session) -> list[Subscription]:
    rows = session.run(
        """SELECT id, target, title_regex FROM subscriptions s WHERE enabled
           AND EXISTS (SELECT 1 FROM outbox WHERE subscription_id = s.id AND sent_at IS NULL) ORDER BY id"""
    )
    return [Subscription(*row) for row in rows]


def subscription(session: Session, subscription_id: int) -> Subscription | None:
    row = session.run("SELECT id, target, title_regex FROM subscriptions WHERE id = :id", id=subscription_id).first()
    return Subscription(*row) if row else None


def waiting(session: Session, subscription_id: int) -> list[Announcement]:
    """Those whose items have been hidden since are dropped."""
    session.run(
        """DELETE FROM outbox WHERE subscription_id = :id AND sent_at IS NULL
           AND EXISTS (SELECT 1 FROM title_and_url t WHERE t.id = item_id AND t.hidden)""",
        id=subscription_id,
    )
    rows = session.run(
        """SELECT o.id, o.message, COALESCE(r.app_name, t.app_name),
               CASE WHEN r.id IS NULL THEN t.info_area ELSE r.info_area END, t.title, t.url, t.delivery_date
           FROM outbox o LEFT JOIN title_and_url t ON t.id = o.item_id LEFT JOIN rules r ON r.id = o.rule_id
           WHERE o.subscription_id = :id AND o.sent_at IS NULL ORDER BY o.id""",
        id=subscription_id,
    )
    return [Announcement._make([*columns, as_date(day)]) for *columns, day in rows]


def drop(session: Session, ids: Sequence[int]) -> None:
    chosen = f"id IN (SELECT id FROM {session.batch('id bigint')} b)"
    session.run(f"DELETE FROM outbox WHERE {chosen}", batch=packed([i] for i in ids))


def mark_sent(session: Session, subscription_id: int, sent: Sequence[Announcement], now: dt.datetime) -> None:
    drop(session, [a.id for a in sent if a.message])
    session.run(
        f"UPDATE outbox SET sent_at = :now WHERE id IN (SELECT id FROM {session.batch('id bigint')} b)",
        batch=packed([a.id] for a in sent),
        now=stamp(now),
    )
    statement = "UPDATE subscriptions SET last_sent_at = :now, last_error = NULL WHERE id = :id"
    session.run(statement, now=stamp(now), id=subscription_id)


def note_error(session: Session, subscription_id: int, error: str | None) -> None:
    session.run("UPDATE subscriptions SET last_error = :error WHERE id = :id", error=error, id=subscription_id)


def failing(session: Session) -> list[dict[str, Any]]:
    rows = session.dicts(
        """SELECT id, last_error, last_sent_at,
               (SELECT count(*) FROM outbox WHERE subscription_id = s.id AND sent_at IS NULL) AS waiting
           FROM subscriptions s WHERE enabled AND last_error IS NOT NULL ORDER BY id"""
    )
    return [row | {"last_sent_at": as_time(row["last_sent_at"])} for row in rows]
