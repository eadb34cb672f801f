"""What is new to a reader. A cookie holds two times: since when items count as new, and the reader's last request."""

import datetime as dt
import re
from contextlib import suppress
from urllib.parse import parse_qsl, urlencode

from flask import Response, after_this_request, request
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import BadRequest

from rulecrawler.store.queries.scope import Scope
from rulecrawler.store.queries.sections import is_storable
from rulecrawler.web.site.params import View, address, pairs, scope_of

FIRST_VISIT = dt.timedelta(days=1)  # how far back news reach for a reader who has no cookie
LONGEST_ABSENCE = dt.timedelta(days=30)
_PAUSE = dt.timedelta(minutes=30)  # a longer one ends a visit
_COOKIE, _KEPT_FOR = "rulecrawler_seen", dt.timedelta(days=365)
_VIEWS_COOKIE, _MOST_VIEWS, _COOKIE_BYTES = "rulecrawler_seen_views", 20, 3500
_MARK = re.compile(r"([0-9]{10}\.[0-9]{3})-(.+)")
_TIMES = re.compile(r"([0-9]{10}\.[0-9]{3})-([0-9]{10}\.[0-9]{3})")


def new_since(now: dt.datetime) -> dt.datetime:
    """The end of the reader's previous visit. It stays the same during a visit, so the marks outlast a reload."""
    since = now - FIRST_VISIT
    if found := _TIMES.fullmatch(request.cookies.get(_COOKIE, "")):
        since, last_request = (dt.datetime.fromtimestamp(float(time), dt.UTC) for time in found.groups())
        if now - last_request > _PAUSE:
            since = last_request
    since = min(max(since, now - LONGEST_ABSENCE), now)
    _remember(since, now)
    return since


def mark_as_seen(scope: Scope, now: dt.datetime) -> None:
    if scope.is_all:
        _remember(now, now)
        return
    mark = f"{now.timestamp():.3f}-{urlencode(pairs(View(scope).parameters))}"
    marks = [mark, *request.cookies.get(_VIEWS_COOKIE, "").split("|")][:_MOST_VIEWS]
    while len("|".join(marks)) > _COOKIE_BYTES:
        marks.pop()
    _set(_VIEWS_COOKIE, "|".join(filter(None, marks)))


def seen_views(since: dt.datetime) -> list[tuple[Scope, dt.datetime]]:
    """The parts of the site that the reader has marked as seen since then, and when."""
    seen = []
    for found in filter(None, map(_MARK.fullmatch, request.cookies.get(_VIEWS_COOKIE, "").split("|")[:_MOST_VIEWS])):
        at, names = dt.datetime.fromtimestamp(float(found[1]), dt.UTC), parse_qsl(found[2])
        if at > since and is_storable("".join(value for _, value in names)):
            with suppress(BadRequest):
                seen.append((scope_of(MultiDict(names)), at))
    return seen


def _remember(since: dt.datetime, now: dt.datetime) -> None:
    _set(_COOKIE, f"{since.timestamp():.3f}-{now.timestamp():.3f}")


def _set(name: str, value: str) -> None:
    @after_this_request
    def set_cookie(response: Response) -> Response:
        response.set_cookie(name, value, _KEPT_FOR, path=address("/"), httponly=True, samesite="Lax")
        return response
