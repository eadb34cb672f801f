"""A query as pieces of SQL about the row `w` of `search_words`, and about the index of each database."""

from typing import Any

from rulecrawler.search.query import Match, Query
from rulecrawler.store.browsing import Start

_ID_BITS = 2**40 - 1  # of a place
_ALL_WORDS = "w.title || COALESCE(w.text, '')"


class Conditions:
    """`values` gathers the parameters of the pieces that have been asked for."""

    def __init__(self, query: Query, is_postgres: bool) -> None:
        self._query, self._is_postgres = query, is_postgres
        self._names: dict[str, str] = {}
        self.values: dict[str, Any] = {}

    def any_match(self) -> str:
        return f"({self._holds(Match.TEXT)} OR {self._holds(Match.NEAR_TEXT)})"

    def is_match(self, match: Match, from_index: bool) -> str:
        """The row is this kind of match and no better one. Texts are slow to read, so they come last."""
        better = [other for other in Match if other < match]
        tests = [f"NOT {self._holds(other)}" for other in better if not other.needs_text]
        tests.append(self._holds(match, from_index))
        tests += [f"NOT {self._holds(other)}" for other in better if other.needs_text]
        return " AND ".join(tests)

    def candidates(self, match: Match) -> str:
        """The table of what the index has under the query's keys: on Postgres `w`, and on SQLite `f`."""
        keys = self._query.pattern(match).keys
        if not self._is_postgres:
            wanted = " AND ".join("(" + " OR ".join(f'"{key}"' for key in any_of) + ")" for any_of in keys)
            return f"{'search_texts' if match.needs_text else 'search_titles'}({self._parameter(wanted)}) f"
        words = f"string_to_array({'w.title || w.text' if match.needs_text else 'w.title'}, ' ')"
        tests = ["w.text IS NOT NULL"] if match.needs_text else []
        if required := [any_of[0] for any_of in keys if len(any_of) == 1]:
            tests.append(f"{words} @> {self._array(required)}")
        tests += [f"{words} && {self._array(any_of)}" for any_of in keys if len(any_of) > 1]
        return f"(SELECT * FROM search_words w WHERE {' AND '.join(tests)} OFFSET 0) w"

    def candidates_in_order(self, match: Match, start: Start) -> tuple[str, str]:
        """The candidates beyond `:start` as `w`, and the expression that they come sorted by."""
        if self._is_postgres:  # `+ 0` keeps the planner from walking the index of places instead
            in_order = f"WHERE {start.beyond('place')} ORDER BY place + 0 {start.order} OFFSET 0"
            return f"(SELECT * FROM {self.candidates(match)} {in_order}) w", "w.place + 0"
        same_item = f"w.item_id = f.rowid & {_ID_BITS} AND w.place + 0 = +f.rowid"
        source = f"{self.candidates(match)} CROSS JOIN search_words w ON {same_item} AND {start.beyond('f.rowid')}"
        return source, "f.rowid"

    def _holds(self, match: Match, from_index: bool = False) -> str:
        pattern = self._query.pattern(match)
        if not pattern.needs:
            return "FALSE"
        position = "strpos" if self._is_postgres else "instr"
        words = _ALL_WORDS if match.needs_text else "w.title"
        tests = [
            "(" + " OR ".join(f"{position}({words}, {self._parameter(phrase)}) > 0" for phrase in need) + ")"
            for need in (pattern.unsettled if from_index else pattern.needs)
        ]
        return f"({' AND '.join(tests) or 'TRUE'})"

    def _array(self, keys: list[str]) -> str:
        """As a subquery, it hides from the planner what would tempt it away from the index."""
        return f"(SELECT string_to_array({self._parameter(' '.join(keys))}, ' '))"

    def _parameter(self, value: str) -> str:
        name = self._names.setdefault(value, f"p{len(self._names)}")
        self.values[name] = value
        return f":{name}"
