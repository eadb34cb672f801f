"""`test`: what each step of a rule yields."""

import datetime as dt
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rulecrawler.cli.options import ScrapySettings, as_in_a_crawl
from rulecrawler.cli.output import Json, print_json, print_table, read_bytes, say
from rulecrawler.core.errors import Status
from rulecrawler.core.safe import counted, one_line, redacted

if TYPE_CHECKING:
    from rulecrawler.actions.trying import Attempt
    from rulecrawler.extract.trial import Trial
    from rulecrawler.rules.rule import Rule

app = typer.Typer()


@app.command()
def test(
    rule_id: Annotated[int, typer.Argument(metavar="ID")],
    file: Annotated[Path | None, typer.Option(metavar="PAGE", help="Read this saved page, not crawl_url.")] = None,
    settings: ScrapySettings = None,
    as_json: Json = False,
) -> None:
    """Show what each step of a rule yields on its first page. Stores nothing; exits 3 if the rule fails.

    \b
    rulecrawler test 12
    rulecrawler test 12 --file saved.html
    """
    from rulecrawler.actions.trying import try_out
    from rulecrawler.rules.row import RuleRow
    from rulecrawler.store import rules

    with as_in_a_crawl(settings) as (database, service):
        with database.reading() as session:
            row = RuleRow(rules.rule_row(session, rule_id))
        attempt = try_out(database, row, read_bytes(file) if file else service, dt.datetime.now(dt.UTC))
    if as_json:
        print_json(_as_data(attempt))
    else:
        _show(attempt)
    raise typer.Exit(3 if attempt.trial.failure else 0)


def _as_data(attempt: "Attempt") -> dict[str, Any]:
    page, trial, known = attempt.page, attempt.trial, attempt.known
    found, failure = trial.found, trial.failure
    is_text = page and not (failure and failure.status == Status.NOT_TEXT)
    dropped = sorted(found.skipped + found.clashing) if found else []
    items = enumerate(found.items if found else [])
    return {
        "rule_id": attempt.row.id,
        "status": failure.status if failure else Status.OK,
        "message": one_line(failure or "; ".join(found.notes if found else [])) or None,
        "url": page and redacted(page.url),
        "encoding": page.encoding if page and is_text else None,
        "rows_found": found.rows_found if found else 0,
        "items": [{"title": i.title, "url": i.url, "delivery_date": i.date, "new": n not in known} for n, i in items],
        "skipped": [{"number": row.number, "reason": row.reason, "source": row.source} for row in dropped],
        "filtered": [{"title": i.title, "url": i.url} for i in found.filtered] if found else [],
        "next_page": found and found.next_url and redacted(found.next_url),
        "hints": trial.hints,
        "nearest": trial.nearest,
    }


def _step(name: str, text: object, limit: int = 1000) -> None:
    say(f"{name:<9} {one_line(text, limit)}")


def _show(attempt: "Attempt") -> None:
    rule, page, trial, known = attempt.rule, attempt.page, attempt.trial, attempt.known
    say(attempt.row.label + ("" if attempt.row["enabled"] else ", which is disabled"))
    failure = trial.failure
    if page:
        _step("Response", f"{page.url} ({page.summary}) {page.headers.get('content-type', '')}")
        if not (failure and failure.status == Status.NOT_TEXT):
            _step("Encoding", f"{page.encoding} ({page.encoding_source})")
    if rule and trial.area is not None:
        _step(
            "Area",
            counted(len(trial.area), "character") + ("" if rule.area_begin or rule.area_end else ", the whole page"),
        )
        if rule.area_begin or rule.area_end:
            _step("  begins", trial.area.strip()[:100])
            _step("  ends", trial.area.strip()[-100:])
    if rule and trial.found:
        _show_rows(rule, trial, known)
    if failure:
        _step("Failed", f"{failure.status}: {failure}")
    if trial.nearest:
        _step("Nearest", repr(trial.nearest)[1:-1])
    for hint in trial.hints:
        _step("Hint", hint)
    if trial.found and not failure:
        items = trial.found.items
        _step("Result", f"ok: {counted(len(items), 'item')}, {len(items) - len(known):,} new. Nothing was stored.")


def _show_rows(rule: "Rule", trial: "Trial", known: set[int]) -> None:
    found = trial.found
    assert found
    dropped = sorted(found.skipped + found.clashing)
    _step("Rows", f"{found.rows_found:,} found, {len(dropped):,} skipped, {len(found.filtered):,} filtered out")
    if trial.first_row:
        _step("  first", trial.first_row, 500)
    if found.items:
        say()
        rows = [("" if n in known else "new", item.date, item.title, item.url) for n, item in enumerate(found.items)]
        print_table(["", "date", "title", "link"], rows)
        say()
    for row in dropped:
        _step("Skipped", f"row {row.number} has {row.reason}: {one_line(row.source, 160)}")
    for item in found.filtered:
        _step("Filtered", f"{item.title} <{item.url}>")
    if found.undated:
        samples = ", ".join(repr(text[:40]) for text in list(dict.fromkeys(found.undated))[:5])
        _step("No date", f"in {counted(len(found.undated), 'row')}, whose date text is: {samples}")
    for note in found.notes:
        _step("Note", note)
    if found.next_url or rule.source.is_numbered:
        _step("Next page", found.next_url or rule.source.address(2, dt.datetime.now(dt.UTC)).url)
