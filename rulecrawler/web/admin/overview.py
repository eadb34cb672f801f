"""The console's first page: all rules, worst first."""

from flask import Blueprint, render_template

from rulecrawler.actions.subscriptions import failing_subscriptions
from rulecrawler.search.words import fold
from rulecrawler.store.rules.health import all_statuses
from rulecrawler.store.rules.privacy import private_rules
from rulecrawler.store.rules.rules import deleted_rules
from rulecrawler.tracking.health.status import UNHEALTHY
from rulecrawler.web.admin.context import admin_context, given_number, given_text

PAGE = 100
_DELETED_SHOWN = 50

routes = Blueprint("overview", __name__)


@routes.get("/", strict_slashes=False)
def rules() -> str:
    wanted, skip = fold(given_text("name")).split(), given_number("skip")
    with admin_context().database.reading() as session:
        rule_statuses, deleted = all_statuses(session), deleted_rules(session, _DELETED_SHOWN)
        private, failing = private_rules(session), failing_subscriptions(session)
    found = [v for v in rule_statuses if all(word in fold(f"{v.app_name} {v.info_area or ''}") for word in wanted)]
    return render_template(
        "admin/rules.html",
        total=len(rule_statuses),
        unhealthy=sum(rule_status.health in UNHEALTHY for rule_status in rule_statuses),
        rule_statuses=found[skip : skip + PAGE],
        paging=(skip, PAGE, len(found) > skip + PAGE),
        deleted=deleted,
        private=private,
        failing_subscriptions=len(failing),
        saved=given_number("saved"),
        failed=given_number("failed"),
    )
