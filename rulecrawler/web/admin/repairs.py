"""Mend: the rules that need a person, each with a drafted repair, and the repairs that crawls have made."""

from typing import NamedTuple

from flask import Blueprint, Response, render_template

from rulecrawler.actions import rule_edit
from rulecrawler.actions.repair.run import Repaired, describe, repair_rules
from rulecrawler.actions.rule_edit import Outdated, Versions
from rulecrawler.core.causes import AutomaticRepair
from rulecrawler.rules.secrets import concealed
from rulecrawler.store.rules.health import all_verdicts
from rulecrawler.store.rules.repairs import automatic_repairs
from rulecrawler.tracking.health.status import AILING, Verdict
from rulecrawler.web.admin.context import desk, given_number, go_to, now, t
from rulecrawler.web.admin.crawls import start_crawl
from rulecrawler.web.site.params import language_code

PAGE = 10  # each costs its site a request or more
_REPAIRS_SHOWN = 30

routes = Blueprint("mending", __name__)


class _Mended(NamedTuple):
    repair: AutomaticRepair
    story: str
    versions: Versions


@routes.get("/mend")
def ailing() -> str:
    skip, only = given_number("skip"), given_number("rule")
    with desk().database.reading() as session:
        verdicts = [verdict for verdict in all_verdicts(session) if _is_listed(verdict, only)]
        mended = [
            _Mended(repair, _story(repair), rule_edit.versions_of(session, repair.rule_id))
            for repair in automatic_repairs(session, most=_REPAIRS_SHOWN)
        ]
    paging = (skip, PAGE, len(verdicts) > skip + PAGE)
    return render_template("admin/mend.html", verdicts=verdicts[skip : skip + PAGE], paging=paging, mended=mended)


@routes.post("/mend/<id:rule_id>")
def begin(rule_id: int) -> Response:
    work = desk().fetching(lambda database, service: list(repair_rules(database, service, [rule_id], False, now())))
    job = desk().jobs.start("repair", t("Drafting a repair…"), work)
    return go_to(f"/admin/mend/drafts/{job.key}")


@routes.get("/mend/drafts/<key>")
def draft(key: str) -> str:
    repaired = _drafted(key)
    row, repair = repaired.row, repaired.repair
    return render_template(
        "admin/draft.html",
        key=key,
        row=row,
        repair=repair,
        differences=rule_edit.differences(row, {**row, **repair.changes}),
    )


@routes.post("/mend/drafts/<key>")
def accept(key: str) -> Response:
    """It saves the very draft that was shown."""
    repaired = _drafted(key)
    if repaired.repair.changes:
        rule_edit.accept(desk().database, repaired.row, repaired.repair.changes)
    return start_crawl([repaired.row["id"]])


def _is_listed(verdict: Verdict, only: int) -> bool:
    """A rule that is asked for is listed from its first failure, before that counts against its health."""
    return verdict.rule_id == only and bool(verdict.reason) if only else verdict.health in AILING


def _drafted(key: str) -> Repaired:
    if not (found := desk().jobs.result("repair", key)):
        raise Outdated
    return found[0]


def _story(repair: AutomaticRepair) -> str:
    changes = {name: concealed(name, value) for name, value in repair.changes.items()}
    return describe(repair._replace(changes=changes), language_code())
