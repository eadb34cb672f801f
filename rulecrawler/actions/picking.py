"""The work of the console's Add: study a page once, then show and save the rule that choices and clicks make of it."""

import asyncio
import datetime as dt
from contextlib import suppress
from dataclasses import dataclass, field, replace
from html import escape
from typing import NamedTuple

from rulecrawler.actions.adding import Added, Adder, Board, Wishes
from rulecrawler.actions.scouting import Sighting, scout
from rulecrawler.core.environment import default_zone
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.sandbox import bounded
from rulecrawler.extract.trees import is_xml
from rulecrawler.fetch.fetcher import Ask, Fetcher, Visit
from rulecrawler.fetch.service import FetchService
from rulecrawler.infer.drafting import Drafts
from rulecrawler.infer.inert_copy import inert_copy, style_sheets
from rulecrawler.infer.picking import Clicks, Picked, corrected
from rulecrawler.rules.source import source_of
from rulecrawler.store.database import Database

MOST_SHEETS, SECONDS_FOR_SHEETS = 8, 8
_SOURCE_SHOWN = 20_000  # characters of a page that is no HTML


class Study(NamedTuple):
    url: str  # as it was given
    sighting: Sighting
    copy: str  # of the page, as HTML that runs and loads nothing
    takes_clicks: bool  # a feed or JSON is shown as its source


@dataclass(frozen=True)
class Choices:
    list_number: int = 1  # among the drafts
    clicks: Clicks = field(default_factory=Clicks)
    app_name: str | None = None
    info_area: str | None = None


class Proposal(NamedTuple):
    added: Added  # the rule, its items, and what became of it
    picked: Picked


def study(service: FetchService, url: str, now: dt.datetime) -> Study:
    """Raises RunFailure if there is no page to show."""
    [sighting] = scout(service, [{"crawl_url": url}], now)
    if sighting.failure:
        raise sighting.failure
    page = sighting.page
    assert page
    if page.is_plain_text or is_xml(page.text):
        source = escape(page.text[:_SOURCE_SHOWN])
        return Study(url, sighting, f'<!doctype html><pre style="white-space: pre-wrap">{source}</pre>', False)
    addresses = bounded(style_sheets, page)[:MOST_SHEETS]
    sheets = service.run(lambda fetcher: _fetch_sheets(fetcher, url, addresses))
    return Study(url, sighting, bounded(inert_copy, page, sheets), True)


def propose(database: Database, sighting: Sighting, choices: Choices, now: dt.datetime, save: bool) -> Proposal:
    """A rule that reads nothing, or the list of an existing rule, is never saved. Raises RunFailure."""
    draft = dict(enumerate(sighting.drafts.lists, 1)).get(choices.list_number)
    picked = bounded(corrected, sighting.page, draft, choices.clicks, now.astimezone(default_zone()))
    usable = [picked.draft] if picked.draft and picked.draft.items else []
    board = Board(sighting.request["crawl_url"], choices.app_name, choices.info_area)
    adder = Adder(database, Wishes(pick=1, dry_run=not save), now)
    return Proposal(adder.add(board, replace(sighting, drafts=Drafts(usable))), picked)


async def _fetch_sheets(fetcher: Fetcher, page_url: str, addresses: list[str]) -> dict[str, str]:
    """Those that can be had in time; the page is of use without them."""
    visit = Visit(source_of({"crawl_url": page_url}))
    texts = {}
    with suppress(TimeoutError):
        async with asyncio.timeout(SECONDS_FOR_SHEETS):
            for address in addresses:
                with suppress(RunFailure):
                    texts[address] = (await fetcher.get(visit, Ask(address))).text
    return texts
