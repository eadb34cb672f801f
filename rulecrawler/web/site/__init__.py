"""The public website: lists, search, items, feeds and the page of sources."""

import datetime as dt
import logging

from flask import Flask, Response, current_app, render_template
from werkzeug.exceptions import HTTPException

from rulecrawler.core import environment
from rulecrawler.rules.field_types import for_people
from rulecrawler.search.syntax import QueryError
from rulecrawler.store.db.connection import DatabaseError
from rulecrawler.store.queries.sections import UnknownSection
from rulecrawler.web.feeds import routes
from rulecrawler.web.site import exports, filters, items, lists, sources
from rulecrawler.web.site.i18n import language
from rulecrawler.web.site.params import View, address, has_hidden_boards, pairs, reading, requested_view, successor

logger = logging.getLogger(__name__)


def install(app: Flask) -> None:
    """Adds the reader's routes, what base.html needs, and the error pages. It reads DATABASE and ZONE."""
    for module in (lists, items, routes, sources, exports, filters):
        app.register_blueprint(module.routes)
    app.add_template_global(address)
    app.add_template_global(pairs)
    app.add_template_filter(for_people)
    app.add_template_global(has_hidden_boards)
    app.add_template_filter(_local_time, "local_time")
    app.context_processor(lambda: {"say": language(), "site_title": environment.title()})
    app.register_error_handler(HTTPException, _refusal)
    app.register_error_handler(UnknownSection, _unknown_section)
    app.register_error_handler(QueryError, _bad_query)
    app.register_error_handler(DatabaseError, _outage)


def _local_time(moment: dt.datetime) -> str:
    return moment.astimezone(current_app.config["ZONE"]).isoformat(" ", "minutes")[:16]


def _refusal(error: HTTPException) -> Response:
    response = _error_page(error.code or 500, parameter=error.description)
    response.headers.extend((name, value) for name, value in error.get_headers() if name == "Allow")
    if error.code == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _unknown_section(_: UnknownSection) -> Response:
    with reading() as session:
        scope = successor(session, requested_view().scope)
    return _error_page(404, is_section=True, renamed=scope and View(scope))


def _bad_query(error: QueryError) -> Response:
    return _error_page(400, bad_query=filters.explained(error), view=requested_view())


def _outage(error: DatabaseError) -> Response:
    logger.error("%s", error)
    response = _error_page(503)
    response.headers["Retry-After"] = "10"
    return response


def _error_page(status: int, **values: object) -> Response:
    return Response(render_template("error.html", status=status, **values), status)
