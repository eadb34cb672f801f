"""Prints what `add` made of a URL."""

import json
from collections.abc import Sequence
from typing import Any

from rulecrawler.actions.add.page import Added
from rulecrawler.actions.rule_edit import shown_statement
from rulecrawler.cli.output import print_table, say
from rulecrawler.core.item import Item
from rulecrawler.core.text.display import counted, one_line, redacted
from rulecrawler.infer.draft.drafts import CandidateSummary
from rulecrawler.rules.row import label
from rulecrawler.rules.secrets import masked_column

_ITEMS_SHOWN, _ITEMS_SHOWN_OF_MANY = 50, 5


def as_data(added: Added, explain: bool = False) -> dict[str, Any]:
    chosen = added.chosen
    report = {
        "url": redacted(added.url),
        "outcome": _outcome(added),
        "confidence": chosen.confidence if chosen else None,
        "rule_id": added.existing.id if added.existing else added.rule_id,
        "rule": {name: masked_column(name, value) for name, value in added.columns.items()} or None,
        "items": items_as_data(chosen.items if chosen else []),
        "fields": chosen.fields if chosen else {},
        "notes": [one_line(note) for note in added.reasons or added.notes],
        "lists": [
            {"number": number, "items": len(draft.items), "first_title": draft.items[0].title}
            for number, draft in enumerate(added.lists, 1)
        ],
    }
    return report | ({"candidates": [candidate._asdict() for candidate in added.candidates]} if explain else {})


def _outcome(added: Added) -> str:
    if added.existing or added.reasons:
        return "known" if added.existing else "failed"
    return "unsure" if added.is_unsure else "added" if added.rule_id else "drafted"


def items_as_data(items: Sequence[Item]) -> list[dict[str, Any]]:
    return [{"title": item.title, "url": redacted(item.url), "delivery_date": item.date} for item in items]


def show(added: Added, explain: bool = False, is_one_of_a_site: bool = False) -> None:
    say(one_line(added.url))
    if explain:
        _show_candidates(added.candidates)
    if chosen := added.chosen:
        show_items(chosen.items, _ITEMS_SHOWN_OF_MANY if is_one_of_a_site else _ITEMS_SHOWN)
        say(shown_statement(None, added.columns))
        say()
        if any(masked_column(name, value) != value for name, value in added.columns.items()):
            say("Note: *** stands for what may be a secret, which the saved rule has in full.")
        if chosen.next_url and "next_page_selector" in added.columns:
            say(f"Next page: {one_line(chosen.next_url)}")
        for note in added.notes:
            say(f"Note: {one_line(note)}.")
        if chosen.fields and "fields" not in added.columns:
            say(f"Further columns, which --fields saves too: {json.dumps(chosen.fields, ensure_ascii=False)}")
    for reason in [] if added.existing else added.reasons:
        say(f"No rule: {one_line(reason)}")
    _show_other_lists(added)
    if added.existing:
        say(f"This is already read by {added.existing.label}, so nothing is added.")
    elif added.rule_id:
        say(f"Saved as {label(added.rule_id, added.columns['app_name'], added.columns.get('info_area'))}.")
    elif added.chosen and added.is_unsure:
        say(f"Nothing was saved: the chance that this is the right list is only {added.chosen.confidence:.0%}.")
        say("If it is right, add the address again with --pick 1.")
    elif not added.reasons:
        say("Nothing was saved.")
    say()


def _show_candidates(candidates: Sequence[CandidateSummary]) -> None:
    if candidates:
        say("\nCandidates, best first. A score is the product of its signals; those of 1 are left out.")
    for candidate in candidates:
        signals = (f"{name} {value:.2f}" for name, value in candidate.signals.items() if round(value, 2) != 1)
        say(f"{candidate.score:7.2f}  {one_line(candidate.rows, 70)}: {candidate.fate}")
        say(f"{'':9}{counted(candidate.size, 'row')}, the first being '{one_line(candidate.first_title, 70)}'")
        say(f"{'':9}{', '.join(signals)}")


def show_items(items: Sequence[Item], most: int = _ITEMS_SHOWN) -> None:
    say()
    print_table(["date", "title", "link"], [(i.date, i.title, redacted(i.url)) for i in items[:most]])
    say(counted(len(items), "item") + (f", of which {most} are shown" if items[most:] else ""))
    say()


def _show_other_lists(added: Added) -> None:
    others = [(number, draft) for number, draft in enumerate(added.lists, 1) if draft is not added.chosen]
    if others:
        say(f"{'Other lists' if added.chosen else 'Lists that can be taken all the same'}:")
    for number, draft in others:
        dated = " with dates" if any(item.date for item in draft.items) else ""
        first = one_line(draft.items[0].title, 70)
        say(f"  --pick {number}: {counted(len(draft.items), 'item')}{dated}, the first being '{first}'")
