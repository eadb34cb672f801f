"""Add: a pasted address leads to the picker, or to the site's boards if it is a home page."""

from flask import Blueprint, Response, render_template, request

from rulecrawler.actions.discovery.attempt import Request
from rulecrawler.core.i18n import text_of
from rulecrawler.core.urls.patterns import is_home_page
from rulecrawler.rules.request.curl import curl_request
from rulecrawler.rules.request.source import host_in
from rulecrawler.web.admin.boards import find_boards
from rulecrawler.web.admin.context import given_text, t
from rulecrawler.web.admin.picker import Unreadable, open_picker

routes = Blueprint("adding", __name__)


@routes.get("/add")
def ask() -> str:
    return render_template("admin/add.html")


@routes.post("/add")
def begin() -> Response:
    if command := request.form.get("curl", "").strip():
        try:
            return _look_at(curl_request(command.replace("\r\n", "\n")))
        except ValueError as error:
            return _ask_again("", t("The command can't be used."), text_of(error))
    typed = given_text("url")
    url = typed if "://" in typed else f"http://{typed}"  # old sites speak nothing else, and new ones redirect
    if not host_in(url):
        return _ask_again(typed, t("This is not the address of a web page."))
    return _look_at({"crawl_url": url})


def unreadable(page: Unreadable) -> Response:
    return Response(render_template("admin/add.html", url=page.address, failure=page.failure), 422)


def _look_at(asked: Request) -> Response:
    is_a_site = is_home_page(asked["crawl_url"]) and not asked.get("post_body")
    return find_boards(asked) if is_a_site else open_picker(asked)


def _ask_again(url: str, problem: str, detail: str = "") -> Response:
    return Response(render_template("admin/add.html", url=url, problem=problem, detail=detail), 422)
