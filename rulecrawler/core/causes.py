"""Why a rule needs attention, as a code with facts, and the kinds of repair."""

import datetime as dt
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple


class Cause(StrEnum):
    """These values are stored. The comments name the facts that come with each."""

    # A run failed. Each has `status` and `message`, as in `crawl_runs`, and `runs`: how many in a row;
    # and during a back-off `resume_at`, in Unix seconds.
    BAD_RULE = "bad_rule"
    NO_PAGE = "no_page"
    GONE = "gone"  # 404 or 410
    MOVED = "moved"  # the address leads to some other page
    LOGIN_PAGE = "login_page"
    OTHER_PAGE = "other_page"  # an error or maintenance page, say
    REDESIGNED = "redesigned"
    TOO_SLOW = "too_slow"
    ERROR = "error"
    LATER_PAGE_FAILS = "later_page_fails"
    # The rule reads its page, but not all is well.
    GAP = "gap"  # `since`, a day, and `stop`, a `tracking.reading.Stop`
    UNREAD_PAGES = "unread_pages"  # the list is not newest first, and goes on beyond what is read; `stop`
    LINKS_REPLACED = "links_replaced"  # undated rows kept their titles and got other links; `count`
    ROWS_PASSED_OVER = "rows_passed_over"  # `count`, and the `example` of a title
    DATES_GONE = "dates_gone"  # `count` of `rows`
    FIELD_GONE = "field_gone"  # `name`
    ROWS_SKIPPED = "rows_skipped"  # `count` of `rows`
    SHRUNK = "shrunk"  # `rows`, and the `usual` number
    # The clock says so. Each has `since`, in Unix seconds.
    NO_RUN = "no_run"
    NO_NEWS = "no_news"


# Those with which notices may be lost while the rule goes on working.
LOSSES = (Cause.GAP, Cause.UNREAD_PAGES, Cause.LINKS_REPLACED, Cause.ROWS_PASSED_OVER)


class Reason(NamedTuple):
    cause: Cause
    facts: Mapping[str, str | int]

    @property
    def key(self) -> str:
        """Equal for two reasons that are the same warning. It is stored."""
        return f"{self.cause} {self.facts.get('name', '')}".strip()


class RepairKind(StrEnum):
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
    remedy: RepairKind
    changes: Mapping[str, Any]  # the columns' new values, with secrets masked
    lost_fields: Sequence[str] = ()  # further fields that could not be carried over
