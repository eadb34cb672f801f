"""The last runs of some rules, for the charts of the sources page."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from rulecrawler.store.db.connection import Session, as_time, packed

MOST = 30


class PastRun(NamedTuple):
    started_at: dt.datetime | None
    status: str
    rows_found: int
    items_new: int


def recent_runs(session: Session, rule_ids: Iterable[int]) -> defaultdict[int, list[PastRun]]:
    """By rule, oldest first."""
    rows = session.run(
        f"""SELECT c.rule_id, c.started_at, c.status, c.rows_found, c.items_new
            FROM (SELECT id, COALESCE((SELECT id FROM crawl_runs WHERE rule_id = b.id
                                       ORDER BY rule_id DESC, id DESC LIMIT 1 OFFSET {MOST}), 0) AS too_old
                  FROM {session.batch("id bigint")} b LIMIT {2**31}) r
            CROSS JOIN crawl_runs c WHERE c.rule_id = r.id AND c.id > r.too_old ORDER BY c.id""",
        batch=packed([rule_id] for rule_id in rule_ids),
    )
    runs = defaultdict(list)
    for rule_id, started_at, *rest in rows:
        runs[rule_id].append(PastRun(as_time(started_at), *rest))
    return runs
