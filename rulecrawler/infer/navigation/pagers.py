"""The link to the list's next page, and the signs of a pager that has no such link."""

import re
from collections.abc import Iterator
from itertools import islice

from rulecrawler.core.text.clean import clean
from rulecrawler.core.urls.parts import host_of
from rulecrawler.expressions.selectors import compile_selector
from rulecrawler.extract.navigation.pager_labels import ARROWS, DOUBLE_ARROWS, LOAD_MORE, NEXT_NAME, NEXT_WORDS
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.navigation.controls import names_of
from rulecrawler.infer.page.selector_parts import classes, xpath_step
from rulecrawler.infer.ranking.candidate import ListCandidate
from rulecrawler.infer.tables.analysis import PageAnalysis

PAGER_NAME = re.compile(r"(?i)\bpag(?:e|es|er|ing|ination|inator)\b")
_CURRENT_NAME = re.compile(r"(?i)cur|active|selected|^on$|this|now")
_PAGE_KEY = re.compile(r"(?i)next(?:_?page)?(?:_?(?:url|link|href))?")
_CALLS_A_PAGER = re.compile(r"(?i)\w*pag(?:e|ing|ination)(?!view|yoffset|load|track)\w*(?:\.\w+)?\s*\(\s*[^\s)]")
_COUNTS_PAGES = re.compile(r"(?i)(?:total|last|max|num)_?pages?|pages?_?(?:count|total)|pages")
_LINKS_LOOKED_AT = 300
_LONGEST_LINK, _LONGEST_PAGER = 30, 200  # characters
_MOST_NUMBERS = 25
_RIGHT_BELOW, _BELOW, _ABOVE = 10, 200, 60  # elements
_DECORATION = 5  # characters around the words for "next", such as an arrow


def next_page_selector(candidate: ListCandidate) -> str | None:
    analysis = candidate.analysis
    if analysis.xml is not None:
        return 'link[rel="next"]' if analysis.xml.xpath('//link[@rel="next"][@href]') else None
    if not analysis.is_html:
        return next_page_member(analysis.data)
    for selector, link in _candidates(candidate):
        url = analysis.resolve(link.get("href", ""))
        if not url or url in candidate.addresses or url.partition("#")[0] == analysis.page.url:
            continue
        found = compile_selector("next_page_selector", selector).in_tree(analysis.outline.root, False, analysis.budget)
        if host_of(url) == host_of(analysis.page.url) and found and found[0].get("href") == link.get("href"):
            return selector
    return None


def next_page_member(document: object, path: str = "") -> str | None:
    """In JSON: a member such as `next` or `links.next` that holds an address."""
    for key, value in document.items() if isinstance(document, dict) and path.count(".") < 2 else ():
        if isinstance(value, str) and _PAGE_KEY.fullmatch(key) and value.startswith(("http", "/", "?")):
            return f"json:{path}{key}"
        if key.isascii() and key.isidentifier() and (found := next_page_member(value, f"{path}{key}.")):
            return found
    return None


def near_the_list(candidate: ListCandidate) -> list[Element]:
    """Without what stands in menus, side bars and footers."""
    near = around_rows(candidate.rows[0], candidate.rows[-1], candidate.analysis) if candidate.rows else []
    return [element for element in near if not candidate.analysis.places.of(element).by_tag or is_in_a_pager(element)]


def around_rows(first: Element, last: Element, analysis: PageAnalysis) -> list[Element]:
    """The elements below and above a list among which its pager would be."""
    outline, end = analysis.outline, analysis.outline.end(last)
    return [*outline.elements[end : end + _BELOW], *outline.before(first, _ABOVE)]


def is_in_a_pager(element: Element) -> bool:
    around = (element, *islice(element.iterancestors(), 3))
    names = (f"{names_of(part)} {part.get('aria-label', '')}" for part in around if part.tag != "body")
    return any(map(PAGER_NAME.search, names)) or bool(element.xpath("(.. | ../..)/*[normalize-space() = '2']"))


def marks_of_the_current(element: Element) -> list[str]:
    """XPath steps by which the current page's number differs from the others."""
    marks = [xpath_step(f"{element.tag}.{name}") for name in classes(element) if _CURRENT_NAME.search(name)]
    return marks + [f"{element.tag}[@{name}]" for name in ("aria-current", "disabled") if name in element.attrib]


def has_pager(candidate: ListCandidate) -> bool:
    """Whether something offers a further page: a "2" after a "1", a "Next", a script that draws them, a count."""
    analysis = candidate.analysis
    if not analysis.is_html:
        return _page_count(analysis.data) > 1
    near = near_the_list(candidate)
    texts = [analysis.outline.text(element) or element.get("value") or element.text or "" for element in near]
    for element, text in zip(near, texts, strict=True):
        if element.tag == "script" and len(text) < _LONGEST_PAGER * 5 and _CALLS_A_PAGER.search(text):
            return True
        if _can_be_clicked(element) and (NEXT_WORDS.fullmatch(text) or LOAD_MORE.fullmatch(text)):
            return True
        if _can_be_clicked(element) and text.strip("[] ") == "2" and _follows_a_one(element):
            return True
    return False


