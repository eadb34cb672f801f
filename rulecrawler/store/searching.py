"""Search. Matches in titles come first, then those that need the article's text; each in the website's order.

The index only narrows the candidates. What matches is decided by the same terms on both databases, and items that
the index doesn't have yet are read and matched here, which needs no right to write.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from rulecrawler.search.query import Query
from rulecrawler.search.words import terms
from rulecrawler.store.browsing import TOP, Key, Scope, keys, merged, walk
from rulecrawler.store.database import Session, packed
from rulecrawler.store.indexing import ARTICLE_TEXT

BELOW_TITLES = -(2**63)  # added to the place of a match that needs the text, so that one number pages through both
_ID_BITS = 2**40 - 1  # of a place
_CHUNK = 500
# How many of the newest titles, and texts, are read one by one before the index is asked. A common word fills its
# page from these; the index would first gather all its matches (Postgres), or those of other sections too.
_NEWEST_OF_ALL, _NEWEST_OF_A_SECTION = (30_000, 500), (10_000, 6000)
_RARE = 3000  # with fewer matches than this in the whole index, asking it beats reading on through a section


def find(session: Session, scope: Scope, query: Query, before: int = TOP) -> Iterator[Key]:
    if before >= 0:
        yield from Search(session, scope, query, in_text=False).matches(before)
    rest = Search(session, scope, query, in_text=True).matches(TOP if before >= 0 else before - BELOW_TITLES)
    yield from (Key(place + BELOW_TITLES, item_id) for place, item_id in rest)


def unindexed(session: Session, most: int) -> int:
    """How many items wait for the index, counting no further than `most`."""
    return session.value("SELECT count(*) FROM (SELECT 1 FROM shown_items WHERE NOT indexed LIMIT :most) t", most=most)


class Search:
    """For one of the two kinds of match."""

    def __init__(self, session: Session, scope: Scope, query: Query, in_text: bool) -> None:
        self._session, self._scope, self._query, self._in_text = session, scope, query, in_text
        self._words = "w.title || w.text" if in_text else "w.title"
        self._has_words = "w.text IS NOT NULL" if in_text else "TRUE"
        self._values: dict[str, Any] = scope._asdict() | {f"p{n}": phrase for n, phrase in enumerate(query.phrases)}
        self._values["keys"] = query.keys if session.is_postgres else " ".join(f'"{key}"' for key in query.keys)

    def matches(self, before: int = TOP) -> Iterator[Key]:
        if not self._query.phrases:
            return iter(())
        return merged(self._indexed(before), self._unindexed(before))

    def among(self, candidates: Iterable[Key]) -> Iterator[Key]:
        """Those that match, in their order."""
        if self._query.phrases:
            wanted = list(candidates)
            found = {key.id for key in self._indexed_among(wanted)}
            found |= {key.id for key in self._unindexed(TOP, least=min(wanted).place)} if wanted else set()
            yield from (key for key in wanted if key.id in found)

    def _indexed(self, before: int) -> Iterator[Key]:
        if not self._scope.is_all:
            newest = walk(self._session, self._scope, before)
            for read in range(0, _NEWEST_OF_A_SECTION[self._in_text], _CHUNK):
                if chunk := list(islice(newest, _CHUNK)):
                    yield from self._indexed_among(chunk)
                if len(chunk) < _CHUNK:
                    return
                before = chunk[-1].place
                if read == 0 and self._is_rare():
                    break
        elif self._session.is_postgres:
            source = f"FROM search_words w WHERE {self._has_words} AND place < :before"
            edge = self._session.value(
                f"SELECT place {source} ORDER BY place DESC LIMIT 1 OFFSET {_NEWEST_OF_ALL[self._in_text]}",
                before=before,
            )
            newest_words = f"(SELECT * {source} AND place >= :edge ORDER BY place DESC OFFSET 0) w"
            yield from self._keys(newest_words, "w.place", self._query.phrases, before, edge=edge or 0)
            before = edge or 0
        if before > 0:
            yield from self._from_index(before)

    def _is_rare(self) -> bool:
        source = self._candidates()
        found = self._session.value(f"SELECT count(*) FROM (SELECT 1 FROM {source} LIMIT {_RARE}) c", **self._values)
        return found < _RARE

    def _candidates(self) -> str:
        """SQL for what the index has under all the query's keys, on Postgres as `w` and on SQLite as `f`."""
        if not self._session.is_postgres:
            return f"{'search_texts' if self._in_text else 'search_titles'}(:keys) f"
        self._session.run("SET LOCAL work_mem = '64MB'")
        # The subqueries, like `+ 0` below, hide from the planner what would tempt it away from the index.
        return f"""(SELECT * FROM search_words w WHERE {self._has_words}
            AND string_to_array({self._words}, ' ') @> (SELECT CAST(:keys AS text[])) OFFSET 0) w"""

    def _from_index(self, before: int) -> Iterator[Key]:
        if self._session.is_postgres:
            source = f"(SELECT * FROM {self._candidates()} WHERE place < :before ORDER BY place + 0 DESC OFFSET 0) w"
            return self._keys(source, "w.place + 0", self._query.unsettled, before)
        source = f"""{self._candidates()} CROSS JOIN search_words w
            ON w.item_id = f.rowid & {_ID_BITS} AND w.place + 0 = +f.rowid AND f.rowid < :before"""
        return self._keys(source, "f.rowid", self._query.unsettled, before)

    def _keys(self, source: str, order: str, phrases: list[str], before: int, **values: Any) -> Iterator[Key]:
        statement = f"""SELECT w.place, w.item_id FROM {source} WHERE {self._test(phrases, self._scope.holds_item)}
            ORDER BY {order} DESC LIMIT :limit"""
        return keys(self._session, statement, before, **self._values, **values)

    def _indexed_among(self, candidates: list[Key]) -> list[Key]:
        test = f"{self._has_words} AND {self._test(self._query.phrases, 'TRUE')}"
        found = self._session.run(
            f"""SELECT id FROM {self._session.batch("id bigint")} b
                WHERE (SELECT {test} FROM search_words w WHERE w.item_id = b.id)""",
            batch=packed([key.id] for key in candidates),
            **self._values,
        )
        ids = set(found.scalars())
        return [key for key in candidates if key.id in ids]

    def _test(self, phrases: list[str], about_item: str) -> str:
        """SQL about the row `w` of `search_words`."""

        def has(words: str, these: list[str]) -> str:
            position = "strpos" if self._session.is_postgres else "instr"
            tests = (f"{position}({words}, :p{self._query.phrases.index(phrase)}) > 0" for phrase in these)
            return " AND ".join(tests) or "TRUE"

        not_in_title = f"NOT ({has('w.title', self._query.phrases)})" if self._in_text else "TRUE"
        return f"""CASE WHEN {not_in_title} AND {has(self._words, phrases)}
            THEN (SELECT t.indexed AND {about_item} FROM shown_items t WHERE t.id = w.item_id) END"""

    def _unindexed(self, before: int, least: int = 0) -> Iterator[Key]:
        statement = f"""SELECT place, id, CAST(title AS text), {ARTICLE_TEXT if self._in_text else "NULL"}
            FROM shown_items t WHERE NOT indexed AND place < :before AND place >= :least AND {self._scope.holds_item}
            ORDER BY place DESC LIMIT {_CHUNK}"""
        while rows := self._session.run(statement, before=before, least=least, **self._values).all():
            yield from (Key(place, item_id) for place, item_id, title, text in rows if self._is_match(title, text))
            before = rows[-1][0]

    def _is_match(self, title: str, text: str | None) -> bool:
        if not self._in_text:
            return self._query.is_in(terms(title))
        return bool(text and not self._query.is_in(terms(title)) and self._query.is_in(terms(title) + terms(text)))
