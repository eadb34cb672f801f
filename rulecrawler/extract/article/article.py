"""Turns a page into title, text, links and a hash: for the crawl's articles, for `page` and for `import` alike."""

import datetime as dt
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple

from lxml import etree

from rulecrawler.core import limits
from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.core.urls.parts import host_of, join
from rulecrawler.expressions.patterns import compile_pattern
from rulecrawler.expressions.selectors import Selector, compile_selector
from rulecrawler.extract.article.body import body_of
from rulecrawler.extract.article.lines import plain_lines, visible_lines
from rulecrawler.extract.article.links import NO_HOST, FileResolver, Link, links_in, without_repeats
from rulecrawler.extract.article.metadata import full_title, page_title, stated_date
from rulecrawler.extract.article.safe_html import as_paragraphs, safe_html
from rulecrawler.extract.parse.language import language_of
from rulecrawler.extract.parse.limits import LIGHT_MARKUP
from rulecrawler.extract.parse.links import Resolver
from rulecrawler.extract.parse.trees import Element, is_xml, mirror, parse_html, parse_xml
from rulecrawler.extract.rows.rows import JsonRow, Row

TEXT_LENGTH = 1_000_000  # characters; the rest is left out
HTML_LENGTH = 3 * TEXT_LENGTH  # beyond which only the text is kept
MOST_LINKS = 5_000
_SEARCHED_TAGS = 10 * LIGHT_MARKUP  # in a page with more, looking for the main text would take many seconds


@dataclass
class Article:
    title: str  # the page's own; empty if it has none
    text: str  # a line for each paragraph
    links: list[Link]  # those in the text, and the attachments of the whole page
    full_title: str | None = None  # the listed title, if it was cut short and the page completes it
    date: dt.date | None = None
    notes: list[str] = field(default_factory=list)
    missed_selector: bool = False
    html: str = ""  # the same as `text`, with its tables, links and pictures

    @property
    def content_hash(self) -> str:
        return sha256(self.text.encode()).hexdigest()


class Selected(NamedTuple):
    """One thing that a selector found."""

    source: str
    text: str
    links: list[Link]
    element: Element = None  # if it is HTML