def _can_be_clicked(element: Element) -> bool:
    marks = " ".join(element.xpath("@class | ../@class"))
    if "disabled" in element.attrib or "disabled" in marks.lower():
        return False
    return element.tag in ("button", "input", "option") or "href" in element.attrib or "onclick" in element.attrib


def _follows_a_one(element: Element) -> bool:
    around = (" ".join(above.itertext()) for above in islice(element.iterancestors(), 2))
    return any(len(text) < _LONGEST_PAGER * 5 and re.search(r"(?<!\d)1\W+2(?!\d)", text) for text in around)


def _page_count(document: object, depth: int = 2) -> int:
    """In JSON: what a member such as `totalPages` says."""
    members = document.items() if isinstance(document, dict) and depth >= 0 else ()
    counts = (
        value if isinstance(value, int) and _COUNTS_PAGES.fullmatch(key) else _page_count(value, depth - 1)
        for key, value in members
    )
    return max(counts, default=0)


def last_page_number(candidate: ListCandidate) -> int:
    """The highest that the pager shows; 0 if it shows none."""
    outline = candidate.analysis.outline
    links = (e for e in near_the_list(candidate) if e.tag == "a" and _is_among_numbers(e, candidate.analysis))
    numbers = (int(text) for link in links if (text := outline.text(link)).isdecimal() and len(text) < 4)
    return max(numbers, default=_page_count(candidate.analysis.data))


def _candidates(candidate: ListCandidate) -> Iterator[tuple[str, Element]]:
    """Surest first: by `rel`, by its words, by its class, and then an arrow or a number in a row of numbers."""
    analysis, outline = candidate.analysis, candidate.analysis.outline
    for tag in ("a", "link"):
        yield from ((f'{tag}[rel~="next"]', link) for link in outline.select(f'{tag}[rel~="next"][href]')[:1])
    end = outline.order[candidate.rows[-1]] if candidate.rows else 0
    links = [a for a in outline.select("a[href]") if outline.size[a] < _LONGEST_LINK]
    links = sorted(links, key=lambda a: abs(outline.order[a] - end))[:_LINKS_LOOKED_AT]
    for link in links:
        if by_words := list(_by_words(link, analysis)):
            yield from ((selector, link) for selector in (*_by_class(link), *by_words))
    in_pager = [link for link in links if _is_among_numbers(link, analysis)]
    after_list = outline.end(candidate.rows[-1]) if candidate.rows else 0
    below = [link for link in links if 0 <= outline.order[link] - after_list < _RIGHT_BELOW]
    for link in in_pager + below:
        yield from ((selector, link) for selector in _by_class(link))
    yield from _by_arrow(ARROWS, in_pager, analysis)
    for link in in_pager:
        yield from ((selector, link) for selector in _after_current(link, analysis))
    yield from _by_arrow(DOUBLE_ARROWS, in_pager, analysis)


def _by_arrow(arrows: tuple[str, ...], links: list[Element], analysis: PageAnalysis) -> Iterator[tuple[str, Element]]:
    for arrow in arrows:
        yield from ((f'xpath://a[normalize-space()="{arrow}"]', a) for a in links if analysis.outline.text(a) == arrow)


def _by_words(link: Element, analysis: PageAnalysis) -> Iterator[str]:
    if words := NEXT_WORDS.fullmatch(analysis.outline.text(link)):
        yield f'xpath://a[contains(., "{words[1]}")][string-length(normalize-space()) < {len(words[0]) + _DECORATION}]'
    for name in ("title", "aria-label"):
        if (value := link.get(name, "")) == clean(value) and '"' not in value and NEXT_WORDS.fullmatch(value):
            yield f'a[{name}="{value}"]'
    for image in link.iter("img"):
        if '"' not in (value := image.get("alt", "")) and NEXT_WORDS.fullmatch(value):
            yield f'xpath://a[img/@alt="{value}"]'


def _by_class(link: Element) -> Iterator[str]:
    yield from (f"a.{name}" for name in classes(link) if NEXT_NAME.search(name))
    parent = link.getparent()
    yield from (f"{parent.tag}.{name} > a" for name in classes(parent) if NEXT_NAME.search(name))


def _is_among_numbers(link: Element, analysis: PageAnalysis) -> bool:
    """Whether the link stands among a few numbered links. A calendar has more, or keeps them in a table."""
    for pager in islice(link.iterancestors(), 2):
        is_small = analysis.outline.size[pager] < _LONGEST_PAGER and pager.tag not in ("tr", "tbody")
        if is_small and 0 < sum(analysis.outline.text(a).isdigit() for a in pager.iter("a")) < _MOST_NUMBERS:
            return True
    return False


def _after_current(link: Element, analysis: PageAnalysis) -> Iterator[str]:
    number = analysis.outline.text(link)
    for element, down in ((link, ""), (link.getparent(), "/a")):
        before = element.getprevious()
        if number.isdecimal() and before is not None and analysis.outline.text(before) == str(int(number) - 1):
            marks = marks_of_the_current(before) + ([before.tag] if before.tag != element.tag else [])
            pager = before.getparent()
            for within in [*(xpath_step(f"{pager.tag}.{name}") for name in classes(pager)), pager.tag]:
                yield from (f"xpath://{within}/{mark}/following-sibling::{element.tag}[1]{down}" for mark in marks)
