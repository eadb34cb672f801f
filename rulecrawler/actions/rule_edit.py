"""Changes to a rule by people who may be at it at the same time, and its history as differences.

A rule's version is the id of its last row in `rule_history`, or 0. Every write moves it, also one made in SQL.
"""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rulecrawler.core.environment import default_zone
from rulecrawler.core.errors import BadRule, RulecrawlerError
from rulecrawler.rules.columns import COLUMNS
from rulecrawler.rules.form import Typed, changes_of
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule
from rulecrawler.rules.secrets import masked_column
from rulecrawler.store.db.connection import Database, Session
from rulecrawler.store.rules import rules

Columns = Mapping[str, Any]
BLANK: Columns = {name: column.default for name, column in COLUMNS.items()}


class Outdated(RulecrawlerError):
    """The rule was changed or deleted after the person saw it."""


class ColumnChange(NamedTuple):
    """A column's old and new value, both with their secrets masked."""

    name: str
    old: Any
    new: Any


class RuleVersion(NamedTuple):
    version: int  # restoring it takes the change back
    changed_at: dt.datetime
    is_deletion: bool
    differences: list[ColumnChange]


@dataclass(frozen=True)
class Versions:
    """A rule with its past. One that is yet to be written has neither."""

    rule_id: int | None = None
    current: Columns | None = None  # None if it is deleted
    earlier: list[dict[str, Any]] = field(default_factory=list)  # oldest first

    @property
    def latest(self) -> int:
        return self.earlier[-1]["id"] if self.earlier else 0

    def as_of(self, version: int) -> Columns:
        """The rule as it stood while that was its latest version."""
        return next((row for row in self.earlier if row["id"] > version), self.current or BLANK)

    def revisions(self) -> list[RuleVersion]:
        """Newest first."""
        found = []
        for old in reversed(self.earlier):
            is_deletion = old["operation"] == "DELETE"
            new = BLANK if is_deletion else self.as_of(old["id"])
            found.append(RuleVersion(old["id"], old["changed_at"], is_deletion, differences(old, new)))
        return found


@dataclass
class Edit:
    """What a filled-in form would make of a rule."""

    versions: Versions
    row: RuleRow  # the result
    changes: dict[str, Any]
    problems: dict[str, str]  # by column
    unknown_masks: list[str]  # columns
    clashes: list[ColumnChange]  # from what someone else has written meanwhile to what this form would write
    is_acceptable: bool  # an old problem doesn't stand in the way of another change
    saved_id: int | None = None

    @property
    def can_be_tried(self) -> bool:
        return not self.problems and not self.unknown_masks

    @property
    def statement(self) -> str:
        return shown_statement(self.versions.rule_id, self.changes) if self.changes else ""


def versions_of(session: Session, rule_id: int | None) -> Versions:
    if rule_id is None:
        return Versions()
    # In this order, a write in between shows as a version that the form has not seen.
    earlier = rules.earlier_versions(session, rule_id)
    return Versions(rule_id, next(iter(rules.rule_rows(session, [rule_id])), None), earlier)


def review(session: Session, rule_id: int | None, version: int, typed: Typed) -> Edit:
    """Lays what was typed into the form of that version over the rule as it is now. Raises Outdated if it is gone."""
    versions = versions_of(session, rule_id)
    if rule_id is not None and not versions.current:
        raise Outdated
    shown, current = versions.as_of(version), versions.current or BLANK
    typed_changes, unknown_masks, pasted = changes_of(typed, shown)
    changes = {name: value for name, value in typed_changes.items() if value != current[name]}
    contested = {name: value for name, value in changes.items() if shown[name] != current[name]}
    row = RuleRow({**current, **changes})
    problems = _problems(row) | pasted
    if changes.get("slug") and (owner := rules.rule_with_slug(session, changes["slug"])):
        problems["slug"] = f"rule {owner} has it already"
    old_problems = _problems(RuleRow(current)) if versions.current else {}
    new_problems = [name for name in problems if name in changes or name in pasted or name not in old_problems]
    clashes = differences(current, {**current, **contested})
    return Edit(versions, row, changes, problems, unknown_masks, clashes, not new_problems and not unknown_masks)


def save(database: Database, rule_id: int | None, version: int, typed: Typed, overruled: int | None = None) -> Edit:
    """Writes only the columns that were changed. `overruled` is a version whose clashes the person has been shown."""
    with database.writing() as session:
        if rule_id is not None:
            rules.lock_rule(session, rule_id)
        edit = review(session, rule_id, version, typed)
        if not edit.is_acceptable or (edit.clashes and overruled != edit.versions.latest):
            return edit
        if rule_id is None:
            rule_id = rules.insert_rule(session, edit.changes)
        elif edit.changes:
            rules.update_rule(session, rule_id, edit.changes)
    edit.saved_id = rule_id
    return edit


def set_enabled(database: Database, rule_id: int, enabled: bool) -> None:
    with database.writing() as session:
        if not rules.update_rule(session, rule_id, {"enabled": enabled}):
            raise Outdated


def delete(database: Database, rule_id: int) -> None:
    """The rule's items stay, and its history can bring it back."""
    with database.writing() as session:
        rules.delete_rule(session, rule_id)


def restore(database: Database, rule_id: int, version: int, seen: int) -> str | None:
    """Returns a note on what could not be restored. Raises Outdated unless `seen` is still the latest version."""
    with database.writing() as session:
        rules.lock_rule(session, rule_id)
        versions = versions_of(session, rule_id)
        if versions.latest != seen:
            if versions.current and not differences(versions.current, versions.as_of(version - 1)):
                return None  # a first click has restored it
            raise Outdated
        return rules.restore(session, rule_id, version)


def accept(database: Database, row: Columns, changes: Columns) -> None:
    """Saves a drafted repair. Raises Outdated unless the rule is still the row that it was drafted for."""
    with database.writing() as session:
        if rules.update_if_unchanged(session, row, changes) is None:
            is_saved_already = rules.rule_rows(session, [row["id"]]) == [{**row, **changes}]  # by a first click
            if not is_saved_already:
                raise Outdated


def differences(old: Columns, new: Columns) -> list[ColumnChange]:
    before, after = RuleRow(old), RuleRow(new)
    changed = (name for name in COLUMNS if before[name] != after[name])
    return [ColumnChange(name, masked_column(name, before[name]), masked_column(name, after[name])) for name in changed]


def shown_statement(rule_id: int | None, columns: Columns) -> str:
    """The SQL that would write these columns, with their secrets masked."""
    return rules.statement_for(rule_id, {name: masked_column(name, value) for name, value in columns.items()})


def _problems(row: RuleRow) -> dict[str, str]:
    try:
        Rule(row, default_zone())
    except BadRule as bad:
        return {problem.column: problem.detail for problem in bad.problems}
    return {}
