"""Chooses the column that holds the titles, and trims labels and dates off bare text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice
from math import log
from statistics import fmean

from rulecrawler.core.text.clean import BLOCKS, common_start
from rulecrawler.core.text.titles import folded, is_same_title, wording
from rulecrawler.dates.patterns import ONLY_A_DATE
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.fields.date_parts import FULL_DATES
from rulecrawler.infer.page.outline import Outline
from rulecrawler.infer.page.selector_parts import HEADINGS
from rulecrawler.infer.scoring import thresholds
from rulecrawler.infer.scoring.model import Feature, Model
from rulecrawler.infer.tables.neighbours import FIRST_LINE
from rulecrawler.infer.tables.table import Column, Table, spread

_SIGNS = r"[\s\u00a0,;:|·•–—-]"
_LABEL = re.compile(r"[^\W\d_][^\W\d_ ]{0,20}(?: [^\W\d_]{1,12}){0,2} ?[:：]")
_OPENINGS = [rf"[(\[]?{date}[)\]]?" for date in FULL_DATES]
_ENDINGS = [rf"(?:[(\[]{date}[)\]]|[,|–—-]\s*{date})" for date in FULL_DATES]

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
_IDEOGRAPH_LETTERS = 2.5
# Lengths in letters, beyond which a text is a word, a formula, a summary and so on.
WORD_LETTERS, _FORMULA_LETTERS, _PARAGRAPH_LETTERS = 3, 11, 170
_SUMMARY_LETTERS, _TEASER_LETTERS = 70, 45  # after any title, and after a heading
_LONGER = 1.3  # times its title, for a summary
_LETTERS_IN_PROSE = 0.65  # the share of its characters; a case number has fewer
_BRIEF_BUT_PLAUSIBLE = 1.4  # two names are a title too
_BOLD = 0.6  # bold type is that much of a heading
_FEW_ROWS = 4  # they may begin alike by chance
_VALUES_JUDGED, _ELEMENTS_JUDGED, _COLUMNS_COMPARED = 12, 6, 6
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
    return label.replace(" ", r"[\s\u00a0]*") if not labels and _naming(label) > 0 else ""


def _first_that_fits(regexes: list[str], frame: str, values: list[str]) -> str:
    least = thresholds.MOSTLY * len(values)
    return next((regex for regex in regexes if sum(bool(re.search(frame % regex, v)) for v in values) > least), "")


@lru_cache(maxsize=65536)
def letters(text: str) -> float:
    """How much a text says; an ideograph says as much as two or three letters."""
    return len(_LETTER.findall(text)) + (_IDEOGRAPH_LETTERS - 1) * len(_WIDE.findall(text))


def wordiness(text: str) -> float:
    """1 for a text of a title's length, less for a menu's word, a number or a paragraph."""
    said = letters(text) + 1
    return min(1.0, said / thresholds.TITLE_LETTERS, (_PARAGRAPH_LETTERS / said) ** 1.2)


@dataclass(eq=False)
class TitleColumn:
    """A column as the rows' titles."""

    column: Column
    table: Table
    others: list["TitleColumn"] = field(default_factory=list)  # of the table, that might be titles too

    def __post_init__(self) -> None:
        self.values = [value for value in self.column.values if value]
        self.few = spread(self.values, _VALUES_JUDGED)
        self.filled = len(self.values) / len(self.column.values)
        self.variety, self.wordy = _variety(self.values), fmean(map(wordiness, self.few))
        self.opening = common_start(self.few) if self.few[1:] else ""
        self.caption = re.sub(r"[^:：]*$", "", self.opening)
        self.naming = _naming(f"{self.caption} {self.column.label}")
        self.dates = self.share(ONLY_A_DATE.fullmatch)
        self.linked = 0 if self.column.origin == "neighbour" else self.share_of_elements(_is_link)
        self.heading = self.share_of_elements(_is_heading)
        self.clutter = 0 if self.column.origin == "own text" else self.share_of_elements(_clutter)

    def share(self, test: Callable[[str], object]) -> float:
        return fmean(bool(test(value)) for value in self.few)

    def share_of_elements(self, test: Callable[[Element, Element, Outline], float]) -> float:
        column, outline = self.column, self.table.outline
        pairs = [pair for pair in zip(column.elements, self.table.rows, strict=False) if pair[0] is not None]
        if not outline or not pairs or column.origin == "attribute" or column.is_after_its_element:
            return 0
        return fmean(test(element, row, outline) for element, row in spread(pairs, _ELEMENTS_JUDGED))

    @property
    def is_plausible(self) -> bool:
        wordy = min(1, self.wordy * _BRIEF_BUT_PLAUSIBLE)
        return self.filled * self.variety * wordy * (1 - self.dates) * (1 - self.clutter) > thresholds.PLAUSIBLE_TITLE

    def pairs_with_others(self) -> Iterator[tuple["TitleColumn", list[tuple[str, str]]]]:
        for other in self.others:
            rows = zip(self.column.values[:_VALUES_JUDGED], other.column.values, strict=False)
            if other is not self and len(pairs := [pair for pair in rows if all(pair)]) > 1:
                yield other, pairs

    @cached_property
    def score(self) -> float:
        return TITLE.score(self) - self.column.cost * thresholds.COST_OF_SELECTOR

    @cached_property
    def finished(self) -> Column:
        """The same titles, without remarks and uncut."""
        return _in_full(_without_remarks(self.column, self.others), self.table)


