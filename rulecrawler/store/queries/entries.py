"""Items as the website, feeds, `search`, `export` and the API show them."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import dropwhile, islice, takewhile
from typing import Any, NamedTuple

from rulecrawler.core.text.display import printable
from rulecrawler.rules.field_types import to_json
from rulecrawler.search.query import Match, Query
from rulecrawler.store.db.connection import Database, Session, as_date
from rulecrawler.store.db.migrate import checked_version
from rulecrawler.store.queries.item_parts import (
    ARTICLE,
    ARTICLE_HTML,
    ARTICLE_TEXT,
    AttachedFile,
    attached_files,
    public_address,
    read_fields,
    read_files,
    read_time,
    web_link,
)
from rulecrawler.store.queries.keyset import FROM_THE_TOP, TOP, Key, Start, among, number_list, walk
from rulecrawler.store.queries.scope import Scope
from rulecrawler.store.queries.sections import Section
from rulecrawler.store.search.query import STEP, find, kind_of_match
from rulecrawler.store.search.sorting import in_field_order

_BITS_BELOW_DAY = 41  # of a place: see the migration of the website's order
_AS_TEXT = "title url delivery_date first_seen app_name info_area fields changed_at withdrawn_at summary".split()
_COLUMNS = ", ".join(f"CAST({name} AS text) AS {name}" for name in _AS_TEXT)

Record = dict[str, Any]


class Entry(NamedTuple):
    id: int
    rank: int  # what `before` takes to go on after this entry
    title: str
    url: str
    date: dt.date | None
    first_seen: dt.datetime
    sections: list[Section]  # at least one; those of the scope come first
    text: str | None  # its article's, where texts were asked for
    fields: Mapping[str, str | None] = {}  # in the rule's order; dates as 2027-01-15
    attachments: Sequence[AttachedFile] = ()
    changed_at: dt.datetime | None = None  # when the site last changed it
    amended: bool = False  # a change of it is on record
    withdrawn_at: dt.datetime | None = None
    has_article: bool = False
    html: str | None = None  # its article's, with `text`
    summary: str | None = None  # HTML too. A user's SQL may have written either, so whoever shows one sanitizes it
    group_id: int | None = None
    is_repost: bool = False  # its group is one of copies
    reposts: Sequence["Entry"] = ()  # the other copies, where they are folded into this entry

    @property
    def day(self) -> dt.date | None:
        """The day that the entry is sorted under."""
        place = self.rank % STEP
        ordinal = place >> _BITS_BELOW_DAY
        return dt.date.fromordinal(ordinal) if 0 < ordinal <= dt.date.max.toordinal() else None

    @property
    def match(self) -> Match:
        """How the entry matches the query that it was found by."""
        return kind_of_match(self.rank)

    @property
    def link(self) -> str | None:
        return web_link(self.url)

    @property
    def updated(self) -> dt.datetime:
        return max(self.first_seen, self.changed_at or self.first_seen)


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
    sort: str = "",
) -> Iterator[Entry]:
    """Newest first, as a search ranks them, or by a field. They are read `chunk` at a time, as they are needed."""
    found = ordered_keys(session, scope, query, sort, Start(before))
    day = "COALESCE(date(delivery_date), date(first_seen))"
    limits = [f"{day} {sign} '{limit}'" for sign, limit in ((">=", since), ("<=", until)) if limit]
    return load(session, scope, found, chunk, with_text, " AND ".join(limits) or "TRUE")


def ordered_keys(
    session: Session, scope: Scope, query: Query | None, sort: str = "", start: Start = FROM_THE_TOP
) -> Iterator[Key]:
    if not sort:
        return find(session, scope, query, start) if query else walk(session, scope, start)
    keys = in_field_order(session, scope, query, sort)
    if start.upwards:
        return reversed(list(takewhile(lambda key: key.place > start.place, keys)))
    return dropwhile(lambda key: key.place >= start.place, keys)


def entries_by_id(session: Session, ids: Iterable[int], with_text: bool = True, chunk: int = 100) -> Iterator[Entry]:
    """In the order of `ids`, without those that are hidden or deleted. Any session will do."""
    return load(session, Scope(), (Key(0, item_id) for item_id in ids), chunk, with_text)


def load(
    session: Session, scope: Scope, found: Iterable[Key], chunk: int, with_text: bool, condition: str = "TRUE"
) -> Iterator[Entry]:
    """The entries of these keys. `with_text` reads the texts of their articles and attachments too."""
    select = f"""SELECT id, {_COLUMNS}, unlisted, amended, attachments, (SELECT 1 {ARTICLE}) AS has_article,
            {ARTICLE_TEXT if with_text else "NULL"} AS text, {ARTICLE_HTML if with_text else "NULL"} AS html,
            group_id, is_repost
        FROM shown_items t WHERE {among(session, "id")} AND {condition}"""
    found = iter(found)
    while wanted := list(islice(found, chunk)):
        numbers = number_list(session, (key.id for key in wanted))
        rows = {row["id"]: row for row in session.dicts(select, numbers=numbers)}
        listed = _sections(session, numbers)
        for key in wanted:
            if row := rows.get(key.id):
                entry = _entry(key, row, listed[key.id], scope)
                if with_text and entry.attachments:
                    entry = entry._replace(attachments=attached_files(session, key.id))
                yield entry


def _entry(key: Key, row: dict[str, Any], listed: list[Section], scope: Scope) -> Entry:
    sections = listed
    if row["unlisted"] or not listed:
        sections = [*listed, Section(row["app_name"], row["info_area"])]
    if len(sections) > 1:
        sections = sorted(dict.fromkeys(sections), key=lambda section: not scope.covers(section))
    return Entry(
        id=key.id,
        rank=key.place,
        title=printable(row["title"]),
        url=public_address(row["url"]),
        date=as_date(row["delivery_date"]),
        first_seen=read_time(row["first_seen"]),
        sections=sections,
        text=printable(row["text"]) if row["text"] else None,
        fields=read_fields(row["fields"]),
        attachments=read_files(row["attachments"]),
        changed_at=read_time(row["changed_at"]) if row["changed_at"] else None,
        amended=bool(row["amended"]),
        withdrawn_at=read_time(row["withdrawn_at"]) if row["withdrawn_at"] else None,
        has_article=bool(row["has_article"]),
        html=printable(row["html"]) if row["html"] else None,
        summary=printable(row["summary"]) if row["summary"] else None,
        group_id=row["group_id"],
        is_repost=bool(row["group_id"] and row["is_repost"]),
    )


def _sections(session: Session, numbers: str) -> defaultdict[int, list[Section]]:
    rows = session.run(
        f"""SELECT l.item_id, r.app_name, r.info_area FROM listings l CROSS JOIN rule_names r
            WHERE {among(session, "l.item_id")} AND r.id = l.rule_id ORDER BY l.first_seen, l.rule_id""",
        numbers=numbers,
    )
    sections = defaultdict(list)
    for item_id, app, area in rows.all():
        sections[item_id].append(Section(str(app), str(area)))
    return sections


def record(entry: "Entry") -> Record:
    """Its keys and their order are a promise: add new ones at the end."""
    app_name, info_area = map(printable, entry.sections[0])
    return {
        "id": entry.id,
        "app_name": app_name,
        "info_area": info_area or None,
        "title": entry.title,
        "url": entry.url,
        "delivery_date": entry.date and entry.date.isoformat(),
        "first_seen": entry.first_seen.isoformat(timespec="seconds"),
        "text": entry.text,
        "fields": to_json(entry.fields),
        "attachments": [{"url": file.url, "name": file.name, "status": file.status} for file in entry.attachments],
        "html": entry.html,
        "summary": entry.summary,
    }
