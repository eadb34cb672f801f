"""Items and listings: each item is stored once, however many rules list it."""

import datetime as dt
import json
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rulecrawler.core.environment import default_zone
from rulecrawler.core.item import Item, Known
from rulecrawler.core.urls.identity import url_identity
from rulecrawler.core.urls.parts import join
from rulecrawler.rules.field_types import from_json, to_json
from rulecrawler.store.db.connection import Session, as_date, packed, stamp
from rulecrawler.store.items.retention import expired_among
from rulecrawler.store.search.index import index_pending, index_titles

_BY_IDENTITY_OR_ALIAS = """t.id = COALESCE((SELECT id FROM title_and_url WHERE identity = b.identity),
                                         (SELECT item_id FROM item_aliases WHERE identity = b.identity))"""


class Finder(NamedTuple):
    """Who lists some items: a rule, or an import, which has no id."""

    rule_id: int | None
    app_name: str
    info_area: str | None


class ItemList(NamedTuple):
    """One finder's items, and what has been decided about them by their places."""

    finder: Finder
    items: Sequence[Item]
    known: Mapping[int, Known]
    news: Container[int] = ()  # the other new items are backlog


@dataclass
class Stored:
    """What became of one finder's items. Both hold places in its list of items, and the items' ids."""

    new: dict[int, int] = field(default_factory=dict)
    newly_listed: dict[int, int] = field(default_factory=dict)  # the new ones too


class _ListedRow(NamedTuple):
    source: ItemList
    place: int
    item: Item
    stored: Stored


def look_up(session: Session, asked: Sequence[tuple[str, int | None]]) -> dict[int, Known]:
    """For pairs of an identity and a rule's id: the known items, by their places in `asked`."""
    if not asked:
        return {}
    rows = session.bulk(
        f"b.n, {_known_columns('b.rule_id')}",
        f"FROM {session.batch('identity text, rule_id bigint')} b {session.join_item(_BY_IDENTITY_OR_ALIAS)}",
        batch=packed(asked),
    )
    return {row[0]: _known(*row[1:]) for row in rows}


def look_up_lists(session: Session, lists: Sequence[tuple[int | None, Sequence[Item]]]) -> list[dict[int, Known]]:
    """For each rule's id and its items, the known ones by their places. It takes one statement for all."""
    found = look_up(session, [(item.identity, rule_id) for rule_id, items in lists for item in items])
    by_list, start = [], 0
    for _, items in lists:
        by_list.append({place: found[start + place] for place in range(len(items)) if start + place in found})
        start += len(items)
    return by_list


def own_items(session: Session, rule_id: int, most: int) -> dict[int, Known]:
    """The items that a rule has listed, by id, newest first."""
    rows = session.run(
        f"""SELECT {_known_columns(":id")} FROM title_and_url t
            WHERE t.id IN (SELECT item_id FROM listings WHERE rule_id = :id ORDER BY item_id DESC LIMIT :most)
            ORDER BY t.id DESC""",
        id=rule_id,
        most=most,
    )
    return {row[0]: _known(*row) for row in rows}


def _known_columns(rule_id: str) -> str:
    return f"""t.id, t.found_by, t.title, t.url, t.delivery_date, t.fields,
        (SELECT withdrawn_at IS NOT NULL FROM listings l WHERE l.item_id = t.id AND l.rule_id = {rule_id}),
        CASE WHEN t.unlisted AND t.found_by IS NOT NULL
            THEN NOT EXISTS (SELECT 1 FROM rules WHERE id = t.found_by) END,
        CASE WHEN t.found_by <> {rule_id} THEN (SELECT CAST(fields AS text) FROM rules WHERE id = t.found_by) END"""


def _known(item_id: int, found_by: int | None, title: str, url: str, day: Any, fields: str | None, *rest: Any) -> Known:
    withdrawn, orphan, finders_fields = rest  # `withdrawn` is NULL where the rule has no listing
    flags = withdrawn is not None, bool(withdrawn), bool(orphan)
    return Known(item_id, found_by, title, url, as_date(day), *flags, _fields(fields), finders_fields or "")


