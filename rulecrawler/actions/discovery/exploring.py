"""The order in which the ways to a list are tried: the cheapest first, and the browser last."""

from rulecrawler.actions.discovery.attempt import Explorer
from rulecrawler.actions.discovery.browser import with_scripted_list, with_scripted_pager
from rulecrawler.actions.discovery.forms import entered, is_sure
from rulecrawler.actions.discovery.pagination import UNFOLLOWED, paged
from rulecrawler.actions.discovery.sighting import Sighting
from rulecrawler.core.errors import RunFailure
from rulecrawler.extract.navigation.step_values import password_fields
from rulecrawler.fetch.errors import HttpError
from rulecrawler.infer.discovery.signs import awaits_rows, has_scripts

_SIDE_LIST = 6  # rows at most
_CHALLENGES = (401, 403, 412, 503, 521)  # statuses of pages that may set a cookie by script and reload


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
