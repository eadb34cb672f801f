"""Add: from a pasted address to the picker."""

from flask import Blueprint, Response, render_template, request

from rulecrawler.actions import picking
from rulecrawler.actions.editing import shown_statement
from rulecrawler.actions.picking import Choices, Study
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.safe import one_line
from rulecrawler.infer.picking import PARTS, Clicks
from rulecrawler.rules.source import host_in
from rulecrawler.web.admin.crawling import start_crawl
from rulecrawler.web.admin.desk import desk, given_number, given_text, go_to, now
from rulecrawler.web.admin.words import t

routes = Blueprint("adding", __name__)

_FIELD = "field:"  # before a further field's name, in the form
# The copy holds nothing that runs or loads. Should something slip through, the browser refuses it.
_COPY_POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none';"
    " base-uri 'none'; frame-ancestors 'self'"
)


@routes.get("/add")
def ask() -> str:
    return render_template("admin/add.html")


@routes.post("/add")
def begin() -> Response:
    url = given_text("url")
    url = url if "://" in url else f"https://{url}"
    if not host_in(url):
        return _ask_again(t("This is not the address of a web page."))
    return _study(url)


@routes.route("/add/<key>", methods=["GET", "POST"])
def picker(key: str) -> Response:
    return _picker(key, save=False)


@routes.post("/add/<key>/save")
def save(key: str) -> Response:
    return _picker(key, save=True)


@routes.get("/add/<key>/page")
def copy_of_page(key: str) -> Response:
    study: Study = desk().jobs.result("study", key)
    return Response(study.copy, headers={"Content-Security-Policy": _COPY_POLICY, "X-DNS-Prefetch-Control": "off"})


def _study(url: str) -> Response:
    work = desk().fetching(lambda _, service: picking.study(service, url, now()))
    job = desk().jobs.start("study", t("Reading the page and looking for its list…"), work)
    return go_to(f"/admin/add/{job.key}")


def _picker(key: str, save: bool) -> Response:
    try:
        study: Study = desk().jobs.result("study", key)
    except RunFailure as failure:
        return _ask_again(t("The page could not be read."), one_line(failure))
    choices = _choices()
    with desk().previewing():
        added, picked = picking.propose(desk().database, study.sighting, choices, now(), save)
    if added.rule_id:
        return start_crawl([added.rule_id], are_new=True)
    page = render_template(
        "admin/picker.html",
        key=key,
        study=study,
        choices=choices,
        added=added,
        picked=picked,
        statement=shown_statement(None, added.columns) if added.columns else "",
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
        clicks=clicks,
        app_name=given_text("app_name") or None,
        info_area=given_text("info_area") if "info_area" in request.form else None,
    )


def _ask_again(problem: str, detail: str = "") -> Response:
    return Response(render_template("admin/add.html", problem=problem, detail=detail), 422)
