"""The errors that users see, and the statuses that a run can end with."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from rulecrawler.core.causes import Cause
from rulecrawler.core.i18n import Phrase, text_of


class Status(StrEnum):
    OK = "ok"
    UNCHANGED = "unchanged"
    PARTIAL = "partial"
    BAD_RULE = "bad_rule"
    FETCH_FAILED = "fetch_failed"
    BLOCKED = "blocked"
    NOT_TEXT = "not_text"
    TOO_LARGE = "too_large"
    AREA_NOT_FOUND = "area_not_found"
    NO_ITEMS = "no_items"
    TIMEOUT = "timeout"
    ERROR = "error"


GOOD = frozenset({Status.OK, Status.UNCHANGED})
NO_USABLE_PAGE = frozenset({Status.FETCH_FAILED, Status.BLOCKED, Status.NOT_TEXT, Status.TOO_LARGE})


class RulecrawlerError(Exception):
    """Something to tell the user in one line, with no traceback. It ends a command with exit status 1."""


class RunFailure(RulecrawlerError):
    """Ends the run of one rule, and no other. `cause` says more than the status, where more is known."""

    def __init__(self, status: Status, message: str, cause: Cause | None = None) -> None:
        super().__init__(status, message)
        self.status, self.message, self.cause = status, message, cause

    def __str__(self) -> str:
        return self.message

    def without_traceback(self) -> "RunFailure":
        """The failure, fit to keep in a variable. Its traceback would make a cycle that holds pages in memory."""
        self.__context__ = None
        return self.with_traceback(None)

    def __reduce__(self) -> tuple[Any, ...]:
        """Every subclass can come back from a child process, whatever its constructor takes."""
        return _blank, (type(self),), vars(self)


def _blank(kind: type[RunFailure]) -> RunFailure:
    return kind.__new__(kind)


class BadColumn(RunFailure):
    def __init__(self, column: str, detail: object) -> None:
        super().__init__(Status.BAD_RULE, Phrase("{0} can't be used: {1}", column, detail))
        self.column, self.detail = column, text_of(detail)


class BadRule(RunFailure):
    def __init__(self, problems: Sequence[BadColumn]) -> None:
        super().__init__(Status.BAD_RULE, "; ".join(map(str, problems)))
        self.problems = problems


def our_fault(error: BaseException) -> RunFailure:
    return RunFailure(Status.ERROR, f"unexpected {type(error).__name__}: {str(error)[:300]}")
