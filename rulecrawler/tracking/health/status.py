"""A rule's health as users see it, with the command that ends the problem."""

import datetime as dt
from typing import NamedTuple

from rulecrawler.core.causes import ABOUT, Cause, Reason, Step
from rulecrawler.core.text.display import one_line
from rulecrawler.rules.row import label
from rulecrawler.tracking.health import messages

WORST_FIRST = ("broken", "degraded", "stale", "new", "ok", "disabled")
UNHEALTHY = WORST_FIRST[:3]

_STEP_BY_STOP = {"max_pages": Step.MORE_PAGES, "failed": Step.TEST, "crawl_delay": Step.TEST}


class HealthStatus(NamedTuple):
    rule_id: int
    app_name: str
    info_area: str | None
    health: str
    reason: str | None  # in English, as the view has it
    last_ok_at: dt.datetime | None
    why: Reason | None = None  # the same as a code

    @property
    def next_command(self) -> str | None:
        if self.health in ("ok", "disabled"):
            return None
        if not self.why:
            return Step.CRAWL.format(self.rule_id)
        return _STEP_BY_STOP.get(str(self.why.facts.get("stop")), ABOUT[self.why.cause].step).format(self.rule_id)

    @property
    def can_be_dismissed(self) -> bool:
        """Whether it is a warning. A failure can't be dismissed, since its run has read nothing."""
        has_failed = self.why and "status" in self.why.facts and self.why.cause != Cause.LATER_PAGE_FAILS
        return self.health in ("degraded", "stale") and bool(self.why) and not has_failed

    @property
    def dismiss_command(self) -> str | None:
        return f"rulecrawler status --dismiss {self.rule_id}" if self.can_be_dismissed else None

    def explained(self, say: messages.Say = str, zone: dt.tzinfo = dt.UTC) -> str | None:
        """The reason, with times in that zone."""
        if self.why and self.why.facts:
            return messages.explain(self.why, say, zone)
        return self.reason and one_line(self.reason)

    def as_news(self, say: messages.Say = str, zone: dt.tzinfo = dt.UTC) -> str:
        """The message that reports a change to this health."""
        name = label(self.rule_id, self.app_name, self.info_area)
        if self.health == "ok":
            return say(messages.HAS_RECOVERED).format(name=name)
        reason = (self.explained(say, zone) or "").rstrip(".")
        text = say(messages.IS_UNHEALTHY).format(
            name=name, health=say(self.health), reason=reason, command=self.next_command
        )
        return (
            f"{text} {say(messages.OR_DISMISS).format(command=self.dismiss_command)}" if self.can_be_dismissed else text
        )

    @property
    def news(self) -> str:
        return self.as_news()
