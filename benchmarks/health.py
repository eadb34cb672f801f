"""Simulates a year of runs on boards of many kinds, and counts the false alarms and the faults that are missed."""

import datetime as dt
import random
import statistics
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from benchmarks import lives
from rulecrawler.core.errors import Status
from rulecrawler.tracking.health import history as health
from rulecrawler.tracking.health.history import DAY, HOUR, History, Run, Shape

START = int(dt.datetime(2024, 1, 1, tzinfo=dt.UTC).timestamp())  # a Monday
YEAR = 365 * DAY
FAILING_FETCHES = 0.005  # each on its own: time-outs that no one should hear of


def is_workday(day: int) -> bool:
    return day % 7 < 5


class Board(NamedTuple):
    posts_on: Callable[[int], float]  # the chance of news on a day, counted from START
    dated: bool = True
    rows: Callable[[random.Random, int], int] = lambda rng, rows: 20  # tomorrow's, from today's


BOARDS = {
    "posts every day": Board(lambda day: 1),
    "posts on workdays": Board(lambda day: 0.8 * is_workday(day)),
    "posts weekly, no dates": Board(lambda day: 1 / 7, dated=False),
    "posts monthly": Board(lambda day: 1 / 30),
    "posts twice a year": Board(lambda day: day % 182 == 100),
    "posts twice a year, no dates": Board(lambda day: day % 182 == 100, dated=False),
    "list drifts between 5 and 30 rows": Board(
        lambda day: 0.5, rows=lambda rng, rows: min(30, max(5, rows + rng.randint(-2, 2)))
    ),
    "silent for a 7-week vacation": Board(lambda day: 0.8 * is_workday(day) * (not 190 <= day % 365 < 239)),
}
CRONS: dict[str, Callable[[int], bool]] = {
    "every 4 hours": lambda hour: hour % 4 == 0,
    "daily": lambda hour: hour % 24 == 6,
    "office hours": lambda hour: is_workday(hour // 24) and hour % 24 in (9, 13, 17),
}
LIVES = {
    "dated": {},
    "dated, with paging": {"next_page_selector": "a.next"},
    "undated": {"is_dated": False},
    "undated, with paging": {"is_dated": False, "next_page_selector": "a.next"},
}
FAULTS: dict[str, Callable[[Run], Run | None]] = {
    "redesign": lambda run: Run(run.at, Status.NO_ITEMS),
    "site gone": lambda run: Run(run.at, Status.FETCH_FAILED),
    "list shrinks to a tenth": lambda run: run._replace(shape=Shape(max(1, (run.shape or Shape(20)).rows // 10))),
    "half the rows skipped": lambda run: run._replace(shape=Shape(20, skipped=10)),
    "dates unreadable": lambda run: run._replace(shape=Shape(20, undated=20)),
    "page frozen": lambda run: run._replace(news=False),
    "cron dead": lambda run: None,
}


def runs(board: Board, cron: Callable[[int], bool], rng: random.Random, days: int) -> Iterator[tuple[int, Run | None]]:
    """Every hour, with the run that cron starts in it, if any."""
    earlier = [day for day in range(-3650, 0) if rng.random() < board.posts_on(day)][-20:]
    dates = [dt.date(2024, 1, 1) + dt.timedelta(day) for day in earlier if board.dated]
    rows, unseen = 20, True
    for hour in range(days * 24):
        at = START + hour * HOUR
        if hour % 24 == 10:
            rows, unseen = board.rows(rng, rows), unseen or rng.random() < board.posts_on(hour // 24)
        if not cron(hour):
            yield at, None
        elif rng.random() < FAILING_FETCHES:
            yield at, Run(at, Status.FETCH_FAILED)
        else:
            yield at, Run(at, Status.OK, None, Shape(rows), unseen, dates)
            unseen = False


def is_alarming(history: History, now: int) -> bool:
    """As the view `rule_health` has it."""
    overdue = min(health.run_overdue_at(history), health.news_overdue_at(history) or now)
    return history.health in ("broken", "degraded") or (history.last_at > 0 and overdue < now)


def false_alarms(board: Board, cron: Callable[[int], bool], seed: int) -> int:
    history, alarms, was_alarming = History(), 0, False
    for at, run in runs(board, cron, random.Random(seed), 365):
        history = health.observe(history, run) if run else history
        alarming = is_alarming(history, at)
        alarms, was_alarming = alarms + (alarming and not was_alarming), alarming
    return alarms


def days_to_notice(board: Board, cron: Callable[[int], bool], fault: str, seed: int) -> float | None:
    """The fault starts on a random day of the first half-year, and is missed if the year ends with no alarm."""
    rng = random.Random(seed)
    history, onset = History(), START + rng.randint(30, 180) * DAY
    for at, run in runs(board, cron, rng, 365):
        run = FAULTS[fault](run) if run and at >= onset else run
        history = health.observe(history, run) if run else history
        if at >= onset and is_alarming(history, at):
            return (at - onset) / DAY
    return None


def lives_figures(years: int) -> None:
    """With real rows, so that the track stage is judged too. Each life is a year of daily runs."""
    print(f"In {years} ordinary years of each kind of rule: false alarms; notices, and those lost or doubled")
    for name, kind in LIVES.items():
        played = [lives.live(lives.Life(seed, **kind), 365, lives.ORDINARY) for seed in range(years)]
        alarms = sum(later > earlier for life in played for earlier, later in pairwise(life.alarms))
        print(f"  {name:36}{alarms:4}{sum(len(life.posted) for life in played):8,}{sum(map(_faults, played)):4}")
    print("Troubles, on each kind of rule: how many were repaired, told, silent, and wrong")
    for problem in (lives.floods, lives.marks_new_rows):
        endings = Counter(_ending(problem, kind, seed) for kind in LIVES.values() for seed in range(years))
        print(f"  {problem.__name__:36}", *(f"{endings[one]:4}" for one in ("kept", "told", "silent", "wrong")))


def _faults(life: lives.Life) -> int:
    return len(life.unheard()) + sum(map(len, life.wrongs().values()))


def _ending(problem: Callable[[lives.Life], None], kind: dict, seed: int) -> str:
    life = lives.Life(seed, **kind)
    lives.live(life, life.chance.randint(1, 60), lives.ORDINARY)
    problem(life)
    lives.live(life, len(life.alarms) + 10, lives.ORDINARY)
    if life.wrongs():
        return "wrong"
    if not life.unheard():
        return "kept"
    return "told" if any(life.alarms) else "silent"


def main(seeds: int = 20) -> None:
    print(f"False alarms in {seeds * len(CRONS)} simulated years of each board")
    for name, board in BOARDS.items():
        print(f"  {name:36}{sum(false_alarms(board, cron, s) for cron in CRONS.values() for s in range(seeds)):4}")
    print("Faults, on every board and schedule: missed, and the median days to the alarm")
    for fault in FAULTS:
        cases = [(board, cron, seed) for board in BOARDS.values() for cron in CRONS.values() for seed in range(5)]
        delays = [days_to_notice(board, cron, fault, seed) for board, cron, seed in cases]
        noticed = [delay for delay in delays if delay is not None]
        print(f"  {fault:36}{len(delays) - len(noticed):4} of {len(delays)} {statistics.median(noticed):6.1f}")


if __name__ == "__main__":
    main()
    lives_figures(50)
