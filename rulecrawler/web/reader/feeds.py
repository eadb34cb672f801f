"""The routes of the feeds, and of the list of them."""

import datetime as dt
import hashlib
from uuid import UUID

from flask import Blueprint, Response, render_template, request

from rulecrawler import __version__
from rulecrawler.store.entries import feed_entries, site_uuid
from rulecrawler.store.sections import all_sections
from rulecrawler.web.reader.asking import address, asked
from rulecrawler.web.reader.feed_formats import FORMATS, Feed
from rulecrawler.web.reader.pages import by_site

routes = Blueprint("feeds", __name__)


@routes.get("/feed.<any(atom, rss, json):kind>")
def feed(kind: str) -> Response:
    with asked() as (session, view):
        content = Feed(
            UUID(site_uuid(session)),
            repr(tuple(view)),
            f"{view.name} – rulecrawler" if view.name else "rulecrawler",
            address(request.path, view, whole=True),
            address("/search" if view.q else "/", view, whole=True),
            feed_entries(session, view.scope, view.query, dt.datetime.now(dt.UTC)),
        )
    media_type, write = FORMATS[kind]
    # The tag comes from what goes into the feed, so that a 304 is spared the writing.
    tag = hashlib.sha256(repr((__version__, content)).encode()).hexdigest()[:32]
    response = Response(b"" if request.if_none_match.contains_weak(tag) else write(content), content_type=media_type)
    response.set_etag(tag)
    return response


@routes.get("/feeds.opml")
def opml() -> Response:
    with asked() as (session, view):
        sections = [section for section in all_sections(session, view.app) if view.scope.covers(section)]
    return Response(render_template("feeds.xml", sites=by_site(sections), q=view.q), mimetype="text/x-opml")
