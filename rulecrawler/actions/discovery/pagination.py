"""Finds the further pages of a list without a browser: by a postback, a button, or an address that a script makes."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from rulecrawler.actions.discovery.attempt import Explorer, ProbeResult, Request, changed
from rulecrawler.infer.discovery import page_numbers
from rulecrawler.infer.discovery.request import Call
from rulecrawler.infer.discovery.row_pairs import goes_on
from rulecrawler.infer.draft.drafts import Draft
from rulecrawler.infer.navigation.order import is_newest_first
from rulecrawler.infer.navigation.script_pagers import Pagers, pagers_on

PAGING = ("next_page_selector", "next_page_url", "first_page", "page_step")
UNFOLLOWED = (
    "the list seems to have further pages, but no way to them was found, so the rule reads only the first; "
    "set next_page_selector or next_page_url"
)


class Paged(NamedTuple):
    probe_result: ProbeResult
    has_unfollowed_pager: bool = False


async def paged(explorer: Explorer, probe_result: ProbeResult, draft: Draft) -> Paged:
    """Tries the possible pagers. It makes no request if the list has a plain next link, or no sign of a pager."""
    if "next_page_selector" in draft.columns or is_numbered(probe_result.request):
        return Paged(probe_result)
    assert probe_result.page
    pagers = Pagers([], False)
    if not probe_result.page.is_plain_text:
        pagers = await explorer.sandboxed(pagers_on, probe_result.page, [item.title for item in draft.items], False)
    has_pager = draft.has_pager or pagers.is_yet_to_be_drawn or any(one.is_telling for one in pagers.controls)
    for request, paging, how in _tries(probe_result.request, draft, pagers, has_pager):
        read = await explorer.read({**request, **draft.columns, **paging}, pages=2)
        if len(read) == 2 and not goes_on(draft.items, read[0].items) and goes_on(read[0].items, read[1].items):
            drafts = explorer.choice.with_chosen(probe_result.drafts, with_paging(draft, paging))
            return Paged(
                replace(probe_result, request=request, drafts=drafts).noting(f"{how}, and read the second page")
            )
    return Paged(probe_result, has_pager)


def _tries(
    request: Request, draft: Draft, pagers: Pagers, has_pager: bool
) -> Iterator[tuple[Request, dict[str, Any], str]]:
    """The ways of paging to try: a request, the columns that page it, and a note for the user."""
    for control in pagers.controls if has_pager else ():
        if not control.needs_script:
            yield request, {"next_page_selector": control.selector}, "clicked the pager, which needs no browser"
    for guess in draft.paging_guesses:
        yield request, guess, "worked out the address of the further pages"
    if body := request.get("post_body"):
        for one in page_numbers.by_names(Call(request["crawl_url"], body, {}), len(draft.items)):
            numbered = changed(request, crawl_url=one.call.url, post_body=one.call.body, **one.columns)
            yield numbered, {}, "found the page's number in the request"


def is_numbered(request: Request) -> bool:
    return any("{page}" in (request.get(name) or "") for name in ("crawl_url", "post_body", "next_page_url"))


def with_paging(draft: Draft, paging: Request) -> Draft:
    """The draft of a list that has turned out to have further pages."""
    order = {} if is_newest_first(draft.items, dt.date.today()) else {"read_all_pages": True}
    return replace(draft, columns={**without_paging(draft).columns, **paging, **order}, next_url=None)


def without_paging(draft: Draft) -> Draft:
    return replace(draft, columns={name: value for name, value in draft.columns.items() if name not in PAGING})
