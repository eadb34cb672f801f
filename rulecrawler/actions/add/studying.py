"""Fetches what the picker needs of a page, once: its drafts, and a copy of it to click on."""

import asyncio
import datetime as dt
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from html import escape
from typing import Any, NamedTuple

from rulecrawler.actions.discovery.probe import Request, Sighting, fetch_pages, scout, sight
from rulecrawler.actions.rule_test import try_out
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.process.sandbox import bounded
from rulecrawler.core.text.display import printable
from rulecrawler.extract.parse.trees import is_xml
from rulecrawler.fetch.fetcher import Ask, Fetcher, Visit
from rulecrawler.fetch.service import FetchService
from rulecrawler.infer.draft.drafts import Draft, Drafts
from rulecrawler.infer.page.static_copy import inert_copy, style_sheets
from rulecrawler.rules.columns import DRAFTED
from rulecrawler.rules.request.source import source_of
from rulecrawler.rules.row import RuleRow
from rulecrawler.store.db.connection import Database

MOST_SHEETS, SECONDS_FOR_SHEETS = 8, 8
_SOURCE_SHOWN = 20_000  # characters of a page that is no HTML
_OF_A_CONNECTION = ("crawl_url", "proxy", "verify_tls")
_OF_A_DRAFT = (*DRAFTED, "fields", "next_page_selector")


class Study(NamedTuple):
    request: Request  # as it was given
    sighting: Sighting
    copy: str  # of the page, as HTML that runs and loads nothing
    takes_clicks: bool  # a feed or JSON is shown as its source
    rule: Mapping[str, Any] | None = None  # the row of the rule that is to be corrected, if it is no new one


def study(service: FetchService, request: Request, now: dt.datetime) -> Study:
    """Raises RunFailure if there is no page to show."""
    [sighting] = scout(service, [request], now)
    return _with_copy(service, request, sighting)


def study_rule(database: Database, service: FetchService, row: Mapping[str, Any], now: dt.datetime) -> Study:
    """The rule's own reading comes before the drafts, if it still gives items. Raises RunFailure."""
    rule = RuleRow(row)
    [page] = fetch_pages(service, [rule.given], now)
    sighting = sight(rule.given, page, now)
    if sighting.page and not sighting.failure:
        attempt = try_out(database, rule, sighting.page, now)
        if (found := attempt.trial.found) and found.items:
            columns = {name: value for name, value in rule.given.items() if name in _OF_A_DRAFT}
            own = Draft(columns, found.items, found.next_url, [])
            others = [draft for draft in sighting.drafts.lists if draft.items != found.items]
            sighting = replace(sighting, drafts=Drafts([own, *others]))
    return _with_copy(service, rule.given, sighting)._replace(rule=row)


def _with_copy(service: FetchService, request: Request, sighting: Sighting) -> Study:
    if sighting.failure:
        raise sighting.failure
    page = sighting.page
    assert page
    if page.is_plain_text or is_xml(page.text):
        return Study(request, sighting, _as_source(page.text), takes_clicks=False)
    addresses = bounded(style_sheets, page)[:MOST_SHEETS]
    sheets = service.run(lambda fetcher: _fetch_sheets(fetcher, request, addresses))
    return Study(request, sighting, bounded(inert_copy, page, sheets), takes_clicks=True)


def _as_source(text: str) -> str:
    with suppress(ValueError, RecursionError):
        text = json.dumps(json.loads(text), ensure_ascii=False, indent=2)
    return f'<!doctype html><pre style="white-space: pre-wrap">{escape(printable(text[:_SOURCE_SHOWN]))}</pre>'


async def _fetch_sheets(fetcher: Fetcher, request: Request, addresses: list[str]) -> dict[str, str]:
    """Those that can be had in time; the page is of use without them."""
    visit = Visit(source_of({name: value for name, value in request.items() if name in _OF_A_CONNECTION}))
    texts = {}
    with suppress(TimeoutError):
        async with asyncio.timeout(SECONDS_FOR_SHEETS):
            for address in addresses:
                with suppress(RunFailure):
                    texts[address] = (await fetcher.get(visit, Ask(address))).text
    return texts
