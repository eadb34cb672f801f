"""Tells people of changes in the rules' health."""

from rulecrawler.store import outbox, verdicts
from rulecrawler.store.database import Session


def tell_changes(session: Session) -> list[str]:
    """Queues each untold change for the `health` subscriptions, and returns the messages."""
    changes = verdicts.take_untold(session)
    if changes:
        outbox.queue_health(session, [(one.rule_id, one.app_name, one.info_area, one.news) for one in changes])
    return [one.news for one in changes]
