"""The patterns of dates, in text that has been respelled.

Their groups are `year`, `month` (a number or a name) and `day`; or `first` and `second`, for numbers whose order is
open. The end of a range has the same with `last_` in front. `all` is the whole date: each pattern is a lookahead, so
that a word which is no month hides no date.
"""

import re
from functools import cache, lru_cache

_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0dff\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3"
LETTER = rf"(?:[^\W\d_]|[{_MARKS}])"

_START = r"(?<!\d)"
_APART = r"(?<!\d)(?<!\d[-/.:])"  # nor does it go on from another number
_END = r"(?:(?!\d)|(?=\d\d:\d\d))"
_YEAR = r"(?P<year>(?:19|20|1[34]|2[45])\d\d)"  # in any calendar
_OUR_YEAR = r"(?P<year>(?:19|20)\d\d)"
_SHORT_YEAR = r"(?P<year>\d\d)"
_MONTH, _DAY = r"(?P<month>\d\d?)", r"(?P<day>\d\d?)"
_FIRST, _SECOND = r"(?P<first>\d\d?)", r"(?P<second>\d\d?)"
_AFTER_YEAR = r"(?: ?[^\w\s:]{1,2} ?| ?[年년_] ?-?| )"
_MONTH_AND_DAY = rf"{_MONTH}(?: ?[^\w\s:]{{1,2}} ?| ?[月월_] ?-?| ){_DAY}{_END}"

_NAME = rf"(?<![^\W\d])(?<![{_MARKS}])(?P<month>{LETTER}{{2,20}}+)[.׳]?"
_ORDINAL = r"(?:st|nd|rd|th|er|e?ro|\.?[o°](?![^\W\d]))?"
_NTH = _DAY + _ORDINAL
_OF = r"\.?[ /-]?(?:de |d'|(?:day )?of )?"
_THEN_YEAR = rf",?[ /-]?(?:del? |of )?{_YEAR}(?!\d)"
_COMMA_YEAR = rf"(?: ?, ?| del? |\.? |[/-])(?P<time>[\d:]{{8}} (?:\S+ )?)?{_YEAR}(?!\d)"

_UNTIL_WORDS = "to|through|thru|until|till|and|bis(?: zum)?|und|au|et|al?|y|e|t/m|tot|en|do|по|до|تا|إلى|đến(?: ngày)?"
_UNTIL = rf"(?: ?(?:--?|[~&]|ถึง) ?| (?:{_UNTIL_WORDS}) )"
_UNTIL_WEEKDAY = rf"(?:,? (?:at )?\d\d?:\d\d(?: ?[ap]m)?)?{_UNTIL}(?:{LETTER}{{2,12}}\.?,? )??"
_LAST_NTH = rf"(?P<last_day>\d\d?){_ORDINAL}"
_LAST_NAME = _NAME.replace("<month>", "<last_month>")


@lru_cache(maxsize=4096)
def matches_in(text: str, forms: tuple[str, ...]) -> tuple[re.Match[str], ...]:
    """Form by form. Drafting asks about the same texts again and again."""
    return tuple(match for form in forms for match in compiled(form).finditer(text))


@cache
def compiled(form: str) -> re.Pattern[str]:
    """Compiling every form at the start would delay each crawl."""
    return re.compile(f"(?=(?P<all>{form}))")


