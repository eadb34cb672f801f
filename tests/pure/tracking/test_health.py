import pytest

from benchmarks import health as simulated
from rulecrawler.core.errors import Status
from rulecrawler.tracking.health import history as health
from rulecrawler.tracking.health.history import DAY, HOUR, History, Run, Shape
from rulecrawler.tracking.state import RuleState
from tests.support.reading import rule

FULL, FAILED = Shape(20), Status.FETCH_FAILED


def after(*steps, every=HOUR, **details):
    """Each step is a status, or the shape of a good run."""
    history = History()
    for number, step in enumerate(steps):
        status, shape = (Status.OK, step) if isinstance(step, Shape) else (step, None)
        history = health.observe(history, Run(simulated.START + number * every, status, "why", shape, **details))
    return history


@pytest.mark.parametrize(
    ("steps", "rule_status", "words"),
    [
        ([FAILED], "degraded", "fetch_failed: why"),
        ([FULL, FAILED, FAILED], "ok", "fetch_failed"),
        ([FULL, FAILED, Status.BLOCKED, Status.NOT_TEXT], "broken", "3 runs in a row"),
        ([FULL, FAILED, FAILED, Status.UNCHANGED, FAILED], "ok", ""),
        *[([FULL, status], "broken", status) for status in ("no_items", "area_not_found", "bad_rule", "timeout")],
        ([FULL, Status.NO_ITEMS, FAILED], "broken", "fetch_failed"),
        ([FULL, Status.NO_ITEMS, FULL], "ok", ""),
        ([FULL, Status.PARTIAL, Status.PARTIAL], "ok", "partial"),
        ([FULL, *[Status.PARTIAL] * 3], "degraded", "partial"),
        ([FULL, *[Status.UNCHANGED] * 3, Shape(2)], "degraded", "shrunk to 2 rows, from at least 20"),
        ([*[FULL] * 4, Shape(2), Status.UNCHANGED], "degraded", "shrunk"),
        ([*[FULL] * 4, Shape(2), FULL], "ok", ""),
        ([*[FULL] * 4, Shape(14)], "ok", ""),
        ([*[FULL] * 4, Shape(20, skipped=9)], "degraded", "9 of 20 rows are skipped"),
        ([*[FULL] * 4, Shape(20, undated=20)], "degraded", "no readable date"),
        ([Shape(20, 9, 11)] * 5, "ok", ""),
        ([*[FULL] * 4, Shape(20, 1, 2)], "ok", ""),
    ],
)
def test_verdicts(steps, rule_status, words):
    history = after(*steps)
    assert (history.health, words in (history.reason or "")) == (rule_status, True)


@pytest.mark.parametrize(
    ("steps", "is_good"),
    [
        ([], False),
        ([FULL], True),
        ([FULL, Status.UNCHANGED], True),
        ([FULL, FAILED], False),
        ([FULL, Status.PARTIAL], False),
        ([FULL, Status.NO_ITEMS], False),
        ([FULL, FAILED, FULL], True),
    ],
)
def test_the_last_run_is_told_from_others_in_the_same_second(steps, is_good):
    assert after(*steps, every=0).was_last_run_good == is_good


def test_a_list_that_may_be_empty_has_no_usual_size():
    assert after(*[FULL] * 5, Shape(0), size_varies=True).health == "ok"


def test_a_lasting_change_becomes_the_new_normal():
    month = [FULL] * 30 * 24
    assert after(*month, *[Shape(5)] * 6 * 24).health == "degraded"
    assert after(*month, *[Shape(5)] * 8 * 24).health == "ok"
    assert after(*[FULL] * 4, *[Shape(5)] * 10).health == "ok"


def test_back_off_starts_at_the_third_failure_and_ends_at_a_day():
    assert [health.back_off(after(*[FAILED] * n)) / HOUR for n in (2, 3, 4, 10, 500)] == [0, 0.25, 0.5, 24, 24]


def test_an_edit_ends_the_back_off_but_not_the_interval():
    history = after(*[FAILED] * 3)
    state = RuleState(
        history=history, fingerprint=rule().row.fingerprint, resume_at=history.last_at + health.back_off(history)
    )
    soon, later = history.last_at + 60, history.last_at + HOUR
    assert [state.is_due(rule().row, at) for at in (soon, later)] == [False, True]
    assert state.is_due(rule(notes="edited").row, soon)
    assert [state.is_due(rule(interval_minutes=60).row, at) for at in (soon, later - 5)] == [False, True]


@pytest.mark.parametrize("cron", simulated.CRONS)
@pytest.mark.parametrize("board", [name for name in simulated.BOARDS if name.startswith("posts")])
def test_a_year_of_weekends_time_outs_and_slow_boards_raises_no_alarm(board, cron):
    assert simulated.false_alarms(simulated.BOARDS[board], simulated.CRONS[cron], seed=1) == 0


@pytest.mark.parametrize("fault", simulated.FAULTS)
def test_every_fault_is_noticed(fault):
    days = simulated.days_to_notice(simulated.BOARDS["posts on workdays"], simulated.CRONS["every 4 hours"], fault, 1)
    assert days <= (30 if fault == "page frozen" else 1)


def test_the_memory_stays_small():
    assert len(repr(after(*[FULL] * 3000, every=DAY, news=True))) < 1500
