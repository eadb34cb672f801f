"""A would-be list as a table: its rows, and a column for everything that one expression can read from each."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from rulecrawler.extract.trees import Element
from rulecrawler.infer.outline import Outline

Origin = Literal["element", "own text", "attribute", "neighbour", "member"]


@dataclass(eq=False)
class Column:
    selector: str | None  # None: what a rule reads when it has no expression
    cost: float  # of the selector; see `steps`
    values: list[str]  # one for each row of the table, empty where the row has none
    origin: Origin = "element"
    elements: list[Element | None] = field(default_factory=list)  # where the values are from, in HTML
    label: str = ""  # what the page calls it: its classes, its heading in a table, its key in JSON
    position: float = 0  # from 0 at the start of a row to 1 at its end
    regex: str | None = None
    prefix: str | None = None

    def expressions(self, name: str) -> dict[str, str]:
        """The columns of a rule that read this one as its `title`, `url` or `date`."""
        columns = {f"{name}_selector": self.selector, f"{name}_regex": self.regex, "prefix": self.prefix}
        return {column: value for column, value in columns.items() if value}

    def but(self, **changes: Any) -> "Column":
        return replace(self, **changes)


@dataclass(eq=False)
class Table:
    count: int  # of all rows, of which the columns may hold a sample
    texts: list[Column]
    links: list[Column]  # as the page writes them
    rows: list[Element] = field(default_factory=list)  # the sample, in HTML
    outline: Outline | None = None  # of the tree that they are in
    group: tuple[Element, ...] = ()  # all of them, if their selector is yet to be written
    row_expressions: dict[str, str] = field(default_factory=dict)  # otherwise, the rule's columns that find them


def sample(count: int, wanted: list[int] | None = None) -> list[int]:
    """The places of the rows to look at. Both ends of a long list are in it, since odd rows stand there."""
    if count <= 120:
        return list(range(count))
    return sorted({*range(50), *range(0, count, count // 30), *range(count - 15, count), *(wanted or [])[:30]})
