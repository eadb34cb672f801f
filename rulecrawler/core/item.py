"""One row of a list, as a rule has read it."""

import datetime as dt
from typing import NamedTuple


class Item(NamedTuple):
    title: str
    url: str
    date: dt.date | None
    identity: str  # equal for two items that are the same
    names: tuple[str, str] | None = None  # the site and section, where a pipeline has put others than the rule's


class Known(NamedTuple):
    """An item that is stored."""

    id: int
    found_by: int | None  # a rule's id
    title: str
    url: str
    date: dt.date | None
    listed: bool  # by the rule that was asked about
