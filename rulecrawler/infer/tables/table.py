"""A would-be list as a table: its rows, and a column for everything that one expression can read from each."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.page.outline import Outline

T = TypeVar("T")
Origin = Literal["element", "own text", "attribute", "neighbour", "member"]
Selected = tuple[Element | None, ...]  # by one selector, in each row

_LONGEST_UNSAMPLED = 120  # rows
_FROM_THE_START, _FROM_THE_MIDDLE, _FROM_THE_END, _MOST_WANTED = 50, 30, 15, 30
_LEAST_FILLED = 0.3
_HALF_A_ROW = 10  # elements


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
    caption: str = ""  # the label that each row has before the value
    is_shared: bool = False  # one text outside the rows stands for them all
    borrowed: frozenset[int] = frozenset()  # the places of rows that have no value, and so read the next row's
    cut_from: "Column | None" = None  # the texts of which `regex` takes a part

    @property
    def is_after_its_element(self) -> bool:
        """Whether the values are the texts that follow `elements`, and not their own."""
        return self.origin == "own text" and (self.selector or "").endswith("following-sibling::text()[1]")

    @property
    def is_of_an_attachment(self) -> bool:
        """Whether it is, in JSON, a member of the first object in some array of the row's."""
        return self.origin == "member" and "[0]." in self.label

    def expressions(self, name: str) -> dict[str, str]:
        """The columns of a rule that read this one as its `title`, `url` or `date`."""
        columns = {f"{name}_selector": self.selector, f"{name}_regex": self.regex, "prefix": self.prefix}
        return {column: value for column, value in columns.items() if value}

    def but(self, **changes: Any) -> "Column":
        return Column(**(vars(self) | changes))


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
    if count <= _LONGEST_UNSAMPLED:
        return list(range(count))
    ends = {*range(_FROM_THE_START), *range(count - _FROM_THE_END, count)}
    middle = range(0, count, count // _FROM_THE_MIDDLE)
    return sorted(ends.union(middle, (wanted or [])[:_MOST_WANTED]))


def spread(values: list[T], most: int) -> list[T]:
    """At most so many of them, from all over the list."""
    return values[:: len(values) // most + 1]


def least_filled(rows: int) -> float:
    """How many of the rows must have a value, for there to be a column."""
    return max(min(2, rows), rows * _LEAST_FILLED)


def position_in(row: Element, element: Element, outline: Outline) -> float:
    """From 0 at the start of the row, and nearer to 1 the more elements come before."""
    before = outline.order[element] - outline.order[row]
    return before / (before + _HALF_A_ROW)
