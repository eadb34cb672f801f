"""The picker: a page's items beside the page itself, for a new rule or to correct an old one."""

from collections.abc import Callable

from flask import Blueprint, Response, abort, render_template, request

from rulecrawler.actions.add import picker
from rulecrawler.actions.add.picker import Choices, PickerPage
from rulecrawler.actions.discovery.attempt import Request
from rulecrawler.actions.rule_edit import shown_statement
from rulecrawler.core.errors import RunFailure
from rulecrawler.fetch.service import FetchService
from rulecrawler.infer.draft.picks import PARTS, Clicks
from rulecrawler.rules.secrets import masked_column
from rulecrawler.store.db.connection import Database
from rulecrawler.store.rules.rules import rule_rows
from rulecrawler.web.admin.context import admin_context, given_number, given_text, go_to, now, t
from rulecrawler.web.admin.crawls import start_crawl

routes = Blueprint("picker", __name__)

_BY_TICK = {"fetch_articles": True, "fetch_attachments": True, "max_interval_minutes": 360}
_FIELD = "field:"  # before an extra field's name, in the form
# The copy holds nothing that runs or loads. Should something slip through, the browser refuses it.
_COPY_POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none';"
    " base-uri 'none'; frame-ancestors 'self'"
)


class Unreadable(Exception):
    """A pasted address gave no page."""

    def __init__(self, asked: Request, failure: RunFailure) -> None:
        self.address, self.failure = masked_column("crawl_url", asked["crawl_url"]), failure


def open_picker(asked: Request) -> Response:
    def work(_: Database, service: FetchService) -> PickerPage:
        try:
            return picker.picker_page(service, asked, now())
        except RunFailure as failure:
            raise Unreadable(asked, failure) from None

    return _start(work)


@routes.post("/rules/<id:rule_id>/pick")
def correct(rule_id: int) -> Response:
    with admin_context().database.reading() as session:
        [row] = rule_rows(session, [rule_id]) or abort(404)
    return _start(lambda database, service: picker.fetch_for_rule(database, service, row, now()))


@routes.route("/picker/<key>", methods=["GET", "POST"])
def preview(key: str) -> Response:
    return _picker(key, save=False)


@routes.post("/picker/<key>/save")
def save(key: str) -> Response:
    return _picker(key, save=True)


@routes.get("/picker/<key>/page")
def copy_of_page(key: str) -> Response:
    headers = {"Content-Security-Policy": _COPY_POLICY, "X-DNS-Prefetch-Control": "off"}
    return Response(picker_page_of(key).copy, headers=headers)


def picker_page_of(key: str) -> PickerPage:
    return admin_context().jobs.result("study", key)


def ticked_columns() -> dict[str, object]:
    return {name: value for name, value in _BY_TICK.items() if name in request.form}


def _start(work: Callable[[Database, FetchService], PickerPage]) -> Response:
    job = admin_context().jobs.start(
        "study", t("Reading the page and looking for its list…"), admin_context().fetching(work)
    )
    return go_to(f"/admin/picker/{job.key}")


def _picker(key: str, save: bool) -> Response:
    picker_page, choices = picker_page_of(key), _choices()
    with admin_context().previewing():
        proposal = picker.propose(admin_context().database, picker_page, choices, now(), save)
    if proposal.saved_id:
        return start_crawl([proposal.saved_id], are_new=not picker_page.rule)
    rule_id = picker_page.rule["id"] if picker_page.rule else None
    page = render_template(
        "admin/picker.html",
        key=key,
        picker_page=picker_page,
        choices=choices,
        proposal=proposal,
        statement=shown_statement(rule_id, proposal.columns) if proposal.columns else "",
        is_refused=save,
    )
    return Response(page, 422 if save else 200)


def _choices() -> Choices:
    fields = [name for name in request.form if name.startswith(_FIELD)]
    clicks = Clicks(
        parts={part: given_number(part) for part in PARTS if given_text(part)},
        fields={name.removeprefix(_FIELD): given_number(name) for name in fields},
    )
    return Choices(
        list_number=given_number("list", 1),
        offered_fields=request.form.getlist("offered"),
        clicks=clicks,
        app_name=given_text("app_name") or None,
        info_area=given_text("info_area") if "info_area" in request.values else None,
        more=ticked_columns(),
    )
