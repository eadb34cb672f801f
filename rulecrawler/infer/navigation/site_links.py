"""The links of a page that may lead to its site's boards, with the names that the page has for them."""

import datetime as dt
import re
from collections.abc import Collection, Iterator
from enum import IntEnum
from itertools import islice, takewhile
from typing import NamedTuple

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.core.text.clean import clean
from rulecrawler.core.urls.patterns import leads_to_an_item, may_follow
from rulecrawler.dates.patterns import ONLY_A_PERIOD
from rulecrawler.extract.navigation.pager_labels import NEXT_WORDS
from rulecrawler.extract.parse.trees import Element, text_of
from rulecrawler.infer.fields.date_parts import dates_in
from rulecrawler.infer.fields.title import WORD_LETTERS, letters
from rulecrawler.infer.page.outline import title_parts
from rulecrawler.infer.page.selector_parts import HEADINGS
from rulecrawler.infer.scoring import thresholds
from rulecrawler.infer.tables.analysis import PageAnalysis

_MORE = re.compile(
    r"(?i)\W*(?:(?:(?:see|view|read|show|browse) )?(?:more|all)\b.{0,30}|(?:查看|了解)?(?:更多|全部).{0,6}"
    r"|.{0,12}一覧.{0,3}|もっと見る|더\s?보기|(?:mehr|alle|weitere|tou(?:te)?s|voir|tod[ao]s|ver|más|tutt[ei]|все)\b.{0,30})"
)
_NAMED_MORE = re.compile(r"(?i)(?<![a-z])(?:more|gengduo)(?![a-z])")
_OF_NOTICES = re.compile(
    r"(?i)news|notice|announce|tender|press|event|bulletin|aktuell|meldung|actualit|noticia|новост|объявл"
    r"|通知|公告|公示|新闻|动态|招[标聘生]|讲座|お知らせ|공지"
)
_NO_LIST = re.compile(r"(?i)://[^/]*/(?:.*[^a-z])?(?:search|sitemap|(?:feed|rss|xml)/?(?:$|\?))")
_DECORATION = re.compile(r"^[^\w\"'«“(\[【]+|[\s>»›→+|/:：-]+$")
_LONGEST_LABEL = 50  # characters
_LEVELS = 6  # from a "more" link up to the box that it shares with a list
_LEAST_TEASED = 2  # links
_MOST_LINKS, _ELEMENTS_OF_A_HEAD = 2000, 30


class Priority(IntEnum):
    """How likely a link is to lead to a board, the likeliest first."""

    FRAME = 0  # it is a part of this very page
    MORE = 1  # it stands by a list, as its heading or its "more"
    NAMED_LIKE_A_BOARD = 2
    MENU = 3


class SiteLink(NamedTuple):
    url: str
    name: str
    priority: Priority
    teased: frozenset[str] = frozenset()  # the links of the list that it stands by


class SiteLinks(NamedTuple):
    links: list[SiteLink]
    labels: set[str]  # the page's headings, and other short texts that are no links


def site_links(page: Page, now: dt.datetime, items: Collection[str], budget: Budget) -> SiteLinks:
    """`items` are the addresses that the page's lists are known to lead to. Raises RunFailure."""
    analysis = PageAnalysis(page, now, budget)
    frames = (analysis.resolve(frame.get("src")) for frame in analysis.outline.select("frame[src], iframe[src]"))
    found = [SiteLink(url, "", Priority.FRAME) for url in frames if url]
    titled = {url for link, url in analysis.links.items() if _is_a_title(link, analysis)}
    for link, url in islice(analysis.links.items(), _MOST_LINKS):
        if url not in items and url not in titled and may_follow(url) and not _NO_LIST.search(url):
            found += filter(None, [_site_link(link, url.partition("#")[0], analysis)])
    return SiteLinks(found, set(_labels(analysis)))


def _is_a_title(link: Element, analysis: PageAnalysis) -> bool:
    text = analysis.outline.text(link)
    if _MORE.fullmatch(text):
        return False
    if letters(text) > thresholds.MENU_LETTERS or analysis.outline.size[link] > _LONGEST_LABEL:
        return True
    return letters(text) > thresholds.TITLE_LETTERS / 2 and _is_dated_row(link, analysis)


def _is_dated_row(link: Element, analysis: PageAnalysis) -> bool:
    outline = analysis.outline
    alone = takewhile(lambda above: outline.links[above] == 1, link.iterancestors())
    return leads_to_an_item(analysis.links[link]) and any(above in outline.dated for above in alone)


def _site_link(link: Element, url: str, analysis: PageAnalysis) -> SiteLink | None:
    text = _name_of(link, analysis)
    is_more = _is_more(link, text)
    is_heading = any(above.tag in HEADINGS for above in islice(link.iterancestors(), 2))
    if (is_more or is_heading) and (box := _box_of(link, analysis)) is not None:
        teased = frozenset(analysis.links[title] for title in _titles_in(box, analysis))
        return SiteLink(url, _heading_in(box, analysis) if is_more else text, Priority.MORE, teased)
    is_of_a_pager = not letters(text) or NEXT_WORDS.fullmatch(text) or ONLY_A_PERIOD.fullmatch(text) or dates_in(text)
    if is_of_a_pager and text:
        return None
    priority = Priority.NAMED_LIKE_A_BOARD if is_more or _OF_NOTICES.search(text) else Priority.MENU
    return SiteLink(url, "" if is_more else text, priority)


def _name_of(link: Element, analysis: PageAnalysis) -> str:
    pictures = (image.get("alt", "") for image in link.iter("img"))
    return _DECORATION.sub("", analysis.outline.text(link) or clean(next(pictures, "") or link.get("title", "")))


def _is_more(link: Element, text: str) -> bool:
    names = " ".join(link.xpath("@class | ../@class | .//img/@src"))
    return bool(_MORE.fullmatch(text) or (_NAMED_MORE.search(names) and not _OF_NOTICES.search(text)))


def _box_of(link: Element, analysis: PageAnalysis) -> Element | None:
    """The nearest element around it that also holds a list."""
    around = takewhile(lambda above: above.tag != "body", islice(link.iterancestors(), _LEVELS))
    return next((box for box in around if len(_titles_in(box, analysis)) >= _LEAST_TEASED), None)


def _titles_in(box: Element, analysis: PageAnalysis) -> list[Element]:
    return [a for a in islice(box.iter("a"), _MOST_LINKS) if a in analysis.links and _is_a_title(a, analysis)]


def _heading_in(box: Element, analysis: PageAnalysis) -> str:
    """The first words above its list."""
    first_title = _titles_in(box, analysis)[0]
    head = takewhile(lambda element: element is not first_title, islice(box.iter(), _ELEMENTS_OF_A_HEAD))
    shown = (element for element in head if analysis.outline.size[element])
    texts = (_DECORATION.sub("", clean(element.text or "")) for element in shown)
    names = (text for text in texts if letters(text) > WORD_LETTERS and not analysis.outline.is_dated(text))
    return next((name for name in names if len(name) <= _LONGEST_LABEL and not _MORE.fullmatch(name)), "")


def _labels(analysis: PageAnalysis) -> Iterator[str]:
    outline = analysis.outline
    for title in outline.select("head > title"):
        yield from title_parts(text_of(title))
    for element in outline.elements:
        is_short = 0 < outline.size[element] <= _LONGEST_LABEL
        if is_short and not outline.links[element] and next(element.iterancestors("a"), None) is None:
            yield outline.text(element)
