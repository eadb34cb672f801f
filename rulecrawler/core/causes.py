"""Why a rule needs attention, as a code with facts, and the kinds of repair."""

import datetime as dt
from collections.abc import Mapping, Sequence
from enum import Flag, StrEnum, auto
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
    GAP = "gap"  # `since`, a day, and `stop`, a `tracking.lists.scan.Stop`
    UNREAD_PAGES = "unread_pages"  # the list is not newest first, and goes on beyond what is read; `stop`
    LINKS_REPLACED = "links_replaced"  # undated rows kept their titles and got other links; `count`
    ROWS_PASSED_OVER = "rows_passed_over"  # `count`, and the `example` of a title
    TITLES_GONE = "titles_gone"  # the `example` of a label that is read in their place
    DATES_GONE = "dates_gone"  # `count` of `rows`
    FIELD_GONE = "field_gone"  # `name`
    ROWS_SKIPPED = "rows_skipped"  # `count` of `rows`
    SHRUNK = "shrunk"  # `rows`, and the `usual` number
    # The clock says so. Each has `since`, in Unix seconds.
    NO_RUN = "no_run"
    NO_NEWS = "no_news"


class Step(StrEnum):
    """The command that ends a warning, for the rule `{}`."""

    CRAWL = "rulecrawler crawl -a rule={}"  # which also ends a back-off
    TEST = "rulecrawler test {}"
    REPAIR = "rulecrawler repair {}"
    MORE_PAGES = 'echo "UPDATE rules SET max_pages = 2 * COALESCE(max_pages, 10) WHERE id = {}" | rulecrawler sql'
    KEEP_ALL = """echo "UPDATE rules SET dedupe_by = 'url+title' WHERE id = {}" | rulecrawler sql"""


class Trait(Flag):
    NONE = 0
    SEARCH_SITE = auto()  # auto-repair looks for the list on other pages, once the cause has lasted two runs
    REDRAFT = auto()  # auto-repair starts at once, while the page still shows the most known items
    LACKS_PAGES = auto()  # the repair is paging
    READS_WELL = auto()  # it says nothing against the rows that the rule does read
    LOSES_ITEMS = auto()  # while the rule goes on working, so it is reported even if the rule was degraded already
    PASSES = auto()  # it is no news of a rule that is broken already
    OF_THE_SHAPE = auto()  # dismissing it makes the list's present size and shares the usual ones
    STAYS_DISMISSED = auto()  # until an edit changes how the rule reads


class About(NamedTuple):
    """`message` and `advice` are translated in locales/*/reasons.po. The advice is for those with no command line."""

    message: str
    traits: Trait = Trait.NONE
    advice: str = "Have the rule repaired."
    step: Step = Step.REPAIR


