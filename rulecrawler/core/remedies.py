"""The kinds of repair, and the record of one that a crawl has made."""

import datetime as dt
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple


class Remedy(StrEnum):
    """These values are stored."""

    EXPRESSIONS = "expressions"  # after a redesign
    REDIRECT = "redirect"  # the address that a permanent redirect leads to
    RELOCATION = "relocation"  # the address at which a search of the site found the list
    PAGING = "paging"
    ROUTE = "route"  # steps, a script's request or the browser


class AutomaticRepair(NamedTuple):
    version: int  # in the rule's history; restoring it undoes the repair
    rule_id: int
    made_at: dt.datetime
    remedy: Remedy
    changes: Mapping[str, Any]  # the columns' new values, with secrets masked
    lost_fields: Sequence[str] = ()  # further fields that could not be carried over
