"""A page's text as lines: all that is visible, or the main text without boilerplate."""

import re
import warnings
from copy import deepcopy
from functools import cache, partial
from typing import Any

from lxml import etree

from rulecrawler.core.text.clean import BLOCKS, NOT_TEXT, clean
from rulecrawler.extract.parse.trees import Element, whole_text

_BOILERPLATE = re.compile(
    r"(?i)(?:^|\s)(?:(?:site|page|main|top|sub|left|side)[-_]?)?"
    r"(?:nav(?:bar|igation)?|menu|header|foot(?:er)?|sidebar|(?:bread)?crumbs?|copyright|banner|contentinfo)(?:\s|$)"
)
_NAMES_A_BANNER = re.compile(
    r"(?i)cookie|consent|gdpr|dsgvo|rgpd|privacy[-_ ]?(?:banner|notice|bar|popup)|\bcmp|\bcc[-_]|\bccc\b"
    r"|onetrust|didomi|usercentrics|tarteaucitron|klaro|iubenda|truste|osano"
)
_ABOUT_COOKIES = re.compile(
    r"(?i)cookie|куки|çerez|eväste|ciastecz|kolačić|\bsüti|kakor|témoins|クッキー|쿠키|隐私|隱私|privacy|datenschutz"
    r"|(?:on|from) your (?:device|computer)|tracking|personal data"
)
_ACCEPTS = re.compile(
    r"(?i)^(?:i |yes,? i |alle |tout )?(?:ac+e[pt]|accett|aceit|akzept|akcept|agree|allow|zustimm|einverst|j.accepte)"
    r"|^(?:ok|got it|принять|согласен|kabul et|同意\w{0,2}|接受\w{0,4}|동의)\W*$"
)
_MAIN_PART = "descendant-or-self::*[self::main or self::article or @role='main']"
_CONTROL_LENGTH = 40  # characters
_UNNAMED_BANNER_LENGTH = 1500
_UNNAMED_BANNER_LEVELS = 3  # above its button
_CELLS = frozenset({"td", "th"})
_UNSEEN = NOT_TEXT | {"head", "title", "iframe", "noframes", "noembed", "noscript", "select", "svg"}
_AS_HTML = {"head": "h2", "list": "ul", "item": "li", "row": "tr", "cell": "td", "lb": "br", "quote": "p", "ref": "a"}
_ENOUGH_TEXT = 250  # characters
_SEARCHED_DEPTH = 40
_LITTLE_ELSE = 1.25  # times the chosen text, which its container may hold
_SECTION_TEXT = 20  # characters outside links, below which a block is no part of the text
_MOST_LINKED = 0.3  # of a section's text
_OTHER_MATTER = re.compile(r"(?i)comment|related|teaser|recommend|share|promo|widget|\bcard|\bcol\b|\bcol-")


def without_boilerplate(top: Element) -> Element:
    """A copy."""
    top = deepcopy(top)
    for element in list(top.iterdescendants()):
        if is_boilerplate(element):
            element.clear(keep_tail=True)
    return top


def is_boilerplate(element: Element) -> bool:
    """A wrapper with a class such as `has-sidebar` is none, and nor is what holds the page's heading."""
    is_named = element.tag not in ("body", "h1") and _BOILERPLATE.search(_names(element))
    return element.tag in ("nav", "aside", "footer", "button") or bool(is_named and element.find(".//h1") is None)


def without_banners(tree: Element) -> Element:
    """A copy, if the page has any. What holds the page's own heading or its main part is no banner."""
    if not _banners(tree):
        return tree
    tree = deepcopy(tree)
    for banner in _banners(tree):
        banner.clear(keep_tail=True)
    return tree


def _banners(tree: Element) -> list[Element]:
    controls = (control for control in tree.iter("button", "a", "input") if _accepts(control))
    suspects = [*filter(_is_marked_as_banner, tree.iter()), *map(_block_about_cookies, controls)]
    return [suspect for suspect in suspects if suspect is not None and not _holds_the_page(suspect, tree)]


