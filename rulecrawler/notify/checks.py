"""What keeps a subscription from working."""

import datetime as dt
from collections.abc import Callable, Iterator
from typing import NamedTuple

from rulecrawler.core.errors import BadColumn
from rulecrawler.core.i18n import Phrase, joined
from rulecrawler.core.secrets import with_secrets
from rulecrawler.core.text.display import counted, one_line
from rulecrawler.expressions.patterns import compile_pattern
from rulecrawler.notify.schedules import next_time
from rulecrawler.search.syntax import QueryError, field_key
from rulecrawler.store.alerts import subscriptions
from rulecrawler.store.alerts.subscriptions import KINDS, Subscription
from rulecrawler.store.db.connection import Database, Session
from rulecrawler.store.search.filters import field_kinds, parsed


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
        raise BadColumn("target", Phrase("a recipient would get nothing: {0}", bad))


def _check_kind(kind: str) -> None:
    if kind not in KINDS:
        raise BadColumn("kind", Phrase("it must be one of {0}", ", ".join(KINDS)))


def _check_regex(source: str) -> None:
    compile_pattern("title_regex", source)


def bad_filters(session: Session, subscription: Subscription) -> Iterator[BadColumn]:
    """Those that depend on the rules' fields."""
    try:
        if subscription.query and parsed(session, subscription.query).is_empty:
            yield BadColumn("query", Phrase("it has no word to search for"))
    except QueryError as error:
        yield BadColumn("query", error)
    if subscription.kind == "reminders":
        if "date" not in field_kinds(session).get(field_key(subscription.remind_field or ""), ()):
            yield BadColumn(
                "remind_field", Phrase("it must name a rule's field of the type date or datetime, such as deadline")
            )
        if not subscription.leads:
            yield BadColumn("remind_days", Phrase("it must be numbers of days between commas, such as 7,1"))


def _check_schedule(schedule: str) -> None:
    next_time(schedule, dt.datetime.now(dt.UTC), dt.UTC)


def problems(session: Session, subscription: Subscription, asks_apprise: bool = False) -> list[BadColumn]:
    """All that makes a subscription unusable: bad values, and names that no rule has."""
    found = [*bad_values(subscription, asks_apprise), *bad_filters(session, subscription)]
    app, area = subscription.app_name, subscription.info_area
    if app and not subscriptions.has_rule(session, app, None):
        found.append(BadColumn("app_name", _no_rule(Phrase("none"), app)))
    elif area and not subscriptions.has_rule(session, app, area):
        rules = Phrase("none of that site") if app else Phrase("none")
        found.append(BadColumn("info_area", _no_rule(rules, area)))
    return found


def _no_rule(rules: str, name: str) -> str:
    return Phrase("it matches no rule: {0} has the name '{1}'", rules, one_line(name, 60))


def in_words(found: list[BadColumn]) -> str:
    return one_line(joined(one.message for one in found))


def problem_of(session: Session, subscription: Subscription, asks_apprise: bool = False) -> SubscriptionProblem | None:
    """A failed delivery counts for as long as something waits."""
    if found := problems(session, subscription, asks_apprise):
        return SubscriptionProblem(found[0].column, in_words(found))
    if subscription.last_error and subscription.waiting:
        return SubscriptionProblem("delivery", subscription.last_error)
    return None


def take_unreported(database: Database) -> list[str]:
    """The messages about subscriptions that have begun or ceased to fail, which now count as reported."""
    with database.reading() as session:
        states = [(one, problem_of(session, one)) for one in subscriptions.enabled(session)]
    messages = []
    for subscription, problem in states:
        code = problem.code if problem else None
        if code != subscription.told_trouble:
            with database.writing() as session:
                if subscriptions.note_reported(session, subscription.id, code):
                    messages.append(_news(subscription, problem))
    return messages


def _news(subscription: Subscription, problem: SubscriptionProblem | None) -> str:
    name = subscription.label
    if not problem:
        return f"{name} works again."
    waiting = counted(subscription.waiting, "alert")
    advice = next_step(subscription, problem)
    return f"{name} fails, with {waiting} waiting: {problem.words.rstrip('.')}. Next: {advice}"


def next_step(subscription: Subscription, problem: SubscriptionProblem) -> str:
    if problem.code == "delivery":
        return f"rulecrawler notify --test {subscription.id}"
    return f"correct its {problem.code}, in the console or in the table subscriptions"
