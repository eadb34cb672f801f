"""The work of `merge`: finds the notices that were stored twice under changed links, and makes one item of each."""

from collections.abc import Iterator
from typing import NamedTuple

from rulecrawler.store.db.connection import Database
from rulecrawler.store.items import merge
from rulecrawler.store.rules import runs
from rulecrawler.tracking.items.duplicates import Arrival, duplicates
from rulecrawler.tracking.state import RuleState


class Copies(NamedTuple):
    rule_id: int
    items: list[Arrival]  # the first is the one that stays


def merge_duplicates(database: Database, apply: bool) -> Iterator[Copies]:
    """Each rule's are merged in a transaction of their own, so a crawl is never kept waiting for long."""
    with database.reading() as session:
        rule_ids = merge.rules_with_repeated_titles(session)
    reported: set[int] = set()
    for rule_id in rule_ids:
        with database.writing() if apply else database.reading() as session:
            state = runs.load_states(session, [rule_id]).get(rule_id) or RuleState()
            found = duplicates(merge.arrivals_of(session, rule_id), state.snapshot)
            groups = [group for group in found if group[-1].id not in reported]
            if apply:
                merge.merge(session, groups)
        reported.update(group[-1].id for group in groups)
        yield from (Copies(rule_id, group) for group in groups)
