"""What a rule has lost that still reads its page: dates, rows or further fields."""

from collections.abc import Iterator

from rulecrawler.extract import Extraction
from rulecrawler.infer.repair.evidence import Past
from rulecrawler.infer.repair.result import Ground, Objection

_USUALLY = 0.5  # the share of the known items that have a value, from which its lack is a loss
_MORE_THAN_USUAL = 0.3  # by this share of the rows


def missed_titles(found: Extraction, past: Past) -> set[str]:
    """Of the rows that the rule passes over, and not on purpose. Where nothing is remembered, its health decides."""
    if past.left_out is None:
        return {row.title for row in found.passed_over} if past.is_degraded else set()
    return {row.title for row in found.passed_over if row.kind not in past.left_out}


def losses(found: Extraction, past: Past) -> Iterator[Objection]:
    if missed := missed_titles(found, past):
        yield Ground.ROWS_LOST.objection(count=len(missed))
    if not found.items or not past.items:
        return
    undated = sum(not item.date for item in found.items)
    usually_undated = sum(not item.date for item in past.items) / len(past.items)
    if undated and undated / len(found.items) > min(usually_undated + _MORE_THAN_USUAL, _all_but_one(found, past)):
        yield Ground.DATES_LOST.objection(count=undated, rows=len(found.items))
    if names := _empty_fields(found, past):
        yield Ground.FIELDS_LOST.objection(names=", ".join(names))


def _all_but_one(found: Extraction, past: Past) -> float:
    """Undated items pile up while a rule is degraded, so then a page with no date at all is a loss in any case."""
    had_dates = past.is_degraded and any(item.date for item in past.items)
    return 1 - 1 / len(found.items) if had_dates else 1


def _empty_fields(found: Extraction, past: Past) -> list[str]:
    def was_usual(name: str) -> bool:
        count = sum(bool(item.fields and item.fields.get(name)) for item in past.items)
        return count > (0 if past.is_degraded else len(past.items) * _USUALLY)

    rows = [item.fields or {} for item in found.items]
    return [name for name in rows[0] if not any(row.get(name) for row in rows) and was_usual(name)]
