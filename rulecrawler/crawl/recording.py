"""Records finished runs: asks the store what it knows, lets `track` decide, and has the store write that."""

import datetime as dt
from collections.abc import Sequence

from rulecrawler.store import corrections, items, outbox, runs
from rulecrawler.store.database import Session
from rulecrawler.store.items import Finder, ItemList, Stored
from rulecrawler.tracking.result import Result, state_after
from rulecrawler.tracking.track import track


def record(session: Session, results: Sequence[Result], now: dt.datetime) -> list[Stored]:
    """Items, listings, announcements, runs and states. The caller's transaction makes them one."""
    finders = [Finder(result.row.id, result.row.app_name, result.row.info_area) for result in results]
    known = items.look_up_lists(session, [(f, result.items) for f, result in zip(finders, results, strict=True)])
    findings = []
    for result, by_identity in zip(results, known, strict=True):
        own = items.listed_items(session, result.row.id) if result.edited and result.items else {}
        findings.append(track(result, by_identity, own))
    corrections.apply(session, findings, now)
    lists = [
        ItemList(finder, result.items, found.known, found.news)
        for finder, result, found in zip(finders, results, findings, strict=True)
    ]
    stored = items.store_items(session, lists, now)
    pairs = list(zip(results, stored, strict=True))
    outbox.queue_items(session, list(zip(lists, stored, strict=True)))
    runs.insert_runs(session, pairs)
    runs.save_states(session, {result.row.id: state_after(result, bool(s.newly_listed)) for result, s in pairs})
    return stored
