"""How far the reading of the items' links has come, for those who don't read them: alerts and health."""

import datetime as dt
import json
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from rulecrawler.rules.field_types import from_json
from rulecrawler.store.db.connection import Session, packed, stamp
from rulecrawler.tracking.health.lost_fields import FieldReading, is_lost

TRIES = 3  # runs in a row in which an article or an attachment is asked for
_PAUSES = [1, 2, 4, 8, 16, *[23] * 6]  # hours before each further try, which makes a week

_IN_ARTICLE = re.compile(r'"in"\s*:\s*"article"')
_LATEST_ARTICLES = 200  # of a rule, by which its fields are judged


def article_to_try(now: dt.datetime | None = None) -> str:
    """A condition on a row `a` of `articles`. Without `now`, only the first tries count."""
    failed = "a.status NOT IN ('ok', 'not_text', 'too_large')"
    return f"(a.item_id IS NULL OR a.attempts = 0 OR ({failed} AND {is_due('a', 'asked_at', now)}))"


def file_to_try(now: dt.datetime | None = None) -> str:
    """The same for a row `f` of `attachments`."""
    failed = "f.status IN ('waiting', 'fetch_failed', 'blocked', 'timeout', 'error')"
    return f"((f.attempts = 0 AND f.status = 'ok') OR ({failed} AND {is_due('f', 'fetched_at', now)}))"


def is_due(row: str, asked_at: str, now: dt.datetime | None) -> str:
    tests = [f"{row}.attempts < {TRIES}"]
    for tries, hours in enumerate(_PAUSES if now else (), TRIES):
        assert now
        tests.append(f"({row}.attempts = {tries} AND {row}.{asked_at} < '{stamp(now - dt.timedelta(hours=hours))}')")
    return f"({' OR '.join(tests)})"


def still_to_be_read(session: Session, item_ids: Iterable[int], only_grouped: bool = False) -> set[int]:
    """Those of the items whose article or attachments a crawl has yet to read, or will try again."""
    if not (batch := [[item_id] for item_id in item_ids]):
        return set()
    rows = session.run(
        f"""SELECT l.item_id, r.fetch_articles, r.fetch_attachments, CAST(r.fields AS text), {article_to_try()},
                EXISTS (SELECT 1 FROM attachments f WHERE f.item_id = l.item_id AND {file_to_try()})
            FROM {session.batch("id bigint")} b CROSS JOIN listings l
                JOIN rules r ON r.id = l.rule_id LEFT JOIN articles a ON a.item_id = l.item_id
            WHERE l.item_id = b.id AND r.enabled AND {"r.group_by <> ''" if only_grouped else "TRUE"}""",
        batch=packed(batch),
    )
    unread = set()
    for item_id, wants_text, wants_files, fields, lacks_article, lacks_files in rows:
        wants_article = wants_text or wants_files or _IN_ARTICLE.search(fields or "")
        if (wants_article and lacks_article) or (wants_files and lacks_files):
            unread.add(item_id)
    return unread


def lost_article_fields(session: Session, names: Mapping[int, Collection[str]]) -> dict[int, list[str]]:
    """Of the article fields of some rules, by the rules' ids, those that can no longer be read."""
    lost = {}
    for rule_id, fields in names.items():
        readings = _latest_readings(session, rule_id) if fields else []
        if gone := [name for name in fields if is_lost(_field_readings(name, readings))]:
            lost[rule_id] = gone
    return lost


def json_object(text: str | None) -> dict[str, Any]:
    """A column that holds a JSON object. Whatever else a user has put there counts as an empty one."""
    try:
        value = json.loads(text or "{}")
    except (ValueError, RecursionError):
        return {}
    return from_json(value) if isinstance(value, dict) else {}


def _latest_readings(session: Session, rule_id: int) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """The fields that were last read in each article, and those of its item."""
    rows = session.run(
        f"""SELECT a.fields, CAST(t.fields AS text)
            FROM (SELECT item_id FROM listings WHERE rule_id = :rule
                  ORDER BY first_seen DESC LIMIT {_LATEST_ARTICLES}) l
                JOIN articles a ON a.item_id = l.item_id JOIN title_and_url t ON t.id = l.item_id
            WHERE a.fields IS NOT NULL ORDER BY a.fetched_at DESC, t.id DESC""",
        rule=rule_id,
    )
    return [(json_object(read), json_object(held)) for read, held in rows]


def _field_readings(name: str, readings: list[tuple[dict[str, Any], dict[str, Any]]]) -> list[FieldReading]:
    return [FieldReading(read[name] is not None, held.get(name) is not None) for read, held in readings if name in read]
