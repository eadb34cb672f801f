"""Fetches a page for the picker, and builds and saves the rule that the user's clicks describe."""

import asyncio
import datetime as dt
import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from html import escape
from typing import Any, NamedTuple

from rulecrawler.actions import rule_edit
from rulecrawler.actions.add.page import Added, Adder, AddOptions, Board
from rulecrawler.actions.discovery.attempt import ProbeResult, Request
from rulecrawler.actions.discovery.probe import fetch_pages, probe_address, probe_page
from rulecrawler.actions.rule_test import try_out
from rulecrawler.core.environment import default_zone
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.item import Item
from rulecrawler.core.process.sandbox import sandboxed
from rulecrawler.core.text.display import printable
from rulecrawler.extract.parse.trees import is_xml
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.service import FetchService
from rulecrawler.fetch.session import FetchRequest, FetchSession
from rulecrawler.infer.draft.drafts import Draft, Drafts
from rulecrawler.infer.draft.picks import Clicks, Picked, corrected
from rulecrawler.infer.page.static_copy import inert_copy, style_sheets
from rulecrawler.rules.columns import COLUMNS, DRAFTED
from rulecrawler.rules.request.source import source_of
from rulecrawler.rules.row import RuleRow
from rulecrawler.store.db.connection import Database

MOST_SHEETS, SECONDS_FOR_SHEETS = 8, 8
_SOURCE_SHOWN = 20_000  # characters of a page that is no HTML
_OF_A_CONNECTION = ("crawl_url", "proxy", "verify_tls")
_OF_A_DRAFT = (*DRAFTED, "fields", "next_page_selector")


class PickerPage(NamedTuple):
    request: Request  # as it was given
    probe_result: ProbeResult
    copy: str  # of the page, as HTML that runs and loads nothing
    takes_clicks: bool  # a feed or JSON is shown as its source
    rule: Mapping[str, Any] | None = None  # the row of the rule that is to be corrected, if it is no new one


def picker_page(service: FetchService, request: Request, now: dt.datetime) -> PickerPage:
    """Raises RunFailure if there is no page to show."""
    [probe_result] = probe_address(service, [request], now)
    return _with_copy(service, request, probe_result)


def fetch_for_rule(database: Database, service: FetchService, row: Mapping[str, Any], now: dt.datetime) -> PickerPage:
    """The rule's own reading comes before the drafts, if it still gives items. Raises RunFailure."""
    rule = RuleRow(row)
    [page] = fetch_pages(service, [rule.given], now)
    probe_result = probe_page(rule.given, page, now)
    if probe_result.page and not probe_result.failure:
        attempt = try_out(database, rule, probe_result.page, now)
        if (found := attempt.trial.found) and found.items:
            columns = {name: value for name, value in rule.given.items() if name in _OF_A_DRAFT}
            own = Draft(columns, found.items, found.next_url, [])
            others = [draft for draft in probe_result.drafts.lists if draft.items != found.items]
            probe_result = replace(probe_result, drafts=Drafts([own, *others]))
    return _with_copy(service, rule.given, probe_result)._replace(rule=row)


def _with_copy(service: FetchService, request: Request, probe_result: ProbeResult) -> PickerPage:
    if probe_result.failure:
        raise probe_result.failure
    page = probe_result.page
    assert page
    if page.is_plain_text or is_xml(page.text):
        return PickerPage(request, probe_result, _as_source(page.text), takes_clicks=False)
    addresses = sandboxed(style_sheets, page)[:MOST_SHEETS]
    sheets = service.run(lambda fetcher: _fetch_sheets(fetcher, request, addresses))
    return PickerPage(request, probe_result, sandboxed(inert_copy, page, sheets), takes_clicks=True)


def _as_source(text: str) -> str:
    with suppress(ValueError, RecursionError):
        text = json.dumps(json.loads(text), ensure_ascii=False, indent=2)
    return f'<!doctype html><pre style="white-space: pre-wrap">{escape(printable(text[:_SOURCE_SHOWN]))}</pre>'


