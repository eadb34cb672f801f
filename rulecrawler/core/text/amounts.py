"""Reads amounts such as `1,250,000`, `1.250.000,50 €`, `£1.2m` and `128.5万元`. What is in doubt gives None."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

_MAGNITUDES = {
    3: "k|thousand|tsd|tys|тыс|千|천",
    4: "万|萬|만",
    5: "lakhs?|十万",
    6: "m|mn|mm|mio|mln|mill?|millions?|millionen|millones|milioni|млн|百万|百萬|백만",
    7: "crores?|千万|千萬|천만",
    8: "亿|億|억",
    9: "b|bn|billions?|mrd|mld|milliard(?:en|s|e)?|млрд|十亿",
    12: "tn|trillions?|万亿|萬億|兆|조",
}
_POWERS = {word: power for power, words in _MAGNITUDES.items() for word in words.split("|")}
_ANY_MAGNITUDE = "|".join(sorted(_POWERS, key=len, reverse=True))
_AMOUNT = re.compile(
    r"(?P<minus>(?<![\w)] )(?<![\w)])-[£$€¥]?)?(?P<digits>(?:\d+(?:[.,]\d+|[ '’]\d{3}(?!\d))*|(?<![\w.])\.\d+))"
    rf"(?: ?(?P<magnitude>{_ANY_MAGNITUDE})(?![a-zа-я])\.?)?(?P<after> ?[^\W\d_]*)"
)
_UNKNOWN_MAGNITUDE = re.compile(r" ?(?:[mb]il|tril|mlr|hundred|тис|мил|百|ล้าน|ribu|juta|triệu|tỷ)|e$")
_NO_AMOUNT = re.compile(
    r"[\d.,]+ ?%|\d{4}[-/年]\d\d?[-/月]\d\d?|\d\d?[./]\d\d?[./]\d{4}|(?<=[a-z])-?\d[\d-]*(?<!\d{3})"
)
_UNTIL = re.compile(r"[^\W\d]{0,3} ?(?:[-–—~〜至到]|to|bis|à|and|до) ?[^\s\d]{0,3} ?")
_WRITES_A_POINT = re.compile(r"[£$¥元円万萬亿億원]")
_MOST_DIGITS = 18


class Amount(str):
    """A number in plain digits. It is text wherever a field's value is, but a number in JSON."""

    @property
    def number(self) -> int | float:
        return int(self) if self.lstrip("-").isdecimal() else float(self)


def as_amount(number: Decimal | float) -> Amount:
    return Amount(f"{Decimal(str(number)).normalize():f}")


def read_amounts(texts: Sequence[str], decimal_mark: str = "", unit: float = 1) -> list[Amount | None]:
    """A column's texts together, since one can show which mark is the decimal one. Else `decimal_mark` says."""
    texts = [_NO_AMOUNT.sub(" ", unicodedata.normalize("NFKC", text[:500]).lower().replace("−", "-")) for text in texts]
    shown = {_decimal_mark(found["digits"]) for text in texts for found in _AMOUNT.finditer(text)} - {""}
    mark = shown.pop() if len(shown) == 1 else "" if shown else decimal_mark
    numbers = (_read(text, mark or ("." if _WRITES_A_POINT.search(text) else ""), unit) for text in texts)
    return [None if number is None else as_amount(number) for number in numbers]


def _read(text: str, mark: str, unit: float) -> Decimal | None:
    """A range gives its upper end, and `1亿2000万` its sum."""
    found = list(_AMOUNT.finditer(text))
    numbers = [number for one in found if (number := _number(one, mark, unit)) is not None]
    if not found or len(numbers) < len(found):
        return None
    gaps = [text[one.start("after") : other.start("digits")] for one, other in pairwise(found)]
    if not any(gaps) and all(one > other for one, other in pairwise(numbers)):
        return sum(numbers, Decimal())
    return abs(numbers[1]) if len(gaps) == 1 and _UNTIL.fullmatch(gaps[0].strip()) else None


def _number(found: re.Match[str], mark: str, unit: float) -> Decimal | None:
    digits = re.sub("[ '’]", "", found["digits"])
    mark = _decimal_mark(found["digits"]) or mark
    if len(digits) > _MOST_DIGITS + 6 or _UNKNOWN_MAGNITUDE.match(found["after"]):
        return None
    if not mark and not digits.isdecimal() and not digits.endswith("000"):
        return None
    whole, _, fraction = digits.partition(mark) if mark else (digits, "", "")
    if not re.fullmatch(r"\d*|\d{1,3}(?:[.,]\d{2,3})*[.,]\d{3}", whole) or not (fraction or "0").isdecimal():
        return None
    number = Decimal(f"{re.sub('[.,]', '', whole)}.{fraction or 0}") * (-1 if found["minus"] else 1)
    if magnitude := found["magnitude"]:
        return number * 10 ** next(power for word, power in _POWERS.items() if re.fullmatch(word, magnitude))
    return number * Decimal(str(1 if found["after"].strip().startswith("元") else unit))


def _decimal_mark(digits: str) -> str:
    """The one that the number itself shows its writer to use; empty for such as `1,250` and `17`."""
    marks = re.findall("[.,]", digits)
    if not marks:
        return ""
    if marks[-2:] == [marks[-1]] * 2:
        return "." if marks[-1] == "," else ","
    return "" if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits) else marks[-1]
