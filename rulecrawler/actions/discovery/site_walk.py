"""Walks through a site from its home page, the likeliest links first. It touches no database."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass, field

from rulecrawler.actions.add.page import page_key
from rulecrawler.actions.discovery.attempt import ProbeResult, Request
from rulecrawler.actions.discovery.probe import fetch_pages, probe_page
from rulecrawler.core.environment import default_zone
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.page import Page
from rulecrawler.core.process.sandbox import sandboxed
from rulecrawler.core.urls.parts import without_login
from rulecrawler.core.urls.patterns import without_index_page
from rulecrawler.fetch.service import FetchService
from rulecrawler.infer.navigation.site_links import Priority, SiteLink, SiteLinks, site_links
from rulecrawler.rules.request.redirects import linked_address
from rulecrawler.rules.request.source import Source, source_of

MOST_PAGES = 60
_MOST_CLICKS = 3


@dataclass(eq=False)
class WalkedPage:
    """A page of the site, with the links that lead to it."""

    url: str
    clicks: int  # from the home page
    site_links: list[SiteLink] = field(default_factory=list)
    probe_result: ProbeResult | None = None  # once it is fetched
    shows: SiteLinks = field(default_factory=lambda: SiteLinks([], set()))

    @property
    def priority(self) -> Priority:
        return min((site_link.priority for site_link in self.site_links), default=Priority.FRAME)

    @property
    def names(self) -> list[str]:
        return [site_link.name for site_link in self.site_links if site_link.name]


class SiteWalk:
    """It keeps to the home page's site, and to its folder unless a "more" link leads out of that."""

    def __init__(self, service: FetchService, request: Request, now: dt.datetime) -> None:
        self._service, self._request, self._now = service, request, now
        self.home = WalkedPage(request["crawl_url"], 0)
        self._pages = {_key(self.home.url): self.home}
        self._items: set[str] = set()
        self._root = ""
        self._source: Source | None = None  # of the home page

    def walk(self) -> Iterator[WalkedPage]:
        """Yields each page when it has been fetched, the home page first."""
        for _ in range(MOST_PAGES):
            if not (pending := self.unvisited):
                return
            walked = min(pending, key=lambda walked: (walked.priority, walked.clicks))
            self._fetch(walked)
            yield walked

    @property
    def unvisited(self) -> list[WalkedPage]:
        pages = dict.fromkeys(self._pages.values())
        return [walked for walked in pages if not walked.probe_result and walked.url not in self._items]

    def _fetch(self, walked: WalkedPage) -> None:
        is_home = walked is self.home
        request = {**self._request, "crawl_url": walked.url if is_home else linked_address(walked.url, self.home.url)}
        [page] = fetch_pages(self._service, [request], self._now)
        walked.probe_result = probe_page(request, page, self._now)
        if not isinstance(page, Page) or walked.probe_result.failure:
            return
        self._root = self._root or _folder_of(page.url)
        self._source = self._source or source_of(request)
        self._pages.setdefault(_key(page.url), walked)
        if walked.probe_result.has_list:
            self._items.update(
                item.url for draft in walked.probe_result.drafts.lists for item in draft.items if item.date
            )
        try:
            walked.shows = sandboxed(site_links, page, self._now.astimezone(default_zone()), self._items)
        except RunFailure:
            return
        for site_link in walked.shows.links:
            clicks = walked.clicks + (site_link.priority != Priority.FRAME)
            if clicks <= _MOST_CLICKS and self._is_of_the_site(site_link):
                is_frame = site_link.priority == Priority.FRAME  # its main.htm is not the frameset's own page
                key = page_key(site_link.url) if is_frame else _key(site_link.url)
                self._pages.setdefault(key, WalkedPage(site_link.url, clicks)).site_links.append(site_link)

    def _is_of_the_site(self, site_link: SiteLink) -> bool:
        if self._source and self._source.secrets.login_column and not self._source.is_own(site_link.url):
            return False
        root = self._root if site_link.priority > Priority.MORE else self._root.partition("/")[0] + "/"
        return _without_scheme(site_link.url).startswith(root)


def _key(url: str) -> str:
    return page_key(without_index_page(url))


def _without_scheme(url: str) -> str:
    return without_login(url).partition("://")[2].removeprefix("www.")


def _folder_of(url: str) -> str:
    """The address's host and folder. A last segment without a file type counts as a folder."""
    host, _, path = _without_scheme(url).partition("?")[0].partition("#")[0].partition("/")
    folders = [name for name in path.split("/") if name]
    if folders and "." in folders[-1]:
        folders.pop()
    return "/".join([host, *folders, ""])
