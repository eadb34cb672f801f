"""Whether a page is the list's own page, and whether a list is that page's main one or a side box."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice, takewhile
from urllib.parse import parse_qsl, urlsplit

from rulecrawler.core.urls.patterns import is_sent_home
from rulecrawler.extract.page_kind import is_error_page, signature_of
from rulecrawler.extract.parse.trees import Element, text_of
from rulecrawler.infer.ranking.candidate import ListCandidate
from rulecrawler.infer.repair.evidence import KnownItems
from rulecrawler.infer.repair.result import Objection, ObjectionCode
from rulecrawler.infer.tables.analysis import PageAnalysis

_WORD = re.compile(r"[^\W\d_]{2,}")
_SEARCH_PARAMETERS = frozenset({"q", "s", "wd", "query", "search", "keyword", "keywords", "searchword"})
_SEARCH_BOXES = "input[value]:not([type]), input[value][type=text], input[value][type=search]"
_MOST_MAIN_HEADINGS = 2  # the second may head a side list
_LONGEST_NAME = 60  # characters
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
_ELEMENTS_BEFORE = 15  # within which a heading belongs to the list
_LONGEST_HEADING, _LONGEST_CONTROL = 60, 24  # characters
_BOX_TRIMMINGS = 100  # characters in a list's box beside its rows
_LEAST_PROSE = 10  # characters


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def is_within(words: Iterable[str], text: str) -> bool:
    """Whether there are words, and all are in the text. Chinese has no spaces, so a part of a word counts."""
    found = [word in text for word in words]
    return bool(found) and all(found)


def old_name(known_items: KnownItems) -> str:
    """The words of the page's old title and heading, and the rule's own name for the section."""
    return " ".join(
        [known_items.frame.words if known_items.frame else "", *words_of(str(known_items.row.get("info_area") or ""))]
    )


class PageIdentity:
    def __init__(self, analysis: PageAnalysis, known_items: KnownItems, label: str | None) -> None:
        """`label` is the text of the link that led here, in a search of the site."""
        self._analysis, self._known_items, self._label = analysis, known_items, label or ""
        self.was_sought = label is not None
        self._old_url = str(known_items.row["crawl_url"]).strip()
        self.frame, self.old_name = signature_of(analysis.page), old_name(known_items)

    @cached_property
    def is_elsewhere(self) -> bool:
        """Whether a search or a redirect has led to another path than the rule's."""
        page = self._analysis.page
        return self.was_sought or (bool(page.hops) and _path(page.hops[0].url) != _path(page.url))

    @cached_property
    def heading(self) -> Element | None:
        """The page's main heading, which is not the site's logo. A page that gives each section an h1 has none."""
        outline, places = self._analysis.outline, self._analysis.places
        headings = [h for h in outline.select("h1") if outline.size[h] and not outline.links[h]]
        central = [h for h in headings if not places.of(h).margin] or headings[:1]
        return central[0] if 0 < len(central) <= _MOST_MAIN_HEADINGS else None

    @cached_property
    def is_renamed(self) -> bool:
        """Whether it has given up words of its old name for others. With no name remembered, nobody can say."""
        if not self._known_items.frame:
            return False
        if self.heading is not None and is_within(words_of(text_of(self.heading)), self.old_name):
            return False
        has_lost = not is_within(self._known_items.frame.words.split(), self.frame.words)
        return has_lost and any(word not in self.old_name for word in self.frame.words.split())

    @cached_property
    def menu_names(self) -> list[str]:
        """What the site's own links call this address."""
        analysis = self._analysis
        own = (
            link
            for link in analysis.outline.select('a[href]:not([href^="#"]):not([href=""])')
            if analysis.leads_somewhere(link.get("href"), None) and not analysis.resolve(link.get("href"))
        )
        texts = [self._label, *map(analysis.outline.text, own)]
        return [text.casefold() for text in texts if words_of(text) and len(text) < _LONGEST_NAME]

    @property
    def is_named_as_in_the_menu(self) -> bool:
        return any(is_within(words_of(name), self.frame.words) for name in self.menu_names)

    @cached_property
    def asks_password(self) -> bool:
        """Whether it has gained a login form, other than one in a bar or a hidden dialog."""
        if self._known_items.frame and self._known_items.frame.asks_password:
            return False
        places = map(self._analysis.places.of, self._analysis.outline.select("input[type=password i]"))
        return any(not place.margin and not place.hidden for place in places)

    def objection(self) -> Objection | None:
        """Why no list of this page can be the rule's."""
        if self.is_elsewhere and is_sent_home(self._old_url, self._analysis.page.url):
            return ObjectionCode.HOME_PAGE.objection()
        if self.is_elsewhere and self._shows_search_results():
            return ObjectionCode.SEARCH_RESULTS.objection()
        if heading := self._heading_of_a_stand_in():
            return ObjectionCode.STAND_IN.objection(heading=heading[:_LONGEST_NAME])
        return None

    def contradicted_name(self) -> str | None:
        """The list's old name, if the menu still gives it to this address while the page has taken another."""
        if not self.is_renamed or self.is_named_as_in_the_menu:
            return None
        outline = self._analysis.outline
        plain = (e for e in outline.elements if 0 < outline.size[e] < _LONGEST_NAME and not outline.links[e])
        shown = {outline.text(e).casefold() for e in plain if next(e.iterancestors("a"), None) is None}
        old_names = [name for name in self.menu_names if is_within(words_of(name), self.old_name)]
        return old_names[0] if old_names and shown.isdisjoint(old_names) else None

    def _shows_search_results(self) -> bool:
        """A search box that repeats a part of the address shows that in any language."""
        asked = set(parse_qsl(urlsplit(self._analysis.page.url).query)) - set(parse_qsl(urlsplit(self._old_url).query))
        typed = {box.get("value") for box in self._analysis.outline.select(_SEARCH_BOXES)}
        return any(
            not value.isdigit() and (value in typed or name.lower() in _SEARCH_PARAMETERS) for name, value in asked
        )

    def _heading_of_a_stand_in(self) -> str | None:
        if (
            self._known_items.frame and self._known_items.frame.is_error_page
        ):  # as a board of "Scheduled maintenance" does
            return None
        outline = self._analysis.outline
        texts = (text_of(heading) for heading in outline.select("head > title, h1")[:4] if not outline.links[heading])
        return next(filter(is_error_page, texts), None)


