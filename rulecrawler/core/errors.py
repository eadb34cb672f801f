"""The errors that users see, and the statuses that a run can end with."""

from enum import StrEnum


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
    """Ends the run of one rule, and no other."""

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(status, message)
        self.status, self.message = status, message

    def __str__(self) -> str:
        return self.message


def bad_rule(column: str, cause: object) -> RunFailure:
    return RunFailure(Status.BAD_RULE, f"{column} can't be used: {cause}")


def our_fault(error: BaseException) -> RunFailure:
    return RunFailure(Status.ERROR, f"unexpected {type(error).__name__}: {str(error)[:300]}")
