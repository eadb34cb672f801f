"""The work of `add --all`: one rule for each board that a walk through the site finds."""

import datetime as dt
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from rulecrawler.actions.add.page import Added, Adder, AddOptions, Board
from rulecrawler.actions.discovery.attempt import ProbeResult
from rulecrawler.actions.discovery.probe import look_further
from rulecrawler.actions.discovery.site_walk import MOST_PAGES, SiteWalk, WalkedPage
from rulecrawler.core.text.display import counted
from rulecrawler.core.urls.parts import host_of
from rulecrawler.core.urls.patterns import leads_to_an_item
from rulecrawler.fetch.service import FetchService
from rulecrawler.infer.draft.drafts import Draft, Drafts
from rulecrawler.infer.navigation.site_links import Priority
from rulecrawler.infer.scoring import thresholds
from rulecrawler.store.db.connection import Database

Progress = Callable[[int, int], None]  # is told the pages read so far, and the boards found on them


@dataclass
class SiteAdded:
    """What became of one home page."""

    boards: list[Added] = field(default_factory=list)  # if there is none, the home page with the reason
    notes: list[str] = field(default_factory=list)


@dataclass(eq=False)
class _FoundList:
    """A list that may be a board."""

    walked: WalkedPage
    probe_result: ProbeResult  # whose first draft is the list

    @property
    def draft(self) -> Draft:
        return self.probe_result.drafts.lists[0]

    @property
    def urls(self) -> set[str]:
        return {item.url for item in self.draft.items}

    @property
    def more(self) -> list[str]:
        """Where the page says that the whole of this list is."""
        links = () if self.draft.has_pager else self.walked.shows.links
        return [link.url for link in links if _share(self.urls, link.teased) > thresholds.MOSTLY]

    @property
    def is_teaser(self) -> bool:
        return bool(self.more) or (not self.walked.clicks and not self.draft.has_pager)


def add_all(
    database: Database,
    service: FetchService,
    site: str | Board,
    options: AddOptions,
    now: dt.datetime,
    progress: Progress | None = None,
) -> SiteAdded:
    home = Board(site) if isinstance(site, str) else site
    walk = SiteWalk(service, {**(options.request or {}), "crawl_url": home.url}, now)
    pages: list[WalkedPage] = []
    found: list[_FoundList] = []
    for walked in walk.walk():
        pages.append(walked)
        found += _lists_at(walked)
        if progress:
            progress(len(pages), len(_boards_among(found)))
    behind_more = _linked_pages_without_list(pages, found)
    for walked, probe_result in zip(behind_more, look_further(service, _probe_results(behind_more), now), strict=True):
        walked.probe_result = probe_result
    scripted = [one for walked in behind_more for one in _lists_at(walked)]
    boards = _boards_among(found + scripted)
    plain = [board for board in boards if board not in scripted]
    for board, probe_result in zip(plain, look_further(service, [one.probe_result for one in plain], now), strict=True):
        board.probe_result = probe_result if probe_result.has_list else board.probe_result
    app_name = home.app_name or _site_name(found + scripted)
    added = [_add(board, app_name, name, database, options, now) for board, name in _named(boards)]
    return SiteAdded(added or [_nothing_found(walk.home, len(pages))], list(_notes(walk, pages)))


def _probe_results(pages: list[WalkedPage]) -> list[ProbeResult]:
    return [walked.probe_result for walked in pages if walked.probe_result]


def _lists_at(walked: WalkedPage) -> Iterator[_FoundList]:
    """Each list of the home page, and of another page its main one."""
    probe_result = walked.probe_result
    if not probe_result or not probe_result.has_list:
        return
    for draft in probe_result.drafts.lists[: 1 if walked.clicks else None]:
        if _is_like_a_board(draft, walked) and not draft.joins_boards:
            drafts = Drafts([draft], candidates=probe_result.drafts.candidates)
            yield _FoundList(walked, replace(probe_result, drafts=drafts))


