"""The work of `add`: get drafts for each address, choose one, and save it unless the list has a rule."""

import datetime as dt
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rulecrawler.actions.discovery.attempt import ProbeResult, Request
from rulecrawler.actions.discovery.probe import probe_address
from rulecrawler.core.environment import default_zone
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.page import Page
from rulecrawler.core.process.sandbox import sandboxed
from rulecrawler.core.text.display import counted
from rulecrawler.core.urls.identity import link_identity
from rulecrawler.core.urls.parts import join
from rulecrawler.extract import extract
from rulecrawler.fetch.service import FetchService
from rulecrawler.infer.draft.drafts import CandidateSummary, Draft
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule
from rulecrawler.store.db.connection import Database, DataError, Session
from rulecrawler.store.rules import rules

_PAGING = ("next_page_selector", "next_page_url", "first_page", "page_step")


class Board(NamedTuple):
    """An address, with the names that the user has for it."""

    url: str
    app_name: str | None = None
    info_area: str | None = None


class AddOptions(NamedTuple):
    pick: int | None = None
    example: str | None = None
    app_name: str | None = None
    info_area: str | None = None
    dry_run: bool = False
    request: Request | None = None  # further columns of each request, such as `headers`
    link: str | None = None  # an item's address, with {} for its id
    takes_fields: bool = False  # a table's other columns are saved as `fields`, and not only offered
    more: Request | None = None  # further columns of each rule, such as `fetch_articles`
    explains: bool = False  # the page is looked at even if it has a rule

    @property
    def names_a_list(self) -> bool:
        return bool(self.pick or self.example)


@dataclass
class Added:
    """What became of one URL."""

    url: str
    page: Page | None = None
    lists: list[Draft] = field(default_factory=list)  # best first
    chosen: Draft | None = None
    columns: dict[str, Any] = field(default_factory=dict)  # of the chosen list's rule
    notes: list[str] = field(default_factory=list)  # what the user should know about that rule
    rule_id: int | None = None  # if it was saved
    existing: RuleRow | None = None  # the rule that reads this list already
    reasons: list[str] = field(default_factory=list)  # why there is no rule
    is_unsure: bool = False  # the chosen list may be the wrong one, so it waits for the user's word
    candidates: list[CandidateSummary] = field(default_factory=list)  # all that was weighed, best first


def add_rules(
    database: Database, service: FetchService, urls: Sequence[str | Board], options: AddOptions, now: dt.datetime
) -> Iterator[Added]:
    """Each rule is saved as it is yielded, so an interruption keeps those before it."""
    boards: dict[str, Board] = {}
    for given in urls:
        board = Board(given) if isinstance(given, str) else given
        boards.setdefault(board.url, board)
    adder = Adder(database, options, now)
    requests = {url: {**(options.request or {}), "crawl_url": url} for url in boards}
    known = {url: adder.rules_for(request) for url, request in requests.items()}
    needs_page = options.names_a_list or options.dry_run or options.explains
    to_fetch = {url: request for url, request in requests.items() if needs_page or not known[url]}
    probe_results = probe_address(service, list(to_fetch.values()), now, options.example, options.pick, options.link)
    for url, board in boards.items():
        yield adder.add(board, next(probe_results)) if url in to_fetch else Added(url, existing=known[url][0])


