"""Records finished runs: asks the store what it knows, lets `track` decide, and has the store write that."""

import datetime as dt
from collections.abc import Sequence

from rulecrawler.actions.known_items import recall
from rulecrawler.core.errors import Status
from rulecrawler.store.alerts import outbox
from rulecrawler.store.db.connection import Session
from rulecrawler.store.items import changes, items
from rulecrawler.store.items.items import Finder, ItemList, Stored
from rulecrawler.store.rules import privacy, runs
from rulecrawler.tracking.next_state import state_after
from rulecrawler.tracking.result import Result
from rulecrawler.tracking.track import Findings, track


def record(session: Session, results: Sequence[Result], now: dt.datetime) -> list[Stored]:
    """Items, listings, announcements, runs and states. The caller's transaction makes them one."""
    findings = list(map(track, results, recall(session, results)))
    privacy.save_logins(session, ((one.row.given, one.login) for one in results if one.login is not None))
    changes.apply(session, findings, now)
    lists = [
        ItemList(
            Finder(result.row.id, result.row.app_name, result.row.info_area), result.items, found.known, found.news
        )
        for result, found in zip(results, findings, strict=True)
    ]
    stored = items.store_items(session, lists, now)
    outbox.queue_items(session, list(zip(lists, stored, strict=True)))
    for result, found, outcome in zip(results, findings, stored, strict=True):
        if _is_unchanged(result, found, outcome):
            result.status = Status.UNCHANGED
        result.state = state_after(result, found, has_news=bool(outcome.newly_listed))
    runs.insert_runs(session, list(zip(results, stored, strict=True)))
    with_new_memory = {result.row.id for result in results if result.state.remembered != result.before.remembered}
    runs.save_states(session, {result.row.id: result.state for result in results}, with_new_memory)
    return stored


def _is_unchanged(result: Result, findings: Findings, stored: Stored) -> bool:
    """For a rule that had to read its list in full, and found it as it was."""
    reading, before = result.reading, result.before
    if not reading or result.status != Status.OK or result.is_changed or not before.history.was_last_run_good:
        return False
    is_same = [reading.digest] == reading.memory.digests[-1:] and reading.marks == reading.memory.last
    return is_same and not reading.rule.source.is_dated and not (stored.newly_listed or findings.corrections)
