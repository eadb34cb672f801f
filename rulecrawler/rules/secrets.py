"""Finds a rule's secrets, masks them for screens and files, and restores a mask that a form sends back."""

import json
import re
from base64 import b64decode
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import unquote, unquote_plus

from rulecrawler.core.secrets import secret
from rulecrawler.core.text.display import mask, masked_address, spellings_of
from rulecrawler.core.text.secrecy import (
    LOGIN,
    MASK,
    PARAMETER,
    PLACEHOLDER,
    SECRET_WORD,
    Replace,
    Secrecy,
    replace_in_address,
    replaced,
    secrecy,
)
from rulecrawler.rules.columns import COLUMNS
from rulecrawler.rules.request.bodies import replace_in_body
from rulecrawler.rules.request.templates import names_in

ADDRESSES = ("crawl_url", "next_page_url", "page_url", "prefix")
STEPS = ("steps_before", "steps_after")
SENT_TO_THE_SITE = ("crawl_url", "next_page_url", "headers", "post_body", *STEPS)
WITH_SECRETS = (*SENT_TO_THE_SITE, "page_url", "prefix", "proxy")

_EXPRESSIONS_OF_A_STEP = ("click", "keep", "selector", "regex", "wait")
_HARMLESS_HEADER = re.compile(
    r"(?i)accept.*|content-type|user-agent|x-requested-with|cache-control|pragma|dnt|sec-.*|priority|host"
)
_ADDRESS_HEADER = re.compile(r"(?i)origin|referer")
_FORGERY_GUARD = re.compile(r"(?i)[cx]srf|verification")
_REFERS = re.compile(r"(?:[\w.-]+[ =])?\{(?:secret|kept):\w+\}")  # as in `Bearer {secret:KEY}`
# A word such as `default` or `2027` stands in titles and links by chance, and masking it there would only damage them.
_RECOGNISABLE = re.compile(r"(?![^\W\d]{1,15}\Z|[\d-]{1,10}\Z|[a-z]{2}[-_][A-Za-z]{2,4}\Z).{6,}", re.S)
_SHORTEST_IN_MESSAGES = 6  # characters
# A mask's place is what stands around it, such as `token=***` or `***@`, or else its step's key.
_PART_OF_AN_ADDRESS = re.compile(r"(?<=//)\*\*\*@|[^/?&;#]+")


class Secrets:
    """All of a rule's secret values, written out or named by `{secret:NAME}`."""

    def __init__(self, columns: Mapping[str, Any]) -> None:
        self._columns = {name: value for name in WITH_SECRETS if isinstance(value := columns.get(name), str)}

    @cached_property
    def values(self) -> dict[str, Secrecy]:
        found: dict[str, Secrecy] = {}

        def note(value: str, level: Secrecy) -> str:
            for part in _parts(value):
                found[part] = max(level, found.get(part, level))
            return value

        for name, text in self._columns.items():
            replace_secrets(name, text, note)
            for variable in names_in(text, "secret"):
                with suppress(ValueError):  # a run reports that it is not set
                    note(secret(variable), Secrecy.LOGIN)
        return found

    @cached_property
    def recognisable(self) -> list[str]:
        """Every spelling of the sure secrets that can be told from ordinary text, the longest first."""
        sure = (value for value, level in self.values.items() if level >= Secrecy.SECRET)
        spellings = {spelling for value in filter(_RECOGNISABLE.fullmatch, sure) for spelling in spellings_of(value)}
        return sorted(spellings, key=lambda spelling: (-len(spelling), spelling))

    def masked(self, text: str) -> str:
        """A page's text or link, without the secrets that the site has repeated in it."""
        for spelling in self.recognisable:
            text = text.replace(spelling, MASK)
        return text

    def masked_message(self, text: str) -> str:
        """A message loses little by a mask, so here all that may be a secret gets one."""
        values = (value for value in self.values if len(value) >= _SHORTEST_IN_MESSAGES)
        for spelling in sorted({one for value in values for one in spellings_of(value)}, key=len, reverse=True):
            text = text.replace(spelling, MASK)
        return text

    def unmasked_link(self, link: str, list_url: str) -> str:
        """A stored link, with the secrets of the list's address put back, for a request to the list's own origin."""
        for name, value in PARAMETER.findall(list_url):
            if name and self.masked(value) == MASK:
                link = link.replace(name + MASK, name + value)
        own = next((spelling for spelling in self.recognisable if spelling in list_url), MASK)
        return link.replace(MASK, own)

    @cached_property
    def login_column(self) -> str | None:
        """The column by which the rule logs in to its site, if one plainly does."""
        sent = ((name, text) for name, text in self._columns.items() if name in SENT_TO_THE_SITE)
        return next((n for n, text in sent if names_in(text, "secret") or secrecy_of(n, text) == Secrecy.LOGIN), None)

    @property
    def may_fill_a_password(self) -> bool:
        return any(secrecy_of(name, self._columns.get(name)) for name in STEPS)


