"""The columns of HTML rows: each selector that fits an element or a bare text of one row, tried on all rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from rulecrawler.core.text.clean import clean
from rulecrawler.core.text.titles import completes
from rulecrawler.core.urls.patterns import DOCUMENT_TYPES
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.page.outline import LINK_ATTRIBUTES, UNSEEN, Outline
from rulecrawler.infer.page.selector_parts import BARE, NAMED, PATH, POSITION, Steps, as_xpath, attribute_of, steps
from rulecrawler.infer.tables.table import Column, Selected, least_filled, position_in

_LINES = 5  # of one element, besides its last
_ELEMENTS_PER_ROW = 120
_LONGEST_LABEL = 30  # characters
_XML_SPACE = " \t\r\n"
_XML_SPACES = re.compile(f"[{_XML_SPACE}]+")

# Costs, on the scale of `steps`.
_A_LINE = 1
_AFTER_A_LINK = 3
_AFTER_A_LABEL = BARE + 0.5  # dearer than a class, and cheaper than a line's number, which a missing line would shift
_CHILDREN_PER_ELEMENT = 40
_LONGEST_HEADING = 40  # characters of a table's heading that are kept as a label
_FIRST_LINK = ""  # stands for no selector at all
_TEXT_ATTRIBUTES = ("title", "datetime", "content", "aria-label", "alt", "data-date", "data-time", "data-title")
_NAMING_ATTRIBUTES = ("class", "id", "itemprop", "headers", "data-label", "rel")
_FILE_TYPE = re.compile(rf"(?i)\.(?:{DOCUMENT_TYPES})$")
_SCRIPT_NAME = re.compile(r"/?([A-Za-z_-]{4,})\.(?:php|aspx?|jsp|cfm|do)\?")
ADDRESS_IN_SCRIPT = r"""^[^'"]*['"]((?:https?:|\.{0,2}/)[^'"]+|[^'"\s]+\.[a-z]{2,5}(?:\?[^'"]*)?)['"]"""

# Costs, on the scale of `steps`.
_NO_SELECTOR = BARE - 0.3
_ANY_LINK = BARE + 0.05
_THE_ROW = BARE + 0.2
_BY_ADDRESS = BARE + 0.3
_CELL = BARE - 0.1  # a table's columns keep their places
_FROM_THE_END = POSITION + 0.1
_A_STEP_DOWN = 0.1


def loose_columns(column: Column, rows: list[Element], outline: Outline) -> Iterator[Column]:
    """The lines that stand bare in the column's elements, and the text after each if it is a link."""
    path = as_xpath(column.selector or "")
    present = [element for element in column.elements if element is not None]
    is_link_in_row = present[0].tag == "a" and present[0] not in rows  # what follows a row is its neighbour
    if is_link_in_row and all(link.tail for link in present):  # else the selector would take a later text
        tails = ["" if link is None else clean(link.tail) for link in column.elements]
        if any(tails):
            selector = f"xpath:{path}/following-sibling::text()[1]".replace("xpath:./f", "xpath:f")
            yield column.but(selector=selector, cost=column.cost + _AFTER_A_LINK, values=tails, origin="own text")
    if not any(outline.size[child] or child.tag == "br" for element in present for child in element):
        return
    pieces = [[] if element is None else _own_texts(element) for element in column.elements]
    most = max(map(len, pieces))
    choices = {0: "", -1: "[last()]"} | {index: f"[{index + 1}]" for index in range(1, _LINES)}
    selector = f"xpath:{path}/text()[normalize-space()]".replace("xpath:./text", "xpath:text")
    for index, which in choices.items():
        if most > abs(index) + (index > 0):
            values = [lines[index] if len(lines) > max(index, 0) else "" for lines in pieces]
            cost = column.cost + _A_LINE + max(index, 0)
            position = min(1, column.position + (index % most) / 100)
            yield column.but(selector=selector + which, cost=cost, values=values, origin="own text", position=position)


def _own_texts(element: Element) -> list[str]:
    texts = (element.text, *(child.tail for child in element))
    return [clean(text) for text in texts if text and text.strip(_XML_SPACE)]


