"""Opens the page in Chromium, and derives a plain rule from its requests, or else a rule with `render`."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from rulecrawler.actions.discovery.attempt import Explorer, ProbeResult, Request
from rulecrawler.actions.discovery.pagination import UNFOLLOWED, with_paging
from rulecrawler.actions.discovery.recorder import Observed, watch
from rulecrawler.actions.discovery.replay import replayed
from rulecrawler.core.errors import BadColumn, RunFailure
from rulecrawler.core.item import Item
from rulecrawler.core.page import Page
from rulecrawler.expressions.selectors import compile_selector
from rulecrawler.fetch.errors import HttpError
from rulecrawler.fetch.navigation.pager import Pager, open_tab
from rulecrawler.infer.discovery import rendered_rows
from rulecrawler.rules.request.source import source_of

_CLICK_SECONDS = 3  # in which a click must have begun to lead somewhere
_NO_LINKS = "the page shows rows with no links; give an item's address with --link, and {} in place of its id"
_RENDERS = "no plain request gives the same rows, so the rule has render: each crawl opens the page in Chromium"


async def linked_rows(explorer: Explorer, watched: Observed) -> list[Item] | None:
    """The first page's rows, of which at least two have links; None if the links can't be found out."""
    view, rows = watched.first, list(watched.first.rows)
    if template := explorer.choice.link:
        return await explorer.sandboxed(rendered_rows.linked_by, template, rows, [one.reply for one in view.traffic])
    for place in (0, -1):
        if not (url := await _destination(explorer, watched.request, rows[place].title)):
            return None
        rows[place] = rows[place]._replace(url=url)
    return rows if rows[0].url != rows[-1].url else None


async def _destination(explorer: Explorer, request: Request, title: str) -> str | None:
    """Where a click on the title leads, in a fresh window."""

    async def selector_in(page: Page) -> str | None:
        return await explorer.sandboxed(rendered_rows.selector_for_row, page, title)

    async def is_elsewhere(page: Page) -> bool:
        return page.url != start.url

    with suppress(RunFailure):
        async with open_tab(explorer.fetcher, source_of(request, explorer.zone)) as tab:
            await Pager(tab).first(explorer.now)
            start = await tab.read(selector_in, is_patient=False)
            if not (selector := await selector_in(start)):
                return None
            await tab.click(compile_selector("click", selector), {})
            with suppress(TimeoutError, HttpError):
                async with asyncio.timeout(_CLICK_SECONDS):
                    await tab.read(is_elsewhere, is_patient=False)
            end = await tab.read()
            if await is_elsewhere(end):
                return end.hops[0].url if end.hops else end.url
    return None


async def with_scripted_list(explorer: Explorer, plain: ProbeResult) -> ProbeResult:
    """For a page that may get its list from a script. If it doesn't, the result only gains a note on why."""
    draft = explorer.choice.chosen(plain.drafts)
    try:
        watched = await watch(explorer, plain, ignored=draft.items if draft else [])
    except RunFailure as failure:
        return plain.noting(_why_not_rendered(failure, "a script may fill in the list"))
    if not watched.first.rows:
        return plain if draft else plain.noting("in Chromium, the page showed no list either")
    if not watched.first.rows[0].url:
        if not (rows := await linked_rows(explorer, watched)):
            return plain.noting(_NO_LINKS)
        watched.first.rows = rows
    return await _best_rule(explorer, plain, watched) or plain.noting(_NO_LINKS)


async def with_scripted_pager(explorer: Explorer, plain: ProbeResult) -> ProbeResult:
    """For a list that is there without scripts, and has a pager that isn't."""
    try:
        watched = await watch(explorer, plain, ignored=[])
    except RunFailure as failure:
        return plain.noting(UNFOLLOWED, _why_not_rendered(failure, "a script may turn its pages"))
    if not watched.second:
        return plain.noting(UNFOLLOWED) if watched.has_pager or not watched.first.rows else plain
    return await _best_rule(explorer, plain, watched) or plain.noting(UNFOLLOWED)


async def _best_rule(explorer: Explorer, plain: ProbeResult, watched: Observed) -> ProbeResult | None:
    found = await replayed(explorer, plain, watched) or await _rendered(explorer, watched)
    draft = found and explorer.choice.chosen(found.drafts)
    if not found or not draft:
        return None
    seen = explorer.choice.chosen(watched.first.drafts)
    names = seen.columns if seen else await explorer.sandboxed(rendered_rows.names_on, watched.first.page)
    draft.columns |= {name: names.get(name) for name in ("app_name", "info_area")}
    draft.columns = {name: value for name, value in draft.columns.items() if value is not None}
    return replace(found, notes=[*plain.notes, *watched.notes, *found.notes])


async def _rendered(explorer: Explorer, watched: Observed) -> ProbeResult | None:
    view = watched.first
    if not (draft := explorer.choice.chosen(view.drafts)):
        if not (found := await explorer.sandboxed(rendered_rows.source_of_rows, view.rows, [view.page])):
            return None
        draft = found[1]
    if watched.pager and "next_page_selector" not in draft.columns:
        draft = with_paging(draft, {"next_page_selector": watched.pager})
    is_stuck = watched.has_pager and "next_page_selector" not in draft.columns
    notes = [_RENDERS, *[UNFOLLOWED] * is_stuck]
    return ProbeResult(watched.request, view.page, explorer.choice.with_chosen(view.drafts, draft), notes=notes)


def _why_not_rendered(failure: RunFailure, expectation: str) -> str:
    if isinstance(failure, BadColumn) and failure.column == "render":
        return f"{expectation}, but the page can't be rendered: {failure.detail}"
    return f"{expectation}, but Chromium could not show the page: {failure}"
