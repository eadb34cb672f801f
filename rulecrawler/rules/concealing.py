"""A column as a form may show it, and the way back: whatever is left as `***` keeps its stored value.

A form conceals the login and every query value of an address, and every value that a step fills in.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from rulecrawler.core.safe import MASK
from rulecrawler.rules.columns import COLUMNS

ADDRESSES = ("crawl_url", "next_page_url", "page_url")
STEPS = ("steps_before", "steps_after")

_LOGIN_OR_PARAMETER = re.compile(r"(?<=://)([^/?#]+)@|(?<=[?&;])([^=&#]*=)?([^&#]*)")
_PLACEHOLDER = re.compile(r"\{(?:page|(?:today|secret|kept):[^{}]*)\}")

_Place = tuple[str, str]  # the kind of place in which a value stands, and its name there
_Replace = Callable[[_Place, Any], Any]


class UnknownMask(ValueError):
    """The text has `***` where the stored one has no value, or several that it could stand for."""


def concealed(name: str, value: Any) -> Any:
    """The column's value with no secret in it."""
    if not value:
        return value
    if COLUMNS[name].is_secret:
        return MASK
    if name not in ADDRESSES + STEPS:
        return value
    try:
        return _rewritten(name, str(value), lambda _, secret: secret if _is_open(secret) else MASK)
    except ValueError:
        return MASK


def revealed(name: str, typed: str, stored: Any) -> str:
    """The typed text, with each `***` replaced by the stored value that it stands for. Raises UnknownMask."""
    if MASK not in typed or name not in ADDRESSES + STEPS:
        return typed
    old, new = _values(name, str(stored or "")), _values(name, typed)

    def put_back(place: _Place, value: Any) -> Any:
        candidates = old[place]
        are_in_step = len(candidates) == len(new[place])
        new[place].pop()
        if are_in_step:
            candidates = [candidates.pop(0)]
        if value != MASK:
            return value
        if not candidates or any(other != candidates[0] for other in candidates):
            raise UnknownMask(name)
        return candidates[0]

    if not new:
        return typed  # steps that are no JSON: the rule's own check says so
    result = _rewritten(name, typed, put_back)
    if MASK in result and MASK not in str(stored):
        raise UnknownMask(name)
    return result


def _is_open(value: Any) -> bool:
    """Whether it is empty or only stands for something, as `{page}` does."""
    return isinstance(value, str) and not _PLACEHOLDER.sub("", value)


def _values(name: str, text: str) -> defaultdict[_Place, list[Any]]:
    found = defaultdict(list)

    def note(place: _Place, value: Any) -> Any:
        found[place].append(value)
        return value

    try:
        _rewritten(name, text, note)
    except ValueError:
        found.clear()
    return found


def _rewritten(name: str, text: str, replace: _Replace) -> str:
    """The text with each value that may be a secret replaced. Raises ValueError for steps that can't be read."""
    if name in ADDRESSES:
        return _in_address(text, replace)
    try:
        steps = json.loads(text)
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if not isinstance(steps, list) or not all(isinstance(step, dict) for step in steps):
        raise ValueError("not an array of steps")
    lines = (json.dumps(_in_step(step, replace), ensure_ascii=False) for step in steps)
    return "[" + ",\n ".join(lines) + "]"


def _in_address(address: str, replace: _Replace) -> str:
    def part(found: re.Match[str]) -> str:
        login, name, value = found.groups("")
        if login:
            return replace(("login", ""), login) + "@"
        return name + replace(("query", name), value) if found[0] else ""

    return _LOGIN_OR_PARAMETER.sub(part, address)


def _in_step(step: dict[str, Any], replace: _Replace) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in step.items():
        if key == "open" and isinstance(value, str):
            result[key] = _in_address(value, replace)
        elif key == "fill" and isinstance(value, dict):
            result[key] = {control: replace(("fill", control), filled) for control, filled in value.items()}
        elif key in ("click", "keep", "selector", "regex", "wait"):
            result[key] = value
        else:  # a mistyped key may hold a password all the same
            result[key] = replace(("step", key), value)
    return result
