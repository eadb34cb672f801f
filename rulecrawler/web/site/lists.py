"""The lists of items: by day, by arrival, and as a search finds them."""

import datetime as dt
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, groupby, islice

from flask import Blueprint, current_app, redirect, render_template, request
from werkzeug import Response

from rulecrawler.actions.snippets import Hit, hit
from rulecrawler.search.query import Query
from rulecrawler.search.syntax import field_key
from rulecrawler.store.db.connection import Session
from rulecrawler.store.queries.entries import Entry, load, ordered_keys
from rulecrawler.store.queries.keyset import FROM_THE_TOP, Key, Start, arrivals, walk
from rulecrawler.store.queries.related import folded
from rulecrawler.store.queries.scope import Scope, tagged_rules
from rulecrawler.store.queries.sections import all_sections, few_sites, sections_named
from rulecrawler.store.search.filters import field_kinds
from rulecrawler.store.search.query import LOWEST_RANK, find
from rulecrawler.web.feeds.calendar import date_fields
from rulecrawler.web.site import visits
from rulecrawler.web.site.pagination import ResultPage, beyond, page_of
from rulecrawler.web.site.params import View, address, asked, number, requested_view
from rulecrawler.web.site.sources import why_empty

PAGE = 50
MOST_COUNTED = 200  # of results, and of new items
_MOST_ARRIVALS = 50_000
_SITES_BESIDE, _SITES_TO_CHOOSE, _SECTIONS_ABOVE = 30, 300, 30

routes = Blueprint("lists", __name__)


@routes.get("/")
@routes.get("/search")
@routes.get("/table")
def items() -> str:
    with asked() as (session, view):
        if view.sort or request.path == "/table":
            page = _page(session, view, lambda start: ordered_keys(session, view.scope, view.query, view.sort, start))
            return _shown(session, view, "table.html", page, lambda _: None)
        if query := view.query:
            return _results(session, view, query)
        if request.path == "/search":
            return _shown(session, view, "search.html", ResultPage([], True, True), lambda _: None)
        page = _page(session, view, lambda start: walk(session, view.scope, start))
        return _shown(session, view, "latest.html", page, lambda entry: entry.day)


@routes.get("/new")
def by_arrival() -> str:
    zone = current_app.config["ZONE"]
    with asked() as (session, view):
        view = view._replace(q="", query=None, sort="")
        since = dt.datetime.now(dt.UTC) - visits.LONGEST_ABSENCE
        ids = sorted(_arrived(session, view.scope, since, _MOST_ARRIVALS), reverse=True)
        ranked = [(item_id, Key(item_id, item_id)) for item_id in ids]
        page = _page(session, view, lambda start: beyond(ranked, start))
        return _shown(session, view, "arrivals.html", page, lambda entry: entry.first_seen.astimezone(zone).date())


@routes.get("/seen")
def mark_as_seen() -> Response:
    """It changes only the reader's own cookie."""
    view = requested_view()
    visits.mark_as_seen(view.scope, dt.datetime.now(dt.UTC))
    return redirect(address("/", view), 303)


def _results(session: Session, view: View, query: Query) -> str:
    counted = list(islice(find(session, view.scope, query, chunk=MOST_COUNTED + 1), MOST_COUNTED + 1))

    def matches(start: Start) -> Iterator[Key]:
        """The matches beyond `start`. Those that were found for the count are not searched for again."""
        known = beyond([(key.place, key) for key in counted], start)
        if len(counted) <= MOST_COUNTED:
            return known
        last = counted[-1].place
        if start.place < last:
            return find(session, view.scope, query, start)
        return known if start.upwards else chain(known, find(session, view.scope, query, Start(last)))

    page = _page(session, view, matches, query)
    named = sections_named(session, view.q, _SECTIONS_ABOVE) if page.is_first and view.scope.is_all else []
    return _shown(
        session, view, "search.html", page, lambda entry: entry.match, query=query, count=len(counted), named=named
    )


def _page(
    session: Session, view: View, keys: Callable[[Start], Iterator[Key]], query: Query | None = None
) -> ResultPage[Hit]:
    def hits(start: Start) -> Iterator[Hit]:
        entries = load(session, view.scope, keys(start), PAGE + 1, with_text=bool(query))
        entries = folded(session, view.scope, view.query, entries, PAGE + 1)
        return (hit(query, entry) if query else Hit(entry) for entry in entries)

    before, after = number("before", LOWEST_RANK), number("after", LOWEST_RANK)
    if after is not None:
        return page_of(hits, Start(after, upwards=True), PAGE)
    return page_of(hits, FROM_THE_TOP if before is None else Start(before), PAGE)


def _shown(
    session: Session,
    view: View,
    template: str,
    page: ResultPage[Hit],
    group: Callable[[Entry], object],
    **values: object,
) -> str:
    now, entries = dt.datetime.now(dt.UTC), [one.entry for one in page.rows]
    is_empty = page.is_first and not entries and template not in ("search.html", "table.html")
    return render_template(
        template,
        view=view,
        page=page,
        groups=[(key, list(hits)) for key, hits in groupby(page.rows, lambda one: group(one.entry))],
        today=now.astimezone(current_app.config["ZONE"]).date(),
        new_ids=_new_ids(session, view.scope, now),
        field_kinds=field_kinds(session, view.scope),
        field_key=field_key,
        most_counted=MOST_COUNTED,
        date_fields=list(dict.fromkeys(name for entry in entries for name in date_fields(entry.fields))),
        emptiness=why_empty(session, view.scope) if is_empty else None,
        **_navigation(session, view, entries),
        **values,
    )


def _new_ids(session: Session, scope: Scope, now: dt.datetime) -> set[int]:
    since = visits.new_since(now)
    seen = visits.seen_views(since)
    most = _MOST_ARRIVALS if seen else MOST_COUNTED + 1
    ids = _arrived(session, scope, since, most)
    for part, at in seen:
        part = part._replace(tagged=tagged_rules(session, part.tags))
        ids -= _arrived(session, part, since, most) - _arrived(session, part, at, most)
    return ids


def _arrived(session: Session, scope: Scope, since: dt.datetime, most: int) -> set[int]:
    return {key.id for key in arrivals(session, scope, since, backlog=False, most=most)}


def _navigation(session: Session, view: View, entries: list[Entry]) -> dict[str, object]:
    """Where there are too many sites to offer them all, those on the page are offered."""
    app, area = view.scope.app, view.scope.area
    every_site = few_sites(session, _SITES_TO_CHOOSE if view.q else _SITES_BESIDE)
    counts = Counter(section.app for entry in entries for section in entry.sections)
    on_page = {site for site, _ in counts.most_common(_SITES_BESIDE // 2)} | ({app} - {""})
    sites_on_page = sorted(on_page, key=str.casefold)
    has_all_sites = every_site is not None and len(every_site) <= _SITES_BESIDE
    areas = [section.area for section in all_sections(session, app) if section.area] if app else []
    return {
        "sites": every_site if has_all_sites else sites_on_page,
        "has_all_sites": has_all_sites,
        "sites_to_choose": every_site or sites_on_page,
        "areas": areas[:_SECTIONS_ABOVE] + ([area] if area in areas[_SECTIONS_ABOVE:] else []),
        "more_areas": len(areas) > _SECTIONS_ABOVE,
    }
