"""From what the browser did to a plain rule: finds the request that brought the rows, and replays it."""

from collections.abc import AsyncGenerator, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from rulecrawler.actions.discovery.attempt import Explorer, ProbeResult, Read, Request, changed, headers_of, steps_of
from rulecrawler.actions.discovery.pagination import UNFOLLOWED, with_paging, without_paging
from rulecrawler.actions.discovery.recorder import Observed, Rendered
from rulecrawler.core.item import Item
from rulecrawler.core.urls.parts import join, origin_of, without_login
from rulecrawler.infer.discovery import page_numbers, rendered_rows
from rulecrawler.infer.discovery.request import Call, Recorded
from rulecrawler.infer.discovery.row_pairs import are_among, goes_on
from rulecrawler.infer.discovery.tokens import Origins, lasting
from rulecrawler.infer.draft.drafts import Draft

_ONLY_FOR_SCRIPTS = ("Accept", "X-Requested-With")  # a page that a step opens may answer them with data


class _Way(NamedTuple):
    """How much of the browser's session a replay takes along."""

    opens_page: bool = False  # for its cookies. A token to keep opens it in any case
    is_wary: bool = False  # of tokens that seem constant
    is_terse: bool = False  # in its headers


_WAYS = (_Way(), _Way(opens_page=True), _Way(True, is_terse=True), _Way(True, is_wary=True))


class _TokenSource(NamedTuple):
    """A request that brought rows, and the draft that reads them from its reply."""

    recorded: Recorded
    draft: Draft

    @property
    def call(self) -> Call:
        return self.recorded.call


class _Plan(NamedTuple):
    request: Request
    draft: Draft
    paging: Request


async def replayed(explorer: Explorer, plain: ProbeResult, watched: Observed) -> ProbeResult | None:
    """Finds a plain request that reads all that the browser showed. `plain` is the result without a browser."""
    replay = _Replay(explorer, plain, watched)
    first = await replay.bringer_of(watched.first)
    if not watched.second or (first and are_among(watched.second.rows, first.draft.items)):
        return await replay.of_one_page(first) if first else None
    second = await replay.bringer_of(watched.second)
    return await replay.of_two_pages(first, second) if second else None


