"""Writes a candidate as a rule's columns, with the simplest selector that finds its rows and no others."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from functools import cache, reduce
from itertools import islice
from typing import Any, NamedTuple

from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.text.clean import common_start
from rulecrawler.core.urls.patterns import DOCUMENT_TYPES
from rulecrawler.extract import extract
from rulecrawler.extract.parse.trees import Element
from rulecrawler.extract.results import Extraction
from rulecrawler.extract.rows.fields import read_link, read_title
from rulecrawler.extract.rows.rows import ElementRow
from rulecrawler.infer.page.outline import Outline
from rulecrawler.infer.page.selector_parts import (
    BARE,
    GENERATED,
    POSITION,
    Steps,
    anchors,
    as_xpath,
    classes,
    name_cost,
    steps,
)
from rulecrawler.infer.ranking.candidate import ListCandidate, Read
from rulecrawler.infer.tables.analysis import PageAnalysis
from rulecrawler.infer.tables.table import spread
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule, read_field
from rulecrawler.rules.validation import Checker

_TRIES, _LEVELS, _NEAREST_MISSES = 120, 12, 3
_STRAYS_READ, _ROWS_COMPARED, _ELEMENTS_PER_ROW, _CHILDREN_PER_ROW, _NAMES_TRIED = 60, 20, 60, 12, 4
_OF_THE_LINK = ("title_selector", "url_selector")  # which read the row's link where they are empty
_FOLDER = re.compile(r"[A-Za-z_./:-]{3,}[/?]")  # without numbers, which may be this year's
_FILE_TYPE = re.compile(rf"(?i)\.(?:{DOCUMENT_TYPES})$")

# Costs, on the scale of `steps`.
_UNANCHORED = 1.4  # a class alone may turn up elsewhere on the page tomorrow
_UNANCHORED_TAG = 6  # and a tag alone surely will
_IDLE_ROWS = 0.9  # for also matching rows that give no item, which every run would count as skipped
_MANY_IDLE_ROWS = 3 * _IDLE_ROWS
_ANCHORED_TAG = 1.6
_TAG_AS_ANCHOR = 2.5
_A_LEVEL_UP, _A_LINK_OF_A_CHAIN, _AT_ANY_DEPTH = 0.2, 0.25, 0.15
_DEAREST_PARENT, _SHARE_OF_A_PARENT = 2.6, 0.25
_HOLDS, _LACKS, _DIRECTLY = 0.5, 0.6, 0.2
_NO_HEADINGS = 1.8
_BY_ADDRESS = POSITION - 0.4


class _Tried(NamedTuple):
    strays: int  # other elements that would give an item
    cost: float
    selector: str
    others: list[Element]


def row_selector(rows: list[Element], outline: Outline, gives_item: Callable[[Element], bool]) -> str:
    wanted, gives_item = set(rows), cache(gives_item)
    tried: list[_Tried] = []

    def attempt(selectors: Steps) -> None:
        for selector, cost in sorted(selectors.items(), key=lambda pair: (pair[1], len(pair[0])))[:_TRIES]:
            if any(not best.strays and best.cost <= cost for best in tried):
                return
            found = outline.select(selector)
            others = [element for element in found if element not in wanted]
            if len(found) - len(others) == len(wanted):
                strays = sum(map(gives_item, others[:_STRAYS_READ])) + len(others[_STRAYS_READ:])
                idle = _IDLE_ROWS * bool(others) + _MANY_IDLE_ROWS * (len(others) * 2 > len(rows))
                tried.append(_Tried(strays, cost + idle, selector, others))

    def closest() -> list[_Tried]:
        return sorted(tried, key=lambda t: (t.strays, len(t.others), t.cost))[:_NEAREST_MISSES]

    own = _shared(rows, steps)
    attempt(_by_names(rows, own))
    for near in closest():
        attempt(_narrowed(near, rows, gives_item))
    if min((t.strays for t in tried), default=1):
        attempt(_by_position(rows, own, outline))
        for near in closest():
            attempt(_narrowed(near, rows, gives_item))
    return min(tried, key=lambda t: t[:2]).selector if tried else rows[0].tag


def _shared(elements: list[Element], names: Callable[[Element], Steps]) -> Steps:
    """The cheapest steps that fit them all, and the bare tag."""
    each = [names(element) for element in dict.fromkeys(elements)]
    common = sorted((cost, step) for step, cost in each[0].items() if all(step in other for other in each))
    return {step: cost for place, (cost, step) in enumerate(common) if place < _NAMES_TRIED or step == elements[0].tag}


def _levels(rows: list[Element]) -> Iterator[list[Element]]:
    """The rows' parents, their grandparents, and so on."""
    wanted = set(rows)
    level = [row for row in rows if wanted.isdisjoint(islice(row.iterancestors(), 4))]
    while level := list(dict.fromkeys(e.getparent() for e in level if e.tag != "html")):
        yield level


