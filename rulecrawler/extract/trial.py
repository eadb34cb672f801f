"""Runs a rule on a page for `rulecrawler test`: what each step gave, and hints where one found nothing."""

import datetime as dt
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, NamedTuple

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.i18n import Phrase
from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.core.text.clean import text_of_html
from rulecrawler.core.urls.parts import join
from rulecrawler.expressions.field import Field
from rulecrawler.expressions.patterns import Pattern
from rulecrawler.expressions.selectors import Selector
from rulecrawler.extract import extract, why_empty
from rulecrawler.extract.parse.trees import parse_html
from rulecrawler.extract.results import Extraction, Missing
from rulecrawler.extract.rows.rows import Row, area_of, find_rows, select_in_document
from rulecrawler.rules.rule import Rule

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
        return [Phrase("the page is JSON: read it with json: selectors")]
    document, hints = parse_html(page.text, budget), list[str]()
    for tag, what in (
        ("frame", Phrase("is a frameset, and these are its frames")),
        ("iframe", Phrase("embeds these frames")),
    ):
        sources = (join(page.url, frame.attributes["src"] or "") for frame in document.css(f"{tag}[src]"))
        if frames := [url for url in dict.fromkeys(sources) if url and url != page.url]:
            hints.append(Phrase("the page {0}; the list may be in one of them: {1}", what, " ".join(frames[:10])))
    links = sum(len(a.text(strip=True)) >= 12 for a in document.css("a[href]"))
    if document.css_first("input[type=password]") and links < 10:
        hints.append(Phrase("this looks like a login page: the rule may need a Cookie in headers"))
    elif document.css_first("script") and (links < 3 or (links < 10 and _FILLS_THE_PAGE.search(page.text))):
        hints.append(
            Phrase(
                "the list may be filled in by a script: find its request in the browser's developer tools (Network), "
                "and make that the crawl_url"
            )
        )
    if page.text.count("\ufffd") > 20:
        hints.append(Phrase("the page has many bytes that are not valid {0}: set encoding", page.encoding))
    return hints


def about_marker(marker: str, text: str) -> Hints:
    """`text` is where the marker was looked for."""
    loose = r"\s*".join("[\"']?" if c in "\"'" else re.escape(c) for c in marker[:500] if not c.isspace())
    if loose and (found := re.search(loose, text, re.I)):
        quotes = found[0].count('"') != marker.count('"') or found[0].count("'") != marker.count("'")
        how = Phrase("quotes, white space or case") if quotes else Phrase("white space or case")
        return Hints([Phrase("the marker differs from the page only in {0}", how)], found[0], is_certain=True)
    return Hints([], nearest(marker, text))


def about_regex(pattern: Pattern, text: str, budget: Budget) -> Hints:
    """How far the regex gets: the longest beginning of it that still matches."""
    source = pattern.source
    if found := _first_match(f"(?iu){source}", text, budget):
        return Hints(
            [Phrase("{0} would match if case were ignored: put (?i) in front", pattern.column)],
            found[1],
            is_certain=True,
        )
    for end in range(min(len(source) - 1, 200), 2, -1):
        if found := _first_match(source[:end], text, budget):
            return Hints(
                [Phrase("{0} matches as far as: {1}", pattern.column, source[:end])], _around(text, found[0], 0, 240)
            )
    return Hints([], nearest(re.sub(r"\\\w|\.[*+]\??|[\\()^$]", "", source), text))


def about_selector(selector: Selector, area: Row) -> Hints:
    """How far the selector gets, and which rows the page does have."""
    if selector.kind == "json":
        keys = ", ".join(list(area.value)[:20]) if isinstance(area.value, dict) else None
        return Hints([Phrase("the JSON has the keys: {0}", keys)] if keys else [], area.source[:240])
    hints, prefix = list[str](), "xpath:" if selector.kind == "xpath" else ""
    steps = [m.start() for m in re.finditer(r"(?<=[^/])/" if prefix else r"\s*>|\s+", selector.expression)]
    for end in reversed(steps):
        try:
            if count := len(select_in_document(Selector(selector.column, prefix + selector.expression[:end]), area)):
                hints.append(
                    Phrase("{0} matches as far as: {1} ({2} found)", selector.column, selector.expression[:end], count)
                )
                break
        except RunFailure:
            continue
    if not area.xml:
        rows = parse_html(area.source, area.budget).css("li:has(a), tr:has(a), dd:has(a), article:has(a)")
        groups = Counter(f"{_named(row.parent)} > {row.tag}" for row in rows if len(text_of_html(row.html or "")) > 15)
        if common := [f"{name} ({count})" for name, count in groups.most_common(3) if count > 1]:
            hints.append(Phrase("rows with links that the page does have: {0}", ", ".join(common)))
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