def _is_marked_as_banner(element: Element) -> bool:
    """A name alone is not enough: a council has a consent agenda."""
    if _is_dialog(element):
        return True
    is_named = element.attrib and _NAMES_A_BANNER.search(f"{_names(element)} {element.get('aria-label', '')}")
    if not is_named or element.tag in ("a", "span", "li", "td") or element.xpath("ancestor::article"):
        return False
    return bool(_ABOUT_COOKIES.search(whole_text(element))) or any(map(_accepts, element.iter("button", "a", "input")))


def _is_dialog(element: Element) -> bool:
    is_modal = element.get("aria-modal") == "true"
    return is_modal or element.tag == "dialog" or element.get("role") in ("dialog", "alertdialog")


def _accepts(control: Element) -> bool:
    label = control.get("value", "") if control.tag == "input" else whole_text(control)
    return len(label) <= _CONTROL_LENGTH and bool(_ACCEPTS.search(label))


def _block_about_cookies(control: Element) -> Element | None:
    for block in list(control.iterancestors("div", "section", "form", "aside"))[:_UNNAMED_BANNER_LEVELS]:
        text = whole_text(block)
        if len(text) > _UNNAMED_BANNER_LENGTH:
            break
        if len(text) > 2 * _CONTROL_LENGTH and "cookie" in text.lower():
            return block
    return None


def _holds_the_page(element: Element, tree: Element) -> bool:
    if element.tag in ("html", "body") or element.xpath(_MAIN_PART):
        return True
    headings = element.findall(".//h1")
    if not headings or len(headings) < len(tree.findall(".//h1")):
        return False
    are_a_banners_own = all(_ABOUT_COOKIES.search(whole_text(heading)) for heading in headings)
    return not (are_a_banners_own and element.find(".//button") is not None)


def _names(element: Element) -> str:
    return f"{element.get('class', '')} {element.get('id', '')} {element.get('role', '')}"


def plain_lines(text: str) -> list[str]:
    return [line for line in map(clean, text.splitlines()) if line]


def visible_lines(top: Element, is_xml: bool = False) -> list[str]:
    """A line for each block, and for each row of a table."""
    parts: list[str] = []
    preformatted = 0
    walk = etree.iterwalk(top, events=("start", "end"))
    for event, node in walk:
        starts = event == "start"
        if node.tag in _CELLS:
            parts.append(" ")
        elif is_xml or node.tag in BLOCKS:
            parts.append("\n")
        if node.tag == "pre":
            preformatted += 1 if starts else -1
        if starts and node.tag in _UNSEEN and node is not top and not is_xml:
            walk.skip_subtree()
        elif text := node.text if starts else node is not top and node.tail:
            parts.append(text if preformatted else text.replace("\n", " "))
    return [line for line in map(clean, "".join(parts).split("\n")) if line]


def main_content(tree: Element) -> Element:
    """The main text of a document, as a tree of its own.

    Trafilatura decides where there is enough to go by. On a brief notice it either picks a stray paragraph, or gives
    the whole page as one run-on line, so such a page keeps all but the parts that are marked as its boilerplate.
    """
    page = without_banners(tree)
    lines = visible_lines(page)
    found = _by_trafilatura(page)
    chosen = [] if found is None else visible_lines(found)
    if sum(map(len, chosen)) >= _ENOUGH_TEXT and _longest(chosen) <= _longest(lines):
        whole = _with_other_sections(page, chosen)
        return next(top for top in (whole, _container(page, chosen), found) if top is not None)
    only = (named[0] for named in map(page.xpath, ("//article", "//main | //*[@role='main']")) if len(named) == 1)
    top = without_boilerplate(next((element for element in only if visible_lines(element)), page))
    return top if visible_lines(top) else tree


