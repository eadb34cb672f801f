"""Columns that stand outside the row's element: in the next table row, in a `dt`, in a heading over several rows."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, takewhile

from lxml import etree

from rulecrawler.core.text import clean
from rulecrawler.extract.trees import Element
from rulecrawler.infer.outline import Outline
from rulecrawler.infer.steps import HEADINGS, PATH, Steps, classes, name_cost, xpath_step
from rulecrawler.infer.table import Column

_SIBLINGS, _ELEMENTS_PER_SIBLING, _LEVELS_UP = 4, 12, 4


def neighbouring_columns(rows: list[Element], group: tuple[Element, ...], outline: Outline) -> list[Column]:
    members = set(group)
    paths: Steps = {}
    for row in dict.fromkeys([rows[0], rows[1], rows[len(rows) // 2]]):
        paths |= _beside(row, members, outline)
        paths |= _above(row, outline)
    columns: dict[tuple[object, ...], Column] = {}
    for path, cost in sorted(paths.items(), key=lambda pair: pair[1]):
        find = etree.XPath(path, smart_strings=False)
        found = tuple(next(iter(find(row)), None) for row in rows)
        values = ["" if one is None else clean(one) if isinstance(one, str) else outline.text(one) for one in found]
        # One element for all rows is part of the page around the list.
        if found not in columns and len(set(found) - {None}) > 1 and any(values) and members.isdisjoint(found):
            elements = [None if isinstance(one, str) else one for one in found]
            label = next((e.get("class") or e.get("headers") or "" for e in elements if e is not None), "")
            columns[found] = Column(f"xpath:{path}", PATH + cost, values, "neighbour", elements, label, 0.5)
    return list(columns.values())


def _beside(row: Element, members: set[Element], outline: Outline) -> Steps:
    paths: Steps = {}
    previous = row.getprevious()
    texts = {"following": row.tail, "preceding": row.getparent().text if previous is None else previous.tail}
    for direction, text in texts.items():
        axis = f"{direction}-sibling::"
        if text and text.strip():
            paths[f"{axis}text()[1]"] = 1
        others = takewhile(lambda e: e not in members, row.itersiblings(preceding=direction == "preceding"))
        seen: dict[str, int] = defaultdict(int)
        for sibling in islice(others, _SIBLINGS):
            seen[sibling.tag] += 1
            starts = {f"{axis}{sibling.tag}[{seen[sibling.tag]}]": 1.0 + seen[sibling.tag]}
            starts |= {f"{axis}{step}[1]": cost for step, cost in _named(sibling).items()}
            if direction == "preceding" and sibling.tag == row.tag and not outline.links[sibling]:
                starts[f"{axis}{sibling.tag}[not(.//a)][1]"] = 4  # a row that heads the next few
            for inside, cost in _inside(sibling, outline):
                paths |= {start + inside: cost + more for start, more in starts.items()}
                if direction == "following" and "@class" in inside and outline.links[row.getparent()] < 500:
                    paths[f"{axis}{sibling.tag}{inside}"] = cost + 3.5  # this searches all the later siblings
    return paths


def _above(row: Element, outline: Outline) -> Steps:
    """A date that heads the part of the list that the row is in."""
    paths: Steps = {}
    for level, above in enumerate(islice(row.iterancestors(), _LEVELS_UP), 1):
        if level < 3 and above in outline.dated and 0 < len((above.text or "").strip()) < 60:
            paths[f"{'../' * level}text()[1]"] = 4
        for heading in islice(above.itersiblings(preceding=True), 2):
            if heading in outline.dated and outline.size[heading] < 60:
                starts = _named(heading) | {heading.tag: 1 if heading.tag in HEADINGS else 3}
                paths |= {f"{'../' * level}preceding-sibling::{step}[1]": cost + 2 for step, cost in starts.items()}
    return paths


def _named(element: Element) -> Steps:
    best = sorted(classes(element), key=name_cost)[:1]
    return {xpath_step(f"{element.tag}.{name}"): name_cost(name) for name in best}


def _inside(top: Element, outline: Outline) -> Iterator[tuple[str, float]]:
    """The ways from an element to itself and to what it holds."""
    pending = [(top, "")]
    for element, path in islice(pending, _ELEMENTS_PER_SIBLING):
        if outline.size[element]:
            yield path, path.count("/")
            if path:
                yield from ((f"//{step}", cost / 2) for step, cost in _named(element).items())
            seen: dict[str, int] = defaultdict(int)
            for child in element[:_ELEMENTS_PER_SIBLING]:
                seen[child.tag] += 1
                pending.append((child, f"{path}/{child.tag}[{seen[child.tag]}]"))
