"""Fetches an address until a list shows, trying the cheapest way first and the browser last."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from rulecrawler.actions.discovery.attempt import Aim, Explorer, Request, Sighting, drafts_for
from rulecrawler.actions.discovery.browser import with_scripted_list, with_scripted_pager
from rulecrawler.actions.discovery.forms import entered, is_sure
from rulecrawler.actions.discovery.pagination import UNFOLLOWED, paged
from rulecrawler.core.environment import default_zone
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.page import Page
from rulecrawler.core.process.sandbox import bounded
from rulecrawler.extract.navigation.step_values import password_fields
from rulecrawler.fetch.errors import HttpError
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.navigation.pager import first_pages
from rulecrawler.fetch.scheduler import run_lanes
from rulecrawler.fetch.service import FetchService
from rulecrawler.infer.discovery.rendered_rows import awaits_rows, has_scripts
from rulecrawler.rules.request.source import Source, host_in, source_of

_SIDE_LIST = 6  # rows at most
_CHALLENGES = (401, 403, 412, 503, 521)  # statuses of pages that may set a cookie by script and reload
__all__ = ["Request", "Sighting", "fetch_pages", "look_further", "scout", "sight"]

_SIDE_BY_SIDE = 20  # addresses, whose sightings are then given before the next are looked into


async def explored(explorer: Explorer, sighting: Sighting) -> Sighting:
    """The best that can be made of the address, with notes on what was done."""
    try:
        sighting = await entered(explorer, sighting)
        if await _may_get_its_list_by_script(explorer, sighting):
            plain, sighting = sighting, await with_scripted_list(explorer, sighting)
            if sighting.drafts is not plain.drafts:
                return sighting
        return await _with_further_pages(explorer, sighting)
    except RunFailure as failure:  # a page was over a limit on reading it
        return sighting.noting(f"it was not looked into any further: {failure}")


async def _with_further_pages(explorer: Explorer, sighting: Sighting) -> Sighting:
    if not sighting.page or not (draft := explorer.aim.chosen(sighting.drafts)):
        return sighting
    found = await paged(explorer, sighting, draft)
    if not found.has_unfollowed_pager:
        return found.sighting
    return await with_scripted_pager(explorer, sighting) if has_scripts(sighting.page) else sighting.noting(UNFOLLOWED)


async def _may_get_its_list_by_script(explorer: Explorer, sighting: Sighting) -> bool:
    failure, page = sighting.failure, sighting.page
    if failure or not page:
        return isinstance(failure, HttpError) and failure.page.status in _CHALLENGES and has_scripts(failure.page)
    if not has_scripts(page):
        return False
    if not (draft := explorer.aim.chosen(sighting.drafts)):
        return not (page.hops and password_fields(page))
    if is_sure(explorer, sighting) and (explorer.aim.example or len(draft.items) > _SIDE_LIST):
        return False
    return await explorer.think(awaits_rows, page)


def scout(
    service: FetchService,
    requests: Sequence[Request],
    now: dt.datetime,
    example: str | None = None,
    pick: int | None = None,
    link: str | None = None,
) -> Iterator[Sighting]:
    """Gives a sighting for each request, in their order. Different hosts are asked side by side."""
    aim = Aim(example, pick, link)
    pages = zip(requests, fetch_pages(service, requests, now), strict=True)
    yield from look_further(service, (_sight(request, page, now, aim) for request, page in pages), now, aim)


def fetch_pages(service: FetchService, requests: Sequence[Request], now: dt.datetime) -> list[Page | RunFailure]:
    """Gives the first page of each request, or why it could not be had."""
    checked = [_source_or_failure(request) for request in requests]
    sources = [source for source in checked if isinstance(source, Source)]
    pages = iter(service.run(lambda fetcher: first_pages(fetcher, sources, now)))
    return [next(pages) if isinstance(source, Source) else source for source in checked]


def sight(request: Request, page: Page | RunFailure, now: dt.datetime, example: str | None = None) -> Sighting:
    """Drafts rules for a page that is at hand, and fetches nothing."""
    return _sight(request, page, now, Aim(example))


def look_further(
    service: FetchService, sightings: Iterable[Sighting], now: dt.datetime, aim: Aim | None = None
) -> Iterator[Sighting]:
    """Each sighting, after whatever its list or the list's further pages stand behind has been worked out."""
    rest = iter(sightings)
    while some := list(islice(rest, _SIDE_BY_SIDE)):
        yield from service.run(partial(_explore, sightings=some, now=now, aim=aim or Aim()))


async def _explore(fetcher: Fetcher, sightings: list[Sighting], now: dt.datetime, aim: Aim) -> list[Sighting]:
    found, lanes = list(sightings), defaultdict(list)
    for place, sighting in enumerate(sightings):
        lanes[host_in(sighting.request["crawl_url"])].append(place)

    async def explore(place: int) -> None:
        found[place] = await explored(Explorer(fetcher, now, aim, found[place].request), found[place])

    for put_off in await run_lanes(fetcher, lanes, explore):
        await explore(put_off)  # its requests fail at once, and its notes say what is missing
    return found


def _sight(request: Request, page: Page | RunFailure, now: dt.datetime, aim: Aim) -> Sighting:
    if isinstance(page, RunFailure):
        return Sighting(request, failure=page)
    try:
        return Sighting(request, page, bounded(drafts_for, page, aim, now.astimezone(default_zone())))
    except RunFailure as failure:
        return Sighting(request, page, failure=failure)


def _source_or_failure(request: Request) -> Source | RunFailure:
    try:
        return source_of(request, default_zone())
    except RunFailure as failure:
        return failure
