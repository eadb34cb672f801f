"""`/sources`: each rule's health and recent runs. Also explains why a list is empty."""

import datetime as dt
import re
from collections import Counter
from typing import NamedTuple

from flask import Blueprint, abort, current_app, render_template, request
from markupsafe import Markup

from rulecrawler.core.errors import GOOD, Status
from rulecrawler.core.i18n import translations
from rulecrawler.core.text.display import masked_address, one_line, public_link
from rulecrawler.core.urls.parts import host_of, join
from rulecrawler.search.words import fold
from rulecrawler.store.db.connection import Session
from rulecrawler.store.queries.item_parts import public_address, web_link
from rulecrawler.store.queries.keyset import FROM_THE_TOP, Start
from rulecrawler.store.queries.scope import Scope
from rulecrawler.store.queries.sections import Section, board_addresses
from rulecrawler.store.rules.health import all_statuses
from rulecrawler.store.rules.repairs import last_repairs
from rulecrawler.store.rules.runs import MOST, PastRun, recent_runs
from rulecrawler.tracking.health import messages
from rulecrawler.tracking.health.status import WORST_FIRST, HealthStatus
from rulecrawler.web.site.i18n import Language, language
from rulecrawler.web.site.pagination import ResultPage, beyond, page_of
from rulecrawler.web.site.params import asked, number

_HEIGHT, _TALLEST_GOOD, _LEAST_HEIGHT = 24, 18, 3
_BAR, _STEP = 4, 5
PAGE = 100
_FAILURES_NAMED = 5
_IDS_PER_HEALTH = 10**15
_AMBIGUOUS_LOGIN = re.compile(r"[^/?#]*//[^/?#]*:[^/?#]*[/?#].*@", re.S)  # a password may hold a / ? or #

routes = Blueprint("sources", __name__)


class Chart(NamedTuple):
    bars: Markup  # SVG
    runs: int
    failures: int
    width: int = MOST * _STEP
    height: int = _HEIGHT


