"""`{page}`, `{today:FORMAT}`, `{kept:NAME}` and `{secret:NAME}`, and how a value is escaped for its place."""

import datetime as dt
import html
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from rulecrawler.core.urls.parts import for_url

TODAY = re.compile(r"\{today:([^{}]*)\}")
NAME = re.compile(r"\w+", re.ASCII)
_VALUE = re.compile(r"\{(kept|secret):([^{}]*)\}")
_PLACEHOLDER = re.compile(rf"\{{page\}}|{TODAY.pattern}|{_VALUE.pattern}")

Escape = Callable[[str], str]


@dataclass
class Values:
    """What `{kept:NAME}` and `{secret:NAME}` stand for in one run."""

    kept: dict[str, str] = field(default_factory=dict, repr=False)
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)


def names_in(template: str | None, kind: str) -> list[str]:
    """`kind` is `kept` or `secret`."""
    return [name for its_kind, name in _VALUE.findall(template or "") if its_kind == kind]


def has_values(template: str) -> bool:
    return bool(_VALUE.search(template))


def is_one_value(template: str) -> bool:
    return bool(_VALUE.fullmatch(template))


def filled(
    template: str, values: Values, escape: Escape = str, moment: dt.datetime | None = None, page: int | None = None
) -> str:
    """Fills in what is known, in one pass, so that a kept value is never taken for a placeholder.

    A value that is the whole template is not escaped.
    """

    def replacement(found: re.Match[str]) -> str:
        date_format, kind, name = found.groups()
        if date_format is not None:
            return moment.strftime(date_format) if moment else found[0]
        if kind is None:
            return found[0] if page is None else str(page)
        value = (values.kept if kind == "kept" else values.secrets).get(name)
        if value is None:
            return found[0]
        return value if found[0] == template else escape(value)

    return _PLACEHOLDER.sub(replacement, template) if "{" in template else template


def as_literal(url: str) -> str:
    """An address that a page gave, escaped so that nothing in it reads as a placeholder."""
    return _PLACEHOLDER.sub(lambda found: found[0].replace("{", "%7B").replace("}", "%7D"), url)


def sample(template: str, stand_in: str = "1") -> str:
    """The template as it might be filled in, for checking its form."""
    return filled(_VALUE.sub(stand_in, template), Values(), moment=dt.datetime(2000, 1, 1, tzinfo=dt.UTC), page=1)


def escape_in_body(template: str, content_type: str | None) -> Escape:
    content_type = (content_type or body_type(sample(template))).lower()
    if "json" in content_type:
        return lambda value: json.dumps(value)[1:-1]
    if "xml" in content_type or template.lstrip().startswith("<"):
        return html.escape
    return for_url if "urlencoded" in content_type and not template.startswith("--") else str


def body_type(body: str | bytes) -> str:
    """The Content-Type of a body for which the rule gives none."""
    try:
        is_json = isinstance(json.loads(body), dict | list)
    except (ValueError, RecursionError):
        is_json = False
    return "application/json" if is_json else "application/x-www-form-urlencoded"
