"""Writes the search index. An item that is not `indexed` is still found, only more slowly: see searching.py."""

from collections.abc import Iterable

from rulecrawler.search.words import terms
from rulecrawler.store.database import Session, packed

ARTICLE_TEXT = "(SELECT CAST(a.text AS text) FROM articles a WHERE a.item_id = t.id AND a.status = 'ok')"
_CHUNK = 500
_FULL_TEXT = {"search_titles": ("title", "TRUE"), "search_texts": ("title || text", "text IS NOT NULL")}


def index_pending(session: Session) -> int:
    """Index the titles and article texts that are new or have changed, and say how many items that was.

    Items that another transaction holds are left for later, so this never waits.
    """
    count = 0
    lock = "FOR NO KEY UPDATE SKIP LOCKED" if session.is_postgres else ""
    chosen = f"IN (SELECT id FROM {session.batch('id bigint')} b)"
    waiting = f"SELECT id FROM title_and_url WHERE NOT indexed AND place >= :start ORDER BY place LIMIT {_CHUNK} {lock}"
    start = -(2**63)
    while found := session.run(waiting, start=start).all():
        ids = packed(map(tuple, found))
        # Read once the locks are held, so that no change can slip in between.
        rows = session.run(
            f"SELECT id, place, CAST(title AS text), {ARTICLE_TEXT} FROM title_and_url t WHERE id {chosen}", batch=ids
        ).all()
        session.run(f"DELETE FROM search_words WHERE item_id {chosen}", batch=ids)
        add_to_index(session, rows)
        session.run(f"UPDATE title_and_url SET indexed = TRUE WHERE id {chosen}", batch=ids)
        count, start = count + len(rows), max(row.place for row in rows)
    _drop_stale(session)
    return count


def add_to_index(session: Session, items: Iterable[tuple[int, int, str, str | None]]) -> None:
    """Each is the id, place, title and article text of an item. One that is in the index already stays as it is."""
    batch = packed(
        (item_id, place, terms(title), terms(text) if text else None) for item_id, place, title, text in items
    )
    _drop_stale(session)
    session.run(
        f"""INSERT INTO search_words (item_id, place, title, text)
            SELECT id, place, title, text FROM {session.batch("id bigint, place bigint, title text, text text")} b
            WHERE true ON CONFLICT DO NOTHING""",
        batch=batch,
    )
    if not session.is_postgres:
        for table, (words, condition) in _FULL_TEXT.items():
            session.run(
                f"""INSERT INTO {table} (rowid, words) SELECT place, {words} FROM search_words
                    WHERE item_id IN (SELECT id FROM {session.batch("id bigint")} b) AND {condition} ORDER BY place""",
                batch=batch,
            )


def _drop_stale(session: Session) -> None:
    if session.is_postgres or not session.value("SELECT 1 FROM search_stale LIMIT 1"):
        return
    for table, (words, condition) in _FULL_TEXT.items():
        session.run(
            f"""INSERT INTO {table} ({table}, rowid, words)
                SELECT 'delete', place, {words} FROM search_stale WHERE {condition} ORDER BY place"""
        )
    session.run("DELETE FROM search_stale")
