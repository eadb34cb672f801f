"""`test`: what each step of a rule yields."""

import datetime as dt
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rulecrawler.cli.options import ScrapySettings, as_in_a_crawl
from rulecrawler.cli.output import Json, print_json, print_table, read_bytes, say
from rulecrawler.core.errors import Status
from rulecrawler.core.text.display import counted, masked, masked_address, one_line, shortened
from rulecrawler.rules.field_types import changed_text, to_json

if TYPE_CHECKING:
    from rulecrawler.actions.rule_test import Attempt
    from rulecrawler.core.item import Item
    from rulecrawler.extract.results import Dropped, Extraction

app = typer.Typer()

_EXAMPLES = 5


@app.command()
def test(
    rule_id: Annotated[int, typer.Argument(metavar="ID")],
    file: Annotated[Path | None, typer.Option(metavar="PAGE", help="Read this saved page: no fetch, no steps.")] = None,
    settings: ScrapySettings = None,
    as_json: Json = False,
) -> None:
    """Show what each step of a rule yields on its first page. Stores nothing; exits 3 if the rule fails.

    \b
    rulecrawler test 12
    rulecrawler test 12 --file saved.html
    """
    from rulecrawler.actions.rule_test import try_article_fields, try_out
    from rulecrawler.rules.row import RuleRow
    from rulecrawler.store.rules import rules

    with as_in_a_crawl(settings) as (database, service):
        with database.reading() as session:
            row = RuleRow(rules.rule_row(session, rule_id))
        attempt = try_out(database, row, read_bytes(file) if file else service, dt.datetime.now(dt.UTC))
        if not file:
            try_article_fields(attempt, service, dt.datetime.now(dt.UTC))
    if as_json:
        print_json(_as_data(attempt))
    else:
        _show(attempt)
    raise typer.Exit(3 if attempt.trial.failure else 0)


def _as_data(attempt: "Attempt") -> dict[str, Any]:
    page, trial = attempt.page, attempt.trial
    found, failure = trial.found, trial.failure
    items = [_item_as_data(item, place not in attempt.known) for place, item in enumerate(found.items if found else [])]
    return {
        "rule_id": attempt.row.id,
        "status": failure.status if failure else Status.OK,
        "message": one_line(failure or "; ".join(found.notes if found else [])) or None,
        "steps": [step._asdict() for step in attempt.steps],
        "url": page and masked_address(page.url),
        "encoding": page.encoding if page and _is_text(attempt) else None,
        "rows_found": found.rows_found if found else 0,
        "items": items,
        "article_fields": _article_fields(attempt),
        "skipped": [
            {"number": row.number, "reason": row.reason, "source": masked(row.source)} for row in _dropped(found)
        ],
        "filtered": [{"title": item.title, "url": masked(item.url)} for item in found.filtered] if found else [],
        "passed_over": [row.title for row in found.passed_over] if found else [],
        "next_page": attempt.next_url and masked_address(attempt.next_url),
        "warnings": attempt.warnings,
        "hints": trial.hints,
        "nearest": trial.nearest and masked(trial.nearest),
    }


def _item_as_data(item: "Item", is_new: bool) -> dict[str, Any]:
    data = {"title": item.title, "url": masked(item.url), "delivery_date": item.date, "new": is_new}
    return data if item.fields is None else data | {"fields": to_json(item.fields)}


def _article_fields(attempt: "Attempt") -> dict[str, Any]:
    return to_json({name: changed_text(value, masked) or None for name, value in attempt.article_fields.items()})


def _is_text(attempt: "Attempt") -> bool:
    failure = attempt.trial.failure
    return not (failure and failure.status == Status.NOT_TEXT)


def _dropped(found: "Extraction | None") -> list["Dropped"]:
    return sorted(found.skipped + found.clashing) if found else []


def _line(name: str, text: object, limit: int = 1000) -> None:
    """What a page holds is shown as it is, but for the rule's secrets."""
    say(f"{name:<9} {shortened(' '.join(masked(str(text)).split()), limit)}")


