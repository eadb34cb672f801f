"""The website. It keeps no cache: every request reads the database, and an answer that hasn't changed is a 304."""

from flask import Flask, Response, g, request

from rulecrawler.core.environment import default_zone
from rulecrawler.core.text.display import printable
from rulecrawler.store.db.connection import Database
from rulecrawler.web import api, auth, proxies, site

_POLICY = "Content-Security-Policy"
_HEADERS = {
    _POLICY: (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none';"
        " frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
    "Vary": "Accept-Language, Authorization, Cookie",
}


def create_app(database: Database, trusted_proxies: proxies.Networks = (), is_private: bool = False) -> Flask:
    """The site that only reads. `admin.install` adds the console to it, and `admin.install_login` only the login."""
    app = Flask(__name__)
    app.config.update(DATABASE=database, ZONE=default_zone(), ADMIN=False, LOGIN=False, PRIVATE=is_private)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "finalize": _shown}
    app.after_request(_finish)  # these run in reverse, so this one is last
    proxies.install(app, trusted_proxies)
    auth.install(app)
    site.install(app)
    api.install(app)
    return app


def _shown(value: object) -> object:
    return printable(value) if type(value) is str else value


def _finish(response: Response) -> Response:
    if g.get("shows_pictures"):
        response.headers[_POLICY] = _HEADERS[_POLICY].replace("img-src 'self'", "img-src http: https:")
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    if response.status_code == 200 and not response.direct_passthrough and not response.is_streamed:
        response.add_etag()
        response.make_conditional(request)
    return response
