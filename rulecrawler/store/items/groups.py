"""Writes `group_id` for the items of the rules that have `group_by`."""

import datetime as dt

from rulecrawler.store.db.connection import Session, as_date, packed
from rulecrawler.store.items.article_status import still_to_be_read
from rulecrawler.store.queries.item_parts import ARTICLE_TEXT, read_fields
from rulecrawler.tracking.items.groups import BY_TITLE, REPOST_DAYS, Member, group_key, partner_of

_DAY = "COALESCE(CAST(t.delivery_date AS text), CAST(t.first_seen AS text))"
_MOST_COMPARED = 200  # items with one key


def group_pending(session: Session) -> None:
    """Groups the items that are new or have changed. One whose text is still to come waits for it."""
    rows = session.run(
        f"""SELECT t.id, min(trim(r.group_by)), CAST(t.title AS text), CAST(t.fields AS text), t.group_id, {_DAY}
            FROM rules r CROSS JOIN listings l CROSS JOIN title_and_url t
            WHERE trim(r.group_by) <> '' AND l.rule_id = r.id AND t.id = l.item_id AND t.group_key IS NULL
            GROUP BY t.id ORDER BY t.id"""
    ).all()
    waiting = still_to_be_read(session, [row[0] for row in rows]) if rows else set()
    keyed = [
        (item_id, group_key(group_by, title, read_fields(fields)), group_id, as_date(day))
        for item_id, group_by, title, fields, group_id, day in rows
        if item_id not in waiting
    ]
    if not keyed:
        return
    batch, values = session.batch("id bigint, key text"), packed(row[:2] for row in keyed)
    session.run(
        f"UPDATE title_and_url SET group_key = b.key, group_id = NULL FROM {batch} b WHERE title_and_url.id = b.id",
        batch=values,
    )
    for old_group in {group_id for _, _, group_id, _ in keyed if group_id}:
        _rename(session, old_group)
    has_same_key = "EXISTS (SELECT 1 FROM title_and_url t WHERE t.group_key = b.key AND t.id <> b.id)"
    shared = set(session.run(f"SELECT id FROM {batch} b WHERE key <> '' AND {has_same_key}", batch=values).scalars())
    undecided = {row[0] for row in keyed}
    for item_id, key, _, day in keyed:
        undecided.discard(item_id)
        if item_id in shared:
            _join(session, item_id, key, day, undecided)


def _rename(session: Session, group_id: int) -> None:
    """A group is named after its first item, which may have left it. One item alone is no group."""
    session.run(
        """UPDATE title_and_url SET group_id = (SELECT CASE WHEN count(*) > 1 THEN min(id) END
               FROM title_and_url WHERE group_id = :id) WHERE group_id = :id""",
        id=group_id,
    )


def _join(session: Session, item_id: int, key: str, day: dt.date | None, undecided: set[int]) -> None:
    days = session.run(f"SELECT t.id, {_DAY} FROM title_and_url t WHERE t.group_key = :key ORDER BY t.id", key=key)
    near = [
        other
        for other, own in days
        if other not in undecided
        and other != item_id
        and (not key.startswith(BY_TITLE) or not day or abs(((as_date(own) or day) - day).days) <= REPOST_DAYS)
    ]
    item, *others = (_member(session, one) for one in (item_id, *near[-_MOST_COMPARED:]))
    if partner := partner_of(key, item, others):
        session.run(
            "UPDATE title_and_url SET group_id = :group WHERE id IN (:item, :partner)",
            group=partner.group_id or min(item_id, partner.id),
            item=item_id,
            partner=partner.id,
        )


def _member(session: Session, item_id: int) -> Member:
    statement = f"SELECT t.group_id, {_DAY}, {ARTICLE_TEXT} FROM title_and_url t WHERE t.id = :id"
    group_id, day, text = session.run(statement, id=item_id).one()
    rule_ids = set(session.run("SELECT rule_id FROM listings WHERE item_id = :id", id=item_id).scalars())
    return Member(item_id, group_id, as_date(day) or dt.date.min, rule_ids, text or "")
