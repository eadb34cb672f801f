"""Asks the store what the track stage needs to know, for a crawl or for a trial that stores nothing."""

import datetime as dt
from collections.abc import Sequence

from rulecrawler.core.page import Page
from rulecrawler.extract.results import Extraction
from rulecrawler.rules.rule import Rule
from rulecrawler.store.db.connection import Database, Session
from rulecrawler.store.items import items
from rulecrawler.store.items.article_status import lost_article_fields
from rulecrawler.store.rules import runs
from rulecrawler.tracking.lists.scan import ListScan
from rulecrawler.tracking.result import Result
from rulecrawler.tracking.state import RuleState
from rulecrawler.tracking.track import Recalled, needs_own_items, track

_RECALLED, _RECALLED_AFTER_AN_EDIT = 5000, 1_000_000  # of a rule's newest items


def recall(session: Session, results: Sequence[Result]) -> list[Recalled]:
    recalled = list(map(Recalled, items.look_up_lists(session, [(one.row.id, one.items) for one in results])))
    rules = [one.rule for one in results if one.rule]
    names = {rule.id: [field.name for field in rule.article_fields if not field.is_optional] for rule in rules}
    lost = lost_article_fields(session, names)
    for result, one in zip(results, recalled, strict=True):
        one.lost_fields = lost.get(result.row.id, ())
        if needs_own_items(result, one.known):
            one.own = items.own_items(session, result.row.id, _RECALLED_AFTER_AN_EDIT if result.edited else _RECALLED)
    return recalled


def known_places(database: Database, rule: Rule, page: Page, found: Extraction, now: dt.datetime) -> set[int]:
    """The places of the items that a crawl would not store as new."""
    with database.reading() as session:
        state = runs.load_states(session, [rule.id]).get(rule.id) or RuleState()
        result = Result(rule.row, state, now, rule, items=found.items, page_url=page.url)
        result.scan = ListScan(rule, result.snapshot(), page, found, now)
        [recalled] = recall(session, [result])
    return set(track(result, recalled).known)