async def _fetch_sheets(fetcher: Fetcher, request: Request, addresses: list[str]) -> dict[str, str]:
    """Those that can be had in time; the page is of use without them."""
    session = FetchSession(source_of({name: value for name, value in request.items() if name in _OF_A_CONNECTION}))
    texts = {}
    with suppress(TimeoutError):
        async with asyncio.timeout(SECONDS_FOR_SHEETS):
            for address in addresses:
                with suppress(RunFailure):
                    texts[address] = (await fetcher.get(session, FetchRequest(address))).text
    return texts


@dataclass(frozen=True)
class Choices:
    list_number: int = 1  # among the drafts
    offered_fields: Collection[str] = ()  # those that are wanted of the fields that the draft offers
    clicks: Clicks = field(default_factory=Clicks)
    app_name: str | None = None
    info_area: str | None = None
    more: Request | None = None  # further columns of a new rule


@dataclass
class Proposal:
    picked: Picked
    columns: dict[str, Any] = field(default_factory=dict)  # what saving writes
    notes: list[str] = field(default_factory=list)
    existing: RuleRow | None = None  # another rule that reads this list already
    reasons: list[str] = field(default_factory=list)  # why it can't be saved
    saved_id: int | None = None

    @property
    def items(self) -> list[Item]:
        return self.picked.draft.items if self.picked.draft else []

    @property
    def turns_pages(self) -> bool:
        if self.picked.draft and self.picked.draft.next_url:
            return True
        return "next_page_selector" in self.columns or any("{page}" in str(value) for value in self.columns.values())


def propose(database: Database, picker_page: PickerPage, choices: Choices, now: dt.datetime, save: bool) -> Proposal:
    """A rule that reads nothing, or the list of another rule, is never saved. Raises RunFailure, and Outdated."""
    draft = _chosen_draft(picker_page.probe_result, choices)
    picked = sandboxed(corrected, picker_page.probe_result.page, draft, choices.clicks, now.astimezone(default_zone()))
    if not picked.draft or not picked.draft.items:
        return Proposal(picked, notes=picker_page.probe_result.notes)
    if picker_page.rule:
        changes = _changes(RuleRow(picker_page.rule), picked.draft)
        if save and changes:
            rule_edit.accept(database, picker_page.rule, changes)
        return Proposal(picked, changes, picked.draft.notes, saved_id=picker_page.rule["id"] if save else None)
    board = Board(picker_page.request["crawl_url"], choices.app_name, choices.info_area)
    adder = Adder(database, AddOptions(pick=1, dry_run=not save, more=choices.more), now)
    added = adder.add(board, replace(picker_page.probe_result, drafts=Drafts([picked.draft])))
    return Proposal(picked, added.columns, added.notes, added.existing, added.reasons, added.rule_id)


def save_board(database: Database, found: Added, board: Board, more: Request, now: dt.datetime) -> Added:
    """Saves a rule that a dry run has drafted, unless its list has got one meanwhile."""
    assert found.chosen
    probe_result = ProbeResult(found.columns, found.page, Drafts([replace(found.chosen, columns=found.columns)]))
    return Adder(database, AddOptions(pick=1, more=more), now).add(board, probe_result)


def _chosen_draft(probe_result: ProbeResult, choices: Choices) -> Draft | None:
    draft = dict(enumerate(probe_result.drafts.lists, 1)).get(choices.list_number)
    if not draft:
        return None
    if wanted := {name: one for name, one in draft.fields.items() if name in choices.offered_fields}:
        return replace(draft, columns=draft.columns | {"fields": json.dumps(wanted, ensure_ascii=False)})
    return draft


def _changes(rule: RuleRow, draft: Draft) -> dict[str, Any]:
    """The rule reads what the picker showed. It keeps its names, its request, and its way of paging."""
    names = [*DRAFTED, "fields"] + (["next_page_selector"] if rule["next_page_selector"] else [])
    names += ["summary_selector"] if "summary_selector" in draft.columns else []
    values: Mapping[str, Any] = {name: draft.columns.get(name, COLUMNS[name].default) for name in names}
    return {name: value for name, value in values.items() if value != rule[name]}
