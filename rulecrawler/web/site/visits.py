"""What is new to a reader. A cookie holds two times: since when items count as new, and the reader's last request."""

import datetime as dt
import re

from flask import Response, after_this_request, request

from rulecrawler.web.site.params import address

FIRST_VISIT = dt.timedelta(days=1)  # how far back news reach for a reader who has no cookie
LONGEST_ABSENCE = dt.timedelta(days=30)
_PAUSE = dt.timedelta(minutes=30)  # a longer one ends a visit
_COOKIE, _KEPT_FOR = "rulecrawler_seen", dt.timedelta(days=365)
_TIMES = re.compile(r"([0-9]{10}\.[0-9]{3})-([0-9]{10}\.[0-9]{3})")


def new_since(now: dt.datetime) -> dt.datetime:
    """The end of the reader's previous visit. It stays the same during a visit, so the marks outlast a reload."""
    since = now - FIRST_VISIT
    if found := _TIMES.fullmatch(request.cookies.get(_COOKIE, "")):
        since, last_request = (dt.datetime.fromtimestamp(float(time), dt.UTC) for time in found.groups())
        if now - last_request > _PAUSE:
            since = last_request
    since = min(max(since, now - LONGEST_ABSENCE), now)
    remember(since, now)
    return since


def remember(since: dt.datetime, now: dt.datetime) -> None:
    @after_this_request
    def set_cookie(response: Response) -> Response:
        times = f"{since.timestamp():.3f}-{now.timestamp():.3f}"
        response.set_cookie(_COOKIE, times, _KEPT_FOR, path=address("/"), httponly=True, samesite="Lax")
        return response
