"""The result of one run of one rule."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, field

from rulecrawler.core.causes import Cause
from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.item import Item
from rulecrawler.core.page import Hop
from rulecrawler.core.text.display import one_line
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule
from rulecrawler.rules.secrets import Secrets
from rulecrawler.tracking.health.history import Shape
from rulecrawler.tracking.lists.empty_page import NotTheList
from rulecrawler.tracking.lists.scan import ListScan
from rulecrawler.tracking.lists.snapshot import ListSnapshot
from rulecrawler.tracking.state import CacheValidators, RuleState


@dataclass
class Result:
    row: RuleRow
    state: RuleState  # once the run is recorded, the state after it
    started_at: dt.datetime
    rule: Rule | None = None  # None if the row can't be compiled
    status: Status = Status.OK
    message: str | None = None
    scan: ListScan | None = None  # None if the first page failed or was unchanged
    items: list[Item] = field(default_factory=list)  # those to store
    origins: dict[str, str] = field(default_factory=dict)  # the identities as read, of items that a pipeline changed
    rows_found: int = 0
    rows_skipped: int = 0
    shape: Shape | None = None  # of the first page, if it was read
    page_url: str = ""  # of the first page
    hops: tuple[Hop, ...] = ()  # on the way to it
    login: str | None = None  # the column by which the run logged in; "" if its steps did not; None if that is unknown
    page_mark: str = ""  # of a first page that failed, by which auto-repair knows that it has changed
    validators: CacheValidators = field(default_factory=CacheValidators)
    cause: Cause | None = None
    may_pass: bool = False  # the site showed a page such as one for maintenance
    failure: type[Exception] | None = None  # the kind that ended the run
    offline: bool = False  # no host at all could be reached, so the failure is not held against the rule

    def __post_init__(self) -> None:
        self.before = self.state

    @property
    def is_changed(self) -> bool:
        """Whether the rule was edited in any way since its last run."""
        return self.before.fingerprint not in ("", self.row.fingerprint)

    @property
    def edited(self) -> bool:
        """Whether it was edited so that its rows must be matched with the items that it read before."""
        return self.before.is_edited(self.row)

    @property
    def dismissed(self) -> Sequence[str]:
        """The keys of the warnings that are not to be raised."""
        return () if self.edited else self.before.history.dismissed

    def snapshot(self) -> ListSnapshot:
        """What the run starts from."""
        return self.before.snapshot.after_edit() if self.edited else self.before.snapshot

    def safe(self, message: object) -> str:
        """The message, without the rule's secrets, which a site may repeat anywhere."""
        return one_line(Secrets(self.row.given).masked_message(str(message)))

    def fail(self, failure: RunFailure) -> None:
        self.status, self.message, self.cause = failure.status, self.safe(failure), failure.cause
        self.may_pass = isinstance(failure, NotTheList) and failure.may_pass
        self.failure, self.items, self.scan = type(failure), [], None