def title_columns(table: Table) -> list[TitleColumn]:
    """The likeliest few, best first."""
    found = [TitleColumn(column, table) for column in table.texts if any(column.values) and not column.is_shared]
    plausible = [one for one in found if one.is_plausible]
    distinct = {tuple(one.column.values): one for one in sorted(found, key=lambda one: one.score)}
    best = sorted(distinct.values(), key=lambda one: -one.score)[:_COLUMNS_COMPARED]
    for one in best:
        one.others = plausible
        del one.score
    return sorted(best, key=lambda one: -one.score)


def choose_title(table: Table) -> Column | None:
    return next((one.finished for one in title_columns(table)), None)


def _without_remarks(title: Column, others: list[TitleColumn]) -> Column:
    """The link's text instead of its cell's, where the cell only now and then adds a remark."""
    for column in sorted((one.column for one in others if one.linked == 1), key=lambda column: column.cost):
        pairs = [(part, whole) for part, whole in zip(column.values, title.values, strict=True) if whole]
        is_part = column.values != title.values and all(part and part in whole for part, whole in pairs)
        if column.origin == "element" and is_part and fmean(a == b for a, b in pairs) > thresholds.MOSTLY:
            return column
    return title


def _variety(values: list[str]) -> float:
    """Up to 1, which allows for a few equal ones. Texts that differ only in their numbers count for a third."""
    kinds = len(set(values)) + 2 * len(set(map(wording, values)))
    return min(1, 0.1 + 1.04 * kinds / (3 * len(values)))


def _prose(text: str) -> float:
    """1 for words, less for a text that is much made of digits and signs."""
    return min(1.0, 0.1 + letters(text) / len(text) / _LETTERS_IN_PROSE)


def _is_a_formula(one: TitleColumn) -> bool:
    return letters(one.opening) > _FORMULA_LETTERS and not one.caption and len(one.few) > _FEW_ROWS


