"""Articles: which items still lack theirs, and storing what was read."""

import datetime as dt
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.safe import one_line
from rulecrawler.store.database import Session, packed, stamp
from rulecrawler.store.indexing import index_pending

if TYPE_CHECKING:
    from rulecrawler.extract.article import Article

TRIES = 3  # runs in which an article is asked for, before it is given up
FINAL = (Status.OK, Status.NOT_TEXT, Status.TOO_LARGE)
_FINAL = ", ".join(f"'{status}'" for status in FINAL)


class Wanted(NamedTuple):
    """An item that has no article yet."""

    item_id: int
    title: str
    url: str
    attempts: int = 0


class ArticleAttempt(NamedTuple):
    wanted: Wanted
    outcome: "Article | RunFailure"
    fetched_at: dt.datetime


def wanted_by(session: Session, rule_id: int, most_new: int, most_earlier: int) -> tuple[list[Wanted], int]:
    """The items to read after a rule's run, new ones first, and how many more there are.

    There are none if the run could not fetch its list: a site that is down must not use up its articles' tries.
    """
    last = "SELECT {} FROM crawl_runs WHERE rule_id = :rule ORDER BY id DESC LIMIT 1"
    if session.value(last.format("status"), rule=rule_id) == Status.FETCH_FAILED:
        return [], 0
    source = f"""FROM listings l JOIN title_and_url t ON t.id = l.item_id LEFT JOIN articles a ON a.item_id = t.id
        WHERE l.rule_id = :rule AND NOT t.hidden
            AND (a.item_id IS NULL OR a.attempts = 0 OR (a.attempts < {TRIES} AND a.status NOT IN ({_FINAL})))"""
    if not (total := session.value(f"SELECT count(*) {source}", rule=rule_id)):
        return [], 0
    is_new = f"COALESCE(a.item_id IS NULL AND l.first_seen >= ({last.format('started_at')}), FALSE)"
    wanted = [
        Wanted(*row)
        for condition, most in ((is_new, most_new), (f"NOT {is_new}", most_earlier))
        for row in session.run(
            f"""SELECT t.id, CAST(t.title AS text), CAST(t.url AS text), COALESCE(a.attempts, 0)
                {source} AND {condition} ORDER BY a.item_id IS NULL, t.id DESC LIMIT :most""",
            rule=rule_id,
            most=most,
        )
    ]
    return wanted, total - len(wanted)


def with_text(session: Session, item_ids: Sequence[int]) -> set[int]:
    """Those of the items whose article has been read."""
    rows = session.bulk(
        "a.item_id",
        f"FROM {session.batch('id bigint')} b CROSS JOIN articles a WHERE a.item_id = b.id AND a.status = 'ok'",
        batch=packed([item_id] for item_id in item_ids),
    )
    return {row[0] for row in rows}


def store_readings(session: Session, readings: Sequence[ArticleAttempt]) -> None:
    """An item that was deleted meanwhile gets nothing, and a failure never replaces a text."""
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
        f"""INSERT INTO articles (item_id, attempts, fetched_at, status, message, text, content_hash, links)
            SELECT b.id, b.attempts, b.at, b.status, b.message, b.text, b.hash, b.links
            FROM {batch} b CROSS JOIN title_and_url t WHERE t.id = b.id
            {"FOR KEY SHARE OF t" if session.is_postgres else ""}
            ON CONFLICT (item_id) DO UPDATE
            SET attempts = excluded.attempts, message = excluded.message, {assignments}""",
        batch=packed(map(_row, readings)),
    )
    _complete_items(session, readings)
    index_pending(session)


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