def _is_like_a_board(draft: Draft, walked: WalkedPage) -> bool:
    """Whether the list has dates, or else links to the site's own items. A page of friendly links has neither."""
    items = draft.items
    if sum(bool(item.date) for item in items) > thresholds.MOSTLY * len(items):
        return True
    host = host_of(walked.url).removeprefix("www.")
    own = [item for item in items if host_of(item.url).endswith(host) and leads_to_an_item(item.url)]
    is_announced = Priority.FRAME < walked.priority < Priority.MENU and walked.clicks > 0
    return len(own) > thresholds.MOSTLY * len(items) and (draft.has_pager or is_announced)


def _linked_pages_without_list(pages: list[WalkedPage], found: list[_FoundList]) -> list[WalkedPage]:
    """The pages behind a teaser's "more" that show no list, perhaps because a script fills it in."""
    teased = [
        walked for walked in pages if walked.priority == Priority.MORE and any(_teases(one, walked) for one in found)
    ]
    return [
        walked
        for walked in teased
        if walked.probe_result and not walked.probe_result.failure and not walked.probe_result.has_list
    ]


def _teases(one: _FoundList, walked: WalkedPage) -> bool:
    return any(site_link.url in one.more for site_link in walked.site_links)


def _boards_among(found: list[_FoundList]) -> list[_FoundList]:
    """Each list once, in its fullest form, in the order in which they were found."""
    boards: list[_FoundList] = []
    for one in sorted(found, key=lambda one: (one.is_teaser, not one.draft.has_pager, -len(one.urls))):
        if one.is_teaser:
            is_known = _share(one.urls, set().union(*(board.urls for board in boards))) > thresholds.MOSTLY
            is_known = is_known or any(_teases(one, board.walked) and not board.is_teaser for board in boards)
        else:
            is_known = any(_share(one.urls, board.urls) >= thresholds.NEARLY_ALL for board in boards)
        if not is_known:
            boards.append(one)
    return sorted(boards, key=found.index)


def _share(urls: set[str], among: set[str] | frozenset[str]) -> float:
    return len(urls & among) / len(urls)


def _site_name(found: list[_FoundList]) -> str | None:
    """The one that most of its pages give."""
    names = Counter({one.walked: one.draft.columns["app_name"] for one in found}.values())
    return max(names, key=names.__getitem__, default=None)


def _named(boards: list[_FoundList]) -> Iterator[tuple[_FoundList, str | None]]:
    """Each board with its section's name: its page's heading, or else the text of the links that lead there."""
    headings = Counter(board.draft.columns.get("info_area") for board in boards)
    for board in boards:
        heading = board.draft.columns.get("info_area")
        linked = [] if board.is_teaser else board.walked.names
        own = [heading] if heading and headings[heading] == 1 else []
        agreed = [name for name in (*own, *linked) if name in linked and name in board.walked.shows.labels]
        yield board, next(iter([*agreed, *own, *linked]), heading)


def _add(
    board: _FoundList, app_name: str | None, name: str | None, database: Database, options: AddOptions, now: dt.datetime
) -> Added:
    """Saves the board's rule. A full board is a duplicate by its address, and a teaser only by its items."""
    adder = Adder(database, options._replace(pick=1 if board.is_teaser else None), now)
    aliases = [site_link.url for site_link in board.walked.site_links]
    added = adder.add(Board(board.walked.url, app_name, name), board.probe_result, aliases)
    if board.is_teaser:
        added.notes.append("no page with more of this list was found, so the rule reads these few rows")
    return added


def _nothing_found(home: WalkedPage, pages: int) -> Added:
    probe_result = home.probe_result
    if probe_result and (failure := probe_result.failure):
        return Added(home.url, probe_result.page, reasons=[f"{failure.status}: {failure}"])
    reason = f"no board was found on {counted(pages, 'page')} of the site; give the address of a board itself"
    return Added(home.url, probe_result.page if probe_result else None, reasons=[reason])


def _notes(walk: SiteWalk, pages: list[WalkedPage]) -> Iterator[str]:
    """Notes on the pages that failed or were not read, since they may hold boards."""
    for walked in pages[1:]:
        if walked.probe_result and (failure := walked.probe_result.failure):
            yield f"{walked.url} could not be read: {failure.status}: {failure}"
    if left := walk.unvisited:
        yield (
            f"{MOST_PAGES} pages were read, which is the limit, and {counted(len(left), 'link')} left, such as "
            f"{left[0].url}; to find more boards, run it again on a section's own page"
        )
