"""The tables in JSON: a whole reply in any wrapping, or the data in a page's scripts."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from rulecrawler.core.limits import Budget
from rulecrawler.expressions.selectors import scalar_text
from rulecrawler.extract.parse.trees import parse_json
from rulecrawler.infer.tables.embedded_html import table_of_pieces, tables_in_markup
from rulecrawler.infer.tables.table import Table, sample
from rulecrawler.infer.tables.xml_tables import MOST_MEMBERS, Record, table_of

_DEPTH, _DEPTH_IN_A_ROW = 8, 3
_MOST_PATHS, _MOST_SCRIPTS = 5000, 50
_LONGEST_WRAPPER, _START_OF_DATA = 300, 5000  # characters
_OPENING = re.compile(r"""\[\s*[\[{"']|\{\s*(?:["']|[\w$]+\s*:)""")
_ONLY_TAGS = re.compile(r"\s*(?:<(?!script)[^<>]+>\s*)+")
_IN_SCRIPT = re.compile(
    r"""<script\b[^<>]{0,200}?((?:id|type)=["'][^<>]{1,100}>)\s*(?=[\[{])"""
    rf"""|(?<![\w$.])([\w$.]{{3,60}} ?= ?|\w{{3,60}}["']? ?: ?(?=\[))(?={_OPENING.pattern})"""
)
_AN_ADDRESS = re.compile(r"""["'](?:https?:|\\?/)|\.(?:html?|pdf)\b""")
_NAMES_A_DAY = re.compile(r"(?i)(?<!up)date|publi")


class Data(NamedTuple):
    value: Any
    area: dict[str, str]  # the columns of a rule that cut it out of its page


class _Value(NamedTuple):
    value: Any
    parent: dict[str, Any] | None  # the object that holds the array in which it stands


def whole_reply(text: str) -> Data | None:
    """None unless the page is JSON: bare, in a call or an assignment, after a guard, or alone in an element."""
    is_bare = text.lstrip()[:1] in ("[", "{")
    opening = _OPENING.search(text, 0, _LONGEST_WRAPPER)
    wrapper = "" if is_bare or not opening else text[: opening.start()]
    if not is_bare and (not opening or ("<" in wrapper and not _ONLY_TAGS.fullmatch(wrapper))):
        return None
    if "<" in wrapper and not re.search(r"[\]}]\s*(?:</\w+>\s*)+\Z", text[-_LONGEST_WRAPPER:]):
        return None
    try:
        return Data(parse_json(text[len(wrapper) :]), {"area_begin": _marker(wrapper.rstrip())} if wrapper else {})
    except ValueError:
        return None


def _marker(wrapper: str) -> str:
    """Its shortest end that it has nowhere earlier. A callback's name may change with each request."""
    ends = (wrapper[-length:] for length in range(1, len(wrapper) + 1))
    return next(end for end in ends if wrapper.find(end) == len(wrapper) - len(end))


def in_scripts(text: str) -> Iterator[Data]:
    """The data from which a page's scripts would build its list."""
    seen = set()
    for found in islice(_IN_SCRIPT.finditer(text), _MOST_SCRIPTS):
        marker, start = found[1] or found[2], found.end()
        has_address = found[1] or _AN_ADDRESS.search(text, start, start + _START_OF_DATA)
        if marker not in seen and has_address and text.find(marker) == found.start(1 if found[1] else 2):
            seen.add(marker)
            try:
                yield Data(parse_json(text[start:]), {"area_begin": marker})
            except ValueError:
                continue


def tables_in(data: Data, budget: Budget) -> Iterator[Table]:
    """Walks the document by path, so that the arrays of all the groups of a list make one table."""
    pending: list[tuple[str, list[_Value]]] = [("", [_Value(data.value, None)])]
    for path, values in pending:
        if path.count(".") <= _DEPTH and len(pending) <= _MOST_PATHS:
            yield from _tables_at(path, values, data.area, budget)
            pending += _steps_down(path, values)


def _steps_down(path: str, values: list[_Value]) -> Iterator[tuple[str, list[_Value]]]:
    rows = [_Value(row, one.parent) for one in values if isinstance(one.value, list) for row in one.value]
    if rows:
        yield f"{path}[]", rows
    objects = [one.value for one in values if isinstance(one.value, dict)]
    if len(objects) == 1 and not _are_rows(path) and _is_keyed_by_id(objects[0]):
        yield f"{path}.*".lstrip("."), [_Value(row, None) for row in objects[0].values()]
        return
    members: dict[str, list[_Value]] = defaultdict(list)
    for record in objects:
        for key, value in record.items():
            value = _unpacked(value)
            if isinstance(value, dict | list) or (len(objects) == 1 and _is_markup(value)):
                members[key].append(_Value(value, record))
    yield from ((f"{path}.{_key(key)}".lstrip("."), inner) for key, inner in members.items())


def _tables_at(path: str, values: list[_Value], area: dict[str, str], budget: Budget) -> Iterator[Table]:
    is_one_array = path.count("[]") == 1 and "*" not in path
    row_expressions = area | {"item_selector": f"json:{(path.removesuffix('[]') if is_one_array else path) or '@'}"}
    pieces = [one.value for one in values if _is_markup(one.value)]
    if not _are_rows(path):
        yield from tables_in_markup(pieces[0], row_expressions, budget) if len(pieces) == 1 else ()
        return
    if len(pieces) * 2 > len(values):
        yield from filter(None, [table_of_pieces(pieces, row_expressions, budget)])
    rows = [one for one in values if isinstance(one.value, dict) or (is_one_array and isinstance(one.value, list))]
    if rows:
        chosen = [rows[place] for place in sample(len(rows))]
        table = table_of(len(rows), [dict(_members(row.value)) for row in chosen], row_expressions)
        _add_days_of_parents(table, chosen)
        yield table


def _add_days_of_parents(table: Table, rows: list[_Value]) -> None:
    """A group may give its date once, for all its rows. Of a whole reply's members, only its date will do."""
    is_shared = len({id(row.parent) for row in rows}) == 1
    records: list[Record] = [
        {
            f"json:_parent.{_key(key)}": scalar_text(value)
            for key, value in islice((row.parent or {}).items(), MOST_MEMBERS)
            if scalar_text(value) and (not is_shared or _NAMES_A_DAY.search(key))
        }
        for row in rows
    ]
    table.texts += [column.but(origin="neighbour", is_shared=is_shared) for column in table_of(0, records, {}).texts]


def _are_rows(path: str) -> bool:
    return path.endswith(("[]", "*"))


def _is_markup(value: object) -> bool:
    return isinstance(value, str) and "<a " in value and "href" in value


def _is_keyed_by_id(record: dict[str, Any]) -> bool:
    """Whether the object is a collection, with ids or days as its keys."""
    return len(record) > 1 and all(isinstance(v, dict | list) and re.search(r"\d", key) for key, v in record.items())


def _unpacked(value: Any) -> Any:
    """`json:` steps through a string that holds JSON."""
    if isinstance(value, str) and _OPENING.match(value.lstrip()):
        try:
            return parse_json(value)
        except ValueError:
            pass
    return value


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z_]\w*", key, re.A) else json.dumps(key, ensure_ascii=False)


def _members(row: dict[str, Any] | list[Any], path: str = "json:") -> Iterator[tuple[str, str]]:
    """Each with its selector. An array in a row gives its first value."""
    if isinstance(row, list):
        named = [(f"{path}[{place}]", value) for place, value in enumerate(row)]
    else:
        named = [(path + _key(key), value) for key, value in row.items()]
    for name, value in named[:MOST_MEMBERS]:
        value = _unpacked(value)
        if isinstance(value, list) and value:
            name, value = f"{name}[0]", value[0]
        if isinstance(value, dict):
            if name.count(".") < _DEPTH_IN_A_ROW:
                yield from _members(value, f"{name}.")
        elif text := scalar_text(value):
            yield name, text
