"""The work of `rules export` and `rules apply`."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from rulecrawler.actions.rule_files.file_rule import FiledRule, new_slug
from rulecrawler.core.errors import BadRule
from rulecrawler.core.text.secrecy import SECRET_WORD, Secrecy
from rulecrawler.rules.columns import COLUMNS, DRAFTED, REPAIRED, Kind
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule
from rulecrawler.rules.secrets import STEPS, WITH_SECRETS, replace_secrets, secrecy_of
from rulecrawler.store.db.connection import Database, Session
from rulecrawler.store.rules import repairs, rules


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
    columns = {name: value for name, value in row.given.items() if name in COLUMNS}
    for name in columns.keys() & set(WITH_SECRETS):
        columns[name], hidden = _with_placeholders(name, columns[name], row["slug"])
        if hidden:
            advice = f"another database needs the variables RULECRAWLER_SECRET_{', _'.join(hidden)}"
            warn(f"{row.label}: what may be a secret in {name} is written as {{secret:...}}; {advice}")
    return columns


def _with_placeholders(name: str, value: Any, slug: str) -> tuple[Any, dict[str, str]]:
    """The column's value with a `{secret:NAME}` in place of each secret, and the text that each name stands for."""
    stem = re.sub(r"[^A-Z0-9]", "_", f"{quote(slug).replace('%', '')}_{name}".upper())
    hidden: dict[str, str] = {}

    def placeholder(text: str, _level: Secrecy) -> str:
        hidden[variable := f"{stem}_{len(hidden) + 1}"] = text
        return f"{{secret:{variable}}}"

    return replace_secrets(name, value, placeholder) if isinstance(value, str) else value, hidden


def _with_stored_secrets(name: str, filed: Any, stored: Any, slug: str) -> Any:
    """The file's value, with the stored secrets back where an export put placeholders."""
    if not isinstance(filed, str) or not isinstance(stored, str) or "{secret:" not in filed:
        return filed
    for variable, text in _with_placeholders(name, stored, slug)[1].items():
        written = json.dumps(text, ensure_ascii=False)[1:-1] if COLUMNS[name].kind == Kind.JSON else text
        filed = filed.replace(f"{{secret:{variable}}}", written)
    # Files of format 0012 number the placeholders of crawl_url, and mask whole logins.
    stem = re.sub(r"[^A-Z0-9]", "_", quote(slug).replace("%", "").upper())
    pieces = re.split(rf"\{{secret:{stem}_\d+\}}", filed)
    return stored if name == "crawl_url" and re.fullmatch(".+".join(map(re.escape, pieces)), stored.strip()) else filed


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
            earlier = _before_repairs(session, current.id) if current else []
            differences.append(_difference(rule, rest.pop(current.id) if current else None, earlier))
        left_over = [row for row in rest.values() if prune and row["enabled"]]
        differences += [
            RuleDifference(row["slug"], row.id, "disabled", {"enabled": (True, False)}) for row in left_over
        ]
        return [one if dry_run else _saved(session, one) for one in differences if one.columns]


def _before_repairs(session: Session, rule_id: int) -> list[RuleRow]:
    replaced = {repair.version for repair in repairs.automatic_repairs(session, rule_id)}
    versions = rules.earlier_versions(session, rule_id) if replaced else []
    return [RuleRow(version) for version in versions if version["id"] in replaced]


def _check_slugs(filed: Sequence[FiledRule]) -> None:
    first: dict[str, FiledRule] = {}
    for rule in filed:
        if not rule.columns.get("slug"):
            raise rule.error("slug", "each rule needs one, by which it is known when the file is applied again")
        if (other := first.setdefault(rule.columns["slug"], rule)) is not rule:
            raise rule.error("slug", f"the rule at {other.file}, line {other.line} has the same")


def _place(row: RuleRow) -> tuple[object, ...]:
    """The key that matches a file's rule with a stored rule that has no slug."""
    return row.app_name, row.info_area, row["crawl_url"]


def _difference(rule: FiledRule, current: RuleRow | None, repaired_from: Sequence[RuleRow]) -> RuleDifference:
    """`repaired_from` holds the rule as it was before each automatic repair."""
    old, slug = current or RuleRow({}), rule.columns["slug"]
    new = RuleRow({name: _with_stored_secrets(name, value, old[name], slug) for name, value in rule.columns.items()})
    changed = [name for name in COLUMNS if not _stays(name, rule, old, new)]
    for earlier in repaired_from:  # a file that doesn't know of a repair doesn't undo it
        repaired = [name for name in REPAIRED if earlier[name] != old[name]]
        then = RuleRow({n: _with_stored_secrets(n, value, earlier[n], slug) for n, value in rule.columns.items()})
        if all(_stays(name, rule, earlier, then) for name in {*repaired, *DRAFTED}):
            changed = [name for name in changed if name not in repaired]
    columns = {name: (old[name], new[name]) for name in changed}
    if columns:
        try:
            Rule(old.edited({name: new[name] for name in changed}))
        except BadRule as failure:
            problem = failure.problems[0]
            raise rule.error(problem.column, problem.detail) from None
    return RuleDifference(new["slug"], old.id or None, "changed" if current else "added", columns)


def _stays(name: str, rule: FiledRule, old: RuleRow, new: RuleRow) -> bool:
    """Whether the column keeps its stored value: it means the same, or is a secret that an export left out."""
    if old[name] == new[name]:
        return True
    if name in WITH_SECRETS and name not in rule.columns:  # files of format 0012 lack such columns
        is_sent = name in ("post_body", *STEPS) and SECRET_WORD.search(str(old[name]))
        return bool(is_sent or secrecy_of(name, old[name]))
    if COLUMNS[name].kind == Kind.JSON and old[name] and new[name]:
        with suppress(ValueError, TypeError, RecursionError):
            return _canonical(old[name]) == _canonical(new[name])
    return False


def _canonical(text: str) -> str:
    """JSON in one spelling. Numbers become text, since that is how they come back from a placeholder."""
    return json.dumps(json.loads(text, parse_int=str))


def _saved(session: Session, difference: RuleDifference) -> RuleDifference:
    columns = {name: new for name, (_, new) in difference.columns.items()}
    if difference.rule_id is None:
        return difference._replace(rule_id=rules.insert_rule(session, columns))
    rules.update_rule(session, difference.rule_id, columns)
    return difference
