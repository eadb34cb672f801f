"""A user's regex: compiled once, and run within a time limit."""

from functools import lru_cache
from itertools import islice
from operator import itemgetter
from typing import Any

import regex

from rulecrawler.core import limits
from rulecrawler.core.errors import BadColumn
from rulecrawler.core.i18n import Phrase
from rulecrawler.core.limits import Budget
from rulecrawler.expressions.javaregex import translate

_WHOLE = itemgetter(0)


class Pattern:
    def __init__(self, column: str, source: str) -> None:
        self.column, self.source = column, source
        try:
            self._compiled = regex.compile(translate(source), regex.V1 | regex.DOTALL)
        except regex.error as error:
            raise BadColumn(column, error.msg) from None
        except (ValueError, OverflowError) as error:
            raise BadColumn(column, error) from None
        except RecursionError:
            raise BadColumn(column, Phrase("its groups are nested too deeply")) from None
        self.groups: int = self._compiled.groups

    def __reduce__(self) -> tuple[Any, ...]:
        """It is compiled anew in a child process."""
        return type(self), (self.column, self.source)

    def matches(self, text: str, budget: Budget, most: int | None = None) -> list[regex.Match[str]]:
        """The non-empty matches."""
        # Holding the GIL is cheaper than handing it to the writer thread at every row.
        found = self._compiled.finditer(text, timeout=budget.left(self.column), concurrent=False)
        try:
            return list(islice(filter(_WHOLE, found), most))
        except (TimeoutError, MemoryError):
            raise budget.overrun(self.column) from None

    def spans(self, text: str, budget: Budget) -> list[tuple[int, int]]:
        """Where each match starts and ends; one more than the row limit at most."""
        return [match.span() for match in self.matches(text, budget, limits.ROWS_PER_PAGE + 1)]

    def split(self, text: str, budget: Budget) -> list[str]:
        return [text[start:end] for start, end in self.spans(text, budget)]

    def found_in(self, text: str, budget: Budget) -> bool:
        try:
            return bool(self._compiled.search(text, timeout=budget.left(self.column), concurrent=False))
        except (TimeoutError, MemoryError):
            raise budget.overrun(self.column) from None

    def remove(self, text: str, budget: Budget) -> str:
        try:
            return self._compiled.sub("", text, timeout=budget.left(self.column), concurrent=False)
        except (TimeoutError, MemoryError):
            raise budget.overrun(self.column) from None


compile_pattern = lru_cache(maxsize=4096)(Pattern)
