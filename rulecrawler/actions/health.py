"""Tells people of changes in the rules' health."""

from collections.abc import Container

from rulecrawler.core import environment
from rulecrawler.core.language import translations
from rulecrawler.store import outbox, verdicts
from rulecrawler.store.database import Session


def tell_changes(session: Session, but: Container[int] = ()) -> list[str]:
    """Queues each untold change for the `health` subscriptions, in their language, and returns them in English.

    The changes of the rules in `but` stay untold for now.
    """
    changes = verdicts.take_untold(session, but)
    if not changes:
        return []
    say, zone = translations(environment.language(), "reasons").gettext, environment.default_zone()
    outbox.queue_health(session, [(one.rule_id, one.app_name, one.info_area, one.told(say, zone)) for one in changes])
    return [one.told() for one in changes]
