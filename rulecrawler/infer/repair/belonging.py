"""Whether rows that a rule passes over belong to its list, or to another one that stands beside it."""

from collections.abc import Set

from rulecrawler.extract import Extraction
from rulecrawler.extract.parse.trees import Element
from rulecrawler.extract.rows.unmatched import link_shape
from rulecrawler.infer.tables.analysis import Survey

_HEADING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})


def links_titled(titles: Set[str], survey: Survey) -> list[Element]:
    return [link for link in survey.outline.select("a[href]") if survey.outline.text(link) in titles]


def links_of(found: Extraction, survey: Survey) -> list[Element]:
    urls = {item.url for item in found.items}
    return [link for link in survey.outline.select("a[href]") if survey.resolve(link.get("href")) in urls]


def passed_over_items(found: Extraction, survey: Survey) -> set[str]:
    """The titles of the rows passed over whose links are like the items'."""
    shapes = {link_shape(item.url) for item in found.items}
    links = links_titled({row.title for row in found.passed_over}, survey)
    return {survey.outline.text(link) for link in links if link_shape(survey.resolve(link.get("href"))) in shapes}


def of_another_list(titles: Set[str], found: Extraction, survey: Survey) -> set[str]:
    """Those whose rows stand outside the list, and have a heading of their own or links of another kind."""
    outline, ours = survey.outline, links_of(found, survey)
    if not titles or not ours:
        return set()
    shapes = {link_shape(item.url) for item in found.items}
    container = _container_of(ours)

    def is_foreign(link: Element) -> bool:
        if container in link.iterancestors():
            return False
        nearest = min(ours, key=lambda other: abs(outline.order[other] - outline.order[link]))
        start, end = sorted((outline.order[nearest], outline.order[link]))
        is_parted = any(_names_a_section(element, survey) for element in outline.elements[start:end])
        return is_parted or link_shape(survey.resolve(link.get("href"))) not in shapes

    return {outline.text(link) for link in links_titled(titles, survey) if is_foreign(link)}


def _container_of(links: list[Element]) -> Element:
    """With a single row, it is what holds that row."""
    around_last = set(links[-1].iterancestors())
    shared = [element for element in links[0].iterancestors() if element in around_last]
    is_one_row = len({link.get("href") for link in links}) == 1
    return shared[min(2 * is_one_row, len(shared) - 1)]


def _names_a_section(element: Element, survey: Survey) -> bool:
    """A heading with a number, such as a year, only divides a list, and one with a link is a row's title."""
    if element.tag not in _HEADING_TAGS or survey.outline.links[element]:
        return False
    text = survey.outline.text(element)
    return bool(text) and not any(map(str.isdigit, text))
