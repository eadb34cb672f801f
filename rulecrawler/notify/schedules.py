"""A subscription's schedule: at each of its times, what has gathered becomes due."""

import datetime as dt
from collections.abc import Sequence

from rulecrawler.core import environment
from rulecrawler.core.errors import BadColumn
from rulecrawler.core.i18n import Phrase
from rulecrawler.core.text.display import one_line
from rulecrawler.store.alerts import outbox, subscriptions
from rulecrawler.store.alerts.subscriptions import Subscription
from rulecrawler.store.db.connection import Database

_FIELDS = (Phrase("minute"), Phrase("hour"), Phrase("day of the month"), Phrase("month"), Phrase("day of the week"))
_ADVICE = Phrase("write five fields, such as '0 8 * * 1-5' for 08:00 on weekdays")


def next_time(schedule: str, after: dt.datetime, zone: dt.tzinfo) -> dt.datetime:
    """Raises BadColumn.

    Times are counted on the wall clock. So one that the end of summer time repeats comes once, and one that its start
    skips comes an hour later.
    """
    from croniter import CroniterBadDateError, croniter

    _check(schedule)
    times = croniter(schedule, after.astimezone(zone).replace(tzinfo=None))
    try:
        while (moment := times.get_next(dt.datetime).replace(tzinfo=zone).astimezone(dt.UTC)) <= after:
            pass
    except CroniterBadDateError:
        raise BadColumn("schedule", Phrase("'{0}' names a day that never comes", one_line(schedule, 60))) from None
    return moment


def _check(schedule: str) -> None:
    from croniter import croniter

    values = schedule.split()
    if len(values) == len(_FIELDS):
        for place, (name, value) in enumerate(zip(_FIELDS, values, strict=True)):
            alone = " ".join(value if other == place else "*" for other in range(len(_FIELDS)))
            if not croniter.is_valid(alone):
                raise BadColumn("schedule", Phrase("'{0}' is no {1}; {2}", one_line(value, 60), name, _ADVICE))
    # Six fields are refused, since programs differ on whether the seconds come first or last.
    if len(values) > len(_FIELDS) or not croniter.is_valid(schedule):
        raise BadColumn("schedule", Phrase("'{0}' is no cron expression; {1}", one_line(schedule, 60), _ADVICE))


def cut_off(database: Database, enabled: Sequence[Subscription], now: dt.datetime) -> None:
    """Makes due what has gathered for each subscription whose time has come. That holds until it is sent."""
    for subscription in enabled:
        if not subscription.schedule:
            continue
        since = subscription.gathers_since or now
        try:
            has_come = next_time(subscription.schedule, since, environment.default_zone()) <= now
        except BadColumn:
            continue  # its alerts wait, and `failing_subscriptions` tells why
        is_start_lost = since > now or not subscription.gathers_since  # the clock went back, or SQL wrote no time
        if has_come or is_start_lost:
            with database.writing() as session:
                subscriptions.note_cut_off(session, subscription.id, now)
                if has_come:
                    outbox.make_due(session, subscription.id)
