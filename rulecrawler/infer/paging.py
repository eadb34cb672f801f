"""The link to the list's next page."""

import re
from collections.abc import Iterator

from rulecrawler.core.text import clean
from rulecrawler.core.urls import host_of
from rulecrawler.expressions.selectors import compile_selector
from rulecrawler.extract.trees import Element
from rulecrawler.infer.listing import Listing
from rulecrawler.infer.steps import classes, xpath_step
from rulecrawler.infer.survey import Survey

_WORDS = re.compile(
    r"(?i)\W*((?:go to )?(?:the )?next(?: page| \d+| results)?|older(?: posts| entries| news| articles)?"
    r"|previous entries|下一?[页頁]|后一?页|次へ|次の?ページへ?|次の\d+件|다음(?: ?페이지)?|weiter|nächste(?: seite)?"
    r"|ältere(?: beiträge| einträge)?|(?:page )?suivante?|(?:página )?siguiente|próxim[ao](?: página)?|seguinte"
    r"|(?:pagina )?successiv[ao]|avanti|volgende|następna|další|nästa|næste|neste|seuraava|sonraki"
    r"|следующая(?: страница)?|след|далее|дальше|впер[её]д|наступна)\W*"
)
_ARROWS = (">", "›", "→")
_DOUBLE_ARROWS = ("»", ">>")  # tried last, since they often lead to the last page
_NEXT_NAME = re.compile(r"(?i)(?:^|[-_]|page)next(?:$|[-_]|page)")
_CURRENT_NAME = re.compile(r"(?i)cur|active|selected|^on$|this")
_PAGE_KEY = re.compile(r"(?i)next(?:_?page)?(?:_?(?:url|link|href))?")


def next_page_selector(listing: Listing) -> str | None:
    survey = listing.survey
    if survey.xml is not None:
        return 'link[rel="next"]' if survey.xml.xpath('//link[@rel="next"][@href]') else None
    if not survey.is_html:
        return None
    for selector, link in _candidates(listing):
        url = survey.resolve(link.get("href", ""))
        if not url or url in listing.addresses or url.partition("#")[0] == survey.page.url:
            continue
        found = compile_selector("next_page_selector", selector).in_tree(survey.outline.root, False, survey.budget)
        if host_of(url) == host_of(survey.page.url) and found and found[0].get("href") == link.get("href"):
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


def _candidates(listing: Listing) -> Iterator[tuple[str, Element]]:
    """Surest first: by `rel`, by its words, by its class, and then an arrow or a number in a row of numbers."""
    survey, outline = listing.survey, listing.survey.outline
    for tag in ("a", "link"):
        yield from ((f'{tag}[rel~="next"]', link) for link in outline.select(f'{tag}[rel~="next"][href]')[:1])
    end = outline.order[listing.rows[-1]] if listing.rows else 0
    links = [a for a in outline.select("a[href]") if outline.size[a] < 30]
    links = sorted(links, key=lambda a: abs(outline.order[a] - end))[:300]
    for link in links:
        if by_words := list(_by_words(link, survey)):
            yield from ((selector, link) for selector in (*_by_class(link), *by_words))
    in_pager = [link for link in links if _is_among_numbers(link, survey)]
    after_list = end + sum(1 for _ in listing.rows[-1].iter()) if listing.rows else 0
    below = [link for link in links if 0 <= outline.order[link] - after_list < 10]
    for link in in_pager + below:
        yield from ((selector, link) for selector in _by_class(link))
    yield from _by_arrow(_ARROWS, in_pager, survey)
    for link in in_pager:
        yield from ((selector, link) for selector in _after_current(link, survey))
    yield from _by_arrow(_DOUBLE_ARROWS, in_pager, survey)


def _by_arrow(arrows: tuple[str, ...], links: list[Element], survey: Survey) -> Iterator[tuple[str, Element]]:
    for arrow in arrows:
        yield from ((f'xpath://a[normalize-space()="{arrow}"]', a) for a in links if survey.outline.text(a) == arrow)


def _by_words(link: Element, survey: Survey) -> Iterator[str]:
    if words := _WORDS.fullmatch(survey.outline.text(link)):
        yield f'xpath://a[contains(., "{words[1]}")][string-length(normalize-space()) < {len(words[0]) + 5}]'
    for name in ("title", "aria-label"):
        if (value := link.get(name, "")) == clean(value) and '"' not in value and _WORDS.fullmatch(value):
            yield f'a[{name}="{value}"]'
    for image in link.iter("img"):
        if '"' not in (value := image.get("alt", "")) and _WORDS.fullmatch(value):
            yield f'xpath://a[img/@alt="{value}"]'


def _by_class(link: Element) -> Iterator[str]:
    yield from (f"a.{name}" for name in classes(link) if _NEXT_NAME.search(name))
    parent = link.getparent()
    yield from (f"{parent.tag}.{name} > a" for name in classes(parent) if _NEXT_NAME.search(name))


def _is_among_numbers(link: Element, survey: Survey) -> bool:
    """A calendar has more of them than a pager, or keeps them in a table's cells."""
    for pager, _ in zip(link.iterancestors(), range(2), strict=False):
        is_small = survey.outline.size[pager] < 200 and pager.tag not in ("tr", "tbody")
        if is_small and 0 < sum(survey.outline.text(a).isdigit() for a in pager.iter("a")) < 25:
            return True
    return False


def _after_current(link: Element, survey: Survey) -> Iterator[str]:
    number = survey.outline.text(link)
    for element, down in ((link, ""), (link.getparent(), "/a")):
        before = element.getprevious()
        if number.isdecimal() and before is not None and survey.outline.text(before) == str(int(number) - 1):
            marks = [xpath_step(f"{before.tag}.{name}") for name in classes(before) if _CURRENT_NAME.search(name)]
            marks += [before.tag] if before.tag != element.tag else []
            pager = before.getparent()
            for within in [*(xpath_step(f"{pager.tag}.{name}") for name in classes(pager)), pager.tag]:
                yield from (f"xpath://{within}/{mark}/following-sibling::{element.tag}[1]{down}" for mark in marks)