class _Replay:
    def __init__(self, explorer: Explorer, plain: ProbeResult, watched: Observed) -> None:
        self._explorer, self._plain, self._watched = explorer, plain, watched
        self._page_url = without_login(plain.request["crawl_url"])
        traffic = watched.first.traffic
        documents = [one for one in traffic if one.kind == "document"]
        own = [one for one in documents if one.reply.url == watched.first.page.url.partition("#")[0]]
        self._document = next(reversed(own or documents), None)
        others = [one for one in traffic if one.kind != "document"]
        self._origins = Origins(self._page_url, self._document.reply if self._document else None, plain.page, others)

    async def bringer_of(self, view: Rendered) -> _TokenSource | None:
        replies = [one.reply for one in view.traffic]
        found = await self._explorer.sandboxed(rendered_rows.source_of_rows, view.rows, replies)
        return _TokenSource(view.traffic[found[0]], found[1]) if found else None

    async def of_one_page(self, first: _TokenSource) -> ProbeResult | None:
        """A rule from the first page's request alone. It guesses at paging, as a list that scrolls needs."""
        async for way, request, read in self._working_ways(first, self._watched.first.rows):
            is_whole = self._watched.second is not None
            for plan in [] if is_whole else [plan async for plan in self._guessed_plans(first, way, request)]:
                pages = await self._pages(plan)
                if len(pages) == 2 and self._is_first(pages[0], first) and goes_on(pages[0].items, pages[1].items):
                    return self._probe_result(plan, pages[0], is_paged=True)
            probe_result = self._probe_result(_Plan(request, first.draft, {}), read, is_paged=False)
            lacks_pages = not is_whole and (self._watched.has_pager or first.draft.has_pager)
            return probe_result.noting(UNFOLLOWED) if lacks_pages else probe_result
        return None

    async def of_two_pages(self, first: _TokenSource | None, second: _TokenSource) -> ProbeResult | None:
        assert self._watched.second
        is_alike = first and first.recorded is not self._document
        model, view = (first, self._watched.first) if first and is_alike else (second, self._watched.second)
        async for way, _, _ in self._working_ways(model, view.rows):
            async for plan in self._plans(first, second, way):
                pages = await self._pages(plan)
                is_right = len(pages) == 2 and are_among(self._watched.second.rows, pages[1].items)
                if is_right and self._is_first(pages[0], first or second):
                    return self._probe_result(plan, pages[0], is_paged=True)
            break
        return None

    async def _working_ways(
        self, bringer: _TokenSource, rows: list[Item]
    ) -> AsyncGenerator[tuple[_Way, Request, Read]]:
        """The variants of the request that give the same rows again, the simplest first."""
        tried: list[Request | None] = [None]
        for way in _WAYS:
            request = await self._request(bringer.call, way)
            if request not in tried and request:
                tried.append(request)
                for read in await self._explorer.read({**request, **bringer.draft.columns}, pages=1):
                    if are_among(rows, read.items):
                        yield way, request, read

    async def _guessed_plans(self, first: _TokenSource, way: _Way, request: Request) -> AsyncGenerator[_Plan]:
        for plan in _by_reply(first, request):
            yield plan
        for guess in page_numbers.by_names(first.call, len(first.draft.items)):
            if numbered := await self._request(guess.call, way):
                yield _Plan({**numbered, **guess.columns}, first.draft, {})

    async def _plans(self, first: _TokenSource | None, second: _TokenSource, way: _Way) -> AsyncGenerator[_Plan]:
        start = first and await self._request(first.call, way)
        if first and start:
            for plan in _by_reply(first, start, second):
                yield plan
        first_call = first.call if first else Call(self._page_url, None, {})
        for guess in page_numbers.by_comparison(first_call, second.call, len(self._watched.first.rows)):
            if not (numbered := await self._request(guess.call, way)):
                continue
            whole = _Plan({**numbered, **guess.columns}, second.draft, {})
            if not first or not start or guess.call.body is not None or first.call.body is not None:
                yield whole
                continue
            apart = _Plan(start, first.draft, {"next_page_url": numbered["crawl_url"], **guess.columns})
            is_like_the_first = first.recorded is not self._document
            yield whole if is_like_the_first else apart
            yield apart if is_like_the_first else whole

    async def _request(self, call: Call, way: _Way) -> Request | None:
        """The columns that make the call in that way; None if it holds a value that would not last."""
        page = changed(self._watched.request, render=None)
        if self._document and call == self._document.call:
            opens_twice = way.opens_page and not page.get("post_body")
            opening = [{"open": self._page_url}] if opens_twice else []
            return changed(page, steps_before=steps_of(page, "steps_before") + opening)
        found = await self._explorer.sandboxed(lasting, call, self._origins, way.is_wary)
        if not found:
            return None
        steps = []
        if way.opens_page or found.steps:
            to_the_page = [*steps_of(page, "steps_before"), {"open": self._page_url}, *steps_of(page, "steps_after")]
            steps = to_the_page + found.steps
        is_own = origin_of(call.url) == origin_of(join("about:blank", self._page_url) or call.url)
        headers = {**_needed(found.call, way), **(headers_of(page) if is_own else {})}
        address = {"crawl_url": found.call.url, "post_body": found.call.body, "page_url": self._page_url}
        return changed(page, **address, headers=headers, steps_before=steps, steps_after=[])

    async def _pages(self, plan: _Plan) -> list[Read]:
        return await self._explorer.read({**plan.request, **without_paging(plan.draft).columns, **plan.paging}, pages=2)

    def _is_first(self, read: Read, model: _TokenSource) -> bool:
        """Whether the reply has the first page's rows and no more, as it would if a range's end had not moved."""
        most = max(len(self._watched.first.rows), len(model.draft.items))
        return are_among(self._watched.first.rows, read.items) and len(read.items) <= most

    def _probe_result(self, plan: _Plan, read: Read, is_paged: bool) -> ProbeResult:
        draft = replace(without_paging(plan.draft), items=read.items, next_url=None)
        draft = with_paging(draft, plan.paging) if is_paged else draft
        drafts = self._explorer.choice.with_chosen(self._watched.first.drafts, draft)
        return ProbeResult(plan.request, read.page, drafts, notes=[*_account(plan, is_paged)])


def _by_reply(first: _TokenSource, request: Request, second: _TokenSource | None = None) -> Iterator[_Plan]:
    """A plan that reads the next page's address or cursor from the reply, if it has one."""
    selector: Any = first.draft.columns.get("next_page_selector")
    selector = selector or (second and page_numbers.by_cursor(first.call, first.recorded.reply, second.call))
    if selector:
        yield _Plan(request, first.draft, {"next_page_selector": selector})


def _needed(call: Call, way: _Way) -> dict[str, str]:
    """The request's headers, without those that are empty or only a browser's defaults."""
    left_out = {"Content-Length", *(_ONLY_FOR_SCRIPTS if way.is_terse else ())}
    if call.headers.get("Accept", "").startswith(("*/*", "text/html,")):
        left_out.add("Accept")
    return {name: value for name, value in call.headers.items() if name not in left_out and value}


def _account(plan: _Plan, is_paged: bool) -> Iterator[str]:
    request = plan.request
    if request.get("page_url"):
        method = "POST" if request.get("post_body") else "GET"
        what = f"found the request that brings the rows ({method} {request['crawl_url']})"
    else:
        what = "found how to read it"
    yield f"rendered the page in Chromium and {what}{', and its paging' * is_paged}; a crawl needs no browser"
    steps = steps_of(request, "steps_before")
    if any("keep" in step for step in steps):
        yield "the request needs a token that differs between visits, so each crawl first opens the page and keeps it"
    elif steps and request.get("page_url"):
        yield "the request needs a session, so each crawl first opens the page"
    if "{today:" in f"{request['crawl_url']}{request.get('post_body')}":
        yield "the request holds today's date, which the rule has as {today:...}"
    if prefix := plan.draft.columns.get("prefix"):
        yield f"the rows' links are made as {prefix}"
