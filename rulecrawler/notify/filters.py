"""Which alerts a subscription wants, by its `title_regex` and its `query`."""

import datetime as dt
from collections.abc import Iterator, Sequence

from rulecrawler.core.limits import Budget
from rulecrawler.core.process.sandbox import sandboxed
from rulecrawler.expressions.patterns import compile_pattern
from rulecrawler.notify.checks import bad_filters
from rulecrawler.rules.field_types import from_json
from rulecrawler.store.alerts import outbox, pending
from rulecrawler.store.alerts.pending import Alert
from rulecrawler.store.alerts.subscriptions import Subscription
from rulecrawler.store.db.connection import Session
from rulecrawler.store.items.article_status import still_to_be_read
from rulecrawler.store.queries.item_parts import searchables
from rulecrawler.store.queries.related import members
from rulecrawler.store.search.filters import parsed
from rulecrawler.store.search.query import matched_earlier, matches_of, matching

LONGEST_WAIT = dt.timedelta(hours=1)  # for an item's article and attachments


def ruled_out(session: Session, subscriptions: Sequence[Subscription]) -> Iterator[int]:
    """The waiting alerts whose items don't match their queries. Those are most, and need not be read whole."""
    waiting = pending.waiting_items(session)
    unread = still_to_be_read(session, {item_id for items in waiting.values() for item_id in items.values()})
    for one in subscriptions:
        if (items := waiting.get(one.id)) and one.query and not any(bad_filters(session, one)):
            kept = unread | matching(session, parsed(session, one.query), items.values())
            yield from (alert_id for alert_id, item_id in items.items() if item_id not in kept)


def ready(session: Session, subscription: Subscription, alerts: Sequence[Alert], now: dt.datetime) -> list[Alert]:
    """The alerts that can be judged now. The others wait for texts that a query, or finding reposts, must read."""
    young = {
        one.id: one.entry.id
        for one in alerts
        if one.entry and one.queued_at and abs(now - one.queued_at) < LONGEST_WAIT  # the clock may have been set back
    }
    unread = still_to_be_read(session, list(young.values()), only_grouped=not subscription.query)
    return [one for one in alerts if young.get(one.id) not in unread]


def wanted(session: Session, subscription: Subscription, alerts: Sequence[Alert]) -> list[Alert]:
    """Raises RunFailure if the regex is bad or too slow. News of rules passes every filter."""
    kept = _filtered(session, subscription, [one for one in alerts if one.entry])
    kept = [one for one in kept if not (one.earlier and _matched_before(session, subscription, one))]
    by_id = {one.id: one for one in (kept if subscription.kind == "changes" else _folded(session, subscription, kept))}
    return [by_id.get(one.id, one) for one in alerts if one.message or one.id in by_id]


def _matched_before(session: Session, subscription: Subscription, alert: Alert) -> bool:
    assert alert.entry
    assert alert.earlier
    title, fields = alert.earlier[0] or alert.entry.title, from_json(alert.earlier[1])
    if subscription.title_regex and not sandboxed(match_titles, subscription.title_regex, [[title]])[0]:
        return False
    if not subscription.query:
        return True
    items = [item._replace(title=title, fields=fields) for item in searchables(session, [alert.entry.id])]
    return bool(matches_of(session, parsed(session, subscription.query), items))


def _folded(session: Session, subscription: Subscription, alerts: list[Alert]) -> Iterator[Alert]:
    """One alert for the copies of a notice, with the links of them all."""
    groups = members(session, (one.entry.group_id for one in alerts if one.entry and one.entry.is_repost))
    copies = [entry.id for group in groups.values() for entry in group]
    sent = outbox.sent_of(session, subscription.id, copies) if copies and subscription.kind == "items" else set()
    for alert in alerts:
        assert alert.entry
        others = [one for one in groups.get(alert.entry.group_id, ()) if one.id != alert.entry.id]
        if sent.isdisjoint(one.id for one in others):
            sent.add(alert.entry.id)
            yield alert._replace(entry=alert.entry._replace(reposts=others))


def _filtered(session: Session, subscription: Subscription, kept: list[Alert]) -> list[Alert]:
    if subscription.title_regex:
        found = sandboxed(match_titles, subscription.title_regex, [_titles(one) for one in kept])
        kept = [one for one, is_match in zip(kept, found, strict=True) if is_match]
    if subscription.query:
        query = parsed(session, subscription.query)
        item_ids = matching(session, query, [one.entry.id for one in kept if one.entry])
        kept = [
            one
            for one in kept
            if (one.entry and one.entry.id in item_ids) or (one.change and matched_earlier(session, query, one.change))
        ]
    return kept


def _titles(alert: Alert) -> list[str]:
    """The titles that a filter tests. The old one counts too, so that its subscribers hear of the change."""
    entry, change = alert.entry, alert.change
    old_title = change.old_value if change and change.field == "title" else None
    return [title for title in (entry.title if entry else None, old_title) if title is not None]


def match_titles(source: str, titles: Sequence[Sequence[str]], budget: Budget) -> list[bool]:
    pattern = compile_pattern("title_regex", source)
    return [any(pattern.found_in(title, budget) for title in own) for own in titles]
