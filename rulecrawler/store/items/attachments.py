"""Attachments: listing an item's, finding those that are still to be read, and storing their texts."""

import datetime as dt
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rulecrawler.extract.article.attachments import Attached
from rulecrawler.extract.article.documents import FileStatus, FileText
from rulecrawler.store.db.connection import Session, packed, stamp
from rulecrawler.store.items.article_status import file_to_try
from rulecrawler.store.items.changes import mark_as_changed


class WantedFile(NamedTuple):
    item_id: int
    url: str
    item_url: str


def wanted_files(
    session: Session, rule_id: int, most: int, has_reader: bool, now: dt.datetime
) -> tuple[list[WantedFile], int]:
    """Those of the rule's newest items first, and how many more there are."""
    put_aside = f"OR f.status = '{FileStatus.NO_READER}'" if has_reader else ""
    rows = session.run(
        f"""SELECT f.item_id, CAST(f.url AS text), CAST(t.url AS text), count(*) OVER ()
            FROM listings l JOIN attachments f ON f.item_id = l.item_id JOIN title_and_url t ON t.id = l.item_id
            WHERE l.rule_id = :rule AND NOT t.hidden AND ({file_to_try(now)} {put_aside})
            ORDER BY f.item_id DESC, f.id LIMIT :most""",
        rule=rule_id,
        most=most,
    ).all()
    total = rows[0][-1] if rows else 0
    return [WantedFile(*row[:-1]) for row in rows], total - len(rows)


def list_files(session: Session, files: Mapping[int, Sequence[Attached]]) -> None:
    """Makes these the attachments of the items, given by their ids. One that is listed already keeps its text."""
    for item_id, attached in files.items():
        batch = session.batch("url text, name text, status text")
        values = {"item": item_id, "batch": packed(attached)}
        session.run(
            f"DELETE FROM attachments WHERE item_id = :item AND url NOT IN (SELECT url FROM {batch} b)", **values
        )
        session.run(
            f"""INSERT INTO attachments (item_id, url, name, status)
                SELECT t.id, b.url, NULLIF(b.name, ''), b.status FROM {batch} b CROSS JOIN title_and_url t
                WHERE t.id = :item AND b.url NOT IN (SELECT url FROM attachments WHERE item_id = :item)
                ORDER BY b.n""",
            **values,
        )


def read_again(session: Session, item_ids: Sequence[int]) -> None:
    """Makes the items' files due again, since an amended notice may have another file at the old address."""
    session.run(
        f"""UPDATE attachments SET attempts = 0, status = CASE WHEN status = 'ok' THEN status ELSE 'waiting' END
            WHERE attempts > 0 AND item_id IN (SELECT id FROM {session.batch("id bigint")} b)""",
        batch=packed([item_id] for item_id in item_ids),
    )


def store_texts(session: Session, readings: Sequence[tuple[WantedFile, FileText]], now: dt.datetime) -> None:
    """A failure never replaces a text."""
    rows = [(file.item_id, file.url, *read) for file, read in readings]
    replaced = ", ".join(
        f"{name} = CASE WHEN b.status = 'ok' OR attachments.status <> 'ok' THEN b.{name} ELSE attachments.{name} END"
        for name in ("status", "message", "text")
    )
    session.run(
        f"""UPDATE attachments
            SET {replaced}, fetched_at = :now,
                attempts = attempts + CASE WHEN b.status = '{FileStatus.NO_READER}' THEN 0 ELSE 1 END
            FROM {session.batch("item_id bigint, url text, status text, message text, text text")} b
            WHERE attachments.item_id = b.item_id AND attachments.url = b.url""",
        batch=packed(rows),
        now=stamp(now),
    )


def mark_as_updated(session: Session, item_ids: Sequence[int], now: dt.datetime) -> None:
    """A file's text has arrived. That moves the feed entry's `updated`, but is no reason to read the article again."""
    session.run(
        f"""UPDATE articles SET asked_at = :now
            WHERE item_id IN (SELECT id FROM {session.batch("id bigint")} b)
                AND NOT EXISTS (SELECT 1 FROM title_and_url t WHERE t.id = item_id AND t.changed_at > asked_at)""",
        batch=packed([item_id] for item_id in item_ids),
        now=stamp(now),
    )
    mark_as_changed(session, item_ids, now)
