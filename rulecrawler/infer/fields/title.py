"""Chooses the column that holds the titles, and trims labels and dates off bare text."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from math import prod
from statistics import fmean

from rulecrawler.core.text.clean import BLOCKS, common_start
from rulecrawler.core.text.titles import folded, is_same_title, wording
from rulecrawler.dates.patterns import ONLY_A_DATE
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.fields.date_parts import FULL_DATES
from rulecrawler.infer.page.outline import Outline
from rulecrawler.infer.page.selector_parts import HEADINGS
from rulecrawler.infer.scoring import thresholds
from rulecrawler.infer.tables.neighbours import FIRST_LINE
from rulecrawler.infer.tables.table import Column, Table, spread

_SIGNS = r"[\s\u00a0,;:|·•–—-]"
_LABEL = re.compile(r"[^\W\d_][^\W\d_ ]{0,20}(?: [^\W\d_]{1,12}){0,2} ?[:：]")
_OPENINGS = [rf"[(\[]?{date}[)\]]?" for date in FULL_DATES]
_ENDINGS = [rf"(?:[(\[]{date}[)\]]|[,|–—-]\s*{date})" for date in FULL_DATES]
Signals = dict[str, float]

_NAMES_A_TITLE = re.compile(
    r"(?i)tit(?:le|el|re|ulo|olo)|\btit\b|headline|subject|betreff|标题|標題|題名|件名|제목|заголов"
)
_NAMES_A_NAME = re.compile(r"(?i)name|heading|caption|topic|thema|parties|名称|назван")
_NAMES_ANOTHER_PART = re.compile(
    r"(?i)summary|desc|excerpt|abstract|intro|snippet|author|byline|user|categor|\btags?\b|comment|more|subtit"
    r"|location|venue|share|摘要|简介|作者|来源|单位|部门|类别"
)
_WIDE = re.compile("[\u2e80-\u9fff\uac00-\ud7af]")
_LETTER = re.compile(r"[^\W\d_]")
_FILE_NAME_OR_CODE = re.compile(r"[!-~]*(?:_[!-~]+|\.[a-z]{3,4}|-\w+-\w+-\w+)|[\da-f]{16,}")
_TWO_PARTIES = re.compile(r"\S (?:vs?|c|[VC]S?\.)\.? \S|(?i:^in (?:re|the matter of)\b)")
_ENUMERATION = re.compile(r"[^,;、]{1,20}(?:[,;、][^,;、]{1,20}){2,}")
_BY_POSITION = re.compile(r"(?<!\btd):(?:nth|last)-")  # a table's columns keep their places
_CUT = re.compile(r"\s*(?:\.{2,}|…+)$")
_HEADING_TAGS = HEADINGS | {"header", "summary"}
_VALUES_JUDGED, _ELEMENTS_JUDGED = 12, 6
_NEAR = 10  # elements in or around a title that are looked at
_PARTS = 30  # elements in a title that are looked at


def trimmed(title: Column) -> Column:
    """With a regex that also reads a later row that lacks the trimmings. A link's own text is left as it is."""
    values = [value for value in title.values if value]
    is_bare = title.origin == "own text" or (title.origin == "neighbour" and all(e is None for e in title.elements))
    if not title.selector or title.regex not in (None, FIRST_LINE) or len(values) < 2:
        return title
    opening, ending = _label_of(values), ""
    if is_bare:
        opening = opening or _first_that_fits(_OPENINGS, f"^{_SIGNS}*%s", values)
        ending = _first_that_fits(_ENDINGS, f"%s{_SIGNS}*$", values)
    has_signs = is_bare and _first_that_fits([f"^{_SIGNS}", f"{_SIGNS}$"], "%s", values)
    if not (opening or ending or has_signs):
        return title
    start = f"^{_SIGNS}*" + (f"(?:{opening}{_SIGNS}*)?" if opening else "")
    end = (f"(?:{_SIGNS}*?{ending})?" if ending else "") + f"{_SIGNS}*$"
    regex = start + (r"([^\r\n]+)" if title.regex else f"(.+?){end}")
    titles = [found[1] if (found := re.search(regex, value)) else "" for value in title.values]
    return title.but(values=titles, regex=regex, cut_from=title)