def _show(attempt: "Attempt") -> None:
    rule, page, trial = attempt.rule, attempt.page, attempt.trial
    say(attempt.row.label + ("" if attempt.row["enabled"] else ", which is disabled"))
    for step in attempt.steps:
        when = step.column.removeprefix("steps_").title()
        _line(f"{when} {step.number}", f"{step.action}: {step.outcome}")
    if page:
        kind = "rendered" if rule and rule.source.render else page.headers.get("content-type", "")
        _line("Response", f"{masked_address(page.url)} ({page.summary}) {kind}")
        if _is_text(attempt):
            _line("Encoding", f"{page.encoding} ({page.encoding_source})")
    if rule and trial.area is not None:
        _show_area(trial.area, is_cut=bool(rule.area_begin or rule.area_end))
    if trial.found:
        _show_rows(attempt, trial.found)
        for name, value in _article_fields(attempt).items():
            _line("Article", f"{name}: {'nothing is read' if value is None else value}")
        _show_shortfalls(trial.found)
        _show_next_page(attempt, trial.found)
    _show_conclusion(attempt)


def _show_area(area: str, is_cut: bool) -> None:
    _line("Area", counted(len(area), "character") + ("" if is_cut else ", the whole page"))
    if is_cut:
        _line("  begins", area.strip()[:100])
        _line("  ends", area.strip()[-100:])


def _show_rows(attempt: "Attempt", found: "Extraction") -> None:
    _line("Rows", f"{found.rows_found:,} found, {len(_dropped(found)):,} skipped, {len(found.filtered):,} filtered out")
    if attempt.trial.first_row:
        _line("  first", attempt.trial.first_row, 500)
    if not found.items:
        return
    field_names = list(found.items[0].fields or {})
    rows = [
        (
            "" if place in attempt.known else "new",
            item.date,
            item.title,
            masked(item.url),
            *(item.fields or {}).values(),
        )
        for place, item in enumerate(found.items)
    ]
    say()
    print_table(["", "date", "title", "link", *field_names], rows)
    say()


def _show_shortfalls(found: "Extraction") -> None:
    for row in _dropped(found):
        _line("Skipped", f"row {row.number} has {row.reason}: {shortened(masked(row.source), 160)}")
    for item in found.filtered:
        _line("Filtered", f"{item.title} <{item.url}>")
    if found.passed_over:
        examples = ", ".join(f"'{shortened(row.title, 60)}' ({row.kind})" for row in found.passed_over[:_EXAMPLES])
        _line("Not read", f"the rule passes over {counted(len(found.passed_over), 'row')} of the list: {examples}")
    if found.undated:
        examples = ", ".join(repr(text[:40]) for text in list(dict.fromkeys(found.undated))[:_EXAMPLES])
        _line("No date", f"in {counted(len(found.undated), 'row')}, whose date text is: {examples}")
    for note in found.notes:
        _line("Note", note)


def _show_next_page(attempt: "Attempt", found: "Extraction") -> None:
    if attempt.next_url:
        is_posted = found.next_click and found.next_click.body is not None
        _line("Next page", masked_address(attempt.next_url) + (" (by posting the form)" if is_posted else ""))
    elif attempt.has_next_page:
        _line("Next page", "by a click in the browser")


def _show_conclusion(attempt: "Attempt") -> None:
    trial = attempt.trial
    if trial.failure:
        _line("Failed", one_line(f"{trial.failure.status}: {trial.failure}"))
    if trial.nearest:
        _line("Nearest", repr(trial.nearest)[1:-1])
    for hint in trial.hints:
        _line("Hint", hint)
    for warning in attempt.warnings:
        _line("Warning", warning)
    if trial.found and not trial.failure:
        items = len(trial.found.items)
        _line("Result", f"ok: {counted(items, 'item')}, {items - len(attempt.known):,} new. Nothing was stored.")
