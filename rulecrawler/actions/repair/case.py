"""All that the database knows of a rule that may need repair."""

import datetime as dt
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from rulecrawler.core.causes import Cause, Trait, has_trait
from rulecrawler.core.environment import default_zone
from rulecrawler.core.errors import BadRule
from rulecrawler.core.item import Item
from rulecrawler.infer.repair.evidence import KnownItems
from rulecrawler.rules.columns import DRAFTED, REPAIRED
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule
from rulecrawler.store.db.connection import Session
from rulecrawler.store.items.items import listed_items, look_up
from rulecrawler.store.rules import repairs, rules, runs
from rulecrawler.tracking.health.history import Shape
from rulecrawler.tracking.health.repair_trigger import is_stale
from rulecrawler.tracking.lists.snapshot import ListSnapshot, digest_of
from rulecrawler.tracking.state import RuleState

ITEMS_RECALLED = 5000
Version = Mapping[str, Any]  # a row of `rule_history`


@dataclass
class Case:
    row: dict[str, Any]
    state: RuleState
    known_items: KnownItems
    is_stale: bool
    may_search: bool  # for the list, on other pages of its site
    may_follow_redirects: bool = True
    may_click: bool = True  # through a disclaimer or a form
    undone: Sequence[Version] = ()  # versions that someone has gone back from, and that are not to be saved again

    @property
    def cause(self) -> str | None:
        return self.state.history.cause

    def rule(self) -> Rule:
        """The rule; or, if its expressions can't be run, the rest of it. Raises BadRule."""
        row = RuleRow(self.row)
        if self.cause != Cause.TOO_SLOW:
            with suppress(BadRule):
                return Rule(row, default_zone())
        has_dates = row["date_selector"] or row["date_regex"]
        harmless = {"item_selector": "html > html", "date_selector": has_dates and "time"}
        return Rule(row.edited(dict.fromkeys(DRAFTED) | harmless), default_zone())


def manual_case(session: Session, row: dict[str, Any], now: dt.datetime) -> Case:
    """The case for a repair that a user asks for, which may change anything."""
    state = runs.load_states(session, [row["id"]]).get(row["id"]) or RuleState()
    known_items = _known_items(row, state, _recalled_items(session, row))
    stale = is_stale(state.history, now.timestamp())
    may_be_empty = row["allow_empty"] and not state.history.cause and not stale
    return Case(row, state, known_items, stale, may_search=not may_be_empty)


def auto_repair_case(session: Session, row: dict[str, Any], has_lasted: bool, now: dt.datetime) -> Case:
    """The case for auto-repair, which changes an address only for a lasting problem, and repeats nothing undone."""
    case = manual_case(session, row, now)
    versions = rules.earlier_versions(session, row["id"])
    ours = {repair.version for repair in repairs.automatic_repairs(session, row["id"])}
    last = versions[-1] if versions else None
    was_pointed_elsewhere = last and last["id"] not in ours and last["crawl_url"] != row["crawl_url"]
    is_being_tried = was_pointed_elsewhere and case.state.is_edited(RuleRow(row))
    case.may_search = case.may_search and has_lasted and not is_being_tried
    case.may_follow_redirects, case.may_click = has_lasted, False
    case.undone = undone_versions(row, versions, ours)
    return case


def undone_versions(row: Mapping[str, Any], versions: Sequence[Version], replaced_by_us: Set[int]) -> list[Version]:
    """The versions that a user has undone by putting the rule back to an earlier state."""

    def repaired_columns(version: Version) -> list[Any]:
        columns = RuleRow(version)
        return [columns[name] for name in REPAIRED]

    is_as_now = [repaired_columns(version) == repaired_columns(row) for version in versions]
    start = is_as_now.index(True) if any(is_as_now) else len(versions)
    between = [version for version, same in zip(versions[start:], is_as_now[start:], strict=True) if not same]
    return between if between and between[-1]["id"] not in replaced_by_us else []


def _recalled_items(session: Session, row: dict[str, Any]) -> list[Item]:
    items = list(listed_items(session, row["id"], ITEMS_RECALLED).values())
    if not row["fields"]:
        return items
    stored = look_up(session, [(item.identity, row["id"]) for item in items])
    return [item._replace(fields=stored[place].fields) if place in stored else item for place, item in enumerate(items)]


def _known_items(row: dict[str, Any], state: RuleState, items: list[Item]) -> KnownItems:
    snapshot, history = state.snapshot, state.history
    is_degraded = bool(history.cause) and not has_trait(history.cause, Trait.READS_WELL)
    size_varies = row["allow_empty"] or "{today:" in f"{row['crawl_url']}{row['post_body']}"
    return KnownItems(
        row,
        items,
        usual=None if size_varies else _usual_size(state, is_degraded),
        is_degraded=is_degraded,
        last_read=_last_read(snapshot, items),
        frame=snapshot.frame,
        left_out=None if snapshot.left_out is None else set(snapshot.left_out),
        boxes=snapshot.boxes,
    )


def _usual_size(state: RuleState, is_degraded: bool) -> int | None:
    """The usual number of rows on the first page. For a degraded rule it is the largest that is remembered."""
    if sizes := state.snapshot.page_sizes:
        return max(sizes) if is_degraded else sizes[-1]
    shape = Shape(*state.history.shape or [0])
    return shape.rows - shape.skipped or None


def _last_read(snapshot: ListSnapshot, items: list[Item]) -> list[Item]:
    """The items of the last scan, found by link or else by title and date, since a link may have changed."""
    marked = [(digest_of(item), item) for item in reversed(items)]
    by_link = {mark.link: item for mark, item in marked}
    by_title_key = {mark.title_key: item for mark, item in marked}
    found = (by_link.get(mark.link) or by_title_key.get(mark.title_key) for mark in snapshot.last)
    return list({item.identity: item for item in found if item}.values())
