"""Gives links to rows that the page shows without any: by `--link`, or by clicking two of them."""

import asyncio
from contextlib import suppress

from rulecrawler.actions.discovery.attempt import Explorer
from rulecrawler.actions.discovery.recorder import Observed
from rulecrawler.actions.discovery.sighting import Request
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.item import Item
from rulecrawler.core.page import Page
from rulecrawler.expressions.selectors import compile_selector
from rulecrawler.fetch.errors import HttpError
from rulecrawler.fetch.navigation.pager import Pager, open_tab
from rulecrawler.infer.discovery import rendered_rows
from rulecrawler.rules.request.source import source_of

_CLICK_SECONDS = 3  # in which a click must have begun to lead somewhere


async def linked_rows(explorer: Explorer, watched: Observed) -> list[Item] | None:
    """The first page's rows, of which at least two have their links; None if those can't be learnt."""
    view, rows = watched.first, list(watched.first.rows)
    if template := explorer.aim.link:
        return await explorer.think(rendered_rows.linked_by, template, rows, [one.reply for one in view.traffic])
    for place in (0, -1):
        if not (url := await _destination(explorer, watched.request, rows[place].title)):
            return None
        rows[place] = rows[place]._replace(url=url)
    return rows if rows[0].url != rows[-1].url else None


async def _destination(explorer: Explorer, request: Request, title: str) -> str | None:
    """Where a click on the title leads, in a fresh window."""

    async def selector_in(page: Page) -> str | None:
        return await explorer.think(rendered_rows.selector_for_row, page, title)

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
