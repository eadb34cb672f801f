"""A copy of a page to look at and click on. It has the page's text and styles, and nothing that runs or loads."""

import re
from collections.abc import Iterator, Mapping
from html import escape

from lxml import etree
from lxml.html.defs import empty_tags
from lxml.html.defs import tags as known_tags

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.core.urls.parts import join
from rulecrawler.extract.parse.links import base_of
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.page.outline import Outline

_LEFT_OUT = frozenset(
    """script noscript template iframe frame frameset noframes object embed noembed applet meta link base title svg
    math audio video source track canvas area param""".split()
)
_KEPT_TAGS = known_tags | {"main", "nobr"}
_KEPT_ATTRIBUTES = frozenset(
    """class id style colspan rowspan width height align valign bgcolor color size face border cellpadding cellspacing
    dir lang hidden alt type value open role""".split()
)
_CSS_THAT_LOADS = re.compile(
    r"""@import(?:\s*url\([^)]*\))?[^;{]*;?|@font-face\s*\{[^}]*\}?|(?:url|image-set)\((?!\s*["']?data:)[^)]*\)?""",
    re.I,
)
_HAS_DOCTYPE = re.compile(r"\s*(?:<\?[^>]*>\s*)?<!doctype", re.I)
_MARKS = """
    * { cursor: pointer !important; animation: none !important; }
    [data-unstyled] :is([hidden], [style]):not(input) {
        display: revert !important; visibility: visible !important; opacity: 1 !important; position: static !important;
    }
    [data-hover] { outline: 2px dashed #1d2324 !important; }
    [data-row] { outline: 2px solid #0f8b84 !important; outline-offset: -2px !important; }
    [data-url] { text-decoration: underline 2px #2563eb !important; }
    [data-title] { background: #ffe79a !important; color: #1d2324 !important; }
    [data-date] { background: #c9ecd3 !important; color: #1d2324 !important; }
    [data-summary] { background: #ffdcc2 !important; color: #1d2324 !important; }
    [data-field] { background: #e6dcff !important; color: #1d2324 !important; }
"""


def style_sheets(page: Page, budget: Budget) -> list[str]:
    """The addresses of the sheets that style the page on a screen."""
    base = base_of(page.url, page.text, budget)
    found = (_sheet_address(link, base) for link in Outline(page.text, budget).root.iter("link"))
    return list(dict.fromkeys(filter(None, found)))


def inert_copy(page: Page, sheets: Mapping[str, str], budget: Budget) -> str:
    """Each element has its number in the page's order as `data-n`. `sheets` has the text of each style sheet."""
    outline, base = Outline(page.text, budget), base_of(page.url, page.text, budget)
    doctype = "<!doctype html>" if _HAS_DOCTYPE.match(page.text) else ""
    return doctype + "".join(_pieces(outline, sheets, base)) + _style(_MARKS)


def _pieces(outline: Outline, sheets: Mapping[str, str], base: str) -> Iterator[str]:
    walk = etree.iterwalk(outline.root, events=("start", "end"))
    for event, element in walk:
        is_copied = element.tag not in _LEFT_OUT and element.tag != "style"
        tag = element.tag if element.tag in _KEPT_TAGS else "span"
        if event == "end":
            yield f"</{tag}>" if is_copied and tag not in empty_tags else ""
            yield escape(element.tail or "")
        elif is_copied:
            yield f'<{tag} data-n="{outline.order[element]}"{_attributes(element)}>{escape(element.text or "")}'
        else:
            walk.skip_subtree()
            css = element.text if element.tag == "style" else sheets.get(_sheet_address(element, base) or "")
            yield _style(css) if css and _is_for_screens(element) else ""


def _attributes(element: Element) -> str:
    kept = {name: value for name, value in element.attrib.items() if name in _KEPT_ATTRIBUTES}
    if "style" in kept:
        kept["style"] = _CSS_THAT_LOADS.sub("", kept["style"])
    if kept.get("type", "").lower() in ("hidden", "password"):
        kept.pop("value", None)
    if kept.get("type", "").lower() == "password":  # or the browser would fill in the console's own
        del kept["type"]
    if element.tag == "a" and "href" in element.attrib:
        kept["href"] = "#"  # so that it is still styled as a link
    return "".join(f' {name}="{escape(value)}"' for name, value in kept.items())


def _style(css: str) -> str:
    return "<style>" + _CSS_THAT_LOADS.sub("", css).replace("</", r"<\/") + "</style>"


def _sheet_address(link: Element, base: str) -> str | None:
    is_sheet = link.get("rel", "").lower().split() == ["stylesheet"] and link.get("href")
    return join(base, link.get("href")) if is_sheet and _is_for_screens(link) else None


def _is_for_screens(element: Element) -> bool:
    return element.get("media", "").strip().lower() != "print"
