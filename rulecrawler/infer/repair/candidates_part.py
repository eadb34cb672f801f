"""The lists of a page that hold items which a rule knows, the most promising first."""

from collections.abc import Container, Iterator

from rulecrawler.core.text.clean import clean
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.draft.drafts import GROUPS_STUDIED
from rulecrawler.infer.ranking.candidate import Listing
from rulecrawler.infer.repair.candidates import recall
from rulecrawler.infer.repair.evidence import Memory, Past
from rulecrawler.infer.tables.analysis import Survey
from rulecrawler.infer.tables.groups import Group
from rulecrawler.rules.rule import Rule

_LONGEST_TITLE = 400  # characters
_OTHER_GROUPS = 5  # a list's links may be built from ids, and its titles trimmed, so that none is seen to be known
_NEARLY_ALL = 0.85
_SAMPLED_ONE_IN = 5  # of a long list's rows, at most


def known_elements(survey: Survey, memory: Memory) -> list[Element]:
    """Those that have a known item's link or title."""
    outline = survey.outline
    links = [
        link
        for link in outline.select("a[href]")
        if memory.at(survey.resolve(link.get("href"))) or memory.titled(clean(link.get("title", "")))
    ]
    texts = (element for element in outline.elements if 0 < outline.size[element] < _LONGEST_TITLE)
    return links + [element for element in texts if memory.titled(outline.text(element))]


def with_known_items(survey: Survey, old: Rule, memory: Memory, unwanted: Container[str]) -> Iterator[Listing]:
    """`unwanted` holds the titles of rows that the rule leaves out on purpose."""
    around = _with_ancestors(known_elements(survey, memory))
    groups = survey.groups(loosely=True)
    holding = [group for group in groups if not around.isdisjoint(group)]
    holding.sort(key=lambda group: -sum(row in around for row in group))
    chosen = [*holding[:GROUPS_STUDIED], *groups[:_OTHER_GROUPS]]
    narrowed = (_without(unwanted, group, survey) for group in chosen) if unwanted else chosen
    tables = [survey.table(group, around.__contains__) for group in dict.fromkeys(narrowed) if len(group) > 1]
    for table in (*tables, *survey.data_tables()):
        if listing := recall(table, survey, old, memory):
            yield listing


def by_promise(listings: list[Listing], old: Rule, past: Past, memory: Memory, awaited: set[str]) -> list[Listing]:
    """Of those that find nearly the most known items, first the one that is most like the list of old.

    `awaited` holds the titles of rows that the rule has missed.
    """
    evidence = {listing: memory.compare(listing.read(), awaited) for listing in listings}
    on_page = sum(map(memory.is_on_page, past.items))

    def known_in(listing: Listing) -> float:
        """A long list is judged by a sample, but has no more known items than the page has."""
        seen = evidence[listing]
        estimate = seen.recognised * listing.count / len(listing.addresses)
        return min(estimate, max(on_page, seen.recognised + _SAMPLED_ONE_IN * seen.moved))

    most = max(map(known_in, listings), default=0)

    def rank(listing: Listing) -> tuple[float, ...]:
        known, seen = known_in(listing), evidence[listing]
        shortfall = 0 if known >= _NEARLY_ALL * most else most - known
        missed = len(awaited - {title for title, _, _ in listing.read()})
        off_size = abs(listing.count - past.usual) if past.usual and not old.include_regex else 0
        return shortfall, missed, seen.among_known, off_size, -known, -listing.score

    return sorted(listings, key=rank)


def swallows(listing: Listing, other: Listing) -> bool:
    """Whether it has rows of the other, and more."""
    links = set(other.link.elements or ()) - {None}
    return listing.count > other.count and not links.isdisjoint(listing.link.elements or ())


def _with_ancestors(elements: list[Element]) -> set[Element]:
    found: set[Element] = set()
    for element in elements:
        while element is not None and element not in found:
            found.add(element)
            element = element.getparent()
    return found


def _without(titles: Container[str], group: Group, survey: Survey) -> Group:
    return tuple(row for row in group if not any(survey.outline.text(link) in titles for link in row.iter("a")))