def _by_names(rows: list[Element], own: Steps) -> Steps:
    """A row's own step, alone or under an element that has a name."""
    ends = {step: min(cost, _ANCHORED_TAG) if step == rows[0].tag else cost for step, cost in own.items()}
    found = {step: cost + (_UNANCHORED if cost < BARE else _UNANCHORED_TAG) for step, cost in own.items()}
    chain = ""
    parents: Steps = {}
    for height, level in enumerate(islice(_levels(rows), _LEVELS)):
        names = _shared(level, anchors)
        for anchor, cost in names.items():
            is_bare_tag = anchor.isalnum() and cost >= BARE and anchor != "table"
            cost += height * _A_LEVEL_UP + _TAG_AS_ANCHOR * is_bare_tag
            for end, more in ends.items():
                found[f"{anchor} > {chain}{end}"] = cost + more + height * _A_LINK_OF_A_CHAIN
                found[f"{anchor} {end}"] = cost + more + _AT_ANY_DEPTH
                for parent, extra in parents.items():
                    found[f"{anchor} {parent} > {end}"] = cost + more + min(extra, _DEAREST_PARENT) * _SHARE_OF_A_PARENT
        parents = parents or names
        chain = f"{level[0].tag} > {chain}"
    return found


def _narrowed(near: _Tried, rows: list[Element], gives_item: Callable[[Element], bool]) -> Steps:
    """With a condition that the rows meet: on what they hold or lack, on their links, or on their place."""
    if not near.others:
        return {}
    few = spread(rows, _ROWS_COMPARED)
    conditions = {f":has({step})": cost / 2 + _HOLDS for step, cost in _held_by_all(few).items()}
    if strays := list(filter(gives_item, near.others[:_ROWS_COMPARED])):
        conditions |= {f":not(:has({step}))": cost / 2 + POSITION for step, cost in _held_by_all(strays).items()}
    lacking = Counter(name for other in near.others for name in classes(other))
    conditions |= {f":not(.{name})": name_cost(name) / 2 + _LACKS for name, _ in lacking.most_common(_NAMES_TRIED + 1)}
    conditions[":not(:has(th))"] = _NO_HEADINGS
    for test in _address_tests(rows):
        conditions[test if rows[0].tag == "a" else f":has(a{test})"] = _BY_ADDRESS
    first = min(row.getparent().index(row) for row in few) + 1
    ends = {f":nth-child(n+{first})": POSITION, ":not(:last-child)": POSITION}
    conditions |= ends | {"".join(ends): 2 * POSITION}
    return {near.selector + condition: near.cost - _IDLE_ROWS + cost for condition, cost in conditions.items()}


def _address_tests(rows: list[Element]) -> Iterator[str]:
    addresses = [next((a.get("href") for a in row.iter("a") if a.get("href")), "") for row in rows]
    if start := _FOLDER.match(common_start(addresses)):
        yield f'[href^="{start[0]}"]'
    if file_type := _FILE_TYPE.search(addresses[0]):
        yield f'[href*="{file_type[0]}" i]'


def _held_by_all(rows: list[Element]) -> Steps:
    return reduce(lambda ours, theirs: {step: ours[step] for step in ours if step in theirs}, map(_held, rows))


def _held(row: Element) -> Steps:
    found: Steps = {}
    for element in islice(row.iterdescendants(), _ELEMENTS_PER_ROW):
        for step, cost in steps(element).items():
            found[step] = cost
            if element.getparent() is row:
                found[f"> {step}"] = cost + _DIRECTLY
    for place, child in enumerate(row[:_CHILDREN_PER_ROW], 1):
        step, cost = f"> {child.tag}:nth-child({place})", POSITION + place / 100
        found[step] = cost
        if child.find(".//a") is not None:
            found[f"{step} a"] = cost + _DIRECTLY
    return found


