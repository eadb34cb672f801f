"""The way back from `concealed`: whatever a person leaves as `***` in a form keeps its stored value."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from rulecrawler.core.text.display import MASK
from rulecrawler.rules.secrets import (
    ADDRESSES,
    STEPS,
    concealed,
    concealed_address,
    concealed_in_step,
    is_opened_address,
    rewritten_steps,
)

# A mask's place is what stands around it, such as `token=***` or `***@`, or else its step's key.
_PART_OF_AN_ADDRESS = re.compile(r"(?<=//)\*\*\*@|[^/?&;#]+")


class UnknownMask(ValueError):
    """The text has `***` where the stored one has no value, or several that it could stand for."""


def revealed(name: str, typed: str, stored: Any) -> str:
    """The typed text, with each `***` replaced by the stored value that it stands for. Raises UnknownMask."""
    if MASK not in typed or name not in ADDRESSES + STEPS:
        return typed
    if typed == concealed(name, stored):
        return stored
    hidden: defaultdict[str, list[Any]] = defaultdict(list)
    for place, value in _hidden(name, str(stored or "")):
        hidden[place].append(value)
    masks: Counter[str] = Counter()

    def count(place: str) -> str:
        masks[place] += 1
        return ""

    def put_back(place: str) -> Any:
        values = hidden[place]
        if len(values) == masks[place]:  # they are in their old order
            masks[place] -= 1
            return values.pop(0)
        if not values or any(value != values[0] for value in values):
            raise UnknownMask(name)
        return values[0]

    try:
        _with_masks_replaced(name, typed, count)
    except ValueError:
        return typed  # steps that are no JSON: the rule's own check says so
    return _with_masks_replaced(name, typed, put_back)


def _with_masks_replaced(name: str, text: str, value_at: Callable[[str], Any]) -> str:
    def in_address(url: str) -> str:
        return _PART_OF_AN_ADDRESS.sub(lambda part: value_at(part[0]) if MASK in part[0] else part[0], url)

    def in_step(key: str, value: Any) -> Any:
        if is_opened_address(key, value):
            return in_address(value)
        if not isinstance(value, str) or MASK not in value:
            return value
        return value_at(key if value == MASK else value)  # nothing is hidden at a mask that was typed into

    return rewritten_steps(text, in_step) if name in STEPS else in_address(text)


def _hidden(name: str, stored: str) -> list[tuple[str, Any]]:
    """The place of each mask, and what it hides."""
    if name in ADDRESSES:
        return list(_hidden_in_address(stored.strip()))
    found: list[tuple[str, Any]] = []

    def note(key: str, value: Any) -> None:
        if is_opened_address(key, value):
            found.extend(_hidden_in_address(value))
        elif concealed_in_step(key, value) != value:
            found.append((key, value))

    with suppress(ValueError):
        rewritten_steps(stored, note)
    return found


def _hidden_in_address(url: str) -> Iterator[tuple[str, str]]:
    """The masked address is laid over the real one, as a pattern with a group for each part that has a mask."""
    shown, pattern, end = concealed_address(url), "", 0
    parts = [part for part in _PART_OF_AN_ADDRESS.finditer(shown) if MASK in part[0]]
    for part in parts:
        pattern += re.escape(shown[end : part.start()]) + f"({re.escape(part[0]).replace(re.escape(MASK), '.*?')})"
        end = part.end()
    if found := re.fullmatch(pattern + re.escape(shown[end:]), url, re.DOTALL):
        yield from zip((part[0] for part in parts), found.groups(), strict=True)
