"""A page's tree as the extractor sees it, with the measures of each element that drafting keeps asking for."""

import re
from functools import cached_property

from selectolax.lexbor import LexborNode

from rulecrawler.core.limits import Budget
from rulecrawler.core.text.clean import NOT_TEXT, clean
from rulecrawler.core.text.titles import folded, is_same_title
from rulecrawler.dates.patterns import LIKE_A_DATE
from rulecrawler.extract.parse.trees import Element, mirror, parse_html, text_of
from rulecrawler.extract.rows.unmatched import title_of

LINK_ATTRIBUTES = ("href", "data-href", "data-url", "data-link", "onclick")
UNSEEN = NOT_TEXT | {"head", "select", "svg", "noscript", "textarea"}
_LONGEST_FIELD = 2000  # characters
_TITLE_SEPARATOR = re.compile(
    r"\s+[-–—:·•»«>/]+\s+|\s*(?:[|｜_]|::|--+|——)\s*|(?<=[^\x00-\u2e7f])[-－>]|[-－>](?=[^\x00-\u2e7f])"
)
_LONGEST_TITLE = 400  # characters


def title_parts(title: str) -> list[str]:
    """A page's title, taken apart into the names of its site and its sections."""
    return [clean(part) for part in _TITLE_SEPARATOR.split(title)]


class Outline:
    def __init__(self, source: str, budget: Budget) -> None:
        self._document = parse_html(source, budget)
        self._nodes: dict[Element, LexborNode] = {}
        assert self._document.root is not None
        self.root = mirror(self._document.root, self._nodes)
        self.elements: list[Element] = list(self.root.iter())
        self.order = {element: place for place, element in enumerate(self.elements)}
        self.size = dict.fromkeys(self.elements, 0)  # characters of visible text
        self.links = dict.fromkeys(self.elements, 0)
        self.dated: set[Element] = set()  # with something like a date in it
        self._texts: dict[Element, str] = {}
        for element in reversed(self.elements):
            self._measure(element)

    def _measure(self, element: Element) -> None:
        """Its children have been added to it already."""
        if element.tag in UNSEEN:
            self.size[element] = self.links[element] = 0
            self.dated.discard(element)
        else:
            self._add_text(element, element.text)
            self.links[element] += any(name in LINK_ATTRIBUTES for name in element.attrib)
        if (parent := element.getparent()) is not None:
            self._add_text(parent, element.tail)
            self.size[parent] += self.size[element]
            self.links[parent] += self.links[element]
            if element in self.dated:
                self.dated.add(parent)

    def _add_text(self, element: Element, text: str | None) -> None:
        if text and not text.isspace():
            self.size[element] += len(" ".join(text.split()))
            if LIKE_A_DATE.search(text):
                self.dated.add(element)

    @staticmethod
    def is_dated(text: str | None) -> bool:
        return bool(text and LIKE_A_DATE.search(text))

    def end(self, element: Element) -> int:
        """The place in `elements` of what comes after the element and all that it holds."""
        while len(element):
            element = element[-1]
        return self.order[element] + 1

    def before(self, element: Element, most: int) -> list[Element]:
        """The elements that begin before it, nearest first."""
        start = self.order[element]
        return self.elements[max(0, start - most) : start][::-1]

    def text(self, element: Element) -> str:
        """Empty if it is too long to be a title or to hold just a date."""
        if element not in self._texts:
            self._texts[element] = text_of(element) if 0 < self.size[element] <= _LONGEST_FIELD else ""
        return self._texts[element]

    def title_of(self, link: Element) -> str:
        """As a crawl names a link that it leaves unread."""
        return title_of(self._nodes[link])

    def source(self, element: Element) -> str:
        return self._nodes[element].html or ""

    def select(self, css: str) -> list[Element]:
        return [self._by_node[node.mem_id] for node in self._document.css(css)]

    @cached_property
    def _by_node(self) -> dict[int, Element]:
        return {node.mem_id: element for element, node in self._nodes.items()}


def holder_of(title: str, outline: Outline) -> Element | None:
    """The innermost element that shows the title."""
    wanted = folded(title)
    short = (element for element in outline.elements if 0 < outline.size[element] < _LONGEST_TITLE)
    texts = {element: folded(outline.text(element)) for element in short}
    holders = [element for element, text in texts.items() if wanted in text or is_same_title(text, wanted)]
    return min(reversed(holders), key=lambda element: len(texts[element]), default=None)
