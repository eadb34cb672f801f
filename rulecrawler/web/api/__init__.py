"""The routes for programs: the API, metrics and the health check. They only read, and answer errors in JSON."""

from flask import Blueprint, Flask, Response, jsonify
from werkzeug.exceptions import BadRequest

from rulecrawler.search.syntax import QueryError
from rulecrawler.store.db.connection import DatabaseError
from rulecrawler.store.queries.sections import UnknownSection
from rulecrawler.web.api import metrics
from rulecrawler.web.api import routes as api_routes

_CHALLENGE = {"WWW-Authenticate": "Bearer"}


def install(app: Flask) -> None:
    routes = Blueprint("programs", __name__)
    routes.register_blueprint(api_routes.routes)
    routes.register_blueprint(metrics.routes)
    routes.register_error_handler(BadRequest, lambda error: _error(400, f"{error.description} can't be used"))
    routes.register_error_handler(QueryError, lambda error: _error(400, str(error)))
    routes.register_error_handler(401, lambda _: (*_error(401, "it needs a valid token"), _CHALLENGE))
    routes.register_error_handler(UnknownSection, lambda error: _error(404, str(error)))
    routes.register_error_handler(DatabaseError, lambda _: _error(503, "the database doesn't answer"))
    app.register_blueprint(routes)


def _error(status: int, message: str) -> tuple[Response, int]:
    return jsonify(error=message), status
