"""Columns of text that has no element of its own: a line of a cell, the words after a link or after a label."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from rulecrawler.core.text.clean import clean
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.page.outline import Outline
from rulecrawler.infer.page.selector_parts import BARE, as_xpath
from rulecrawler.infer.tables.table import Column, least_filled, position_in

_LINES = 5  # of one element, besides its last
_ELEMENTS_PER_ROW = 120
_LONGEST_LABEL = 30  # characters
_XML_SPACE = " \t\r\n"
_XML_SPACES = re.compile(f"[{_XML_SPACE}]+")

# Costs, on the scale of `steps`.
_A_LINE = 1
_AFTER_A_LINK = 3
_AFTER_A_LABEL = BARE + 0.5  # dearer than a class, and cheaper than a line's number, which a missing line would shift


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
