"""The page that shows how the rules are doing."""

from collections import Counter
from typing import NamedTuple

from flask import Blueprint, current_app, render_template

from rulecrawler.core.errors import GOOD, Status
from rulecrawler.core.safe import one_line
from rulecrawler.store.recent_runs import MOST, PastRun, recent_runs
from rulecrawler.store.sections import Section
from rulecrawler.store.verdicts import all_verdicts
from rulecrawler.tracking.verdict import WORST_FIRST, Verdict
from rulecrawler.web.reader.asking import asked, number

PAGE = 100
_HEIGHT, _LEAST_HEIGHT, _STEP = 24, 3, 5

routes = Blueprint("sources", __name__)


class Bar(NamedTuple):
    run: PastRun
    kind: str
    x: int
    height: int


@routes.get("/sources")
def sources() -> str:
    after = number("after")
    with asked() as (session, view):
        rules = [v for v in all_verdicts(session) if view.scope.covers(Section(v.app_name, v.info_area or ""))]
        rest = [verdict for verdict in rules if after is None or _rank(verdict) > after]
        runs = recent_runs(session, (verdict.rule_id for verdict in rest[:PAGE]))
    return render_template(
        "sources.html",
        view=view._replace(q=""),
        counts=Counter(verdict.health for verdict in rules),
        rows=[(v._replace(reason=one_line(v.reason or "")), _bars(runs[v.rule_id])) for v in rest[:PAGE]],
        next_after=_rank(rest[PAGE - 1]) if len(rest) > PAGE else None,
        zone=current_app.config["ZONE"],
        chart=(MOST * _STEP, _HEIGHT),
    )


def _rank(verdict: Verdict) -> int:
    return WORST_FIRST.index(verdict.health) * 10**15 + verdict.rule_id


def _bars(runs: list[PastRun]) -> list[Bar]:
    """The newest is at the right edge. A good run is as tall as its list was long; a failed one has the full height."""
    bars, rows, most = [], 0, max([1, *(run.rows_found for run in runs)])
    for position, run in enumerate(runs, MOST - len(runs)):
        rows = run.rows_found or (rows if run.status == Status.UNCHANGED else 0)
        if run.status in GOOD or run.status == Status.PARTIAL:
            kind = "partial" if run.status == Status.PARTIAL else "news" if run.items_new else "quiet"
            bars.append(Bar(run, kind, position * _STEP, max(_LEAST_HEIGHT, (_HEIGHT - 6) * rows // most)))
        else:
            bars.append(Bar(run, "failed", position * _STEP, _HEIGHT))
    return bars
