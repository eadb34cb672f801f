"""The query language: its tree and its parser. Any text is a query, but for a comparison that can't be made."""

import datetime as dt
import re
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from rulecrawler.core.errors import RulecrawlerError
from rulecrawler.core.text.amounts import read_amounts
from rulecrawler.core.text.display import one_line
from rulecrawler.search.words import fold, tokens

MOST_CHARACTERS, MOST_TERMS, DEEPEST = 1000, 32, 8
OF_THE_BOARD = ("site", "section", "tag")
STATES = ("withdrawn", "amended")
_QUOTES = '"“”„«»「」『』'
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("≥"): ">=", ord("≤"): "<=", 0x2212: "-"}
_BARE = rf"(?:[^\s{_QUOTES},;、。()]|(?<=\d),(?=\d{{3}}))"
_TOKEN = re.compile(
    rf"(?P<sign>[()])|(?<![^\s(])(?P<minus>-)(?=[^\s)-])|(?:(?P<name>[^\s{_QUOTES},;、。():<>=]+)(?P<operator>:?[<>]=?|:))?"
    rf"(?:[{_QUOTES}](?P<quoted>[^{_QUOTES}]*)[{_QUOTES}]|(?P<word>{_BARE}+))"
)
_SPACED_COMPARISON = re.compile(r"(?<=\w) ([<>]=?) ?(?=[-+£$€¥]?\d|today)")
_RELATIVE_DAY = re.compile(r"(?:today)?([-+]\d{1,4})([dw])")
_NAMED_DAYS = {"today": 0, "tomorrow": 1, "yesterday": -1, "今天": 0, "明天": 1, "昨天": -1}

FieldKinds = Callable[[], Mapping[str, Set[str]]]  # `text`, `number` or `date`, by each field's folded name


class QueryError(RulecrawlerError):
    """Wrong usage. `code` and `name` say the same for a translation."""

    MESSAGES = {  # noqa: RUF012
        "field": "no rule has a number or date field named '{name}'",
        "sort": "no rule has a field named '{name}' to sort by",
        "number": "'{name}' is no number; write it as 500000, 500k or 50万",
        "date": "'{name}' is no day; write it as 2027-01-15, today, +14d or -2w",
        "size": "a query may have 1,000 characters, 32 terms and 8 levels of brackets",
    }

    def __init__(self, code: str, name: str = "") -> None:
        self.code, self.name = code, one_line(name, 60)
        super().__init__(self.MESSAGES[code].format(name=self.name))


@dataclass(frozen=True)
class Words:
    phrase: str  # folded
    within: str = ""  # `title` or a field's name; anywhere if empty
    is_quoted: bool = False


@dataclass(frozen=True)
class Named:
    key: str  # one of OF_THE_BOARD, or `is`
    name: str  # folded


class Bound(NamedTuple):
    value: float
    is_included: bool = True


@dataclass(frozen=True)
class Between:
    field: str  # empty for the item's own date
    kind: str  # a date counts in days since the year 1
    low: Bound
    high: Bound


@dataclass(frozen=True)
class Has:
    """No query says this; sorting does."""

    field: str


@dataclass(frozen=True)
class Not:
    term: "Term"


@dataclass(frozen=True)
class AllOf:
    terms: tuple["Term", ...]


@dataclass(frozen=True)
class AnyOf:
    terms: tuple["Term", ...]


Term = Words | Named | Between | Has | Not | AllOf | AnyOf


def field_key(name: str) -> str:
    """A field's name as a query writes it."""
    return "_".join(fold(name).split())


def parse(text: str, kinds: FieldKinds, today: dt.date) -> AllOf:
    """Raises QueryError. `kinds` is called only for a query that may name a field."""
    if len(text) > MOST_CHARACTERS:
        raise QueryError("size")
    return _Parser(_SPACED_COMPARISON.sub(r"\1", text.translate(_FULL_WIDTH)), kinds, today).all_of(0)


