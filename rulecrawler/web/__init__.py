"""The website. It keeps no cache: every request reads the database, and an answer that hasn't changed is a 304."""

import logging
import re

from flask import Flask, Response, abort, render_template, request
from werkzeug.exceptions import HTTPException
from werkzeug.middleware.proxy_fix import ProxyFix

from rulecrawler.core.environment import default_zone
from rulecrawler.core.safe import printable
from rulecrawler.store.database import Database, DatabaseError
from rulecrawler.store.sections import UnknownSection
from rulecrawler.web.reader import feeds, pages, sources
from rulecrawler.web.reader.asking import address, language

logger = logging.getLogger(__name__)

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none';"
        " frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
    "Vary": "Accept-Language",
}
_PREFIX = re.compile(r"(?:/[^/\\\s]+)*/?")


def create_app(database: Database) -> Flask:
    app = Flask(__name__)
    app.config.update(DATABASE=database, ZONE=default_zone())
    app.wsgi_app = ProxyFix(app.wsgi_app, x_for=0, x_proto=1, x_host=1, x_port=1, x_prefix=1)  # type: ignore[method-assign]
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "finalize": _shown}
    app.context_processor(lambda: {"say": language(), "address": address})
    for module in (pages, feeds, sources):
        app.register_blueprint(module.routes)
    app.before_request(_check_proxy_headers)
    app.after_request(_finish)
    app.register_error_handler(HTTPException, _refusal)
    app.register_error_handler(UnknownSection, lambda _: _error_page(404, "no_such_section"))
    app.register_error_handler(DatabaseError, _outage)
    return app


def _shown(value: object) -> object:
    return printable(value) if type(value) is str else value


def _check_proxy_headers() -> None:
    """They go into links, which must stay links to this site."""
    if not _PREFIX.fullmatch(request.environ.get("SCRIPT_NAME", "")):
        request.root_path = ""
        abort(400, "X-Forwarded-Prefix")
    if request.scheme not in ("http", "https"):
        abort(400, "X-Forwarded-Proto")
    if not request.host:
        abort(400, "Host")


def _finish(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if response.status_code == 200 and not response.direct_passthrough:
        response.add_etag()
        response.make_conditional(request)
    return response


def _refusal(error: HTTPException) -> Response:
    status = error.code or 500
    response = _error_page(status, f"error_{status if status in (400, 404, 405) else 500}", name=error.description)
    response.headers.extend((name, value) for name, value in error.get_headers() if name == "Allow")
    return response


def _outage(error: DatabaseError) -> Response:
    logger.error("%s", error)
    response = _error_page(503, "error_503")
    response.headers["Retry-After"] = "10"
    return response


def _error_page(status: int, message: str, **values: object) -> Response:
    return Response(render_template("error.html", status=status, message=language()(message, **values)), status)