def labelled_columns(rows: list[Element], outline: Outline) -> Iterator[Column]:
    """What follows a label that each row repeats, as in `<b>Title:</b> ...` or `<dt>Date</dt><dd>...</dd>`."""
    labels: dict[tuple[str, str, bool], dict[int, Element]] = defaultdict(dict)
    for place, row in enumerate(rows):
        for element in islice(row.iterdescendants(), _ELEMENTS_PER_ROW):
            if _may_be_a_label(element, outline):
                is_before_text = bool(clean(element.tail or ""))
                labels[element.tag, _as_xpath_sees(element), is_before_text].setdefault(place, element)
    for (tag, text, is_before_text), found in labels.items():
        if len(found) < least_filled(len(rows)) or '"' in text:
            continue
        marks = [found.get(place) for place in range(len(rows))]
        place, model = next(iter(found.items()))
        following = f'xpath:.//{tag}[normalize-space()="{text}"]/following-sibling::'
        position, caption = position_in(rows[place], model, outline), clean(text)
        column = Column(None, _AFTER_A_LABEL, [], label=caption, position=position, caption=caption)
        if is_before_text:
            values = ["" if mark is None else clean(mark.tail) for mark in marks]
            yield column.but(selector=f"{following}text()[1]", values=values, origin="own text")
        else:
            elements = [None if mark is None else mark.getnext() for mark in marks]
            values = ["" if element is None else outline.text(element) for element in elements]
            if any(values):
                yield column.but(selector=f"{following}*[1]", values=values, elements=elements)


def _may_be_a_label(element: Element, outline: Outline) -> bool:
    if not 0 < outline.size[element] <= _LONGEST_LABEL or outline.links[element]:
        return False
    is_followed = element.getnext() is not None or bool((element.tail or "").strip())
    is_marked = element.tag in ("b", "strong", "dt", "th", "label") or outline.text(element).endswith((":", "："))
    return is_followed and is_marked


def _as_xpath_sees(element: Element) -> str:
    return _XML_SPACES.sub(" ", "".join(element.itertext())).strip(" ")


class _Visit(NamedTuple):
    element: Element
    scopes: Steps  # that fit an element around it
    positions: Steps  # that fit it by its place among its siblings
    path: str  # from the row


def columns_of(rows: list[Element], outline: Outline) -> tuple[list[Column], list[Column]]:
    """The columns of text, and those of links."""
    texts: list[Column] = []
    links: list[Column] = []
    for selector, cost, elements in _selections(rows, outline):
        present = [(row, element) for row, element in zip(rows, elements, strict=True) if element is not None]
        row, model = present[:2][-1]  # the first row is often an odd one
        label, position = _label(model, row, outline), position_in(row, model, outline)
        column = Column(selector or None, cost, [], "element", list(elements), label, position)
        texts += _texts(column, rows, outline)
        links += _links(column)
    return texts + list(labelled_columns(rows, outline)), links


def _selections(rows: list[Element], outline: Outline) -> list[tuple[str, float, Selected]]:
    """For each way to take one element from a fair share of the rows, the cheapest selector that does so."""
    costs: Steps = {}
    firsts: dict[str, dict[int, Element]] = defaultdict(dict)  # the first match wins, as in a rule
    lasts: dict[str, dict[int, Element]] = defaultdict(dict)  # where a name is used twice in a row
    is_ragged = len(set(map(len, rows))) > 1
    for place, row in enumerate(rows):
        for selector, cost, element in _selectors(row, outline, is_ragged):
            is_first = firsts[selector].setdefault(place, element) is element
            if not is_first and cost <= NAMED + _A_STEP_DOWN and " " not in selector:
                lasts[selector][place] = element
            costs[selector] = max(cost, costs.get(selector, 0))
    for selector, found in lasts.items():
        last = f"xpath:({as_xpath(selector)})[last()]"
        firsts[last], costs[last] = firsts[selector] | found, PATH
    cheapest: dict[tuple[bool, Selected], str] = {}
    for selector, found in firsts.items():
        if len(found) >= least_filled(len(rows)):
            key = selector == _FIRST_LINK, tuple(map(found.get, range(len(rows))))
            if key not in cheapest or costs[selector] < costs[cheapest[key]]:
                cheapest[key] = selector
    return [(selector, costs[selector], elements) for (_, elements), selector in cheapest.items()]


def _selectors(row: Element, outline: Outline, is_ragged: bool) -> Iterator[tuple[str, float, Element]]:
    """In the page's order, each element of the row with each selector that matches it."""
    yield "xpath:.", _THE_ROW, row
    pending = [_Visit(row, {}, {}, "")]
    for _ in range(_ELEMENTS_PER_ROW):
        if not pending:
            return
        element, scopes, positions, path = pending.pop()
        own = steps(element) | positions
        if element is row:  # a selector that also fits the row itself does match there, but misleads its reader
            own = dict.fromkeys(own, 2 * PATH)
        if element.tag == "a" and (href := element.get("href")) is not None:
            own |= _by_address(href)
            if outline.size[element]:
                yield _FIRST_LINK, _NO_SELECTOR, element
        for step, cost in own.items():
            yield step, cost, element
        for scope, cost in scopes.items():
            yield f"{scope} {element.tag}", cost + _A_STEP_DOWN, element
        if path:
            yield f"xpath:{path}", PATH + path.count("/") * _A_STEP_DOWN, element
        scopes = scopes | {step: cost for step, cost in own.items() if not step.startswith("xpath:")}
        if element.tag not in UNSEEN:
            pending += reversed(list(_children(element, row, scopes, path, is_ragged)))