def _path(url: str) -> str:
    return urlsplit(url).path.rstrip("/").lower()


def names_a_selection(text: str, old_name: str) -> bool:
    """Whether it says "Latest", "Most read" or the like, as the list's own name didn't."""
    return any(found.casefold() not in old_name for found in _NAMES_A_SELECTION.findall(text))


def names_an_archive(identity: PageIdentity) -> bool:
    """Whether the page, or the menu's entry for it, says "Archive" or the like, as the list's own name didn't."""
    text = " ".join([identity.frame.words, *identity.menu_names])
    return any(found not in identity.old_name for found in _NAMES_AN_ARCHIVE.findall(text))


def controls_around(rows: list[Element], analysis: PageAnalysis) -> list[Element]:
    """The short links that share a box with these rows, such as "More"."""
    outline, ours = analysis.outline, set(rows)
    most = sum(outline.size[row] for row in rows) + _BOX_TRIMMINGS
    boxes = list(takewhile(lambda box: outline.size[box] <= most and box.tag != "body", rows[0].iterancestors()))
    return [
        link
        for link in (boxes[-1].iter("a") if boxes else ())
        if outline.size[link] <= _LONGEST_CONTROL
        and analysis.resolve(link.get("href", ""))
        and ours.isdisjoint((link, *link.iterancestors()))
    ]


class ListPosition:
    """For a list of elements, and not of JSON or XML."""

    def __init__(self, candidate: ListCandidate, identity: PageIdentity) -> None:
        self._rows, self._analysis, self._identity = candidate.rows, candidate.analysis, identity
        self._outline, self.is_paged = candidate.analysis.outline, candidate.is_paged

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
        return bool(controls_around(self._rows, self._analysis))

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