@dataclass
class Trial:
    area: str | None = None
    first_row: str | None = None
    found: Extraction | None = None
    failure: RunFailure | None = None
    hints: list[str] = field(default_factory=list)
    nearest: str | None = None


def try_rule(rule: Rule, page: Page, now: dt.datetime, budget: Budget) -> Trial:
    trial = Trial()
    try:
        trial.area = area_of(rule, page, budget).source
        found = trial.found = extract(rule, page, now, budget)
        if found.is_empty and not rule.allow_empty:
            trial.failure = why_empty(rule, page, found)
    except RunFailure as failure:
        trial.failure = failure
    if not trial.failure or trial.failure.status in (Status.AREA_NOT_FOUND, Status.NO_ITEMS):
        with suppress(RunFailure):
            trial.hints, trial.nearest, _ = _explain(rule, page, trial, budget)
    return trial


def _explain(rule: Rule, page: Page, trial: Trial, budget: Budget) -> Hints:
    if trial.area is None:
        specific = _about_markers(rule, page.text)
    else:
        area = area_of(rule, page, budget)
        if trial.found and (rows := find_rows(rule, area)):
            trial.first_row = rows[0].source
            return _about_fields(rule, rows[0], trial.found)
        if rule.item_selector and not (rule.item_regex and select_in_document(rule.item_selector, area)):
            specific = about_selector(rule.item_selector, area)
        else:
            assert rule.item_regex
            specific = about_regex(rule.item_regex, area.source, budget)
    reads_json = bool(rule.item_selector and rule.item_selector.kind == "json")
    is_explained = specific.is_certain or (reads_json and is_json(page, budget))
    general = [] if is_explained else about_page(page, budget)
    return Hints(specific.hints + general, specific.nearest)


def _about_markers(rule: Rule, text: str) -> Hints:
    begin, end = rule.area_begin or "", rule.area_end or ""
    if begin not in text:
        return about_marker(begin, text)
    rest = text.partition(begin)[2] if begin else text
    if end in text:
        return Hints([Phrase("area_end is in the page, but only before area_begin ends")], rest[:240])
    return about_marker(end, rest)


def _about_fields(rule: Rule, row: Row, found: Extraction) -> Hints:
    """For a field that is missing from every row, judged on the first."""
    if rule.remove_regex:
        row = row.rewritten(rule.remove_regex.remove(row.source, row.budget))
    if found.is_empty:
        lack = found.skipped[0].lack
        if lack == Missing.PLAIN_LINK:
            return Hints(
                [Phrase("the links are script calls: take the id with url_regex, and build the address with prefix")]
            )
        if lack == Missing.TITLE:
            return _about_field("title", rule.title, row)
        return _about_field("url", rule.url, row)
    if rule.date and len(found.undated) >= len(found.items) + len(found.filtered) and not found.notes:
        if found.undated[0]:
            return Hints(
                [Phrase("no date could be read from this text: set date_format, or narrow it down")], found.undated[0]
            )
        return _about_field("date", rule.date, row)
    return Hints([])


def _about_field(name: str, expression: Field, row: Row) -> Hints:
    if not expression:
        return Hints([Phrase("the row has no link with text: set {0}_selector or {0}_regex", name)])
    if expression.selector and not row.select(expression.selector):
        return Hints([Phrase("{0}_selector matches nothing in the first row", name)])
    if expression.pattern and not expression.selector and not expression.pattern.found_in(row.source, row.budget):
        return about_regex(expression.pattern, row.source, row.budget)
    if expression.pattern:
        return Hints([Phrase("{0}_regex gives no {0} from the first row", name)])
    gives = Phrase("has no href or src: select the link itself") if name == "url" else Phrase("has no text")
    return Hints([Phrase("what {0}_selector matches in the first row {1}", name, gives)])
