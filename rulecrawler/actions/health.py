"""Tells people of changes in the rules' health, and ends the warnings that they dismiss."""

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
from rulecrawler.tracking.health.status import AILING, Verdict
from rulecrawler.tracking.state import Shortcuts


def tell_changes(session: Session, but: Container[int] = ()) -> list[str]:
    """Queues each untold change for the `health` subscriptions, in their language, and returns them in English.

    The changes of the rules in `but` stay untold for now.
    """
    changes = health.take_untold(session, but)
    if not changes:
        return []
    say, zone = translations(environment.language(), "reasons").gettext, environment.default_zone()
    outbox.queue_health(session, [(one.rule_id, one.app_name, one.info_area, one.told(say, zone)) for one in changes])
    return [one.told() for one in changes]


def dismiss(database: Database, rule_id: int, now: dt.datetime) -> Verdict:
    """Ends the rule's warning, if it has one, and returns its health. Raises RulecrawlerError if its runs fail."""
    with closing(Locks(session := database.connect())) as locks:
        with session.transaction(writes=False):
            host = RuleRow(rules.rule_row(session, rule_id)).host
        if not locks.take([bucket_of(host)]):  # that crawl would write the warning back
            raise RulecrawlerError(f"a crawl is reading {host} just now; try again when it has ended")
        with session.transaction():
            verdict = _verdict_of(session, rule_id)
            if verdict.health not in AILING:
                return verdict
            if not verdict.can_be_dismissed or not verdict.why:
                cause = f"rule {rule_id} fails, and only a warning can be dismissed"
                raise RulecrawlerError(f"{cause}; disable it, or run: {verdict.next_command}")
            state = runs.load_states(session, [rule_id])[rule_id]
            state = state._replace(
                history=after_dismissal(state.history, verdict.why, int(now.timestamp())),
                remembered=state.remembered and state.memory.after_dismissal(verdict.why.cause).as_text(),
                shortcuts=Shortcuts(),  # a warning that this one has covered shows in the next run
            )
            runs.save_states(session, {rule_id: state}, [rule_id])
            health.note_told_ok(session, rule_id)
            return _verdict_of(session, rule_id)


def _verdict_of(session: Session, rule_id: int) -> Verdict:
    return next(verdict for verdict in health.all_verdicts(session) if verdict.rule_id == rule_id)