_PAGING = Trait.REDRAFT | Trait.LACKS_PAGES | Trait.READS_WELL | Trait.LOSES_ITEMS
_READ_FURTHER = "Let the rule read further: add paging, or raise max_pages."
ABOUT = {
    Cause.BAD_RULE: About(
        "the rule can't be run",
        Trait.NONE,
        "Correct the column that is named, or restore an earlier version.",
        Step.TEST,
    ),
    Cause.NO_PAGE: About(
        "the page can't be fetched",
        Trait.READS_WELL | Trait.PASSES,
        "If the site works in a browser, check the rule's address and headers.",
        Step.CRAWL,
    ),
    Cause.GONE: About(
        "the page is gone", Trait.SEARCH_SITE, "Find the board in a browser, and give its present address."
    ),
    Cause.MOVED: About("the list seems to have moved, since its address leads to another page", Trait.SEARCH_SITE),
    Cause.LOGIN_PAGE: About(
        "the site shows a login page", Trait.SEARCH_SITE, "Renew the rule's cookie or password.", Step.TEST
    ),
    Cause.OTHER_PAGE: About(
        "the site shows some other page, perhaps an error or maintenance page",
        Trait.SEARCH_SITE,
        "Wait for the site to come back. If it has moved, have the rule repaired.",
        Step.CRAWL,
    ),
    Cause.REDESIGNED: About(
        "the rule finds no rows, so the page may have been redesigned", Trait.SEARCH_SITE | Trait.REDRAFT
    ),
    Cause.TOO_SLOW: About("reading the page takes too long", Trait.PASSES),
    Cause.ERROR: About(
        "the run failed here, not at the site", Trait.NONE, "Try the rule; if it fails again, report that.", Step.TEST
    ),
    Cause.LATER_PAGE_FAILS: About(
        "a later page of the list fails",
        Trait.READS_WELL | Trait.STAYS_DISMISSED,
        "Later runs try again. If it lasts, check the rule's paging.",
        Step.TEST,
    ),
    Cause.GAP: About(
        "notices may have been missed: on {since} a run ended before it reached the rows that it knew",
        _PAGING,
        _READ_FURTHER,
    ),
    Cause.UNREAD_PAGES: About(
        "the list runs oldest first, and new notices may stand on pages that are not read",
        _PAGING | Trait.STAYS_DISMISSED,
        _READ_FURTHER,
    ),
    Cause.LINKS_REPLACED: About(
        "{count} undated rows have new links under their old titles, and were taken for known items",
        Trait.READS_WELL | Trait.LOSES_ITEMS | Trait.STAYS_DISMISSED,
        "If each new link is a new notice, set dedupe_by to url+title.",
        Step.KEEP_ALL,
    ),
    Cause.ROWS_PASSED_OVER: About(
        "the list has rows that the rule passes over: {count}, such as '{example}'", Trait.REDRAFT | Trait.LOSES_ITEMS
    ),
    Cause.TITLES_GONE: About(
        "the rule reads labels such as '{example}' in place of titles", Trait.REDRAFT | Trait.LOSES_ITEMS
    ),
    Cause.DATES_GONE: About("{count} of {rows} rows have no readable date", Trait.REDRAFT | Trait.OF_THE_SHAPE),
    Cause.FIELD_GONE: About(
        "the field '{name}' can't be read any more",
        Trait.REDRAFT | Trait.STAYS_DISMISSED,
        "Have the rule repaired, or mark the field as optional.",
    ),
    Cause.ROWS_SKIPPED: About("{count} of {rows} rows are skipped", Trait.REDRAFT | Trait.OF_THE_SHAPE),
    Cause.SHRUNK: About(
        "the list has shrunk to {rows} rows, from at least {usual}", Trait.REDRAFT | Trait.OF_THE_SHAPE
    ),
    Cause.NO_RUN: About(
        "no run since {since}; is cron working?",
        Trait.NONE,
        "Check that the crawl is still started regularly.",
        Step.CRAWL,
    ),
    Cause.NO_NEWS: About(
        "nothing new since {since}, far longer than is usual here", Trait.NONE, "See whether the board has moved."
    ),
}


# What kept a page from being fetched, by a pattern for the run's `status: message`. The first that matches counts.
FETCH_FAULTS = {
    r"HTTP error 40[13]": About(
        "the site refuses the request",
        advice="If the page opens in your browser, paste the browser's request as cURL.",
    ),
    r"HTTP error (?:429|5)": About("the site is overloaded or out of order", advice="Try again later."),
    r"DNS: ": About("the site's name is unknown", advice="Check how the address is spelled."),
    r"time-out": About("the site takes too long to answer", advice="Try again later."),
    r"TLS": About(
        "no secure connection can be made",
        advice="Try the address with http://. If you trust the site, switch off verify_tls in the rule.",
    ),
    r"connection ": About(
        "nothing answers at that address", advice="Check the address and its port, or try again later."
    ),
    r"^not_text": About("the address leads to a file, not to a page", advice="Give the page that links to the file."),
    r"^too_large": About("the page is too large", advice="Give a page with a shorter list."),
    r"robots\.txt forbids": About(
        "the site's robots.txt forbids this page", advice="Ask the site's owner, or look for a feed."
    ),
}


def has_trait(cause: str | None, trait: Trait) -> bool:
    return cause is not None and trait in ABOUT[Cause(cause)].traits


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
    lost_fields: Sequence[str] = ()  # extra fields that could not be carried over
