"""An edit to a rule makes no duplicates: its rows are first tied to the items that it read before."""

import datetime as dt

from rulecrawler.core.item import Item
from rulecrawler.core.text import completes
from rulecrawler.store.database import Session, as_date, packed
from rulecrawler.store.items import add_listings, look_up
from rulecrawler.tracking.matching import match_rows
from rulecrawler.tracking.result import Result


def listed_items(session: Session, rule_id: int, most: int = 1_000_000) -> dict[int, Item]:
    """The items that a rule has listed, by id, newest first."""
    rows = session.run(
        """SELECT t.id, title, url, delivery_date, identity FROM listings l JOIN title_and_url t ON t.id = l.item_id
           WHERE l.rule_id = :id ORDER BY t.id DESC LIMIT :most""",
        id=rule_id,
        most=most,
    )
    return {item_id: Item(title, url, as_date(day), identity) for item_id, title, url, day, identity in rows}


def recognised(session: Session, result: Result) -> tuple[dict[int, int], dict[int, int], dict[int, Item]]:
    """By place in the result: the items that identity finds, and the rule's own that match. Then its own items."""
    found = look_up(session, [(item.identity, None) for item in result.items])
    known = {place: item.id for place, item in found.items()}
    own = listed_items(session, result.rule.id) if result.edited else {}
    return known, match_rows(result.rule, result.items, own, known, result.page_url) if own else {}, own


def tie_to_earlier_items(session: Session, result: Result, now: dt.datetime) -> None:
    rule_id = result.rule.id
    known, matched, own = recognised(session, result)
    aliases, corrections, superseded = [], [], []
    for place, item_id in matched.items():
        item, old = result.items[place], own[item_id]
        if known.get(place, item_id) != item_id:  # another rule has the mended item already
            superseded.append((item_id, known[place]))
            continue
        if place not in known:
            aliases.append((item.identity, item_id))
        title = old.title if completes(item.title, old.title) else item.title
        if (title, item.url, item.date or old.date) != old[:3]:
            corrections.append((item_id, title, item.url, item.date or old.date))
    session.run(
        f"""INSERT INTO item_aliases (identity, item_id)
            SELECT identity, item_id FROM {session.batch("identity text, item_id bigint")} b WHERE true
            ON CONFLICT DO NOTHING""",
        batch=packed(aliases),
    )
    session.run(
        f"""UPDATE title_and_url SET title = b.title, url = b.url, delivery_date = b.day
            FROM {session.batch("id bigint, title text, url text, day date")} b
            WHERE title_and_url.id = b.id AND found_by = :rule""",
        batch=packed(corrections),
        rule=rule_id,
    )
    add_listings(session, [(new, rule_id) for _, new in superseded], now)
    for old_id, _ in superseded:
        session.run("DELETE FROM listings WHERE item_id = :id AND rule_id = :rule", id=old_id, rule=rule_id)
        session.run(
            """DELETE FROM title_and_url
               WHERE id = :id AND found_by = :rule AND NOT EXISTS (SELECT 1 FROM listings WHERE item_id = :id)""",
            id=old_id,
            rule=rule_id,
        )
