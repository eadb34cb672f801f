"""Writes what tracking found out about stored items: corrections, amendments and withdrawals."""

import datetime as dt
from collections.abc import Sequence

from rulecrawler.core.item import Change
from rulecrawler.store.alerts import outbox
from rulecrawler.store.db.connection import Session, packed, stamp
from rulecrawler.store.items.items import add_listings, fields_text, look_up
from rulecrawler.tracking.track import Findings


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


def apply(session: Session, findings: Sequence[Findings], now: dt.datetime) -> None:
    _retire(session, [pair for found in findings for pair in found.retired.items()])
    _replace_aliases(session, findings)
    _correct(session, findings)
    outbox.queue_amended(
        session, {old.id: (old.title, old.fields) for found in findings for old in found.amended.values()}
    )
    for found in findings:
        for old_id, new_id in found.superseded.items():
            _supersede(session, found.rule_id, old_id, new_id, now)
    changes = [change for found in findings for change in found.changes] + _withdrawals(session, findings)
    _mark_listings(session, [change for change in changes if change.kind != "changed"], now)
    record_changes(session, changes, now)
    mark_as_changed(session, [item_id for found in findings for item_id in found.amended], now)


def _retire(session: Session, pairs: list[tuple[str, int]]) -> None:
    """Frees each identity for a new item."""
    for identity, item_id in pairs:
        values = {"identity": identity, "id": item_id}
        session.run("DELETE FROM item_aliases WHERE identity = :identity AND item_id = :id", **values)
        session.run(
            "UPDATE title_and_url SET identity = :retired WHERE identity = :identity AND id = :id",
            retired=f"retired {item_id}",
            **values,
        )


def _replace_aliases(session: Session, findings: Sequence[Findings]) -> None:
    """A rule keeps one alias for an item, or links with a token in each would add some at every run."""
    aliases = [(identity, item_id, found.rule_id) for found in findings for identity, item_id in found.aliases.items()]
    if not aliases:
        return
    batch = session.batch("identity text, item_id bigint, rule_id bigint")
    session.run(
        f"DELETE FROM item_aliases WHERE (item_id, rule_id) IN (SELECT item_id, rule_id FROM {batch} b)",
        batch=packed(aliases),
    )
    session.run(
        f"""INSERT INTO item_aliases (identity, item_id, rule_id)
            SELECT identity, item_id, rule_id FROM {batch} b WHERE true ON CONFLICT DO NOTHING""",
        batch=packed(aliases),
    )


def _correct(session: Session, findings: Sequence[Findings]) -> None:
    items = {item.id: item for found in findings for item in found.corrections.values()}
    if not items:
        return
    session.run(
        f"""UPDATE title_and_url SET title = b.title, url = b.url, delivery_date = b.day, fields = b.fields
            FROM {session.batch("id bigint, title text, url text, day date, fields text")} b
            WHERE title_and_url.id = b.id""",
        batch=packed((item.id, item.title, item.url, item.date, fields_text(item.fields)) for item in items.values()),
    )
    # A trigger has an article read again when its link is repaired. These are the same articles under new links.
    session.run(
        f"""UPDATE articles SET attempts = 1
            WHERE status = 'ok' AND attempts = 0 AND item_id IN (SELECT id FROM {session.batch("id bigint")} b)""",
        batch=packed([item_id] for found in findings for item_id in found.relinked),
    )


def _supersede(session: Session, rule_id: int, old_id: int, new_id: int, now: dt.datetime) -> None:
    add_listings(session, [(new_id, rule_id)], now)
    session.run("DELETE FROM listings WHERE item_id = :id AND rule_id = :rule", id=old_id, rule=rule_id)
    session.run(
        """DELETE FROM title_and_url
           WHERE id = :id AND found_by = :rule AND NOT EXISTS (SELECT 1 FROM listings WHERE item_id = :id)""",
        id=old_id,
        rule=rule_id,
    )


def _withdrawals(session: Session, findings: Sequence[Findings]) -> list[Change]:
    asked = [(identity, found.rule_id) for found in findings for identity in found.withdrawn]
    known = sorted(look_up(session, asked).items())
    return [
        Change(item.id, asked[place][1], "withdrawn") for place, item in known if item.listed and not item.withdrawn
    ]


def _mark_listings(session: Session, changes: list[Change], now: dt.datetime) -> None:
    for change in changes:
        session.run(
            "UPDATE listings SET withdrawn_at = :at WHERE item_id = :id AND rule_id = :rule",
            at=stamp(now) if change.kind == "withdrawn" else None,
            id=change.item_id,
            rule=change.rule_id,
        )
