"""Reasons in words. `say` translates with the catalogue `reasons`; by default it leaves the English."""

import datetime as dt
import re
from collections.abc import Callable

from rulecrawler.core.causes import ABOUT, FETCH_FAULTS, About, Cause, Reason

Say = Callable[[str], str]

STOPS = {
    "no_paging": "the rule reads one page only",
    "max_pages": "it stopped at max_pages",
    "crawl_delay": "the site's Crawl-delay allows one page a run",
    "failed": "a later page failed",
    "end": "it found no further page",
}
IN_A_ROW = "{runs} runs in a row"
BACKS_OFF = "it is left alone until {until}"
IS_UNHEALTHY = "{name} is {health}: {reason}. Next: {command}"
OR_DISMISS = "(or, if that is as it should be: {command})"
HAS_RECOVERED = "{name} has recovered."


def explain(reason: Reason, say: Say = str, zone: dt.tzinfo = dt.UTC) -> str:
    """The cause in plain words, and then what the run itself reported, which stays in English."""
    reported = report(reason)
    return cause(reason, say, zone) + (f" ({reported})" if reported else "")


def report(reason: Reason) -> str:
    facts = reason.facts
    return f"{facts['status']}: {facts['message']}" if "message" in facts else ""


def cause(reason: Reason, say: Say = str, zone: dt.tzinfo = dt.UTC) -> str:
    facts = dict(reason.facts)
    if isinstance(facts.get("since"), int):
        facts["since"] = _time(facts["since"], zone)
    parts = [say(ABOUT[reason.cause].message).format_map(facts)]
    if stop := STOPS.get(str(facts.get("stop"))):
        parts.append(say(stop))
    if int(facts.get("runs", 1)) > 1:
        parts.append(say(IN_A_ROW).format_map(facts))
    if "resume_at" in facts:
        parts.append(say(BACKS_OFF).format(until=_time(facts["resume_at"], zone)))
    return "; ".join(parts)


def advice(reason: Reason, say: Say = str) -> str:
    """The next step, for someone who has no command line."""
    return say((fetch_fault(reason) or ABOUT[reason.cause]).advice)


def fetch_fault(reason: Reason) -> About | None:
    """What exactly went wrong, where the cause says only that there was no page."""
    faults = FETCH_FAULTS.items() if reason.cause == Cause.NO_PAGE else ()
    return next((about for pattern, about in faults if re.search(pattern, report(reason))), None)


def _time(seconds: str | int, zone: dt.tzinfo) -> str:
    return f"{dt.datetime.fromtimestamp(int(seconds), zone):%Y-%m-%d %H:%M %Z}"
