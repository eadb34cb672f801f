"""Which alerts a subscription wants, by its `title_regex` and its `query`."""

import datetime as dt
from collections.abc import Sequence

from rulecrawler.core.limits import Budget
from rulecrawler.core.process.sandbox import sandboxed
from rulecrawler.expressions.patterns import compile_pattern
from rulecrawler.search.query import Query
from rulecrawler.store.alerts.pending import Alert
from rulecrawler.store.alerts.subscriptions import Subscription
from rulecrawler.store.db.connection import Session
from rulecrawler.store.items.article_status import still_to_be_read
from rulecrawler.store.search.query import matched_earlier, matching

LONGEST_WAIT = dt.timedelta(hours=1)  # for an item's article and attachments


def ripe(session: Session, subscription: Subscription, alerts: Sequence[Alert], now: dt.datetime) -> list[Alert]:
    """Those that can be judged now. A query waits for the texts that it reads."""
    if not subscription.query:
        return list(alerts)
    young = {
        one.id: one.entry.id
        for one in alerts
        if one.entry and one.queued_at and abs(now - one.queued_at) < LONGEST_WAIT  # the clock may have been set back
    }
    unread = still_to_be_read(session, list(young.values()))
    return [one for one in alerts if young.get(one.id) not in unread]


def wanted(session: Session, subscription: Subscription, alerts: Sequence[Alert]) -> list[Alert]:
    """Raises RunFailure if the regex is bad or too slow. News of rules passes every filter."""
    kept = [one for one in alerts if one.entry]
    if subscription.title_regex:
        found = sandboxed(match_titles, subscription.title_regex, [_titles(one) for one in kept])
        kept = [one for one, is_match in zip(kept, found, strict=True) if is_match]
    if subscription.query:
        query = Query(subscription.query)
        item_ids = matching(session, query, [one.entry.id for one in kept if one.entry])
        kept = [
            one
            for one in kept
            if (one.entry and one.entry.id in item_ids) or (one.change and matched_earlier(session, query, one.change))
        ]
    ids = {one.id for one in kept}
    return [one for one in alerts if one.message or one.id in ids]


def _titles(alert: Alert) -> list[str]:
    """Whoever heard of an item under its old title hears that it has another."""
    entry, change = alert.entry, alert.change
    old_title = change.old_value if change and change.field == "title" else None
    return [title for title in (entry.title if entry else None, old_title) if title is not None]


def match_titles(source: str, titles: Sequence[Sequence[str]], budget: Budget) -> list[bool]:
    pattern = compile_pattern("title_regex", source)
    return [any(pattern.found_in(title, budget) for title in own) for own in titles]
