"""Finds a notice's body: the element whose lines speak most for it, less the lines that frame it.

Text and pictures count for an element, and links, margins and labels such as "Print" count against it. The headline
marks where the body starts, and a line such as "Previous:" where it has ended.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import deepcopy

from rulecrawler.core.text.clean import clean
from rulecrawler.core.text.titles import folded, is_same_title
from rulecrawler.extract.article.banners import banners
from rulecrawler.extract.article.lines import Line, is_shown, lines_of
from rulecrawler.extract.article.links import is_file_link
from rulecrawler.extract.article.metadata import stated_titles
from rulecrawler.extract.parse.margins import is_aside_heading, margin_of
from rulecrawler.extract.parse.trees import Element

_NAMES_A_BODY = re.compile(
    r"(?i)(?:article|entry|post|news|detail|wp_article|main|rich)[-_]?(?:body|content|text|con\b)|editor|\bzoom\b"
)
_NAMES_A_TITLE = re.compile(r"(?i)tit|headline|subject")
_NAMES_A_TOOL = re.compile(r"(?i)(?:^|[\s_-])(?:share|social|comments?|crumbs?|banner|logo|copyright|qrcode)|share\b")
_BREADCRUMB = re.compile(
    r"(?i)^.{0,8}(?:位置|you are here|sie sind hier|現在地)\W|^(?:home|首[页頁]|ホーム|홈) ?[>»/›]"
)
_BYLINE = re.compile(
    r"(?i)(?:[发發][布佈表稿](?:[时時][间間]|日期|者|人)|[来來]源|作者|[点點][击擊]|[浏瀏][览覽]|[阅閱][读讀]|访问量|字[号体]"
    r"|更新日|掲載日|작성일|등록일|조회)\w{0,2} ?[:：]|^(?:published|posted)\b"
)
_TOOL = re.compile(  # "打印准考证" and "Closes in May" are the notice's own words
    r"(?i)\W*(?:(?:(?:打印|关闭|關閉|列印|返回|收藏|分享)[本此]?(?:页面?|頁|文章?|窗口|視窗|顶部|首页|列表|上一?[页级]|到)?"
    r"|扫一扫\D{0,12}|(?:print|close|share|tweet)(?: this)?(?: page| window| article| post| on \w+)?"
    r"|back to \D{1,12})\W*){1,6}"
)
_END = re.compile(
    r"(?i)^\W{0,3}(?:[上下前后]一[篇条则則页]|이전 ?글|다음 ?글"
    r"|(?:previous|next)(?: article| post)? ?:|友情链接|分享到)"
    r"|版[权權]所有|copyright ?[©(\d]|©.{0,40}\d{4}|all rights reserved|ICP[备证備]"
)
_MORE = re.compile(
    r"(?i)(?:read more|continue reading|mehr lesen|weiterlesen|lire la suite|leer más|阅读全文|查看详情)\W*$"
)
_LINES_OF_A_TEASER = 5
_SHORT_LINE = 100  # characters; a longer line is prose, whatever words it has
_PICTURE, _FILE, _A_LINE = 60, 20, 5  # what they count for, in characters
_IN_DOUBT = 0.5  # of a line that counts against
_FADING = 100  # characters of links after the headline, which halve the worth of what follows
_NAMED_BODY = 1.25


def body_of(tree: Element, title: str = "") -> Element:
    """A copy, which holds nothing but the body. `title` is the item's, as its list has it."""
    page = deepcopy(tree)
    for element in [*banners(page), *(one for one in page.iter() if not is_shown(one))]:
        element.clear(keep_tail=True)
    lines = lines_of(page)
    if not lines:
        return tree
    start = _headline(lines, title, stated_titles(tree))
    worth = _worth(lines, start, _margins(page, lines, start))
    totals: dict[Element, float] = defaultdict(float)
    for line, value in zip(lines, worth, strict=True):
        totals[line.block] += value
    for element in reversed(list(page.iter())):
        if (parent := element.getparent()) is not None:
            totals[parent] += totals[element]
    holders = {above for line in lines for above in (line.block, *line.block.iterancestors())}
    inner_first = (element for element in reversed(list(page.iter())) if element in holders)
    best = max(inner_first, key=lambda one: totals[one] * (_NAMED_BODY if _is_named(one, totals) else 1))
    if totals[best] <= 0:
        return page
    while best.tag in ("p", "li", "tr", "tbody", "ul", "ol") and totals[best.getparent()] > totals[best] / 2:
        best = best.getparent()
    _trim(best, lines, worth, start)
    return best


def _is_named(element: Element, totals: dict[Element, float]) -> bool:
    """One of several like sections is not the whole body."""
    return bool(_NAMES_A_BODY.search(_names(element))) and totals[element] >= totals[element.getparent()] * 0.9


def _names(element: Element) -> str:
    return " ".join(filter(None, map(element.get, ("id", "class", "itemprop"))))


