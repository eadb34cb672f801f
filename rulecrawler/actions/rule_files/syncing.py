"""The work of `rules export` and `rules apply`."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from rulecrawler.actions.rule_files.drafts import FiledRule, new_slug
from rulecrawler.core.errors import BadRule
from rulecrawler.core.safe import MASK
from rulecrawler.rules.columns import COLUMNS, Kind
from rulecrawler.rules.concealing import concealed_address, holds_secret
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule
from rulecrawler.store import rules
from rulecrawler.store.database import Database, Session


class RuleDifference(NamedTuple):
    slug: str | None
    rule_id: int | None  # None for a rule that a dry run would add
    outcome: Literal["added", "changed", "disabled"]
    columns: dict[str, tuple[Any, Any]]  # the old and the new value


def exported(database: Database, warn: Callable[[str], None]) -> list[dict[str, Any]]:
    """The rules by slug, without defaults and secrets. A rule that has no slug gets one first."""
    with database.writing() as session:
        rows = _with_slugs(session, _all_rules(session))
    return [_without_secrets(row, warn) for row in sorted(rows, key=lambda row: row["slug"])]


def _all_rules(session: Session) -> list[RuleRow]:
    rules.wait_for_other_adders(session)
    return list(map(RuleRow, rules.rule_rows(session, [rule_id for rule_id, *_ in rules.outlines(session)])))


def _with_slugs(session: Session, rows: list[RuleRow]) -> list[RuleRow]:
    taken = {row["slug"] for row in rows}
    named = [row for row in rows if row["slug"]]
    for row in (row for row in rows if not row["slug"]):
        slug = new_slug(f"{row.app_name} {row.info_area or ''}", taken)
        taken.add(slug)
        rules.update_rule(session, row.id, {"slug": slug})
        named.append(row.edited({"slug": slug}))
    return named


def _without_secrets(row: RuleRow, warn: Callable[[str], None]) -> dict[str, Any]:
    columns = {}
    for name, value in row.given.items():
        if name in COLUMNS and not holds_secret(name, value):
            columns[name] = value
        elif name == "crawl_url":
            columns[name] = _with_placeholders(value, row["slug"])
            warn(f"{row.label}: what may be a secret in crawl_url is written as {{secret:...}}")
        elif name in COLUMNS:
            warn(f"{row.label}: {name} may hold a secret, and is left out; write {{secret:NAME}} in its place")
    return columns


def _with_placeholders(url: str, slug: str) -> str:
    """A rule can't do without its address, so there each secret gives way to a `{secret:NAME}`."""
    stem = re.sub(r"[^A-Z0-9]", "_", quote(slug).replace("%", "").upper())
    numbers = count(1)
    return re.sub(re.escape(MASK), lambda _: f"{{secret:{stem}_{next(numbers)}}}", concealed_address(url))


def apply_rules(database: Database, filed: Sequence[FiledRule], prune: bool, dry_run: bool) -> list[RuleDifference]:
    """Makes the database's rules match these, all or nothing. Raises FileError."""
    _check_slugs(filed)
    with database.writing() as session:
        rest = {row.id: row for row in _all_rules(session)}
        by_slug = {row["slug"]: row for row in rest.values()}
        unnamed = {_place(row): row for row in rest.values() if not row["slug"]}
        differences = []
        for rule in filed:
            current = by_slug.get(rule.columns["slug"]) or unnamed.pop(_place(RuleRow(rule.columns)), None)
            differences.append(_difference(rule, rest.pop(current.id) if current else None))
        left_over = [row for row in rest.values() if prune and row["enabled"]]
        differences += [
            RuleDifference(row["slug"], row.id, "disabled", {"enabled": (True, False)}) for row in left_over
        ]
        return [one if dry_run else _saved(session, one) for one in differences if one.columns]


def _check_slugs(filed: Sequence[FiledRule]) -> None:
    first: dict[str, FiledRule] = {}
    for rule in filed:
        if not rule.columns.get("slug"):
            raise rule.error("slug", "each rule needs one, by which it is known when the file is applied again")
        if (other := first.setdefault(rule.columns["slug"], rule)) is not rule:
            raise rule.error("slug", f"the rule at {other.file}, line {other.line} has the same")


def _place(row: RuleRow) -> tuple[object, ...]:
    """A rule without a slug is taken to be the file's if it has the same names and address."""
    return row.app_name, row.info_area, row["crawl_url"]


def _difference(rule: FiledRule, current: RuleRow | None) -> RuleDifference:
    old, new = current or RuleRow({}), RuleRow(rule.columns)
    changed = [name for name in COLUMNS if not _stays(name, rule, old, new)]
    columns = {name: (old[name], new[name]) for name in changed}
    if columns:
        try:
            Rule(old.edited({name: new[name] for name in changed}))
        except BadRule as failure:
            problem = failure.problems[0]
            raise rule.error(problem.column, problem.detail) from None
    return RuleDifference(new["slug"], old.id or None, "changed" if current else "added", columns)


def _stays(name: str, rule: FiledRule, old: RuleRow, new: RuleRow) -> bool:
    """A secret that an export has left out is not erased by applying that file."""
    if old[name] == new[name]:
        return True
    if holds_secret(name, old[name]):
        is_stand_in = name == "crawl_url" and new[name] == _with_placeholders(old[name], new["slug"])
        return name not in rule.columns or is_stand_in
    if COLUMNS[name].kind == Kind.JSON and old[name] and new[name]:
        with suppress(ValueError, TypeError, RecursionError):
            return json.dumps(json.loads(old[name])) == json.dumps(json.loads(new[name]))
    return False


def _saved(session: Session, difference: RuleDifference) -> RuleDifference:
    columns = {name: new for name, (_, new) in difference.columns.items()}
    if difference.rule_id is None:
        return difference._replace(rule_id=rules.insert_rule(session, columns))
    rules.update_rule(session, difference.rule_id, columns)
    return difference
