"""The tables of data that has no layout: JSON, feeds and other XML."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from rulecrawler.core.text import clean, text_of_html
from rulecrawler.expressions.selectors import scalar_text
from rulecrawler.extract.trees import Element, parse_json
from rulecrawler.infer.table import Column, Table, sample

_DEPTH = 8
_ADDRESS = re.compile(r"(?:https?:)?//\S+|\.{0,2}/\S+|[\w./%-]+\.(?:s?html?|pdf|php|aspx?|jsp|do)(?:\?\S*)?")
_NAMES_A_PICTURE = re.compile(r"(?i)im(?:a?g)|pic|photo|thumb|icon|avatar|cover|logo|enclosure")
_CALL = re.compile(r"\s*(?:/\*\*/\s*)?(?:[\w$.]+\s*(\()|(?:(?:var|let|const)\s+)?[\w$.]+\s*(=))\s*(?=[\[{])")
_IN_SCRIPT = re.compile(
    r"""<script\b[^<>]{0,200}?((?:id|type)=["'][^<>]{1,100}>)\s*(?=[\[{])|([\w$.]{3,60} ?= ?)(?=\[\s*\{\s*"|\{\s*")"""
)


def json_tables(text: str) -> list[Table] | None:
    """None if the page is not JSON, bare or inside a JSONP call."""
    call = _CALL.match(text)
    source = text[call.end() :] if call else text
    if source.lstrip()[:1] not in ("[", "{"):
        return None
    try:
        return list(_tables_in(parse_json(source), {"area_begin": call[1] or call[2]} if call else {}))
    except ValueError:
        return None


def embedded_json_tables(text: str) -> Iterator[Table]:
    """The data from which a page's scripts would build its list."""
    for found, _ in zip(_IN_SCRIPT.finditer(text), range(50), strict=False):
        marker = found[1] or found[2]
        if text.find(marker) == found.start(1 if found[1] else 2):
            try:
                yield from _tables_in(parse_json(text[found.end() :]), {"area_begin": marker})
            except ValueError:
                continue


def _tables_in(document: Any, area: dict[str, str]) -> Iterator[Table]:
    pending: list[tuple[str, list[Any]]] = [("", [document])]
    for path, values in pending:
        if path.count(".") > _DEPTH or len(pending) > 5000:
            continue
        members: dict[str, list[Any]] = defaultdict(list)
        if rows := [row for value in values if isinstance(value, list) for row in value]:
            pending.append((f"{path}[]", rows))
        if records := [value for value in values if isinstance(value, dict)]:
            if path.endswith(("[]", "*")):
                fields = [dict(_members(records[place])) for place in sample(len(records))]
                selector = path.removesuffix("[]") if path.count("[]") == 1 and "*" not in path else path
                yield _table(len(records), fields, area | {"item_selector": f"json:{selector or '@'}"})
            elif len(records) == 1 and _is_keyed_by_id(records[0]):
                pending.append((f"{path}.*".lstrip("."), list(records[0].values())))
                continue
            for record in records:
                for key, value in record.items():
                    if isinstance(value, dict | list):
                        members[key].append(value)
        pending += [(f"{path}.{_key(key)}".lstrip("."), inner) for key, inner in members.items()]


def _is_keyed_by_id(record: dict[str, Any]) -> bool:
    return len(record) > 1 and all(isinstance(v, dict) and re.search(r"\d", key) for key, v in record.items())


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z_]\w*", key, re.A) else json.dumps(key, ensure_ascii=False)


def _members(record: dict[str, Any], path: str = "json:") -> Iterator[tuple[str, str]]:
    for key, value in list(record.items())[:200]:
        name = path + _key(key)
        if isinstance(value, list) and value:
            name, value = f"{name}[0]", value[0]
        if isinstance(value, dict):
            if name.count(".") < 3:
                yield from _members(value, f"{name}.")
        elif text := scalar_text(value):
            yield name, text


def xml_tables(root: Element) -> Iterator[Table]:
    alike: dict[str, list[Element]] = defaultdict(list)
    for element in root.iter("*"):
        if len(element) > 1 or len(element.attrib) > 1:
            alike[element.tag].append(element)
    for tag, rows in alike.items():
        if len(rows) > 1 or tag in ("item", "entry"):
            fields = [dict(reversed(list(_children(rows[place])))) for place in sample(len(rows))]
            yield _table(len(rows), [dict(reversed(f.items())) for f in fields], {"item_selector": _css(tag)})


def _children(row: Element) -> Iterator[tuple[str, str]]:
    for name, value in row.attrib.items():
        yield f"xpath:@{name}", value
    for child in row[:100]:
        if child.get("href") and child.get("rel", "alternate") == "alternate":
            yield (
                "xpath:link[not(@rel) or @rel='alternate']" if child.tag == "link" else _css(child.tag),
                child.get("href"),
            )
        elif child.text and child.text.strip():
            is_first = next(row.iter(child.tag)) is child
            yield _css(child.tag) if is_first else f"xpath:{child.tag}", child.text.strip()


def _css(tag: str) -> str:
    return tag.replace(".", r"\.")


def _table(count: int, rows: list[dict[str, str]], row_expressions: dict[str, str]) -> Table:
    table = Table(count, [], [], row_expressions=row_expressions)
    selectors = list(dict.fromkeys(selector for row in rows for selector in row))[:200]
    for place, selector in enumerate(selectors):
        values = [row.get(selector, "") for row in rows]
        label = selector.removeprefix("json:").removeprefix("xpath:")
        column = Column(selector, label.count("."), values, "member", label=label, position=place / len(selectors))
        if sum(bool(_ADDRESS.fullmatch(value)) for value in values) * 2 <= sum(map(bool, values)):
            table.texts.append(column.but(values=[text_of_html(value[:2000]) for value in values]))
        elif not _NAMES_A_PICTURE.search(label.replace("topic", "")):
            table.links.append(column.but(values=[clean(value) for value in values]))
    return table
