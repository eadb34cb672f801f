"""Keeps a feed to a size that the server can hold in memory, however long its items are."""

from collections.abc import Iterable

from rulecrawler.core.text.display import shortened
from rulecrawler.store.db.connection import Session
from rulecrawler.store.queries.entries import Entry
from rulecrawler.store.queries.feeds import article_openings

# All in characters.
_LONGEST_TITLE, _LONGEST_TEXT, _OPENING = 1000, 100_000, 300
_ROOM_FOR_ENTRIES = 8_000_000  # their titles, links, fields and the names of their files
_ROOM_FOR_TEXTS = 3_000_000
_TEXTS_AT_A_TIME = 50


def that_fit(entries: Iterable[Entry]) -> list[Entry]:
    """The first entries, for as long as there is room."""
    kept, room = [], _ROOM_FOR_ENTRIES
    for entry in entries:
        if len(entry.title) > _LONGEST_TITLE:
            entry = entry._replace(title=shortened(entry.title, _LONGEST_TITLE))
        kept.append(entry)
        room -= _size(entry)
        if room < 0:
            break
    return kept


def with_texts(session: Session, entries: list[Entry]) -> list[Entry]:
    """Once the texts have used up their room, the entries that follow get only an opening."""
    waiting = [entry.id for entry in entries if entry.has_article]
    texts, room = {}, _ROOM_FOR_TEXTS
    for first in range(0, len(waiting), _TEXTS_AT_A_TIME):
        ids = waiting[first : first + _TEXTS_AT_A_TIME]
        read = article_openings(session, ids, (_LONGEST_TEXT if room > 0 else _OPENING) + 1)
        for item_id in filter(read.__contains__, ids):
            texts[item_id] = shortened(read[item_id], _LONGEST_TEXT if room > 0 else _OPENING)
            room -= len(texts[item_id])
    return [entry._replace(text=texts[entry.id]) if entry.id in texts else entry for entry in entries]


def _size(entry: Entry) -> int:
    fields = sum(len(name) + len(value or "") for name, value in entry.fields.items())
    files = sum(len(file.name) + len(file.url) for file in entry.attachments)
    return len(entry.title) + len(entry.url) + fields + files
