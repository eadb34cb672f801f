"""From a listing to the columns of a rule, and what the real extractor reads with them."""

from collections.abc import Mapping
from typing import Any

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.extract import Extraction, extract
from rulecrawler.extract.parse.trees import Element
from rulecrawler.extract.rows.fields import read_link, read_title
from rulecrawler.extract.rows.rows import ElementRow
from rulecrawler.infer.draft.selectors import row_selector
from rulecrawler.infer.ranking.candidate import Listing
from rulecrawler.infer.tables.analysis import Survey
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule, read_field
from rulecrawler.rules.validation import Checker


def expressions(listing: Listing) -> dict[str, str]:
    """Those that find the rows and read their fields."""
    survey, fields = listing.survey, listing.field_expressions()
    if listing.table.row_expressions:
        return listing.table.row_expressions | fields
    check = Checker(fields)
    title, url = read_field(check, "title"), read_field(check, "url")

    def gives_item(element: Element) -> bool:
        source = survey.outline.source(element) if title.pattern or url.pattern else ""
        row = ElementRow(element, source, survey.budget, xml=False)
        link = read_link(url, row)
        return bool(link and survey.leads_somewhere(link, fields.get("prefix")) and read_title(title, row))

    return {"item_selector": row_selector(listing.rows, survey.outline, gives_item)} | fields


def tried(row: Mapping[str, Any], survey: Survey) -> Extraction | None:
    """What a crawl would read with this row of `rules`; None if it would fail."""
    try:
        rule = Rule(RuleRow({"app_name": "Draft", "crawl_url": survey.page.url, **row}), survey.zone)
        found = extract(rule, survey.page, survey.now, survey.budget)
    except RunFailure as failure:
        if failure.status in (Status.TIMEOUT, Status.TOO_LARGE):
            raise
        return None
    return None if found.is_empty else found
