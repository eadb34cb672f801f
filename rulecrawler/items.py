"""What a crawl hands on: the items of a page, and the result of a rule's run."""

import datetime as dt
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from rulecrawler.errors import Status
from rulecrawler.health import Shape

if TYPE_CHECKING:
    from rulecrawler.rule import Rule
    from rulecrawler.state import RuleState


class Item(NamedTuple):
    title: str
    url: str
    date: dt.date | None
    identity: str  # equal for two items that are the same


@dataclass
class NewItem:
    """An item that was just stored: what `-o` exports."""

    id: int
    rule_id: int
    app_name: str
    info_area: str | None
    title: str
    url: str
    delivery_date: dt.date | None


@dataclass
class Result:
    """One run of one rule. `state` holds its new shortcuts; `state_after` adds the rest."""

    rule: "Rule"
    state: "RuleState"
    started_at: dt.datetime
    status: Status = Status.OK
    message: str | None = None
    items: list[Item] = field(default_factory=list)
    rows_found: int = 0
    rows_skipped: int = 0
    shape: Shape | None = None  # of the first page, if it was read
    page_url: str = ""
    edited: bool = False  # the items must be matched with those read before an edit
    announced: int = 0  # how many of `items`, from the top, count as news
    failure: type[Exception] | None = None  # the kind that ended the run
    offline: bool = False  # no host at all could be reached, so the failure is not held against the rule


@dataclass(repr=False)
class Results:
    """The Scrapy item that carries finished runs from the spider to the pipeline."""

    results: list[Result]

    def __repr__(self) -> str:
        return f"<results of rules {', '.join(str(r.rule.id) for r in self.results)}>"
