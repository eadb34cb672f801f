"""What is remembered of an article between two readings, and storing what a new one has changed."""

import datetime as dt
import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rulecrawler.core.item import Change
from rulecrawler.rules.rule import Rule
from rulecrawler.store.db.connection import Session, packed
from rulecrawler.store.items.article_status import json_object
from rulecrawler.store.items.changes_part import mark_as_changed, record_changes
from rulecrawler.tracking.items.revisions import Revision, StoredArticle, Version, method_of, wishes_of


class Revised(NamedTuple):
    item_id: int
    rule: Rule
    revision: Revision | None  # None: the link leads to something that has no text


def written_wishes(rule: Rule) -> str | None:
    """As `listings.article_wishes` holds them."""
    wishes = wishes_of(rule)
    return json.dumps(wishes, sort_keys=True) if wishes else None


def past_of(session: Session, item_id: int, rule_id: int) -> StoredArticle:
    """The text of an item whose own link is a document is that document's."""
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
    text, fields, method, earlier_versions, wishes, held = row
    version = None if text is None else Version(str(text), json_object(fields))
    return StoredArticle(version, method, json_object(wishes), (earlier_versions or "").split(), json_object(held))


def store_revisions(session: Session, revised: Sequence[Revised], now: dt.datetime) -> None:
    """Call it once the articles themselves are stored, with the time of their reading."""
    session.run(
        f"""UPDATE listings SET article_wishes = b.wishes
            FROM {session.batch("item_id bigint, rule_id bigint, wishes text")} b
            WHERE listings.item_id = b.item_id AND listings.rule_id = b.rule_id
                AND COALESCE(article_wishes, '') <> COALESCE(b.wishes, '')""",
        batch=packed((item_id, rule.id, written_wishes(rule)) for item_id, rule, _ in revised),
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
    return [item_id, _as_json(revision.version.fields), method_of(rule), earlier_versions]


def _merge_fields(session: Session, item_id: int, rule: Rule, values: Mapping[str, str | None]) -> None:
    """The item's other fields come from its row, or from other rules, and stay."""
    lock = "FOR NO KEY UPDATE" if session.is_postgres else ""
    held = json_object(
        session.value(f"SELECT CAST(fields AS text) FROM title_and_url WHERE id = :id {lock}", id=item_id)
    )
    merged = {**held, **values}
    if merged != held:
        in_order = {name: merged[name] for name in rule.fields if name in merged} | merged
        session.run("UPDATE title_and_url SET fields = :fields WHERE id = :id", fields=_as_json(in_order), id=item_id)


def _as_json(values: Mapping[str, str | None]) -> str | None:
    return json.dumps(values, ensure_ascii=False) if values else None
