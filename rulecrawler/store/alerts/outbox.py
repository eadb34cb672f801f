"""The outbox: what each subscription is yet to hear of.

A row points at an item or a change, or holds a message about a rule. It is queued by names alone: `title_regex` and
`query` are left to the sender, so that a bad one loses nothing. An item's row stays once it is sent, so that a second
section can't announce it again.
"""

import datetime as dt
import json
from collections.abc import Collection, Mapping, Sequence

from rulecrawler.rules.field_types import to_json
from rulecrawler.store.alerts.subscriptions import COVERS
from rulecrawler.store.db.connection import Session, packed, stamp
from rulecrawler.store.items.items import ItemList, Stored

_LONGEST_QUEUE = 600  # seconds
# Whether the change `c` concerns those who follow the listing `l`. An item is withdrawn from one list, not from all.
CONCERNS = "l.item_id = c.item_id AND (c.kind = 'changed' OR l.rule_id = c.rule_id)"


def queue_items(session: Session, pairs: Sequence[tuple[ItemList, Stored]]) -> None:
    """Queues the news among the items."""
    news = [
        (item_id, place in stored.new, source.finder.rule_id, source.finder.app_name, source.finder.info_area)
        for source, stored in pairs
        if source.news
        for place, item_id in sorted(stored.newly_listed.items())
        if place in source.news
    ]
    if not news:
        return
    batch = session.batch("item_id bigint, is_new boolean, rule_id bigint, app_name text, info_area text")
    # A rule may have been renamed during its run, and its subscriptions with it.
    named = f"""(SELECT b.n, b.item_id, b.is_new, b.rule_id, COALESCE(r.app_name, b.app_name) AS app_name,
            CASE WHEN r.id IS NULL THEN b.info_area ELSE r.info_area END AS info_area
        FROM {batch} b LEFT JOIN rules r ON r.id = b.rule_id)"""
    session.run(
        f"""INSERT INTO outbox (subscription_id, item_id, rule_id, queued_at)
            SELECT s.id, b.item_id, b.rule_id, :now
            FROM {named} b {session.join_item("t.id = b.item_id")} CROSS JOIN subscriptions s
            WHERE NOT t.hidden AND (b.is_new OR t.first_seen >= s.created_at)
                AND s.enabled AND COALESCE(s.kind, '') IN ('items', '') AND {COVERS}
            ORDER BY b.n ON CONFLICT DO NOTHING""",
        batch=packed(news),
        now=stamp(dt.datetime.now(dt.UTC)),
    )


def queue_amended(session: Session, earlier: Mapping[int, tuple[str | None, Mapping[str, str | None] | None]]) -> None:
    """An amendment may make an item match a filter. `earlier` has its title and fields as they were, by its id."""
    if not earlier:
        return
    rows = ((item_id, json.dumps([title, to_json(fields or {})])) for item_id, (title, fields) in earlier.items())
    session.run(
        f"""INSERT INTO outbox (subscription_id, item_id, rule_id, queued_at, earlier)
            SELECT s.id, a.id, min(b.id), :now, min(a.earlier)
            FROM subscriptions s CROSS JOIN {session.batch("id bigint, earlier text")} a CROSS JOIN listings l
                CROSS JOIN rules b
            WHERE s.enabled AND COALESCE(s.kind, '') IN ('items', '') AND (s.query <> '' OR s.title_regex <> '')
                AND l.item_id = a.id AND b.id = l.rule_id AND {COVERS}
            GROUP BY s.id, a.id ON CONFLICT DO NOTHING""",
        batch=packed(rows),
        now=stamp(dt.datetime.now(dt.UTC)),
    )


def sent_of(session: Session, subscription_id: int, item_ids: Collection[int]) -> set[int]:
    """Those of the items that the subscription has been sent."""
    statement = (
        f"SELECT item_id FROM outbox WHERE subscription_id = :id AND sent_at IS NOT NULL AND item_id {_among(session)}"
    )
    return set(session.run(statement, id=subscription_id, batch=_ids(item_ids)).scalars())


def queue_changes(session: Session, change_ids: Sequence[int]) -> None:
    """Each is queued once for a subscription, however many of its sections list the item."""
    session.run(
        f"""INSERT INTO outbox (subscription_id, change_id, rule_id, queued_at)
            SELECT s.id, c.id, min(b.id), c.changed_at
            FROM subscriptions s CROSS JOIN item_changes c CROSS JOIN listings l CROSS JOIN rules b
            WHERE c.id {_among(session)} AND {CONCERNS} AND b.id = l.rule_id
                AND s.enabled AND s.kind = 'changes' AND {COVERS}
            GROUP BY s.id, c.id, c.changed_at ORDER BY c.id""",
        batch=_ids(change_ids),
    )


def queue_health(session: Session, changes: Sequence[tuple[int, str, str | None, str]]) -> None:
    """Each change is a rule's id, app_name and info_area, and the message."""
    batch = session.batch("rule_id bigint, app_name text, info_area text, message text")
    session.run(
        f"""INSERT INTO outbox (subscription_id, rule_id, message)
            SELECT s.id, b.rule_id, b.message FROM {batch} b, subscriptions s
            WHERE s.enabled AND s.kind = 'health' AND {COVERS} ORDER BY b.n""",
        batch=packed(changes),
    )


def make_due(session: Session, subscription_id: int) -> None:
    """Makes the gathered alerts of a subscription with a schedule due."""
    session.run("UPDATE outbox SET is_due = TRUE WHERE subscription_id = :id AND sent_at IS NULL", id=subscription_id)


def drop(session: Session, ids: Collection[int]) -> None:
    session.run(f"DELETE FROM outbox WHERE id {_among(session)}", batch=_ids(ids))


def mark_sent(session: Session, ids: Collection[int], now: dt.datetime) -> None:
    session.run(f"DELETE FROM outbox WHERE item_id IS NULL AND id {_among(session)}", batch=_ids(ids))
    session.run(
        f"UPDATE outbox SET sent_at = :now, reached = NULL, earlier = NULL WHERE id {_among(session)}",
        batch=_ids(ids),
        now=stamp(now),
    )


def mark_reached(session: Session, ids: Collection[int], recipients: Collection[str]) -> None:
    """Records which recipients have had the alerts. They keep waiting for the others."""
    statement = f"UPDATE outbox SET reached = :reached WHERE id {_among(session)}"
    session.run(statement, batch=_ids(ids), reached=json.dumps(sorted(recipients)))


def mark_refused(session: Session, ids: Collection[int]) -> None:
    session.run(f"UPDATE outbox SET was_refused = TRUE WHERE id {_among(session)}", batch=_ids(ids))


def take_turn(session: Session, recipient: str, pause: float, now: float) -> float:
    """When the next message may go to a robot or chat, in Unix seconds. A turn far ahead is from a wrong clock."""
    free_at = session.value(
        f"""INSERT INTO send_turns (recipient, free_at) VALUES (:recipient, :now + :pause)
            ON CONFLICT (recipient) DO UPDATE SET free_at = :pause
                + CASE WHEN send_turns.free_at - :now BETWEEN 0 AND {_LONGEST_QUEUE}
                    THEN send_turns.free_at ELSE :now END
            RETURNING free_at""",
        recipient=recipient,
        pause=pause,
        now=now,
    )
    return free_at - pause


def _among(session: Session) -> str:
    return f"IN (SELECT id FROM {session.batch('id bigint')} chosen)"


def _ids(ids: Collection[int]) -> str:
    return packed([one] for one in ids)
