"""Sends the alerts in the outbox. Delivery is at least once: an alert counts as sent only after it is accepted."""

import datetime as dt
import time
from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from typing import NamedTuple

from rulecrawler.core import environment
from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.text.display import counted, one_line
from rulecrawler.notify import filters
from rulecrawler.notify.checks import bad_filters, bad_values, resolved_target
from rulecrawler.notify.digests import Part, message, split
from rulecrawler.notify.formats import AlertWords
from rulecrawler.notify.message import DeliveryStatus, Receipt, Turn
from rulecrawler.notify.worker import SendWorker, WorkerPool
from rulecrawler.store.alerts import outbox, pending, subscriptions
from rulecrawler.store.alerts.pending import Alert
from rulecrawler.store.alerts.subscriptions import Subscription
from rulecrawler.store.db.connection import Database, DatabaseError
from rulecrawler.store.db.locks import FIRST_SUBSCRIPTION, Locks

_TURN_SECONDS = 300  # after which no further message is begun
_MOST_REFUSALS = 16  # in a turn; enough to find one bad alert in the largest message
_AT_ONCE = 16  # subscriptions
_LARGEST_DIGEST = 2000  # alerts


class _Pending(NamedTuple):
    subject: str
    part: Part


class Delivery:
    """An alert counts as sent only once the service has taken it."""

    def __init__(self, database: Database, subscription: Subscription, wording: AlertWords) -> None:
        self.sent = 0
        self.error: str | None = None
        self._database, self._subscription, self._wording = database, subscription, wording
        self._end = time.monotonic() + _TURN_SECONDS
        self._refusals_left = _MOST_REFUSALS

    @property
    def summary(self) -> str:
        outcomes = [f"{counted(self.sent, 'alert')} sent"] if self.sent else []
        if self.error:
            outcomes.append(f"{'others ' if self.sent else ''}not sent, and kept for the next run: {self.error}")
        return f"{self._subscription.label}: {'; '.join(outcomes).rstrip('.')}."

    @property
    def is_over(self) -> bool:
        return self._refusals_left <= 0 or time.monotonic() > self._end

    def send(self, worker: SendWorker, alerts: Part) -> None:
        queue = deque(message for group in _by_reach(alerts) for message in self._digest(worker, group))
        while queue and not self.is_over:
            subject, part = pending = queue.popleft()
            receipt = worker.post(message(subject, part, worker.channel, self._wording))
            if receipt.status is DeliveryStatus.TAKEN:
                self._count_as_sent(part)
            elif receipt.status is DeliveryStatus.RECIPIENTS_REFUSED:
                self._keep_for_the_others(part, receipt)
            elif self._may_be_its_fault(receipt):
                self._narrow_down(pending, receipt, queue)
            else:
                self.error, self._refusals_left = receipt.error, 0

    def _digest(self, worker: SendWorker, alerts: Part) -> list[_Pending]:
        subject = self._wording.subject(alerts)
        parts = list(split(alerts, worker.channel, self._wording))
        if len(parts) == 1:
            return [_Pending(subject, parts[0])]
        return [_Pending(f"{subject} ({number}/{len(parts)})", part) for number, part in enumerate(parts, 1)]

    def _count_as_sent(self, part: Part) -> None:
        now = dt.datetime.now(dt.UTC)
        with self._database.writing() as session:
            outbox.mark_sent(session, [one.id for one in part], now)
            subscriptions.note_sent(session, self._subscription.id, now)
        self.sent += len(part)

    def _keep_for_the_others(self, part: Part, receipt: Receipt) -> None:
        self.error = receipt.error
        if receipt.reached == part[0].reached:
            self._refusals_left -= 1
            return
        with self._database.writing() as session:
            outbox.mark_reached(session, [one.id for one in part], receipt.reached)

    def _may_be_its_fault(self, receipt: Receipt) -> bool:
        """Whether the message may be to blame: the service says so, or has refused in an earlier run too."""
        if receipt.status is DeliveryStatus.REFUSED:
            return bool(self._subscription.last_error)
        return receipt.status is DeliveryStatus.CONTENT_REFUSED

    def _narrow_down(self, message: _Pending, receipt: Receipt, queue: deque[_Pending]) -> None:
        """Sends a refused message again in pieces, to find the alert at fault.

        Those that were refused before go last.
        """
        self._refusals_left -= 1
        part = message.part
        if len(part) == 1 or self.is_over:
            self.error = receipt.error
        if len(part) == 1:
            with self._database.writing() as session:
                outbox.mark_refused(session, [part[0].id])
            return
        suspects = [one for one in part if one.was_refused]
        others = [one for one in part if not one.was_refused]
        if suspects and others:
            queue.appendleft(self._alone(others))
            queue.append(self._alone(suspects))
            return
        first, second = self._alone(part[: len(part) // 2]), self._alone(part[len(part) // 2 :])
        if suspects:
            queue.extend([first, second])
        else:
            queue.extendleft([second, first])

    def _alone(self, part: Part) -> _Pending:
        return _Pending(self._wording.subject(part), part)


def _by_reach(alerts: Part) -> list[Part]:
    """Groups those that the same recipients have had. What nobody has had comes first."""
    groups = defaultdict(list)
    for one in alerts:
        groups[one.reached].append(one)
    return [groups[reached] for reached in sorted(groups, key=len)]


def send_waiting(database: Database) -> list[Delivery]:
    """Subscriptions that another process is sending to are left to it."""
    with closing(Locks(session := database.connect())) as locks, WorkerPool() as worker_pool:
        with session.transaction(writes=False):
            waited_for = [one for one in subscriptions.enabled(session) if one.waiting]
        free = locks.take(FIRST_SUBSCRIPTION + one.id for one in waited_for)
        ours = [one for one in waited_for if FIRST_SUBSCRIPTION + one.id in free]
        with session.transaction(writes=False):
            unwanted = list(filters.ruled_out(session, ours))
        _drop(database, unwanted)
        with session.transaction(writes=False):
            left = {one.id for one in subscriptions.enabled(session) if one.waiting or one.last_error}
        ours = [one for one in ours if one.id in left]
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            deliveries = list(pool.map(lambda subscription: _deliver(database, worker_pool, subscription), ours))
    return [delivery for delivery in deliveries if delivery.sent or delivery.error]


def send_sample(subscription: Subscription) -> None:
    """Raises RulecrawlerError."""
    wording = present_wording()
    subject, body = wording.sample(subscription.id)
    with WorkerPool() as worker_pool, worker_pool.worker(resolved_target(subscription.target)) as worker:
        receipt = worker.post(message(subject, [Alert(0, message=body)], worker.channel, wording))
    if receipt.error:
        raise RulecrawlerError(receipt.error)


def present_wording() -> AlertWords:
    today = dt.datetime.now(environment.default_zone()).date()
    return AlertWords(environment.title(), environment.language(), today)


def _deliver(database: Database, worker_pool: WorkerPool, subscription: Subscription) -> Delivery:
    delivery = Delivery(database, subscription, present_wording())
    try:
        _send_digests(database, worker_pool, subscription, delivery)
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


def _send_digests(database: Database, worker_pool: WorkerPool, subscription: Subscription, delivery: Delivery) -> None:
    with database.reading() as session:
        if problems := [*bad_values(subscription), *bad_filters(session, subscription)]:
            raise problems[0]
    with ExitStack() as stack:
        worker, wait_for = None, partial(_wait_for, database)
        for wanted in _wanted(database, subscription):
            worker = worker or stack.enter_context(worker_pool.worker(resolved_target(subscription.target), wait_for))
            if worker.channel.takes_data:
                with database.reading() as session:
                    wanted = pending.with_texts(session, wanted)
            delivery.send(worker, wanted)
            if delivery.is_over:
                return


def _wait_for(database: Database, turn: Turn) -> None:
    """Sleeps until the request's turn. Turns are in the database, so that all processes share a robot's limit."""
    with database.writing() as session:
        start = outbox.take_turn(session, turn.recipient, turn.pause, time.time())
    time.sleep(max(0, start - time.time()))


def _wanted(database: Database, subscription: Subscription) -> Iterator[list[Alert]]:
    """The alerts to send now, a digest at a time. Those that the subscription doesn't want are dropped."""
    last_id = 0
    while True:
        with database.reading() as session:
            waiting = pending.waiting(session, subscription, last_id, _LARGEST_DIGEST)
            ready = filters.ready(session, subscription, waiting, dt.datetime.now(dt.UTC))
            wanted = filters.wanted(session, subscription, ready)
        _drop(database, {one.id for one in ready} - {one.id for one in wanted})
        if wanted:
            yield wanted
        if len(waiting) < _LARGEST_DIGEST:
            return
        last_id = waiting[-1].id


def _drop(database: Database, alert_ids: Collection[int]) -> None:
    if alert_ids:
        with database.writing() as session:
            outbox.drop(session, alert_ids)
