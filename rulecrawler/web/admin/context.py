"""What every view of the console uses: its services, form values, responses and translations."""

import datetime as dt
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from flask import Flask, Response, abort, current_app, render_template, request

from rulecrawler.core.causes import Cause, Reason
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.i18n import translated, translations
from rulecrawler.core.text.display import masked_address, one_line, printable
from rulecrawler.fetch.service import FetchService
from rulecrawler.rules.columns import COLUMNS
from rulecrawler.store.db.connection import Database
from rulecrawler.tracking.health.messages import advice, cause, fetch_fault
from rulecrawler.tracking.health.status import HealthStatus
from rulecrawler.web.admin.jobs import Busy, Jobs
from rulecrawler.web.crawls import Crawls
from rulecrawler.web.site.params import address, language_code

T = TypeVar("T")

PREVIEWS_AT_ONCE = 3  # a slow expression holds its thread for seconds, and readers need the others
_LONGEST_NUMBER = 15  # digits


@dataclass
class AdminContext:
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


def admin_context() -> AdminContext:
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


def install(app: Flask) -> None:
    app.jinja_env.globals.update(
        t=t, help_of=help_of, cause_of=cause_of, advice_for=advice_for, diagnosis=diagnosis, language_code=language_code
    )
    app.jinja_env.filters.update(moment=moment, one_line=one_line, in_words=in_words, masked_address=masked_address)


def t(message: str, /, **values: object) -> str:
    """Translates with locales/*/console.po."""
    text = translations(language_code(), "console").gettext(message)
    return text.format(**values) if values else text


def in_words(said: object) -> str:
    """A diagnosis, translated if it is a phrase."""
    return one_line(translated(said, language_code()))


def help_of(column: str) -> str:
    """As a label, which has no full stop."""
    return t(COLUMNS[column].help).rstrip(".。")


def cause_of(rule_status: HealthStatus) -> tuple[str, str]:
    """Why the rule needs a person, in plain words, and then what its run reported."""
    if not rule_status.why or not rule_status.why.facts:
        return one_line(rule_status.reason or ""), ""
    return _cause_in_words(rule_status.why), one_line(rule_status.why.facts.get("message", ""))


def diagnosis(failure: RunFailure) -> tuple[str, str]:
    """Why there is no page, and what to do about it."""
    reason = Reason(failure.cause or Cause.NO_PAGE, {"status": failure.status, "message": failure.message})
    return _cause_in_words(reason), advice(reason, translations(language_code(), "reasons").gettext)


def _cause_in_words(reason: Reason) -> str:
    say, fault = translations(language_code(), "reasons").gettext, fetch_fault(reason)
    words = one_line(cause(reason, say, current_app.config["ZONE"]) + (f"; {say(fault.message)}" if fault else ""))
    return words[:1].upper() + words[1:]


def advice_for(rule_status: HealthStatus) -> str:
    return advice(rule_status.why, translations(language_code(), "reasons").gettext) if rule_status.why else ""


def moment(time: dt.datetime) -> str:
    return f"{time.astimezone(current_app.config['ZONE']):%Y-%m-%d %H:%M}"
