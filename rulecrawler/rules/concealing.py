"""Where a rule may hold secrets, and how screens and files do without them.

A screen loses little by a mask, so `concealed` hides the secret columns whole, and all that a step fills in. A file
loses the column, so `holds_secret` judges those value by value. Both judge an address by `masked_address`.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import parse_qsl, quote

from rulecrawler.core.safe import MASK, masked_address
from rulecrawler.rules.columns import COLUMNS

ADDRESSES = ("crawl_url", "next_page_url", "page_url", "prefix")
STEPS = ("steps_before", "steps_after")

_EXPRESSIONS_OF_A_STEP = ("click", "keep", "selector", "regex", "wait")
_HARMLESS_HEADER = re.compile(r"(?i)accept.*|content-type|origin|referer|user-agent|x-requested-with|cache-control")
_REFERS = re.compile(r"(?:\w+[ =])?\{(?:secret|kept):\w+\}")  # as in `Bearer {secret:KEY}`
_REFERRING_LOGIN = re.compile(r"(?:(?<=://)|^)(?:[^/:@]*:)?\{secret:\w+\}@")
_DAY = re.compile(r"\{today:[^{}]*\}")


def concealed(name: str, value: Any) -> Any:
    """The column's value, as it may be shown."""
    if value and name in COLUMNS and COLUMNS[name].is_secret:
        return MASK
    if not value or not isinstance(value, str):
        return value
    if name not in STEPS:
        return concealed_address(value)
    try:
        return rewritten_steps(value, concealed_in_step)
    except ValueError:
        return MASK


def concealed_address(url: str) -> str:
    """One that only refers to secrets and days stays whole."""
    url_alone = _REFERRING_LOGIN.sub("", _DAY.sub("1", url.strip()))
    return url if masked_address(url_alone) == url_alone else masked_address(url.strip())


def holds_secret(name: str, value: Any) -> bool:
    """A value that only refers to secrets, as `{secret:NAME}` does, holds none."""
    if not isinstance(value, str):
        return False
    if name in ADDRESSES:
        return _is_secret_address(value)
    if name == "proxy":
        return "@" in _REFERRING_LOGIN.sub("", value)
    if name == "headers":
        return any(_is_secret_header(header, text) for header, text in _pairs(value) or [("", value)])
    if name in ("post_body", *STEPS):
        return any(_is_secret_value(key, text) for key, text in _pairs(value) or parse_qsl(value))
    return False


def rewritten_steps(text: str, replace: Callable[[str, Any], Any]) -> str:
    """Each `open`, and each value that is filled in, goes through `replace` with its name. Raises ValueError."""
    try:
        steps = json.loads(text)
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if not isinstance(steps, list) or not all(isinstance(step, dict) for step in steps):
        raise ValueError("not an array of steps")

    def rewritten(key: str, value: Any) -> Any:
        if key == "fill" and isinstance(value, dict):
            return {control: replace(f"fill {control}", filled) for control, filled in value.items()}
        return value if key in _EXPRESSIONS_OF_A_STEP else replace(key, value)  # a mistyped key may hold a password

    result = [{key: rewritten(key, value) for key, value in step.items()} for step in steps]
    if result == steps:
        return text
    return "[" + ",\n ".join(json.dumps(step, ensure_ascii=False) for step in result) + "]"


def concealed_in_step(name: str, value: Any) -> Any:
    if is_opened_address(name, value):
        return concealed_address(value)
    says_nothing = value == "" or isinstance(value, bool) or _REFERS.fullmatch(str(value))
    return value if says_nothing else MASK


def is_opened_address(name: str, value: Any) -> bool:
    return name == "open" and isinstance(value, str) and value.lower().startswith(("http://", "https://"))


def _is_secret_address(url: str) -> bool:
    return concealed_address(url) != url


def _is_secret_header(name: str, value: str) -> bool:
    if _HARMLESS_HEADER.fullmatch(name):
        return _is_secret_address(value)
    return not all(_REFERS.fullmatch(part.strip()) for part in value.split(";"))


def _is_secret_value(name: str, value: str) -> bool:
    """Judged as an address's parameter would be: by its name, or by a value that looks like a token."""
    if not value or _REFERS.fullmatch(value) or name in _EXPRESSIONS_OF_A_STEP:
        return False
    if name == "open":
        return _is_secret_address(value)
    token = value if value.isascii() and " " not in value else ""
    return _is_secret_address(f"http://host/?{quote(name)}=a&id={quote(token, safe='{}:')}")


def _pairs(text: str) -> list[tuple[str, str]]:
    """The keys and plain values of JSON, however deep they lie; none if it isn't JSON."""
    try:
        return list(_leaves("", json.loads(text.replace("{page}", "1"))))
    except (ValueError, RecursionError):
        return []


def _leaves(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, member in value.items():
            yield from _leaves(name, member)
    elif isinstance(value, list):
        for member in value:
            yield from _leaves(key, member)
    else:
        yield key, str(value)
