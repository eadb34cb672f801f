"""Reports changes in the rules' health, and ends the warnings that users dismiss."""

import datetime as dt
from collections.abc import Container
from contextlib import closing

from rulecrawler.core import environment
from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.i18n import translations
from rulecrawler.rules.row import RuleRow
from rulecrawler.store.alerts import outbox
from rulecrawler.store.db.connection import Database, Session
from rulecrawler.store.db.locks import Locks, bucket_of
from rulecrawler.store.rules import health, rules, runs
from rulecrawler.tracking.health.history import after_dismissal
from rulecrawler.tracking.health.status import UNHEALTHY, HealthStatus
from rulecrawler.tracking.state import CacheValidators


def report_changes(session: Session, but: Container[int] = ()) -> list[str]:
    """Queues each unreported change for the `health` subscriptions, and returns the changes in English.

    The changes of the rules in `but` are left for a later call.
    """
    changes = health.take_unreported(session, but)
    if not changes:
        return []
    say, zone = translations(environment.language(), "reasons").gettext, environment.default_zone()
    outbox.queue_health(
        session, [(one.rule_id, one.app_name, one.info_area, one.as_news(say, zone)) for one in changes]
    )
    return [one.as_news() for one in changes]


def dismiss(database: Database, rule_id: int, now: dt.datetime) -> HealthStatus:
    """Ends the rule's warning, if it has one, and returns its health. Raises RulecrawlerError if its runs fail."""
    with closing(Locks(session := database.connect())) as locks:
        with session.transaction(writes=False):
            host = RuleRow(rules.rule_row(session, rule_id)).host
        if not locks.take([bucket_of(host)]):  # that crawl would write the warning back
            raise RulecrawlerError(f"a crawl is reading {host} just now; try again when it has ended")
        with session.transaction():
            rule_status = _status_of(session, rule_id)
            if rule_status.health not in UNHEALTHY:
                return rule_status
            if not rule_status.can_be_dismissed or not rule_status.why:
                cause = f"rule {rule_id} fails, and only a warning can be dismissed"
                raise RulecrawlerError(f"{cause}; disable it, or run: {rule_status.next_command}")
            state = runs.load_states(session, [rule_id])[rule_id]
            state = state._replace(
                history=after_dismissal(state.history, rule_status.why, int(now.timestamp())),
                remembered=state.remembered and state.snapshot.after_dismissal(rule_status.why.cause).as_text(),
                validators=CacheValidators(),  # a warning that this one has covered shows in the next run
            )
            runs.save_states(session, {rule_id: state}, [rule_id])
            health.note_reported_ok(session, rule_id)
            return _status_of(session, rule_id)


def _status_of(session: Session, rule_id: int) -> HealthStatus:
    return next(rule_status for rule_status in health.all_statuses(session) if rule_status.rule_id == rule_id)
