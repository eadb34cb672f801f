"""Sets of like elements, each of which might be the rows of a list."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from itertools import takewhile

from rulecrawler.core.urls.patterns import shape_of
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.page.outline import Outline
from rulecrawler.infer.page.regions import Places
from rulecrawler.infer.page.selector_parts import STYLING, classes, kind, name_cost

Group = tuple[Element, ...]  # in the page's order

_COUSIN_LEVELS = 7
_NESTING_LEVELS = 4
_LEAST_NESTED = 4  # rows
_CHILDREN_COMPARED = 8
_LINKS_TO_ONE = 3  # such as its picture, its title and "more"
_TITLE, _A_ROW = 80, 5  # characters: the most that a row's text counts for, and what any row does
_DATED = 3  # times as much


def find_groups(outline: Outline, places: Places, loosely: bool = False) -> list[Group]:
    """Most promising first. `loosely` also joins lists whose containers share their tags but not their names."""
    families = list(_siblings(outline))
    found = [members for _, members in families]
    found += _cousins(families, places, loosely)
    found += _nested(outline)
    groups = dict.fromkeys(tuple(sorted(members, key=outline.order.__getitem__)) for members in found if members[1:])
    return sorted(groups, key=lambda group: -_priority(group, outline, places))


def _priority(group: Group, outline: Outline, places: Places) -> float:
    """A cheap stand-in for the score, which decides what gets a closer look."""
    text = 0
    for row in group:
        tail = (row.tail or "").strip()
        is_dated = row in outline.dated or outline.is_dated(tail)
        text += _A_ROW + min(outline.size[row] + len(tail), _TITLE) * (_DATED if is_dated else 1)
    return text * places.of(group[0].getparent()).weight


def _siblings(outline: Outline) -> Iterator[tuple[Hashable, list[Element]]]:
    """The children of each element that hold a link: those of one tag, of one class, of one build, of one address."""
    for parent in outline.elements:
        if not outline.links[parent]:
            continue
        alike: dict[Hashable, list[Element]] = defaultdict(list)
        for child in parent:
            if outline.links[child]:
                alike[child.tag].append(child)
                alike[child.tag, _build(child)].append(child)
                if link := _only_link(child, outline):
                    alike[child.tag, "address", shape_of(link)].append(child)
                for name in classes(child):
                    if name_cost(name) != STYLING:
                        alike[child.tag, name].append(child)
        yield from alike.items()


def _only_link(element: Element, outline: Outline) -> str:
    """The one address that it leads to, if there is no other."""
    links = {link.get("href") for link in element.iter("a")} - {None} if outline.links[element] <= _LINKS_TO_ONE else ()
    return next(iter(links)) if len(links) == 1 else ""


def rows_around(links: Mapping[Element, str], others: Mapping[Element, str]) -> list[Element]:
    """For each link, the largest element around it that leads to no other address of these links or the others."""
    addresses: dict[Element, set[str]] = defaultdict(set)
    for link, url in (*links.items(), *others.items()):
        for above in link.iterancestors():
            addresses[above].add(url)
    rows = ([link, *takewhile(lambda above: len(addresses[above]) == 1, link.iterancestors())][-1] for link in links)
    return list(dict.fromkeys(rows))


def _build(element: Element) -> tuple[tuple[str, str], ...]:
    return tuple((child.tag, child.get("class", "")) for child in element[:_CHILDREN_COMPARED])


def _cousins(families: list[tuple[Hashable, list[Element]]], places: Places, loosely: bool) -> list[list[Element]]:
    """A list that is broken up: into columns, into months, or after every fifth row."""
    kinds: dict[Element, Hashable] = {}
    joined: dict[Hashable, list[list[Element]]] = defaultdict(list)
    repeated = {likeness for likeness, members in families if len(members) > 1}
    for likeness, members in families:
        if likeness not in repeated:
            continue
        above = members[0].getparent()
        by_kind = by_tag = by_row = hash((likeness, places.of(above)))
        is_marked = loosely and isinstance(likeness, tuple) and len(likeness) == 2  # by a class or a build
        if is_marked:
            joined[above, by_row].append(members)
        for level in range(_COUSIN_LEVELS):
            if above not in kinds:
                kinds[above] = kind(above)
            by_kind, by_tag = hash((by_kind, kinds[above])), hash((by_tag, above.tag))
            if (above := above.getparent()) is None:
                break
            joined[above, by_kind].append(members)
            if loosely:
                joined[above, by_tag].append(members)
            if is_marked and level < 2:
                joined[above, by_row].append(members)
    return [
        [row for part in parts for row in part]
        for parts in joined.values()
        if len(parts) > 1 and any(len(part) > 1 for part in parts)
    ]


def _nested(outline: Outline) -> list[list[Element]]:
    """Rows whose end tag is missing, so that each stands inside the one before."""
    leads: dict[Element, int] = {}  # the way from an element down to its first link
    for element in reversed(outline.elements):
        if outline.links[element]:
            first = next((child for child in element if outline.links[child]), None)
            leads[element] = hash((element.tag, leads.get(first)))
    chains: dict[Element, list[Element]] = {}
    for element in reversed(leads):
        for above, _ in zip(element.iterancestors(), range(_NESTING_LEVELS), strict=False):
            if leads.get(above) == leads[element]:
                chains[element] = chains.setdefault(above, [above])
                chains[element].append(element)
                break
    whole = (chain for top, chain in chains.items() if chain[0] is top and len(chain) >= _LEAST_NESTED)
    return [chain for chain in whole if len({row.getparent() for row in chain}) * 2 > len(chain)]
