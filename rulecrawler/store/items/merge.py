"""Makes one item of several."""

from collections.abc import Sequence

from rulecrawler.store.db.connection import Session, as_date, as_time
from rulecrawler.store.search.index import index_pending
from rulecrawler.tracking.items.duplicates import Arrival

# What a copy hands on, with the test of whether the kept item has its like already.
_INHERITED = {
    "listings": "kept.rule_id = listings.rule_id",
    "articles": "TRUE",
    "attachments": "kept.url = attachments.url",
    "item_changes": "FALSE",
    "item_aliases": "FALSE",
}


def rules_with_repeated_titles(session: Session) -> list[int]:
    rows = session.run(
        """SELECT DISTINCT rule_id FROM (
               SELECT l.rule_id FROM listings l JOIN title_and_url t ON t.id = l.item_id
               GROUP BY l.rule_id, t.title, t.delivery_date HAVING count(*) > 1) namesakes
           ORDER BY rule_id"""
    )
    return list(rows.scalars())


def arrivals_of(session: Session, rule_id: int) -> list[Arrival]:
    rows = session.run(
        """SELECT t.id, t.title, t.url, t.delivery_date, l.first_seen, COALESCE(t.identity, '')
           FROM listings l JOIN title_and_url t ON t.id = l.item_id
           WHERE l.rule_id = :rule ORDER BY l.first_seen, t.id""",
        rule=rule_id,
    )
    return [
        Arrival(id_, str(title), str(url), as_date(day), as_time(at), key) for id_, title, url, day, at, key in rows
    ]


def merge(session: Session, groups: Sequence[Sequence[Arrival]]) -> None:
    """The oldest copy stays, with its id, so feed readers see nothing new. It gets the newest link."""
    for kept, *copies in groups:
        for copy in copies:
            _absorb(session, kept.id, copy.id)
        session.run("UPDATE title_and_url SET url = :url WHERE id = :id", url=copies[-1].url, id=kept.id)
    index_pending(session)


def _absorb(session: Session, kept: int, copy: int) -> None:
    ids = {"kept": kept, "copy": copy}
    session.run(
        """DELETE FROM articles WHERE item_id = :kept AND status <> 'ok'
           AND EXISTS (SELECT 1 FROM articles WHERE item_id = :copy)""",
        **ids,
    )
    for table, is_alike in _INHERITED.items():
        session.run(
            f"""UPDATE {table} SET item_id = :kept WHERE item_id = :copy
                AND NOT EXISTS (SELECT 1 FROM {table} kept WHERE kept.item_id = :kept AND {is_alike})""",
            **ids,
        )
    session.run(
        """INSERT INTO item_aliases (identity, item_id)
           SELECT identity, :kept FROM title_and_url WHERE id = :copy AND identity IS NOT NULL
           ON CONFLICT DO NOTHING""",
        **ids,
    )
    session.run("DELETE FROM title_and_url WHERE id = :copy", copy=copy)
