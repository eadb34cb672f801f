"""Reads and writes rules as YAML, and describes that format as a JSON Schema.

A value is read by its column's kind and not by YAML's guess, so `no`, `007` and `2024` are names like any other.
"""

import json
import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from io import StringIO
from typing import Any

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, SingleQuotedScalarString

from rulecrawler.actions.rule_files.file_rule import FiledRule, FileError
from rulecrawler.rules.columns import COLUMNS, Kind, RuleColumn, Topic

_FLAGS = dict.fromkeys(["true", "yes", "on", "1"], True) | dict.fromkeys(["false", "no", "off", "0"], False)
_MISREAD = re.compile(r"(?i)y|n|yes|no|on|off|[-+]?[\d_:.]+")  # by readers of YAML 1.1
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,99}")
_DEEPEST, _MOST_VALUES = 20, 10_000
_MERGE = "tag:yaml.org,2002:merge"
_SELECTING = re.compile(r"_selector$|_regex$|^area_|^fields$|^steps_")
_CUT_BY_HASH = re.compile(r"[ \t]*#[^\s#]")
_ORDER = ["slug", *sorted(COLUMNS, key=lambda name: list(Topic).index(COLUMNS[name].topic))]
_TYPES = {Kind.FLAG: ["boolean"], Kind.NUMBER: ["integer"], Kind.JSON: ["object", "array", "string"]}


def write_rules(rules: Iterable[Mapping[str, Any]]) -> str:
    """Each key has its fixed place and each value its own line, so that a change is a small diff."""
    writer = YAML()
    writer.width = 2**31
    blocks = []
    for columns in rules:
        block = StringIO()
        writer.dump([{name: _written(name, columns[name]) for name in _ORDER if name in columns}], block)
        blocks.append(block.getvalue())
    return "\n".join(blocks) or "[]\n"


def _written(name: str, value: Any) -> Any:
    """JSON becomes YAML where it would come back as the very same text."""
    if COLUMNS[name].kind == Kind.JSON and isinstance(value, str):
        try:
            parsed = json.loads(value, parse_float=str, parse_constant=str)
        except (ValueError, RecursionError):
            parsed = None
        if isinstance(parsed, dict | list) and _as_json(parsed) == value:
            return _quoted(parsed)
    return _quoted(value)


def _quoted(value: Any) -> Any:
    if isinstance(value, dict):
        return {_quoted(key): _quoted(member) for key, member in value.items()}
    if isinstance(value, list):
        return list(map(_quoted, value))
    if isinstance(value, str) and not value.isprintable():
        return DoubleQuotedScalarString(value)
    return SingleQuotedScalarString(value) if isinstance(value, str) and _MISREAD.fullmatch(value) else value


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def read_rules(file: str, text: str) -> list[FiledRule]:
    """Raises FileError. A file holds a list of rules, or a single one, in any number of documents."""
    try:
        documents = list(YAML(typ="safe").compose_all(text))
    except (YAMLError, RecursionError) as error:
        # The error's own text quotes the line, which may hold a password.
        mark = getattr(error, "problem_mark", None)
        line = mark.line if mark else text.count("\n", 0, getattr(error, "position", 0))
        problem = getattr(error, "problem", None) or getattr(error, "reason", "it is nested too deeply")
        raise FileError(file, line + 1, None, f"this is not YAML: {problem}") from None
    lists = (node.value if isinstance(node, SequenceNode) else [node] for node in documents if not _is_null(node))
    return [_read_rule(file, node, text) for nodes in lists for node in nodes]


def _read_rule(file: str, node: Node, text: str) -> FiledRule:
    rule = FiledRule(file, node.start_mark.line + 1)
    if not isinstance(node, MappingNode):
        raise FileError(file, rule.line, None, "a rule must be a mapping, such as `- slug: town-notices`")
    for key, value in _members(node):
        name = key.value if isinstance(key, ScalarNode) else "a key"
        rule.lines[name] = key.start_mark.line + 1
        if name not in COLUMNS:
            guess = "".join(f"; did you mean {near}?" for near in get_close_matches(name, COLUMNS, 1))
            raise rule.error(name, f"a rule has no such column{guess}")
        if name in rule.columns:
            raise rule.error(name, "it is given twice")
        try:
            for scalar in _scalars(value):
                end = scalar.end_mark.index if scalar.value or scalar is not value else key.end_mark.index + 1
                if _SELECTING.search(name) and not scalar.style and _CUT_BY_HASH.match(text, end):
                    raise ValueError("YAML takes its # for the start of a comment; put the value in quotes")
            rule.columns[name] = None if _is_null(value) else _read_value(COLUMNS[name].kind, value)
        except ValueError as error:
            raise rule.error(name, error) from None
    return rule


