"""Walks through the items of a site, a section or all, in the website's order, at a cost that ignores their number.

A walk yields keys, which may still be of hidden items; entries.py turns them into what is shown.
"""

import datetime as dt
import heapq
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from rulecrawler.store.database import Session, stamp
from rulecrawler.store.sections import Section, own_sections

TOP = 2**63 - 1  # above every place
_FIRST_CHUNK, _LARGEST_CHUNK = 64, 50_000


class Key(NamedTuple):
    place: int  # see the migration that adds `title_and_url.place`
    id: int


class Scope(NamedTuple):
    """Either name may be "", for any."""

    app: str = ""
    area: str = ""

    @property
    def is_all(self) -> bool:
        return not self.app and not self.area

    def covers(self, section: Section) -> bool:
        return self.app in ("", section.app) and self.area in ("", section.area)

    def names(self, table: str) -> str:
        """SQL, which takes `:app` and `:area`."""
        tests = [f"{table}.app_name = :app"] * bool(self.app) + [f"{table}.info_area = :area"] * bool(self.area)
        return " AND ".join(tests) or "TRUE"

    @property
    def rules(self) -> str:
        return f"SELECT r.id FROM rule_names r WHERE {self.names('r')}"

    @property
    def holds_item(self) -> str:
        """SQL about the row `t` of `shown_items`."""
        if self.is_all:
            return "TRUE"
        return f"""((t.unlisted AND {self.names("t")})
            OR EXISTS (SELECT 1 FROM listings l WHERE l.item_id = t.id AND l.rule_id + 0 IN ({self.rules})))"""


def walk(session: Session, scope: Scope, before: int = TOP) -> Iterator[Key]:
    items = "SELECT place, id FROM shown_items t WHERE {} AND place < :before ORDER BY place DESC LIMIT :limit"
    if scope.is_all:
        return keys(session, items.format("TRUE"), before)
    listed = "SELECT place, item_id FROM listings WHERE rule_id {} AND place < :before ORDER BY place DESC LIMIT :limit"
    if session.is_postgres:  # SQLite finds this plan by itself: no more than `limit` from each rule
        listed = (
            f"SELECT l.* FROM ({scope.rules}) r, LATERAL ({listed.format('= r.id')}) l ORDER BY 1 DESC LIMIT :limit"
        )
    own = items.format("unlisted AND app_name = :app AND info_area = :area")
    return merged(
        keys(session, listed.format(f"IN ({scope.rules})"), before, **scope._asdict()),
        *(keys(session, own, before, **s._asdict()) for s in own_sections(session, scope.app) if scope.covers(s)),
    )


def keys(session: Session, statement: str, before: int, /, **values: Any) -> Iterator[Key]:
    """All that a statement with `:before` and `:limit` finds, asked for in growing chunks as they are needed."""
    limit = _FIRST_CHUNK
    while True:
        rows = session.run(statement, before=before, limit=limit, **values).all()
        yield from map(Key._make, rows)
        if len(rows) < limit:
            return
        before, limit = rows[-1][0], min(8 * limit, _LARGEST_CHUNK)


def merged(*walks: Iterable[Key]) -> Iterator[Key]:
    return (key for key, _ in groupby(heapq.merge(*walks, reverse=True)))


def arrivals(session: Session, scope: Scope, since: dt.datetime, backlog: bool, most: int) -> list[Key]:
    """The last items to arrive since then, whatever their dates: either news, or what first runs and imports gave."""
    kind = "t.backlog = :backlog"
    source = f"""SELECT t.first_seen, t.place, t.id FROM shown_items t
        WHERE {kind} AND t.first_seen >= :since AND {"TRUE" if scope.is_all else "t.unlisted"} AND {scope.names("t")}"""
    if not scope.is_all:
        source += f""" UNION ALL SELECT l.first_seen, l.place, l.item_id FROM listings l
            WHERE l.rule_id IN ({scope.rules}) AND l.first_seen >= :since
                AND (SELECT {kind} FROM shown_items t WHERE t.id = l.item_id)"""
    rows = session.run(
        f"SELECT place, id FROM ({source} ORDER BY 1 DESC, 2 DESC LIMIT :most) a",
        since=stamp(since),
        backlog=backlog,
        most=most,
        **scope._asdict(),
    )
    return list(map(Key._make, rows))
