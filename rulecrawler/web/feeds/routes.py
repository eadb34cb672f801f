"""The routes of the feeds and the calendar, and of the list of feeds."""

import datetime as dt
import hashlib
from collections.abc import Callable
from uuid import UUID

from flask import Blueprint, Response, current_app, render_template, request

from rulecrawler import __version__
from rulecrawler.core import environment
from rulecrawler.core.text.display import one_line
from rulecrawler.store.db.connection import Session
from rulecrawler.store.queries.entries import Entry
from rulecrawler.store.queries.feeds import feed_entries, site_uuid
from rulecrawler.store.queries.sections import all_sections, rules_by_section
from rulecrawler.web.feeds import calendar
from rulecrawler.web.feeds.content import Feed, that_fit, with_texts
from rulecrawler.web.feeds.formats import FORMATS
from rulecrawler.web.site.i18n import Language
from rulecrawler.web.site.items import by_site
from rulecrawler.web.site.params import View, address, asked, checked, reading, requested_view, successor

routes = Blueprint("feeds", __name__)


@routes.get("/feed.<any(atom, rss, json):kind>")
def feed(kind: str) -> Response:
    with reading() as session:
        view = _followed(session)
        entries = that_fit(feed_entries(session, view.scope, view.query, dt.datetime.now(dt.UTC)))
        entries.sort(key=lambda entry: (entry.first_seen, entry.rank), reverse=True)
        content = _feed(session, view, with_texts(session, entries))
    media_type, write = FORMATS[kind]
    return _answer(content, media_type, lambda: write(content))


@routes.get("/calendar.ics")
def deadlines() -> Response:
    field = one_line(request.args.get("field", ""))
    with reading() as session:
        view = _followed(session)
        content = _feed(session, view, that_fit(calendar.dated_entries(session, view, field)))
    return _answer(content, "text/calendar; charset=utf-8", lambda: calendar.write(content, field))


@routes.get("/feeds.opml")
def opml() -> Response:
    with asked() as (session, view):
        sections = list(filter(view.scope.covers, all_sections(session, view.scope.app)))
        if view.scope.is_of_rules:
            rule_ids = rules_by_section(session)
            sections = [one for one in sections if any(view.scope.has_rule(n, one) for n in rule_ids.get(one, ()))]
    return Response(render_template("feeds.xml", sites=by_site(sections), q=view.q), mimetype="text/x-opml")


def _followed(session: Session) -> View:
    """The view that is asked for, under the name that it has now."""
    view = requested_view()
    return checked(session, view._replace(scope=successor(session, view.scope) or view.scope))


def _feed(session: Session, view: View, entries: list[Entry]) -> Feed:
    return Feed(
        site=UUID(site_uuid(session)),
        key=_key(requested_view()),
        title=" – ".join(filter(None, (view.name, environment.title()))),
        url=address(request.path, view, whole=True),
        page_url=address("/search" if view.q else "/", view, whole=True),
        items_url=address("/item/", whole=True),
        zone=current_app.config["ZONE"],
        say=Language(environment.language()),
        entries=entries,
    )


def _key(view: View) -> str:
    """A feed's id comes from it, so for one view it must never change."""
    apps, areas, rule_ids, tags, *_ = scope = view.scope
    if apps[1:] or areas[1:] or rule_ids[1:] or tags:
        return repr((sorted(apps), sorted(areas), view.q, sorted(rule_ids), sorted(tags)))
    narrower = ("" in areas, sum(rule_ids))
    return repr((scope.app, scope.area, view.q, *(narrower if any(narrower) else ())))


def _answer(content: Feed, media_type: str, write: Callable[[], bytes]) -> Response:
    """The tag comes from what goes into the feed, so that a 304 is spared the writing."""
    digest = hashlib.sha256(repr((__version__, content._replace(entries=[]))).encode())
    for entry in content.entries:
        digest.update(repr(entry).encode())
    tag = digest.hexdigest()[:32]
    response = Response(b"" if request.if_none_match.contains_weak(tag) else write(), content_type=media_type)
    response.set_etag(tag)
    return response
