"""Which column holds the titles."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from math import prod
from posixpath import commonprefix
from statistics import fmean

from rulecrawler.core.text import BLOCKS
from rulecrawler.extract.trees import Element
from rulecrawler.infer import weights
from rulecrawler.infer.outline import Outline
from rulecrawler.infer.steps import HEADINGS
from rulecrawler.infer.table import Column, Table

_NAMES_A_TITLE = re.compile(
    r"(?i)tit(?:le|el|re|ulo|olo)|\btit\b|headline|subject|betreff|标题|標題|題名|件名|제목|заголов"
)
_NAMES_A_NAME = re.compile(r"(?i)name|heading|topic|thema|名称|назван")
_NAMES_ANOTHER_PART = re.compile(
    r"(?i)summary|desc|excerpt|abstract|intro|snippet|author|byline|user|categor|\btags?\b|comment|more|subtit"
    r"|location|venue|share|摘要|简介|作者|来源|单位|部门|类别"
)
_WIDE = re.compile("[\u2e80-\u9fff\uac00-\ud7af]")
_LETTER = re.compile(r"[^\W\d_]")
_DIGITS = re.compile(r"\d+")
_JUST_A_DATE = re.compile(
    r"\W*(?:\d{1,4}\s?[-/.年月]\s?\d\d?[\d\W月日]*|\w{3,9}\.? \d\d?,? \d{4}|\d\d?\.? \w{3,9}\.? \d{4})\W*"
)
_CUT = re.compile(r"\s*(?:\.{2,}|…+)$")


@lru_cache(maxsize=65536)
def letters(text: str) -> float:
    """How much a text says; an ideograph says as much as two or three letters."""
    return len(_LETTER.findall(text)) + (weights.IDEOGRAPH_LETTERS - 1) * len(_WIDE.findall(text))


def wordiness(text: str) -> float:
    """1 for a text of a title's length, less for a menu's word, a number or a paragraph."""
    said = letters(text)
    return min(1.0, (said + 1) / weights.TITLE_LETTERS, (weights.PARAGRAPH_LETTERS / (said + 1)) ** 1.2)


def choose_title(table: Table) -> Column | None:
    found = {column: signals(column, table) for column in table.texts if any(column.values)}
    plausible = [column for column, own in found.items() if _is_plausible(own)]

    def score(column: Column) -> float:
        own = found[column]
        return prod(own.values()) * _beside_others(column, plausible, own) - column.cost * weights.COST_OF_SELECTOR

    return _in_full(max(found, key=score), table) if found else None


def _is_plausible(own: dict[str, float]) -> bool:
    return own["filled"] * own["varied"] * own["wordy"] * own.get("whole", 1) > weights.PLAUSIBLE_TITLE


def signals(column: Column, table: Table) -> dict[str, float]:
    values = [value for value in column.values if value]
    few = values[:: len(values) // 12 + 1]
    variety = (len(set(values)) + 2 * len({_DIGITS.sub("", value) for value in values})) / (3 * len(values))
    opening = commonprefix(few) if few[1:] else ""
    caption = opening.rpartition(":")[0]
    found = {
        "filled": (len(values) / len(column.values)) ** weights.UNFILLED_POWER,
        "varied": weights.REPEATED + (1 - weights.REPEATED) * min(1, variety * 1.15),
        "no formula": weights.FORMULA if letters(opening) > 11 and not caption and len(few) > 4 else 1,
        "wordy": fmean(map(wordiness, few)) ** weights.WORDY_POWER,
        "prose": fmean(min(1, 0.1 + letters(value) / len(value) / 0.65) for value in few) ** 2,
        "no sentences": 1 - weights.SENTENCES * fmean(letters(value) > 80 and value[-1] in ".。…]" for value in few),
        "no date": 1 - weights.JUST_A_DATE * fmean(bool(_JUST_A_DATE.fullmatch(value)) for value in few),
        "named": _by_name(f"{caption} {column.label}"),
        "early": 1 - weights.LATE_IN_ROW * column.position,
        "plain": weights.TITLE_FROM[column.origin],
    }
    pairs = [pair for pair in zip(column.elements, table.rows, strict=False) if pair[0] is not None]
    if (outline := table.outline) and pairs and column.origin != "attribute":
        pairs = pairs[:: len(pairs) // 6 + 1]

        def share(test: Callable[[Element, Element, Outline], float]) -> float:
            return fmean(test(element, row, outline) for element, row in pairs)

        found["linked"] = 1 + weights.LINKED * share(_is_link) * (column.origin != "neighbour")
        found["heading"] = 1 + weights.HEADING * share(_is_heading)
        found["whole"] = 1 if column.origin == "own text" else share(_wholeness)
    return found


def _beside_others(column: Column, plausible: list[Column], own: dict[str, float]) -> float:
    """Low for a summary that follows a likely title, and for a title inside a formula such as "Read more about"."""
    for other in plausible:
        pairs = [pair for pair in zip(column.values[:12], other.values, strict=False) if all(pair)]
        if other is column or len(pairs) < 2:
            continue
        around = {ours.replace(theirs, "") for ours, theirs in pairs}
        if len(around) == 1 and letters(around.pop()) > 3 and pairs[0][0] != pairs[1][0]:
            return weights.WRAPS_A_TITLE
        is_later = other.position < column.position and other.origin == "element" and own.get("heading", 1) < 1.4
        if is_later and fmean(letters(a) > max(70, 1.3 * letters(b)) and b not in a for a, b in pairs) > 0.7:
            return weights.FOLLOWS_A_TITLE
    return 1


def _by_name(label: str) -> float:
    """The innermost name that says anything counts."""
    for name in label.split():
        if _NAMES_ANOTHER_PART.search(name):
            return weights.NAMED_OTHER_PART
        if _NAMES_A_TITLE.search(name):
            return weights.NAMED_TITLE
    return weights.NAMED_NAME if _NAMES_A_NAME.search(label) else 1


def _same_text(element: Element, row: Element, outline: Outline) -> list[Element]:
    """The element, those around it in the row, and those in it that hold all its text."""
    found = [e for e in islice(element.iterdescendants(), 10) if outline.size[e] == outline.size[element]]
    for above in (element, *islice(element.iterancestors(), 8)):
        found.append(above)
        if above is row:
            break
    return found


def _is_link(element: Element, row: Element, outline: Outline) -> bool:
    return any(e.tag == "a" and outline.links[e] for e in _same_text(element, row, outline))


def _is_heading(element: Element, row: Element, outline: Outline) -> float:
    tags = {e.tag for e in _same_text(element, row, outline)}
    return 1 if tags & HEADINGS else weights.BOLD if tags & {"b", "strong"} else 0


def _wholeness(element: Element, row: Element, outline: Outline) -> float:
    """Lower for each other kind of thing that it holds: a link or a block beside other text, a date, a second line."""
    inside = list(islice(element.iterdescendants(), 30))
    parts = [part for part in inside if 0 < outline.size[part] < outline.size[element]]
    has_block = any(part.tag == "a" or part.tag in BLOCKS for part in parts)
    has_date = any(_JUST_A_DATE.fullmatch(outline.text(part)) for part in parts)
    has_line = any(part.tag == "br" and part.getnext() in parts for part in inside)
    undated = weights.HOLDS_A_DATE if has_date else 1
    if has_block:
        return weights.HOLDS_A_BLOCK * undated
    return (weights.HOLDS_A_LINE if has_line else 1) * undated


def _in_full(title: Column, table: Table) -> Column:
    """The link's `title` attribute instead, where that is the same title, uncut or without its decoration."""
    for column in sorted(table.texts, key=lambda c: c.cost):
        if column.origin != "attribute" or not (column.selector or "").endswith(("(title)", "@title")):
            continue
        pairs = [(shown, full) for shown, full in zip(title.values, column.values, strict=True) if shown]
        if not all(full for _, full in pairs) or all(shown == full for shown, full in pairs):
            continue
        some_are_equal = any(shown == full for shown, full in pairs)
        agreeing = sum(
            (full in shown and len(full) * 2 > len(shown))
            or (_CUT.sub("", shown)[:-1] in full and (some_are_equal or bool(_CUT.search(shown))))
            for shown, full in pairs
        )
        if agreeing >= 0.8 * len(pairs):
            return column.but(elements=title.elements, origin=title.origin)
    return title
