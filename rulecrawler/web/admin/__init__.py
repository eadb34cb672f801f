"""The console: /admin, behind a login. Its views parse, call `actions` and show."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from flask import Blueprint, Flask, Response, g, render_template
from werkzeug.routing import IntegerConverter

from rulecrawler.actions.rule_edit import Outdated
from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.text.display import one_line
from rulecrawler.fetch.service import fetching
from rulecrawler.web.admin import add, boards, context, items, login, overview, picker, repairs, rules, subscriptions
from rulecrawler.web.admin import crawls as crawl_views
from rulecrawler.web.admin.context import AdminContext, refusal, t
from rulecrawler.web.admin.jobs import Busy, Forgotten, Unfinished
from rulecrawler.web.admin.throttle import Throttle
from rulecrawler.web.crawls import Crawls

logger = logging.getLogger(__name__)

FORM_BYTES = 2_000_000
_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; frame-src 'self'; style-src 'self'; img-src 'self';"
    " form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class _Id(IntegerConverter):
    """A row's id, in the range that the databases take."""

    regex = "[0-9]{1,18}"


@contextmanager
def console(app: Flask, crawls: Crawls) -> Iterator[None]:
    """Adds the console to the website. It fetches with the crawls' settings until the block ends."""
    with fetching(crawls.settings) as service:
        install(app, AdminContext(crawls.database, crawls, service))
        yield


def install(app: Flask, admin_context: AdminContext) -> None:
    app.extensions["console"] = admin_context
    app.config.update(ADMIN=True)
    app.url_map.converters["id"] = _Id
    install_login(app, overview, add, boards, picker, rules, crawl_views, repairs, subscriptions, items)


def install_login(app: Flask, *screens: ModuleType) -> None:
    app.extensions["throttle"] = Throttle()
    app.config.update(LOGIN=True, MAX_CONTENT_LENGTH=FORM_BYTES, MAX_FORM_MEMORY_SIZE=FORM_BYTES)
    context.install(app)
    app.register_blueprint(_routes(login, *screens), url_prefix="/admin")


def _routes(*screens: ModuleType) -> Blueprint:
    """Whatever is registered here is behind `access.guard`."""
    routes = Blueprint("admin", __name__, static_folder="static", template_folder="templates")
    for screen in screens:
        routes.register_blueprint(screen.routes)
    routes.before_request(login.guard)
    routes.after_request(_protect)
    routes.register_error_handler(Unfinished, _waiting)
    routes.register_error_handler(Forgotten, lambda _: refusal(404, t("This has expired. Please start again.")))
    routes.register_error_handler(Busy, lambda _: refusal(503, t("Too much is under way. Try again in a moment.")))
    routes.register_error_handler(picker.Unreadable, add.unreadable)
    routes.register_error_handler(Outdated, _outdated)
    routes.register_error_handler(RulecrawlerError, _failure)
    return routes


def _protect(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", _POLICY)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _waiting(unfinished: Unfinished) -> Response:
    return Response(render_template("admin/waiting.html", job=unfinished.job), 202)


def _outdated(_: Outdated) -> Response:
    return refusal(409, t("Someone has changed or deleted the rule meanwhile, so nothing was saved."))


def _failure(error: RulecrawlerError) -> Response:
    if "user" in g:
        return refusal(422, t("That did not work."), one_line(error))
    logger.error("%s", error)  # the message names the database, which is not for strangers
    return refusal(503, t("The database can't be read just now. Try again in a moment."))
