"""What an address led to, and what the user is after."""

import datetime as dt
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from rulecrawler.core.budget import Budget
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.page import Page
from rulecrawler.infer.discovery.responses import drafts_with_link
from rulecrawler.infer.draft.drafts import Draft, Drafts, draft_rules

Request = Mapping[str, Any]  # the columns of a rule that say how to reach its list, with crawl_url
Step = Mapping[str, Any]


class Aim(NamedTuple):
    example: str | None = None  # a title that the list must have
    pick: int | None = None  # the list's number
    link: str | None = None  # a template, for rows that have only ids

    def chosen(self, drafts: Drafts) -> Draft | None:
        number = self.pick or 1
        is_allowed = number <= len(drafts.lists) and (self.pick or not drafts.doubts)
        return drafts.lists[number - 1] if is_allowed else None

    def with_chosen(self, drafts: Drafts, draft: Draft) -> Drafts:
        """The drafts with another in the chosen one's place. The others keep their numbers."""
        place = (self.pick or 1) - 1
        return replace(drafts, lists=[*drafts.lists[:place], draft, *drafts.lists[place + 1 :]], doubts=[])


@dataclass
class Sighting:
    """A rule for the chosen list is the request with that draft's columns."""

    request: Request
    page: Page | None = None  # the one that the chosen draft reads
    drafts: Drafts = field(default_factory=Drafts)
    failure: RunFailure | None = None  # why the page could not be fetched or read
    notes: list[str] = field(default_factory=list)  # what was done to get there

    @property
    def has_list(self) -> bool:
        return bool(self.drafts.lists) and not self.drafts.doubts

    def noting(self, *notes: str) -> "Sighting":
        return replace(self, notes=[*self.notes, *notes])


def drafts_for(page: Page, aim: Aim, now: dt.datetime, budget: Budget) -> Drafts:
    """Raises RunFailure. `now` is in the rule's zone."""
    if aim.link:
        return drafts_with_link(page, aim.link, aim.example, now, budget)
    return draft_rules(page, now, budget, aim.example)


def steps_of(request: Request, column: str) -> list[Step]:
    return json.loads(request.get(column) or "[]")


def headers_of(request: Request) -> dict[str, str]:
    return {name.title(): value for name, value in json.loads(request.get("headers") or "{}").items()}


def changed(request: Request, **columns: Any) -> dict[str, Any]:
    """The request with these columns. Steps and headers are given as data, and an empty value drops its column."""
    texts = {name: _as_text(value) if isinstance(value, list | dict) else value for name, value in columns.items()}
    return {name: value for name, value in {**request, **texts}.items() if value is not None}


def with_steps(request: Request, column: str, steps: Sequence[Step]) -> dict[str, Any]:
    return changed(request, **{column: [*steps_of(request, column), *steps]})


def _as_text(value: object) -> str | None:
    return json.dumps(value, ensure_ascii=False) if value else None