def _label_of(values: list[str]) -> str:
    """A regex for the label that every value begins with, such as "Subject:"."""
    labels = {found[0] if (found := _LABEL.match(value)) else "" for value in values}
    label = labels.pop()
    return label.replace(" ", r"[\s\u00a0]*") if not labels and names_a_title(label) else ""


def _first_that_fits(regexes: list[str], frame: str, values: list[str]) -> str:
    least = thresholds.MOSTLY * len(values)
    return next((regex for regex in regexes if sum(bool(re.search(frame % regex, v)) for v in values) > least), "")


@lru_cache(maxsize=65536)
def letters(text: str) -> float:
    """How much a text says; an ideograph says as much as two or three letters."""
    return len(_LETTER.findall(text)) + (thresholds.IDEOGRAPH_LETTERS - 1) * len(_WIDE.findall(text))


def wordiness(text: str) -> float:
    """1 for a text of a title's length, less for a menu's word, a number or a paragraph."""
    said = letters(text) + 1
    return min(
        1.0, said / thresholds.TITLE_LETTERS, (thresholds.PARAGRAPH_LETTERS / said) ** thresholds.PARAGRAPH_POWER
    )


def choose_title(table: Table) -> Column | None:
    found = {column: signals(column, table) for column in table.texts if any(column.values) and not column.is_shared}
    plausible = {column: own for column, own in found.items() if _is_plausible(own)}
    best, highest = None, float("-inf")
    alone = {column: prod(own.values()) for column, own in found.items()}
    for column in sorted(found, key=lambda column: (-alone[column], column.cost)):
        if alone[column] < highest:  # the others can only take away
            break
        score = alone[column] * _beside_others(column, found[column], plausible)
        score -= column.cost * thresholds.COST_OF_SELECTOR
        if score > highest:
            best, highest = column, score
    return best and _in_full(_without_remarks(best, plausible), table)


def _without_remarks(title: Column, plausible: dict[Column, Signals]) -> Column:
    """The link's text instead of its cell's, where the cell only now and then adds a remark."""
    for column, own in sorted(plausible.items(), key=lambda pair: pair[0].cost):
        pairs = [(part, whole) for part, whole in zip(column.values, title.values, strict=True) if whole]
        is_linked = own.get("linked", 1) == 1 + thresholds.LINKED and column.origin == "element"
        is_part = column.values != title.values and all(part and part in whole for part, whole in pairs)
        if is_linked and is_part and fmean(part == whole for part, whole in pairs) > thresholds.MOSTLY:
            return column
    return title


def _is_plausible(own: Signals) -> bool:
    wordy = min(1, own["wordy"] * own["prose"] * thresholds.BRIEF_BUT_PLAUSIBLE)
    return own["filled"] * own["varied"] * wordy * own["no date"] * own.get("whole", 1) > thresholds.PLAUSIBLE_TITLE


def signals(column: Column, table: Table) -> Signals:
    values = [value for value in column.values if value]
    few = spread(values, _VALUES_JUDGED)
    opening = common_start(few) if few[1:] else ""
    caption = re.sub(r"[^:：]*$", "", opening)
    is_formula = letters(opening) > thresholds.FORMULA_LETTERS and not caption and len(few) > thresholds.FEW_ROWS
    found = {
        "filled": (len(values) / len(column.values)) ** thresholds.UNFILLED_POWER,
        "varied": thresholds.REPEATED + (1 - thresholds.REPEATED) * _variety(values),
        "no formula": thresholds.FORMULA if is_formula else 1,
        "wordy": fmean(map(wordiness, few)) ** thresholds.WORDY_POWER,
        "prose": fmean(map(_prose, few)) ** 2,
        "no sentences": 1 - thresholds.SENTENCES * fmean(map(_is_a_sentence, few)),
        "no date": 1 - thresholds.JUST_A_DATE * fmean(bool(ONLY_A_DATE.fullmatch(value)) for value in few),
        "no code": 1 - thresholds.FILE_NAME * fmean(bool(_FILE_NAME_OR_CODE.fullmatch(value)) for value in few),
        "no enumeration": 1 - thresholds.ENUMERATION * fmean(bool(_ENUMERATION.fullmatch(value)) for value in few),
        "said once": 1 - thresholds.SAID_TWICE * fmean(map(_is_said_twice, few)),
        "two parties": 1 + thresholds.TWO_PARTIES * fmean(map(_names_two_parties, few)),
        "named": _by_name(f"{caption} {column.label}"),
        "early": 1 - thresholds.LATE_IN_ROW * column.position,
        "by name": thresholds.BY_POSITION if _BY_POSITION.search(column.selector or "") else 1,
        "plain": thresholds.TITLE_FROM[column.origin],
        "not an attachment's": thresholds.OF_AN_ATTACHMENT if column.is_of_an_attachment else 1,
    }
    return found | _by_markup(column, table)


