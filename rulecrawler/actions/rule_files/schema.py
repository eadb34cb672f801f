"""The JSON Schema of a rule file, for editors and linters."""

from typing import Any

from rulecrawler.rules.columns import COLUMNS, Kind, RuleColumn

_TYPES = {Kind.FLAG: ["boolean"], Kind.NUMBER: ["integer"], Kind.JSON: ["object", "array", "string"]}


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
