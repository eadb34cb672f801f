"""The expressions that read one field of a row."""

from dataclasses import dataclass

from rulecrawler.expressions.patterns import Pattern
from rulecrawler.expressions.selectors import Selector


@dataclass(frozen=True)
class Field:
    """How a rule reads one field."""

    selector: Selector | None = None
    pattern: Pattern | None = None
    whole_match: bool = False

    def __bool__(self) -> bool:
        return bool(self.selector or self.pattern)