def _children(parent: Element, row: Element, scopes: Steps, path: str, is_ragged: bool) -> Iterator[_Visit]:
    """In a ragged table, where a cell spans several rows, the other cells keep their places from the end."""
    seen: Counter[str] = Counter()
    for place, child in enumerate(parent[:_CHILDREN_PER_ELEMENT], 1):
        tag = child.tag
        seen[tag] += 1
        positions = {}
        if tag == row.tag:  # in CSS, the row itself might match
            positions[f"xpath:.//{tag}[{seen[tag]}]"] = PATH + 5 * _A_STEP_DOWN
        else:
            positions[f"{tag}:nth-child({place})"] = _CELL if tag == "td" else POSITION
            if child.getnext() is None:
                positions[f"{tag}:last-child"] = _FROM_THE_END
            elif is_ragged and tag == "td":
                positions[f"td:nth-last-child({len(parent) - place + 1})"] = _FROM_THE_END
        yield _Visit(child, scopes, positions, f"{path}/{tag}[{seen[tag]}]".lstrip("/"))


def _by_address(href: str) -> Steps:
    found = {"a[href]": _ANY_LINK}
    if file_type := _FILE_TYPE.search(href):
        found[f'a[href$="{file_type[0]}"]'] = _BY_ADDRESS
    if script := _SCRIPT_NAME.search(href):
        found[f'a[href*="{script[1]}"]'] = _BY_ADDRESS
    return found


def _label(element: Element, row: Element, outline: Outline) -> str:
    """The names of the element and of those around it in the row, innermost first."""
    names = []
    while element is not row:
        names += [element.get(name, "") for name in _NAMING_ATTRIBUTES]
        if element.tag == "time":
            names.append("time")
        if element.getparent() is row:
            names.append(heading_over(element, outline)[:_LONGEST_HEADING])
        element = element.getparent()
    return " ".join(filter(None, names))


def heading_over(cell: Element, outline: Outline) -> str:
    """What the cell's table calls its column, if anything."""
    row = cell.getparent()
    table = next(row.iterancestors("table"), None) if cell.tag in ("td", "th") else None
    for _, first in zip(range(3), () if table is None else table.iter("tr"), strict=False):
        is_heading = first.find("td") is None or first.getparent().tag == "thead" or not outline.links[first]
        if len(first) == len(row) and first is not row and is_heading:
            return outline.text(first[row.index(cell)])
    return ""


def _texts(column: Column, rows: list[Element], outline: Outline) -> Iterator[Column]:
    values = ["" if element is None else outline.text(element) for element in column.elements]
    if column.selector is None:
        uncut = _attributes(column, "title")
        values = [full if completes(text, full) else text for text, full in zip(values, uncut, strict=True)]
    if any(values):
        yield column.but(values=values)
    if column.selector is None:
        return
    present = [element for element in column.elements if element is not None]
    for name in _TEXT_ATTRIBUTES:
        if sum(name in element.attrib for element in present) * 2 > len(present):
            selector = attribute_of(column.selector, name)
            yield column.but(selector=selector, values=_attributes(column, name), origin="attribute")
    yield from loose_columns(column, rows, outline)


def _attributes(column: Column, name: str) -> list[str]:
    return ["" if element is None else clean(element.get(name, "")) for element in column.elements]


def _links(column: Column) -> Iterator[Column]:
    for name in LINK_ATTRIBUTES:
        values = ["" if element is None else element.get(name, "") for element in column.elements]
        if not any(values) or (name != "href" and not column.selector):
            continue
        selector = column.selector if name == "href" else attribute_of(column.selector or "", name)
        found = column.but(selector=selector, values=values, cost=column.cost + (name != "href"))
        yield found
        calls = sum(value.lower().startswith("javascript:") for value in values)
        if selector and (name == "onclick" or calls * 2 > len(values)):
            addresses = [match[1] if (match := re.search(ADDRESS_IN_SCRIPT, value)) else "" for value in values]
            yield found.but(values=addresses, regex=ADDRESS_IN_SCRIPT)
