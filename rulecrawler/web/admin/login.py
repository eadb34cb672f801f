"""Logging in and out, and the guard before every route of the console."""

import logging
import re

from flask import Blueprint, Response, current_app, g, render_template, request

from rulecrawler.actions import users
from rulecrawler.web import auth
from rulecrawler.web.admin.context import given_text, go_to, refusal, t
from rulecrawler.web.admin.throttle import WINDOW_SECONDS, Throttle

logger = logging.getLogger(__name__)
routes = Blueprint("access", __name__)

_OWN_PAGE = re.compile(r"(?:(?:/[\w-]+)+|/)(?:\?[\w=&%+.-]*)?", re.ASCII)


def guard() -> Response | None:
    """Lets a request through only with a login and, unless it just reads, with its form's token."""
    if request.endpoint == "admin.static":
        return None
    only_reads = request.method in ("GET", "HEAD")
    if "user" not in g and request.endpoint != "admin.access.login":
        if only_reads:
            return go_to("/admin/login", next=request.full_path.removesuffix("?").partition("token=")[0])
        return refusal(403, t("You are not logged in any more, so nothing was done."))
    if not only_reads and not auth.has_csrf_token():
        return refusal(403, t("This form has expired, so nothing was done. Reload the page, and try again."))
    return None


@routes.route("/login", methods=["GET", "POST"])
def login() -> Response:
    """A token does for a password, which the role that only reads can't check. It then gives no right to edit."""
    if request.method != "POST":
        return _login_page(200)
    name, peer = given_text("name")[: users.LONGEST_NAME + 1], request.remote_addr or ""
    database, password = current_app.config["DATABASE"], request.form.get("password", "")
    throttle: Throttle = current_app.extensions["throttle"]
    if not throttle.admits(peer, name):
        page = _login_page(429, t("Too many tries. Wait {minutes} minutes.", minutes=WINDOW_SECONDS // 60))
        page.headers["Retry-After"] = str(WINDOW_SECONDS)
        return page
    if users.is_token(database, password):
        auth.set_cookie(password)
        return go_to("/")
    user = users.authenticate(database, name, password)
    if not user:
        logger.warning("a login from %r failed", peer)  # without the name, which may be a mistyped password
        return _login_page(403, t("The name or the password is wrong."))
    throttle.forgive(peer, name)
    users.log_out(database, g.cookie)
    auth.set_cookie(users.log_in(database, user))
    wanted = given_text("next")
    return go_to(wanted if _OWN_PAGE.fullmatch(wanted) else "/admin" if current_app.config["ADMIN"] else "/")


@routes.post("/logout")
def logout() -> Response:
    users.log_out(current_app.config["DATABASE"], g.cookie)
    auth.set_cookie("")
    return go_to("/")


def _login_page(status: int, problem: str = "") -> Response:
    return Response(render_template("admin/login.html", problem=problem), status)
