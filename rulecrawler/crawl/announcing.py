"""The end of a crawl: sends what waits in the outbox, and reports how that went."""

import datetime as dt

from rulecrawler.crawl.report import Report
from rulecrawler.store.alerts import subscriptions
from rulecrawler.store.db.connection import Database


def announce(database: Database, report: Report) -> None:
    with database.reading() as session:
        enabled = subscriptions.enabled(session)
    if not enabled:
        return
    from rulecrawler.notify import checks, schedules

    schedules.cut_off(database, enabled, dt.datetime.now(dt.UTC))
    if any(subscription.waiting for subscription in enabled):
        from rulecrawler.notify.sending import send_waiting

        report.afterword += [delivery.summary for delivery in send_waiting(database)]
    report.alarms += checks.take_untold(database)
