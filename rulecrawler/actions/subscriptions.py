"""Checks, previews, saves and tries subscriptions, for the command line and the console."""

import datetime as dt
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from rulecrawler.core.environment import default_zone
from rulecrawler.core.errors import BadColumn, RulecrawlerError
from rulecrawler.core.text.display import one_line
from rulecrawler.core.text.secrecy import MASK
from rulecrawler.notify import filters
from rulecrawler.notify.checks import bad_filters, bad_values, in_words, next_step, problem_of, problems
from rulecrawler.notify.schedules import next_time
from rulecrawler.notify.sender import send_sample
from rulecrawler.notify.targets import recipient_of
from rulecrawler.store.alerts import pending, subscriptions
from rulecrawler.store.alerts.pending import Alert
from rulecrawler.store.alerts.reminders import coming
from rulecrawler.store.alerts.subscriptions import EDITABLE, Subscription
from rulecrawler.store.alerts.subscriptions import KINDS as KINDS
from rulecrawler.store.db.connection import Database, Session
from rulecrawler.store.queries.entries import entries_by_id

PREVIEW_DAYS = 30
PREVIEW_CANDIDATES = 10_000  # the newest items or changes that a preview looks at
_PREVIEW_SHOWN = 20
_SHOWABLE = re.compile(r"\{secret:\w+\}\Z|[a-zA-Z0-9]{2,20}://")  # of a target
_SPACES_COUNT = ("title_regex", "app_name", "info_area")


@dataclass(frozen=True)
class Preview:
    count: int
    alerts: list[Alert]  # the newest of them
    is_whole: bool = True  # false if there were more candidates than a preview looks at


def check(session: Session, columns: Mapping[str, Any]) -> dict[str, str]:
    """What would keep a subscription with these columns from working, by column."""
    found = problems(session, Subscription(**_cleaned(columns)), asks_apprise=True)
    return {problem.column: problem.detail for problem in found}


def require_usable(session: Session, columns: Mapping[str, Any]) -> None:
    """Raises RulecrawlerError for what `check` finds."""
    _refuse(problems(session, Subscription(**_cleaned(columns)), asks_apprise=True))


def _refuse(found: list[BadColumn]) -> None:
    if found:
        raise RulecrawlerError(in_words(found))


def preview(session: Session, columns: Mapping[str, Any]) -> Preview:
    """What a subscription would have matched of late, backlog included. Raises BadColumn for a bad filter."""
    subscription = Subscription(**_cleaned(columns))
    for problem in (*bad_values(subscription), *bad_filters(session, subscription)):
        if problem.column in ("title_regex", "query"):
            raise problem
    if subscription.kind == "health":
        return Preview(0, [])
    since = dt.datetime.now(dt.UTC) - dt.timedelta(days=PREVIEW_DAYS)
    candidates = pending.past(session, subscription, since, PREVIEW_CANDIDATES)
    if subscription.kind == "reminders":
        due = {row[0] for row in coming(session, subscription, dt.datetime.now(default_zone()).date(), PREVIEW_DAYS)}
        candidates = [Alert(one.id, one.sections[0].name, one) for one in entries_by_id(session, sorted(due), False)]
    matched = filters.wanted(session, subscription, candidates)
    return Preview(len(matched), matched[:_PREVIEW_SHOWN], len(candidates) < PREVIEW_CANDIDATES)


def save(session: Session, columns: Mapping[str, Any], subscription_id: int | None = None) -> int:
    """Inserts a subscription, or changes the given columns of one. An empty target leaves the old one."""
    given = _cleaned(columns)
    old = Subscription() if subscription_id is None else existing(session, subscription_id)
    is_switched_only = subscription_id is not None and given.keys() == {"enabled"}
    if not is_switched_only:
        _refuse(problems(session, replace(old, **given), asks_apprise=True))
    if subscription_id is None:
        return subscriptions.insert(session, given)
    subscriptions.update(session, subscription_id, given)
    return subscription_id


def _cleaned(columns: Mapping[str, Any]) -> dict[str, Any]:
    """The columns of a form, with empty values as NULL."""
    given = {name: columns[name] for name in EDITABLE if name in columns}
    for name, value in given.items():
        if isinstance(value, str):
            given[name] = (value if name in _SPACES_COUNT else value.strip()) or None
    never_null = ("target", "kind", "enabled")
    return {name: value for name, value in given.items() if value is not None or name not in never_null}


def existing(session: Session, subscription_id: int) -> Subscription:
    if subscription := subscriptions.by_id(session, subscription_id):
        return subscription
    raise RulecrawlerError(f"there is no subscription {subscription_id}")


def delete(session: Session, subscription_id: int) -> None:
    """Deletes the subscription and its waiting alerts."""
    subscriptions.delete(session, subscription_id)


def overview(session: Session) -> list[dict[str, Any]]:
    """All subscriptions, fit to show. `last_error` also says why one can't be used."""
    rows = []
    for subscription in subscriptions.all_subscriptions(session):
        problem = problem_of(session, subscription, asks_apprise=True) if subscription.enabled else None
        row = {name: getattr(subscription, name) for name in ("id", *EDITABLE, "last_sent_at", "waiting")}
        row |= {"target": _masked_target(subscription.target), "recipient": recipient_of(subscription.target)}
        row |= {"last_error": problem and problem.words, "next": problem and next_step(subscription, problem)}
        rows.append(row | {"next_send_at": _next_send(subscription), "waiting": _waiting(session, subscription)})
    return rows


def _waiting(session: Session, subscription: Subscription) -> int:
    """How many alerts wait. The outbox is filtered only on sending, so this applies the filters too."""
    with suppress(RulecrawlerError):
        if (subscription.query or subscription.title_regex) and 0 < subscription.waiting <= PREVIEW_CANDIDATES:
            gathered = pending.waiting(session, replace(subscription, schedule=None), 0, PREVIEW_CANDIDATES)
            return len(filters.wanted(session, subscription, gathered))
    return subscription.waiting


def _next_send(subscription: Subscription) -> dt.datetime | None:
    now = dt.datetime.now(dt.UTC)
    with suppress(BadColumn):
        if subscription.schedule and subscription.enabled:
            return max(now, next_time(subscription.schedule, subscription.gathers_since or now, default_zone()))
    return None


def _masked_target(target: str) -> str:
    """The target with only its service shown, since any other part may be a token."""
    target = target.strip()
    start = found[0] if (found := _SHOWABLE.match(target)) else ""
    return target if start == target else start + MASK


def failing_subscriptions(session: Session) -> list[dict[str, Any]]:
    """The enabled subscriptions that fail or can't be used."""
    names = ("id", "last_error", "last_sent_at", "waiting", "next")
    return [{name: row[name] for name in names} for row in overview(session) if row["last_error"]]


def send_test(database: Database, subscription_id: int) -> str | None:
    """Sends a sample, unless the subscription can't be used. Returns what went wrong."""
    with database.reading() as session:
        subscription = existing(session, subscription_id)
        found = problems(session, subscription)
    if found:
        return in_words(found)
    try:
        send_sample(subscription)
    except RulecrawlerError as error:
        return one_line(error)
    return None
