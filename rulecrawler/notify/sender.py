"""One subscription's turn: posts its messages so that none can block those behind it."""

import datetime as dt
import time
from collections import defaultdict, deque
from typing import NamedTuple

from rulecrawler.core.text.display import counted
from rulecrawler.notify.digests import Part, letter, split
from rulecrawler.notify.message import Fate, Receipt
from rulecrawler.notify.wording import Wording
from rulecrawler.notify.worker import Courier
from rulecrawler.store.alerts import outbox, subscriptions
from rulecrawler.store.alerts.subscriptions import Subscription
from rulecrawler.store.db.connection import Database

_TURN_SECONDS = 300  # after which no further message is begun
_MOST_REFUSALS = 16  # in a turn; enough to find one bad announcement in the largest message


class _Message(NamedTuple):
    subject: str
    part: Part


class Delivery:
    """An announcement counts as sent only once the service has taken it."""

    def __init__(self, database: Database, subscription: Subscription, wording: Wording) -> None:
        self.sent = 0
        self.error: str | None = None
        self._database, self._subscription, self._wording = database, subscription, wording
        self._end = time.monotonic() + _TURN_SECONDS
        self._refusals_left = _MOST_REFUSALS

    @property
    def summary(self) -> str:
        outcomes = [f"{counted(self.sent, 'announcement')} sent"] if self.sent else []
        if self.error:
            outcomes.append(f"{'others ' if self.sent else ''}not sent, and kept for the next run: {self.error}")
        return f"subscription {self._subscription.id}: {'; '.join(outcomes).rstrip('.')}."

    @property
    def is_over(self) -> bool:
        return self._refusals_left <= 0 or time.monotonic() > self._end

    def send(self, courier: Courier, announcements: Part) -> None:
        queue = deque(message for group in _by_reach(announcements) for message in self._digest(courier, group))
        while queue and not self.is_over:
            subject, part = message = queue.popleft()
            receipt = courier.post(letter(subject, part, courier.channel, self._wording))
            if receipt.fate is Fate.TAKEN:
                self._count_as_sent(part)
            elif receipt.fate is Fate.RECIPIENTS_REFUSED:
                self._keep_for_the_others(part, receipt)
            elif self._may_be_its_fault(receipt):
                self._narrow_down(message, receipt, queue)
            else:
                self.error, self._refusals_left = receipt.error, 0

    def _digest(self, courier: Courier, announcements: Part) -> list[_Message]:
        subject = self._wording.subject(announcements)
        parts = list(split(announcements, courier.channel, self._wording))
        if len(parts) == 1:
            return [_Message(subject, parts[0])]
        return [_Message(f"{subject} ({number}/{len(parts)})", part) for number, part in enumerate(parts, 1)]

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
        """A refusal that doesn't blame the message is taken for a passing fault, until it comes in a second run."""
        if receipt.fate is Fate.REFUSED:
            return bool(self._subscription.last_error)
        return receipt.fate is Fate.CONTENT_REFUSED

    def _narrow_down(self, message: _Message, receipt: Receipt, queue: deque[_Message]) -> None:
        """Tries a refused message again in pieces. Announcements that were refused alone before go last."""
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

    def _alone(self, part: Part) -> _Message:
        return _Message(self._wording.subject(part), part)


def _by_reach(announcements: Part) -> list[Part]:
    """Groups those that the same recipients have had. What nobody has had comes first."""
    groups = defaultdict(list)
    for one in announcements:
        groups[one.reached].append(one)
    return [groups[reached] for reached in sorted(groups, key=len)]
