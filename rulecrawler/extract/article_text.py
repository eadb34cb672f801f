"""A page's text as lines: all that is visible, or the main text without menus and footers."""

import re
import warnings
from copy import deepcopy
from functools import cache, partial
from typing import Any

from lxml import etree
from selectolax.lexbor import LexborHTMLParser

from rulecrawler.core.text import BLOCKS, NOT_TEXT, clean
from rulecrawler.extract.trees import Element

_CELLS = frozenset({"td", "th"})
_UNSEEN = NOT_TEXT | {"head", "title", "iframe", "noframes", "noembed", "noscript", "select", "svg"}
_AS_HTML = {"head": "h2", "list": "ul", "item": "li", "row": "tr", "cell": "td", "lb": "br", "quote": "p", "ref": "a"}
_FURNITURE = re.compile(
    r"(?i)(?:^|\s)(?:(?:site|page|main|top|sub|left|side)[-_]?)?"
    r"(?:nav(?:bar|igation)?|menu|header|foot(?:er)?|sidebar|(?:bread)?crumbs?|copyright|banner|contentinfo)(?:\s|$)"
)
_ENOUGH_TEXT = 250  # characters
_SEARCHED_DEPTH = 40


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


def main_content(document: LexborHTMLParser, tree: Element, lines: list[str]) -> Element:
    """The main text, as a tree of its own. `tree` is the document's, and `lines` are its visible ones.

    Trafilatura decides where there is enough to go by. On a brief notice it either picks a stray paragraph, or gives
    the whole page as one run-on line, so such a page keeps all but the parts that are marked as its furniture.
    """
    found = _by_trafilatura(document)
    chosen = [] if found is None else visible_lines(found)
    if sum(map(len, chosen)) >= _ENOUGH_TEXT:
        longest = max(chosen, key=len).replace(" ", "")
        if len(longest) <= max(len(line.replace(" ", "")) for line in ("", *lines)):
            return found if (container := _container(tree, chosen)) is None else container
    only = (named[0] for named in map(tree.xpath, ("//article", "//main | //*[@role='main']")) if len(named) == 1)
    top = _without_furniture(next((element for element in only if visible_lines(element)), tree))
    return top if visible_lines(top) else tree


def _by_trafilatura(document: LexborHTMLParser) -> Element | None:
    document = document.clone()
    document.unwrap_tags(["form"])  # ASP.NET and others put the whole article in one, and trafilatura drops forms
    document.strip_tags(["script", "style"])
    if (found := _extractor()(document.html)) is None:
        return None
    for element in found.body.iter():
        element.tag = _AS_HTML.get(element.tag, element.tag)
        if element.tag == "a":
            element.set("href", element.get("target", ""))
    return found.body


def _container(tree: Element, chosen: list[str]) -> Element | None:
    """The element that holds these lines, if it holds little else: trafilatura drops signatures and lines of links."""
    top, ends = tree, [_squeezed(chosen[0]), _squeezed(chosen[-1])]
    for _ in range(_SEARCHED_DEPTH):
        texts = ((child, _squeezed("".join(child.itertext()))) for child in top if child.tag not in _UNSEEN | {"p"})
        if (inner := next((child for child, text in texts if all(end in text for end in ends)), None)) is None:
            break
        top = inner
    if top.tag in ("html", "body"):
        return None
    top = _without_furniture(top)
    return top if 1 <= _length(visible_lines(top)) / _length(chosen) <= 1.25 else None


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _length(lines: list[str]) -> int:
    return len(_squeezed("".join(lines)))


def _without_furniture(top: Element) -> Element:
    top = deepcopy(top)
    for element in list(top.iterdescendants()):
        if _is_furniture(element):
            element.clear(keep_tail=True)
    return top


def _is_furniture(element: Element) -> bool:
    """A wrapper with a class such as `has-sidebar` is none, and nor is what holds the page's heading."""
    names = f"{element.get('class', '')} {element.get('id', '')} {element.get('role', '')}"
    is_named = element.tag not in ("body", "h1") and _FURNITURE.search(names)
    return element.tag in ("nav", "aside", "footer", "button") or bool(is_named and element.find(".//h1") is None)


@cache
def _extractor() -> Any:
    """Loaded late: only the process that reads pages pays for it."""
    with warnings.catch_warnings(action="ignore"):  # its downloader, which we don't use, misses PySocks
        from trafilatura import bare_extraction
        from trafilatura.settings import Extractor

    return partial(bare_extraction, options=Extractor(output_format="python", fast=True, comments=False, links=True))
