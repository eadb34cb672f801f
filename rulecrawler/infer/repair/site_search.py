"""One step of the search for a list that has moved: whether a page has it, and which of its links may lead to it."""

import datetime as dt
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple
from urllib.parse import urlsplit

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.core.text.clean import clean
from rulecrawler.core.urls.parts import host_of
from rulecrawler.core.urls.patterns import is_further_page, may_follow
from rulecrawler.extract.page_kind import signature_of
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.repair.candidates import known_elements
from rulecrawler.infer.repair.choice import best_repair
from rulecrawler.infer.repair.evaluation import Evaluator
from rulecrawler.infer.repair.evidence import KnownItems, RowIndex
from rulecrawler.infer.repair.page_identity import is_within, old_name, words_of
from rulecrawler.infer.repair.result import Repair
from rulecrawler.infer.tables.analysis import PageAnalysis
from rulecrawler.rules.rule import Rule

# What a link promises. A menu's entry has 1, and each sign that applies is added.
_OF_AN_ARTICLE = 0.1  # in place of 1, for a long text
_OF_A_KNOWN_ITEM = 1.5  # the first only: its page's breadcrumbs and menu name its list
_BESIDE_KNOWN_ITEMS = 8  # "More", or the heading of a teaser
_BY_NAME, _BY_ADDRESS = 6, 2  # times the likeness to the list's old one
_OF_A_FRAME = 3

_LONGEST_ENTRY = 30  # characters of a menu's entry
_LEVELS_TO_A_BOX = 5
_MOST_CONTROLS = 3  # a box with more short links than that is a menu
_MOST_LEADS = 200


class CandidateLink(NamedTuple):
    priority: float
    url: str
    label: str = ""  # the link's text
    is_item: bool = False  # it leads to a known item's own page


class Finding(NamedTuple):
    repair: Repair | None  # None if nothing suggests that the page has the list
    is_named: bool  # the page, or the link to it, has the list's old name
    leads: list[CandidateLink]


def list_name(known_items: KnownItems, home: Page | None) -> str:
    """The words that named the list, without those that name the whole site."""
    of_site = signature_of(home).words.split() if home else []
    return " ".join(word for word in old_name(known_items).split() if word not in of_site)


def examine(
    rule: Rule, page: Page, lead: CandidateLink, known_items: KnownItems, name: str, now: dt.datetime, budget: Budget
) -> Finding:
    """`rule` has the page's address, and `name` is the list's. Raises RunFailure."""
    analysis = PageAnalysis(page, now.astimezone(rule.timezone), budget)
    evaluator = Evaluator(rule, analysis, known_items, lead.label)
    known = known_elements(analysis, evaluator.index)
    is_named = is_within(words_of(lead.label), name) or is_within(name.split(), evaluator.identity.frame.words)
    may_have_it = (known or is_named) and not lead.is_item
    leads = sorted(_Links(analysis, evaluator.index, known_items, name, known).leads(), reverse=True)
    return Finding(best_repair(evaluator) if may_have_it else None, is_named, leads[:_MOST_LEADS])


class _Links:
    def __init__(
        self, analysis: PageAnalysis, index: RowIndex, known_items: KnownItems, name: str, known: list[Element]
    ) -> None:
        self._analysis, self._index, self._name = analysis, index, name
        self._old_path = urlsplit(str(known_items.row.get("page_url") or known_items.row["crawl_url"])).path
        self._known = {link for element in known for link in (*element.iter("a"), *element.iterancestors("a"))}
        self._beside_known = {link for element in known for link in self._controls_around(element)}

    def leads(self) -> Iterator[CandidateLink]:
        outline, has_item = self._analysis.outline, False
        for element in outline.select("a[href], area[href], frame[src], iframe[src]"):
            url = self._analysis.resolve(element.get("href") or element.get("src") or "").partition("#")[0]
            if not self._may_follow(url):
                continue
            label = outline.text(element) or _other_label(element)
            if element not in self._known and not self._index.at(url):
                yield CandidateLink(self._priority(element, url, label), url, label)
            elif not has_item:
                has_item = True
                yield CandidateLink(_OF_A_KNOWN_ITEM, url, label, is_item=True)

    def _may_follow(self, url: str) -> bool:
        return bool(url) and host_of(url) == host_of(self._analysis.page.url) and "{" not in url and may_follow(url)

    def _priority(self, element: Element, url: str, label: str) -> float:
        if element.tag.endswith("frame"):
            return _OF_A_FRAME
        is_pager = not words_of(label) and is_further_page(url, self._analysis.page.url)
        if len(label) > _LONGEST_ENTRY or is_pager or self._is_row(element):
            return _OF_AN_ARTICLE
        by_name = _likeness(" ".join(words_of(label)), self._name)
        by_address = _likeness(urlsplit(url).path.lower(), self._old_path.lower())
        beside = _BESIDE_KNOWN_ITEMS * (element in self._beside_known)
        return 1 + beside + _BY_NAME * by_name**2 + _BY_ADDRESS * by_address**2

    def _controls_around(self, known: Element) -> list[Element]:
        """The few short links of the nearest box around a known item that has any."""
        outline = self._analysis.outline
        for box, _ in zip(known.iterancestors(), range(_LEVELS_TO_A_BOX), strict=False):
            if outline.links[box] > _MOST_LEADS:
                break
            short = (link for link in box.iter("a") if outline.size[link] <= _LONGEST_ENTRY // 2)
            if controls := [link for link in short if link not in self._known and not self._is_row(link)]:
                return controls if len(controls) <= _MOST_CONTROLS else []
        return []

    def _is_row(self, link: Element) -> bool:
        """Whether it stands alone with a date, as an item does however short its title."""
        outline, row = self._analysis.outline, link.getparent()
        return row in outline.dated and outline.links[row] == 1


def _other_label(link: Element) -> str:
    alternatives = (image.get("alt", "") for image in link.iter("img"))
    return clean(link.get("title") or link.get("alt") or next(alternatives, ""))


def _likeness(text: str, other: str) -> float:
    """From 0 to 1. A text that the other holds is as good as the same."""
    if not text.strip("/") or not other:
        return 0
    return 1 if text in other else SequenceMatcher(None, text[:200], other[:200]).ratio()