class Document:
    """A page, parsed as what it is: HTML, a fragment of it, XML, JSON or plain text. Raises RunFailure."""

    def __init__(self, page: Page, budget: Budget) -> None:
        budget.before_heavy_step()
        self._page, self._budget = page, budget
        self._originals: dict[Element, Any] = {}
        self.is_xml = is_xml(page.text)
        self.is_html = not self.is_xml and not page.is_plain_text
        if self.is_xml:
            self.tree = parse_xml(page.text, budget)
        else:
            self._html = parse_html(page.text if self.is_html else "", budget)
            assert self._html.root is not None
            self.tree = mirror(self._html.root, self._originals)
        written = next(iter(self.tree.xpath("//base/@href", smart_strings=False)), "")
        self.base = join(page.url or "about:blank", written) or page.url
        self._resolver = Resolver(self.base, page.encoding) if self.base else FileResolver(written, page.encoding)
        self.links = without_repeats(links_in(self.tree, self._resolver))

    @cached_property
    def lines(self) -> list[str]:
        """All the text that a reader sees."""
        return visible_lines(self.tree, self.is_xml) if self.is_html or self.is_xml else plain_lines(self._page.text)

    def select(self, selector: Selector) -> list[Selected]:
        return [self._match(found) for found in self._found(selector)]

    def article(self, now: dt.datetime, selector: Selector | None = None, listed_title: str = "") -> Article:
        """`now` is in the zone that decides the calendar day."""
        lines = self.lines
        matches = [self._match(found) for found in _outermost(self._found(selector))] if selector else []
        parts = matches or [self._main(listed_title)]
        html = "".join(map(self._html_of, parts))
        text = "\n".join(visible_lines(self._tree_of(html)))
        if len(html) > HTML_LENGTH:
            html = as_paragraphs(text[:TEXT_LENGTH].splitlines())
        links = [link for part in parts for link in part.links]
        links = without_repeats([*links, *(link for link in self.links if link.attachment)])
        title = page_title(self.tree)[: limits.TITLE_LENGTH]
        article = Article(
            title, text[:TEXT_LENGTH], links[:MOST_LINKS], missed_selector=bool(selector and not matches), html=html
        )
        article.full_title = full_title(listed_title, self.tree, lines)
        article.date = stated_date(self.tree, lines, now, language_of(self._page))
        if article.missed_selector:
            article.notes.append("content_selector matches nothing, so the text was found automatically")
        if len(text) > TEXT_LENGTH:
            article.notes.append(f"the text was cut at {TEXT_LENGTH:,} characters")
        if len(links) > MOST_LINKS:
            article.notes.append(f"only the first {MOST_LINKS:,} links were kept")
        return article

    def _main(self, listed_title: str) -> Selected:
        if not self.is_html or self._page.text.count("<") > _SEARCHED_TAGS:
            return Selected("", "\n".join(self.lines), self.links)
        body = body_of(self.tree, listed_title)
        inside = {link.url for link in links_in(body, self._resolver) if link.text}
        return Selected("", "", [link for link in self.links if link.url in inside], body)

    def _html_of(self, part: Selected) -> str:
        return (
            as_paragraphs(part.text.splitlines()) if part.element is None else safe_html(part.element, self._resolver)
        )

    def _tree_of(self, source: str) -> Element:
        return mirror(parse_html(source, self._budget).root)  # type: ignore[arg-type]

    def _found(self, selector: Selector) -> list[Any]:
        if selector.kind == "json":
            return Row(self._page.text, self._budget).select(selector)
        return selector.in_tree(self.tree, self.is_xml, self._budget)

    def _match(self, found: Any) -> Selected:
        if etree.iselement(found):
            original = self._originals.get(found)
            source = original.html if original else etree.tostring(found, encoding="unicode", with_tail=False)
            text, links = "\n".join(visible_lines(found, self.is_xml)), links_in(found, self._resolver)
            return Selected(source, text, links, None if self.is_xml else found)
        source = found if isinstance(found, str) else JsonRow(found, self._budget).source
        if self.is_html or "<" not in source:
            return Selected(source, "\n".join(plain_lines(source)), [])
        tree = self._tree_of(source)
        return Selected(source, "\n".join(visible_lines(tree)), links_in(tree, self._resolver), tree)


def _outermost(found: list[Any]) -> list[Any]:
    """Without the elements that lie inside another of them, whose text would come twice."""
    elements = set(filter(etree.iselement, found))
    return [one for one in found if not etree.iselement(one) or elements.isdisjoint(one.iterancestors())]


def read_article(
    page: Page, now: dt.datetime, content_selector: str | None = None, listed_title: str = "", *, budget: Budget
) -> Article:
    """Raises RunFailure."""
    selector = compile_selector("content_selector", content_selector) if content_selector else None
    return Document(page, budget).article(now, selector, listed_title)


class Overview(NamedTuple):
    title: str
    text: str
    links: list[Link]
    content_hash: str
    nodes: list[str] | None  # the source of each, if there was a selector


def survey(
    page: Page,
    now: dt.datetime,
    selector: str | None = None,
    match: str | None = None,
    same_host: bool = False,
    *,
    budget: Budget,
) -> Overview:
    """For a look at a page: the text that an article would have, but every link. A selector narrows both.

    The page of a file has an empty `url`.
    """
    document, nodes = Document(page, budget), None
    if selector:
        compiled = compile_selector("--select", selector)
        matches = document.select(compiled)
        article = document.article(now, compiled) if matches else Article(page_title(document.tree), "", [])
        links, nodes = without_repeats(link for one in matches for link in one.links), [one.source for one in matches]
    else:
        article, links = document.article(now), document.links
    if match:
        pattern = compile_pattern("--match", match)
        links = [link for link in links if pattern.found_in(link.url, budget) or pattern.found_in(link.text, budget)]
    if same_host:
        home = page.url or document.base or NO_HOST
        links = [link for link in links if host_of(join(home, link.url) or home) == host_of(home)]
    return Overview(article.title, article.text, links, article.content_hash, nodes)
