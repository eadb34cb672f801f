"""Reasons in words. `say` translates with the catalogue `reasons`; by default it leaves the English."""

import datetime as dt
from collections.abc import Callable, Mapping

from rulecrawler.core.causes import Cause, Reason

Say = Callable[[str], str]

WHAT = {
    Cause.BAD_RULE: "the rule can't be run",
    Cause.NO_PAGE: "the page can't be fetched",
    Cause.GONE: "the page is gone",
    Cause.MOVED: "the list seems to have moved, since its address leads to another page",
    Cause.LOGIN_PAGE: "the site shows a login page",
    Cause.OTHER_PAGE: "the site shows some other page, perhaps an error or maintenance page",
    Cause.REDESIGNED: "the rule finds no rows, so the page may have been redesigned",
    Cause.TOO_SLOW: "reading the page takes too long",
    Cause.ERROR: "the run failed here, not at the site",
    Cause.LATER_PAGE_FAILS: "a later page of the list fails",
    Cause.GAP: "notices may have been missed: on {since} a run ended before it reached the rows that it knew",
    Cause.UNREAD_PAGES: "the list runs oldest first, and new notices may stand on pages that are not read",
    Cause.LINKS_REPLACED: "{count} undated rows have new links under their old titles, and were taken for known items",
    Cause.ROWS_PASSED_OVER: "the list has rows that the rule passes over: {count}, such as '{example}'",
    Cause.DATES_GONE: "{count} of {rows} rows have no readable date",
    Cause.FIELD_GONE: "the field '{name}' can't be read any more",
    Cause.ROWS_SKIPPED: "{count} of {rows} rows are skipped",
    Cause.SHRUNK: "the list has shrunk to {rows} rows, from at least {usual}",
    Cause.NO_RUN: "no run since {since}; is cron working?",
    Cause.NO_NEWS: "nothing new since {since}, far longer than is usual here",
}
WHAT_TO_DO = {
    Cause.BAD_RULE: "Correct the column that is named, or restore an earlier version.",
    Cause.NO_PAGE: "If the site works in a browser, check the rule's address and headers.",
    Cause.LOGIN_PAGE: "Renew the rule's cookie or password.",
    Cause.OTHER_PAGE: "Wait for the site to come back. If it has moved, have the rule repaired.",
    Cause.ERROR: "Try the rule; if it fails again, report that.",
    Cause.LATER_PAGE_FAILS: "Later runs try again. If it lasts, check the rule's paging.",
    Cause.GAP: "Let the rule read further: add paging, or raise max_pages.",
    Cause.UNREAD_PAGES: "Let the rule read further: add paging, or raise max_pages.",
    Cause.LINKS_REPLACED: "If each new link is a new notice, set dedupe_by to url+title.",
    Cause.FIELD_GONE: "Have the rule repaired, or mark the field as optional.",
    Cause.NO_RUN: "Check that the crawl is still started regularly.",
    Cause.NO_NEWS: "See whether the board has moved.",
}
REPAIR_IT = "Have the rule repaired."
STOPS = {
    "no_paging": "the rule reads one page only",
    "max_pages": "it stopped at max_pages",
    "crawl_delay": "the site's Crawl-delay allows one page a run",
    "failed": "a later page failed",
    "end": "it found no further page",
}
IN_A_ROW = "{runs} runs in a row"
BACKS_OFF = "it is left alone until {until}"
SOME_TIME = "some time"
IS_UNHEALTHY = "{name} is {health}: {reason}. Next: {command}"
OR_DISMISS = "(or, if that is as it should be: {command})"
HAS_RECOVERED = "{name} has recovered."
HEALTHS = ("broken", "degraded", "stale")


def explain(reason: Reason, say: Say = str, zone: dt.tzinfo = dt.UTC) -> str:
    """The cause in plain words, and then what the run itself reported, which stays in English."""
    reported = report(reason)
    return cause(reason, say, zone) + (f" ({reported})" if reported else "")


def report(reason: Reason) -> str:
    facts = reason.facts
    return f"{facts['status']}: {facts['message']}" if "message" in facts else ""


def cause(reason: Reason, say: Say = str, zone: dt.tzinfo = dt.UTC) -> str:
    facts = _Facts(reason.facts)
    if isinstance(facts.get("since"), int):
        facts["since"] = _time(facts["since"], zone)
    facts.setdefault("since", say(SOME_TIME))
    parts = [say(WHAT[reason.cause]).format_map(facts)]
    if stop := STOPS.get(str(facts.get("stop"))):
        parts.append(say(stop))
    if int(facts.get("runs", 1)) > 1:
        parts.append(say(IN_A_ROW).format_map(facts))
    if "resume_at" in facts:
        parts.append(say(BACKS_OFF).format(until=_time(facts["resume_at"], zone)))
    return "; ".join(parts)


def advice(reason: Reason, say: Say = str) -> str:
    """The next step, for someone who has no command line."""
    return say(WHAT_TO_DO.get(reason.cause, REPAIR_IT))


class _Facts(dict[str, str | int]):
    """A reason that was stored by an earlier release has none."""

    def __init__(self, facts: Mapping[str, str | int]) -> None:
        super().__init__(facts)

    def __missing__(self, _: str) -> str:
        return "?"


def _time(seconds: str | int, zone: dt.tzinfo) -> str:
    return f"{dt.datetime.fromtimestamp(int(seconds), zone):%Y-%m-%d %H:%M %Z}"
