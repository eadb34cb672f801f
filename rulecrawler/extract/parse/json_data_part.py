"""Parses JSON, and what pages write in its place: a JavaScript literal, or JSON inside a string."""

import json
from contextlib import suppress
from typing import Any

from rulecrawler.extract.parse import json_data
from rulecrawler.extract.parse.limits import too_deep

JSON_NESTING = 900  # levels; Python's own limit differs between its versions
_STRING_NESTING = 3  # strings within strings


def parse_json(source: str) -> Any:
    """Raises ValueError. What follows the value, such as the `;` of a script, is ignored."""
    for _ in range(_STRING_NESTING):
        source = json_data.unwrapped(source)
    is_container = source.startswith(("[", "{"))
    if is_container and source.count("[") + source.count("{") > JSON_NESTING:
        _check_depth(source)
    try:
        try:
            return json.JSONDecoder(strict=False).raw_decode(source)[0]
        except ValueError:
            if is_container:
                with suppress(ValueError):
                    return json_data.parse_literal(source)
            raise
    except RecursionError:
        raise too_deep(JSON_NESTING) from None


def with_strings_parsed(value: Any) -> Any:
    """A copy in which each string that holds JSON is replaced by that."""
    top = [value]
    pending: list[tuple[Any, Any, int]] = [(top, 0, 0)]
    while pending:
        holder, key, depth = pending.pop()
        if depth > JSON_NESTING:
            raise too_deep(JSON_NESTING)
        member = holder[key]
        if isinstance(member, str) and json_data.starts_as_script(member):
            with suppress(ValueError):
                member = parse_json(member)
        if isinstance(member, dict | list):
            member = holder[key] = member.copy()
            keys = member if isinstance(member, dict) else range(len(member))
            pending += [(member, inner, depth + 1) for inner in keys]
    return top[0]


def _check_depth(source: str) -> None:
    if any(depth > JSON_NESTING for depth, _ in json_data.depths(source)):
        raise too_deep(JSON_NESTING)