def _fields(text: str | None) -> dict[str, str | None] | None:
    """The stored fields; None if a user has put anything but a JSON object there."""
    try:
        fields = json.loads(text) if text else None
    except (ValueError, TypeError):
        return None
    return from_json(fields) if isinstance(fields, dict) else None


def fields_text(fields: Mapping[str, str | None] | None) -> str | None:
    return json.dumps(to_json(fields), ensure_ascii=False) if fields else None


def listed_items(session: Session, rule_id: int, most: int = 1_000_000) -> dict[int, Item]:
    """The items that a rule has listed, by id, newest first."""
    rows = session.run(
        """SELECT t.id, title, url, delivery_date, identity FROM listings l JOIN title_and_url t ON t.id = l.item_id
           WHERE l.rule_id = :id ORDER BY t.id DESC LIMIT :most""",
        id=rule_id,
        most=most,
    )
    return {item_id: Item(title, url, as_date(day), identity) for item_id, title, url, day, identity in rows}


def store_backlog(session: Session, lists: Sequence[tuple[Finder, Sequence[Item]]], now: dt.datetime) -> list[Stored]:
    """Stores items from the past. They are no news, and correct no known item."""
    known = look_up_lists(session, [(finder.rule_id, items) for finder, items in lists])
    return store_items(session, [ItemList(*one, found) for one, found in zip(lists, known, strict=True)], now)


def store_items(session: Session, lists: Sequence[ItemList], now: dt.datetime) -> list[Stored]:
    """Inserts the items that are not known, and lists all of them under their rules."""
    outcome = [Stored() for _ in lists]
    # From the bottom of each list, so that the newest item, on top, gets the highest id.
    listed_rows = [
        _ListedRow(source, place, source.items[place], stored)
        for source, stored in zip(lists, outcome, strict=True)
        for place in reversed(range(len(source.items)))
        if place not in source.known or not source.known[place].listed
    ]
    unknown: dict[str, _ListedRow] = {}
    for listed_row in listed_rows:
        if listed_row.place not in listed_row.source.known:
            unknown.setdefault(listed_row.item.identity, listed_row)
    expired = expired_among(session, unknown)
    ids = _insert(session, [one for identity, one in unknown.items() if identity not in expired], now)
    listings: dict[tuple[int, int], None] = {}
    for source, place, item, stored in listed_rows:
        if item.identity in expired:
            continue
        item_id = source.known[place].id if place in source.known else ids[item.identity]
        rule_id = source.finder.rule_id
        if rule_id and (item_id, rule_id) not in listings:
            listings[item_id, rule_id] = None
            stored.newly_listed[place] = item_id
    add_listings(session, list(listings), now)
    _follow_summaries(session, lists)
    index_pending(session)
    return outcome


def _follow_summaries(session: Session, lists: Sequence[ItemList]) -> None:
    """An item's summary is that of the rule that found it. Another rule's only fills a gap."""
    rows = [
        (known.id, source.finder.rule_id, summary)
        for source in lists
        for place, known in source.known.items()
        if (summary := source.items[place].summary)
    ]
    if rows:
        session.run(
            f"""UPDATE title_and_url SET summary = b.text FROM {session.batch("id bigint, rule bigint, text text")} b
                WHERE title_and_url.id = b.id AND (summary IS NULL OR (found_by = b.rule AND summary <> b.text))""",
            batch=packed(rows),
        )