class Charts:
    """Nothing but numbers, times and the site's own words goes into their markup."""

    def __init__(self, say: Language, zone: dt.tzinfo) -> None:
        self._zone = zone
        self._counts = say("rows: {rows}, new: {new}", rows="{}", new="{}")
        self.kinds = {
            "news": say("new items"),
            "quiet": say("nothing new"),
            "partial": say("partial"),
            "failed": say("failed"),
        }

    def draw(self, runs: list[PastRun]) -> Chart:
        """The newest is at the right edge. A good run is as tall as its list was long, and a failed one is taller."""
        bars, rows, kinds = [], 0, list(map(_kind, runs))
        longest = max([1, *(run.rows_found for run in runs)])
        for position, (run, kind) in enumerate(zip(runs, kinds, strict=True), MOST - len(runs)):
            if run.rows_found or run.status != Status.UNCHANGED:
                rows = run.rows_found
            height = _HEIGHT if kind == "failed" else max(_LEAST_HEIGHT, _TALLEST_GOOD * rows // longest)
            shape = f'x="{position * _STEP}" y="{_HEIGHT - height}" width="{_BAR}" height="{height}"'
            bars.append(f'<rect class="{kind}" {shape}><title>{self._label(run, kind)}</title></rect>')
        return Chart(Markup("".join(bars)), len(runs), kinds.count("failed"))

    def _label(self, run: PastRun, kind: str) -> str:
        started = run.started_at.astimezone(self._zone).isoformat(" ")[:16] if run.started_at else ""
        return f"{started} {self.kinds[kind]}; {self._counts.format(int(run.rows_found), int(run.items_new))}"


def _kind(run: PastRun) -> str:
    if run.status == Status.PARTIAL:
        return "partial"
    if run.status not in GOOD:
        return "failed"
    return "news" if run.items_new else "quiet"


class Problem(NamedTuple):
    """A rule's problem, in the reader's language."""

    rule_status: HealthStatus
    cause: str
    advice: str = ""
    report: str = ""  # the run's own, in English


class SourceRow(NamedTuple):
    rule_status: HealthStatus
    position: int
    problem: Problem
    board: str | None
    chart: Chart


class EmptyList(NamedTuple):
    """Why a list has no items."""

    rules: int
    enabled: int
    has_run: bool
    failures: list[Problem]


@routes.get("/sources")
def sources() -> str:
    name, health = request.args.get("name", "").strip(), request.args.get("health", "")
    if health not in ("", *WORST_FIRST):
        abort(400, "health")
    with asked() as (session, view):
        every = statuses_in(session, view.scope)
        named = _named(session, every, name)
        # A page's walk goes from high ranks to low ones.
        ranked = [(-_position(rule_status), rule_status) for rule_status in named if health in ("", rule_status.health)]
        page = page_of(lambda start: beyond(ranked, start), _start(), PAGE)
        ids = [rule_status.rule_id for rule_status in page.rows]
        runs, addresses = recent_runs(session, ids), board_addresses(session, ids)
        repaired = last_repairs(session)
    charts = Charts(language(), current_app.config["ZONE"])
    rows = [
        SourceRow(one, _position(one), _problem(one), _board(*addresses[one.rule_id]), charts.draw(runs[one.rule_id]))
        for one in page.rows
    ]
    return render_template(
        "sources.html",
        view=view._replace(q=""),
        name=name,
        health=health,
        has_rules=bool(every),
        counts=Counter(rule_status.health for rule_status in named),
        page=ResultPage(rows, page.is_first, page.is_last),
        kinds=charts.kinds,
        repaired=repaired,
    )


def why_empty(session: Session, scope: Scope) -> EmptyList:
    rule_statuses = statuses_in(session, scope)
    enabled = [rule_status for rule_status in rule_statuses if rule_status.health != "disabled"]
    failures = [rule_status for rule_status in enabled if rule_status.reason]
    has_run = any(rule_status.last_ok_at or rule_status.reason for rule_status in rule_statuses)
    return EmptyList(len(rule_statuses), len(enabled), has_run, list(map(_problem, failures[:_FAILURES_NAMED])))


def statuses_in(session: Session, scope: Scope) -> list[HealthStatus]:
    rule_statuses = all_statuses(session)
    if scope.is_all:
        return rule_statuses
    return [one for one in rule_statuses if scope.has_rule(one.rule_id, Section(one.app_name, one.info_area or ""))]


def _named(session: Session, rule_statuses: list[HealthStatus], name: str) -> list[HealthStatus]:
    """By words of "Site / Section", by a rule's id, or by its board's host."""
    if not (words := fold(name).split()):
        return rule_statuses
    addresses = board_addresses(session, [one.rule_id for one in rule_statuses])

    def is_named(one: HealthStatus) -> bool:
        shown = fold(f"{one.app_name} / {one.info_area or ''} {host_of(_board(*addresses[one.rule_id]) or '')}")
        return name.lstrip("#") == str(one.rule_id) or all(word in shown for word in words)

    return list(filter(is_named, rule_statuses))


def _position(rule_status: HealthStatus) -> int:
    return WORST_FIRST.index(rule_status.health) * _IDS_PER_HEALTH + rule_status.rule_id


def _start() -> Start:
    after, before = number("after"), number("before")
    if before is not None:
        return Start(-before, upwards=True)
    return FROM_THE_TOP if after is None else Start(-after)


def _problem(rule_status: HealthStatus) -> Problem:
    """`one_line` also masks the secrets in what an earlier release stored."""
    if not rule_status.why or not rule_status.why.facts:
        return Problem(rule_status, one_line(rule_status.reason or ""))
    gettext = translations(language().code, "reasons").gettext
    why = rule_status.why
    cause = messages.cause(why, gettext, current_app.config["ZONE"])
    report = messages.report(why)
    return Problem(rule_status, one_line(cause), messages.advice(why, gettext), one_line(report))


def _board(page_url: str | None, list_url: str) -> str | None:
    """The rule's page for people, or else its site. The rest of `crawl_url` may be a secret."""
    if page_url and not _AMBIGUOUS_LOGIN.match(page_url):
        page = public_address(public_link(page_url, page_url))
        if masked_address(page) == page:
            return web_link(page)
    site = not _AMBIGUOUS_LOGIN.match(list_url) and join(f"{public_address(list_url)}/", "/")
    return site or None