def _is_said_twice(text: str) -> bool:
    """As where a row holds its title once for wide screens and once for narrow ones."""
    squeezed = folded(text)
    return squeezed[: len(squeezed) // 2] * 2 == squeezed


def _names_two_parties(text: str) -> bool:
    return letters(text) < _PARAGRAPH_LETTERS and bool(_TWO_PARTIES.search(text))


def _wraps_a_title(one: TitleColumn) -> bool:
    for _, pairs in one.pairs_with_others():
        around = {ours.replace(title, "") for ours, title in pairs}
        if len(around) == 1 and letters(around.pop()) > WORD_LETTERS and pairs[0][0] != pairs[1][0]:
            return True
    return False


def _is_a_summary(one: TitleColumn) -> float:
    """Whether it follows a likely title, and is longer. That counts less where it is the link or named as the title."""
    for other, pairs in one.pairs_with_others() if one.heading <= _BOLD else ():
        least = _TEASER_LETTERS if other.heading > _BOLD else _SUMMARY_LETTERS
        longer = sum(letters(text) > max(least, _LONGER * letters(title)) for text, title in pairs if title not in text)
        is_later = other.column.position < one.column.position and other.column.origin in ("element", "member")
        if is_later and longer > thresholds.MOST_ROWS * len(pairs):
            return 0.4 if one.naming > other.naming or one.linked > other.linked else 1
    return 0


def _naming(label: str) -> float:
    """1 for the name of a title, less for a name such as "topic", and -1 for that of another part. Innermost first."""
    for name in label.split():
        if _NAMES_ANOTHER_PART.search(name):
            return -1
        if _NAMES_A_TITLE.search(name):
            return 1
    return 0.5 if _NAMES_A_NAME.search(label) else 0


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
    return _BOLD if any(e.tag in ("b", "strong") for e in around) else 0


def _follows_a_line(element: Element, row: Element, outline: Outline) -> bool:
    """Whether it stands under a line of bare words in the same cell, and is no link."""
    before = element.getprevious()
    if element is row or before is None or before.tag != "br" or outline.links[element]:
        return False
    return letters(element.getparent().text or "") > _FORMULA_LETTERS


def _clutter(element: Element, row: Element, outline: Outline) -> float:
    """From 0 to 1, by the other things that it holds: a link or a block beside other text, a date, a second line."""
    inside = list(islice(element.iterdescendants(), _PARTS))
    parts = [part for part in inside if 0 < outline.size[part] < outline.size[element]]
    breaks = [part for part in inside if part.tag == "br"]
    has_lines = any(line.getnext() in parts for line in breaks) or sum(bool(line.tail) for line in breaks) > 1
    has_blocks = has_lines or any(part.tag == "a" or part.tag in BLOCKS for part in parts)
    return (0, 0.6, 0.85)[has_blocks + any(ONLY_A_DATE.fullmatch(outline.text(part)) for part in parts)]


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


TITLE = Model(
    "title",
    [
        Feature("filled", lambda t: log(t.filled), "the share of the rows that have one"),
        Feature("varied", lambda t: log(t.variety), "texts that differ in their words"),
        Feature("distinct", lambda t: log(len(set(t.values)) / len(t.values)), "texts that tell the rows apart"),
        Feature("formula", _is_a_formula, "the same first words in each row"),
        Feature("wordy", lambda t: log(t.wordy), "a title's length, and not a label's or a paragraph's"),
        Feature("prose", lambda t: log(fmean(map(_prose, t.few))), "words, and not digits and signs"),
        Feature("dates", lambda t: t.dates, "nothing but a date"),
        Feature("codes", lambda t: t.share(_FILE_NAME_OR_CODE.fullmatch), "a file's name, a slug or a code"),
        Feature("enumeration", lambda t: t.share(_ENUMERATION.fullmatch), "short words between commas"),
        Feature("said twice", lambda t: t.share(_is_said_twice), "one text for wide screens and one for narrow ones"),
        Feature("two parties", lambda t: t.share(_names_two_parties), 'a case\'s name, as in "A v. B"'),
        Feature("named", lambda t: t.naming, "its class, key or heading"),
        Feature("late", lambda t: t.column.position, "its place in the row"),
        Feature("by position", lambda t: bool(_BY_POSITION.search(t.column.selector or "")), "no name to select it by"),
        Feature("loose", lambda t: t.column.origin in ("own text", "neighbour"), "bare text, or text beside the row"),
        Feature("attribute", lambda t: t.column.origin == "attribute", "not shown on the page"),
        Feature("attachment", lambda t: t.column.is_of_an_attachment, "in JSON, an attached file's name"),
        Feature("linked", lambda t: t.linked, "the text of a link"),
        Feature("heading", lambda t: t.heading, "a heading, or bold type"),
        Feature("whole", lambda t: log(1 - t.clutter), "no date, block or second line in it"),
        Feature("later line", lambda t: t.share_of_elements(_follows_a_line), "the second line of a cell"),
        Feature("wraps a title", _wraps_a_title, 'another column in a formula such as "Read more about"'),
        Feature("summary", _is_a_summary, "longer than a likely title before it"),
    ],
)
