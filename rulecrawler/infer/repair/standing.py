"""How a list stands on its page: under which heading, before a pager, or in a box with a link to more."""

import re
from functools import cached_property
from itertools import islice, takewhile

from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.ranking.candidate import Listing
from rulecrawler.infer.repair.page_identity import PageIdentity, is_within, words_of
from rulecrawler.infer.tables.analysis import Survey

_HEADING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "legend", "caption", "strong", "b"})
_HEADING_CLASS = re.compile(r"(?i)tit|head|caption|(?:^|[-_\s])hd\b")
# Words are only further evidence: the rest of this module works in any language.
_NAMES_A_SELECTION = re.compile(
    r"(?i)\b(?:latest|most (?:read|viewed|popular)|popular|trending|related|search results|neueste|meistgelesen"
    r"|derni[eè]res?|les plus lus|últim[ao]s|lo más|последние|популярн\w+)\b"
    r"|最新|热门|热点|排行|推荐|相关|[搜检]索结果|新着|人気|최신|인기"
)
_NAMES_AN_ARCHIVE = re.compile(
    r"ar[ck]hiv|arquivo|архив|\b(?:past|previous|earlier|older|expired|closed)\b|历史|歷史|往期|归档|存档|过期|過去"
)
_PAGE_NUMBER = re.compile(r"\D{0,30}\d{1,3}\D{0,30}")
_FILE_ENDING = re.compile(r"(?:[-_/]?\d{1,3})?(?:\.\w{2,5}|/)?$")
_ELEMENTS_BEFORE, _ELEMENTS_AFTER = 15, 60  # within which a heading or a pager belongs to the list
_LONGEST_HEADING, _LONGEST_CONTROL = 60, 24  # characters
_BOX_TRIMMINGS = 100  # characters in a list's box beside its rows
_LEAST_PROSE = 10  # characters


def names_a_selection(text: str, old_name: str) -> bool:
    """Whether it says "Latest", "Most read" or the like, as the list's own name didn't."""
    return any(found.casefold() not in old_name for found in _NAMES_A_SELECTION.findall(text))


def names_an_archive(identity: PageIdentity) -> bool:
    """Whether the page, or the menu's entry for it, says "Archive" or the like, as the list's own name didn't."""
    text = " ".join([identity.frame.words, *identity.menu_names])
    return any(found not in identity.old_name for found in _NAMES_AN_ARCHIVE.findall(text))


def is_further_page(url: str, first_url: str) -> bool:
    """Whether the address is the first page's with a small number in it."""
    stem = _FILE_ENDING.sub("", first_url.partition("?")[0], count=1).removesuffix("index")
    query = first_url.partition("?")[2]
    return url.startswith(stem) and bool(_PAGE_NUMBER.fullmatch(url[len(stem) :].replace(query, "")))


def controls_around(rows: list[Element], survey: Survey) -> list[Element]:
    """The short links that share a box with these rows, such as "More"."""
    outline, ours = survey.outline, set(rows)
    most = sum(outline.size[row] for row in rows) + _BOX_TRIMMINGS
    boxes = list(takewhile(lambda box: outline.size[box] <= most and box.tag != "body", rows[0].iterancestors()))
    return [
        link
        for link in (boxes[-1].iter("a") if boxes else ())
        if outline.size[link] <= _LONGEST_CONTROL
        and survey.resolve(link.get("href", ""))
        and ours.isdisjoint((link, *link.iterancestors()))
    ]


class Standing:
    """For a list of elements, and not of JSON or XML."""

    def __init__(self, listing: Listing, identity: PageIdentity) -> None:
        self._rows, self._survey, self._identity = listing.rows, listing.survey, identity
        self._outline = listing.survey.outline

    @cached_property
    def is_paged(self) -> bool:
        """A teaser or side list has no pager."""
        outline, survey, last = self._outline, self._survey, self._rows[-1]
        start = outline.order[last] + sum(1 for _ in last.iter())
        links = (e for e in outline.elements[start : start + _ELEMENTS_AFTER] if e.tag == "a")
        controls = takewhile(lambda link: outline.size[link] <= _LONGEST_CONTROL, islice(links, 6))
        urls = (survey.resolve(link.get("href", "")) for link in controls if not survey.places.of(link).hidden)
        return any(is_further_page(url, survey.page.url) for url in urls) or survey.places.is_before_pager(last)

    @cached_property
    def heading(self) -> str | None:
        """The list's own, where that is not the page's. A year or a month only divides a list."""
        outline, first = self._outline, self._rows[0]
        start, around = outline.order[first], set(first.iterancestors())
        for element in reversed(outline.elements[max(0, start - _ELEMENTS_BEFORE) : start]):
            if element is self._identity.heading:
                break
            if element not in around and self._is_heading(element):
                text = outline.text(element)
                is_the_pages = is_within(words_of(text), self._identity.frame.words)
                return None if is_the_pages or re.search(r"\d", text) else text
        return None

    @property
    def has_foreign_heading(self) -> bool:
        """Whether its own heading has no word of any name that the list goes by."""
        names = words_of(" ".join([self._identity.old_name, *self._identity.menu_names]))
        text = (self.heading or "").casefold()
        return bool(text) and not any(name in text for name in names)

    @property
    def has_link_to_more(self) -> bool:
        return bool(controls_around(self._rows, self._survey))

    @property
    def is_apart(self) -> bool:
        """Whether it stands outside the element that the page's heading heads."""
        heading = self._identity.heading
        return heading is not None and heading.getparent() not in self._rows[0].iterancestors()

    @property
    def is_beside_a_text(self) -> bool:
        """Whether the page's heading heads something else, such as a message or an article."""
        heading, size = self._identity.heading, self._outline.size
        if heading is None or not self.is_apart:
            return False
        return sum(size[e] for e in heading.itersiblings() if not self._outline.links[e]) >= _LEAST_PROSE

    def _is_heading(self, element: Element) -> bool:
        if not 0 < self._outline.size[element] <= _LONGEST_HEADING or self._outline.links[element] > 1:
            return False
        row = next((e for e in (element, *islice(element.iterancestors(), 3)) if e.tag in ("tr", "thead")), None)
        if row is not None and (row.tag == "thead" or len(row) > 1):  # it heads a column
            return False
        return element.tag in _HEADING_TAGS or bool(_HEADING_CLASS.search(element.get("class", "")))
