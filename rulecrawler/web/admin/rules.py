"""One rule: its form with the live preview, its history, and disabling and deleting it."""

import datetime as dt
from itertools import groupby
from typing import Any, NamedTuple

from flask import Blueprint, Response, abort, render_template, request

from rulecrawler.actions import health, rule_edit
from rulecrawler.actions.rule_edit import Edit, Versions
from rulecrawler.actions.rule_test import try_out
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.page import Page
from rulecrawler.fetch.service import FetchService
from rulecrawler.rules.columns import COLUMNS, Topic
from rulecrawler.rules.form import Typed, as_text
from rulecrawler.rules.row import RuleRow
from rulecrawler.store.db.connection import Database
from rulecrawler.store.rules.health import all_statuses
from rulecrawler.store.rules.privacy import private_rules
from rulecrawler.store.rules.rules import last_run
from rulecrawler.store.rules.runs import next_runs
from rulecrawler.web.admin.context import admin_context, given_number, go_to, now, refusal, t
from rulecrawler.web.admin.jobs import Unfinished

routes = Blueprint("editing", __name__)

_BY_TOPIC = sorted(COLUMNS.values(), key=lambda column: list(Topic).index(column.topic))
_GROUPS = {topic: list(columns) for topic, columns in groupby(_BY_TOPIC, lambda column: column.topic)}
_OF_THE_REQUEST = [*(column.name for column in _GROUPS[Topic.REQUEST]), "timezone", "first_page"]


class _Fetched(NamedTuple):
    page: Page
    at: dt.datetime


@routes.get("/rules/new")
@routes.get("/rules/<id:rule_id>")
def form(rule_id: int | None = None) -> Response:
    if rule_id is None:
        return _form_page(Versions(), 0)
    versions = _versions(rule_id)
    if not versions.current:
        return go_to(f"/admin/rules/{rule_id}/history")
    with admin_context().database.reading() as session:
        rule_status = next(
            (rule_status for rule_status in all_statuses(session) if rule_status.rule_id == rule_id), None
        )
        run, private = last_run(session, rule_id), private_rules(session)
        next_run = next_runs(session).get(rule_id)
    return _form_page(versions, versions.latest, rule_status=rule_status, run=run, next_run=next_run, private=private)


@routes.post("/rules/new")
@routes.post("/rules/<id:rule_id>")
def save(rule_id: int | None = None) -> Response:
    version = given_number("version")
    edit = rule_edit.save(admin_context().database, rule_id, version, _typed(), given_number("overruled", -1))
    if edit.saved_id:
        return go_to(f"/admin/rules/{edit.saved_id}", done="saved")
    return _form_page(edit.versions, version, 409 if edit.is_acceptable else 422, edit=edit, is_refused=True)


@routes.post("/rules/new/fetch")
@routes.post("/rules/<id:rule_id>/fetch")
def fetch(rule_id: int | None = None) -> Response:
    """Only this asks the site, so that no request goes to an address that is half typed."""
    edit = _review(rule_id)
    if edit.can_be_tried:
        work = admin_context().fetching(lambda database, service: _first_page(database, service, edit.row))
        admin_context().jobs.start("page", t("Fetching the page…"), work, _request_key(edit.row))
    return go_to(f"/admin/rules/{rule_id or 'new'}/preview", 307)


@routes.post("/rules/new/preview")
@routes.post("/rules/<id:rule_id>/preview")
def preview(rule_id: int | None = None) -> Response:
    edit, version = _review(rule_id), given_number("version")
    job = admin_context().jobs.find("page", _request_key(edit.row))
    if not job or not edit.can_be_tried:
        return _form_page(edit.versions, version, edit=edit)
    try:
        fetched: _Fetched = job.result()
    except Unfinished:
        return _form_page(edit.versions, version, 202, edit=edit, job=job)
    except RunFailure as failure:
        return _form_page(edit.versions, version, edit=edit, failure=failure)
    with admin_context().previewing():
        attempt = try_out(admin_context().database, edit.row, fetched.page, now())
    return _form_page(edit.versions, version, edit=edit, attempt=attempt, fetched_at=fetched.at)


@routes.post("/rules/<id:rule_id>/enabled")
def set_enabled(rule_id: int) -> Response:
    rule_edit.set_enabled(admin_context().database, rule_id, request.form.get("enabled") == "true")
    return go_to(f"/admin/rules/{rule_id}")


@routes.post("/rules/<id:rule_id>/dismiss")
def dismiss(rule_id: int) -> Response:
    health.dismiss(admin_context().database, rule_id, now())
    return go_to(f"/admin/rules/{rule_id}")


@routes.post("/rules/<id:rule_id>/delete")
def delete(rule_id: int) -> Response:
    rule_edit.delete(admin_context().database, rule_id)
    return go_to(f"/admin/rules/{rule_id}/history")


@routes.get("/rules/<id:rule_id>/history")
def history(rule_id: int) -> str:
    versions = _versions(rule_id)
    return render_template("admin/history.html", versions=versions, row=versions.current or versions.earlier[-1])


@routes.post("/rules/<id:rule_id>/restore")
def restore(rule_id: int) -> Response:
    if note := rule_edit.restore(admin_context().database, rule_id, given_number("version"), given_number("seen")):
        return refusal(200, t("The rule is restored, but not wholly."), note)
    return go_to(f"/admin/rules/{rule_id}", done="restored")


def _versions(rule_id: int) -> Versions:
    with admin_context().database.reading() as session:
        versions = rule_edit.versions_of(session, rule_id)
    return versions if versions.current or versions.earlier else abort(404)


def _typed() -> Typed:
    """The submitted form. Of two values the last counts: a ticked box follows its hidden `false`."""
    texts = {name: request.form.getlist(name)[-1] for name in COLUMNS if name in request.form}
    return Typed(texts, request.form.getlist("remove"))


def _review(rule_id: int | None) -> Edit:
    with admin_context().database.reading() as session:
        return rule_edit.review(session, rule_id, given_number("version"), _typed())


def _request_key(row: RuleRow) -> str:
    """Rules with the same key get the same page."""
    return RuleRow({name: row[name] for name in _OF_THE_REQUEST}).fingerprint


def _first_page(database: Database, service: FetchService, row: RuleRow) -> _Fetched:
    """Raises RunFailure."""
    attempt = try_out(database, row, service, now())
    if not attempt.page:
        assert attempt.trial.failure
        raise attempt.trial.failure
    return _Fetched(attempt.page, now())


def _form_page(versions: Versions, version: int, status: int = 200, **shown: Any) -> Response:
    """The form of that version, with whatever has been typed into it but the secrets."""
    stored = versions.as_of(version)
    typed = {name: text for name, text in _typed().texts.items() if not COLUMNS[name].is_secret}
    page = render_template(
        "admin/edit.html",
        versions=versions,
        version=version,
        groups=_GROUPS,
        texts={name: as_text(name, stored[name]) for name in COLUMNS} | typed,
        in_use=set(RuleRow(stored).given),
        **shown,
    )
    return Response(page, status)
