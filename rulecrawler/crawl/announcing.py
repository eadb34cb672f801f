"""The end of a crawl: sends what waits in the outbox, and reports how that went."""

from rulecrawler.crawl.report import Report
from rulecrawler.store import outbox
from rulecrawler.store.database import Database


def announce(database: Database, report: Report) -> None:
    with database.reading() as session:
        has_announcements = bool(outbox.with_announcements(session))
    if has_announcements:
        from rulecrawler.notify.sending import send_waiting

        report.afterword += [delivery.summary for delivery in send_waiting(database)]
