"""Items as the website, the feeds, `search` and `export` show them. All of it works under the read-only role."""

import datetime as dt
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

from rulecrawler.core.safe import printable
from rulecrawler.search.query import Query
from rulecrawler.store.browsing import TOP, Key, Scope, arrivals, walk
from rulecrawler.store.database import Database, Session, as_date, as_time, packed
from rulecrawler.store.indexing import ARTICLE_TEXT
from rulecrawler.store.migrate import checked_version
from rulecrawler.store.searching import Search, find
from rulecrawler.store.sections import Section

FEED_TOP, FEED_HOURS, FEED_NEWS, FEED_BACKLOG = 50, 6, 10_000, 500
_LOGIN = re.compile(r"^([^/?#]*//)[^/?#]*@")
_BITS_BELOW_DAY = 41  # see the migration that adds `title_and_url.place`
_EPOCH = dt.datetime.fromtimestamp(0, dt.UTC)


class AttachedFile(NamedTuple):
    url: str
    name: str  # its address, if it has none
    status: str


class Entry(NamedTuple):
    id: int
    rank: int  # what `before` takes to go on after this entry
    title: str
    url: str
    date: dt.date | None
    first_seen: dt.datetime
    sections: list[Section]  # at least one; those of the scope come first
    text: str | None
    fields: Mapping[str, str | None] = {}  # in the rule's order; dates as 2027-01-15
    attachments: Sequence[AttachedFile] = ()
    changed_at: dt.datetime | None = None  # when the site last changed it
    amended: bool = False  # a change of it is on record
    withdrawn_at: dt.datetime | None = None

    @property
    def day(self) -> dt.date | None:
        """The day that the entry is sorted under."""
        place = self.rank % 2**63  # a search ranks matches in texts lower by that much
        ordinal = place >> _BITS_BELOW_DAY
        return dt.date.fromordinal(ordinal) if 0 < ordinal <= dt.date.max.toordinal() else None

    @property
    def link(self) -> str | None:
        """A user's INSERT may hold anything in `url`."""
        return self.url if self.url.lower().startswith(("http://", "https://")) else None


@contextmanager
def snapshot(database: Database, seconds: int = 0) -> Iterator[Session]:
    """A session that sees one state of the database. On Postgres `seconds` limits each statement."""
    with database.reading() as session:
        if session.is_postgres:
            session.run(
                "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;"
                f" SET LOCAL statement_timeout = '{seconds}s'; SET LOCAL max_parallel_workers_per_gather = 0"
            )
        checked_version(session, may_be_old=False)
        yield session


def entries(
    session: Session,
    scope: Scope,
    query: Query | None = None,
    before: int = TOP,
    chunk: int = 500,
    with_text: bool = True,
    since: dt.date | None = None,
    until: dt.date | None = None,
) -> Iterator[Entry]:
    """Newest first, or as a search ranks them. They are read `chunk` at a time, as they are needed."""
    found = find(session, scope, query, before) if query else walk(session, scope, before)
    day = "COALESCE(date(delivery_date), date(first_seen))"
    condition = " AND ".join([f"{day} >= '{since}'"] * bool(since) + [f"{day} <= '{until}'"] * bool(until))
    return _loaded(session, scope, found, chunk, with_text, condition or "TRUE")


def entries_by_id(session: Session, ids: Iterable[int], with_text: bool = True, chunk: int = 100) -> Iterator[Entry]:
    """In the order of `ids`, without those that are hidden or deleted. Any session will do."""
    return _loaded(session, Scope(), (Key(0, item_id) for item_id in ids), chunk, with_text)


def feed_entries(session: Session, scope: Scope, query: Query | None, now: dt.datetime) -> list[Entry]:
    """The top of the list, and whatever else has arrived in the last hours. The last to arrive come first."""
    since = now - dt.timedelta(hours=FEED_HOURS)
    recent = arrivals(session, scope, since, False, FEED_NEWS) + arrivals(session, scope, since, True, FEED_BACKLOG)
    tops = [walk(session, scope)]
    if query:
        searches = [Search(session, scope, query, in_text) for in_text in (False, True)]
        tops, recent = [s.matches() for s in searches], [key for s in searches for key in s.among(recent)]
    found = {e.id: e for top in tops for e in islice(_loaded(session, scope, top, FEED_TOP), FEED_TOP)}
    found |= {e.id: e for e in _loaded(session, scope, (key for key in recent if key.id not in found), 500)}
    return sorted(found.values(), key=lambda entry: (entry.first_seen, entry.rank), reverse=True)


def site_uuid(session: Session) -> str:
    return session.value("SELECT uuid FROM site")


def _loaded(
    session: Session, scope: Scope, found: Iterable[Key], chunk: int, with_text: bool = True, condition: str = "TRUE"
) -> Iterator[Entry]:
    found = iter(found)
    chosen = f"IN (SELECT id FROM {session.batch('id bigint')} b)"
    if session.is_postgres:  # an array is always looked up by index, however the planner guesses its length
        chosen = f"= ANY (ARRAY(SELECT id FROM {session.batch('id bigint')} b))"
    as_text = ", ".join(f"CAST({c} AS text)" for c in "title url delivery_date first_seen app_name info_area".split())
    select = f"""SELECT id, {as_text}, unlisted, {ARTICLE_TEXT if with_text else "NULL"},
        CAST(fields AS text), attachments, CAST(changed_at AS text), amended, CAST(withdrawn_at AS text)
        FROM shown_items t
        WHERE id {chosen} AND {condition}"""
    while wanted := list(islice(found, chunk)):
        rows = {row[0]: row for row in session.run(select, batch=packed([key.id] for key in wanted)).all()}
        listed = _sections(session, chosen, rows)
        for rank, item_id in wanted:
            if row := rows.get(item_id):
                _, title, url, date, seen, app, area, unlisted, text, fields, files, changed, amended, withdrawn = row
                sections = listed[item_id] + [Section(app, area)] * (unlisted or not listed[item_id])
                yield Entry(
                    item_id,
                    rank,
                    printable(title),
                    _address(url),
                    as_date(date),
                    _time(seen),
                    sorted(dict.fromkeys(sections), key=lambda section: not scope.covers(section)),
                    printable(text) if text else None,
                    _fields(fields),
                    [
                        AttachedFile(_address(url), printable(name or _address(url)), status)
                        for _, url, name, status in sorted(json.loads(files or "[]"))
                    ],
                    _time(changed) if changed else None,
                    bool(amended),
                    _time(withdrawn) if withdrawn else None,
                )


def _sections(session: Session, chosen: str, ids: Iterable[int]) -> defaultdict[int, list[Section]]:
    rows = session.run(
        f"""SELECT l.item_id, r.app_name, r.info_area FROM listings l CROSS JOIN rule_names r
            WHERE l.item_id {chosen} AND r.id = l.rule_id ORDER BY l.first_seen, l.rule_id""",
        batch=packed([item_id] for item_id in ids),
    )
    sections = defaultdict(list)
    for item_id, app, area in rows.all():
        sections[item_id].append(Section(str(app), str(area)))
    return sections


def _time(text: str) -> dt.datetime:
    """SQLite lets a user store anything."""
    try:
        return as_time(text) or _EPOCH
    except (ValueError, OverflowError):
        return _EPOCH


def _address(url: str) -> str:
    return _LOGIN.sub(r"\1", printable(url).strip())


def _fields(stored: str | None) -> dict[str, str | None]:
    try:
        values: Any = json.loads(stored or "{}")
        return {printable(name): None if value is None else printable(str(value)) for name, value in values.items()}
    except (ValueError, AttributeError, RecursionError):
        return {}
