"""The columns of HTML rows: every selector that fits an element of one row, tried on all of them."""

import re
from collections import defaultdict
from collections.abc import Iterator

from rulecrawler.core.text import clean, completes
from rulecrawler.extract.trees import Element
from rulecrawler.infer.outline import LINK_ATTRIBUTES, UNSEEN, Outline
from rulecrawler.infer.steps import BARE, PATH, POSITION, Steps, as_xpath, steps
from rulecrawler.infer.table import Column

_Selected = tuple[Element | None, ...]  # by one selector, in each row

_ELEMENTS_PER_ROW = 120
_FIRST_LINK = ""  # stands for no selector at all
_TEXT_ATTRIBUTES = ("title", "datetime", "content", "aria-label", "alt", "data-date", "data-time", "data-title")
_FILE_TYPE = re.compile(r"(?i)\.(?:pdf|docx?|xlsx?)$")
_SCRIPT_NAME = re.compile(r"/?([A-Za-z_-]{4,})\.(?:php|aspx?|jsp|cfm|do)\?")
ADDRESS_IN_SCRIPT = r"""^[^'"]*['"]((?:https?:|\.{0,2}/)[^'"]+|[^'"\s]+\.[a-z]{2,5}(?:\?[^'"]*)?)['"]"""


def columns_of(rows: list[Element], outline: Outline) -> tuple[list[Column], list[Column]]:
    """The columns of text, and those of links."""
    texts: list[Column] = []
    links: list[Column] = []
    for selector, cost, elements in _selections(rows, outline):
        place, one = [(place, e) for place, e in enumerate(elements) if e is not None][-1 if len(rows) < 4 else 1]
        row = rows[place]
        before = outline.order[one] - outline.order[row]
        column = Column(
            selector or None, cost, [], "element", list(elements), _label(one, row, outline), before / (before + 10)
        )
        texts += _texts(column, outline)
        links += _links(column)
    return texts, links


def _selections(rows: list[Element], outline: Outline) -> list[tuple[str, float, _Selected]]:
    """For each way to take one element from a fair share of the rows, the cheapest selector that does so."""
    costs: Steps = {}
    matches: dict[str, dict[int, Element]] = defaultdict(dict)
    for place, row in enumerate(rows):
        for selector, cost, element in _selectors(row, outline):
            matches[selector].setdefault(place, element)  # the first match wins, as in a rule
            costs[selector] = max(cost, costs.get(selector, 0))
    cheapest: dict[tuple[bool, _Selected], tuple[float, str]] = {}
    for selector, found in matches.items():
        if len(found) >= max(2, len(rows) * 0.3):
            key = selector == _FIRST_LINK, tuple(map(found.get, range(len(rows))))
            if key not in cheapest or costs[selector] < cheapest[key][0]:
                cheapest[key] = costs[selector], selector
    return [(selector, cost, elements) for (_, elements), (cost, selector) in cheapest.items()]


def _selectors(row: Element, outline: Outline) -> Iterator[tuple[str, float, Element]]:
    """In the page's order, each element of the row with each selector that matches it."""
    yield "xpath:.", BARE + 0.2, row
    pending: list[tuple[Element, Steps, Steps, str]] = [(row, {}, {}, "")]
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
                yield _FIRST_LINK, BARE - 0.3, element
        for step, cost in own.items():
            yield step, cost, element
        for scope, cost in scopes.items():
            yield f"{scope} {element.tag}", cost + 0.1, element
        if path:
            yield f"xpath:{path}", PATH + path.count("/") / 10, element
        scopes = scopes | {step: cost for step, cost in own.items() if not step.startswith("xpath:")}
        if element.tag not in UNSEEN:
            pending += reversed(list(_children(element, row, scopes, path)))


def _children(parent: Element, row: Element, scopes: Steps, path: str) -> Iterator[tuple[Element, Steps, Steps, str]]:
    seen: dict[str, int] = defaultdict(int)
    for place, child in enumerate(parent[:40], 1):
        seen[child.tag] += 1
        positions = {}
        if child.tag == row.tag:  # in CSS, the row itself might match
            positions[f"xpath:.//{child.tag}[{seen[child.tag]}]"] = PATH + 0.5
        else:
            positions[f"{child.tag}:nth-child({place})"] = BARE - 0.1 if child.tag == "td" else POSITION
            if child.getnext() is None:
                positions[f"{child.tag}:last-child"] = POSITION + 0.1
        yield child, scopes, positions, f"{path}{'/' if path else ''}{child.tag}[{seen[child.tag]}]"


