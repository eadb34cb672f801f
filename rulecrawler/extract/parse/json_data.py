"""Parses JSON, and what pages write in its place: a JavaScript literal, or JSON inside a string."""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from rulecrawler.core.text.clean import with_joined_surrogates
from rulecrawler.expressions.selectors import PARENT
from rulecrawler.extract.parse import json_data
from rulecrawler.extract.parse.limits import too_deep

_STARTS_AS_SCRIPT = re.compile(
    r"""\s*+(?:[\[\s]*+\{\s*+\\?["']?[\w$-]++\\?["']?\s*+:|\[[\[\s]*+\\?["']"""  # data
    r"""|(?:var|let|const|function|return)\s++[\w$.]++\s*+[=(]|[;(!]++\s*+function|/[/*]|["']use strict"""
    r"""|(?:javascript:)?[\w$.]++(?:\(\s*+["'\[{]|\s*+=\s*+["'\[{(]))"""  # a call, or an assignment
)
_SCRIPT_ELEMENT = re.compile(r"<script\b[^>]*+>?(.*?)(?:</script|\Z)", re.I | re.S)
_ESCAPE = re.compile(
    r"\\(?:u([0-9a-fA-F]{4})|u\{(10[0-9a-fA-F]{4}|[0-9a-fA-F]{1,5})\}|x([0-9a-fA-F]{2})|(\r\n|.|\Z))", re.S
)
_SINGLE_ESCAPES = dict(zip("nrtbfv0", "\n\r\t\b\f\v\0", strict=True)) | dict.fromkeys(["\n", "\r", "\r\n"], "")

# Each may end at the end of the text, so that one which is never closed is scanned only once.
_STRING = "|".join(rf"{quote}(?:[^{quote}\\]++|\\.)*+(?:{quote}|\\?\Z)" for quote in "\"'`")
_COMMENT = r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
_STRINGS = re.compile(_STRING, re.S)
_TOKEN = re.compile(
    rf"(?P<strings>(?:{_STRING})(?:\s*+\+\s*+(?:{_STRING}))*+)|(?P<comment>{_COMMENT})"
    r"|(?<![\w$.])(?P<name>![01]|void 0|[A-Za-z_$][\w$.]*+)(?=\s*+[,\]}])",
    re.S,
)
_CONSTANTS = {"true": "true", "!0": "true", "false": "false", "!1": "false"}
_BRACKET = re.compile(rf"""(?:[^\[\]{{}}"'`/]++|{_STRING}|{_COMMENT}|/)*+([\[\]{{}}]|\Z)""", re.S)
_BEFORE_VALUE = re.compile(r"\s*+(?:JSON\.parse\s*+)?\(?\s*+")
_FIRST_QUOTE = re.compile(r"""["']|&quot;|&#34;|\\(?:"|u0022|x22)""")
_REST_OF_STRING = re.compile(r'(?:[^"\\]++|\\.)*+', re.S)
JSON_NESTING = 900  # levels; Python's own limit differs between its versions
_STRING_NESTING = 3  # strings within strings


def starts_as_script(text: str) -> bool:
    """Whether it is JSON or JavaScript, and not markup or prose."""
    return bool(_STARTS_AS_SCRIPT.match(text))


def script_spans(source: str) -> list[tuple[int, int]]:
    """Where the content of each `<script>` starts and ends."""
    return [script.span(1) for script in _SCRIPT_ELEMENT.finditer(source)]


def unescaped(text: str) -> str:
    """What a piece of a script's string stands for."""

    def character(escape: re.Match[str]) -> str:
        if code := escape[1] or escape[2] or escape[3]:
            return chr(int(code, 16))
        return _SINGLE_ESCAPES.get(escape[4], escape[4])

    return with_joined_surrogates(_ESCAPE.sub(character, text)) if "\\" in text else text


def unwrapped(source: str) -> str:
    """The text from where a value starts, taken out of the string or attribute in which that value is written."""
    before = _BEFORE_VALUE.match(source)
    source = source[before.end() :] if before else source
    if source.startswith(("'", '"', "`")) and (string := _STRINGS.match(source)):
        content = unescaped(string[0][1:-1]).lstrip()
        return content if content.startswith(("[", "{")) else source
    quote = _FIRST_QUOTE.search(source)
    if quote and quote[0].startswith("\\") and (rest := _REST_OF_STRING.match(source)):
        return unescaped(rest[0])
    if quote and quote[0].startswith("&"):
        return html.unescape(source)
    return source


def depths(source: str) -> Iterator[tuple[int, int]]:
    """For each bracket of the value that `source` starts with: the depth after it, and where it ends."""
    depth = 0
    for found in _BRACKET.finditer(source):
        depth += 1 if found[1] in ("[", "{") else -1
        yield depth, found.end()
        if depth <= 0:
            return


def parse_literal(source: str) -> Any:
    """The JavaScript array or object that `source` starts with. Raises ValueError.

    Nothing is run, so a variable is null. chompjs knows neither that nor all of a string's escapes.
    """
    import chompjs

    def as_json(token: re.Match[str]) -> str:
        if token["strings"]:
            return json.dumps("".join(unescaped(part[1:-1]) for part in _STRINGS.findall(token["strings"])))
        return " " if token["comment"] else _CONSTANTS.get(token["name"], "null")

    end = max(end for _, end in depths(source))
    return chompjs.parse_js_object(_TOKEN.sub(as_json, source[:end]), loader_kwargs={"strict": False})


def with_parents(document: Any) -> dict[int, dict[str, Any]]:
    """By the `id` of each object in a document, a copy of it that also has the nearest object around it."""
    copies: dict[int, dict[str, Any]] = {}
    pending: list[tuple[Any, dict[str, Any] | None]] = [(document, None)]
    while pending:
        value, parent = pending.pop()
        if isinstance(value, dict):
            copy = copies[id(value)] = {PARENT: parent, **value}
            pending += [(member, copy) for member in value.values()]
        elif isinstance(value, list):
            pending += [(member, parent) for member in value]
    return copies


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
