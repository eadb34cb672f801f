"""What every view of the console works with, and its few ways to read a form and to answer."""

import datetime as dt
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from flask import Response, abort, current_app, render_template, request

from rulecrawler.core.text.display import printable
from rulecrawler.fetch.service import FetchService
from rulecrawler.store.db.connection import Database
from rulecrawler.web.admin.jobs import Busy, Jobs
from rulecrawler.web.crawls import Crawls
from rulecrawler.web.site.params import address

T = TypeVar("T")

PREVIEWS_AT_ONCE = 3  # a slow expression holds its thread for seconds, and readers need the others
_LONGEST_NUMBER = 15  # digits


@dataclass
class Desk:
    database: Database
    crawls: Crawls
    service: FetchService
    jobs: Jobs = field(default_factory=Jobs)
    _previews: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(PREVIEWS_AT_ONCE))

    def fetching(self, work: Callable[[Database, FetchService], T]) -> Callable[[], T]:
        """A job that gets a service of its own, so that it inherits no earlier job's failures."""
        return lambda: work(self.database, self.service.afresh())

    @contextmanager
    def previewing(self) -> Iterator[None]:
        """For reading a page within a request. Raises Busy."""
        if not self._previews.acquire(blocking=False):
            raise Busy
        try:
            yield
        finally:
            self._previews.release()


def desk() -> Desk:
    return current_app.extensions["console"]


def now() -> dt.datetime:
    return dt.datetime.now(dt.UTC)


def given_text(name: str) -> str:
    """From the form or the query, with nothing in it that a database would refuse."""
    return printable(request.values.get(name, "")).strip()


def given_number(name: str, default: int = 0) -> int:
    text = given_text(name)
    if text and not (text.isdecimal() and len(text) <= _LONGEST_NUMBER):
        abort(400, name)
    return int(text) if text else default


def go_to(path: str, status: int = 303, **parameters: object) -> Response:
    """The address is relative to the site, so it holds behind any proxy."""
    return Response(status=status, headers={"Location": address(path, None, False, **parameters)})


def refusal(status: int, message: str, detail: str = "") -> Response:
    return Response(render_template("admin/refusal.html", message=message, detail=detail), status)
