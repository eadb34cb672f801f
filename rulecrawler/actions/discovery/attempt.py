"""One attempt to reach a list, made with fresh cookies as a crawl would make it, and its result."""

import datetime as dt
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from rulecrawler.core.environment import default_zone
from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.item import Item
from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.core.process.sandbox import sandboxed_async
from rulecrawler.extract import extract
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.navigation.pager import Pager, open_pager, open_tab
from rulecrawler.infer.discovery.responses import drafts_with_link
from rulecrawler.infer.draft.drafts import Draft, Drafts, draft_rules
from rulecrawler.rules.request.source import Source, check_derived, source_of
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule

Request = Mapping[str, Any]  # the columns of a rule that say how to reach its list, with crawl_url
Step = Mapping[str, Any]
T = TypeVar("T")

MOST_VISITS = 20  # for one address, beside the first request and the browser's


class ListChoice(NamedTuple):
    example: str | None = None  # a title that the list must have
    pick: int | None = None  # the list's number
    link: str | None = None  # a template, for rows that have only ids

    def chosen(self, drafts: Drafts) -> Draft | None:
        number = self.pick or 1
        is_allowed = number <= len(drafts.lists) and (self.pick or not drafts.warnings)
        return drafts.lists[number - 1] if is_allowed else None

    def with_chosen(self, drafts: Drafts, draft: Draft) -> Drafts:
        """The drafts with another in the chosen one's place. The others keep their numbers."""
        place = (self.pick or 1) - 1
        return replace(drafts, lists=[*drafts.lists[:place], draft, *drafts.lists[place + 1 :]], warnings=[])


@dataclass
class ProbeResult:
    """A rule for the chosen list is the request with that draft's columns."""

    request: Request
    page: Page | None = None  # the one that the chosen draft reads
    drafts: Drafts = field(default_factory=Drafts)
    failure: RunFailure | None = None  # why the page could not be fetched or read
    notes: list[str] = field(default_factory=list)  # what was done to get there

    @property
    def has_list(self) -> bool:
        return bool(self.drafts.lists) and not self.drafts.warnings

    def noting(self, *notes: str) -> "ProbeResult":
        return replace(self, notes=[*self.notes, *notes])


def drafts_for(page: Page, choice: ListChoice, now: dt.datetime, budget: Budget) -> Drafts:
    """Raises RunFailure. `now` is in the rule's zone."""
    if choice.link:
        return drafts_with_link(page, choice.link, choice.example, now, budget)
    return draft_rules(page, now, budget, choice.example)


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


class Read(NamedTuple):
    page: Page
    items: list[Item]


class Explorer:
    """`written` is the request as its owner wrote it. All others are worked out from pages."""

    def __init__(self, fetcher: Fetcher, now: dt.datetime, choice: ListChoice, written: Request) -> None:
        self.fetcher, self.choice, self._written = fetcher, choice, written
        self.zone = default_zone()
        self.now = now.astimezone(self.zone)
        self._visits_left = MOST_VISITS

    async def sandboxed(self, function: Callable[..., T], *args: Any) -> T:
        """Runs a function of `infer.discovery` within the limits on reading a page. Raises RunFailure."""
        return await sandboxed_async(function, *args, now=self.now)

    async def probe_page(self, request: Request) -> ProbeResult:
        page = None
        try:
            self._count_visit()
            async with open_tab(self.fetcher, self.checked_source(request)) as tab:
                page = await Pager(tab).first(self.now)
            return ProbeResult(request, page, await self.sandboxed(drafts_for, page, self.choice))
        except RunFailure as failure:
            return ProbeResult(request, page, failure=failure)

    async def read(self, columns: Request, pages: int) -> list[Read]:
        """What a rule reads on its first pages, as far as it gets."""
        read: list[Read] = []
        with suppress(RunFailure):
            self._count_visit()
            self.checked_source(columns)
            rule = Rule(RuleRow({"app_name": "Draft", **columns}), self.zone)
            async with open_pager(self.fetcher, rule) as pager:
                page = await pager.first(self.now)
                while True:
                    found = await sandboxed_async(extract, rule, page, self.now)
                    read.append(Read(page, found.items))
                    if len(read) == pages or found.is_empty or not pager.leads_on(found):
                        break
                    page = await pager.next(found)
        return read

    def checked_source(self, request: Request) -> Source:
        """Raises RunFailure."""
        source = source_of(request, self.zone)
        check_derived(source_of(self._written, self.zone), source)
        return source

    def _count_visit(self) -> None:
        if not self._visits_left:
            raise RunFailure(Status.BLOCKED, f"stopped at the limit of {MOST_VISITS} attempts for one address")
        self._visits_left -= 1
