"""Which runs call for auto-repair, and when an attempt is due. Times are Unix seconds."""

from typing import NamedTuple

from rulecrawler.core.causes import Cause, Trait, has_trait
from rulecrawler.core.errors import GOOD, Status
from rulecrawler.core.urls.identity import digest
from rulecrawler.core.urls.patterns import is_sent_home
from rulecrawler.rules.request.redirects import after_redirects
from rulecrawler.tracking.health import history as health
from rulecrawler.tracking.result import Result


class RuleProblem(NamedTuple):
    """What is kept of a run that calls for auto-repair, in place of its page and items."""

    kind: str  # equal in two runs that have the same problem
    is_urgent: bool  # it needn't wait for a second run
    mark: str  # of the rule and its page
    run_at: int
    previous_run_at: int
    was_well: bool  # before this run


class RepairAttempts(NamedTuple):
    """Stored as a JSON object, so a new field needs a default."""

    kind: str = ""
    noticed_at: int = 0  # the last run that had this problem
    has_lasted: bool = False  # the run before had it too
    tried_mark: str = ""
    tried_at: int = 0

    def noticing(self, problem: RuleProblem) -> "RepairAttempts":
        has_lasted = (self.kind, self.noticed_at) == (problem.kind, problem.previous_run_at)
        return self._replace(kind=problem.kind, noticed_at=problem.run_at, has_lasted=has_lasted)

    def is_due(self, problem: RuleProblem) -> bool:
        """A fruitless attempt is not repeated until the page or the rule changes, or a day has passed."""
        is_repeat = self.tried_mark == self._mark(problem) and 0 <= problem.run_at - self.tried_at < health.DAY
        return (problem.is_urgent or self.has_lasted) and not is_repeat

    def having_tried(self, problem: RuleProblem) -> "RepairAttempts":
        return self._replace(tried_mark=self._mark(problem), tried_at=problem.run_at)

    def _mark(self, problem: RuleProblem) -> str:
        """The key that detects a repeated attempt.

        It changes once a problem has lasted, since repair then tries more.
        """
        return f"{problem.mark}{'+' * self.has_lasted}"


def problem_of(result: Result) -> RuleProblem | None:
    """The problem that a committed run has met, if it calls for auto-repair."""
    if not result.rule or not result.rule.auto_repair or result.offline or not result.state.has_read:
        return None
    if not (kind := _kind(result)):
        return None
    before, history = result.before.history, result.state.history
    page = result.page_mark or result.validators.rows_digest
    return RuleProblem(
        kind,
        is_urgent=has_trait(history.cause, Trait.REDRAFT),
        mark=digest(f"{kind} {page} {result.row.fingerprint}"),
        run_at=history.last_at,
        previous_run_at=before.last_at,
        was_well=before.health in ("new", "ok"),
    )


def is_stale(history: health.History, now: float) -> bool:
    overdue_at = health.news_overdue_at(history)
    return overdue_at is not None and overdue_at < now


def _kind(result: Result) -> str | None:
    assert result.rule
    history = result.state.history
    if history.cause == Cause.LOGIN_PAGE and (result.status == Status.FETCH_FAILED or result.rule.source.steps):
        return None  # a password that was refused is not sent again
    if has_trait(history.cause, Trait.SEARCH_SITE) or (
        result.hops and is_sent_home(result.hops[0].url, result.page_url)
    ):
        return "no list"
    if has_trait(history.cause, Trait.REDRAFT):
        return history.cause
    if history.cause or result.status not in GOOD:
        return None
    if is_stale(history, history.last_at):
        return "stale"
    moved = after_redirects(result.rule, result.hops, result.page_url)
    return f"moved to {digest(moved['crawl_url'])}" if moved else None
