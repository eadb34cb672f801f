"""Repair: the rules that need a person, each with a drafted repair, and the repairs that crawls have made."""

from typing import NamedTuple

from flask import Blueprint, Response, render_template, request

from rulecrawler.actions import rule_edit
from rulecrawler.actions.repair.run import Repaired, describe, describe_lost_fields, repair_rules
from rulecrawler.actions.rule_edit import Outdated, Versions
from rulecrawler.core.causes import AutomaticRepair
from rulecrawler.core.i18n import joined
from rulecrawler.rules.form import Typed
from rulecrawler.rules.secrets import masked_column
from rulecrawler.store.rules.health import all_statuses
from rulecrawler.store.rules.repairs import automatic_repairs
from rulecrawler.tracking.health.status import UNHEALTHY, HealthStatus
from rulecrawler.web.admin.context import admin_context, given_number, go_to, now, refusal, t
from rulecrawler.web.admin.crawls import start_crawl
from rulecrawler.web.site.params import language_code

PAGE = 10  # each costs its site a request or more
_REPAIRS_SHOWN = 30

routes = Blueprint("repairing", __name__)


class _AutoRepaired(NamedTuple):
    repair: AutomaticRepair
    story: str
    versions: Versions


@routes.get("/mend")
def unhealthy() -> str:
    skip, only = given_number("skip"), given_number("rule")
    with admin_context().database.reading() as session:
        rule_statuses = [rule_status for rule_status in all_statuses(session) if _is_listed(rule_status, only)]
        repaired_rules = [
            _AutoRepaired(repair, _story(repair), rule_edit.versions_of(session, repair.rule_id))
            for repair in automatic_repairs(session, most=_REPAIRS_SHOWN)
        ]
    paging = (skip, PAGE, len(rule_statuses) > skip + PAGE)
    return render_template(
        "admin/mend.html", rule_statuses=rule_statuses[skip : skip + PAGE], paging=paging, repaired_rules=repaired_rules
    )


@routes.post("/mend/<id:rule_id>")
def begin(rule_id: int) -> Response:
    work = admin_context().fetching(
        lambda database, service: list(repair_rules(database, service, [rule_id], False, now()))
    )
    job = admin_context().jobs.start("repair", t("Drafting a repair…"), work)
    return go_to(f"/admin/mend/drafts/{job.key}")


@routes.post("/mend/<id:rule_id>/renew")
def renew(rule_id: int) -> Response:
    """A new address, or the headers of a pasted request."""
    typed = Typed({name: request.form[name] for name in ("crawl_url", "headers") if name in request.form})
    with admin_context().database.reading() as session:
        version = rule_edit.versions_of(session, rule_id).latest
    edit = rule_edit.save(admin_context().database, rule_id, version, typed)
    if not edit.saved_id:
        return refusal(422, t("Nothing was saved."), joined(edit.problems.values() or [""]))
    return start_crawl([rule_id])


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
        lost=repair.lost_fields and describe_lost_fields(repair.lost_fields, language_code()),
    )


@routes.post("/mend/drafts/<key>")
def accept(key: str) -> Response:
    """It saves the very draft that was shown."""
    repaired = _drafted(key)
    if repaired.repair.changes:
        rule_edit.accept(admin_context().database, repaired.row, repaired.repair.changes)
    return start_crawl([repaired.row["id"]])


def _is_listed(rule_status: HealthStatus, only: int) -> bool:
    """A rule that is asked for is listed from its first failure, before that counts against its health."""
    return rule_status.rule_id == only and bool(rule_status.reason) if only else rule_status.health in UNHEALTHY


def _drafted(key: str) -> Repaired:
    if not (found := admin_context().jobs.result("repair", key)):
        raise Outdated
    return found[0]


def _story(repair: AutomaticRepair) -> str:
    changes = {name: masked_column(name, value) for name, value in repair.changes.items()}
    return describe(repair._replace(changes=changes), language_code())
