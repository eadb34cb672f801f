"""What keeps a subscription from working."""

import datetime as dt
from collections.abc import Callable
from typing import NamedTuple

from rulecrawler.core.errors import BadColumn
from rulecrawler.core.secrets import with_secrets
from rulecrawler.core.text.display import counted, one_line
from rulecrawler.expressions.patterns import compile_pattern
from rulecrawler.notify.schedules import next_time
from rulecrawler.search.query import Query
from rulecrawler.store.alerts import subscriptions
from rulecrawler.store.alerts.subscriptions import KINDS, Subscription
from rulecrawler.store.db.connection import Database, Session


class SubscriptionProblem(NamedTuple):
    code: str  # the column at fault, or `delivery`
    words: str


def resolved_target(target: str) -> str:
    """The target with its secrets filled in. Raises BadColumn."""
    try:
        return with_secrets(target.strip()).strip()
    except ValueError as error:
        raise BadColumn("target", error) from None


def bad_values(subscription: Subscription, asks_apprise: bool = False) -> list[BadColumn]:
    """The columns whose values can't be used. Apprise is slow to import, so a crawl checks a target by sending."""
    checks: list[tuple[Callable[[str], object], str | None]] = [
        (_check_service if asks_apprise else resolved_target, subscription.target),
        (_check_kind, subscription.kind),
        (_check_regex, subscription.title_regex or None),
        (_check_query, subscription.query or None),
        (_check_schedule, subscription.schedule),
    ]
    found = []
    for check, value in checks:
        try:
            if value is not None:
                check(value)
        except BadColumn as problem:
            found.append(problem)
    return found


def _check_service(target: str) -> None:
    from rulecrawler.notify.services import Service

    if bad := Service(resolved_target(target)).bad_recipients:
        raise BadColumn("target", f"a recipient would get nothing: {bad}")


def _check_kind(kind: str) -> None:
    if kind not in KINDS:
        raise BadColumn("kind", f"it must be one of {', '.join(KINDS)}")


def _check_regex(source: str) -> None:
    compile_pattern("title_regex", source)


def _check_query(text: str) -> None:
    if not Query(text).phrases:
        raise BadColumn("query", "it has no word to search for")


def _check_schedule(schedule: str) -> None:
    next_time(schedule, dt.datetime.now(dt.UTC), dt.UTC)


def problems(session: Session, subscription: Subscription, asks_apprise: bool = False) -> list[BadColumn]:
    """All that makes a subscription unusable: bad values, and names that no rule has."""
    found = bad_values(subscription, asks_apprise)
    app, area = subscription.app_name, subscription.info_area
    if app and not subscriptions.has_rule(session, app, None):
        found.append(BadColumn("app_name", f"it matches no rule: none has the name '{one_line(app, 60)}'"))
    elif area and not subscriptions.has_rule(session, app, area):
        rules = "none of that site" if app else "none"
        found.append(BadColumn("info_area", f"it matches no rule: {rules} has the name '{one_line(area, 60)}'"))
    return found


def in_words(found: list[BadColumn]) -> str:
    return one_line("; ".join(map(str, found)))


def problem_of(session: Session, subscription: Subscription, asks_apprise: bool = False) -> SubscriptionProblem | None:
    """A failed delivery counts for as long as something waits."""
    if found := problems(session, subscription, asks_apprise):
        return SubscriptionProblem(found[0].column, in_words(found))
    if subscription.last_error and subscription.waiting:
        return SubscriptionProblem("delivery", subscription.last_error)
    return None


def take_unreported(database: Database) -> list[str]:
    """The messages about subscriptions that have begun or ceased to fail. They now count as told."""
    with database.reading() as session:
        states = [(one, problem_of(session, one)) for one in subscriptions.enabled(session)]
    messages = []
    for subscription, trouble in states:
        code = trouble.code if trouble else None
        if code != subscription.told_trouble:
            with database.writing() as session:
                if subscriptions.note_reported(session, subscription.id, code):
                    messages.append(_news(subscription, trouble))
    return messages


def _news(subscription: Subscription, trouble: SubscriptionProblem | None) -> str:
    name = f"subscription {subscription.id}"
    if not trouble:
        return f"{name} works again."
    waiting = counted(subscription.waiting, "alert")
    advice = f"rulecrawler notify --test {subscription.id}"
    return f"{name} fails, with {waiting} waiting: {trouble.words.rstrip('.')}. Next: {advice}"
