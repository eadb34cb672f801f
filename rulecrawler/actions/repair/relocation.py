"""Looks for a list that has moved: from the site's home page, always along the most promising link."""

import datetime as dt
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from rulecrawler.actions.repair.later_pages import proved_further
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.page import Page
from rulecrawler.core.process.sandbox import sandboxed_async
from rulecrawler.core.urls.identity import link_identity
from rulecrawler.core.urls.parts import join
from rulecrawler.fetch.errors import PutOff, Unreachable
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.navigation.pager import open_pager
from rulecrawler.infer.repair import checks
from rulecrawler.infer.repair.evidence import KnownItems, is_newer
from rulecrawler.infer.repair.result import ObjectionCode, Repair
from rulecrawler.infer.repair.site_search import CandidateLink, examine, list_name
from rulecrawler.rules.request.redirects import after_redirects, at_address
from rulecrawler.rules.rule import Rule

_FADING = 0.7  # of a link's priority, with each step from the home page
_OF_THE_OLD_FOLDER = 2.0  # on the scale of `CandidateLink.priority`
_RIVAL_PRIORITY = 0.75
_MOST_WAITING = 1000  # links


class _Candidate(NamedTuple):
    repair: Repair
    is_named: bool

    @property
    def merit(self) -> tuple[bool, ...]:
        return self.is_named, _has_news(self.repair), self.repair.is_paged, not self.repair.has_link_to_more

    @property
    def is_beyond_doubt(self) -> bool:
        return self.is_named and (self.repair.is_paged or not self.repair.has_link_to_more)


class SiteSearch:
    """The fetcher is a limited one. `seen` holds addresses without the list; with `is_stale`, the old one has it."""

    def __init__(
        self, fetcher: Fetcher, rule: Rule, known_items: KnownItems, now: dt.datetime, seen: list[str], is_stale: bool
    ) -> None:
        self._fetcher = fetcher
        self._rule, self._known_items, self._now, self._is_stale = rule, known_items, now, is_stale
        self._old_url = rule.source.address(1, now).url
        self._seen = {link_identity(url) for url in seen}
        self._waiting: dict[str, tuple[CandidateLink, int]] = {}  # by the link's identity, with its steps from home
        self._name: str | None = None
        self._pages_read = 0
        self._proved: list[_Candidate] = []
        self._guess: Repair | None = None  # a page with the list's name, and too few known items
        self._same_named: list[Repair] = []  # lists with its name, and no known item
        self._least_priority = 0.0  # of the links that are still worth following once a list without news is found

    async def run(self) -> Repair:
        self._add([*self._starts()], depth=0)
        with suppress(PutOff, Unreachable):
            while self._waiting and self._fetcher.requests_left and not self._is_settled:
                await self._follow(*self._take_best())
        return self._outcome()

    @property
    def _is_settled(self) -> bool:
        """A list with nothing new may be the archive, so the links that promise as much as its own are followed."""
        sure = [candidate for candidate in self._proved if candidate.is_beyond_doubt]
        has_rivals = any(link.priority >= self._least_priority for link, _ in self._waiting.values())
        return any(_has_news(candidate.repair) or not has_rivals for candidate in sure)

    def _starts(self) -> Iterator[CandidateLink]:
        """The home page, and then the folders above the old address, which may be a department's own home."""
        home = join(self._old_url, "/") or ""
        self._seen.discard(link_identity(home))
        yield CandidateLink(float("inf"), home)
        for url in (self._rule.source.page_url, join(self._old_url, "./"), join(self._old_url, "../")):
            if url and url != home and "{" not in url:
                yield CandidateLink(_OF_THE_OLD_FOLDER, url)

    def _add(self, links: list[CandidateLink], depth: int) -> None:
        for link in links:
            key, faded = link_identity(link.url), link._replace(priority=link.priority * _FADING**depth)
            is_better = faded > self._waiting[key][0] if key in self._waiting else len(self._waiting) < _MOST_WAITING
            if key not in self._seen and is_better:
                self._waiting[key] = faded, depth

    def _take_best(self) -> tuple[CandidateLink, int]:
        key = max(self._waiting, key=self._waiting.__getitem__)
        self._seen.add(key)
        return self._waiting.pop(key)

    async def _follow(self, link: CandidateLink, depth: int) -> None:
        """A page that can't be had or read is only a dead end."""
        try:
            rule = at_address(self._rule, link.url)
            async with open_pager(self._fetcher, rule) as pager:
                page = await pager.first(self._now)
            if self._is_new(page, link):
                if moved := after_redirects(rule, page.hops, page.url):
                    rule = at_address(self._rule, moved["crawl_url"])
                await self._examine(rule, page, link, depth)
        except (PutOff, Unreachable):
            raise
        except RunFailure:
            return

    def _is_new(self, page: Page, link: CandidateLink) -> bool:
        key = link_identity(page.url)
        was_seen = key in self._seen and key != link_identity(link.url) and self._pages_read > 0
        self._seen.add(key)
        self._waiting.pop(key, None)
        return not was_seen

    async def _examine(self, rule: Rule, page: Page, link: CandidateLink, depth: int) -> None:
        is_home_page = self._name is None and link.priority == float("inf")
        if self._name is None:
            self._name = list_name(self._known_items, page if is_home_page else None)
        self._pages_read += 1
        repair, is_named, links = await sandboxed_async(
            examine, rule, page, link, self._known_items, self._name, self._now
        )
        self._add(links, depth + (not is_home_page))
        if not repair or is_home_page or "crawl_url" not in repair.changes:
            return
        if is_named:
            repair = await proved_further(self._fetcher, repair, self._known_items, self._now, rule.timezone, True)
        if is_named and not repair.recognised:
            self._same_named.append(repair)
        if repair.is_proved and (not self._is_stale or (is_named and _has_news(repair))):
            self._proved.append(_Candidate(repair, is_named))
            self._least_priority = _RIVAL_PRIORITY * link.priority
        elif is_named and repair.codes and repair.codes <= checks.TOO_FEW_KNOWN:
            self._guess = self._guess or repair

    def _outcome(self) -> Repair:
        if not self._proved:
            return self._guess or Repair(objections=[ObjectionCode.NOT_FOUND.objection(count=self._pages_read)])
        best, *others = sorted(self._proved, key=lambda one: (one.merit, len(one.repair.items)), reverse=True)
        # A list that stands on several pages alike is part of the site's boilerplate.
        if not best.is_named and not best.repair.is_paged and others:
            best.repair.objections.append(ObjectionCode.AMBIGUOUS.objection())
        for other in [] if _has_news(best.repair) else self._same_named:
            if any(is_newer(item.url, item.date, best.repair.items) for item in other.items):
                return other  # the known items are in an archive
        return best.repair


def _has_news(repair: Repair) -> bool:
    return bool(repair.evidence and repair.evidence.unknown)
