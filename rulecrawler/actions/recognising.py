"""Says which rows of a page a crawl would take for known items, without storing anything."""

import datetime as dt

from rulecrawler.core.page import Page
from rulecrawler.extract import Extraction
from rulecrawler.rules.rule import Rule
from rulecrawler.store import items, runs
from rulecrawler.store.database import Database
from rulecrawler.tracking.result import Result
from rulecrawler.tracking.state import RuleState
from rulecrawler.tracking.track import track


def known_places(database: Database, rule: Rule, page: Page, found: Extraction, now: dt.datetime) -> set[int]:
    with database.reading() as session:
        state = runs.load_states(session, [rule.id]).get(rule.id) or RuleState()
        known = items.look_up(session, [(item.identity, rule.id) for item in found.items])
        own = items.listed_items(session, rule.id) if state.is_edited(rule.row) else {}
    result = Result(rule.row, state, now, rule, items=found.items, page_url=page.url)
    return set(track(result, known, own).known)
