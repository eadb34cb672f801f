"""A rule's extra fields, such as a buyer or a deadline: the column `fields`, parsed and checked."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from rulecrawler.core.errors import BadColumn
from rulecrawler.core.i18n import Phrase, joined
from rulecrawler.core.text.display import one_line
from rulecrawler.dates.formats import DateFormat
from rulecrawler.expressions.field import Field
from rulecrawler.expressions.patterns import compile_pattern
from rulecrawler.expressions.selectors import compile_selector
from rulecrawler.rules.field_types import TYPES, FieldType

T = TypeVar("T")

MOST_FIELDS = 100
NAME_LENGTH = 100
_KEYS = ("selector", "regex", "type", "in", "format", "unit", "optional")
TAKEN_NAMES = ("title", "delivery_date", "text")  # `item_changes.field` has these for the item itself
_EXAMPLE = '{"buyer": "td.buyer", "deadline": {"selector": "td.due", "type": "date"}}'


@dataclass(frozen=True)
class ExtraField:
    name: str
    source: str  # its description, written in one way, so that an edit of it can be noticed
    expression: Field
    type: FieldType = TYPES["text"]
    in_article: bool = False
    date_format: DateFormat | None = None
    is_optional: bool = False  # its absence is no warning
    unit: float = 1  # multiplies a number


def parse_fields(text: str) -> dict[str, ExtraField]:
    """In the order in which they are written. Raises ValueError, which names the field, the key and the cause."""
    try:
        described = json.loads(text, object_pairs_hook=_without_repeated_keys)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(Phrase("it is not JSON ({0})", error)) from None
    if not isinstance(described, dict):
        raise ValueError(Phrase("it must be a JSON object, such as {0}", _EXAMPLE))
    if len(described) > MOST_FIELDS:
        raise ValueError(Phrase("it has more fields than the limit of {0}", MOST_FIELDS))
    fields, problems = {}, []
    for name, description in described.items():
        try:
            fields[name] = _field(name, description)
        except ValueError as problem:
            problems.append(Phrase("'{0}': {1}", one_line(name, 40), problem))
    if problems:
        raise ValueError(joined(problems))
    return fields


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, times in Counter(key for key, _ in pairs).items():
        if times > 1:
            raise ValueError(Phrase("'{0}' is there twice", one_line(key, 40)))
    return dict(pairs)


def _field(name: str, description: object) -> ExtraField:
    _check_name(name)
    keys = {"selector": description} if isinstance(description, str) else description
    if not isinstance(keys, dict):
        raise ValueError(Phrase('it must be a selector, or an object such as {"selector": "td.due", "type": "date"}'))
    for key in keys:
        if key not in _KEYS:
            raise ValueError(Phrase("'{0}' is not one of the keys {1}", one_line(key, 40), ", ".join(_KEYS)))
    expression = Field(
        _compiled(keys, "selector", lambda source: compile_selector(f"the selector of field {name}", source)),
        _compiled(keys, "regex", lambda source: compile_pattern(f"the regex of field {name}", source)),
    )
    if not expression:
        raise ValueError(Phrase("it needs a selector, a regex or both"))
    field_type = TYPES[_choice(keys, "type", *TYPES)]
    date_format = _compiled(keys, "format", DateFormat)
    for type_name, other in TYPES.items():
        if misplaced := [key for key in other.keys if keys.get(key) and key not in field_type.keys]:
            raise ValueError(Phrase('{0} needs "type": "{1}"', misplaced[0], type_name))
    in_article = _choice(keys, "in", "row", "article") == "article"
    if not isinstance(is_optional := keys.get("optional") or False, bool):
        raise ValueError(Phrase("optional must be true or false"))
    if type(unit := keys.get("unit", 1)) not in (int, float) or not 0 < unit <= 1e15:
        raise ValueError(Phrase("unit must be a number above 0, such as 10000"))
    source = json.dumps({key: value for key, value in keys.items() if key != "optional"}, sort_keys=True)
    return ExtraField(name, source, expression, field_type, in_article, date_format, is_optional, unit)


def _check_name(name: str) -> None:
    if not name.strip() or len(name) > NAME_LENGTH or not name.isprintable():
        raise ValueError(Phrase("a name must be 1 to {0} printable characters", NAME_LENGTH))
    if name in TAKEN_NAMES:
        raise ValueError(Phrase("every item has that already, so choose another name"))


def _choice(keys: dict[str, Any], key: str, default: str, *others: str) -> str:
    value = keys.get(key)
    if value not in (None, default, *others):
        raise ValueError(
            Phrase(
                "{0} must be {1} or {2}, not '{3}'",
                key,
                ", ".join((default, *others[:-1])),
                others[-1],
                one_line(value, 40),
            )
        )
    return value or default


def _compiled(keys: dict[str, Any], key: str, compiled: Callable[[str], T]) -> T | None:
    source = keys.get(key)
    if source is None or source == "":
        return None
    if not isinstance(source, str):
        raise ValueError(Phrase("{0} must be text", key))
    try:
        return compiled(source)
    except (BadColumn, ValueError) as error:
        cause = error.detail if isinstance(error, BadColumn) else error
        raise ValueError(Phrase("{0} can't be used: {1}", key, cause)) from None
