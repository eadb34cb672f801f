"""A rule's state after a run."""

from rulecrawler.core.causes import Cause
from rulecrawler.core.errors import GOOD, Status
from rulecrawler.tracking.health import history as health
from rulecrawler.tracking.lists.checks import is_cut_to_its_top
from rulecrawler.tracking.polling import Pace
from rulecrawler.tracking.result import Result
from rulecrawler.tracking.state import CacheValidators, RuleState
from rulecrawler.tracking.track import Findings


def state_after(result: Result, findings: Findings, news: int) -> RuleState:
    """`news` counts the items that the rule listed for the first time."""
    state, row = result.before, result.row
    is_good = result.status in GOOD
    state = state._replace(validators=result.validators if is_good and findings.is_settled else CacheValidators())
    if result.offline:
        return state
    history = health.observe(state.history._replace(dismissed=result.dismissed), _as_run(result, findings, bool(news)))
    wait = _back_off(result, history)
    if wait:
        history = history._replace(facts={**history.facts, "resume_at": history.last_at + wait})
    if findings.snapshot:
        state = state._replace(remembered=findings.snapshot.as_text(), must_rematch=False)
    # An edit is settled only once the whole list has been matched with what was read before it.
    is_matched = bool(result.scan) and (not result.edited or (is_good and bool(result.items)))
    keeps_old_rule = state.must_rematch and result.edited  # see `RuleState.is_edited`
    return _paced(state, result, history, news if findings.news else 0)._replace(
        history=history,
        fingerprint=state.fingerprint if keeps_old_rule else row.fingerprint,
        resume_at=history.last_at + wait if wait else 0,
        last_ok_at=result.started_at.timestamp() if is_good else state.last_ok_at,
        reading_fingerprint=row.reading_fingerprint if is_matched else state.reading_fingerprint,
    )


def _paced(state: RuleState, result: Result, history: health.History, news: int) -> RuleState:
    """The state with the time of the next run. A rule that fails, or may have missed something, is due at once."""
    rule = result.rule
    if not rule or not rule.max_interval_minutes or result.status not in GOOD:
        return state._replace(next_run_at=0)
    pace, rows = Pace(*state.pace).after(history.last_at, news), history.shape[0] if history.shape else 0
    is_calm = not history.cause and news * 2 <= rows and bool(state.validators.request or rule.is_paged)
    least, most = 60 * rule.interval_minutes, 60 * rule.max_interval_minutes
    return state._replace(pace=pace, next_run_at=pace.next_run(least, most, rows) if is_calm else 0)


def _as_run(result: Result, findings: Findings, has_news: bool) -> health.Run:
    rule = result.rule
    return health.Run(
        int(result.started_at.timestamp()),
        result.status,
        result.message,
        result.shape,
        has_news,
        days=(item.date for item in result.items if item.date),
        size_varies=bool(rule and (rule.allow_empty or rule.source.is_dated)),
        is_resized=bool(result.scan and (is_cut_to_its_top(result.scan) or (rule and rule.is_paged and result.edited))),
        cause=result.cause,
        may_pass=result.may_pass,
        warning=findings.warning if result.scan else result.before.history.warning,
        lost_field=findings.lost_field,
        pending=findings.pending,
    )


def _back_off(result: Result, history: health.History) -> int:
    """A password that was refused is not sent again at once, since that could lock the account."""
    if result.status != Status.FETCH_FAILED:
        return 0
    has_steps = result.row["steps_before"] or result.row["steps_after"]
    return health.back_off(history, at_once=bool(has_steps) and result.cause == Cause.LOGIN_PAGE)
