"""What passes between the sender and a send worker: what a service takes, one message, and what became of it."""

import json
from collections.abc import Mapping
from enum import Enum, auto
from typing import Any, Literal, NamedTuple

SEND_SECONDS = 60  # for one message

_ROOM_FOR_TITLE = 40  # beyond its length: the count of the parts, and the markup that a service puts around it
_MOST_DATA = 900_000  # bytes; nginx refuses a request of over 1 MB unless it is told otherwise

Style = Literal["text", "markdown", "html", "mail", "plain mail"]


class Message(NamedTuple):
    title: str
    body: str
    text_part: str | None = None  # of a mail in HTML
    data: Mapping[str, Any] = {}  # further keys of a webhook's payload
    reached: frozenset[str] = frozenset()  # recipients to leave out


class Channel(NamedTuple):
    """What a service takes."""

    style: Style
    most_bytes: int
    most_lines: int = 0  # 0 is any number
    most_escaped: int = 0  # characters, with all but ASCII escaped as in JSON; 0 is any number
    takes_data: bool = False

    def fits(self, message: Message) -> bool:
        whole = message.title + " " * _ROOM_FOR_TITLE + message.body
        return (
            len(whole.encode()) <= self.most_bytes
            and (not self.most_lines or message.body.count("\n") < self.most_lines)
            and (not self.most_escaped or len(json.dumps(whole)) <= self.most_escaped)
            and len(json.dumps(message.data)) <= _MOST_DATA
        )


class Turn(NamedTuple):
    """A send worker's request for permission to make one HTTP request."""

    recipient: str  # a digest
    pause: float  # seconds until that recipient takes the next


class DeliveryStatus(Enum):
    TAKEN = auto()
    RECIPIENTS_REFUSED = auto()  # some of them, or all of a mail's
    CONTENT_REFUSED = auto()  # a smaller or another message may be taken
    REFUSED = auto()  # for a reason that may lie in the message or in the target
    TARGET_DOWN = auto()  # no message would be taken now


class Receipt(NamedTuple):
    status: DeliveryStatus
    error: str | None = None
    reached: frozenset[str] = frozenset()  # the recipients who have it by now
