"""Carries a rule's extra fields over to new markup, by the values that its known items have."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from rulecrawler.infer.draft.selectors import tried
from rulecrawler.infer.ranking.candidate import ListCandidate
from rulecrawler.infer.repair.candidates import trimming_regex
from rulecrawler.infer.repair.evidence import RowIndex
from rulecrawler.rules.extra_fields import MOST_FIELDS
from rulecrawler.rules.rule import Rule

_Description = dict[str, str]  # of one field, as in the column `fields`

_LEAST_AGREEING = 0.6  # of the known values; some will have been amended since they were read
_ROWS_SEARCHED = 3  # for attributes that hold a value


class CarriedField(NamedTuple):
    fields: str | None  # the column
    lost: list[str]  # the names of those that could not be carried over


class _Score(NamedTuple):
    agreeing: int
    known: int  # rows whose items have a value
    read: int


def carry_fields(old: Rule, row: Mapping[str, Any], candidate: ListCandidate, index: RowIndex) -> CarriedField:
    """`row` has the new expressions. A lost field stays as it was, unless it would now read wrong values."""
    if not old.row_fields:
        return CarriedField(row.get("fields"), [])
    written = json.loads(row["fields"])
    fields, lost = dict(written), []
    for name in (field.name for field in old.row_fields):
        before = {"selector": written[name]} if isinstance(written[name], str) else written[name]
        options = [before, *_options(name, before, candidate, index)][:MOST_FIELDS]
        scores = _scores(name, options, row, candidate, index)
        best = max(range(len(options)), key=lambda place: scores[place].agreeing)
        if _fits(scores[0]) and scores[0].agreeing >= scores[best].agreeing:
            continue
        if scores[best].known and _fits(scores[best]):
            fields[name] = options[best]
            continue
        lost.append(name)
        if scores[0].read:
            del fields[name]
    return CarriedField(row["fields"] if fields == written else json.dumps(fields, ensure_ascii=False), lost)


def _fits(score: _Score) -> bool:
    return bool(score.read) and score.agreeing >= score.known * _LEAST_AGREEING


def _options(name: str, before: _Description, candidate: ListCandidate, index: RowIndex) -> Iterator[_Description]:
    """The cheapest first: each column as it is, through the old regex, and without a label."""
    kind = {key: value for key, value in before.items() if key not in ("selector", "regex")}
    known = [
        next((item.fields.get(name) for item in index.at(url) or index.titled(title) if item.fields), None)
        for url, title in zip(candidate.urls, candidate.title.values, strict=True)
    ]
    for column in sorted(candidate.table.texts, key=lambda column: column.cost):
        if not column.selector or column.regex:
            continue
        plain = {"selector": column.selector} | kind
        yield plain
        pairs = [(text, value) for text, value in zip(column.values, known, strict=True) if value]
        for regex in filter(None, (before.get("regex"), trimming_regex(pairs))):
            yield plain | {"regex": regex}
    for selector in _attributes_holding(known, candidate):
        yield {"selector": selector} | kind


def _attributes_holding(values: list[str | None], candidate: ListCandidate) -> list[str]:
    pairs = [(row, value) for row, value in zip(candidate.table.rows, values, strict=False) if value]
    selectors = (
        f"{element.tag}[{attribute}]::attr({attribute})"
        for row, value in pairs[:_ROWS_SEARCHED]
        for element in row.iter()
        for attribute, text in element.attrib.items()
        if text.strip() == value and attribute.replace("-", "").isalnum()
    )
    return list(dict.fromkeys(selectors))


def _scores(
    name: str, options: list[_Description], row: Mapping[str, Any], candidate: ListCandidate, index: RowIndex
) -> list[_Score]:
    """The real extractor reads all the options at once, each as a field of its own."""
    found = tried({**row, "fields": json.dumps(dict(enumerate(options)))}, candidate.analysis)
    items = found.items if found else []
    earlier = (index.known_as(item) for item in items)
    known = [item.fields.get(name) if item and item.fields else None for item in earlier]

    def score(place: int) -> _Score:
        values = [(item.fields or {}).get(str(place)) for item in items]
        agreeing = sum(bool(old) and old == new for old, new in zip(known, values, strict=True))
        return _Score(agreeing, sum(map(bool, known)), sum(map(bool, values)))

    return [score(place) for place in range(len(options))]
