"""Opens a page in Chromium, waits for its list, turns it once, and keeps a record of what the page asked for."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, cast

from rulecrawler.actions.discovery.attempt import Explorer, ProbeResult, Request, changed, drafts_for, with_steps
from rulecrawler.actions.discovery.forms import note_on
from rulecrawler.actions.discovery.pagination import is_numbered
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.item import Item
from rulecrawler.core.page import Page
from rulecrawler.core.text.secrecy import PLACEHOLDER
from rulecrawler.expressions.selectors import compile_selector
from rulecrawler.fetch.navigation.pager import Pager, open_tab
from rulecrawler.infer.discovery import rendered_rows
from rulecrawler.infer.discovery.request import Call, Recorded
from rulecrawler.infer.discovery.row_pairs import not_among
from rulecrawler.infer.draft.drafts import Drafts
from rulecrawler.infer.navigation.forms import FormKind, entry_forms_on
from rulecrawler.infer.navigation.script_pagers import pagers_on
from rulecrawler.rules.request.curl import empty_body
from rulecrawler.rules.request.templates import as_literal

if TYPE_CHECKING:
    from rulecrawler.fetch.browser.tab import BrowserTab
    from rulecrawler.fetch.browser.traffic import Exchange

_OF_THE_BROWSER = re.compile(r"(?i)user-agent|cookie|host|accept-(?:encoding|language)|sec-.*|upgrade-.*|if-.*|:.*")


@dataclass
class Rendered:
    """A page of the list, as the browser showed it."""

    page: Page
    drafts: Drafts = field(default_factory=Drafts)
    rows: list[Item] = field(default_factory=list)  # those that are new on it; they may lack links
    traffic: list[Recorded] = field(default_factory=list)  # that led to it


class Observed(NamedTuple):
    request: Request  # that renders the list
    notes: list[str]
    first: Rendered
    has_pager: bool = False
    pager: str | None = None  # the selector of the control that turned the page
    second: Rendered | None = None


async def watch(explorer: Explorer, probe_result: ProbeResult, ignored: list[Item]) -> Observed:
    """Raises RunFailure. It waits for other rows than `ignored`, which the page has without its scripts."""
    request = changed(probe_result.request, render=True)
    async with open_tab(explorer.fetcher, explorer.checked_source(request)) as tab:
        watcher = _Watcher(explorer, cast("BrowserTab", tab), request)
        first = await watcher.first_view(ignored)
        watched = Observed(watcher.request, watcher.notes, first)
        if first.rows and not is_numbered(request):
            watched = await watcher.turned(watched)
        return watched


class _Watcher:
    def __init__(self, explorer: Explorer, tab: "BrowserTab", request: Request) -> None:
        self.request, self.notes = request, list[str]()
        self._explorer, self._tab, self._recorder = explorer, tab, tab.record()
        self._traffic: list[Recorded] = []
        self._pager = Pager(tab)

    async def first_view(self, ignored: list[Item]) -> Rendered:
        page = await self._pager.first(self._explorer.now)
        view = await self._view_of(page, ignored)
        for kind in FormKind:
            view = view if view.rows else await self._past_a_form(kind, view, ignored)
        return view if view.rows else await self._wait_for_rows(ignored)

    async def _past_a_form(self, kind: FormKind, view: Rendered, ignored: list[Item]) -> Rendered:
        """Submits a form of that kind if no rows show. Before a search it waits, since the list may only be slow."""
        if not any(entry_form.kind == kind for entry_form in await self._explorer.sandboxed(entry_forms_on, view.page)):
            return view
        view = await self._wait_for_rows(ignored) if kind == FormKind.SEARCH else view
        entry_forms = [] if view.rows else await self._explorer.sandboxed(entry_forms_on, view.page)
        for entry_form in (entry_form for entry_form in entry_forms if entry_form.kind == kind):
            await self._tab.click(compile_selector("steps_after", entry_form.selector), entry_form.fill)
            self.request = with_steps(self.request, "steps_after", [entry_form.step])
            self.notes.append(note_on(entry_form))
            view = await self._view_of(await self._tab.read(), ignored)
        return view

    async def turned(self, watched: Observed) -> Observed:
        first = watched.first
        draft = self._explorer.choice.chosen(first.drafts)
        pagers = await self._explorer.sandboxed(pagers_on, first.page, [row.title for row in first.rows], True)
        by_link = draft and draft.columns.get("next_page_selector")
        selectors = [by_link] if by_link else [control.selector for control in pagers.controls]
        has_pager = bool(by_link or (draft and draft.has_pager)) or any(one.is_telling for one in pagers.controls)
        for selector in selectors:
            self._traffic = []
            try:
                await self._tab.click(compile_selector("next_page_selector", selector), {})
                second = await self._wait_for_rows(first.rows, like=first)
            except RunFailure:
                break
            if second.rows:
                return watched._replace(has_pager=True, pager=selector, second=second)
        return watched._replace(has_pager=has_pager)

    async def _wait_for_rows(self, known: list[Item], like: Rendered | None = None) -> Rendered:
        async def new_titles(page: Page) -> list[str]:
            return [row.title for row in (await self._view_of(page, known, like)).rows]

        return await self._view_of(await self._tab.read(new_titles, is_patient=False), known, like)

    async def _view_of(self, page: Page, known: list[Item], like: Rendered | None = None) -> Rendered:
        """`like` is an earlier page of the list, whose draft must read this one too."""
        explorer = self._explorer
        self._traffic += filter(None, map(_recorded, await self._recorder.take()))
        view = Rendered(page, traffic=list(self._traffic))
        if like and like.rows[0].url and (draft := explorer.choice.chosen(like.drafts)):
            view.rows = not_among(await explorer.sandboxed(rendered_rows.read_with, draft.columns, page), known)
            return view
        view.drafts = await explorer.sandboxed(drafts_for, page, explorer.choice)
        draft = explorer.choice.chosen(view.drafts)
        view.rows = draft.items if draft and not_among(draft.items, known) else []
        if not explorer.choice.pick and not any(row.date for row in view.rows):
            replies = [one.reply for one in self._traffic]
            unlinked = await explorer.sandboxed(
                rendered_rows.unlinked_rows, replies, page, known + view.rows, explorer.choice.example
            )
            if unlinked and (not view.rows or any(row.date for row in unlinked)):
                view.drafts, view.rows = Drafts(), unlinked
        return view


def _recorded(exchange: "Exchange") -> Recorded | None:
    """None for a request that no rule could make."""
    reply = exchange.page
    headers = {n.title(): value for n, value in reply.request_headers.items() if not _OF_THE_BROWSER.fullmatch(n)}
    url, text = as_literal(reply.url), (exchange.body or b"").decode(errors="replace")
    if any(map(PLACEHOLDER.search, (text, *headers.values()))):  # no escape keeps one from being filled in
        return None
    if exchange.method == "GET":
        return Recorded(exchange.kind, Call(url, None, headers), reply)
    if exchange.method != "POST" or "\ufffd" in text or "\0" in text:
        return None
    return Recorded(exchange.kind, Call(url, text or empty_body(headers.get("Content-Type")), headers), reply)
