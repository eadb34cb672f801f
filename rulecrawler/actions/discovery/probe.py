"""Fetches an address until a list shows, trying the cheapest way first and the browser last."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from rulecrawler.actions.discovery.attempt import Explorer, ListChoice, ProbeResult, Request, drafts_for
from rulecrawler.actions.discovery.browser import with_scripted_list, with_scripted_pager
from rulecrawler.actions.discovery.forms import entered, is_sure
from rulecrawler.actions.discovery.pagination import UNFOLLOWED, paged
from rulecrawler.core.environment import default_zone
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.page import Page
from rulecrawler.core.process.sandbox import sandboxed
from rulecrawler.extract.navigation.step_values import password_fields
from rulecrawler.fetch.errors import HttpError
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.navigation.pager import first_pages
from rulecrawler.fetch.scheduler import run_by_host
from rulecrawler.fetch.service import FetchService
from rulecrawler.infer.discovery.rendered_rows import awaits_rows, has_scripts
from rulecrawler.infer.draft.linkless import linkless_draft
from rulecrawler.rules.request.source import Source, host_in, source_of

_SIDE_LIST = 6  # rows at most
_CHALLENGES = (401, 403, 412, 503, 521)  # statuses of pages that may set a cookie by script and reload

_SIDE_BY_SIDE = 20  # addresses, whose probe results are then given before the next are looked into


async def explored(explorer: Explorer, probe_result: ProbeResult) -> ProbeResult:
    """Gets past forms, scripts and pagers, and returns the best result, with notes on what was done."""
    try:
        probe_result = await entered(explorer, probe_result)
        if await _may_get_its_list_by_script(explorer, probe_result):
            plain, probe_result = probe_result, await with_scripted_list(explorer, probe_result)
            if probe_result.drafts is not plain.drafts:
                return probe_result
        return await _without_links(explorer, await _with_further_pages(explorer, probe_result))
    except RunFailure as failure:  # a page was over a limit on reading it
        return probe_result.noting(f"it was not looked into any further: {failure}")


async def _without_links(explorer: Explorer, probe_result: ProbeResult) -> ProbeResult:
    """Drafts a linkless rule. This comes last, since a script may yet give the rows their links."""
    choice, page = explorer.choice, probe_result.page
    if not page or probe_result.failure or probe_result.has_list or choice.link or (choice.pick or 1) > 1:
        return probe_result
    draft = await explorer.sandboxed(linkless_draft, page, choice.example)
    return (
        replace(
            probe_result, drafts=replace(probe_result.drafts, lists=[draft, *probe_result.drafts.lists], warnings=[])
        )
        if draft
        else probe_result
    )


async def _with_further_pages(explorer: Explorer, probe_result: ProbeResult) -> ProbeResult:
    if not probe_result.page or not (draft := explorer.choice.chosen(probe_result.drafts)):
        return probe_result
    found = await paged(explorer, probe_result, draft)
    if not found.has_unfollowed_pager:
        return found.probe_result
    return (
        await with_scripted_pager(explorer, probe_result)
        if has_scripts(probe_result.page)
        else probe_result.noting(UNFOLLOWED)
    )


async def _may_get_its_list_by_script(explorer: Explorer, probe_result: ProbeResult) -> bool:
    failure, page = probe_result.failure, probe_result.page
    if failure or not page:
        return isinstance(failure, HttpError) and failure.page.status in _CHALLENGES and has_scripts(failure.page)
    if not has_scripts(page):
        return False
    if not (draft := explorer.choice.chosen(probe_result.drafts)):
        return not (page.hops and password_fields(page))
    if is_sure(explorer, probe_result) and (explorer.choice.example or len(draft.items) > _SIDE_LIST):
        return False
    return await explorer.sandboxed(awaits_rows, page)


def probe_address(
    service: FetchService,
    requests: Sequence[Request],
    now: dt.datetime,
    example: str | None = None,
    pick: int | None = None,
    link: str | None = None,
) -> Iterator[ProbeResult]:
    """Gives a probe result for each request, in their order. Different hosts are asked side by side."""
    choice = ListChoice(example, pick, link)
    pages = zip(requests, fetch_pages(service, requests, now), strict=True)
    yield from look_further(service, (_probe_page(request, page, now, choice) for request, page in pages), now, choice)


def fetch_pages(service: FetchService, requests: Sequence[Request], now: dt.datetime) -> list[Page | RunFailure]:
    """Gives the first page of each request, or why it could not be had."""
    checked = [_source_or_failure(request) for request in requests]
    sources = [source for source in checked if isinstance(source, Source)]
    pages = iter(service.run(lambda fetcher: first_pages(fetcher, sources, now)))
    return [next(pages) if isinstance(source, Source) else source for source in checked]


def probe_page(request: Request, page: Page | RunFailure, now: dt.datetime, example: str | None = None) -> ProbeResult:
    """Drafts rules for a page that is at hand, and fetches nothing."""
    return _probe_page(request, page, now, ListChoice(example))


def look_further(
    service: FetchService, probe_results: Iterable[ProbeResult], now: dt.datetime, choice: ListChoice | None = None
) -> Iterator[ProbeResult]:
    """Runs `explored` on each probe result, several hosts at a time."""
    rest = iter(probe_results)
    while some := list(islice(rest, _SIDE_BY_SIDE)):
        yield from service.run(partial(_explore, probe_results=some, now=now, choice=choice or ListChoice()))


async def _explore(
    fetcher: Fetcher, probe_results: list[ProbeResult], now: dt.datetime, choice: ListChoice
) -> list[ProbeResult]:
    found, host_queues = list(probe_results), defaultdict(list)
    for place, probe_result in enumerate(probe_results):
        host_queues[host_in(probe_result.request["crawl_url"])].append(place)

    async def explore(place: int) -> None:
        found[place] = await explored(Explorer(fetcher, now, choice, found[place].request), found[place])

    for put_off in await run_by_host(fetcher, host_queues, explore):
        await explore(put_off)  # its requests fail at once, and its notes say what is missing
    return found


def _probe_page(request: Request, page: Page | RunFailure, now: dt.datetime, choice: ListChoice) -> ProbeResult:
    if isinstance(page, RunFailure):
        return ProbeResult(request, failure=page)
    try:
        return ProbeResult(request, page, sandboxed(drafts_for, page, choice, now.astimezone(default_zone())))
    except RunFailure as failure:
        return ProbeResult(request, page, failure=failure)


def _source_or_failure(request: Request) -> Source | RunFailure:
    try:
        return source_of(request, default_zone())
    except RunFailure as failure:
        return failure
