"""One row of a list, as a rule has read it."""

import datetime as dt
from collections.abc import Mapping
from typing import Literal, NamedTuple


class Item(NamedTuple):
    title: str
    url: str
    date: dt.date | None
    identity: str  # equal for two items that are the same
    fields: Mapping[str, str | None] | None = None  # the further ones that stand in its row; dates as 2027-01-15
    slack: int = 0  # the days by which a date such as "1 week ago" may be off
    names: tuple[str, str] | None = None  # the site and section, where a pipeline has put others than the rule's
    summary: str | None = None  # sanitized HTML
    row_id: str = ""  # what a JSON row calls itself


class Known(NamedTuple):
    """An item that is stored."""

    id: int
    found_by: int | None  # a rule's id
    title: str
    url: str
    date: dt.date | None
    listed: bool  # by the rule that was asked about
    withdrawn: bool = False  # from that rule's list
    is_orphan: bool = False  # the rule that found it has been deleted
    fields: Mapping[str, str | None] | None = None
    finders_fields: str = ""  # the column `fields` of the rule that found it, if that is another one


class Change(NamedTuple):
    """A row of `item_changes`."""

    item_id: int
    rule_id: int
    kind: Literal["changed", "withdrawn", "restored"]
    field: str | None = None  # `title`, `delivery_date`, `text` or a field's name
    old_value: str | None = None
    new_value: str | None = None
