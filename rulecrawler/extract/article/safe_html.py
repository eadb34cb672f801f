"""A part of a page as HTML that is safe to show: it runs nothing, has no style, and loads only pictures."""

import re
from copy import deepcopy
from html import escape

import nh3
from lxml import etree

from rulecrawler.core.text.clean import BLOCKS
from rulecrawler.core.urls.parts import host_of
from rulecrawler.core.urls.patterns import is_document
from rulecrawler.extract.article.lines import is_shown
from rulecrawler.extract.article.links import file_name
from rulecrawler.extract.parse.links import Resolver
from rulecrawler.extract.parse.trees import Element

_TAGS = set(
    "a b blockquote br caption code dd del div dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i img ins li ol p pre "
    "s strong sub sup table tbody td tfoot th thead tr u ul".split()
)
_SPANS = {"colspan", "rowspan"}
_ATTRIBUTES = {"*": set(), "a": {"href"}, "img": {"src", "alt"}, "td": _SPANS, "th": _SPANS, "ol": {"start"}}
_LAZY = ("data-src", "data-original", "data-lazy-src", "data-actualsrc", "data-url", "src", "data-srcset", "srcset")
_EMBEDDED = {"iframe": "src", "embed": "src", "object": "data", "video": "src"}
_MAY_BE_EMPTY = frozenset({"br", "hr", "img", "td", "th"})
_NUMBER = re.compile(r"[0-9]{1,3}")
_DEEPEST = 100  # elements; browsers and feed readers give up on far deeper ones
_CLEANERS = {
    with_pictures: nh3.Cleaner(
        tags=_TAGS,
        attributes=_ATTRIBUTES if with_pictures else _ATTRIBUTES | {"img": {"alt"}},
        url_schemes={"http", "https", "mailto"},
        url_relative="deny",
        link_rel="noopener noreferrer nofollow",
    )
    for with_pictures in (True, False)
}


def sanitized(source: str, with_pictures: bool = True) -> str:
    """Without pictures, each stays as an `img` that has no address."""
    return _CLEANERS[with_pictures].clean(source).strip()


def as_paragraphs(lines: list[str]) -> str:
    return "".join(f"<p>{escape(line, quote=False)}</p>" for line in lines)


def safe_html(top: Element, resolver: Resolver) -> str:
    """With absolute addresses, and a link in place of what a frame or a viewer shows."""
    top = deepcopy(top)
    top.tail = None
    for element in list(top.iterdescendants()):
        if not is_shown(element):
            element.clear(keep_tail=True)
            element.tag = "span"
    for element in list(top.iter()):
        _rewrite(element, resolver)
    _drop_empty(top)
    if top.tag in ("td", "th", "li", "dd", "caption"):
        top.tag = "div"
    source = etree.tostring(top, method="html", encoding="unicode")
    return sanitized(f"<table>{source}</table>" if top.tag in ("tr", "tbody", "thead") else source)


def _rewrite(element: Element, resolver: Resolver) -> None:
    tag = element.tag
    if shown := element.get("pdfsrc") or (tag in _EMBEDDED and element.get(_EMBEDDED[tag])):
        element.clear(keep_tail=True)
        address = resolver.resolve(shown) or ""
        element.tag, element.text = "a", file_name(address) if is_document(address) else _host(address)
        element.set("href", address)
    elif tag == "img":
        written = (element.get(name, "").strip() for name in _LAZY)
        addresses = (
            resolver.resolve(one.split(", ")[-1].rsplit(" ", 1)[0] if re.search(r" [\d.]+[wx]$", one) else one)
            for one in written
            if one
        )
        if source := next(filter(None, addresses), None):
            element.set("src", source)
        else:
            element.tag = "span"
    elif tag == "a" and not (link := element.get("href", "")).lower().startswith("mailto:"):
        if target := resolver.resolve(link):
            element.set("href", target)
        else:
            element.tag = "span"
    elif tag not in _TAGS:
        element.tag = "div" if tag in BLOCKS else "s" if tag == "strike" else "span"
    for name in (*_SPANS, "start"):
        if not _NUMBER.fullmatch(element.get(name, "1")):
            del element.attrib[name]


def _host(address: str) -> str:
    """A saved page's addresses may be relative."""
    return host_of(address) if address.startswith("http") else ""


def _drop_empty(top: Element) -> None:
    """Also unwraps what is nested too deep."""
    depths, filled = {top: 0}, set()
    for element in top.iterdescendants():
        depths[element] = depths[element.getparent()] + 1
    for element in reversed(depths):
        if element in filled or element.tag == "img" or (element.text or "").strip():
            filled |= {element, element.getparent()}
        elif (element.tail or "").strip():
            filled.add(element.getparent())
    for element, depth in depths.items():
        is_kept = element in filled or (element.tag in _MAY_BE_EMPTY and element.getparent() in filled)
        if depth and (not is_kept or depth > _DEEPEST):
            element.tag = (
                "br" if element.tag in BLOCKS and (element.tail or "").strip() and not len(element) else "span"
            )
    etree.strip_tags(top, "span")
