"""Columns that stand outside the row's element: in the next table row, in a `dt`, in a heading over several rows."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice, pairwise, takewhile
from typing import Any, cast

from lxml import etree

from rulecrawler.core.text.clean import clean
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.page.outline import Outline
from rulecrawler.infer.page.selector_parts import HEADINGS, PATH, Steps, classes, name_cost, xpath_step
from rulecrawler.infer.tables.table import Column

FIRST_LINE = r"^\s*([^\r\n]+)"

_SIBLINGS = 4  # on each side of a row, or before an element around it
_ELEMENTS_PER_SIBLING = 12
_LINES = 2  # of bare text on each side of a row
_LEVELS_UP = 6
_LINKS_IN_A_HEADING = 2  # with more, it is another list
_LONGEST_DATE_HEADING = 160  # characters
_MOST_SIBLINGS_SEARCHED = 500
_MOST_SIBLINGS_SORTED = 2000
_LEAST_DITTO = 0.2  # the share of rows without a date from which a blank cell means "as above"
_MIDDLE = 0.5  # a neighbour has no position in the row
_HAS_A_DIGIT = '[translate(., "0123456789", "") != .]'

# Costs, on the scale of `steps`.
_NEXT, _A_LEVEL_UP, _BARE_TAG, _SEARCHED, _BY_CONDITION, _AT_ANY_LEVEL = 1.0, 2.0, 3.0, 3.5, 4.0, 6.0


def neighbouring_columns(rows: list[Element], group: tuple[Element, ...], outline: Outline) -> list[Column]:
    members = set(group)
    holders = members | {above for row in group for above in islice(row.iterancestors(), _LEVELS_UP)}
    beside: Steps = {}
    spanning = dict(_cells_above(rows, outline))
    above: Steps = dict(spanning)
    for row in dict.fromkeys([*rows[:2], rows[len(rows) // 2]]):
        beside |= _texts_beside(row, members) | _elements_beside(row, members, outline)
        above.update(_dates_above(row, holders, outline))
    columns: dict[tuple[object, ...], Column] = {}
    for path, cost in sorted((above | beside).items(), key=lambda pair: pair[1]):
        find = etree.XPath(path)
        found = tuple(next(iter(find(row)), None) for row in rows)
        is_shared = len(set(found) - {None}) < 2  # so it is part of the page around the list, and at most its date
        is_of_other_rows = sum(map(partial(_is_in_another, members), rows, found)) * 2 > len(rows)
        if is_of_other_rows and path not in spanning:
            continue
        if found not in columns and members.isdisjoint(found) and (path in above or not is_shared):
            columns[found] = _column(path, cost, found, outline).but(is_shared=is_shared)
    first_lines = _first_lines(columns) if next(rows[0].iterancestors("pre"), None) is not None else ()
    return [column for column in (*columns.values(), *first_lines) if any(column.values)]


def _is_in_another(members: set[Element], row: Element, found: Any) -> bool:
    around = islice(found.iterancestors(), _LEVELS_UP) if etree.iselement(found) else ()
    return any(one in members and one is not row and one not in row.iterancestors() for one in around)


def _column(path: str, cost: float, found: tuple[Element | str | None, ...], outline: Outline) -> Column:
    elements = [None if isinstance(one, str) else one for one in found]
    values = [outline.text(one) if etree.iselement(one) else clean(one or "") for one in found]
    label = next((e.get("class") or e.get("headers") or "" for e in elements if e is not None), "")
    borrowed = _borrowed(found) if path.startswith("following") else frozenset()
    return Column(f"xpath:{path}", PATH + cost, values, "neighbour", elements, label, _MIDDLE, borrowed=borrowed)


def _borrowed(found: tuple[Any, ...]) -> frozenset[int]:
    """The places of the rows that lead to the same node as the next row does."""
    # lxml's texts know their element.
    nodes = [cast("Any", one).getparent() if isinstance(one, str) else one for one in found]
    return frozenset(place for place, (own, following) in enumerate(pairwise(nodes)) if own is following)


def _first_lines(columns: dict[tuple[object, ...], Column]) -> Iterator[Column]:
    """In preformatted text a line break is what `<br>` is elsewhere."""
    for found, column in columns.items():
        lines = [clean(text.lstrip().partition("\n")[0]) if isinstance(text, str) else "" for text in found]
        if lines != column.values:
            yield column.but(values=lines, regex=FIRST_LINE, cost=column.cost - _NEXT)


def _texts_beside(row: Element, members: set[Element]) -> Steps:
    """Bare text between this row and the next or the one before."""
    after = [row, *_up_to_a_row(row, members, preceding=False)]
    before = [row, *_up_to_a_row(row, members, preceding=True)]
    sides = {
        "following": [element.tail for element in after],
        "preceding": [_text_before(element) for element in before],
    }
    paths: Steps = {}
    for direction, texts in sides.items():
        lines = sum(bool(text and text.strip()) for text in texts)
        for number in range(1, min(lines, _LINES) + 1):
            paths[f"{direction}-sibling::text()[normalize-space()][{number}]"] = _NEXT + number
        if (texts[0] or "").strip():
            paths[f"{direction}-sibling::text()[1]"] = _NEXT
    return paths


def _text_before(element: Element) -> str | None:
    previous = element.getprevious()
    return element.getparent().text if previous is None else previous.tail


def _up_to_a_row(element: Element, members: set[Element], preceding: bool) -> Iterator[Element]:
    near = islice(element.itersiblings(preceding=preceding), 3 * _SIBLINGS)
    return takewhile(lambda sibling: sibling not in members, near)


def _siblings(element: Element, members: set[Element], preceding: bool) -> list[Element]:
    """The nearest ones, without line breaks."""
    return [sibling for sibling in _up_to_a_row(element, members, preceding) if sibling.tag != "br"][:_SIBLINGS]


def _elements_beside(row: Element, members: set[Element], outline: Outline) -> Steps:
    paths: Steps = {}
    for preceding, axis in ((False, "following-sibling::"), (True, "preceding-sibling::")):
        seen: Counter[str] = Counter()
        for sibling in _siblings(row, members, preceding):
            tag = sibling.tag
            seen[tag] += 1
            starts = {f"{axis}{tag}[{seen[tag]}]": _NEXT + seen[tag]}
            starts |= {f"{axis}{step}[1]": cost for step, cost in _named(sibling).items()}
            if preceding and tag == row.tag and not outline.links[sibling]:
                starts[f"{axis}{tag}[not(.//a)][1]"] = _BY_CONDITION  # a row that heads the next few
                if (bold := next(sibling.iter("b", "strong", *HEADINGS), None)) is not None:
                    starts[f"{axis}{tag}[.//{bold.tag}][1]"] = _BY_CONDITION  # however many rows are between
            for inside, cost, _ in _inside(sibling, outline):
                paths |= {start + inside: cost + more for start, more in starts.items()}
                if not preceding and "@class" in inside and outline.links[row.getparent()] < _MOST_SIBLINGS_SEARCHED:
                    paths[f"{axis}{tag}{inside}"] = cost + _SEARCHED
    return paths


def _dates_above(row: Element, holders: set[Element], outline: Outline) -> Iterator[tuple[str, float]]:
    """A date that heads the list, or the part of it that the row is in. `holders` are the rows and what holds one."""
    for level, element in enumerate([row, *islice(row.iterancestors(), _LEVELS_UP)]):
        if element.tag == "body" or element.getparent() is None:
            return
        up, climb = "../" * level, _A_LEVEL_UP * bool(level)
        if level and outline.is_dated(_text_before(element)):
            yield f"{up}preceding-sibling::text()[normalize-space()][1]", _BY_CONDITION
        if not level and outline.is_dated(element.getparent().text):
            yield "../text()[1]", _BY_CONDITION
        seen: Counter[str] = Counter()
        for heading in _siblings(element, holders, preceding=True):
            seen[heading.tag] += 1
            if heading not in outline.dated or outline.links[heading] > _LINKS_IN_A_HEADING:
                continue
            starts = {f"{up}{step}": cost + climb for step, cost in _ways_back(heading, seen, outline).items()}
            # That path sorts all the earlier headings, for each row.
            if (heading.tag in HEADINGS or _named(heading)) and len(element.getparent()) < _MOST_SIBLINGS_SORTED:
                step = next(iter(_named(heading)), heading.tag)
                starts[f"(ancestor-or-self::*/preceding-sibling::{step})[last()]"] = _AT_ANY_LEVEL
            for inside, cost in _dates_inside(heading, outline):
                yield from ((start + inside, cost + more) for start, more in starts.items())


def _ways_back(heading: Element, seen: Counter[str], outline: Outline) -> Steps:
    """To the nearest heading of this kind, past rows and past headings that are no dates."""
    tag = heading.tag
    ways = {f"{step}[1]": cost for step, cost in _named(heading).items()}
    ways[f"{tag}[{seen[tag]}]"] = (_NEXT if tag in HEADINGS else _BARE_TAG) + seen[tag] - 1
    without_link = "" if outline.links[heading] else "[not(.//a[@href])]"
    ways[f"{tag}{without_link}{_HAS_A_DIGIT}[1]"] = _BY_CONDITION + 1
    if len(heading):
        ways[f"{tag}[{heading[0].tag}]{without_link}[1]"] = _BY_CONDITION
    return {f"preceding-sibling::{way}": cost for way, cost in ways.items()}


def _dates_inside(heading: Element, outline: Outline) -> Iterator[tuple[str, float]]:
    """Without the elements that only wrap the same text again."""
    for path, cost, element in _inside(heading, outline):
        is_all_of_parent = element is not heading and outline.size[element] == outline.size[element.getparent()]
        if element in outline.dated and outline.size[element] <= _LONGEST_DATE_HEADING and not is_all_of_parent:
            yield path, cost


def _cells_above(rows: list[Element], outline: Outline) -> Iterator[tuple[str, float]]:
    """A date's cell that spans the next rows, or is blank in them."""
    model = max(rows, key=len)
    for index, cell in enumerate(model if model.tag == "tr" else ()):
        lacking = sum(len(row) < len(model) or not outline.size[row[index]] for row in rows)
        spans = any(row[index].get("rowspan", "1") != "1" for row in rows if len(row) == len(model))
        if cell in outline.dated and lacking and (spans or lacking >= _LEAST_DITTO * len(rows)):
            has_date = f"[*[{len(model)}]][*[{index + 1}]{_HAS_A_DIGIT}]"
            yield f"(preceding-sibling::tr | .){has_date}[last()]/*[{index + 1}]", _NEXT


def _named(element: Element) -> Steps:
    best = sorted(classes(element), key=name_cost)[:1]
    return {xpath_step(f"{element.tag}.{name}"): name_cost(name) for name in best}


def _inside(top: Element, outline: Outline) -> Iterator[tuple[str, float, Element]]:
    """The ways from an element to itself and to what it holds."""
    pending = [(top, "")]
    for element, path in islice(pending, _ELEMENTS_PER_SIBLING):
        if not outline.size[element]:
            continue
        yield path, path.count("/"), element
        if path:
            yield from ((f"//{step}", cost / 2, element) for step, cost in _named(element).items())
        seen: Counter[str] = Counter()
        for child in element[:_ELEMENTS_PER_SIBLING]:
            seen[child.tag] += 1
            pending.append((child, f"{path}/{child.tag}[{seen[child.tag]}]"))
