"""Reads alerts: those that wait for a subscription, and those that it would have had."""

import datetime as dt
import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from rulecrawler.core.item import Change
from rulecrawler.store.alerts.outbox import CONCERNS
from rulecrawler.store.alerts.subscriptions import COVERS, Subscription
from rulecrawler.store.db.connection import Session, as_date, as_time, stamp
from rulecrawler.store.queries.entries import Entry, entries_by_id

_CHANGE = "c.kind, c.field, c.old_value, c.new_value"


class Alert(NamedTuple):
    """A new item has `entry`, a change has `change` too, and news of a rule has only `message`."""

    id: int  # in the outbox
    section: str = ""  # the names of the rule that it came by
    entry: Entry | None = None
    change: Change | None = None
    message: str | None = None
    queued_at: dt.datetime | None = None
    was_refused: bool = False
    reached: frozenset[str] = frozenset()  # those of the target's recipients who have it already
    earlier: tuple[str | None, dict[str, Any]] | None = None  # title and fields, if an amendment has queued the item
    reminds_of: dt.date | None = None


def waiting(session: Session, subscription: Subscription, after: int, most: int) -> list[Alert]:
    """Those that are due, oldest first. One whose item has been hidden since has neither an entry nor a message."""
    rows = session.dicts(
        f"""SELECT o.id, COALESCE(o.item_id, c.item_id) AS item_id, o.rule_id, b.app_name, b.info_area, {_CHANGE},
                o.message, o.queued_at, o.was_refused, o.reached, o.earlier, o.remind_day
            FROM outbox o LEFT JOIN item_changes c ON c.id = o.change_id LEFT JOIN rules b ON b.id = o.rule_id
            WHERE o.subscription_id = :id AND o.sent_at IS NULL AND o.id > :after
                AND {"o.is_due" if subscription.schedule else "TRUE"}
            ORDER BY o.id LIMIT :most""",
        id=subscription.id,
        after=after,
        most=most,
    )
    return [
        alert._replace(
            message=row["message"],
            queued_at=as_time(row["queued_at"]),
            was_refused=bool(row["was_refused"]),
            reached=frozenset(json.loads(row["reached"] or "[]")),
            earlier=row["earlier"] and tuple(json.loads(row["earlier"])),
            reminds_of=as_date(row["remind_day"]),
        )
        for row, alert in zip(rows, _with_entries(session, rows), strict=True)
    ]


def waiting_items(session: Session) -> dict[int, dict[int, int]]:
    """For each subscription with a query, the ids of the items that are due, by those of their alerts."""
    items: dict[int, dict[int, int]] = defaultdict(dict)
    statement = """SELECT s.id, o.id, o.item_id FROM outbox o JOIN subscriptions s ON s.id = o.subscription_id
        WHERE o.sent_at IS NULL AND o.item_id IS NOT NULL AND s.query <> ''
            AND (o.is_due OR COALESCE(trim(s.schedule), '') = '')"""
    for subscription_id, alert_id, item_id in session.run(statement).all():
        items[subscription_id][alert_id] = item_id
    return items


def past(session: Session, subscription: Subscription, since: dt.datetime, most: int) -> list[Alert]:
    """The items, or the changes, of the subscription's sections since then, newest first."""
    if subscription.kind == "changes":
        events = f"""SELECT c.id, c.item_id, min(b.id) AS rule_id FROM item_changes c, listings l, covered b
            WHERE c.changed_at >= :since AND {CONCERNS} AND b.id = l.rule_id GROUP BY c.id, c.item_id"""
    else:
        events = """SELECT l.item_id AS id, l.item_id, min(b.id) AS rule_id FROM listings l, covered b
            WHERE l.first_seen >= :since AND b.id = l.rule_id GROUP BY l.item_id"""
    rows = session.dicts(
        f"""WITH s AS (SELECT CAST(:app AS text) AS app_name, CAST(:area AS text) AS info_area),
                covered AS (SELECT b.id FROM s, rules b WHERE {COVERS}),
                events AS ({events} ORDER BY 1 DESC LIMIT :most)
            SELECT e.id, e.item_id, e.rule_id, b.app_name, b.info_area, {_CHANGE}
            FROM events e JOIN rules b ON b.id = e.rule_id LEFT JOIN item_changes c ON :of_changes AND c.id = e.id
            ORDER BY e.id DESC""",
        app=subscription.app_name,
        area=subscription.info_area,
        of_changes=subscription.kind == "changes",
        since=stamp(since),
        most=most,
    )
    return _with_entries(session, rows)


def with_texts(session: Session, alerts: Sequence[Alert]) -> list[Alert]:
    """The same, with their articles' texts."""
    item_ids = {one.entry.id for one in alerts if one.entry}
    entries = {entry.id: entry for entry in entries_by_id(session, item_ids, with_text=True)}
    return [
        one._replace(entry=entries.get(one.entry.id, one.entry)._replace(reposts=one.entry.reposts))
        if one.entry
        else one
        for one in alerts
    ]


def _with_entries(session: Session, rows: Sequence[dict[str, Any]]) -> list[Alert]:
    item_ids = {row["item_id"] for row in rows} - {None}
    entries = {entry.id: entry for entry in entries_by_id(session, item_ids, with_text=False)}
    return [_alert(row, entries.get(row["item_id"])) for row in rows]


def _alert(row: dict[str, Any], entry: Entry | None) -> Alert:
    if not entry:
        return Alert(row["id"])
    is_rule_gone = row["app_name"] is None
    names = entry.sections[0] if is_rule_gone else (row["app_name"], row["info_area"])
    change = None
    if row["kind"]:
        change = Change(entry.id, row["rule_id"], row["kind"], row["field"], row["old_value"], row["new_value"])
    return Alert(row["id"], " / ".join(str(name) for name in names if name), entry, change)