def _parts(value: str) -> set[str]:
    """The value, and the values within it: each cookie's, the token after `Bearer`, a Basic login's password."""
    parts = {value, unquote(value), unquote_plus(value)}
    if "=" in value.rstrip("="):
        parts |= {cookie.partition("=")[2].strip(' "') for cookie in value.split(";")}
    if scheme := re.fullmatch(r"(?i)(basic|bearer|token) +(\S+)", value):
        parts.add(scheme[2])
        with suppress(ValueError):
            parts |= {b64decode(scheme[2]).decode().partition(":")[2]} if scheme[1].lower() == "basic" else set()
    return parts - {""}


def replace_secrets(name: str, text: str, replace: Replace) -> str:
    """The column's text, with each secret that is written out in it passed through `replace`."""
    if name in ADDRESSES:
        return replace_in_address(text, replace)
    if name == "proxy":
        return replace_in_address(text, replace) if "://" in text else replace_in_address(f"://{text}", replace)[3:]
    if name == "post_body":
        return replace_in_body(text, replace)
    try:
        if name == "headers":
            return _replace_in_headers(text, replace)
        if name in STEPS:
            return rewritten_steps(text, lambda key, value: _replace_in_step(key, value, replace))
    except ValueError:
        return replaced(text, Secrecy.LOGIN, replace)  # it can't be taken apart
    return text


def secrecy_of(name: str, value: Any) -> Secrecy:
    """That of the most secret value that is written out in the column."""
    levels = [Secrecy.NONE]

    def note(text: str, level: Secrecy) -> str:
        levels.append(level)
        return text

    if isinstance(value, str):
        replace_secrets(name, value, note)
    return max(levels)


def _replace_in_headers(text: str, replace: Replace) -> str:
    """Raises ValueError."""
    headers = _json(text)
    if not isinstance(headers, dict):
        raise ValueError("not an object")

    def header(name: str, value: str) -> str:
        if _HARMLESS_HEADER.fullmatch(name):
            return value
        if _ADDRESS_HEADER.fullmatch(name):
            return replace_in_address(value, replace)
        is_credential = name.lower() == "cookie" or (SECRET_WORD.search(name) and not _FORGERY_GUARD.search(name))
        level = Secrecy.LOGIN if is_credential else max(secrecy(name, value), Secrecy.POSSIBLE)
        parts = re.split(r"(;\s*)", value) if PLACEHOLDER.search(value) else [value]
        return "".join(
            p if place % 2 or _REFERS.fullmatch(p) else replaced(p, level, replace) for place, p in enumerate(parts)
        )

    written = {name: str(value) for name, value in headers.items()}
    result = {name: header(name, value) for name, value in written.items()}
    return text if result == written else json.dumps(result, ensure_ascii=False)


def _replace_in_step(key: str, value: Any, replace: Replace) -> Any:
    """Only the page shows which fields are for passwords, so all that is filled in may be one, but for a search."""
    if isinstance(value, list):
        return [_replace_in_step(key, one, replace) for one in value]
    if isinstance(value, bool) or value is None:
        return value
    if is_opened_address(key, value):
        return replace_in_address(value, replace)
    text = replaced(str(value), secrecy(key.removeprefix("fill "), str(value), is_in_login=True), replace)
    return value if text == str(value) else text


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def rewritten_steps(text: str, replace: Callable[[str, Any], Any]) -> str:
    """Each `open`, and each value that is filled in, goes through `replace` with its name. Raises ValueError."""
    steps = _json(text)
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


