"""Stores the articles that a crawl or an import has read."""

import datetime as dt
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.text.display import one_line
from rulecrawler.store.db.connection import Session, packed, stamp

if TYPE_CHECKING:
    from rulecrawler.extract.article.article import Article


class Wanted(NamedTuple):
    """An item whose article is to be read."""

    item_id: int
    title: str
    url: str
    attempts: int = 0
    was_asked: bool = False  # it has a row in `articles`
    day: dt.date | None = None  # its date, or else the day on which it was first seen


class ArticleAttempt(NamedTuple):
    wanted: Wanted
    outcome: "Article | RunFailure"
    fetched_at: dt.datetime


def with_text(session: Session, item_ids: Sequence[int]) -> set[int]:
    """Those of the items whose article has been read."""
    rows = session.bulk(
        "a.item_id",
        f"FROM {session.batch('id bigint')} b CROSS JOIN articles a WHERE a.item_id = b.id AND a.status = 'ok'",
        batch=packed([item_id] for item_id in item_ids),
    )
    return {row[0] for row in rows}


def store_readings(session: Session, readings: Sequence[ArticleAttempt]) -> None:
    """An item that was deleted meanwhile gets nothing, and a failure never replaces a text. The caller indexes."""
    latest = {reading.wanted.item_id: reading for reading in readings}
    readings = [latest[item_id] for item_id in sorted(latest)]
    batch = session.batch(
        "id bigint, attempts int, at timestamptz, status text, message text, text text, hash text, links text"
    )
    replaced = "excluded.status = 'ok' OR articles.status <> 'ok'"
    assignments = ", ".join(
        f"{column} = CASE WHEN {replaced} THEN excluded.{column} ELSE articles.{column} END"
        for column in ("fetched_at", "status", "text", "content_hash", "links")
    )
    session.run(
        f"""INSERT INTO articles
                (item_id, attempts, fetched_at, status, message, text, content_hash, links, asked_at, failed_at)
            SELECT b.id, b.attempts, b.at, b.status, b.message, b.text, b.hash, b.links,
                b.at, CASE WHEN b.status NOT IN ('ok', 'not_text') THEN b.at END
            FROM {batch} b CROSS JOIN title_and_url t WHERE t.id = b.id
            {"FOR KEY SHARE OF t" if session.is_postgres else ""}
            ON CONFLICT (item_id) DO UPDATE
            SET attempts = excluded.attempts, message = excluded.message, asked_at = excluded.asked_at,
                failed_at = CASE WHEN {replaced} THEN excluded.failed_at ELSE excluded.asked_at END, {assignments}""",
        batch=packed(map(_row, readings)),
    )
    _complete_items(session, readings)


def _row(reading: ArticleAttempt) -> list[object]:
    wanted, outcome, fetched_at = reading
    row: list[object] = [wanted.item_id, wanted.attempts + 1, stamp(fetched_at)]
    if isinstance(outcome, RunFailure):
        return [*row, outcome.status, one_line(outcome), None, None, None]
    links = json.dumps([link._asdict() for link in outcome.links], ensure_ascii=False)
    return [*row, Status.OK, "; ".join(outcome.notes) or None, outcome.text, outcome.content_hash, links]


def _complete_items(session: Session, readings: Sequence[ArticleAttempt]) -> None:
    """A title that was changed in the meantime stays, and so does any date."""
    facts = [
        (wanted.item_id, wanted.title, article.full_title, article.date)
        for wanted, article, _ in readings
        if not isinstance(article, RunFailure) and (article.full_title or article.date)
    ]
    if facts:
        session.run(
            f"""UPDATE title_and_url SET delivery_date = COALESCE(delivery_date, b.day),
                    title = CASE WHEN title = b.listed THEN COALESCE(b.whole, title) ELSE title END
                FROM {session.batch("id bigint, listed text, whole text, day date")} b
                WHERE title_and_url.id = b.id AND (b.whole IS NOT NULL OR delivery_date IS NULL)""",
            batch=packed(facts),
        )
