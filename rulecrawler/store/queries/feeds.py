"""Which items the feeds and the calendar hold."""

import datetime as dt
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from rulecrawler.core.text.display import printable
from rulecrawler.search.query import Match, Query
from rulecrawler.store.db.connection import Session, stamp
from rulecrawler.store.queries.entries import Entry, load
from rulecrawler.store.queries.item_parts import ARTICLE, ARTICLE_TEXT
from rulecrawler.store.queries.keyset import FROM_THE_TOP, Key, among, arrivals, keys, number_list, walk
from rulecrawler.store.queries.related import folded
from rulecrawler.store.queries.scope import Scope
from rulecrawler.store.search.query import Search, find, matching

FEED_TOP, FEED_HOURS = 50, 6
FEED_NEWS, FEED_BACKLOG, FEED_CHANGES = 10_000, 500, 500
_CHUNK = 500


def site_uuid(session: Session) -> str:
    return session.value("SELECT uuid FROM site")


def feed_entries(session: Session, scope: Scope, query: Query | None, now: dt.datetime) -> Iterator[Entry]:
    """The top of the list, and whatever else arrived or was amended in the last hours, without texts."""
    since = now - dt.timedelta(hours=FEED_HOURS)
    recent = arrivals(session, scope, since, backlog=False, most=FEED_NEWS)
    recent += arrivals(session, scope, since, backlog=True, most=FEED_BACKLOG)
    recent += _amended(session, scope, since)
    if query:
        search = Search(session, scope, query)
        tops = {kind: search.matches(kind) for kind in Match}
        matches = matching(session, query, (key.id for key in recent))
        recent = [key for key in recent if key.id in matches]
    else:
        tops = {Match.TITLE: walk(session, scope)}
    found: dict[int, Entry] = {}
    for kind, top in tops.items():
        if kind.is_near and len(found) >= FEED_TOP:  # finding them would mean passing over every exact match
            break
        found |= {entry.id: entry for entry in islice(load(session, scope, top, FEED_TOP, False), FEED_TOP)}
    others = dict.fromkeys(key for key in recent if key.id not in found)
    return folded(session, scope, query, chain(found.values(), load(session, scope, others, _CHUNK, False)), _CHUNK)


def _amended(session: Session, scope: Scope, since: dt.datetime) -> list[Key]:
    rows = session.run(
        f"""SELECT place, id FROM shown_items t WHERE changed_at >= :since AND has_history AND {scope.holds_item}
            ORDER BY changed_at DESC LIMIT {FEED_CHANGES}""",
        since=stamp(since),
        **scope.values,
    )
    return list(map(Key._make, rows))


def article_openings(session: Session, ids: Iterable[int], length: int) -> dict[int, tuple[str, str | None]]:
    """By id: the first `length` characters of an article's text, and its HTML unless that is far longer."""
    rows = session.run(
        f"""SELECT id, substr({ARTICLE_TEXT}, 1, :length),
                (SELECT CAST(a.html AS text) {ARTICLE} AND length(a.html) <= 3 * :length AND length(a.text) < :length)
            FROM shown_items t WHERE {among(session, "id")}""",
        numbers=number_list(session, ids),
        length=length,
    )
    return {item_id: (printable(text or ""), html and printable(html)) for item_id, text, html in rows if text or html}


def may_have_fields(session: Session, scope: Scope, query: Query | None) -> Iterator[Key]:
    """The items of a view, in its order. Where an index tells, those without fields are left out."""
    if query:
        return find(session, scope, query, chunk=_CHUNK)
    if not scope.is_all:
        return walk(session, scope, chunk=_CHUNK)
    statement = """SELECT place, id FROM shown_items WHERE fields IS NOT NULL AND place < :start
        ORDER BY place DESC LIMIT :limit"""
    return keys(session, statement, FROM_THE_TOP, _CHUNK)
