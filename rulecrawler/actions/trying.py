"""Tries a rule on its first page, or on one that is at hand, and stores nothing."""

import datetime as dt
from dataclasses import dataclass, field

from rulecrawler.actions.recognising import known_places
from rulecrawler.core.environment import default_zone
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.page import Page
from rulecrawler.core.sandbox import bounded
from rulecrawler.extract.trial import Trial, try_rule
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.pager import open_pager
from rulecrawler.fetch.service import FetchService
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule
from rulecrawler.store.database import Database


@dataclass
class Attempt:
    row: RuleRow
    rule: Rule | None = None  # None if it can't be compiled
    page: Page | None = None
    trial: Trial = field(default_factory=Trial)
    known: set[int] = field(default_factory=set)  # the places of the items that are not new


def try_out(database: Database, row: RuleRow, origin: FetchService | Page | bytes, now: dt.datetime) -> Attempt:
    """`origin` fetches the page, or is the page, or is a saved copy of its body."""
    attempt = Attempt(row)
    try:
        rule = attempt.rule = Rule(row, default_zone())
        page = attempt.page = _first_page(rule, origin, now)
        attempt.trial = bounded(try_rule, rule, page, now)
    except RunFailure as failure:
        attempt.trial.failure = failure
        return attempt
    if found := attempt.trial.found:
        attempt.known = known_places(database, rule, page, found, now)
    return attempt


def _first_page(rule: Rule, origin: FetchService | Page | bytes, now: dt.datetime) -> Page:
    async def fetch(fetcher: Fetcher) -> Page:
        async with open_pager(fetcher, rule) as pager:
            return await pager.first(now)

    if isinstance(origin, bytes):
        return Page(rule.source.address(1, now).url, origin, forced_encoding=rule.source.encoding)
    return origin if isinstance(origin, Page) else origin.run(fetch)
