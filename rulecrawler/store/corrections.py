"""Writes what `track` has found out about items that are stored already."""

import datetime as dt
from collections.abc import Sequence

from rulecrawler.store.database import Session, packed
from rulecrawler.store.items import add_listings
from rulecrawler.tracking.track import Findings


def apply(session: Session, findings: Sequence[Findings], now: dt.datetime) -> None:
    _add_aliases(session, [alias for found in findings for alias in found.aliases.items()])
    _correct(session, findings)
    for found in findings:
        for old_id, new_id in found.superseded.items():
            _supersede(session, found.rule_id, old_id, new_id, now)


def _add_aliases(session: Session, aliases: list[tuple[str, int]]) -> None:
    if aliases:
        session.run(
            f"""INSERT INTO item_aliases (identity, item_id)
                SELECT identity, item_id FROM {session.batch("identity text, item_id bigint")} b WHERE true
                ON CONFLICT DO NOTHING""",
            batch=packed(aliases),
        )


def _correct(session: Session, findings: Sequence[Findings]) -> None:
    rows = [
        (item_id, found.rule_id, item.title, item.url, item.date)
        for found in findings
        for item_id, item in found.corrections.items()
    ]
    if rows:
        session.run(
            f"""UPDATE title_and_url SET title = b.title, url = b.url, delivery_date = b.day
                FROM {session.batch("id bigint, rule bigint, title text, url text, day date")} b
                WHERE title_and_url.id = b.id AND found_by = b.rule""",
            batch=packed(rows),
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
