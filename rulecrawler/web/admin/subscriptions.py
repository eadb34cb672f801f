"""Subscriptions: the list, a form with a preview, and test messages."""

from typing import Any

from flask import Blueprint, Response, abort, render_template, request

from rulecrawler.actions import subscriptions
from rulecrawler.notify.targets import FIELDS, target_from
from rulecrawler.store.queries.sections import all_sections
from rulecrawler.web.admin.context import admin_context, given_text, go_to, t

routes = Blueprint("subscribing", __name__)

_COLUMNS = "name kind app_name info_area query title_regex schedule remind_field remind_days".split()


@routes.get("/subscriptions")
def overview() -> str:
    with admin_context().database.reading() as session:
        return render_template("admin/subscriptions.html", subscriptions=subscriptions.overview(session))


@routes.get("/subscriptions/new")
@routes.get("/subscriptions/<id:number>")
def form(number: int | None = None) -> Response:
    return _form_page(number, _stored(number), {})


@routes.post("/subscriptions/new/preview")
@routes.post("/subscriptions/<id:number>/preview")
def preview(number: int | None = None) -> Response:
    """A target that is still to be typed is no mistake yet."""
    problems = _problems(without_target=not _target())
    return _form_page(number, _stored(number) | _typed(), problems)


@routes.post("/subscriptions/new")
@routes.post("/subscriptions/<id:number>")
def save(number: int | None = None) -> Response:
    stored = _stored(number)
    if problems := _problems(without_target=bool(stored) and not _target()):
        return _form_page(number, stored | _typed(), problems, 422)
    # Only what this person changed is written, so that another's change to some other column stays.
    changes = {name: text for name, text in _typed().items() if not stored or text != given_text(f"shown_{name}")}
    with admin_context().database.writing() as session:
        subscriptions.save(session, changes | {"target": _target()}, number)
    return go_to("/admin/subscriptions", done="saved")


@routes.post("/subscriptions/<id:number>/enabled")
def set_enabled(number: int) -> Response:
    with admin_context().database.writing() as session:
        subscriptions.save(session, {"enabled": request.form.get("enabled") == "true"}, number)
    return go_to("/admin/subscriptions")


@routes.post("/subscriptions/<id:number>/delete")
def delete(number: int) -> Response:
    with admin_context().database.writing() as session:
        subscriptions.delete(session, number)
    return go_to("/admin/subscriptions", done="deleted")


@routes.post("/subscriptions/<id:number>/test")
def send_test(number: int) -> Response:
    database = admin_context().database
    job = admin_context().jobs.start(
        "message",
        t("Sending a test message…"),
        lambda: subscriptions.send_test(database, number),
        key=str(number),
    )
    return go_to(f"/admin/subscriptions/{job.key}/test")


@routes.get("/subscriptions/<id:number>/test")
def test_result(number: int) -> str:
    return render_template("admin/tested.html", error=admin_context().jobs.result("message", str(number)))


def _stored(number: int | None) -> dict[str, Any]:
    """Its target is masked. A new subscription has no columns."""
    if number is None:
        return {}
    with admin_context().database.reading() as session:
        return next((one for one in subscriptions.overview(session) if one["id"] == number), None) or abort(404)


def _typed() -> dict[str, str]:
    """All but the target, which is never sent back."""
    return {name: given_text(name) for name in _COLUMNS}


def _target() -> str:
    return target_from(given_text("service"), given_text("target"), {name: given_text(name) for name in FIELDS})


def _problems(without_target: bool) -> dict[str, str]:
    with admin_context().database.reading() as session:
        problems = subscriptions.check(session, _typed() | {"target": _target()})
    return {name: problem for name, problem in problems.items() if name != "target" or not without_target}


def _form_page(number: int | None, columns: dict[str, Any], problems: dict[str, str], status: int = 200) -> Response:
    is_asked = request.method == "POST" and not set(problems) - {"target"} and columns["kind"] != "health"
    with admin_context().previewing(), admin_context().database.reading() as session:
        found = subscriptions.preview(session, _typed()) if is_asked else None
        sections = all_sections(session, "") if request.method == "GET" else []
    page = render_template(
        "admin/subscription.html", number=number, columns=columns, problems=problems, preview=found, sections=sections
    )
    return Response(page, status)
