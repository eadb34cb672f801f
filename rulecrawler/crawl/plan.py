"""Selects the rules that are due. It locks their hosts first, so that no other crawl runs them too."""

import asyncio
import datetime as dt
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.text.display import one_line
from rulecrawler.crawl.report import Report
from rulecrawler.rules.request.source import host_in
from rulecrawler.rules.row import RuleRow
from rulecrawler.store.db.connection import Session
from rulecrawler.store.db.locks import BUCKETS, Locks, bucket_of
from rulecrawler.store.items import items
from rulecrawler.store.rules import privacy, rules, runs
from rulecrawler.tracking.state import RuleState


@dataclass(frozen=True)
class Selection:
    ids: frozenset[int] = frozenset()
    app: str | None = None
    shard: int = 1
    shards: int = 1

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, str]) -> "Selection":
        """Raises ValueError."""
        # Scrapyd passes `_job`.
        if unknown := [name for name in arguments if name not in ("rule", "app", "shard") and name[:1] != "_"]:
            raise ValueError(f"-a {one_line(unknown[0])}= is unknown; there are rule=, app= and shard=")
        ids = str(arguments.get("rule", "")).replace(",", " ").split()
        if "rule" in arguments and not (ids and all(re.fullmatch("[0-9]{1,18}", i) for i in ids)):
            raise ValueError("-a rule= takes the ids of rules, as in rule=3,12")
        shard = re.fullmatch("([0-9]{1,3})/([0-9]{1,3})", arguments.get("shard", "1/1"))
        if not shard or not 1 <= int(shard[1]) <= int(shard[2]) <= BUCKETS:
            raise ValueError(f"-a shard= takes K/N, as in shard=1/4, with K from 1 to N and N up to {BUCKETS}")
        return cls(frozenset(map(int, ids)), arguments.get("app"), int(shard[1]), int(shard[2]))

    def takes(self, rule_id: int, app_name: str, enabled: bool, bucket: int) -> bool:
        return (
            (rule_id in self.ids if self.ids else bool(enabled))
            and self.app in (None, app_name)
            and bucket % self.shards == self.shard - 1
        )


class Due(NamedTuple):
    row: RuleRow
    state: RuleState


async def plan(session: Session, locks: Locks, selection: Selection, report: Report) -> dict[str, list[Due]]:
    """The due rules of each host, longest waiting first. The buckets of those hosts stay locked."""
    with session.transaction(writes=False):
        buckets = _select(rules.outlines(session), selection)
    wanted = set(buckets.values())
    held = locks.take(wanted)
    while selection.ids and held != wanted:
        locks.release(held)  # or two such runs could wait for each other
        await asyncio.sleep(0.25)
        held = locks.take(wanted)
    ids = [rule_id for rule_id, bucket in buckets.items() if bucket in held]
    now = dt.datetime.now(dt.UTC)
    with session.transaction(writes=False):
        rows = rules.rule_rows(session, ids)
        states = runs.load_states(session, ids)
        waits = runs.host_waits(session, now)
        unjudged = privacy.unjudged_rules(session)
        has_inserted_items = items.has_inserted_items(session)
    if unjudged:
        with session.transaction():
            privacy.judge_logins(session, unjudged)
    if has_inserted_items:
        with session.transaction():
            items.adopt_inserted_items(session)
    report.busy = len(buckets) - len(ids)
    host_queues: dict[str, list[Due]] = defaultdict(list)
    for row in map(RuleRow, rows):
        state = states.get(row.id) or RuleState()
        if bucket_of(row.host) not in held:  # it was moved to another host a moment ago
            report.busy += 1
        elif not selection.ids and not state.is_due(row, now.timestamp()):
            report.not_due += 1
        elif not selection.ids and row.host in waits:
            report.put_off += 1
        else:
            host_queues[row.host].append(Due(row, state))
    locks.release(held - set(map(bucket_of, host_queues)))
    for host_queue in host_queues.values():
        host_queue.sort(key=lambda due: due.state.history.last_at)
    return host_queues


def _select(outlines: list[tuple[int, str, object, bool]], selection: Selection) -> dict[int, int]:
    """The bucket of each selected rule."""
    if not outlines:
        raise RulecrawlerError("the database holds no rules; add one with: rulecrawler add URL")
    if missing := selection.ids - {rule_id for rule_id, *_ in outlines}:
        raise RulecrawlerError(f"there is no rule {min(missing)}; see: rulecrawler status")
    if selection.app is not None and all(app_name != selection.app for _, app_name, *_ in outlines):
        raise RulecrawlerError(f"no rule has the app_name '{one_line(selection.app)}'; see: rulecrawler status")
    return {
        rule_id: bucket
        for rule_id, app_name, url, enabled in outlines
        if selection.takes(rule_id, app_name, enabled, bucket := bucket_of(host_in(url)))
    }
