"""A rule's columns as the texts of a form, and the changes that a filled-in form makes to them."""

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from rulecrawler.core.i18n import Phrase
from rulecrawler.core.text.display import printable
from rulecrawler.rules.columns import COLUMNS, Kind, RuleColumn, Topic
from rulecrawler.rules.request.curl import curl_request
from rulecrawler.rules.request.source import host_in
from rulecrawler.rules.secrets import ADDRESSES, UnknownMask, masked_column, unmasked_column

_WHOLE_NUMBER = re.compile(r"-?\d{1,18}")


class Typed(NamedTuple):
    """A filled-in form. A column that it lacks stays as it is, and so does a secret one that is left empty."""

    texts: Mapping[str, str]
    removed: Collection[str] = ()  # the secret columns that are to be emptied


class Changes(NamedTuple):
    columns: dict[str, Any]
    unknown_masks: list[str]  # the columns in which a `***` stands for nothing
    problems: dict[str, str]  # with a pasted command, by column


def as_text(name: str, value: Any) -> str:
    """What a form shows of a value. A flag is `true`, `false`, or empty if it has no default."""
    column = COLUMNS[name]
    if column.is_secret:
        return ""
    if value in (None, "") and (column.kind == Kind.FLAG or column.choices):
        value = column.default
    if column.kind == Kind.FLAG and value is not None:
        return "true" if value else "false"
    return "" if value is None else _as_browsers_keep(str(masked_column(name, value)))


def changes_of(typed: Typed, row: Mapping[str, Any]) -> Changes:
    """The columns whose text differs from what the form showed for this row."""
    changes = Changes({}, [], {})
    for name, column in COLUMNS.items():
        shown = as_text(name, row.get(name))
        text = _as_browsers_keep(typed.texts.get(name, shown))
        if name == "headers" and text.lstrip().startswith("curl"):
            try:
                changes.columns[name] = _pasted_headers(text, changes.columns.get("crawl_url") or row.get("crawl_url"))
            except ValueError as error:
                changes.problems[name] = Phrase("the command can't be used: {0}", error)
        elif text != shown and (text.strip() or not column.is_secret):
            try:
                changes.columns[name] = _value(column, unmasked_column(name, text, row.get(name)))
            except UnknownMask:
                changes.unknown_masks.append(name)
        elif name in typed.removed and column.is_secret and row.get(name):
            changes.columns[name] = None
    return changes


def _pasted_headers(command: str, address: str | None) -> str | None:
    """Raises ValueError, also where they would send one site's cookies to another."""
    request = curl_request(command)
    if (host := host_in(request["crawl_url"])) != host_in(address or ""):
        raise ValueError(Phrase("it asks {0}, which is not the rule's host", host))
    return request.get("headers")


def _as_browsers_keep(text: str) -> str:
    return printable(text.replace("\r\n", "\n").replace("\r", "\n"))


def _value(column: RuleColumn, text: str) -> Any:
    """A text that is no number stays a text, for the rule's own check to refuse."""
    if column.kind == Kind.FLAG:
        return text == "true" if text else None
    if column.kind == Kind.NUMBER and _WHOLE_NUMBER.fullmatch(text.strip()):
        return int(text)
    if not text.strip():
        return None
    return text.strip() if column.topic == Topic.NAMES or column.name in ADDRESSES else text
