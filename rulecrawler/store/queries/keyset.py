"""Walks through the items of a site, a section or all, in the website's order, at a cost that ignores their number.

A walk yields keys, which may still be of hidden items; entries.py turns them into what is shown.
"""

import datetime as dt
import heapq
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from rulecrawler.store.db.connection import Session, stamp
from rulecrawler.store.queries.scope import Scope
from rulecrawler.store.queries.sections import own_sections

TOP = 2**63 - 1  # above every place
FIRST_CHUNK, _LARGEST_CHUNK, _GROWTH = 64, 50_000, 8


class Key(NamedTuple):
    place: int  # see the migration of the website's order; a search lowers it for the lesser kinds of match
    id: int


class Start(NamedTuple):
    """A walk begins just beyond this place. It goes down the list, to older items, unless it goes upwards."""

    place: int = TOP
    upwards: bool = False

    def at(self, place: int) -> "Start":
        return Start(place, self.upwards)

    def beyond(self, column: str) -> str:
        """SQL, which takes the place as `:start`."""
        return f"{column} {'>' if self.upwards else '<'} :start"

    @property
    def order(self) -> str:
        return "ASC" if self.upwards else "DESC"


FROM_THE_TOP = Start()


def walk(session: Session, scope: Scope, start: Start = FROM_THE_TOP, chunk: int = FIRST_CHUNK) -> Iterator[Key]:
    start = start.at(max(start.place, -1))
    next_ones = f"{start.beyond('place')} ORDER BY place {start.order} LIMIT :limit"
    items = "SELECT place, id FROM shown_items t WHERE"
    if scope.is_all:
        return keys(session, f"{items} {next_ones}", start, chunk)
    listings = "SELECT place, item_id FROM listings WHERE"
    if session.is_postgres:  # no more than `limit` from each rule; SQLite finds this plan by itself
        listed = f"""SELECT l.* FROM ({scope.rules}) r, LATERAL ({listings} rule_id = r.id AND {next_ones}) l
            ORDER BY 1 {start.order} LIMIT :limit"""
    else:
        listed = f"{listings} rule_id IN ({scope.rules}) AND {next_ones}"
    walks = [keys(session, listed, start, chunk, **scope.values)]
    own = f"{items} unlisted AND app_name = :app AND info_area = :area AND {next_ones}"
    for section in [] if scope.is_of_rules else filter(scope.covers, own_sections(session, scope.app)):
        walks.append(keys(session, own, start, chunk, **section._asdict()))
    return merged(walks, start)


def keys(session: Session, statement: str, start: Start, chunk: int, /, **values: Any) -> Iterator[Key]:
    """All that a statement with `:start` and `:limit` finds, asked for in growing chunks as they are needed."""
    place = start.place
    while True:
        rows = session.run(statement, start=place, limit=chunk, **values).all()
        yield from map(Key._make, rows)
        if len(rows) < chunk:
            return
        place, chunk = rows[-1][0], min(_GROWTH * chunk, _LARGEST_CHUNK)


def merged(walks: Iterable[Iterable[Key]], start: Start) -> Iterator[Key]:
    return (key for key, _ in groupby(heapq.merge(*walks, reverse=not start.upwards)))


def among(session: Session, column: str) -> str:
    """SQL: the column is one of the numbers that `number_list` puts in `:numbers`. It is looked up by index."""
    if session.is_postgres:  # the planner can't tell the length of this array, and takes it to be short
        return f"{column} = ANY (ARRAY(SELECT unnest(CAST(:numbers AS bigint[]))))"
    return f"{column} IN (SELECT value FROM json_each(:numbers))"


def number_list(session: Session, numbers: Iterable[int]) -> str:
    joined = ",".join(map(str, numbers))
    return f"{{{joined}}}" if session.is_postgres else f"[{joined}]"


def arrivals(session: Session, scope: Scope, since: dt.datetime, backlog: bool, most: int) -> list[Key]:
    """The last items to arrive since then, whatever their dates: either news, or what first runs and imports gave."""
    source = f"""SELECT t.first_seen, t.place, t.id FROM shown_items t
        WHERE t.backlog = :backlog AND t.first_seen >= :since AND {"TRUE" if scope.is_all else scope.owns_item}"""
    if not scope.is_all:
        source += f""" UNION ALL SELECT l.first_seen, l.place, l.item_id FROM listings l
            WHERE l.rule_id IN ({scope.rules}) AND l.first_seen >= :since
                AND (SELECT t.backlog = :backlog FROM shown_items t WHERE t.id = l.item_id)"""
    rows = session.run(
        f"SELECT place, id FROM ({source} ORDER BY 1 DESC, 3 DESC LIMIT :most) a",
        since=stamp(since),
        backlog=backlog,
        most=most,
        **scope.values,
    )
    return list(dict.fromkeys(map(Key._make, rows)))