def _by_position(rows: list[Element], own: Steps, outline: Outline) -> Steps:
    """The last resort: the way down from the nearest element with a name of its own, with places where needed."""
    path: list[tuple[str, str]] = []
    for level in _levels(rows):
        names = sorted(_shared(level, anchors).items(), key=lambda pair: pair[1])
        top = level[0]
        if len(level) == 1 and (unique := [step for step, _ in names if len(outline.select(step)) == 1]):
            path.insert(0, (unique[0], ""))
            break
        place = f":nth-of-type({len(list(top.itersiblings(top.tag, preceding=True))) + 1})" if len(level) == 1 else ""
        path.insert(0, (top.tag, place))

    def written(parts: list[tuple[str, str]]) -> str:
        return " > ".join(step + place for step, place in parts)

    count = len(outline.select(f"{written(path)} > {rows[0].tag}"))
    for index, (step, _) in enumerate(path):
        shorter = [*path[:index], (step, ""), *path[index + 1 :]]
        if len(outline.select(f"{written(shorter)} > {rows[0].tag}")) == count:
            path = shorter
    return {f"{written(path)} {joint}{end}": 3 * GENERATED + cost for end, cost in own.items() for joint in ("> ", "")}


def expressions(candidate: ListCandidate) -> dict[str, str]:
    """Those that find the rows and read their fields."""
    analysis, fields = candidate.analysis, candidate.field_expressions()
    if candidate.table.row_expressions:
        return candidate.table.row_expressions | fields
    check = Checker(fields)
    title, url = read_field(check, "title"), read_field(check, "url")

    def gives_item(element: Element) -> bool:
        source = analysis.outline.source(element) if title.pattern or url.pattern else ""
        row = ElementRow(element, source, analysis.budget, xml=False)
        link = read_link(url, row)
        return bool(link and analysis.leads_somewhere(link, fields.get("prefix")) and read_title(title, row))

    return {"item_selector": row_selector(candidate.rows, analysis.outline, gives_item)} | fields


def widened(
    columns: Mapping[str, Any], others: Mapping[str, Iterable[str]], wanted: Set[Read], analysis: PageAnalysis
) -> tuple[dict[str, Any], Extraction | None]:
    """The rule that reads most of the `wanted` items, with one of the `others` as an alternative in its selectors."""

    def reading(row: dict[str, Any]) -> tuple[dict[str, Any], Extraction | None]:
        return row, tried(row, analysis)

    def merit(option: tuple[dict[str, Any], Extraction | None]) -> int:
        items = option[1].items if option[1] else []
        dates = {(title, url): day for title, url, day in wanted}
        right = [item for item in items if (item.title, item.url) in dates]
        return len(items) + len(right) + sum(bool(i.date) and dates[i.title, i.url] in (None, i.date) for i in right)

    best = reading({**columns, "item_selector": ", ".join([columns["item_selector"], *others["item_selector"]])})
    for name in ("url_selector", "title_selector", "date_selector"):
        own = columns.get(name, "a" if name in _OF_THE_LINK else None)
        choices = (
            one for other in others.get(name, ()) if own and other != own for one in (other, *_either(own, other))
        )
        best = max([best, *(reading(best[0] | {name: one}) for one in choices)], key=merit)
    return best


def _either(selector: str, other: str) -> list[str]:
    """Selectors that read what the one or the other does. In XPath, either may come first."""
    if is_css(selector) and is_css(other):
        return [f"{selector}, {other}"]
    paths = as_xpath(selector), as_xpath(other)
    return [f"xpath:{first} | self::*[not({first})]/{second}" for first, second in (paths, paths[::-1])]


def is_css(selector: object) -> bool:
    return isinstance(selector, str) and not selector.startswith(("xpath:", "json:")) and "::" not in selector


def tried(row: Mapping[str, Any], analysis: PageAnalysis) -> Extraction | None:
    """What a crawl would read with this row of `rules`; None if it would fail."""
    try:
        rule = Rule(RuleRow({"app_name": "Draft", "crawl_url": analysis.page.url, **row}), analysis.zone)
        found = extract(rule, analysis.page, analysis.now, analysis.budget)
    except RunFailure as failure:
        if failure.status in (Status.TIMEOUT, Status.TOO_LARGE):
            raise
        return None
    return None if found.is_empty else found
