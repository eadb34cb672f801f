"""Writes the search index. An item that is not `indexed` is still found, only more slowly: see query.py."""

from collections.abc import Iterable, Iterator, Sequence

from rulecrawler.core.environment import default_zone
from rulecrawler.rules.field_types import comparable
from rulecrawler.search.syntax import field_key
from rulecrawler.search.words import indexed_terms, key_of_field, terms
from rulecrawler.store.db.connection import Session, packed
from rulecrawler.store.queries.item_parts import Searchable, searchables
from rulecrawler.store.queries.keyset import among, number_list

VALUE_COLUMNS = "item_id bigint, name text, kind text, amount float, words text, place bigint"
_CHUNK = 500  # items
_CHARACTERS_AT_A_TIME = 2_000_000
_WordRow = tuple[int, int, str, str | None]  # of `search_words`
_FULL_TEXT = {"search_titles": ("title", "TRUE"), "search_texts": ("title || text", "text IS NOT NULL")}


def index_pending(session: Session) -> int:
    """Index the items that are new or have changed, and say how many that was.

    Items that another transaction holds are left for later, so this never waits.
    """
    count, start = 0, -(2**63)
    lock = "FOR NO KEY UPDATE SKIP LOCKED" if session.is_postgres else ""
    waiting = f"""SELECT id, place FROM title_and_url WHERE NOT indexed AND place >= :start
        ORDER BY place LIMIT {_CHUNK} {lock}"""
    while rows := session.run(waiting, start=start).all():
        ids = [row.id for row in rows]
        numbers = number_list(session, ids)
        for table in ("search_words", "search_values"):
            session.run(f"DELETE FROM {table} WHERE {among(session, 'item_id')}", numbers=numbers)
        # They are read once the locks are held, so that no change can slip in between.
        for portion in _portions(searchables(session, ids)):
            index_whole(session, portion)
        session.run(f"UPDATE title_and_url SET indexed = TRUE WHERE {among(session, 'id')}", numbers=numbers)
        count, start = count + len(rows), max(row.place for row in rows)
    _drop_stale(session)
    return count


def index_whole(session: Session, items: Sequence[Searchable]) -> None:
    """Their words, and the values of their fields."""
    _add_words(session, [_word_row(item) for item in items])
    columns = ", ".join(column.split()[0] for column in VALUE_COLUMNS.split(","))
    session.run(
        f"""INSERT INTO search_values ({columns})
            SELECT {columns} FROM {session.batch(VALUE_COLUMNS)} b WHERE true ON CONFLICT DO NOTHING""",
        batch=packed(value_rows(items)),
    )


def _word_row(item: Searchable) -> _WordRow:
    """The title's terms get a key for each field, so that one look-up finds the items with a word and a field."""
    keys = "".join(f"{key_of_field(field_key(name))} " for name, value in item.fields.items() if value)
    return item.id, item.place, indexed_terms(item.title) + keys, "".join(map(indexed_terms, item.all_texts)) or None


def value_rows(items: Iterable[Searchable]) -> Iterator[tuple[object, ...]]:
    """The rows of `search_values`."""
    zone = default_zone()
    for item in items:
        for name, value in item.fields.items():
            if value:
                kind, amount, words = comparable(value, zone)
                yield item.id, field_key(name), kind, amount, terms(words), item.place


def _portions(items: Iterable[Searchable]) -> Iterator[list[Searchable]]:
    portion: list[Searchable] = []
    characters = 0
    for item in items:
        portion.append(item)
        characters += sum(map(len, item.all_texts))
        if characters > _CHARACTERS_AT_A_TIME:
            yield portion
            portion, characters = [], 0
    if portion:
        yield portion


def index_titles(session: Session, items: Iterable[tuple[int, int, str]]) -> None:
    """Each is the id, place and title of an item that has nothing else to search."""
    _add_words(session, [(item_id, place, indexed_terms(title), None) for item_id, place, title in items])


def _add_words(session: Session, rows: Sequence[_WordRow]) -> None:
    """An item that is in the index already stays as it is."""
    _drop_stale(session)
    session.run(
        f"""INSERT INTO search_words (item_id, place, title, text)
            SELECT id, place, title, text FROM {session.batch("id bigint, place bigint, title text, text text")} b
            WHERE true ON CONFLICT DO NOTHING""",
        batch=packed(rows),
    )
    if not session.is_postgres:
        numbers = number_list(session, (row[0] for row in rows))
        for table, (words, condition) in _FULL_TEXT.items():
            session.run(
                f"""INSERT INTO {table} (rowid, words) SELECT place, {words} FROM search_words
                    WHERE {among(session, "item_id")} AND {condition} ORDER BY place""",
                numbers=numbers,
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
