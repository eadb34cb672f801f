"""One row of a list, as a rule has read it."""

import datetime as dt
from typing import NamedTuple


class Item(NamedTuple):
    title: str
    url: str
    date: dt.date | None
    identity: str  # equal for two items that are the same
