"""Finds the rows, dates and fields that a working rule misses, and widens its selectors to those rows."""

from collections.abc import Iterator, Set
from typing import Any

from rulecrawler.core.urls.patterns import link_shape
from rulecrawler.extract.parse.trees import Element
from rulecrawler.extract.results import Extraction
from rulecrawler.infer.draft.selectors import is_css, row_selector, widened
from rulecrawler.infer.page.selector_parts import HEADINGS, steps
from rulecrawler.infer.repair.evidence import KnownItems, as_read
from rulecrawler.infer.repair.result import Objection, ObjectionCode
from rulecrawler.infer.tables.analysis import PageAnalysis
from rulecrawler.infer.tables.groups import rows_around
from rulecrawler.rules.columns import DRAFTED
from rulecrawler.rules.rule import Rule
from rulecrawler.tracking.lists.boxes import missed_links

_USUALLY = 0.5  # the share of the known items that have a value, from which its lack is a loss
_MORE_THAN_USUAL = 0.3  # by this share of the rows
_SELECTORS_TRIED = 12


def links_titled(titles: Set[str], analysis: PageAnalysis) -> list[Element]:
    return [link for link in analysis.outline.select("a[href]") if analysis.outline.title_of(link) in titles]


def links_of(found: Extraction, analysis: PageAnalysis) -> list[Element]:
    urls = {item.url for item in found.items}
    return [link for link in analysis.outline.select("a[href]") if analysis.resolve(link.get("href")) in urls]


def unmatched_items(found: Extraction, analysis: PageAnalysis) -> set[str]:
    """The titles of the rows passed over whose links are like the items'."""
    shapes = {link_shape(item.url) for item in found.items}
    links = links_titled({row.title for row in found.passed_over}, analysis)
    return {
        analysis.outline.title_of(link) for link in links if link_shape(analysis.resolve(link.get("href"))) in shapes
    }


def of_another_list(titles: Set[str], found: Extraction, analysis: PageAnalysis) -> set[str]:
    """Those whose rows stand outside the list, and have a heading of their own or links of another kind."""
    outline, ours = analysis.outline, links_of(found, analysis)
    if not titles or not ours:
        return set()
    shapes = {link_shape(item.url) for item in found.items}
    container = _container_of(ours)

    def is_foreign(link: Element) -> bool:
        if container in link.iterancestors():
            return False
        nearest = min(ours, key=lambda other: abs(outline.order[other] - outline.order[link]))
        start, end = sorted((outline.order[nearest], outline.order[link]))
        is_parted = any(_names_a_section(element, analysis) for element in outline.elements[start:end])
        return is_parted or link_shape(analysis.resolve(link.get("href"))) not in shapes

    return {outline.title_of(link) for link in links_titled(titles, analysis) if is_foreign(link)}


def _container_of(links: list[Element]) -> Element:
    """The element that holds all the links; for a single row, the one that holds that row."""
    around_last = set(links[-1].iterancestors())
    shared = [element for element in links[0].iterancestors() if element in around_last]
    is_one_row = len({link.get("href") for link in links}) == 1
    return shared[min(2 * is_one_row, len(shared) - 1)]


def _names_a_section(element: Element, analysis: PageAnalysis) -> bool:
    """A heading with a number, such as a year, only divides a list, and one with a link is a row's title."""
    if element.tag not in HEADINGS or analysis.outline.links[element]:
        return False
    text = analysis.outline.text(element)
    return bool(text) and not any(map(str.isdigit, text))


def missed_titles(found: Extraction, known_items: KnownItems) -> set[str]:
    """Of the rows that the rule passes over, and not on purpose. Where nothing is remembered, its health decides."""
    if known_items.left_out is None:
        return {row.title for row in found.passed_over} if known_items.is_degraded else set()
    in_boxes = {link.title for link in missed_links(found.outside, known_items.boxes)}
    return in_boxes | {row.title for row in found.passed_over if row.kind not in known_items.left_out}


def losses(found: Extraction, known_items: KnownItems) -> Iterator[Objection]:
    if missed := missed_titles(found, known_items):
        yield ObjectionCode.ROWS_LOST.objection(count=len(missed))
    if not found.items or not known_items.items:
        return
    undated = sum(not item.date for item in found.items)
    usually_undated = sum(not item.date for item in known_items.items) / len(known_items.items)
    if undated and undated / len(found.items) > min(
        usually_undated + _MORE_THAN_USUAL, _all_but_one(found, known_items)
    ):
        yield ObjectionCode.DATES_LOST.objection(count=undated, rows=len(found.items))
    if names := _empty_fields(found, known_items):
        yield ObjectionCode.FIELDS_LOST.objection(names=", ".join(names))


def _all_but_one(found: Extraction, known_items: KnownItems) -> float:
    """The share of undated rows that counts as lost dates. It is lower for a degraded rule that once had dates."""
    had_dates = known_items.is_degraded and any(item.date for item in known_items.items)
    return 1 - 1 / len(found.items) if had_dates else 1


def _empty_fields(found: Extraction, known_items: KnownItems) -> list[str]:
    def was_usual(name: str) -> bool:
        count = sum(bool(item.fields and item.fields.get(name)) for item in known_items.items)
        return count > (0 if known_items.is_degraded else len(known_items.items) * _USUALLY)

    rows = [item.fields or {} for item in found.items]
    return [name for name in rows[0] if not any(row.get(name) for row in rows) and was_usual(name)]


def with_rows_titled(titles: Set[str], old: Rule, found: Extraction, analysis: PageAnalysis) -> dict[str, Any] | None:
    """The rule's columns, with the rows of these titles as an alternative in each selector that needs one."""
    missed, read = (
        {link: analysis.resolve(link.get("href")) for link in links}
        for links in (links_titled(titles, analysis), links_of(found, analysis))
    )
    rows = rows_around(missed, read)
    if not rows or old.item_regex or not is_css(old.row["item_selector"]):
        return None
    inner = {step: cost for element in rows[0].iterdescendants() for step, cost in steps(element).items()}
    selectors = sorted(filter(is_css, inner), key=inner.__getitem__)[:_SELECTORS_TRIED]
    others = {name: selectors for name in DRAFTED if is_css(old.row[name])}
    others["item_selector"] = [row_selector(rows, analysis.outline, lambda _: True)]
    wanted = {*as_read(found.items), *((analysis.outline.title_of(link), url, None) for link, url in missed.items())}
    return widened(old.row.given, others, wanted, analysis)[0]
