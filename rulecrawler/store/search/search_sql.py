"""A query as pieces of SQL about the row `w` of `search_words`, and about the index of each database."""

from typing import Any

from rulecrawler.search.query import Match, Query

_ALL_WORDS = "w.title || COALESCE(w.text, '')"


class Conditions:
    """`values` gathers the parameters of the pieces that have been asked for."""

    def __init__(self, query: Query, is_postgres: bool) -> None:
        self._query, self._is_postgres = query, is_postgres
        self._names: dict[str, str] = {}
        self.values: dict[str, Any] = {}

    def any_match(self) -> str:
        return f"({self.holds(Match.TEXT)} OR {self.holds(Match.NEAR_TEXT)})"

    def is_match(self, match: Match, from_index: bool) -> str:
        """The row is this kind of match and no better one. Texts are slow to read, so they come last."""
        better = [other for other in Match if other < match]
        tests = [f"NOT {self.holds(other)}" for other in better if not other.needs_text]
        tests.append(self.holds(match, from_index))
        tests += [f"NOT {self.holds(other)}" for other in better if other.needs_text]
        return " AND ".join(tests)

    def holds(self, match: Match, from_index: bool = False) -> str:
        """The row has the words. Of a row `from_index`, only what the index leaves open is tested."""
        pattern = self._query.pattern(match)
        if not pattern.needs:
            return "FALSE"
        words = _ALL_WORDS if match.needs_text else "w.title"
        tests = [self._has_any(words, need) for need in (pattern.unsettled if from_index else pattern.needs)]
        return f"({' AND '.join(tests) or 'TRUE'})"

    def candidates(self, match: Match) -> str:
        """A query for the `place` of each item that the index has under the keys."""
        keys = self._query.pattern(match).keys
        if not self._is_postgres:
            wanted = " AND ".join("(" + " OR ".join(f'"{key}"' for key in any_of) + ")" for any_of in keys)
            table = "search_texts" if match.needs_text else "search_titles"
            return f"SELECT rowid AS place FROM {table}({self._parameter(wanted)})"
        words = f"string_to_array({'w.title || w.text' if match.needs_text else 'w.title'}, ' ')"
        tests = ["w.text IS NOT NULL"] if match.needs_text else []
        if required := [any_of[0] for any_of in keys if len(any_of) == 1]:
            tests.append(f"{words} @> {self._array(required)}")
        tests += [f"{words} && {self._array(any_of)}" for any_of in keys if len(any_of) > 1]
        return f"SELECT place FROM search_words w WHERE {' AND '.join(tests)} OFFSET 0"

    def _has_any(self, words: str, phrases: list[str]) -> str:
        """Postgres unpacks a text each time that it is named, so it gets one regex. `+` is the terms' only sign."""
        if self._is_postgres and len(phrases) > 1:
            regex = "|".join(phrases).replace("+", "[+]")
            return f"{words} ~ {self._parameter(regex)}"
        position = "strpos" if self._is_postgres else "instr"
        return "(" + " OR ".join(f"{position}({words}, {self._parameter(phrase)}) > 0" for phrase in phrases) + ")"

    def _array(self, keys: list[str]) -> str:
        """As a subquery, it hides from the planner what would tempt it away from the index."""
        return f"(SELECT string_to_array({self._parameter(' '.join(keys))}, ' '))"

    def _parameter(self, value: str) -> str:
        name = self._names.setdefault(value, f"p{len(self._names)}")
        self.values[name] = value
        return f":{name}"
