"""Stores articles, and what is needed to compare one with its next version."""

import datetime as dt
import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.item import Change
from rulecrawler.core.text.display import one_line
from rulecrawler.rules.rule import Rule
from rulecrawler.store.alerts import outbox
from rulecrawler.store.db.connection import Session, packed, stamp
from rulecrawler.store.items.article_status import json_object
from rulecrawler.store.items.changes import mark_as_changed, record_changes
from rulecrawler.store.items.items import fields_text
from rulecrawler.tracking.items.article_changes import Revision, StoredArticle, Version, method_of, options_of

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
    is_amended: bool = False  # since it was last asked for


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
        "id bigint, attempts int, at timestamptz, status text, message text, text text, hash text, links text,"
        " html text"
    )
    replaced = "excluded.status = 'ok' OR articles.status <> 'ok'"
    assignments = ", ".join(
        f"{column} = CASE WHEN {replaced} THEN excluded.{column} ELSE articles.{column} END"
        for column in ("fetched_at", "status", "text", "content_hash", "links", "html")
    )
    session.run(
        f"""INSERT INTO articles
                (item_id, attempts, fetched_at, status, message, text, content_hash, links, html, asked_at, failed_at)
            SELECT b.id, b.attempts, b.at, b.status, b.message, b.text, b.hash, b.links, b.html,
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
        return [*row, outcome.status, one_line(outcome), None, None, None, None]
    links = json.dumps([link._asdict() for link in outcome.links], ensure_ascii=False)
    return [*row, Status.OK, "; ".join(outcome.notes) or None, outcome.text, outcome.content_hash, links, outcome.html]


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


class Revised(NamedTuple):
    item_id: int
    rule: Rule
    revision: Revision | None  # None: the link leads to something that has no text


def written_options(rule: Rule) -> str | None:
    """The rule's article options, as `listings.article_wishes` holds them."""
    options = options_of(rule)
    return json.dumps(options, sort_keys=True) if options else None


def past_of(session: Session, item_id: int, rule_id: int) -> StoredArticle:
    """What is stored of the article. Where the item's own link is a document, its text is that document's."""
    row = session.run(
        """SELECT COALESCE(a.text, (SELECT max(f.text) FROM attachments f WHERE f.item_id = t.id)),
                a.fields, a.method, a.earlier_versions, l.article_wishes, CAST(t.fields AS text)
            FROM title_and_url t JOIN articles a ON a.item_id = t.id JOIN listings l ON l.item_id = t.id
            WHERE t.id = :item AND l.rule_id = :rule""",
        item=item_id,
        rule=rule_id,
    ).first()
    if not row:
        return StoredArticle()
    text, fields, method, earlier_versions, options, held = row
    version = None if text is None else Version(str(text), json_object(fields))
    return StoredArticle(version, method, json_object(options), (earlier_versions or "").split(), json_object(held))


def store_revisions(session: Session, revised: Sequence[Revised], now: dt.datetime) -> None:
    """Call it once the articles themselves are stored, with the time of their reading."""
    session.run(
        f"""UPDATE listings SET article_wishes = b.options
            FROM {session.batch("item_id bigint, rule_id bigint, options text")} b
            WHERE listings.item_id = b.item_id AND listings.rule_id = b.rule_id
                AND COALESCE(article_wishes, '') <> COALESCE(b.options, '')""",
        batch=packed((item_id, rule.id, written_options(rule)) for item_id, rule, _ in revised),
    )
    read = [(item_id, rule, revision) for item_id, rule, revision in revised if revision]
    session.run(
        f"""UPDATE articles SET fields = b.fields, method = b.method, earlier_versions = b.versions
            FROM {session.batch("id bigint, fields text, method text, versions text")} b WHERE item_id = b.id""",
        batch=packed(_remembered(*one) for one in read),
    )
    changes = []
    for item_id, rule, revision in read:
        if revision.values:
            _merge_fields(session, item_id, rule, revision.values)
        changes += [Change(item_id, rule.id, "changed", *change) for change in revision.changes]
    record_changes(session, changes, now)
    mark_as_changed(session, [item_id for item_id, _, revision in read if revision.is_update], now)


def _remembered(item_id: int, rule: Rule, revision: Revision) -> list[object]:
    earlier_versions = " ".join(revision.earlier_versions) or None
    return [item_id, fields_text(revision.version.fields), method_of(rule), earlier_versions]


def _merge_fields(session: Session, item_id: int, rule: Rule, values: Mapping[str, str | None]) -> None:
    """The item's other fields come from its row, or from other rules, and stay."""
    lock = "FOR NO KEY UPDATE" if session.is_postgres else ""
    held = json_object(
        session.value(f"SELECT CAST(fields AS text) FROM title_and_url WHERE id = :id {lock}", id=item_id)
    )
    merged = {**held, **values}
    if merged != held:
        if any(held.get(name, value) != value for name, value in values.items()):
            outbox.queue_amended(session, {item_id: (None, held)})
        in_order = {name: merged[name] for name in rule.fields if name in merged} | merged
        session.run(
            "UPDATE title_and_url SET fields = :fields WHERE id = :id", fields=fields_text(in_order), id=item_id
        )
