"""The part of a page that lies between a rule's markers."""

from rulecrawler.core.budget import Budget
from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.page import Page
from rulecrawler.core.text.display import one_line
from rulecrawler.extract.rows.rows import Row
from rulecrawler.rules.rule import Rule


def area_of(rule: Rule, page: Page, budget: Budget) -> Row:
    """Raises RunFailure if a marker is missing."""
    start, end = 0, len(page.text)
    if rule.area_begin:
        _, start = _find_marker("area_begin", rule.area_begin, page, 0)
    if rule.area_end:
        end, _ = _find_marker("area_end", rule.area_end, page, start)
    return Row(page.text, budget).piece(start, end)


def _find_marker(column: str, marker: str, page: Page, after: int) -> tuple[int, int]:
    """A line break in a marker matches either kind, since editors and SQL clients convert them."""
    unix = marker.replace("\r\n", "\n")
    for spelling in (marker, unix, unix.replace("\n", "\r\n")):
        if (start := page.text.find(spelling, after)) >= 0:
            return start, start + len(spelling)
    where = "after area_begin" if after else "in the page"
    raise RunFailure(Status.AREA_NOT_FOUND, f"{column} '{one_line(marker, 120)}' is not {where} ({page.summary})")
