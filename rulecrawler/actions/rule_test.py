"""Tries a rule on its first page, or on one that is at hand, and stores nothing."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field

from rulecrawler.actions.known_items import known_places
from rulecrawler.core.environment import default_zone
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.i18n import Phrase
from rulecrawler.core.page import Page
from rulecrawler.core.process.sandbox import sandboxed
from rulecrawler.extract.results import Extraction
from rulecrawler.extract.rows.extra_fields import read_article_fields
from rulecrawler.extract.trial import Trial, try_rule
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.navigation.pager import Pager, open_pager
from rulecrawler.fetch.navigation.steps import DoneStep
from rulecrawler.fetch.service import FetchService
from rulecrawler.fetch.session import FetchSession
from rulecrawler.fetch.text_download import TextDownloader
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule
from rulecrawler.store.db.connection import Database

_FEWEST_TO_COMPARE = 2  # rows


@dataclass
class Attempt:
    row: RuleRow
    rule: Rule | None = None  # None if it can't be compiled
    steps: list[DoneStep] = field(default_factory=list)  # those that succeeded
    page: Page | None = None
    trial: Trial = field(default_factory=Trial)
    known: set[int] = field(default_factory=set)  # the places of the items that are not new
    has_next_page: bool = False
    next_url: str | None = None  # None if there is no next page, or if only the browser knows its address
    warnings: list[str] = field(default_factory=list)  # about a rule that works, but hardly as it was meant to
    article_fields: Mapping[str, str | None] = field(default_factory=dict)  # of the first item


def try_out(database: Database, row: RuleRow, origin: FetchService | Page | bytes, now: dt.datetime) -> Attempt:
    """`origin` fetches the page, or is the page, or is a saved copy of its body. Only the first does the steps."""
    attempt, pager = Attempt(row), None
    try:
        rule = attempt.rule = Rule(row, default_zone())
        if isinstance(origin, FetchService):
            page, pager = origin.run(lambda fetcher: _fetch(fetcher, rule, attempt, now))
        elif isinstance(origin, bytes):
            page = Page(rule.source.address(1, now).url, origin, forced_encoding=rule.source.encoding)
        else:
            page = origin
        attempt.page = page
        attempt.trial = sandboxed(try_rule, rule, page, now)
    except RunFailure as failure:
        attempt.trial.failure = failure
        return attempt
    if found := attempt.trial.found:
        attempt.known = known_places(database, rule, page, found, now)
        attempt.next_url = _next_url(rule, found, now)
        attempt.has_next_page = pager.leads_on(found) if pager else bool(attempt.next_url)
        attempt.warnings = _warnings(found)
        if found.items and rule.next_page_selector and not attempt.has_next_page:
            attempt.trial.hints.append(
                Phrase("next_page_selector finds nothing to click, so this would be the last page")
            )
    return attempt


def try_article_fields(attempt: Attempt, service: FetchService, now: dt.datetime) -> None:
    """Reads them from the first item's page. A failure is a warning."""
    rule, found = attempt.rule, attempt.trial.found
    if not (rule and rule.article_fields and found and found.items):
        return
    first = found.items[0]
    try:
        page = service.run(
            lambda fetcher: TextDownloader(fetcher).get(
                fetcher.session_for(rule) or FetchSession(rule.source), first.url
            )
        )
        attempt.article_fields = sandboxed(read_article_fields, rule, page, now, first.date)
    except RunFailure as failure:
        attempt.warnings.append(Phrase("the first item's page, with its fields, can't be read: {0}", failure))


async def _fetch(fetcher: Fetcher, rule: Rule, attempt: Attempt, now: dt.datetime) -> tuple[Page, Pager]:
    async with open_pager(fetcher, rule) as pager:
        attempt.steps = pager.steps_done
        return await pager.first(now), pager


def _next_url(rule: Rule, found: Extraction, now: dt.datetime) -> str | None:
    if rule.source.is_numbered:
        return rule.source.address(2, now).url
    return found.next_click.url if found.next_click else found.next_url


def _warnings(found: Extraction) -> list[str]:
    titles = [item.title for item in (*found.items, *found.filtered)]
    if len(titles) < _FEWEST_TO_COMPARE or len(set(titles)) > 1:
        return []
    return [f"every row has the same title, '{titles[0][:80]}'; set title_selector to what tells the rows apart"]
