"""How `repair` tells what became of a rule."""

from typing import Any

from rulecrawler.actions.repairing import Repaired
from rulecrawler.cli.output import print_table, say
from rulecrawler.cli.show_added import items_as_data, show_items
from rulecrawler.core.safe import counted, one_line, redacted
from rulecrawler.infer.memory import Evidence
from rulecrawler.rules.columns import DRAFTED
from rulecrawler.rules.row import label


def _outcome(repaired: Repaired) -> str:
    repair = repaired.repair
    if not repair.is_needed:
        return "sound"
    if repair.is_proved:
        return "repaired" if repaired.version else "proved"
    return "unproved" if repair.changes else "failed"


def as_data(repaired: Repaired) -> dict[str, Any]:
    row, repair = repaired.row, repaired.repair
    return {
        "rule_id": row["id"],
        "outcome": _outcome(repaired),
        "changes": {name: {"old": _shown(row[name]), "new": _shown(new)} for name, new in repair.changes.items()},
        "evidence": repair.evidence and repair.evidence._asdict(),
        "objections": [one_line(objection) for objection in repair.objections],
        "items": items_as_data(repair.items),
        "old_version": repaired.version,
    }


def show(repaired: Repaired) -> None:
    row, repair, rule_id = repaired.row, repaired.repair, repaired.row["id"]
    say(label(rule_id, str(row["app_name"]), row["info_area"] and str(row["info_area"])))
    if repair.changes:
        say()
        names = [name for name in (*DRAFTED, "next_page_selector") if name in repair.changes or row[name]]
        pairs = [(name, _shown(row[name]), _shown(repair.changes.get(name, row[name]))) for name in names]
        print_table(["column", "old", "new"], pairs)
        show_items(repair.items)
    if repair.changes and repair.evidence:
        say(f"Evidence: {_in_words(repair.evidence)}.")
    for objection in repair.objections:
        say(f"{'Unproved' if repair.changes else 'No repair'}: {one_line(objection)}")
    say(
        {
            "sound": f"It reads {counted(len(repair.items), 'item')} today, and no better reading was found.",
            "repaired": f"Proved and saved. To undo it: rulecrawler history {rule_id} --restore {repaired.version}",
            "proved": f"Proved. To save it: rulecrawler repair {rule_id} --apply",
        }.get(_outcome(repaired), f"Nothing was changed. See: rulecrawler test {rule_id}")
    )
    say()


def _in_words(evidence: Evidence) -> str:
    kinds = (
        (evidence.same, "known, with the same title, link and date"),
        (evidence.moved, "known by title and date, under a new link"),
        (evidence.differing, "known, but read differently"),
        (evidence.unknown, "not read before"),
    )
    return "; ".join(f"{number:,} {words}" for number, words in kinds if number)


def _shown(value: Any) -> Any:
    return redacted(value) if isinstance(value, str) else value
