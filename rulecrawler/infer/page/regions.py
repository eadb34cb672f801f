"""Where on its page an element stands: in the main part, in the margin, or out of sight."""

import re
from functools import cached_property
from itertools import accumulate, islice
from typing import NamedTuple

from rulecrawler.core.text.clean import BLOCKS
from rulecrawler.core.text.titles import folded
from rulecrawler.extract.parse.margins import MARKED, is_aside_heading, margin_of
from rulecrawler.extract.parse.trees import Element, text_of
from rulecrawler.infer.page.outline import Outline, title_parts
from rulecrawler.infer.page.selector_parts import HEADINGS
from rulecrawler.infer.scoring import thresholds

_HIDING_STYLE = re.compile(r"(?i)display\s*:\s*none")
_SHOWN = re.compile(r"(?i)(?:^|[-_])(?:active|current|selected|show|on)$")
_CENTRES = 3
_LEAST_PARAGRAPH, _LONGEST_SITE_NAME = 60, 50  # characters
_ASIDE_HEADING_WITHIN, _PAGE_HEADING_WITHIN = 8, 60  # elements
_LONGEST_ASIDE_HEADING, _LONGEST_PAGE_HEADING = 40, 80  # characters
_LINKS_UNDER_A_HEADING, _LINKS_OF_A_TAB = 2, 3


class Place(NamedTuple):
    margin: str | None = None  # the name of the menu, sidebar or footer that it is in
    main: bool = False
    hidden: bool = False

    @property
    def by_tag(self) -> bool:
        """Whether the markup says that it is a margin, and not just a name."""
        return self.margin in MARKED

    @property
    def weight(self) -> float:
        visible = thresholds.HIDDEN if self.hidden else 1
        if self.margin:
            return thresholds.IN_MARGIN * visible
        return (thresholds.IN_MAIN if self.main else 1) * visible


class Places:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._known: dict[Element, Place] = {outline.root: Place()}
        self._shown_tabs: dict[Element, set[tuple[str, frozenset[str]]]] = {}
        centres = outline.select("main, [role=main], body > *:only-child") or [
            heading for heading in outline.select("h1") if not outline.links[heading] and outline.size[heading]
        ]
        # Whatever it is called, that which holds the page's centre is no margin.
        self._wrappers = {element for centre in centres[:_CENTRES] for element in (centre, *centre.iterancestors())}

    def of(self, element: Element) -> Place:
        unknown = []
        while element not in self._known:
            unknown.append(element)
            element = element.getparent()
        place = self._known[element]
        for element in reversed(unknown):
            place = self._known[element] = Place(
                place.margin or self._margin(element),
                place.main or element.tag == "main" or element.get("role") == "main",
                place.hidden or self._is_hidden(element),
            )
        return place

    def is_after_aside_heading(self, row: Element) -> bool:
        """Such as "Most read" or "Related"."""
        outline = self._outline
        before = (e for e in outline.before(row, _ASIDE_HEADING_WITHIN) if 0 < outline.size[e] < _LONGEST_ASIDE_HEADING)
        return any(is_aside_heading(outline.text(element)) for element in islice(before, 2))

    def is_under_page_heading(self, row: Element) -> bool:
        """Whether it follows the `h1`, or a part of the page's title, with no other heading or list between."""
        outline, links = self._outline, 0
        for element in outline.before(row, _PAGE_HEADING_WITHIN):
            if 0 < outline.size[element] <= _LONGEST_PAGE_HEADING and not outline.links[element]:
                if element.tag == "h1" or outline.text(element) in self._title_parts:
                    return not self.of(element).by_tag or self.of(element).main
                if element.tag in HEADINGS and element not in outline.dated:
                    return False
            links += element.tag == "a" and bool(outline.size[element]) and element.getparent().tag != "th"
            if links > _LINKS_UNDER_A_HEADING:
                break
        return False

    @cached_property
    def _title_parts(self) -> set[str]:
        return {part for title in self._outline.select("head > title") for part in title_parts(text_of(title))}

    @cached_property
    def central_size(self) -> int:
        """The characters of text that are shown, and stand in no margin."""
        size, pending = 0, [self._outline.root]
        while pending:
            element = pending.pop()
            children = [child for child in element if self._outline.size[child]]
            size += self._outline.size[element] - sum(self._outline.size[child] for child in children)
            pending += [child for child in children if not self.of(child).margin and not self.of(child).hidden]
        return size

    @cached_property
    def headline(self) -> str:
        """The longest part of the page's title, or its `h1`, that is not the site's name."""
        outline = self._outline
        parts = [part for title in outline.select("head > title") for part in title_parts(text_of(title))]
        headings = (
            outline.text(e) for e in outline.select("h1") if not outline.links[e] and not e.xpath("ancestor::a")
        )
        declared = (e.get("content", "") for e in outline.select('meta[property="og:site_name"]'))
        footers = map(text_of, outline.select("footer, #footer, .footer, .copyright"))
        last = [part for part in parts[1:][-1:] if len(part) < _LONGEST_SITE_NAME]
        site_names = folded(" ".join([*last, *declared, *footers]))
        return max((text for text in (*parts, *headings) if folded(text) not in site_names), key=len, default="")

    def prose_outside(self, first: Element, last: Element) -> int:
        """The characters of the paragraphs before the one row and after the other."""
        before = self._prose_before
        return before[self._outline.order[first]] + before[-1] - before[self._outline.end(last)]

    @property
    def prose_size(self) -> int:
        return self._prose_before[-1]

    @property
    def prose_share(self) -> float:
        return min(1, self.prose_size / max(1, self.central_size))

    @cached_property
    def _prose_before(self) -> list[int]:
        """For each place in the outline, the characters of the paragraphs that begin before it."""

        def prose_in(element: Element) -> int:
            size = self._outline.size
            if size[element] < _LEAST_PARAGRAPH or element.tag == "a":
                return 0
            own = size[element] - sum(size[child] for child in element if child.tag in BLOCKS or child.tag == "a")
            is_paragraph = element.tag in BLOCKS and own >= _LEAST_PARAGRAPH and not self.of(element).margin
            return own if is_paragraph and not any(self._outline.links[c] > 1 for c in element) else 0

        return list(accumulate(map(prose_in, self._outline.elements), initial=0))

    def _margin(self, element: Element) -> str | None:
        is_wrapper = element in self._wrappers
        if (is_wrapper and element.find(".//main") is not None) or element.tag == "body":
            return None
        names = "" if is_wrapper else f"{element.get('id', '')} {element.get('class', '')}"
        return margin_of(element.tag, element.get("role"), names)

    def _is_hidden(self, element: Element) -> bool:
        """By its own attributes, or as a tab beside the one that is shown."""
        if "hidden" in element.attrib or _HIDING_STYLE.search(element.get("style", "")):
            return True
        if self._outline.links[element] < _LINKS_OF_A_TAB or not (names := frozenset(element.get("class", "").split())):
            return False
        parent = element.getparent()
        if parent not in self._shown_tabs:
            self._shown_tabs[parent] = {
                (tab.tag, frozenset(name for name in named if not _SHOWN.search(name) and name != "in"))
                for tab in parent
                if any(map(_SHOWN.search, named := tab.get("class", "").split()))
            }
        return (element.tag, names) in self._shown_tabs[parent]
