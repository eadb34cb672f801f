"""Where on its page an element stands: in the main part, in the margin, or out of sight."""

import re
from functools import cached_property
from itertools import islice, takewhile
from typing import NamedTuple

from rulecrawler.extract.navigation.pager_labels import is_pager_label
from rulecrawler.extract.parse.trees import Element, text_of
from rulecrawler.infer.page.outline import Outline, title_parts
from rulecrawler.infer.page.selector_parts import HEADINGS
from rulecrawler.infer.scoring import thresholds

_MARGIN_TAGS = frozenset({"nav", "aside", "footer", "header", "menu"})
_MARGIN_ROLES = frozenset({"navigation", "complementary", "contentinfo", "banner", "menu", "menubar"})
_MARGIN_NAME = re.compile(
    r"(?i)(?:^|[-_])(?:(?:sub|top|main|left|side|mega)?(?:nav|navi|navbar|navigation|menu)s?|side|sidebar|aside|foot"
    r"|footer|breadcrumbs?|pager|pagination|related|popular|trending|hot(?:news|list)?|rank(?:ing)?|recommend(?:ed)?"
    r"|blogroll|dropdown|friendlinks?|tagcloud)(?:$|[-_\d])"
)
_ASIDE_HEADING = re.compile(
    r"(?i)\W*(?:most (?:read|viewed|popular)|related|popular|trending|see also|you m(?:ay|ight)|more from|top stories"
    r"|recent (?:posts|comments)|(?:quick|useful) links|archives?$|meistgelesen|les plus lus|lo más|популярн"
    r"|热门|热点|相关|推荐|友情链接|.{0,4}排行|関連|人気)"
)
_NAMES_A_LAYOUT = re.compile(r"(?i)(?:^|[-_])(?:has|with|without|no|layout|template|page)[-_]|content.sidebar")
_HIDING_STYLE = re.compile(r"(?i)display\s*:\s*none")
_SHOWN = re.compile(r"(?i)(?:^|[-_])(?:active|current|selected|show|on)$")
_CENTRES = 3
_ASIDE_HEADING_WITHIN, _PAGE_HEADING_WITHIN, _PAGER_WITHIN = 8, 60, 60  # elements
_LONGEST_ASIDE_HEADING, _LONGEST_PAGE_HEADING, _LONGEST_PAGER_LINK = 40, 80, 15  # characters
_LINKS_UNDER_A_HEADING, _LINKS_OF_A_PAGER, _LINKS_OF_A_TAB = 2, 6, 3


class Place(NamedTuple):
    margin: str | None = None  # the name of the menu, sidebar or footer that it is in
    main: bool = False
    hidden: bool = False

    @property
    def by_tag(self) -> bool:
        """Whether the markup says that it is a margin, and not just a name."""
        return self.margin in _MARGIN_TAGS | _MARGIN_ROLES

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
        return any(_ASIDE_HEADING.match(outline.text(element)) for element in islice(before, 2))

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
        """The characters of text that stand in no margin."""
        size, pending = 0, [self._outline.root]
        while pending:
            element = pending.pop()
            children = [child for child in element if self._outline.size[child]]
            size += self._outline.size[element] - sum(self._outline.size[child] for child in children)
            pending += [child for child in children if not self.of(child).margin]
        return size

    def is_before_pager(self, row: Element) -> bool:
        """With no other list between."""
        outline, start = self._outline, self._outline.end(row)
        links = (e for e in outline.elements[start : start + _PAGER_WITHIN] if e.tag == "a" and outline.size[e])
        short = takewhile(lambda link: outline.size[link] <= _LONGEST_PAGER_LINK, islice(links, _LINKS_OF_A_PAGER))
        return any(is_pager_label(outline.text(link)) for link in short)

    def _margin(self, element: Element) -> str | None:
        is_wrapper = element in self._wrappers
        if element.tag in _MARGIN_TAGS or element.get("role") in _MARGIN_ROLES:
            holds_main = is_wrapper and element.find(".//main") is not None
            return None if holds_main else element.tag if element.tag in _MARGIN_TAGS else element.get("role")
        if is_wrapper or element.tag == "body":
            return None
        for name in f"{element.get('id', '')} {element.get('class', '')}".split():
            if _MARGIN_NAME.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name)) and not _NAMES_A_LAYOUT.search(name):
                return name
        return None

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
