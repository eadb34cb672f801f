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
from rulecrawler.extract.navigation.pager_labels import NEXT_WORDS
from rulecrawler.extract.parse.trees import Element, text_of
from rulecrawler.infer.fields.date_parts import dates_in
from rulecrawler.infer.fields.link import is_document, leads_to_an_item
from rulecrawler.infer.fields.title import letters
from rulecrawler.infer.page.outline import title_parts
from rulecrawler.infer.page.selector_parts import HEADINGS
from rulecrawler.infer.scoring import thresholds
from rulecrawler.infer.tables.analysis import Survey

_MORE = re.compile(
    r"(?i)\W*(?:(?:(?:see|view|read|show|browse) )?(?:more|all)\b.{0,30}|(?:查看|了解)?(?:更多|全部).{0,6}"
    r"|.{0,12}一覧.{0,3}|もっと見る|더\s?보기|(?:mehr|alle|weitere|tou(?:te)?s|voir|tod[ao]s|ver|más|tutt[ei]|все)\b.{0,30})"
)
_NAMED_MORE = re.compile(r"(?i)(?<![a-z])(?:more|gengduo)(?![a-z])")
_OF_NOTICES = re.compile(
    r"(?i)news|notice|announce|tender|press|event|bulletin|aktuell|meldung|actualit|noticia|новост|объявл"
    r"|通知|公告|公示|新闻|动态|招[标聘生]|讲座|お知らせ|공지"
)
_NO_BOARD = re.compile(
    r"(?i)log_?(?:in|on|out|off)|sign_?(?:in|out|up)|delete|unsubscribe|search|sitemap"
    r"|\.(?:jpe?g|png|gif|mp[34]|zip|rar|exe|apk|ics|xml|rss)(?:$|\?)|/(?:feed|rss)/?$"
)
_A_PERIOD = re.compile(r"\W*(?:\w+ )?(?:19|20)\d\d\W*(?:年(?:\d\d?月)?)?\W*\d*\W*")
_DECORATION = re.compile(r"^[^\w\"'«“(\[【]+|[\s>»›→+|/:：-]+$")
_LONGEST_LABEL = 50  # characters
_LEVELS = 6  # from a "more" link up to the box that it shares with a list
_LEAST_TEASED = 2  # links
_MOST_LINKS, _ELEMENTS_OF_A_HEAD = 2000, 30


class Promise(IntEnum):
    """How likely a link is to lead to a board, the likeliest first."""

    FRAME = 0  # it is a part of this very page
    MORE = 1  # it stands by a list, as its heading or its "more"
    NAMED_LIKE_A_BOARD = 2
    MENU = 3


class Signpost(NamedTuple):
    url: str
    name: str
    promise: Promise
    teased: frozenset[str] = frozenset()  # the links of the list that it stands by


class Signposts(NamedTuple):
    links: list[Signpost]
    labels: set[str]  # the page's headings, and other short texts that are no links


def signposts(page: Page, now: dt.datetime, items: Collection[str], budget: Budget) -> Signposts:
    """`items` are the addresses that the page's lists are known to lead to. Raises RunFailure."""
    survey = Survey(page, now, budget)
    frames = (survey.resolve(frame.get("src")) for frame in survey.outline.select("frame[src], iframe[src]"))
    found = [Signpost(url, "", Promise.FRAME) for url in frames if url]
    titled = {url for link, url in survey.links.items() if _is_a_title(link, survey)}
    for link, url in islice(survey.links.items(), _MOST_LINKS):
        if url not in items and url not in titled and not is_document(url) and not _is_no_board(url):
            found += filter(None, [_signpost(link, url.partition("#")[0], survey)])
    return Signposts(found, set(_labels(survey)))


def _is_no_board(url: str) -> bool:
    """By a word of its path, so that "research" is no search."""
    path = url.partition("://")[2].partition("/")[2]
    starts = (word.start() for word in re.finditer(r"(?i)(?<![a-z])[a-z]|[./]", f"/{path}"))
    return any(_NO_BOARD.match(f"/{path}", start) for start in starts)


def _is_a_title(link: Element, survey: Survey) -> bool:
    text = survey.outline.text(link)
    if _MORE.fullmatch(text):
        return False
    if letters(text) > thresholds.MENU_LETTERS or survey.outline.size[link] > _LONGEST_LABEL:
        return True
    return letters(text) > thresholds.TITLE_LETTERS / 2 and _is_dated_row(link, survey)


def _is_dated_row(link: Element, survey: Survey) -> bool:
    outline = survey.outline
    alone = takewhile(lambda above: outline.links[above] == 1, link.iterancestors())
    return leads_to_an_item(survey.links[link]) and any(above in outline.dated for above in alone)


def _signpost(link: Element, url: str, survey: Survey) -> Signpost | None:
    text = _name_of(link, survey)
    is_more = _is_more(link, text)
    is_heading = any(above.tag in HEADINGS for above in islice(link.iterancestors(), 2))
    if (is_more or is_heading) and (box := _box_of(link, survey)) is not None:
        teased = frozenset(survey.links[title] for title in _titles_in(box, survey))
        return Signpost(url, _heading_in(box, survey) if is_more else text, Promise.MORE, teased)
    is_of_a_pager = not letters(text) or NEXT_WORDS.fullmatch(text) or _A_PERIOD.fullmatch(text) or dates_in(text)
    if is_of_a_pager and text:
        return None
    promise = Promise.NAMED_LIKE_A_BOARD if is_more or _OF_NOTICES.search(text) else Promise.MENU
    return Signpost(url, "" if is_more else text, promise)


def _name_of(link: Element, survey: Survey) -> str:
    pictures = (image.get("alt", "") for image in link.iter("img"))
    return _DECORATION.sub("", survey.outline.text(link) or clean(next(pictures, "") or link.get("title", "")))


def _is_more(link: Element, text: str) -> bool:
    names = " ".join(link.xpath("@class | ../@class | .//img/@src"))
    return bool(_MORE.fullmatch(text) or (_NAMED_MORE.search(names) and not _OF_NOTICES.search(text)))


def _box_of(link: Element, survey: Survey) -> Element | None:
    """The nearest element around it that also holds a list."""
    around = takewhile(lambda above: above.tag != "body", islice(link.iterancestors(), _LEVELS))
    return next((box for box in around if len(_titles_in(box, survey)) >= _LEAST_TEASED), None)


def _titles_in(box: Element, survey: Survey) -> list[Element]:
    return [a for a in islice(box.iter("a"), _MOST_LINKS) if a in survey.links and _is_a_title(a, survey)]


def _heading_in(box: Element, survey: Survey) -> str:
    """The first words above its list."""
    first_title = _titles_in(box, survey)[0]
    head = takewhile(lambda element: element is not first_title, islice(box.iter(), _ELEMENTS_OF_A_HEAD))
    shown = (element for element in head if survey.outline.size[element])
    texts = (_DECORATION.sub("", clean(element.text or "")) for element in shown)
    names = (text for text in texts if letters(text) > thresholds.WORD_LETTERS and not survey.outline.is_dated(text))
    return next((name for name in names if len(name) <= _LONGEST_LABEL and not _MORE.fullmatch(name)), "")


def _labels(survey: Survey) -> Iterator[str]:
    outline = survey.outline
    for title in outline.select("head > title"):
        yield from title_parts(text_of(title))
    for element in outline.elements:
        is_short = 0 < outline.size[element] <= _LONGEST_LABEL
        if is_short and not outline.links[element] and next(element.iterancestors("a"), None) is None:
            yield outline.text(element)
