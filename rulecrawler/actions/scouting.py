"""From an address to drafts: the step of `add` that fetches. It touches no database."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rulecrawler.core.environment import default_zone
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.page import Page
from rulecrawler.core.sandbox import bounded
from rulecrawler.fetch.pager import first_pages
from rulecrawler.fetch.service import FetchService
from rulecrawler.infer.drafting import Drafts, draft_rules
from rulecrawler.rules.source import Source, source_of

Request = Mapping[str, Any]  # the columns of a rule that say how to reach its list, with crawl_url


@dataclass
class Sighting:
    """What an address led to. A rule for one of its lists is the request with that draft's columns."""

    request: Request
    page: Page | None = None  # the one that the drafts read
    drafts: Drafts = field(default_factory=Drafts)
    failure: RunFailure | None = None  # why the page could not be fetched or read
    notes: list[str] = field(default_factory=list)  # what was done to get there

    @property
    def has_list(self) -> bool:
        return bool(self.drafts.lists) and not self.drafts.doubts


def scout(
    service: FetchService, requests: Sequence[Request], now: dt.datetime, example: str | None = None
) -> Iterator[Sighting]:
    """Gives a sighting for each request, in their order. Different hosts are asked side by side."""
    for request, page in zip(requests, fetch_pages(service, requests, now), strict=True):
        yield sight(request, page, now, example)


def fetch_pages(service: FetchService, requests: Sequence[Request], now: dt.datetime) -> list[Page | RunFailure]:
    """Gives the first page of each request, or why it could not be had."""
    checked = [_source_or_failure(request) for request in requests]
    sources = [source for source in checked if isinstance(source, Source)]
    pages = iter(service.run(lambda fetcher: first_pages(fetcher, sources, now)))
    return [next(pages) if isinstance(source, Source) else source for source in checked]


def sight(request: Request, page: Page | RunFailure, now: dt.datetime, example: str | None = None) -> Sighting:
    """Drafts rules for a page that is at hand."""
    if isinstance(page, RunFailure):
        return Sighting(request, failure=page)
    try:
        drafts = bounded(draft_rules, page, now.astimezone(default_zone()), example=example)
    except RunFailure as failure:
        return Sighting(request, page, failure=failure)
    return Sighting(request, page, drafts)


def _source_or_failure(request: Request) -> Source | RunFailure:
    try:
        return source_of(request, default_zone())
    except RunFailure as failure:
        return failure
