"""Sends what waits in the outbox, through Apprise. Delivery is at least once: a message counts only once it is out."""

import datetime as dt
import logging
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any, NamedTuple
from urllib.parse import unquote

import apprise
from apprise.conversion import convert_between

from rulecrawler.core.budget import Budget
from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.safe import counted, one_line
from rulecrawler.core.sandbox import bounded
from rulecrawler.expressions.patterns import compile_pattern
from rulecrawler.notify.digests import Message, digest
from rulecrawler.store import outbox
from rulecrawler.store.database import Database, DatabaseError
from rulecrawler.store.locks import FIRST_SUBSCRIPTION, Locks
from rulecrawler.store.outbox import Announcement, Subscription

_AT_ONCE = 16
_SEND_SECONDS = 60
_ROOM_FOR_TITLE = 80

for _library in ("apprise", "urllib3"):  # their debug records quote the target
    logging.getLogger(_library).propagate = False
    logging.getLogger(_library).addHandler(logging.NullHandler())


class Delivery(NamedTuple):
    subscription_id: int
    sent: int
    error: str | None

    @property
    def summary(self) -> str:
        outcome = f"not sent, and kept for the next run: {self.error}" if self.error else None
        return f"subscription {self.subscription_id}: {outcome or counted(self.sent, 'announcement') + ' sent'}."


def send_waiting(database: Database) -> list[Delivery]:
    """Subscriptions that another process is sending to are left to it."""
    with closing(Locks(session := database.connect())) as locks:
        with session.transaction(writes=False):
            subscriptions = outbox.with_announcements(session)
        free = locks.take(FIRST_SUBSCRIPTION + s.id for s in subscriptions)
        ours = [s for s in subscriptions if FIRST_SUBSCRIPTION + s.id in free]
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            deliveries = list(pool.map(lambda subscription: _deliver(database, subscription), ours))
    return [delivery for delivery in deliveries if delivery.sent or delivery.error]


def send_sample(subscription: Subscription) -> None:
    """Raises RulecrawlerError."""
    body = f"This is a sample from rulecrawler. Subscription {subscription.id} works."
    _send(_service(subscription), Message("rulecrawler: a sample", body, []), subscription.target)


def _deliver(database: Database, subscription: Subscription) -> Delivery:
    sent, error = 0, None
    try:
        with database.writing() as session:
            waiting = outbox.waiting(session, subscription.id)
        wanted = _wanted(subscription, waiting)
        with database.writing() as session:
            outbox.drop(session, list({a.id for a in waiting} - {a.id for a in wanted}))
        service = _service(subscription)
        for message in digest(wanted, _fits(service)):
            _send(service, message, subscription.target)
            with database.writing() as session:
                outbox.mark_sent(session, subscription.id, message.announcements, dt.datetime.now(dt.UTC))
            sent += len(message.announcements)
    except DatabaseError:
        raise
    except RulecrawlerError as failure:
        error = one_line(failure)
    except Exception as failure:  # its text could quote the target
        error = f"unexpected {type(failure).__name__} while sending"
    with database.writing() as session:
        outbox.note_error(session, subscription.id, error)
    return Delivery(subscription.id, sent, error)


def _wanted(subscription: Subscription, waiting: list[Announcement]) -> list[Announcement]:
    if not subscription.title_regex:
        return waiting
    found = bounded(match_titles, subscription.title_regex, [a.title or "" for a in waiting])
    return [a for a, matches in zip(waiting, found, strict=True) if matches or a.message]


def match_titles(source: str, titles: Sequence[str], budget: Budget) -> list[bool]:
    pattern = compile_pattern("title_regex", source)
    return [pattern.found_in(title, budget) for title in titles]


def _service(subscription: Subscription) -> Any:
    service = apprise.Apprise.instantiate(subscription.target.strip(), asset=apprise.AppriseAsset(async_mode=False))
    if not service:
        raise RulecrawlerError("target is not a URL that Apprise can use, such as mailto://USER:PASSWORD@example.org")
    service.overflow_mode = apprise.OverflowMode.SPLIT  # for a single item that is too long
    return service


def _fits(service: Any) -> Callable[[str], bool]:
    """In bytes, which is what some services count, and in the service's own format."""
    text, target = apprise.NotifyFormat.TEXT, service.resolve_format(apprise.NotifyFormat.TEXT)
    room, lines = service.body_maxlen - _ROOM_FOR_TITLE, service.body_max_line_count
    return lambda body: (
        len(convert_between(text, target, body).encode()) <= room and (not lines or body.count("\n") < lines)
    )


def _send(service: Any, message: Message, target: str) -> None:
    said: list[str] = []
    outcome = apprise.Apprise([service]).notify(
        " ".join(message.body.split()) if 0 < service.body_max_line_count <= message.body.count("\n") else message.body,
        message.title,
        body_format=apprise.NotifyFormat.TEXT,
        timeout=_SEND_SECONDS,
        log_callback=lambda entry, *_: said.append(str(entry.message)),
    )
    if not outcome:
        cause = _without_parts_of(target, "; ".join(dict.fromkeys(said))) or "no answer in time"
        raise RulecrawlerError(f"{service.service_name}: {cause}")


def _without_parts_of(target: str, text: str) -> str:
    """Any part of a target may be a token, the host included."""
    parts = re.split(r"[/:@?&=]", target.partition("://")[2])
    for part in sorted({p for raw in parts for p in (raw, unquote(raw)) if len(p) > 2}, key=len, reverse=True):
        text = re.sub(
            rf"(?i)(?<![a-z0-9]){re.escape(part)}(?![a-z0-9])" if len(part) < 8 else re.escape(part), "***", text
        )
    return text