class Adder:
    """Turns probe results into rules, one for each list however its address is spelled."""

    def __init__(self, database: Database, options: AddOptions, now: dt.datetime) -> None:
        self._database, self._options, self._now = database, options, now
        self._index = _RulesByPage()

    def rules_for(self, request: Request) -> list[RuleRow]:
        with self._database.reading() as session:
            return self._index.find(session, request)

    def add(self, board: Board, probe_result: ProbeResult, aliases: Sequence[str] = ()) -> Added:
        """`aliases` are further addresses of the same board."""
        added = Added(
            board.url, probe_result.page, probe_result.drafts.lists, candidates=probe_result.drafts.candidates
        )
        self._choose(added, board, probe_result)
        try:
            with self._database.reading() as session:
                rivals = self._rivals(session, probe_result, aliases)
            added.existing = next((row for row in rivals if self._is_twin(row, added)), None)
            if added.chosen and not added.existing and not added.is_unsure and not self._options.dry_run:
                self._save(added, probe_result, judged={row.id for row in rivals})
        except DataError as error:
            added.reasons = [str(error)]
        return added

    def _choose(self, added: Added, board: Board, probe_result: ProbeResult) -> None:
        drafts, number = probe_result.drafts, self._options.pick or 1
        if failure := probe_result.failure:
            added.reasons = [f"{failure.status}: {failure}", *probe_result.notes]
        elif drafts.warnings and not (self._options.pick and drafts.lists):
            added.reasons = drafts.warnings + probe_result.notes
        elif number > len(drafts.lists):
            added.reasons = [f"there is no list {number}: the page has {counted(len(drafts.lists), 'list')}"]
        else:
            added.chosen = drafts.lists[number - 1]
            added.columns = self._columns(board, probe_result.request, added.chosen)
            added.notes = probe_result.notes + added.chosen.notes
            added.is_unsure = added.chosen.is_unsure and not self._options.names_a_list

    def _columns(self, board: Board, request: Request, draft: Draft) -> dict[str, Any]:
        drafted = dict(draft.columns)
        if any("{page}" in (request.get(name) or "") for name in ("crawl_url", "post_body", "next_page_url")):
            drafted = {name: value for name, value in drafted.items() if name not in _PAGING}
        if self._options.takes_fields and draft.fields:
            drafted["fields"] = json.dumps(draft.fields, ensure_ascii=False)
        columns = {
            "app_name": None,
            "info_area": None,
            **request,
            **drafted,
            "auto_repair": True,
            "track_changes": True,
            **(self._options.more or {}),
        }
        for names in (board, self._options):
            given = {"app_name": names.app_name, "info_area": names.info_area}
            columns |= {name: value for name, value in given.items() if value is not None}
        return {name: value for name, value in columns.items() if value not in (None, "")}

    def _rivals(self, session: Session, probe_result: ProbeResult, aliases: Sequence[str] = ()) -> list[RuleRow]:
        """The rules for the address that was asked for, and for those that it redirects to."""
        rivals = self._index.find(session, probe_result.request)
        if probe_result.has_list:  # otherwise it may be a login or error page, where many addresses end
            for url in (*aliases, *_redirected_to(probe_result)):
                rivals += self._index.find(session, {**probe_result.request, "crawl_url": url})
        return rivals

    def _is_twin(self, row: RuleRow, added: Added) -> bool:
        """Whether the existing rule already covers the chosen list. One that reads nothing does: it needs a repair."""
        if not self._options.names_a_list or not added.page:
            return True
        if not added.chosen:
            return False
        try:
            found = sandboxed(extract, Rule(row, default_zone()), added.page, self._now)
        except RunFailure:
            return True
        theirs, ours = {item.url for item in found.items}, added.chosen.items
        return not theirs or sum(item.url in theirs for item in ours) * 2 > len(ours)

    def _save(self, added: Added, probe_result: ProbeResult, judged: set[int]) -> None:
        with self._database.writing() as session:
            rules.wait_for_other_adders(session)
            added.existing = next((row for row in self._rivals(session, probe_result) if row.id not in judged), None)
            if added.existing:
                return
            rule_id = rules.insert_rule(session, added.columns)
        added.rule_id = rule_id
        for url in _redirected_to(probe_result):
            self._index.note(url, rule_id)


def _redirected_to(probe_result: ProbeResult) -> list[str]:
    """The addresses that the request was redirected to. None after steps, since many forms may lead to one page."""
    page = probe_result.page
    if not page or not page.hops or probe_result.request.get("steps_after"):
        return []
    return [*(hop.url for hop in page.hops[1:]), page.url]


class _RulesByPage:
    """Finds rules by their address, spelled in any of the ways that make two links the same item."""

    def __init__(self) -> None:
        self._ids: dict[str, list[int]] = {}
        self._newest = 0

    def note(self, url: str, rule_id: int) -> None:
        self._ids.setdefault(page_key(url), []).append(rule_id)

    def find(self, session: Session, request: Request) -> list[RuleRow]:
        """One address may serve a board for each body that is posted to it."""
        for rule_id, *addresses in rules.addresses_after(session, self._newest):
            for url in filter(None, addresses):
                self.note(str(url), rule_id)
            self._newest = rule_id
        ids = self._ids.get(page_key(request["crawl_url"]))
        rows = [RuleRow(row) for row in rules.rule_rows(session, ids)] if ids else []
        return [row for row in rows if request.get("post_body") in (None, row["post_body"])]


def page_key(url: str) -> str:
    return link_identity(join("about:blank", url.strip()) or f"://{url}")
