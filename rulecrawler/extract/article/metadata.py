"""The title and the date of publication, where a page states them plainly. Where it says two things, there is none."""

import datetime as dt
import re
from collections.abc import Iterable, Iterator

from rulecrawler.core import limits
from rulecrawler.core.text.clean import clean
from rulecrawler.core.text.titles import completes
from rulecrawler.dates.parser import read_dates
from rulecrawler.extract.parse.trees import Element, text_of

_TITLE_NAMES = frozenset({"og:title", "articletitle", "dc.title", "dcterms.title", "twitter:title", "headline"})
_DATE_NAMES = frozenset(
    "article:published_time og:published_time datepublished pubdate publishdate publish_date publish-date "
    "publication_date citation_publication_date dc.date.issued dcterms.issued firstpublishedtime".split()
)
_BEFORE_SITE_NAME = re.compile(r"\s[-–—·»:]+\s|\s*[|｜_]\s*|(?<=[^\x00-\u2e7f])-+|-+(?=[^\x00-\u2e7f])")
_LINKED_DATA_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
_PUBLISHED = re.compile(
    r"(?:[发發][布佈表文稿]|[发發]布|添加|录入)(?:时间|時間|日期|于|於)|(?:公開|掲載|投稿)日時?|(?:작성|등록|게시)일자?"
    r"|(?:^|(?<=[|·•] ))(?:date )?(?:published|posted|publication date|veröffentlicht|publié|publicado|pubblicato)\b"
    r"(?: (?:on|at|am|le|el|em|il)\b)?",
    re.I,
)
# "Date:" alone may be that of an event. Beside an author, a source or a count of views it is the page's own.
_DATED = re.compile(r"(?:(?<!\w)|(?<=\d))(?:时间|時間|日期|date) ?[:：]", re.I)
_BYLINE = re.compile(
    r"(?:来源|來源|作者|编辑|发布[人者]|[点點][击擊]|[浏瀏][览覽]|阅读|author|source|views)\w{0,2} ?[:：]", re.I
)
_NEXT_LABEL = re.compile(r"[^\W\d]{2,} ?[:：]|[|｜。]|\b(?:updated|modified)\b", re.I)
_YEAR = re.compile(r"\d{4}|[〇○零一二]{2}..年|令和|平成|民[國国]")
_BYLINE_LENGTH = 200


def page_title(tree: Element) -> str:
    """`<title>`; failing that, what the metadata or the first heading says."""
    headings = (text_of(heading) for tag in ("h1", "h2") for heading in tree.iter(tag))
    return _title_tag(tree) or next(_metadata(tree, _TITLE_NAMES), "") or next(filter(None, headings), "")


def stated_titles(tree: Element) -> list[str]:
    return list(filter(None, [_title_tag(tree), *_metadata(tree, _TITLE_NAMES)]))


def full_title(listed: str, tree: Element, lines: list[str]) -> str | None:
    """The whole of a title that a list cut short with an ellipsis."""
    if not (stem := listed.rstrip(".… \ufffd")) or not listed.endswith(("...", "…")):
        return None
    tag = _title_tag(tree)
    named = tree.xpath("//*[contains(@class, 'tit') or contains(@id, 'tit')][not(.//a)][not(ancestor::a)]")
    for candidates in (
        map(text_of, tree.iter("h1")),
        (line for line in lines if tag.startswith(line)),
        (text_of(heading) for heading in tree.xpath("(//h2|//h3|//h4)[not(.//a)][not(ancestor::a)]")),
        (_without_site_name(title, len(stem)) for title in _metadata(tree, _TITLE_NAMES)),
        (line for element in named if (line := text_of(element)) in lines),
        [_without_site_name(tag, len(stem))],
    ):
        whole = {t for t in candidates if completes(listed, t) and not t.endswith(("...", "…"))}
        if whole:
            return whole.pop()[: limits.TITLE_LENGTH] if len(whole) == 1 else None
    return None


def stated_date(tree: Element, lines: list[str], now: dt.datetime, language: str) -> dt.date | None:
    """It must name its year, and not lie ahead of `now`."""
    for texts in (_marked_dates(tree), _labelled_dates(lines), _lone_times(tree, lines)):
        days = {read_dates([[text]], None, now, language).days[0] for text in set(texts) if _YEAR.search(text)}
        if possible := [day for day in days if day and day.year > 1970 and (day - now.date()).days <= 1]:
            return possible[0] if len(possible) == 1 else None
    return None


def _title_tag(tree: Element) -> str:
    return next((text_of(title) for title in tree.iter("title") if title.getparent().tag != "svg"), "")


def _without_site_name(title: str, known: int) -> str:
    """The first `known` characters are the article's. With several separators after them, its end can't be told."""
    separators = list(_BEFORE_SITE_NAME.finditer(title, known))
    return title if not separators else title[: separators[0].start()] if len(separators) == 1 else ""


def _metadata(tree: Element, names: frozenset[str]) -> Iterator[str]:
    for meta in tree.iter("meta"):
        name = meta.get("property") or meta.get("name") or meta.get("itemprop") or ""
        if name.lower() in names and (content := clean(meta.get("content", ""))):
            yield content


def _marked_dates(tree: Element) -> Iterator[str]:
    yield from _metadata(tree, _DATE_NAMES)
    for script in tree.iterfind(".//script[@type='application/ld+json']"):
        yield from _LINKED_DATA_DATE.findall(script.text or "")
    for element in tree.xpath("//*[@itemprop='datePublished'] | //time[@pubdate or contains(@class, 'publish')]"):
        yield element.get("datetime") or element.get("content") or text_of(element)


def _labelled_dates(lines: list[str]) -> Iterator[str]:
    for line in lines:
        if len(line) <= _BYLINE_LENGTH and (
            label := _PUBLISHED.search(line) or (_BYLINE.search(line) and _DATED.search(line))
        ):
            yield _NEXT_LABEL.split(line[label.end() :].lstrip(" :："), 1)[0][:60]


def _lone_times(tree: Element, lines: list[str]) -> Iterable[str]:
    """A `<time>` in an article's header, or on a line of its own; one in a sentence may be a deadline."""
    whole_lines = set(lines)
    return [
        time.get("datetime") or text_of(time)
        for time in tree.xpath("//time[not(ancestor::aside or ancestor::nav or ancestor::li or ancestor::table)]")
        if text_of(time) in whole_lines or time.xpath("ancestor::header/ancestor::article")
    ]