# With a year in full, and hardly anything but a date.
PLAIN_NUMERIC = (
    rf"{_APART}{_FIRST} ?(?P<separator>[-/.]) ?{_SECOND} ?(?P=separator) ?{_YEAR}{_END}",
    rf"{_START}{_YEAR} ?(?P<mark>[-/.]) ?{_MONTH} ?(?P=mark) ?{_DAY}{_END}(?!:)",
    rf"{_START}{_YEAR} ?[年년] ?{_MONTH} ?[月월] ?{_DAY}{_END}(?!:)",
    rf"{_APART}{_DAY}日? {_MONTH} ?月,? ?{_YEAR}(?![\d年])",
    # 05.03.-07.03.2024, 5.-7.3.2024, 3/5-7/2024
    rf"{_APART}{_FIRST}(?P<separator>[/.]){_SECOND}\.?{_UNTIL}"
    rf"(?P<last_first>\d\d?)(?P=separator)(?P<last_second>\d\d?)(?P=separator){_YEAR}(?!\d)",
    rf"{_APART}{_DAY}(?:\.|(?! -)){_UNTIL}(?P<last_day>\d\d?)[/.] ?{_MONTH}[/.] ?{_YEAR}(?!\d)",
    rf"{_APART}{_MONTH}/{_DAY}-(?P<last_day>\d\d?)/{_YEAR}(?!\d)",
)
PLAIN_NAMED = (
    rf"{_START}(?<!\d:){_NTH}{_OF}{_NAME}{_THEN_YEAR}",
    rf"{_NAME}[ /-]?{_NTH}(?:(?:, ?\d\d?)*{_UNTIL}{_LAST_NTH})?{_COMMA_YEAR}",
    rf"{_APART}{_YEAR}[.,]?(?: m\.)?[ /-]{_NAME}[ /-]{_NTH}(?![\d:]|,? \d{{4}})",
    rf"{_APART}{_YEAR}\.? (?:gada|жылғы) {_NTH}\.? {_NAME}",
    # 5-7 March 2024, 28 February - 3 March 2024, February 28 - March 3, 2024
    rf"{_APART}{_NTH}\.?(?:, ?\d\d?\.?)*{_UNTIL_WEEKDAY}{_LAST_NTH}{_OF}{_NAME}{_THEN_YEAR}",
    rf"{_APART}{_NTH}{_OF}{_NAME}{_UNTIL_WEEKDAY}{_LAST_NTH}{_OF}{_LAST_NAME}{_THEN_YEAR}",
    rf"{_NAME} ?{_NTH}{_UNTIL_WEEKDAY}{_LAST_NAME} ?{_LAST_NTH}{_COMMA_YEAR}",
)
# With a year, but a case number may look the same. The likeliest come first.
LOOSE = (
    rf"{_START}{_OUR_YEAR}{_AFTER_YEAR}{_MONTH_AND_DAY}(?!:\d\d(?!:))",
    rf"{_START}{_OUR_YEAR}{_AFTER_YEAR}{_MONTH_AND_DAY}(?<=[-/.]\d\d)",
    rf"(?P<era>令和?|平成?|昭和?|大正|明治|民[國国]|(?<![a-z\d])[rhs](?=(?:元|\d\d?)[./年])) ?"
    rf"(?P<year>元|\d{{1,3}}){_AFTER_YEAR}{_MONTH_AND_DAY}",
    rf"{_APART}(?P<era>)(?P<year>1[0-4]\d|0[89]\d) ?[-/.年] ?{_MONTH_AND_DAY}(?![-/.]\d)",
    rf"{_APART}{_SHORT_YEAR} ?[年년] ?{_MONTH} ?[月월] ?{_DAY}{_END}",
    rf"{_APART}{_NTH}[ /-]{_NAME}[ /-]'?{_SHORT_YEAR}(?![\d:])",
    rf"{_NAME} ?{_NTH}(?:,? '|, ){_SHORT_YEAR}(?![\w:.]| ?[ap]\.?m| (?:and|to|&))",
    rf"{_START}{_OUR_YEAR}(?P<month>[01]\d)(?P<day>[0-3]\d)(?:[0-2]\d(?:[0-5]\d){{0,2}})?(?!\d)",
    r"(?<![\w.])(?P<seconds>1\d{9})(?:\d{3})?(?!\w)",
    rf"{_APART}{_DAY}日? ?{_OUR_YEAR} ?[-/.年] ?{_MONTH}(?![-/.]?\d)",
    rf"{_APART}{_MONTH} ?[-月] ?{_DAY}日?,? ?{_OUR_YEAR}(?!\d)",
    rf"{_APART}{_FIRST}(?P<separator>[/.]){_SECOND},? {_OUR_YEAR}(?!\d)",
    rf"{_APART}{_FIRST}(?P<separator>[-/.]){_SECOND}(?P=separator)(?P<year>\d\d?)(?![-/.]?\d)",
)
WITHOUT_YEAR = (
    rf"(?<![\d年])(?<!年 ){_MONTH} ?[月월] ?{_DAY}(?!\d)",
    rf"{_APART}{_NTH}\.?{_UNTIL}{_LAST_NTH}{_OF}{_NAME}(?! \d\d?(?![\d:]))",
    rf"{_APART}(?P<first>\d\d)(?P<separator>[-/.])(?P<second>\d\d)"
    rf"(?:\.?-(?P<last_first>\d\d)(?P=separator)(?P<last_second>\d\d))?(?![-/.]?\d|\w)",
    rf"^\W*{_FIRST}(?P<separator>[-/]){_SECOND}(?: \d\d?:\d\d)?\W*$",
    rf"{_APART}{_NTH}{_OF}{_NAME}(?! of \d)",
    rf"{_NAME}[ -]?{_NTH}(?![\w:])",
)
DOTTED_DAY = (rf"(?<![\d.]){_DAY}\. ?{_MONTH}\.(?! ?[-\d]| ?bis)",)  # where the day comes first
# What stands between the first day of a period and its last: a weekday, a time, and a word such as "to".
THEN_UNTIL = re.compile(
    r"[日号일.]?,? ?(?:\(\D{1,9}\)|[周星]\D{1,2})? ?(?:at |[上下]午)?"
    r"(?:t?\d\d?(?::\d\d(?::\d\d)?|[时点](?:\d\d?分)?)(?: ?[ap]m| uhr)?)?(?:起|开始)?[,;]? ?"
    rf"(?:--?|[~至到]|ถึง|から|부터|(?:(?:extended|postponed|verlängert) )?(?:{_UNTIL_WORDS})\b|延[期长]至) ?"
)
ONLY_A_TIME = re.compile(r"[\[(]?(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)?(?: ?[AaPp][Mm])?[\])]?")
# A number that touches a day and month, and is no time, may be a year in a form that isn't known.
STRAY_BEFORE = re.compile(r"(?<![\d:])\d{2,4} ?[年년]\W{0,3}$")
STRAY_AFTER = re.compile(r"[,.]? ?['`]\d\d(?!\d)|[/.]\d{2,}(?![\d:])")
BARE_DAY = re.compile(r"(\d\d?)(?:[日号일]|\W*$)")
ANY_YEAR = re.compile(rf"{_START}{_OUR_YEAR}(?!\d)")
DOT_NET = re.compile(r"\bdate\((-?\d{9,13})(?:[+-]\d{4})?\)")  # milliseconds

# Quick tests for drafting, on text as the page writes it.
LIKE_A_DATE = re.compile(r"\d[-/.年月]\s?\d|\b(?:19|20)\d\d\b|\b\d{8}\b|\bago\b|前")
ONLY_A_DATE = re.compile(
    r"\W*(?:\d{1,4}\s?[-/.年月]\s?\d\d?[\d\W月日]*|\w{3,9}\.? \d\d?,? \d{4}|\d\d?\.? \w{3,9}\.? \d{4})\W*"
)
ONLY_A_PERIOD = re.compile(r"\W*(?:\w+ )?(?:19|20)\d\d\W*(?:年(?:\d\d?月)?)?\W*\d*\W*")
