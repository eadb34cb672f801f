"""A rule tried on a page, with what each step gave: the matter of `rulecrawler test`."""

import datetime as dt
from contextlib import suppress
from dataclasses import dataclass, field

from rulecrawler.core.budget import Budget
from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.page import Page
from rulecrawler.expressions.field import Field
from rulecrawler.extract import Extraction, Lack, extract, why_empty
from rulecrawler.extract import trial as hints
from rulecrawler.extract.rows.area import area_of
from rulecrawler.extract.rows.rows import Row, find_rows, select_in_document
from rulecrawler.extract.trial import Hints
from rulecrawler.rules.rule import Rule


@dataclass
class Trial:
    area: str | None = None
    first_row: str | None = None
    found: Extraction | None = None
    failure: RunFailure | None = None
    hints: list[str] = field(default_factory=list)
    nearest: str | None = None


def try_rule(rule: Rule, page: Page, now: dt.datetime, budget: Budget) -> Trial:
    trial = Trial()
    try:
        trial.area = area_of(rule, page, budget).source
        found = trial.found = extract(rule, page, now, budget)
        if found.is_empty and not rule.allow_empty:
            trial.failure = why_empty(rule, page, found)
    except RunFailure as failure:
        trial.failure = failure
    if not trial.failure or trial.failure.status in (Status.AREA_NOT_FOUND, Status.NO_ITEMS):
        with suppress(RunFailure):
            trial.hints, trial.nearest, _ = _explain(rule, page, trial, budget)
    return trial


def _explain(rule: Rule, page: Page, trial: Trial, budget: Budget) -> Hints:
    if trial.area is None:
        specific = _about_markers(rule, page.text)
    else:
        area = area_of(rule, page, budget)
        if trial.found and (rows := find_rows(rule, area)):
            trial.first_row = rows[0].source
            return _about_fields(rule, rows[0], trial.found)
        if rule.item_selector and not (rule.item_regex and select_in_document(rule.item_selector, area)):
            specific = hints.about_selector(rule.item_selector, area)
        else:
            assert rule.item_regex
            specific = hints.about_regex(rule.item_regex, area.source, budget)
    reads_json = bool(rule.item_selector and rule.item_selector.kind == "json")
    is_explained = specific.is_certain or (reads_json and hints.is_json(page, budget))
    general = [] if is_explained else hints.about_page(page, budget)
    return Hints(specific.hints + general, specific.nearest)


def _about_markers(rule: Rule, text: str) -> Hints:
    begin, end = rule.area_begin or "", rule.area_end or ""
    if begin not in text:
        return hints.about_marker(begin, text)
    rest = text.partition(begin)[2] if begin else text
    if end in text:
        return Hints(["area_end is in the page, but only before area_begin ends"], rest[:240])
    return hints.about_marker(end, rest)


def _about_fields(rule: Rule, row: Row, found: Extraction) -> Hints:
    """For a field that is missing from every row, judged on the first."""
    if rule.remove_regex:
        row = row.rewritten(rule.remove_regex.remove(row.source, row.budget))
    if found.is_empty:
        lack = found.skipped[0].lack
        if lack == Lack.PLAIN_LINK:
            return Hints(["the links are script calls: take the id with url_regex, and build the address with prefix"])
        if lack == Lack.TITLE:
            return _about_field("title", rule.title, row)
        return _about_field("url", rule.url, row)
    if rule.date and len(found.undated) >= len(found.items) + len(found.filtered) and not found.notes:
        if found.undated[0]:
            return Hints(["no date could be read from this text: set date_format, or narrow it down"], found.undated[0])
        return _about_field("date", rule.date, row)
    return Hints([])


def _about_field(name: str, expression: Field, row: Row) -> Hints:
    if not expression:
        return Hints([f"the row has no link with text: set {name}_selector or {name}_regex"])
    if expression.selector and not row.select(expression.selector):
        return Hints([f"{name}_selector matches nothing in the first row"])
    if expression.pattern and not expression.selector and not expression.pattern.found_in(row.source, row.budget):
        return hints.about_regex(expression.pattern, row.source, row.budget)
    if expression.pattern:
        return Hints([f"{name}_regex gives no {name} from the first row"])
    gives = "has no href or src: select the link itself" if name == "url" else "has no text"
    return Hints([f"what {name}_selector matches in the first row {gives}"])
