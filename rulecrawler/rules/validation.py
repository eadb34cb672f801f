"""Reads a rule's columns as what they should be, and collects every problem on the way."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from rulecrawler.core import limits
from rulecrawler.core.errors import BadColumn, BadRule
from rulecrawler.core.i18n import Phrase
from rulecrawler.expressions.patterns import Pattern, compile_pattern
from rulecrawler.expressions.selectors import Selector, compile_selector
from rulecrawler.rules.columns import COLUMNS

T = TypeVar("T")


class Checker:
    """A column that can't be used reads as its default, so that checking can go on. `finish` then raises."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self.given = given
        self._problems: dict[str, BadColumn] = {}

    def refuse(self, name: str, detail: object) -> None:
        self._problems.setdefault(name, BadColumn(name, detail))

    def finish(self) -> None:
        """Raises BadRule, with all the problems."""
        if self._problems:
            raise BadRule(list(self._problems.values()))

    def has(self, name: str) -> bool:
        return name in self.given

    def text(self, name: str) -> str | None:
        value = self.given.get(name)
        if value is None or isinstance(value, str):
            return value or None
        self.refuse(name, Phrase("it must be text"))
        return None

    def parsed(self, name: str, parse: Callable[[str], T]) -> T | None:
        """`parse` gets the stripped text, if there is any, and raises ValueError."""
        text = (self.text(name) or "").strip()
        try:
            return parse(text) if text else None
        except ValueError as error:
            self.refuse(name, error)
            return None

    def choice(self, name: str) -> str:
        column = COLUMNS[name]
        value = (self.text(name) or "").strip() or str(column.default)
        if value not in column.choices:
            *others, last = column.choices
            self.refuse(name, Phrase("it must be {0} or {1}", ", ".join(others), last))
        return value

    def flag(self, name: str) -> bool:
        value = self.given.get(name, COLUMNS[name].default)
        if value not in (True, False, None):
            self.refuse(name, Phrase("it must be true or false"))
        return bool(value)

    def number(self, name: str) -> int:
        column = COLUMNS[name]
        least, most = column.bounds
        value = self.given.get(name, column.default or 0)
        if isinstance(value, int) and least <= value <= most:
            return value
        self.refuse(name, Phrase("it must be a whole number from {0} to {1:,}", least, most))
        return least

    def pattern(self, name: str) -> Pattern | None:
        return self._expression(name, compile_pattern)

    def selector(self, name: str) -> Selector | None:
        return self._expression(name, compile_selector)

    def _expression(self, name: str, compiled: Callable[[str, str], T]) -> T | None:
        source = self.text(name)
        if not source:
            return None
        if len(source) > limits.EXPRESSION_LENGTH:
            self.refuse(name, Phrase("it is longer than the limit of {0:,} characters", limits.EXPRESSION_LENGTH))
            return None
        try:
            return compiled(name, source)
        except BadColumn as problem:
            self.refuse(name, problem.detail)
            return None
