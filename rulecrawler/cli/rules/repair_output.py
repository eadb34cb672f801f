"""Prints what `repair` made of a rule."""

from typing import Any

from rulecrawler.actions.repair.run import Repaired, describe_lost_fields
from rulecrawler.cli.output import print_table, say
from rulecrawler.cli.rules.add_output import items_as_data, show_items
from rulecrawler.core.text.display import counted, one_line
from rulecrawler.infer.repair.evidence import Evidence
from rulecrawler.rules.columns import COLUMNS, DRAFTED
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.secrets import masked_column


def _outcome(repaired: Repaired) -> str:
    repair = repaired.repair
    if not repair.is_needed:
        return "sound"
    if repair.is_proved:
        return "repaired" if repaired.version else "proved"
    if repaired.version:
        return "accepted"
    return "unproved" if repair.changes else "failed"


def as_data(repaired: Repaired) -> dict[str, Any]:
    row, repair = repaired.row, repaired.repair
    changes = {
        name: {"old": masked_column(name, row[name]), "new": masked_column(name, new)}
        for name, new in repair.changes.items()
    }
    return {
        "rule_id": row["id"],
        "outcome": _outcome(repaired),
        "changes": changes,
        "evidence": repair.evidence and repair.evidence._asdict(),
        "objections": [one_line(objection) for objection in repair.objections],
        "items": items_as_data(repair.items),
        "old_version": repaired.version,
        "lost_fields": repair.lost_fields,
    }


def show(repaired: Repaired) -> None:
    repair = repaired.repair
    say(RuleRow(repaired.row).label)
    if repair.changes:
        say()
        _show_columns(repaired.row, repair.changes)
        show_items(repair.items)
    if repair.changes and repair.evidence:
        say(f"Evidence: {_in_words(repair.evidence)}.")
    if repair.lost_fields:
        say(describe_lost_fields(repair.lost_fields))
    for objection in repair.objections:
        say(f"{'Unproved' if repair.changes else 'No repair'}: {one_line(objection)}")
    say(_conclusion(repaired))
    say()


def _show_columns(row: dict[str, Any], changes: dict[str, Any]) -> None:
    """Those that change, and the expressions that stay."""
    names = [name for name in COLUMNS if name in changes or (row[name] and name in (*DRAFTED, "next_page_selector"))]
    new = row | changes
    print_table(
        ["column", "old", "new"],
        [(name, masked_column(name, row[name]), masked_column(name, new[name])) for name in names],
    )


def _conclusion(repaired: Repaired) -> str:
    rule_id = repaired.row["id"]
    undo = f"To undo it: rulecrawler history {rule_id} --restore {repaired.version}"
    dismissal = f"If it has a warning, that ends with: rulecrawler status --dismiss {rule_id}"
    conclusions = {
        "sound": f"It reads {counted(len(repaired.repair.items), 'item')} today, and no better reading was found.\n"
        + dismissal,
        "repaired": f"Proved and saved. {undo}",
        "accepted": f"Saved without proof. {undo}",
        "proved": f"Proved. To save it: rulecrawler repair {rule_id} --apply",
        "unproved": f"Nothing was changed. If these are the right items: rulecrawler repair {rule_id} --accept",
        "failed": f"Nothing was changed. See: rulecrawler test {rule_id}",
    }
    return conclusions[_outcome(repaired)]


def _in_words(evidence: Evidence) -> str:
    kinds = (
        (evidence.same, "known, with the same title, link and date"),
        (evidence.moved - evidence.by_title, "known by title and date, under a new link"),
        (evidence.by_title, "known by title and place, under a new link"),
        (evidence.differing, "known, but read differently"),
        (evidence.unknown, "not read before"),
    )
    return "; ".join(f"{number:,} {words}" for number, words in kinds if number)