def _by_markup(column: Column, table: Table) -> Signals:
    pairs = [pair for pair in zip(column.elements, table.rows, strict=False) if pair[0] is not None]
    if not (outline := table.outline) or not pairs or column.origin == "attribute" or column.is_after_its_element:
        return {}

    def share(test: Callable[[Element, Element, Outline], float]) -> float:
        return fmean(test(element, row, outline) for element, row in spread(pairs, _ELEMENTS_JUDGED))

    return {
        "linked": 1 if column.origin == "neighbour" else 1 + thresholds.LINKED * share(_is_link),
        "heading": 1 + thresholds.HEADING * share(_is_heading),
        "whole": 1 if column.origin == "own text" else share(_wholeness),
        "first line": 1 - thresholds.LATER_LINE * share(_follows_a_line),
    }


def _variety(values: list[str]) -> float:
    """From 0 to 1. Texts that differ only in their numbers count for a third."""
    kinds = len(set(values)) + 2 * len(set(map(wording, values)))
    return min(1, thresholds.SOME_MAY_RECUR * kinds / (3 * len(values)))


def _prose(text: str) -> float:
    """1 for words, less for a text that is much made of digits and signs."""
    return min(1, thresholds.NO_PROSE + letters(text) / len(text) / thresholds.LETTERS_IN_PROSE)


