"""Rewrites a date's text in one spelling, so that each form of date needs only one pattern."""

import re
import unicodedata

from rulecrawler.dates.names import MONTHS

TEXT_LENGTH = 500  # characters; a date is looked for in no more
GAP = "¦¦¦"  # stands where a number was taken out, so that those around it don't meet

_DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_FOREIGN_DIGIT = re.compile(r"[^\D0-9]")
_PUNCTUATION = str.maketrans("‐‑‒–—―−〜،؍٫’\u200c", "-------~,/.' ")
_NUMERALS = {numeral: str(n) for n, numeral in enumerate("〇一二三四五六七八九")} | dict.fromkeys("○零o", "0")
_NUMERAL_RUN = re.compile(r"[〇○零o一二三四五六七八九十百]{1,5}(?= ?[年月日号](?!前))")
_FOOTNOTE = re.compile("[¹²³⁰⁴-⁹]+")
_YEAR_AGAIN = re.compile(r"(?<=[\d年]) ?\((?:令和|平成|昭和|民[國国]|[rh])? ?(?:元|\d{1,4})年?\)(?= ?年? ?\d\d? ?月)")
_ROMAN_MONTHS = "i ii iii iv v vi vii viii ix x xi xii".split()
_ROMAN_MONTH = re.compile(rf"(?<=\d)(?:[-/ ]|\. ?)({'|'.join(_ROMAN_MONTHS)})(?:[-/ ]|\. ?)(?=(?:19|20)\d\d\b)")
_VIETNAMESE_NUMBERS = {"mười một": 11, "mười hai": 12, "giêng": 1, "bốn": 4} | {
    word: number for number, word in enumerate("một hai ba tư năm sáu bảy tám chín mười".split(), 1)
}
_VIETNAMESE_MONTH = re.compile(
    rf"\b(?:th[áa]ng ?|thg ?|th)(1[0-2]|0?[1-9]|{'|'.join(_VIETNAMESE_NUMBERS)})\b(?:,? n[ăa]m(?= \d))?"
)
_FILLERS = re.compile(
    r"[พค]\. ?ศ\.?|ปี(?= ?\d)"  # Thai for "in the year"
    r"|(?<=[ก-๎])\. ?(?=[ก-ฮ]\.)|(?<=[ก-๎])\.(?=[ก-ฮ])"  # the dot within a Thai month, as in มี.ค.
    r"| ?ماه(?=,? \d)"  # Persian for "month", after its name
    r"|(?<=كانون|تشرين|جمادى|جمادي) |(?<=ربيع) |(?<=\bذ[وي]) "  # the space within an Arabic month
    r"|(?<=i)\u0307"  # what is left of a Turkish İ in lower case
)
_LABELLED_NUMBER = re.compile(
    r"(?:\b(?:nos?|nr|n[uú]m|ref|az)[.:]+|\bn°|#|[编編案文]号:?|\b(?:case|docket)(?: number)?:?(?= \S*\d[-/:]))"
    r" ?[a-z]{0,4}-?\d[a-z\d]*(?:[-/:.][a-z\d]+)*"
)
_SCRIPTS = {"th": re.compile("[ก-๛]"), "fa": re.compile("[پچژگکی۰-۹]"), "ar": re.compile("[ء-ي٠-٩]")}


def in_ascii_digits(text: str) -> str:
    """With the digits of any script as 0 to 9, and without direction marks."""
    if text.isascii():
        return text
    return _FOREIGN_DIGIT.sub(lambda digit: str(int(digit[0])), _DIRECTION_MARKS.sub("", text))


def respelled(text: str) -> str:
    """In lower case, with plain digits and dashes, and without numbers that are labelled as a case's or a file's."""
    text = text[:TEXT_LENGTH]
    if text.isascii():
        text = text.lower()
    else:
        text = unicodedata.normalize("NFKC", re.sub("№|[nN]º", "no.", in_ascii_digits(_FOOTNOTE.sub("", text))))
        text = _NUMERAL_RUN.sub(_in_digits, text).lower().translate(_PUNCTUATION)
        text = " ".join(_YEAR_AGAIN.sub("", _FILLERS.sub("", text)).split())
    text = _ROMAN_MONTH.sub(lambda month: f" {MONTHS[_ROMAN_MONTHS.index(month[1])]} ", text)
    if "th" in text:
        text = _VIETNAMESE_MONTH.sub(_in_english, text)
    return _LABELLED_NUMBER.sub(GAP, text)


def language_by_script(text: str) -> str:
    """The language of a text whose letters suggest another calendar; else empty."""
    if text.isascii():
        return ""
    return next((language for language, letters in _SCRIPTS.items() if letters.search(text)), "")


def _in_digits(run: re.Match[str]) -> str:
    _, hundred, rest = run[0].rpartition("百")
    tens, ten, units = rest.partition("十")
    numerals = (tens or "一") + (units or "〇") if ten else tens
    digits = "".join(_NUMERALS.get(numeral, numeral) for numeral in numerals)
    return f"1{digits:0>2}" if hundred else digits


def _in_english(month: re.Match[str]) -> str:
    return MONTHS[(_VIETNAMESE_NUMBERS.get(month[1]) or int(month[1])) - 1]
