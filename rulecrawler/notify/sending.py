"""Sends what waits in the outbox. Delivery is at least once: a message counts only once it is out."""

import datetime as dt
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial

from rulecrawler.core import environment
from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.text.display import one_line
from rulecrawler.notify import filters
from rulecrawler.notify.checks import bad_values, resolved_target
from rulecrawler.notify.digests import letter
from rulecrawler.notify.message import Turn
from rulecrawler.notify.sender import Delivery
from rulecrawler.notify.wording import Wording
from rulecrawler.notify.worker import Depot
from rulecrawler.store.alerts import outbox, pending, subscriptions
from rulecrawler.store.alerts.pending import Announcement
from rulecrawler.store.alerts.subscriptions import Subscription
from rulecrawler.store.db.connection import Database, DatabaseError
from rulecrawler.store.db.locks import FIRST_SUBSCRIPTION, Locks

_AT_ONCE = 16  # subscriptions
_LARGEST_DIGEST = 2000  # announcements


def send_waiting(database: Database) -> list[Delivery]:
    """Subscriptions that another process is sending to are left to it."""
    with closing(Locks(session := database.connect())) as locks, Depot() as depot:
        with session.transaction(writes=False):
            waited_for = [one for one in subscriptions.enabled(session) if one.waiting]
        free = locks.take(FIRST_SUBSCRIPTION + one.id for one in waited_for)
        ours = [one for one in waited_for if FIRST_SUBSCRIPTION + one.id in free]
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            deliveries = list(pool.map(lambda subscription: _deliver(database, depot, subscription), ours))
    return [delivery for delivery in deliveries if delivery.sent or delivery.error]


def send_sample(subscription: Subscription) -> None:
    """Raises RulecrawlerError."""
    wording = present_wording()
    subject, body = wording.sample(subscription.id)
    with Depot() as depot, depot.courier(resolved_target(subscription.target)) as courier:
        receipt = courier.post(letter(subject, [Announcement(0, message=body)], courier.channel, wording))
    if receipt.error:
        raise RulecrawlerError(receipt.error)


def present_wording() -> Wording:
    today = dt.datetime.now(environment.default_zone()).date()
    return Wording(environment.title(), environment.language(), today)


def _deliver(database: Database, depot: Depot, subscription: Subscription) -> Delivery:
    delivery = Delivery(database, subscription, present_wording())
    try:
        _send_digests(database, depot, subscription, delivery)
    except DatabaseError:
        raise
    except RulecrawlerError as failure:
        delivery.error = str(failure)
    except Exception as failure:  # its text could quote the target
        delivery.error = f"unexpected {type(failure).__name__} while sending"
    delivery.error = delivery.error and one_line(delivery.error)
    if delivery.error != subscription.last_error:
        with database.writing() as session:
            subscriptions.note_error(session, subscription.id, delivery.error)
    return delivery


def _send_digests(database: Database, depot: Depot, subscription: Subscription, delivery: Delivery) -> None:
    if problems := bad_values(subscription):
        raise problems[0]
    with ExitStack() as stack:
        courier, wait_for = None, partial(_wait_for, database)
        for wanted in _wanted(database, subscription):
            courier = courier or stack.enter_context(depot.courier(resolved_target(subscription.target), wait_for))
            if courier.channel.takes_data:
                with database.reading() as session:
                    wanted = pending.with_texts(session, wanted)
            delivery.send(courier, wanted)
            if delivery.is_over:
                return


def _wait_for(database: Database, turn: Turn) -> None:
    """The turns are in the database, so that all subscriptions and processes share a robot's limit."""
    with database.writing() as session:
        start = outbox.take_turn(session, turn.recipient, turn.pause, time.time())
    time.sleep(max(0, start - time.time()))


def _wanted(database: Database, subscription: Subscription) -> Iterator[list[Announcement]]:
    """The announcements to send now, a digest at a time. Those that the subscription doesn't want are dropped."""
    last_id = 0
    while True:
        with database.reading() as session:
            waiting = pending.waiting(session, subscription, last_id, _LARGEST_DIGEST)
            ripe = filters.ripe(session, subscription, waiting, dt.datetime.now(dt.UTC))
            wanted = filters.wanted(session, subscription, ripe)
        if unwanted := {one.id for one in ripe} - {one.id for one in wanted}:
            with database.writing() as session:
                outbox.drop(session, unwanted)
        if wanted:
            yield wanted
        if len(waiting) < _LARGEST_DIGEST:
            return
        last_id = waiting[-1].id