class _Parser:
    """A bracket without its partner, and an OR with nothing on one side, are passed over."""

    def __init__(self, text: str, kinds: FieldKinds, today: dt.date) -> None:
        self._tokens = list(_TOKEN.finditer(text))[::-1]
        self._kinds, self._today, self._terms = kinds, today, 0

    def all_of(self, depth: int) -> AllOf:
        if depth > DEEPEST:
            raise QueryError("size")
        groups: list[list[Term]] = []
        joins = False
        while self._tokens:
            token = self._tokens.pop()
            if token["sign"] == ")" and depth:
                break
            if token[0] == "OR" and groups and self._tokens:
                joins = True
            elif term := self._term(token, depth):
                groups, joins = ([*groups[:-1], [*groups[-1], term]] if joins else [*groups, [term]]), False
        terms = (group[0] if len(group) == 1 else AnyOf(tuple(group)) for group in groups)
        return AllOf(tuple(part for term in terms for part in (term.terms if isinstance(term, AllOf) else [term])))

    def _term(self, token: re.Match[str], depth: int) -> Term | None:
        if token["minus"]:
            negated = self._term(self._tokens.pop(), depth) if self._tokens and not self._tokens[-1]["minus"] else None
            return negated and Not(negated)
        if token["sign"]:
            terms = self.all_of(depth + 1).terms if token["sign"] == "(" else ()
            return AllOf(terms) if terms[1:] else next(iter(terms), None)
        value = token["word"] or token["quoted"]
        term = self._named(field_key(token["name"]), token["operator"], value) if token["name"] else None
        if not term and tokens(token[0]):
            term = Words(fold(token[0].strip(_QUOTES)), is_quoted=token["word"] is None)
        self._terms += bool(term)
        if self._terms > MOST_TERMS:
            raise QueryError("size")
        return term

    def _named(self, name: str, operator: str, value: str) -> Term | None:
        """None where it is plain text, such as `Re:fees`."""
        if operator == ":" and (name in OF_THE_BOARD or (name == "is" and fold(value) in STATES)):
            return Named(name, fold(value))
        kinds = {"title": {"text"}}.get(name) or self._kinds().get(name) or {"date": {"own"}}.get(name) or set()
        compared = [kind for kind in ("own", "date", "number") if kind in kinds]
        if operator != ":" and not compared:
            if not any(map(str.isalpha, name)):  # as in `1<2`
                return None
            raise QueryError("field", name)
        if operator == ":" and "text" in kinds and not (compared and ".." in value):
            return Words(fold(value), name, is_quoted=True) if tokens(value) else None
        if not compared:
            return None
        kind = "number" if compared[0] == "number" else "date"
        return Between("" if "own" in kinds else name, kind, *self._bounds(kind, operator.removeprefix(":"), value))

    def _bounds(self, kind: str, operator: str, value: str) -> tuple[Bound, Bound]:
        """A day reaches from its start to just before the next one's."""
        first, dots, last = value.partition("..") if not operator else (value, "", "")
        last = last if dots else first
        low = self._value(kind, first) if first or not last else -inf
        high = self._value(kind, last) if last else inf
        start, end = Bound(low), Bound(high + 1, False) if kind == "date" else Bound(high)
        return {
            "": (start, end),
            ">=": (start, Bound(inf)),
            "<=": (Bound(-inf), end),
            ">": (Bound(end.value, not end.is_included), Bound(inf)),
            "<": (Bound(-inf), Bound(low, False)),
        }[operator]

    def _value(self, kind: str, text: str) -> float:
        if kind == "number":
            [amount] = read_amounts([text], ".")
            if amount is None or re.search("[a-z]{4}", text):
                raise QueryError("number", text)
            return amount.number
        if relative := _RELATIVE_DAY.fullmatch(text.lower()):
            return self._today.toordinal() + int(relative[1]) * (7 if relative[2] == "w" else 1)
        if text.lower() in _NAMED_DAYS:
            return self._today.toordinal() + _NAMED_DAYS[text.lower()]
        try:
            return dt.date(*map(int, re.split("[-/.]", text))).toordinal()
        except (ValueError, TypeError, OverflowError):
            raise QueryError("date", text) from None