def _members(node: MappingNode, depth: int = _DEEPEST) -> list[tuple[Node, Node]]:
    """With those that `<<:` brings in, unless the mapping has them itself."""
    members = [(key, value) for key, value in node.value if key.tag != _MERGE]
    for value in (value for key, value in node.value if key.tag == _MERGE and depth):
        for model in value.value[:_DEEPEST] if isinstance(value, SequenceNode) else [value]:
            own = [key.value for key, _ in members]
            merged = _members(model, depth // 2) if isinstance(model, MappingNode) else []
            members += [pair for pair in merged if pair[0].value not in own]
    return members


def _scalars(node: Node) -> list[ScalarNode]:
    """Raises ValueError if aliases multiply them."""
    nodes = [node]
    for one in nodes:
        if len(nodes) > _MOST_VALUES:
            raise ValueError(f"it holds more than {_MOST_VALUES:,} values")
        if not isinstance(one, ScalarNode):
            nodes += one.value if isinstance(one, SequenceNode) else [member for _, member in one.value]
    return [one for one in nodes if isinstance(one, ScalarNode)]


def _read_value(kind: Kind, node: Node) -> Any:
    if not isinstance(node, ScalarNode):
        if kind != Kind.JSON:
            raise ValueError("it must be a single value; put quotes around one that starts with [ or {")
        return _as_json(_plain(node, _DEEPEST))
    if kind == Kind.FLAG:
        if node.value.lower() not in _FLAGS:
            raise ValueError("it must be true or false")
        return _FLAGS[node.value.lower()]
    if kind == Kind.NUMBER:
        if not re.fullmatch(r"-?[0-9]{1,9}", node.value):
            raise ValueError("it must be a whole number")
        return int(node.value)
    if "\0" in node.value:
        raise ValueError("it holds a NUL character")
    return node.value


def _plain(node: Node, depth: int) -> Any:
    if not depth:
        raise ValueError(f"it is nested deeper than {_DEEPEST} levels")
    if isinstance(node, MappingNode):
        return {str(key.value): _plain(value, depth - 1) for key, value in _members(node)}
    if isinstance(node, SequenceNode):
        return [_plain(member, depth - 1) for member in node.value]
    if not isinstance(node, ScalarNode) or node.style:
        return node.value
    if _WHOLE_NUMBER.fullmatch(node.value):
        return int(node.value)
    return None if _is_null(node) else {"true": True, "false": False}.get(node.value, node.value)


def _is_null(node: Node) -> bool:
    return isinstance(node, ScalarNode) and not node.style and node.value in ("", "~", "null")


def json_schema() -> dict[str, Any]:
    rule = {
        "type": "object",
        "required": ["slug", *(name for name, column in COLUMNS.items() if column.is_required)],
        "additionalProperties": False,
        "properties": {name: _property(column) for name, column in COLUMNS.items()},
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A file of rules for rulecrawler",
        "oneOf": [{"type": "array", "items": {"$ref": "#/$defs/rule"}}, {"$ref": "#/$defs/rule"}],
        "$defs": {"rule": rule},
    }


def _property(column: RuleColumn) -> dict[str, Any]:
    types = _TYPES.get(column.kind, ["string", "number"])
    described: dict[str, Any] = {"description": column.help, "type": types if column.is_required else [*types, "null"]}
    if column.default is not None:
        described["default"] = column.default
    if column.choices:
        described["enum"] = [*column.choices, None]
    if column.kind == Kind.NUMBER:
        described["minimum"], described["maximum"] = column.bounds
    return described