def _insert(session: Session, listed_rows: list[_ListedRow], now: dt.datetime) -> dict[str, int]:
    """Returns the ids by identity. An item that another process stored a moment ago is not counted as new."""
    if not listed_rows:
        return {}
    batch = session.batch(
        "found_by bigint, app_name text, info_area text, title text, url text, day date, identity text,"
        " backlog boolean, fields text, summary text"
    )
    utc_offset = now.astimezone(default_zone()).utcoffset() or dt.timedelta()
    session.run(
        f"""INSERT INTO title_and_url (found_by, app_name, info_area, title, url, delivery_date, identity, backlog,
                fields, summary, first_seen, utc_offset, indexed, unlisted)
            SELECT found_by, app_name, info_area, title, url, day, identity, backlog, fields, summary,
                :now, :offset, fields IS NULL AND summary IS NULL, found_by IS NULL
            FROM {batch} b WHERE true ON CONFLICT (identity) DO NOTHING""",
        batch=packed(map(_new_row, listed_rows)),
        now=stamp(now),
        offset=utc_offset // dt.timedelta(minutes=1),
    )
    rows = session.bulk(
        "b.n, t.id, t.found_by, t.place",
        f"FROM {session.batch('identity text')} b {session.join_item('t.identity = b.identity')}",
        batch=packed([listed_row.item.identity] for listed_row in listed_rows),
    )
    # `index_pending` sees to those that have extra fields or a summary.
    inserted = ((item_id, place, listed_rows[index].item) for index, item_id, _, place in rows)
    index_titles(
        session,
        [(item_id, place, item.title) for item_id, place, item in inserted if not (item.fields or item.summary)],
    )
    ids = {}
    for index, item_id, found_by, _ in rows:
        source, place, item, stored = listed_rows[index]
        ids[item.identity] = item_id
        if found_by == source.finder.rule_id:
            stored.new[place] = item_id
    return ids


def _new_row(listed_row: _ListedRow) -> tuple[object, ...]:
    finder, item = listed_row.source.finder, listed_row.item
    app_name, info_area = item.names or (finder.app_name, finder.info_area)
    is_backlog = listed_row.place not in listed_row.source.news
    names = finder.rule_id, app_name, info_area or None
    return *names, item.title, item.url, item.date, item.identity, is_backlog, fields_text(item.fields), item.summary


def add_listings(session: Session, pairs: list[tuple[int, int]], now: dt.datetime) -> None:
    """Pairs of an item's and a rule's id. Where `place` is left NULL, a trigger fills it and settles `unlisted`."""
    if pairs:
        session.run(
            f"""INSERT INTO listings (item_id, rule_id, first_seen, place)
                SELECT item_id, rule_id, :now, CASE WHEN (SELECT id FROM rules WHERE id = b.rule_id) IS NOT NULL
                    THEN (SELECT place FROM title_and_url WHERE id = b.item_id AND NOT unlisted) END
                FROM {session.batch("item_id bigint, rule_id bigint")} b WHERE true ON CONFLICT DO NOTHING""",
            batch=packed(pairs),
            now=stamp(now),
        )


def adopt_inserted_items(session: Session) -> None:
    """Give an identity to the rows that a user inserted, so that a rule that lists one doesn't store it again."""
    rows = session.run("SELECT id, url FROM title_and_url WHERE identity IS NULL ORDER BY id").all()
    identities = [url_identity(join("http://invalid/", str(url)) or str(url)) for _, url in rows]
    taken = {identities[index] for index in look_up(session, [(identity, None) for identity in identities])}
    adopted = []
    for (item_id, _), identity in zip(rows, identities, strict=True):
        adopted.append((item_id, f"repeat {item_id}" if identity in taken else identity))
        taken.add(identity)
    if adopted:
        session.run(
            f"""UPDATE title_and_url SET identity = b.identity
                FROM {session.batch("id bigint, identity text")} b WHERE title_and_url.id = b.id""",
            batch=packed(adopted),
        )


def has_inserted_items(session: Session) -> bool:
    return session.value("SELECT id FROM title_and_url WHERE identity IS NULL ORDER BY identity LIMIT 1") is not None


def items_by_section(session: Session) -> list[tuple[Any, ...]]:
    columns = "app_name, info_area, delivery_date, title, url"
    return [tuple(row) for row in session.run(f"SELECT {columns} FROM section_items ORDER BY rule_id, item_id DESC")]
