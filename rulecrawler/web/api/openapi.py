"""The OpenAPI description of `/api`."""

from typing import Any

from rulecrawler import __version__
from rulecrawler.tracking.health.status import WORST_FIRST

DEFAULT_LIMIT, LARGEST_LIMIT = 100, 1000

Schema = dict[str, Any]

_ID: Schema = {"type": "integer"}
_TEXT: Schema = {"type": "string"}
_TEXT_OR_NULL: Schema = {"type": ["string", "null"]}
_TIME = _TEXT_OR_NULL | {"format": "date-time"}


def _object(**properties: Schema) -> Schema:
    return {"type": "object", "required": list(properties), "properties": properties}


def _array(items: Schema) -> Schema:
    return {"type": "array", "items": items}


_SCHEMAS = {
    "Item": _object(
        id=_ID,
        app_name=_TEXT,
        info_area=_TEXT_OR_NULL,
        title=_TEXT,
        url=_TEXT,
        delivery_date=_TEXT_OR_NULL | {"format": "date"},
        first_seen=_TIME,
        text=_TEXT_OR_NULL,
        fields={"type": "object", "additionalProperties": {"type": ["string", "number", "null"]}},
        attachments=_array(_object(url=_TEXT, name=_TEXT, status=_TEXT)),
        html=_TEXT_OR_NULL,
        summary=_TEXT_OR_NULL,
    ),
    "Change": _object(
        id=_ID,
        item_id=_ID,
        rule_id=_ID,
        changed_at=_TIME,
        kind={"enum": ["changed", "withdrawn", "restored"]},
        field=_TEXT_OR_NULL,
        old_value=_TEXT_OR_NULL,
        new_value=_TEXT_OR_NULL,
    ),
    "Rule": _object(
        id=_ID,
        app_name=_TEXT,
        info_area=_TEXT_OR_NULL,
        health={"enum": list(WORST_FIRST)},
        cause=_TEXT_OR_NULL,
        reason=_TEXT_OR_NULL,
        last_ok_at=_TIME,
    ),
    "Error": _object(error=_TEXT),
}
_PARAMETERS = {
    "app": ("Only these sites.", _array(_TEXT)),
    "area": ("Only these sections.", _array(_TEXT)),
    "tag": ("Only the rules with one of these tags.", _array(_TEXT)),
    "q": ("Only what this query finds.", _TEXT),
    "after": ("The `next` of an earlier answer. Without it, from the start.", _TEXT),
    "limit": (f"The most rows, up to {LARGEST_LIMIT}.", _ID | {"minimum": 1, "default": DEFAULT_LIMIT}),
}
_ERRORS = {"400": "A parameter can't be used.", "404": "No such site or section.", "503": "The database is down."}


def description(root: str) -> Schema:
    def page(name: str, schema: str) -> Schema:
        return _object(**{name: _array(_named(schema))}, next=_TEXT)

    every = list(_PARAMETERS)
    return {
        "openapi": "3.1.0",
        "info": {"title": "rulecrawler", "version": __version__},
        "servers": [{"url": root}],
        "paths": {
            "/api/items": _route("Items, in the order of their arrival.", every, page("items", "Item")),
            "/api/changes": _route(
                "Changes of items, in the order of their arrival.", every, page("changes", "Change")
            ),
            "/api/rules": _route(
                "The rules' names and health.", ["app", "area", "tag"], _object(rules=_array(_named("Rule")))
            ),
        },
        "components": {"schemas": _SCHEMAS},
    }


def _named(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _route(summary: str, names: list[str], answer: Schema) -> Schema:
    def response(text: str, schema: Schema) -> Schema:
        return {"description": text, "content": {"application/json": {"schema": schema}}}

    parameters = [
        {"name": name, "in": "query", "description": _PARAMETERS[name][0], "schema": _PARAMETERS[name][1]}
        for name in names
    ]
    errors = {status: response(text, _named("Error")) for status, text in _ERRORS.items()}
    return {
        "get": {"summary": summary, "parameters": parameters, "responses": {"200": response(summary, answer)} | errors}
    }
