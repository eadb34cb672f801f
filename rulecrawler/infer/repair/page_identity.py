"""Which page this is, by how it was reached and by what it calls itself, compared with the list's page of old."""

import re
from collections.abc import Iterable
from functools import cached_property
from urllib.parse import parse_qsl, urlsplit

from rulecrawler.extract.page_kind import frame_of, stands_in
from rulecrawler.extract.parse.trees import Element, text_of
from rulecrawler.infer.repair.evidence import Past
from rulecrawler.infer.repair.result import Ground, Objection
from rulecrawler.infer.tables.analysis import Survey
from rulecrawler.rules.request.redirects import is_sent_home

_WORD = re.compile(r"[^\W\d_]{2,}")
_SEARCH_PARAMETERS = frozenset({"q", "s", "wd", "query", "search", "keyword", "keywords", "searchword"})
_SEARCH_BOXES = "input[value]:not([type]), input[value][type=text], input[value][type=search]"
_MOST_MAIN_HEADINGS = 2  # the second may head a side list
_LONGEST_NAME = 60  # characters


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def is_within(words: Iterable[str], text: str) -> bool:
    """Whether there are words, and all are in the text. Chinese has no spaces, so a part of a word counts."""
    found = [word in text for word in words]
    return bool(found) and all(found)


def old_name(past: Past) -> str:
    """The words of the page's old title and heading, and the rule's own name for the section."""
    return " ".join([past.frame.words if past.frame else "", *words_of(str(past.row.get("info_area") or ""))])


class PageIdentity:
    def __init__(self, survey: Survey, past: Past, label: str | None) -> None:
        """`label` is the text of the link that led here, in a search of the site."""
        self._survey, self._past, self._label = survey, past, label or ""
        self.was_sought = label is not None
        self._old_url = str(past.row["crawl_url"]).strip()
        self.frame, self.old_name = frame_of(survey.page), old_name(past)

    @cached_property
    def is_elsewhere(self) -> bool:
        """Whether a search or a redirect has led to another path than the rule's."""
        page = self._survey.page
        return self.was_sought or (bool(page.hops) and _path(page.hops[0].url) != _path(page.url))

    @cached_property
    def heading(self) -> Element | None:
        """The page's main heading, which is not the site's logo. A page that gives each section an h1 has none."""
        outline, places = self._survey.outline, self._survey.places
        headings = [h for h in outline.select("h1") if outline.size[h] and not outline.links[h]]
        central = [h for h in headings if not places.of(h).margin] or headings[:1]
        return central[0] if 0 < len(central) <= _MOST_MAIN_HEADINGS else None

    @cached_property
    def is_renamed(self) -> bool:
        """Whether it has given up words of its old name for others. With no name remembered, nobody can say."""
        if not self._past.frame:
            return False
        if self.heading is not None and is_within(words_of(text_of(self.heading)), self.old_name):
            return False
        has_lost = not is_within(self._past.frame.words.split(), self.frame.words)
        return has_lost and any(word not in self.old_name for word in self.frame.words.split())

    @cached_property
    def menu_names(self) -> list[str]:
        """What the site's own links call this address."""
        survey = self._survey
        own = (
            link
            for link in survey.outline.select('a[href]:not([href^="#"]):not([href=""])')
            if survey.leads_somewhere(link.get("href"), None) and not survey.resolve(link.get("href"))
        )
        texts = [self._label, *map(survey.outline.text, own)]
        return [text.casefold() for text in texts if words_of(text) and len(text) < _LONGEST_NAME]

    @property
    def is_named_as_in_the_menu(self) -> bool:
        return any(is_within(words_of(name), self.frame.words) for name in self.menu_names)

    @cached_property
    def asks_password(self) -> bool:
        """Whether it has gained a login form, other than one in a bar or a hidden dialog."""
        if self._past.frame and self._past.frame.asks_password:
            return False
        places = map(self._survey.places.of, self._survey.outline.select("input[type=password i]"))
        return any(not place.margin and not place.hidden for place in places)

    def objection(self) -> Objection | None:
        """Why no list of this page can be the rule's."""
        if self.is_elsewhere and is_sent_home(self._old_url, self._survey.page.url):
            return Ground.HOME_PAGE.objection()
        if self.is_elsewhere and self._shows_search_results():
            return Ground.SEARCH_RESULTS.objection()
        if heading := self._heading_of_a_stand_in():
            return Ground.STAND_IN.objection(heading=heading[:_LONGEST_NAME])
        return None

    def contradicted_name(self) -> str | None:
        """The list's old name, if the menu still gives it to this address while the page has taken another."""
        if not self.is_renamed or self.is_named_as_in_the_menu:
            return None
        outline = self._survey.outline
        plain = (e for e in outline.elements if 0 < outline.size[e] < _LONGEST_NAME and not outline.links[e])
        shown = {outline.text(e).casefold() for e in plain if next(e.iterancestors("a"), None) is None}
        old_names = [name for name in self.menu_names if is_within(words_of(name), self.old_name)]
        return old_names[0] if old_names and shown.isdisjoint(old_names) else None

    def _shows_search_results(self) -> bool:
        """A search box that repeats a part of the address shows that in any language."""
        asked = set(parse_qsl(urlsplit(self._survey.page.url).query)) - set(parse_qsl(urlsplit(self._old_url).query))
        typed = {box.get("value") for box in self._survey.outline.select(_SEARCH_BOXES)}
        return any(
            not value.isdigit() and (value in typed or name.lower() in _SEARCH_PARAMETERS) for name, value in asked
        )

    def _heading_of_a_stand_in(self) -> str | None:
        if self._past.frame and self._past.frame.stands_in:  # as a board of "Scheduled maintenance" does
            return None
        outline = self._survey.outline
        texts = (text_of(heading) for heading in outline.select("head > title, h1")[:4] if not outline.links[heading])
        return next(filter(stands_in, texts), None)


def _path(url: str) -> str:
    return urlsplit(url).path.rstrip("/").lower()
