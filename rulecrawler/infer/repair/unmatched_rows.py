"""Widens a rule's selectors to rows that are built unlike the list's others, such as featured ones."""

from collections.abc import Set
from itertools import takewhile
from typing import Any

from rulecrawler.extract import Extraction
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.draft.selectors import row_selector
from rulecrawler.infer.draft.writing import tried
from rulecrawler.infer.page.selector_parts import steps
from rulecrawler.infer.repair.belonging import links_of, links_titled
from rulecrawler.infer.tables.analysis import Survey
from rulecrawler.rules.rule import Rule

_SELECTORS_TRIED = 12


def widened(old: Rule, found: Extraction, titles: Set[str], survey: Survey) -> dict[str, Any] | None:
    """The rule's columns, with the rows of these titles as an alternative in each CSS selector that needs one."""
    rows = _rows_of(titles, found, survey)
    if not rows or old.item_regex or not _is_css(old.row["item_selector"]):
        return None
    row = _or_else(old.row.given, "item_selector", row_selector(rows, survey.outline, lambda _: True))
    inner = {step: cost for element in rows[0].iterdescendants() for step, cost in steps(element).items()}
    selectors = sorted(filter(_is_css, inner), key=inner.__getitem__)[:_SELECTORS_TRIED]
    for column in ("url_selector", "title_selector", "date_selector"):
        if _is_css(row.get(column)):
            # A row's own selector may find something in the other rows too, so the one that reads most wins.
            options = [row, *(_or_else(row, column, selector) for selector in selectors)]
            row = max(options, key=lambda option: _values_read(option, found, titles, survey))
    return row


def _rows_of(titles: Set[str], found: Extraction, survey: Survey) -> list[Element]:
    """For each title, the largest element around its link that holds no other item."""
    links = links_titled(titles, survey)
    others = {*links, *links_of(found, survey)}

    def row_of(link: Element) -> Element:
        def is_alone(element: Element) -> bool:
            return all(other.get("href") == link.get("href") for other in element.iter("a") if other in others)

        return [link, *takewhile(is_alone, link.iterancestors())][-1]

    return list(dict.fromkeys(map(row_of, links)))


def _values_read(row: dict[str, Any], before: Extraction, titles: Set[str], survey: Survey) -> int:
    """The items that stay as they were, the missed titles, and the dates of those."""
    found = tried(row, survey)
    kept = {(item.title, item.url, item.date) for item in before.items}
    items = found.items if found else []
    gained = [item for item in items if item.title in titles]
    same = sum((item.title, item.url, item.date) in kept for item in items)
    return same + len(gained) + sum(bool(item.date) for item in gained)


def _or_else(row: dict[str, Any], column: str, selector: str) -> dict[str, Any]:
    return row | {column: f"{row[column]}, {selector}"}


def _is_css(selector: object) -> bool:
    return isinstance(selector, str) and not selector.startswith(("xpath:", "json:")) and "::" not in selector
