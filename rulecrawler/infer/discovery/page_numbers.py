"""Which number in a request counts the list's pages. Each answer is a guess, until a replay has confirmed it."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from rulecrawler.core.page import Page
from rulecrawler.infer.discovery.request import Call, paths_to

MOST_GUESSES = 3
_TOKENS = re.compile(r"%[\dA-Fa-f]{2}|\\u[\dA-Fa-f]{4}|(?P<word>[A-Za-z]+(?:_[A-Za-z]+)*)|(?P<number>\d+)")
_LONGEST_NUMBER, _LONGEST_NAME = 5, 24  # characters; a longer run of letters and digits is a token
_COUNTS_PAGES = re.compile(
    r"(?i)(?!.*(?:size|per|limit|count|total|rows|len|id$)).*(?:page|pagina|seite)|(?:p|pn|pg|cur|current)$"
)
_COUNTS_ROWS = re.compile(r"(?i).*(?:offset|start|skip|first|begin)|from$")
_PLAIN_CURSOR = re.compile(r"[\w.~-]{2,}=*")
_BETWEEN = "\n"  # the address and the body, as one text


class Numbered(NamedTuple):
    call: Call  # with {page}
    first: int
    step: int

    @property
    def columns(self) -> dict[str, Any]:
        numbers = {"first_page": self.first, "page_step": self.step}
        return {name: value for name, value in numbers.items() if value != 1}


class _Slot(NamedTuple):
    name: str  # the word before it
    occurrence: int  # among the slots with that name
    value: int
    span: tuple[int, int]

    @property
    def key(self) -> tuple[str, int]:
        return self.name, self.occurrence


def by_comparison(first: Call, second: Call, rows: int) -> list[Numbered]:
    """From the requests for the first two pages. The first may have no such number, or be of another kind."""
    ones = {slot.key: slot for slot in _slots(first)} if _shape(first) == _shape(second) else {}
    risen: dict[tuple[int, int], list[_Slot]] = {}
    added: list[Numbered] = []
    for two in sorted(_slots(second), key=lambda slot: not _is_named(slot)):
        if one := ones.get(two.key):
            risen.setdefault((one.value, two.value - one.value), []).append(one)
        elif two.value in (1, 2) or two.value - rows in (0, 1):
            step = 1 if two.value in (1, 2) else rows
            added.append(Numbered(_marked(second, [two]), two.value - step, step))
    compared = [Numbered(_marked(first, slots), *numbers) for numbers, slots in risen.items() if numbers[1] > 0]
    return [*compared, *added][:MOST_GUESSES]


def by_names(call: Call, rows: int) -> list[Numbered]:
    """From the request for the first page alone."""
    slots = [slot for slot in _slots(call) if slot.value in (0, 1) and _is_named(slot)]
    steps = (1 if _COUNTS_PAGES.match(slot.name) else rows for slot in slots)
    guesses = [Numbered(_marked(call, [slot]), slot.value, step) for slot, step in zip(slots, steps, strict=True)]
    return guesses[:MOST_GUESSES]


def by_cursor(first: Call, reply: Page, second: Call) -> str | None:
    """A `next_page_selector`, where the first reply has a value by which the second page is asked for."""
    for _, value in second.values() if second.body is None and "'" not in second.url else ():
        if _PLAIN_CURSOR.fullmatch(value) and not first.has(value) and second.url.count(f"={value}") == 1:
            before, _, after = second.url.partition(f"={value}")
            for path in paths_to(value, reply):
                terms = [f"'{before}='", f"to_string({path})", *([f"'{after}'"] if after else [])]
                return f"json:{path} && join('', [{', '.join(terms)}])"
    return None


def _is_named(slot: _Slot) -> bool:
    return bool(_COUNTS_PAGES.match(slot.name) or _COUNTS_ROWS.match(slot.name))


def _text(call: Call) -> str:
    return f"{call.url}{_BETWEEN}{call.body or ''}"


def _shape(call: Call) -> tuple[str, bool]:
    return re.sub(r"\d+", "0", call.url.partition("?")[0]), call.body is None


def _slots(call: Call) -> Iterator[_Slot]:
    text, name, seen = _text(call), "", list[str]()
    for token in _TOKENS.finditer(text, text.index("/", len("https://"))):
        name = token["word"] or name
        if token["number"] and len(token[0]) <= _LONGEST_NUMBER and not _is_in_a_token(text, *token.span()):
            yield _Slot(name, seen.count(name), int(token[0]), token.span())
            seen.append(name)


def _is_in_a_token(text: str, start: int, end: int) -> bool:
    """`list2.html` has a number, and `3fa85f64` has none."""
    before = re.split(r"%[\dA-Fa-f]{2}|[^A-Za-z\d]", text[max(0, start - _LONGEST_NAME) : start])[-1]
    return text[end : end + 1].isalpha() or any(map(str.isdigit, before))


def _marked(call: Call, slots: Sequence[_Slot]) -> Call:
    text = _text(call)
    for start, end in sorted((slot.span for slot in slots), reverse=True):
        text = f"{text[:start]}{{page}}{text[end:]}"
    url, _, body = text.partition(_BETWEEN)
    return Call(url, None if call.body is None else body, call.headers)