def _is_said_twice(text: str) -> bool:
    """As where a row holds its title once for wide screens and once for narrow ones."""
    squeezed = folded(text)
    return squeezed[: len(squeezed) // 2] * 2 == squeezed


def _is_a_sentence(text: str) -> bool:
    return letters(text) > thresholds.SENTENCE_LETTERS and text[-1] in ".。…]"


def _names_two_parties(text: str) -> bool:
    return letters(text) < thresholds.PARAGRAPH_LETTERS and bool(_TWO_PARTIES.search(text))


def _beside_others(column: Column, own: Signals, plausible: dict[Column, Signals]) -> float:
    """Low for a summary that follows a likely title, and for a title inside a formula such as "Read more about"."""
    for other, theirs in plausible.items():
        pairs = [pair for pair in zip(column.values[:_VALUES_JUDGED], other.values, strict=False) if all(pair)]
        if other is column or len(pairs) < 2:
            continue
        around = {ours.replace(title, "") for ours, title in pairs}
        if len(around) == 1 and letters(around.pop()) > thresholds.WORD_LETTERS and pairs[0][0] != pairs[1][0]:
            return thresholds.WRAPS_A_TITLE
        is_later = other.position < column.position and other.origin in ("element", "member")
        if is_later and not _is_a_heading(own) and _are_summaries(pairs, after_heading=_is_a_heading(theirs)):
            is_marked = own["named"] > theirs["named"] or own.get("linked", 1) > theirs.get("linked", 1)
            return thresholds.MARKED_BUT_FOLLOWS if is_marked else thresholds.FOLLOWS_A_TITLE
    return 1


def _is_a_heading(own: Signals) -> bool:
    return own.get("heading", 1) > 1 + thresholds.HEADING * thresholds.BOLD


def _are_summaries(pairs: list[tuple[str, str]], after_heading: bool) -> bool:
    least = thresholds.TEASER_LETTERS if after_heading else thresholds.SUMMARY_LETTERS
    others = ((text, title) for text, title in pairs if title not in text)
    longer = sum(letters(text) > max(least, thresholds.LONGER * letters(title)) for text, title in others)
    return longer > thresholds.MOST_ROWS * len(pairs)


def names_a_title(label: str) -> bool:
    return _by_name(label) > 1


def _by_name(label: str) -> float:
    """The innermost name that says anything counts."""
    for name in label.split():
        if _NAMES_ANOTHER_PART.search(name):
            return thresholds.NAMED_OTHER_PART
        if _NAMES_A_TITLE.search(name):
            return thresholds.NAMED_TITLE
    return thresholds.NAMED_NAME if _NAMES_A_NAME.search(label) else 1


def _same_text(element: Element, row: Element, outline: Outline) -> list[Element]:
    """The element, those around it in the row, and those in it that hold all its text."""
    found = [e for e in islice(element.iterdescendants(), _NEAR) if outline.size[e] == outline.size[element]]
    for above in (element, *islice(element.iterancestors(), _NEAR)):
        found.append(above)
        if above is row:
            break
    return found


def _is_link(element: Element, row: Element, outline: Outline) -> bool:
    return any(e.tag == "a" and outline.links[e] for e in _same_text(element, row, outline))


def _is_heading(element: Element, row: Element, outline: Outline) -> float:
    """A `header` counts only where it holds nothing else."""
    around = _same_text(element, row, outline)
    tags = {e.tag for e in around if e.tag in HEADINGS or outline.size[e] == outline.size[element]}
    if tags & _HEADING_TAGS or any(e.get("role") == "heading" for e in around):
        return 1
    return thresholds.BOLD if any(e.tag in ("b", "strong") for e in around) else 0


def _follows_a_line(element: Element, row: Element, outline: Outline) -> bool:
    """Whether it stands under a line of bare words in the same cell, and is no link."""
    before = element.getprevious()
    if element is row or before is None or before.tag != "br" or outline.links[element]:
        return False
    return letters(element.getparent().text or "") > thresholds.FORMULA_LETTERS


def _wholeness(element: Element, row: Element, outline: Outline) -> float:
    """Lower for each other kind of thing that it holds: a link or a block beside other text, a date, a second line."""
    inside = list(islice(element.iterdescendants(), _PARTS))
    parts = [part for part in inside if 0 < outline.size[part] < outline.size[element]]
    has_date = any(ONLY_A_DATE.fullmatch(outline.text(part)) for part in parts)
    undated = thresholds.HOLDS_A_DATE if has_date else 1
    if any(part.tag == "a" or part.tag in BLOCKS for part in parts):
        return thresholds.HOLDS_A_BLOCK * undated
    breaks = [part for part in inside if part.tag == "br"]
    has_lines = any(line.getnext() in parts for line in breaks) or sum(bool(line.tail) for line in breaks) > 1
    return (thresholds.HOLDS_A_LINE if has_lines else 1) * undated


def _in_full(title: Column, table: Table) -> Column:
    """The link's `title` attribute instead, where that is the same title, uncut or without its decoration."""
    for column in sorted(table.texts, key=lambda c: c.cost):
        if column.origin != "attribute" or not (column.selector or "").endswith(("(title)", "@title")):
            continue
        pairs = [(shown, full) for shown, full in zip(title.values, column.values, strict=True) if shown]
        if not all(full for _, full in pairs) or all(shown == full for shown, full in pairs):
            continue
        some_are_equal = any(shown == full for shown, full in pairs)
        if fmean(_is_shortened(shown, full, some_are_equal) for shown, full in pairs) >= thresholds.NEARLY_ALL:
            return column.but(elements=title.elements, origin=title.origin)
    return title


def _is_shortened(shown: str, full: str, may_be_cut_unmarked: bool) -> bool:
    return is_same_title(folded(shown), folded(full)) or (
        _CUT.sub("", shown)[:-1] in full and (may_be_cut_unmarked or bool(_CUT.search(shown)))
    )