def _by_address(href: str) -> Steps:
    found = {"a[href]": BARE + 0.05}
    if file_type := _FILE_TYPE.search(href):
        found[f'a[href$="{file_type[0]}"]'] = BARE + 0.3
    if script := _SCRIPT_NAME.search(href):
        found[f'a[href*="{script[1]}"]'] = BARE + 0.3
    return found


def _label(element: Element, row: Element, outline: Outline) -> str:
    names = []
    while element is not row:
        names += [element.get(name, "") for name in ("class", "id", "itemprop", "headers", "data-label", "rel")]
        if element.tag == "time":
            names.append("time")
        parent = element.getparent()
        if parent is row and element.tag in ("td", "th") and row.getparent() is not None:
            first = next(next(row.iterancestors("table"), row).iter("tr"))
            if len(first) == len(row) and (first.find("th") is not None or not outline.links[first]):
                names.append(outline.text(first[row.index(element)])[:40])
        element = parent
    return " ".join(filter(None, names))


def _texts(column: Column, outline: Outline) -> Iterator[Column]:
    elements = column.elements
    present = [element for element in elements if element is not None]
    if any(values := ["" if element is None else outline.text(element) for element in elements]):
        if column.selector is None:
            uncut = ("" if element is None else clean(element.get("title", "")) for element in elements)
            values = [full if completes(text, full) else text for text, full in zip(values, uncut, strict=True)]
        yield column.but(values=values)
    if column.selector is None:
        return
    if present[0].tag == "a" and any(tails := ["" if e is None else clean(e.tail or "") for e in elements]):
        selector = f"xpath:{as_xpath(column.selector)}/following-sibling::text()[1]"
        if all(element.tail for element in present):  # else the selector would take a later text
            yield column.but(selector=selector, cost=column.cost + 3, values=tails, origin="own text")
    for name in _TEXT_ATTRIBUTES:
        if sum(name in element.attrib for element in present) * 2 > len(present):
            values = ["" if element is None else clean(element.get(name, "")) for element in elements]
            yield column.but(selector=_attribute(column.selector, name), values=values, origin="attribute")
    if any(outline.size[child] or child.tag == "br" for element in present for child in element[:10]):
        pieces = [[] if element is None else _own_texts(element) for element in elements]
        path = f"{as_xpath(column.selector)}/text()[normalize-space()]".replace("./text", "text")
        for index, which in ((0, ""), (-1, "[last()]")):
            values = [own[index] if own else "" for own in pieces]
            if any(values) and (index == 0 or any(own[1:] for own in pieces)):
                yield column.but(
                    selector=f"xpath:{path}{which}", cost=column.cost + 1, values=values, origin="own text"
                )


def _own_texts(element: Element) -> list[str]:
    texts = (element.text, *(child.tail for child in element))
    return [clean(text) for text in texts if text and text.strip(" \t\r\n")]


def _links(column: Column) -> Iterator[Column]:
    for name in LINK_ATTRIBUTES:
        values = ["" if element is None else element.get(name, "") for element in column.elements]
        if not any(values) or (name != "href" and not column.selector):
            continue
        selector = column.selector if name == "href" else _attribute(column.selector or "", name)
        found = column.but(selector=selector, values=values, cost=column.cost + (name != "href"))
        yield found
        if name == "onclick" or sum(value.lower().startswith("javascript:") for value in values) * 2 > len(values):
            addresses = [match[1] if (match := re.search(ADDRESS_IN_SCRIPT, value)) else "" for value in values]
            if selector:
                yield found.but(values=addresses, regex=ADDRESS_IN_SCRIPT)


def _attribute(selector: str, name: str) -> str:
    if selector.startswith("xpath:"):
        return f"{selector}/@{name}".replace("xpath:./@", "xpath:@")
    return f"{selector}::attr({name})"
