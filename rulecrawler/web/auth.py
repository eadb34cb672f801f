"""Who is asking: a logged-in user, the holder of a token, or a stranger. This runs before every route."""

import hmac
import secrets
from urllib.parse import quote

from flask import Flask, Response, abort, after_this_request, current_app, g, request

from rulecrawler.actions import users

COOKIE = "rulecrawler_login"  # holds a login's secret, a token, or a random text for the login form
_GUEST_PREFIX = "guest_"
_OPEN_ENDPOINTS = ("static", "admin.static", "pages.icon", "programs.monitoring.healthz")
_LOGIN_ENDPOINT = "admin.access.login"


def install(app: Flask) -> None:
    """A request then has `g.token` if it may see private boards, and `g.user` if it may edit."""
    app.before_request(_identify)
    app.after_request(_keep_out_of_shared_caches)
    app.add_template_global(csrf_token)


def _identify() -> None:
    if request.endpoint in _OPEN_ENDPOINTS:
        return
    database, g.cookie = current_app.config["DATABASE"], request.cookies.get(COOKIE, "")
    if users.is_token(database, g.cookie):
        g.token = g.cookie
    elif _may_be_a_login(g.cookie) and (user := users.logged_in_user(database, g.cookie)):
        g.user, g.token = user, users.feed_token(user)
    if given := _given_token():
        if not users.is_token(database, given):
            g.pop("token", None)
            abort(401)
        g.token = given
        if "user" not in g and request.accept_mimetypes.best == "text/html":
            set_cookie(given)  # so that a browser's links need no token
    if current_app.config["PRIVATE"] and "token" not in g and request.endpoint != _LOGIN_ENDPOINT:
        abort(401)


def _may_be_a_login(cookie: str) -> bool:
    return current_app.config["LOGIN"] and bool(cookie) and not cookie.startswith((_GUEST_PREFIX, users.TOKEN_PREFIX))


def _given_token() -> str:
    scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
    is_ours = scheme.lower() == "bearer" and bearer.strip().startswith(users.TOKEN_PREFIX)
    return request.args.get("token") or (bearer.strip() if is_ours else "")


def _keep_out_of_shared_caches(response: Response) -> Response:
    if "token" in g:
        response.headers.setdefault("Cache-Control", "private, no-cache")
    return response


def set_cookie(value: str) -> None:
    """An empty value removes it. It stays on HTTPS once it is there."""
    g.cookie = value

    @after_this_request
    def send(response: Response) -> Response:
        age, path = users.LOGIN_LASTS if value else 0, f"{quote(request.root_path)}/"
        response.set_cookie(COOKIE, value, age, path=path, secure=request.is_secure, httponly=True, samesite="Lax")
        return response


def csrf_token() -> str:
    """What a form must send back. Another site can't know it, since it derives from the cookie."""
    if not g.get("cookie"):
        set_cookie(_GUEST_PREFIX + secrets.token_hex())
    return hmac.new(g.cookie.encode(), b"form", "sha256").hexdigest()


def has_csrf_token() -> bool:
    return hmac.compare_digest(request.form.get("csrf_token", "").encode(), csrf_token().encode())
