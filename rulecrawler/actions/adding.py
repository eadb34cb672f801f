"""The work of `add`: fetch each page, draft a rule for it, and save the rule unless there is one."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rulecrawler.core.environment import default_zone
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.identity import link_identity
from rulecrawler.core.page import Page
from rulecrawler.core.safe import counted
from rulecrawler.core.sandbox import bounded
from rulecrawler.core.urls import join
from rulecrawler.extract import extract
from rulecrawler.fetch.pager import first_pages
from rulecrawler.fetch.service import FetchService
from rulecrawler.infer.drafting import Draft, draft_rules
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule
from rulecrawler.rules.source import source_of
from rulecrawler.store import rules
from rulecrawler.store.database import Database, DataError, Session


class Wishes(NamedTuple):
    pick: int | None = None
    example: str | None = None
    app_name: str | None = None
    info_area: str | None = None
    dry_run: bool = False

    @property
    def names_a_list(self) -> bool:
        return bool(self.pick or self.example)


@dataclass
class Added:
    """What became of one URL."""

    url: str
    lists: list[Draft] = field(default_factory=list)  # best first
    chosen: Draft | None = None
    columns: dict[str, str] = field(default_factory=dict)  # of the chosen list's rule
    rule_id: int | None = None  # if it was saved
    existing: RuleRow | None = None  # the rule that reads this list already
    reasons: list[str] = field(default_factory=list)  # why there is no rule


def add_rules(
    database: Database, service: FetchService, urls: Sequence[str], wishes: Wishes, now: dt.datetime
) -> Iterator[Added]:
    """Each rule is saved as it is yielded, so an interruption keeps those before it."""
    index = _RulesByPage()
    with database.reading() as session:
        known = {url: index.find(session, url) for url in urls}
    needs_page = wishes.names_a_list or wishes.dry_run
    pages = _fetch(service, [url for url in known if needs_page or not known[url]], now)
    for url, rivals in known.items():
        added, page = Added(url), pages.pop(url, None)
        try:
            if isinstance(page, RunFailure):
                raise page
            if page:
                _draft(added, page, wishes, now)
            if page and wishes.names_a_list:
                rivals = [row for row in rivals if added.chosen and _reads_the_same(row, added.chosen, page, now)]
            added.existing = next(iter(rivals), None)
            if added.chosen and not added.existing and not wishes.dry_run:
                _save(database, added, index, {row.id for row in known[url]})
        except RunFailure as failure:
            added.reasons = [f"{failure.status}: {failure}"]
        except DataError as error:
            added.reasons = [str(error)]
        yield added


def _fetch(service: FetchService, urls: Sequence[str], now: dt.datetime) -> dict[str, Page | RunFailure]:
    sources, refused = {}, {}
    for url in urls:
        try:
            sources[url] = source_of({"crawl_url": url}, default_zone())
        except RunFailure as failure:
            refused[url] = failure
    pages = service.run(lambda fetcher: first_pages(fetcher, list(sources.values()), now))
    return dict(zip(sources, pages, strict=True)) | refused


def _draft(added: Added, page: Page, wishes: Wishes, now: dt.datetime) -> None:
    drafts = bounded(draft_rules, page, now.astimezone(default_zone()), example=wishes.example)
    added.lists, number = drafts.lists, wishes.pick or 1
    if drafts.doubts and not (wishes.pick and drafts.lists):
        added.reasons = drafts.doubts
    elif number > len(drafts.lists):
        added.reasons = [f"there is no list {number}: the page has {counted(len(drafts.lists), 'list')}"]
    else:
        added.chosen = drafts.lists[number - 1]
        names = {"app_name": wishes.app_name, "info_area": wishes.info_area, "crawl_url": added.url}
        columns = names | added.chosen.columns | {name: value for name, value in names.items() if value is not None}
        if "{page}" in added.url:
            columns.pop("next_page_selector", None)
        added.columns = {name: value for name, value in columns.items() if value}


def _reads_the_same(row: RuleRow, draft: Draft, page: Page, now: dt.datetime) -> bool:
    """A page with several lists may have a rule for each. One that reads nothing wants repair, not a twin."""
    try:
        theirs = {item.url for item in bounded(extract, Rule(row, default_zone()), page, now).items}
    except RunFailure:
        return True
    return not theirs or sum(item.url in theirs for item in draft.items) * 2 > len(draft.items)


def _save(database: Database, added: Added, index: "_RulesByPage", judged: set[int]) -> None:
    with database.writing() as session:
        rules.wait_for_other_adders(session)
        added.existing = next((rule for rule in index.find(session, added.url) if rule.id not in judged), None)
        rule_id = None if added.existing else rules.insert_rule(session, added.columns)
    added.rule_id = rule_id


class _RulesByPage:
    """Finds rules by their address, spelled in any of the ways that make two links the same item."""

    def __init__(self) -> None:
        self._ids: dict[str, list[int]] = {}
        self._newest = 0

    def find(self, session: Session, url: str) -> list[RuleRow]:
        for rule_id, crawl_url in rules.addresses_after(session, self._newest):
            self._ids.setdefault(_page_key(str(crawl_url)), []).append(rule_id)
            self._newest = rule_id
        ids = self._ids.get(_page_key(url))
        return [RuleRow(row) for row in rules.rule_rows(session, ids)] if ids else []


def _page_key(url: str) -> str:
    return link_identity(join("about:blank", url.strip()) or f"://{url}")
