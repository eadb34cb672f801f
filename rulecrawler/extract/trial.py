"""Why a step of a rule found nothing: the nearest text of the page, and what kind of page it is."""

import re
from collections import Counter
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, NamedTuple

from rulecrawler.core.budget import Budget
from rulecrawler.core.errors import RunFailure
from rulecrawler.core.page import Page
from rulecrawler.core.text.clean import text_of_html
from rulecrawler.core.urls.parts import join
from rulecrawler.expressions.patterns import Pattern
from rulecrawler.expressions.selectors import Selector
from rulecrawler.extract.parse.trees import parse_html
from rulecrawler.extract.rows.rows import Row, select_in_document

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_FILLS_THE_PAGE = re.compile(
    r"\.ajax\(|\.getJSON\(|\bfetch\(|XMLHttpRequest|\baxios\b|\bv-for=|\bng-repeat=|__NEXT_DATA__"
)


class Hints(NamedTuple):
    hints: list[str]
    nearest: str | None = None
    is_certain: bool = False  # this is the whole cause, so guesses about the page would only distract


def is_json(page: Page, budget: Budget) -> bool:
    return page.text.lstrip()[:1] in ("{", "[") and Row(page.text, budget).value is not None


def about_page(page: Page, budget: Budget) -> list[str]:
    """Reasons why a page may hold no list at all."""
    if is_json(page, budget):
        return ["the page is JSON: read it with json: selectors"]
    document, hints = parse_html(page.text, budget), []
    for tag, what in (("frame", "is a frameset, and these are its frames"), ("iframe", "embeds these frames")):
        sources = (join(page.url, frame.attributes["src"] or "") for frame in document.css(f"{tag}[src]"))
        if frames := [url for url in dict.fromkeys(sources) if url and url != page.url]:
            hints.append(f"the page {what}; the list may be in one of them: {' '.join(frames[:10])}")
    links = sum(len(a.text(strip=True)) >= 12 for a in document.css("a[href]"))
    if document.css_first("input[type=password]") and links < 10:
        hints.append("this looks like a login page: the rule may need a Cookie in headers")
    elif document.css_first("script") and (links < 3 or (links < 10 and _FILLS_THE_PAGE.search(page.text))):
        hints.append(
            "the list may be filled in by a script: find its request in the browser's developer tools (Network), "
            "and make that the crawl_url"
        )
    if page.text.count("\ufffd") > 20:
        hints.append(f"the page has many bytes that are not valid {page.encoding}: set encoding")
    return hints


def about_marker(marker: str, text: str) -> Hints:
    """`text` is where the marker was looked for."""
    loose = r"\s*".join("[\"']?" if c in "\"'" else re.escape(c) for c in marker[:500] if not c.isspace())
    if loose and (found := re.search(loose, text, re.I)):
        quotes = found[0].count('"') != marker.count('"') or found[0].count("'") != marker.count("'")
        how = "quotes, white space or case" if quotes else "white space or case"
        return Hints([f"the marker differs from the page only in {how}"], found[0], is_certain=True)
    return Hints([], nearest(marker, text))


def about_regex(pattern: Pattern, text: str, budget: Budget) -> Hints:
    """How far the regex gets: the longest beginning of it that still matches."""
    source = pattern.source
    if found := _first_match(f"(?iu){source}", text, budget):
        return Hints(
            [f"{pattern.column} would match if case were ignored: put (?i) in front"], found[1], is_certain=True
        )
    for end in range(min(len(source) - 1, 200), 2, -1):
        if found := _first_match(source[:end], text, budget):
            return Hints([f"{pattern.column} matches as far as: {source[:end]}"], _around(text, found[0], 0, 240))
    return Hints([], nearest(re.sub(r"\\\w|\.[*+]\??|[\\()^$]", "", source), text))


def about_selector(selector: Selector, area: Row) -> Hints:
    """How far the selector gets, and which rows the page does have."""
    if selector.kind == "json":
        keys = f"the JSON has the keys: {', '.join(list(area.value)[:20])}" if isinstance(area.value, dict) else None
        return Hints([keys] if keys else [], area.source[:240])
    hints, prefix = [], "xpath:" if selector.kind == "xpath" else ""
    steps = [m.start() for m in re.finditer(r"(?<=[^/])/" if prefix else r"\s*>|\s+", selector.expression)]
    for end in reversed(steps):
        try:
            if count := len(select_in_document(Selector(selector.column, prefix + selector.expression[:end]), area)):
                hints.append(f"{selector.column} matches as far as: {selector.expression[:end]} ({count} found)")
                break
        except RunFailure:
            continue
    if not area.xml:
        rows = parse_html(area.source, area.budget).css("li:has(a), tr:has(a), dd:has(a), article:has(a)")
        groups = Counter(f"{_named(row.parent)} > {row.tag}" for row in rows if len(text_of_html(row.html or "")) > 15)
        if common := [f"{name} ({count})" for name, count in groups.most_common(3) if count > 1]:
            hints.append(f"rows with links that the page does have: {', '.join(common)}")
    names = re.findall(r"""[.#"']([\w-]{2,})""", selector.expression) or re.findall(r"\w+", selector.expression)
    return Hints(hints, nearest(names[0], area.source) if names else None)


def nearest(wanted: str, text: str) -> str | None:
    """The stretch of `text` that is most like `wanted`."""
    wanted, lowered = wanted[:200].lower(), text.lower()
    size, starts = min(4, len(wanted)), set()
    for offset in range(0, len(wanted) - size + 1, 2):
        found = re.finditer(re.escape(wanted[offset : offset + size]), lowered)
        starts |= {max(0, m.start() - offset) for m, _ in zip(found, range(100), strict=False)}
    if not starts:
        return text.strip()[:240] or None
    best = max(sorted(starts), key=lambda s: SequenceMatcher(None, wanted, lowered[s : s + len(wanted)]).ratio())
    return _around(text, best, 40, len(wanted) + 120)


def _around(text: str, place: int, before: int, after: int) -> str:
    return text[max(0, place - before) : place + after]


def _first_match(source: str, text: str, budget: Budget) -> tuple[int, str] | None:
    try:
        pattern = Pattern("the regex", source)
    except RunFailure:
        return None
    return next(((m.start(), m[0][:240]) for m in pattern.matches(text, budget, 1)), None)


def _named(node: "LexborNode | None") -> str:
    """A selector for the node, by way of its nearest ancestor that has a name."""
    tags: list[str] = []
    while node is not None and node.is_element_node and len(tags) < 4:
        name = f"#{node.id}" if node.id else "".join(f".{c}" for c in (node.attributes.get("class") or "").split()[:1])
        tags.insert(0, f"{node.tag}{name}")
        if name:
            break
        node = node.parent
    return " > ".join(tags)
