"""Makes a recorded request last: a value that was good for one visit or one day must not be written into a rule.

A replay can't show that, since such a value may well work for some minutes. So each is judged by where it came from.
"""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote

from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.core.text.display import spellings_of
from rulecrawler.expressions.patterns import compile_pattern
from rulecrawler.expressions.selectors import compile_selector
from rulecrawler.extract.navigation.clicks import whole_tree
from rulecrawler.extract.navigation.step_values import value_to_keep
from rulecrawler.infer.discovery.request import Call, Recorded, paths_to

Step = dict[str, Any]

_EXPIRES = re.compile(r"(?i)token|csrf|xsrf|nonce|ticket|session|verif|viewstate|authorization")
_MAY_EXPIRE = re.compile(r"(?i)sign|sig$|auth|hash|secret|key$|digest|checksum")
_OPAQUE = re.compile(r"(?=.*\d)[\w+/=.:|~-]{16,}", re.A)
_SHORTEST_TOKEN = 6  # characters
_NAMES_A_CALLBACK = re.compile(r"(?i)callback|jsonp|^cb$")
_RANDOM = re.compile(r"0\.\d{8,}")
_UNIX_TIME = re.compile(r"(\d{10})(?:\.?\d{3,6})?")
_A_DAY = 86_400  # seconds
_DAY_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%Y")
_NAMES_A_YEAR = re.compile(r"(?i)year|jahr|ann[eo]|^(?:yr|ano|nd)$")
_FOR_EVER = dt.timedelta(days=5 * 365)
_BEFORE_A_VALUE = re.compile(r"""[A-Za-z_][\w-]{0,40}[^\w\n]{1,12}\Z""")


class Origins(NamedTuple):
    """Where a value may have come from."""

    page_url: str
    document: Page | None  # as the browser got it
    other_visit: Page | None  # the same page, fetched with other cookies
    others: Sequence[Recorded]  # the page's scripts and requests


class Lasting(NamedTuple):
    call: Call
    steps: list[Step]  # to be done after the page has been opened


def lasting(call: Call, origins: Origins, is_wary: bool, now: dt.datetime, budget: Budget) -> Lasting | None:
    """The request without values that expire, or None. With `is_wary`, every token that can be is read anew."""
    budget.before_heavy_step()
    kept: list[tuple[str, Step]] = []  # each with the address to open first, if it is not the page
    for name, value in dict.fromkeys(call.values()):
        if value in unquote(origins.page_url) or not call.has(value) or _NAMES_A_CALLBACK.search(name):
            continue
        if _is_an_end_date(value, now):
            return None
        call = _with_today(call, name, value, now)
        if not _is_of_the_moment(value, now):
            if not _is_token(name, value) or (not is_wary and _is_constant(name, value, origins)):
                continue
            if found := _keeping(value, origins, budget):
                kept_as = f"token{len(kept) + 1 if kept else ''}"
                kept.append((found[0], {"keep": kept_as, **found[1]}))
                call = call.with_placeholder(value, f"{{kept:{kept_as}}}")
                continue
            if _is_constant(name, value, origins):
                continue
        call = call.without(value)
        if call.has(value):
            return None
    return Lasting(call, _in_order(kept))


def _in_order(kept: list[tuple[str, Step]]) -> list[Step]:
    steps: list[Step] = []
    for url, step in sorted(kept, key=lambda one: one[0]):
        steps += [{"open": url}, step] if url and {"open": url} not in steps else [step]
    return steps


def _is_of_the_moment(value: str, now: dt.datetime) -> bool:
    """Whether it is the present time or a random number, as scripts add them to get past caches."""
    seconds = _UNIX_TIME.fullmatch(value)
    return bool(_RANDOM.fullmatch(value) or (seconds and abs(int(seconds[1]) - now.timestamp()) < _A_DAY))


def _is_token(name: str, value: str) -> bool:
    is_named = _EXPIRES.search(name) or _MAY_EXPIRE.search(name)
    is_opaque = _OPAQUE.fullmatch(value) and not re.match(r"https?:|/|\d{4}-\d\d-\d\d", value)
    return "{" not in value and len(value) >= _SHORTEST_TOKEN and bool(is_named or is_opaque)


def _is_constant(name: str, value: str, origins: Origins) -> bool:
    """Whether the value is the same on every visit, as a key in a script is."""
    if any(one.kind == "script" and _holds(one.reply, value) for one in origins.others):
        return True
    if _EXPIRES.search(name):
        return False
    if _holds(origins.document, value):
        return _holds(origins.other_visit, value)
    return not _MAY_EXPIRE.search(name) and any(_holds(one.reply, value) for one in origins.others)


def _holds(page: Page | None, value: str) -> bool:
    return page is not None and any(spelling.encode() in page.body for spelling in spellings_of(value))


def _keeping(value: str, origins: Origins, budget: Budget) -> tuple[str, Step] | None:
    """The address of a page that gives the value, and how to read it there."""
    opened = [(one.call.url, one.reply) for one in origins.others if one.call.body is None and not one.call.has(value)]
    for url, page in [("", origins.document), *opened]:
        for way in _ways_to_read(value, page, budget) if page and _holds(page, value) else ():
            selector = compile_selector("keep", way["selector"]) if "selector" in way else None
            pattern = compile_pattern("keep", way["regex"]) if "regex" in way else None
            if page and value_to_keep(selector, pattern, page, budget) == value:
                return url, way
    return None


def _ways_to_read(value: str, page: Page, budget: Budget) -> Iterator[Step]:
    yield from ({"selector": f"json:{path}"} for path in paths_to(value, page))
    for element in whole_tree(page, budget).xpath("//*[@* = $value]", value=value):
        attribute = next(name for name, text in element.attrib.items() if text == value)
        names = [f'[{name}="{element.get(name)}"]' for name in ("name", "id") if _is_plain(element.get(name), value)]
        if _is_plain(element.tag + attribute, value) and ":" not in element.tag + attribute:
            yield {"selector": f"{element.tag}{names[0] if names else f'[{attribute}]'}::attr({attribute})"}
    for found in re.finditer(re.escape(value), page.text):
        if before := _BEFORE_A_VALUE.search(page.text, max(0, found.start() - 60), found.start()):
            literal = re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", before[0])
            yield {"regex": rf"""{literal}([^\s"'<>&;,\\]+)"""}


def _is_plain(name: str | None, value: str) -> bool:
    return bool(name and name != value and re.fullmatch(r"[\w$:.-]+", name, re.A))


def _with_today(call: Call, name: str, value: str, now: dt.datetime) -> Call:
    if value == str(now.year) and _NAMES_A_YEAR.search(name):
        year = re.compile(rf"""({re.escape(name)}["'\s:=]+){value}""")
        url, body = (text and year.sub(r"\1{today:%Y}", text) for text in (call.url, call.body))
        return Call(url or "", body, call.headers)
    for form in _DAY_FORMATS:
        if value.startswith(today := now.strftime(form)):
            call = call.with_text(today, f"{{today:{form}}}")
            return call.with_text(today.replace("/", "%2F"), f"{{today:{form.replace('/', '%%2F')}}}")
    return call


def _is_an_end_date(value: str, now: dt.datetime) -> bool:
    """A day that is yet to come, such as the month's last. After it, the rule would see nothing new."""
    for form in _DAY_FORMATS:
        try:
            day = dt.datetime.strptime(re.split("[T ]", value)[0], form).date()
        except ValueError:
            continue
        return len(value) >= len("20240305") and now.date() < day < now.date() + _FOR_EVER
    return False
