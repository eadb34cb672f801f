"""Logging in and out, the cookie, and the guard before every route of the console."""

import datetime as dt
import logging
import re
import secrets
from urllib.parse import quote

from flask import Blueprint, Flask, Response, g, render_template, request, session
from flask.sessions import SecureCookieSessionInterface
from flask_wtf.csrf import generate_csrf, validate_csrf
from wtforms import ValidationError

from rulecrawler.actions import users
from rulecrawler.web.admin.desk import desk, given_text, go_to, refusal
from rulecrawler.web.admin.logins import LOGIN_SECONDS, WINDOW_SECONDS
from rulecrawler.web.admin.words import t

logger = logging.getLogger(__name__)
routes = Blueprint("access", __name__)

_CONSOLE_PAGE = re.compile(r"/admin(?:/[\w-]+)*(?:\?[\w=&%+.-]*)?", re.ASCII)


class _Cookie(SecureCookieSessionInterface):
    """It goes to the console alone, under whichever path a proxy gives that, and stays on HTTPS once it is there."""

    def get_cookie_path(self, app: Flask) -> str:
        return f"{quote(request.root_path)}/admin"

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def install(app: Flask) -> None:
    app.session_interface = _Cookie()
    app.config.update(
        SECRET_KEY=secrets.token_bytes(),
        SESSION_COOKIE_NAME="rulecrawler",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=dt.timedelta(seconds=LOGIN_SECONDS),
        WTF_CSRF_TIME_LIMIT=None,  # a token lasts as long as its login
    )
    app.add_template_global(generate_csrf, "csrf_token")


def guard() -> Response | None:
    """Lets a request through only with a login and, unless it just reads, with its form's token."""
    if request.endpoint == "admin.static":
        return None
    user = desk().logins.user_of(session.get("login", ""))
    if user and users.is_current(desk().database, user):
        g.user = user
    only_reads = request.method in ("GET", "HEAD")
    if "user" not in g and request.endpoint != "admin.access.login":
        if only_reads:
            return go_to("/admin/login", next=request.full_path.removesuffix("?"))
        return refusal(403, t("You are not logged in any more, so nothing was done."))
    if not only_reads and not _has_token():
        return refusal(403, t("This form has expired, so nothing was done. Reload the page, and try again."))
    return None


def _has_token() -> bool:
    try:
        validate_csrf(request.form.get("csrf_token"))
    except ValidationError:
        return False
    return True


@routes.route("/login", methods=["GET", "POST"])
def login() -> Response:
    if request.method != "POST":
        return _login_page(200)
    name, peer = given_text("name")[: users.LONGEST_NAME + 1], request.remote_addr or ""
    if not desk().throttle.admits(peer, name):
        page = _login_page(429, t("Too many tries. Wait {minutes} minutes.", minutes=WINDOW_SECONDS // 60))
        page.headers["Retry-After"] = str(WINDOW_SECONDS)
        return page
    user = users.authenticate(desk().database, name, request.form.get("password", ""))
    if not user:
        logger.warning("a login from %r failed", peer)  # without the name, which may be a mistyped password
        return _login_page(403, t("The name or the password is wrong."))
    desk().throttle.forgive(peer, name)
    _end_login()
    session["login"], session.permanent = desk().logins.begin(user), True
    wanted = given_text("next")
    return go_to(wanted if _CONSOLE_PAGE.fullmatch(wanted) else "/admin")


@routes.post("/logout")
def logout() -> Response:
    _end_login()
    return go_to("/")


def _end_login() -> None:
    desk().logins.end(session.get("login", ""))
    session.clear()


def _login_page(status: int, problem: str = "") -> Response:
    return Response(render_template("admin/login.html", problem=problem), status)