def _by_trafilatura(tree: Element) -> Element | None:
    """It gets our own tree's source, in which every name is one that its parser can take."""
    tree = deepcopy(tree)
    etree.strip_tags(tree, "form")  # ASP.NET and others put the whole article in one, and trafilatura drops forms
    etree.strip_elements(tree, "script", "style", with_tail=False)
    try:
        found = _extractor()(etree.tostring(tree, method="html", encoding="unicode"))
    except (ValueError, RecursionError, etree.LxmlError):
        return None
    if found is None:
        return None
    for element in found.body.iter():
        element.tag = _AS_HTML.get(element.tag, element.tag)
        if element.tag == "a":
            element.set("href", element.get("target", ""))
    return found.body


def _container(tree: Element, chosen: list[str]) -> Element | None:
    """The element that holds these lines, if it holds little else: trafilatura drops signatures and lines of links."""
    top = _holder(tree, [chosen[0], chosen[-1]])
    if top.tag in ("html", "body"):
        return None
    top = without_boilerplate(top)
    return top if 1 <= _length(visible_lines(top)) / _length(chosen) <= _LITTLE_ELSE else None


def _with_other_sections(tree: Element, chosen: list[str]) -> Element | None:
    """Trafilatura may take only one of several like blocks. If it did, this is the element that holds them all."""
    taken = _squeezed("".join(chosen))
    block = _holder(tree, [max(chosen, key=len)])
    around = None
    while block.tag not in ("html", "body", "main") and _length(visible_lines(block)) <= 2 * len(taken):
        parent = block.getparent()
        sections = [other for other in parent if other is not block and _is_further_section(other, block)]
        if any(_squeezed(max(visible_lines(section), key=len)) not in taken for section in sections):
            around = parent
        block = parent
    if around is None:
        return None
    of_chosen = _holder(tree, [chosen[0], chosen[-1]])
    return without_boilerplate(of_chosen if of_chosen in around.iterancestors() else around)


def _is_further_section(other: Element, block: Element) -> bool:
    """Whether it is built like the block, and is neither a list of links nor the teaser of another text."""
    classes, theirs = block.get("class", "").split(), other.get("class", "").split()
    if other.tag != block.tag or classes[:1] != theirs[:1]:
        return False
    is_within_text = block.getparent().tag in ("main", "article") or block.getparent().find("h1") is not None
    if not (classes or is_within_text or block.tag in ("article", "section")):
        return False
    if is_boilerplate(other) or _OTHER_MATTER.search(" ".join([*theirs, other.get("id", "")])):
        return False
    if other.xpath(".//h2/a[not(starts-with(@href, '#'))][@href] | .//h3/a[not(starts-with(@href, '#'))][@href]"):
        return False
    length = _length(visible_lines(without_boilerplate(other)))
    linked = sum(_length(visible_lines(link)) for link in other.iter("a"))
    return length - linked >= _SECTION_TEXT and linked <= _MOST_LINKED * length


def _holder(tree: Element, lines: list[str]) -> Element:
    """The innermost element, other than a paragraph, that has all these lines in it."""
    top, wanted = tree, list(map(_squeezed, lines))
    for _ in range(_SEARCHED_DEPTH):
        texts = ((child, _squeezed("".join(child.itertext()))) for child in top if child.tag not in _UNSEEN | {"p"})
        inner = next((child for child, text in texts if all(line in text for line in wanted)), None)
        if inner is None:
            break
        top = inner
    return top


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _length(lines: list[str]) -> int:
    return len(_squeezed("".join(lines)))


def _longest(lines: list[str]) -> int:
    return max((len(_squeezed(line)) for line in lines), default=0)


@cache
def _extractor() -> Any:
    """Loaded late: only the process that reads pages pays for it."""
    with warnings.catch_warnings(action="ignore"):  # its downloader, which we don't use, misses PySocks
        from trafilatura import bare_extraction
        from trafilatura.settings import Extractor

    return partial(bare_extraction, options=Extractor(output_format="python", fast=True, comments=False, links=True))
