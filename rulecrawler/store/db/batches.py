"""Commits many things together, which is fast, and then one by one if that fails, so that a bad one costs no other."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from rulecrawler.core.errors import RulecrawlerError, our_fault
from rulecrawler.store.db.connection import DatabaseError, DataError

T = TypeVar("T")

_TRIES_ALONE = 2  # a deadlock with another client passes


def commit_all(
    batch: Sequence[T], commit: Callable[[Sequence[T]], None], on_refusal: Callable[[T, RulecrawlerError], None]
) -> None:
    """`commit` stores some of the batch in one transaction. Raises DatabaseError if the database itself is lost."""
    if not _refusal(batch, commit):
        return
    for one in batch:
        for _ in range(_TRIES_ALONE):
            if not (refusal := _refusal([one], commit)):
                break
        if refusal:
            on_refusal(one, refusal)


def _refusal(some: Sequence[T], commit: Callable[[Sequence[T]], None]) -> RulecrawlerError | None:
    try:
        commit(some)
    except DataError as error:
        return error
    except DatabaseError:
        raise
    except Exception as error:
        return our_fault(error)
    return None
