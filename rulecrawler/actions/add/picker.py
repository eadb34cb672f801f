"""Shows and saves the rule that a person's choices and clicks make of a studied page."""

import datetime as dt
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from rulecrawler.actions import rule_edit
from rulecrawler.actions.add.page import Added, Adder, Board, Wishes
from rulecrawler.actions.add.studying import Study
from rulecrawler.actions.discovery.probe import Sighting
from rulecrawler.core.environment import default_zone
from rulecrawler.core.item import Item
from rulecrawler.core.process.sandbox import bounded
from rulecrawler.infer.draft.drafts import Draft, Drafts
from rulecrawler.infer.draft.picks import Clicks, Picked, corrected
from rulecrawler.rules.columns import COLUMNS, DRAFTED
from rulecrawler.rules.row import RuleRow
from rulecrawler.store.db.connection import Database


@dataclass(frozen=True)
class Choices:
    list_number: int = 1  # among the drafts
    offered_fields: Collection[str] = ()  # those that are wanted of the fields that the draft offers
    clicks: Clicks = field(default_factory=Clicks)
    app_name: str | None = None
    info_area: str | None = None


@dataclass
class Proposal:
    picked: Picked
    columns: dict[str, Any] = field(default_factory=dict)  # what saving writes
    notes: list[str] = field(default_factory=list)
    existing: RuleRow | None = None  # another rule that reads this list already
    reasons: list[str] = field(default_factory=list)  # why it can't be saved
    saved_id: int | None = None

    @property
    def items(self) -> list[Item]:
        return self.picked.draft.items if self.picked.draft else []

    @property
    def turns_pages(self) -> bool:
        if self.picked.draft and self.picked.draft.next_url:
            return True
        return "next_page_selector" in self.columns or any("{page}" in str(value) for value in self.columns.values())


def propose(database: Database, study: Study, choices: Choices, now: dt.datetime, save: bool) -> Proposal:
    """A rule that reads nothing, or the list of another rule, is never saved. Raises RunFailure, and Outdated."""
    draft = _chosen_draft(study.sighting, choices)
    picked = bounded(corrected, study.sighting.page, draft, choices.clicks, now.astimezone(default_zone()))
    if not picked.draft or not picked.draft.items:
        return Proposal(picked, notes=study.sighting.notes)
    if study.rule:
        changes = _changes(RuleRow(study.rule), picked.draft)
        if save and changes:
            rule_edit.accept(database, study.rule, changes)
        return Proposal(picked, changes, picked.draft.notes, saved_id=study.rule["id"] if save else None)
    board = Board(study.request["crawl_url"], choices.app_name, choices.info_area)
    adder = Adder(database, Wishes(pick=1, dry_run=not save), now)
    added = adder.add(board, replace(study.sighting, drafts=Drafts([picked.draft])))
    return Proposal(picked, added.columns, added.notes, added.existing, added.reasons, added.rule_id)


def save_board(database: Database, found: Added, board: Board, now: dt.datetime) -> Added:
    """Saves a rule that a dry run has drafted, unless its list has got one meanwhile."""
    assert found.chosen
    sighting = Sighting(found.columns, found.page, Drafts([replace(found.chosen, columns=found.columns)]))
    return Adder(database, Wishes(pick=1), now).add(board, sighting)


def _chosen_draft(sighting: Sighting, choices: Choices) -> Draft | None:
    draft = dict(enumerate(sighting.drafts.lists, 1)).get(choices.list_number)
    if not draft:
        return None
    if wanted := {name: one for name, one in draft.fields.items() if name in choices.offered_fields}:
        return replace(draft, columns=draft.columns | {"fields": json.dumps(wanted, ensure_ascii=False)})
    return draft


def _changes(rule: RuleRow, draft: Draft) -> dict[str, Any]:
    """The rule reads what the picker showed. It keeps its names, its request, and its way of paging."""
    names = [*DRAFTED, "fields"] + (["next_page_selector"] if rule["next_page_selector"] else [])
    values: Mapping[str, Any] = {name: draft.columns.get(name, COLUMNS[name].default) for name in names}
    return {name: value for name, value in values.items() if value != rule[name]}
