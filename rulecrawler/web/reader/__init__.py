"""The public website: lists, search, feeds and the page of sources."""

import logging

from flask import Flask, Response, render_template
from werkzeug.exceptions import HTTPException

from rulecrawler.store.database import DatabaseError
from rulecrawler.store.sections import UnknownSection
from rulecrawler.web.reader import feeds, pages, sources
from rulecrawler.web.reader.asking import address, language

logger = logging.getLogger(__name__)


def install(app: Flask) -> None:
    """Adds the reader's routes, what base.html needs, and the error pages. It reads DATABASE and ZONE."""
    for module in (pages, feeds, sources):
        app.register_blueprint(module.routes)
    app.context_processor(lambda: {"say": language(), "address": address})
    app.register_error_handler(HTTPException, _refusal)
    app.register_error_handler(UnknownSection, lambda _: _error_page(404, "no_such_section"))
    app.register_error_handler(DatabaseError, _outage)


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
