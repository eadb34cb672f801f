"""Items and listings: each item is stored once, however many rules list it."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rulecrawler.core.environment import default_zone
from rulecrawler.core.identity import url_identity
from rulecrawler.core.item import Item
from rulecrawler.core.text import completes
from rulecrawler.core.urls import join
from rulecrawler.store.database import Session, packed, stamp
from rulecrawler.store.indexing import add_to_index, index_pending


class Finder(NamedTuple):
    """Who lists some items: a rule, or an import, which has no id."""

    rule_id: int | None
    app_name: str
    info_area: str | None


class Known(NamedTuple):
    id: int
    found_by: int | None
    title: str
    undated: bool
    listed: bool  # by the rule that was asked about


@dataclass
class Stored:
    """What became of one finder's items. Both hold places in its list of items, and the items' ids."""

    new: dict[int, int] = field(default_factory=dict)
    newly_listed: dict[int, int] = field(default_factory=dict)  # the new ones too


class _Sighting(NamedTuple):
    finder: Finder
    item: Item
    place: int
    stored: Stored


def look_up(session: Session, asked: Sequence[tuple[str, int | None]]) -> dict[int, Known]:
    """For pairs of an identity and a rule's id: the known items, by their places in `asked`."""
    if not asked:
        return {}
    rows = session.bulk(
        "b.n, t.id, t.found_by, t.title, t.delivery_date IS NULL,"
        " (SELECT count(*) FROM listings l WHERE l.item_id = t.id AND l.rule_id = b.rule_id) > 0",
        f"""FROM {session.batch("identity text, rule_id bigint")} b CROSS JOIN title_and_url t
            WHERE t.id = COALESCE((SELECT id FROM title_and_url WHERE identity = b.identity),
                                  (SELECT item_id FROM item_aliases WHERE identity = b.identity))""",
        batch=packed(asked),
    )
    return {row[0]: Known(*row[1:]) for row in rows}


def store_items(session: Session, lists: Sequence[tuple[Finder, Sequence[Item]]], now: dt.datetime) -> list[Stored]:
    outcome = [Stored() for _ in lists]
    # From the bottom of each list, so that the newest item, on top, gets the highest id.
    entries = [
        _Sighting(finder, items[place], place, stored)
        for (finder, items), stored in zip(lists, outcome, strict=True)
        for place in reversed(range(len(items)))
    ]
    known = look_up(session, [(e.item.identity, e.finder.rule_id) for e in entries])
    unknown: dict[str, _Sighting] = {}
    for index, entry in enumerate(entries):
        if index not in known:
            unknown.setdefault(entry.item.identity, entry)
    ids = _insert(session, list(unknown.values()), now)
    corrections, listings = [], {}
    for index, (finder, item, place, stored) in enumerate(entries):
        old = known.get(index)
        item_id = old.id if old else ids[item.identity]
        if old and finder.rule_id and old.found_by == finder.rule_id:
            retitled = item.title != old.title and not completes(item.title, old.title)
            if retitled or (old.undated and item.date):
                corrections.append((item_id, item.title if retitled else old.title, item.date))
        if finder.rule_id and not (old and old.listed) and (item_id, finder.rule_id) not in listings:
            stored.newly_listed[place] = listings[item_id, finder.rule_id] = item_id
    _correct(session, corrections)
    add_listings(session, list(listings), now)
    index_pending(session)
    return outcome


def _insert(session: Session, entries: list[_Sighting], now: dt.datetime) -> dict[str, int]:
    """The ids by identity. An item that another process stored a moment ago is not counted as new."""
    if not entries:
        return {}
    batch = session.batch(
        "found_by bigint, app_name text, info_area text, title text, url text, day date, identity text"
    )
    session.run(
        f"""INSERT INTO title_and_url (found_by, app_name, info_area, title, url, delivery_date, identity,
                first_seen, utc_offset, indexed, unlisted, backlog)
            SELECT found_by, app_name, info_area, title, url, day, identity, :now, :offset, TRUE, found_by IS NULL,
                (SELECT last_ok_at FROM rule_state WHERE rule_id = b.found_by) IS NULL
            FROM {batch} b WHERE true ON CONFLICT (identity) DO NOTHING""",
        batch=packed(e.finder + e.item for e in entries),
        now=stamp(now),
        offset=(now.astimezone(default_zone()).utcoffset() or dt.timedelta()) // dt.timedelta(minutes=1),
    )
    rows = session.bulk(
        "b.n, t.id, t.found_by, t.place",
        f"FROM {session.batch('identity text')} b CROSS JOIN title_and_url t WHERE t.identity = b.identity",
        batch=packed((e.item.identity,) for e in entries),
    )
    add_to_index(session, [(item_id, place, entries[index].item.title, None) for index, item_id, _, place in rows])
    ids = {}
    for index, item_id, found_by, _ in rows:
        finder, item, place, stored = entries[index]
        ids[item.identity] = item_id
        if found_by == finder.rule_id:
            stored.new[place] = item_id
    return ids


def _correct(session: Session, corrections: list[tuple[int, str, dt.date | None]]) -> None:
    if corrections:
        session.run(
            f"""UPDATE title_and_url SET title = b.title, delivery_date = COALESCE(delivery_date, b.day)
                FROM {session.batch("id bigint, title text, day date")} b WHERE title_and_url.id = b.id""",
            batch=packed(corrections),
        )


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