def masked_column(name: str, value: Any) -> Any:
    """The column's value for a screen, which hides the secret columns whole, and all that a step fills in."""
    if value and name in COLUMNS and COLUMNS[name].is_secret:
        return MASK
    if not value or not isinstance(value, str):
        return value
    if name not in STEPS:
        return masked_rule_address(value) if name in ADDRESSES else masked_address(value)
    try:
        return rewritten_steps(value, masked_in_step)
    except ValueError:
        return MASK


def masked_rule_address(url: str) -> str:
    """One that only refers to secrets stays whole."""
    shown = replace_in_address(url, mask)
    return shown if shown == url else LOGIN.sub(f"{MASK}@", shown.strip())


def masked_in_step(name: str, value: Any) -> Any:
    if is_opened_address(name, value):
        return masked_rule_address(value)
    says_nothing = value == "" or isinstance(value, bool) or _REFERS.fullmatch(str(value))
    return value if says_nothing else MASK


def is_opened_address(name: str, value: Any) -> bool:
    return name == "open" and isinstance(value, str)


class UnknownMask(ValueError):
    """The text has `***` where the stored one has no value, or several that it could stand for."""


def unmasked_column(name: str, typed: str, stored: Any) -> str:
    """The typed text, with each `***` replaced by the stored value that it stands for. Raises UnknownMask."""
    if MASK not in typed or name not in ADDRESSES + STEPS:
        return typed
    if typed == masked_column(name, stored):
        return stored
    hidden: defaultdict[str, list[Any]] = defaultdict(list)
    for place, value in _hidden(name, str(stored or "")):
        hidden[place].append(value)
    masks: Counter[str] = Counter()

    def count(place: str) -> str:
        masks[place] += 1
        return ""

    def put_back(place: str) -> Any:
        values = hidden[place]
        if len(values) == masks[place]:  # they are in their old order
            masks[place] -= 1
            return values.pop(0)
        if not values or any(value != values[0] for value in values):
            raise UnknownMask(name)
        return values[0]

    try:
        _with_masks_replaced(name, typed, count)
    except ValueError:
        return typed  # steps that are no JSON: the rule's own check says so
    return _with_masks_replaced(name, typed, put_back)


def _with_masks_replaced(name: str, text: str, value_at: Callable[[str], Any]) -> str:
    def in_address(url: str) -> str:
        return _PART_OF_AN_ADDRESS.sub(lambda part: value_at(part[0]) if MASK in part[0] else part[0], url)

    def in_step(key: str, value: Any) -> Any:
        if is_opened_address(key, value):
            return in_address(value)
        if not isinstance(value, str) or MASK not in value:
            return value
        return value_at(key if value == MASK else value)  # nothing is hidden at a mask that was typed into

    return rewritten_steps(text, in_step) if name in STEPS else in_address(text)


def _hidden(name: str, stored: str) -> list[tuple[str, Any]]:
    """The place of each mask, and what it hides."""
    if name in ADDRESSES:
        return list(_hidden_in_address(stored.strip()))
    found: list[tuple[str, Any]] = []

    def note(key: str, value: Any) -> None:
        if is_opened_address(key, value):
            found.extend(_hidden_in_address(value))
        elif masked_in_step(key, value) != value:
            found.append((key, value))

    with suppress(ValueError):
        rewritten_steps(stored, note)
    return found


def _hidden_in_address(url: str) -> Iterator[tuple[str, str]]:
    """The masked address is laid over the real one, as a pattern with a group for each part that has a mask."""
    shown, pattern, end = masked_rule_address(url), "", 0
    parts = [part for part in _PART_OF_AN_ADDRESS.finditer(shown) if MASK in part[0]]
    for part in parts:
        pattern += re.escape(shown[end : part.start()]) + f"({re.escape(part[0]).replace(re.escape(MASK), '.*?')})"
        end = part.end()
    if found := re.fullmatch(pattern + re.escape(shown[end:]), url, re.DOTALL):
        yield from zip((part[0] for part in parts), found.groups(), strict=True)