def _headline(lines: list[Line], listed: str, stated: list[str]) -> int:
    """Its place among the lines, or -1."""
    listed, titles = folded(clean(listed)), list(map(folded, stated))

    def evidence(place: int) -> float:
        line, text = lines[place], folded(lines[place].text)
        if not 1 < len(text) < 2 * _SHORT_LINE or line.linked or _BREADCRUMB.search(line.text):
            return 0
        is_listed = is_same_title(text, listed) or is_same_title(listed, text)
        share = max(
            (len(text) / len(title) * (1 + title.startswith(text)) for title in titles if text in title), default=0
        )
        markup = {"h1": 2, "h2": 1, "h3": 1}.get(line.block.tag, 0) + bool(_NAMES_A_TITLE.search(_names(line.block)))
        has_byline = any(_BYLINE.search(one.text[:_SHORT_LINE]) for one in lines[place + 1 : place + 3])
        return 5 * is_listed + 1.5 * share + markup + 1.5 * (has_byline and not _BYLINE.search(line.text))

    scores = list(map(evidence, range(len(lines))))
    return scores.index(max(scores)) if max(scores) >= 2 else -1


def _margins(page: Element, lines: list[Line], start: int) -> set[Element]:
    """What holds the headline, or most of the page's prose, is no margin, whatever its name."""
    prose = Counter[Element]()
    for line in lines:
        if len(line.text) - line.linked > _SHORT_LINE / 2:
            prose.update(dict.fromkeys((line.block, *line.block.iterancestors()), len(line.text)))
    around = {lines[start].block, *lines[start].block.iterancestors()} if start >= 0 else set()
    searches = (form for form in page.iter("form") if form.xpath(".//input[not(@type='hidden')]|.//textarea"))
    apart, found = {*searches, *_teasers(lines)}, set[Element]()
    for element in page.iterdescendants():
        names = _names(element)
        is_named = margin_of(element.tag, element.get("role"), names) or _NAMES_A_TOOL.search(names) or element in apart
        is_main = element.tag == "body" or element in around
        is_main |= (
            prose[element] * 2 > prose[page] > 2 * _SHORT_LINE and element.tag != "footer" and "foot" not in names
        )
        if element.getparent() in found or (is_named and not is_main):
            found.add(element)
    return found


def _teasers(lines: list[Line]) -> Iterator[Element]:
    """The blocks that lead to other texts: a linked heading or a "read more", with a line or two beside it."""
    count = Counter(above for line in lines for above in line.block.iterancestors())
    for line in lines:
        is_heading = line.block.tag in ("h2", "h3", "h4") and line.linked * 2 > len(line.text)
        stays_here = any(is_file_link(link) or link.get("href", "").startswith("#") for link in line.links)
        if (is_heading or (line.linked and _MORE.search(line.text))) and not stays_here:
            yield from (above for above in line.block.iterancestors() if count[above] <= _LINES_OF_A_TEASER)


def _worth(lines: list[Line], start: int, margins: set[Element]) -> list[float]:
    worth: list[float] = []
    links, has_ended = 0.0, False
    for place, line in enumerate(lines):
        own, is_short = len(line.text) - line.linked, len(line.text) < _SHORT_LINE
        has_begun = any(value > 0 for value in worth[-50:])
        has_ended |= has_begun and is_short and bool(_END.search(line.text) or _heads_an_aside(lines, place))
        files = sum(map(is_file_link, line.links))
        if place == start or (is_short and not has_begun and _BYLINE.search(line.text)):
            value = 0.0
        elif place < start or line.block in margins or (has_ended and not files) or _is_a_label(line):
            value = -_IN_DOUBT * (len(line.text) + _A_LINE)
        elif line.linked > 2 * own + _A_LINE * line.pictures and not files:
            value = -_IN_DOUBT * min(line.linked, _SHORT_LINE / 4)
            links += line.linked * (start >= 0)
        else:
            value = (own + _FILE * files + _PICTURE * line.pictures) / (1 + (links / _FADING) ** 3)
        worth.append(value)
    return worth


def _heads_an_aside(lines: list[Line], place: int) -> bool:
    following = lines[place + 1 : place + 3]
    are_links = len(following) > 1 and all(one.linked and not any(map(is_file_link, one.links)) for one in following)
    return are_links and is_aside_heading(lines[place].text)


def _is_a_label(line: Line) -> bool:
    text = line.text
    is_tool = not line.pictures and _TOOL.fullmatch(text)
    return len(text) < _SHORT_LINE and bool(_BREADCRUMB.search(text) or _END.search(text) or is_tool)


def _trim(body: Element, lines: list[Line], worth: list[float], start: int) -> None:
    """Takes out the lines that frame it. One link at either end may well be the notice's own."""
    inside = set(body.iter())
    places = [place for place, line in enumerate(lines) if line.block in inside]
    own = [place for place in places if worth[place] > 0]
    for place in places:
        line = lines[place]
        is_link = line.linked > 0 and place > start and worth[place] >= -_SHORT_LINE / 8
        is_kept = own[0] <= place <= own[-1] or (is_link and own[0] - 1 <= place <= own[-1] + 1)
        if not is_kept or (worth[place] < 0 and _is_a_label(line)):
            line.erase()
