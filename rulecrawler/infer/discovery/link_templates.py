"""Links for rows that have only ids: from a template that is given, or that is learnt from some rows' links."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from urllib.parse import quote

from rulecrawler.infer.navigation.controls import spelled_out
from rulecrawler.infer.tables.analysis import PageAnalysis
from rulecrawler.infer.tables.table import Column, Table

_ID = re.compile(r"[^\s<>\"']{1,200}")
_ARGUMENT = r"""^[^(]*\((?:[^,)]*,){{{}}}\s*['"]?([^'",)\s]+)"""
_ARGUMENTS = 4
_ELEMENTS_PER_ROW = 40
_NO_IDS = ("class", "style", "title", "alt", "src", "target", "datetime")
_MOST_PARTS, _MOST_COMBINED = 3, 8
_ROWS_AS_MODELS = 3
_NAMES_AN_ID = re.compile(r"(?i)\b(?:id|uuid|guid)$")
_MAY_NAME_AN_ID = re.compile(r"(?i)(?:id|slug|key|code|\bno|number|seq|\bsn|idx|ref|path|file|href|onclick)$")
_NAMES_NO_ID = re.compile(r"(?i)view|hit|click(?<!onclick)|count|date|time|sort|order|rank|\brow|user|author|size")


def id_columns(table: Table) -> list[Column]:
    """The columns from which a link might be made."""
    columns = [*table.links, *(_attributes(table) if table.rows else table.texts)]
    return [column for column in columns if _are_ids(column.values)]


def _are_ids(values: list[str]) -> bool:
    ids = [value for value in values if _ID.fullmatch(value) and not value.lower().startswith("javascript:")]
    return len(ids) * 2 > len(values) and (len(set(ids)) > 1 or len(values) == 1)


def _attributes(table: Table) -> Iterator[Column]:
    """In HTML an id is an attribute, or an argument of the call in one."""
    model = list(table.rows[len(table.rows) // 2].iter())[:_ELEMENTS_PER_ROW]
    named = ((element.tag, name) for element in model for name in element.attrib if name not in _NO_IDS)
    for tag, name in dict.fromkeys(named):
        if not re.fullmatch(r"[a-z][a-z\d-]*", tag + name):
            continue
        path = f"descendant-or-self::{tag}/@{name}"
        values = [str(next(iter(row.xpath(path)), "")) for row in table.rows]
        column = Column(f"xpath:{path}", 0, values, "attribute", label=name)
        is_call = any("(" in value for value in values)
        regexes = [_ARGUMENT.format(place) for place in range(_ARGUMENTS)] if is_call else [r"(\d+)\D*$"]
        yield from [] if is_call else [column]
        for regex in regexes:
            cut = [found[1] if (found := re.search(regex, value)) else "" for value in values]
            yield from [column.but(values=cut, regex=regex, cost=1)] if cut != values else []


def with_template(table: Table, template: str) -> Column | None:
    """The column that looks most like the id that `template` has a place for."""
    asked_for = spelled_out(template.partition("{}")[0]).lower().split()[-1:]

    def merit(column: Column) -> tuple[float, ...]:
        name = spelled_out(column.label).lower()
        by_name = 2 * bool(_NAMES_AN_ID.search(name)) + bool(_MAY_NAME_AN_ID.search(name)) + (name == "id")
        is_asked_for = bool(by_name) and bool(set(asked_for) & set(name.split()))
        distinct = len(set(column.values) - {""}) / len(column.values)
        has_digits = all(re.search(r"\d", value) for value in column.values if value)
        return round(distinct, 1), not _NAMES_NO_ID.search(name), is_asked_for, by_name, has_digits, -column.cost

    best = max(id_columns(table), key=merit, default=None)
    return best and best.but(prefix=template)


def learnt(table: Table, links: Mapping[int, str], analysis: PageAnalysis) -> Column | None:
    """The simplest column that gives these links, which are by the row's place in the table."""
    for column in _candidates(table, links):
        urls = analysis.urls(column)
        if all(urls[place] == link for place, link in links.items()):
            return column
    return None


def _candidates(table: Table, links: Mapping[int, str]) -> Iterator[Column]:
    yield from table.links
    ids = sorted(id_columns(table), key=lambda column: -len(set(column.values)))
    members = [column for column in ids if (column.selector or "").startswith("json:") and not column.regex]
    either = [_either(link, other) for link in table.links for other in members if _is_optional(link)]
    for place in list(links)[:_ROWS_AS_MODELS]:
        link = links[place]
        for column in (*ids, *either):
            for start, end in _spans(column.values[place], link):
                yield column.but(prefix=f"{link[:start]}{{}}{link[end:]}")
        parts = [column for column in members if _spans(column.values[place], link)][:_MOST_COMBINED]
        for count in range(2, _MOST_PARTS + 1):
            yield from filter(None, (_joined(some, place, link) for some in combinations(parts, count)))


def _spans(value: str, link: str) -> list[tuple[int, int]]:
    """Where the link has the value, the last place first. Its host doesn't count."""
    start = link.find("/", len("https://"))
    spellings = "|".join(map(re.escape, {value, quote(value)}))
    found = re.compile(rf"(?<!\d)(?:{spellings})(?!\d)").finditer(link, start) if value else ()
    return [one.span() for one in found][::-1]


def _is_optional(link: Column) -> bool:
    return (link.selector or "").startswith("json:") and not link.regex and not all(link.values)


def _either(link: Column, identifier: Column) -> Column:
    """A column with each row's own link where it has one, as rows that lead to another site do, and else its id."""
    values = [own or other for own, other in zip(link.values, identifier.values, strict=True)]
    return identifier.but(selector=f"{link.selector} || {_member(identifier)}", values=values)


def _joined(columns: Sequence[Column], place: int, link: str) -> Column | None:
    """For a link that is made of several members, such as a category and an id."""
    spans = sorted(((_spans(column.values[place], link)[0], column) for column in columns), key=lambda one: one[0])
    (start, end), first = spans[0]
    terms, values = [f"to_string({_member(first)})"], first.values
    for (next_start, next_end), column in spans[1:]:
        between = link[end:next_start]
        if next_start < end or "'" in between:
            return None
        terms += [f"'{between}'", f"to_string({_member(column)})"]
        values = [f"{so_far}{between}{value}" for so_far, value in zip(values, column.values, strict=True)]
        end = next_end
    selector = f"json:join('', [{', '.join(terms)}])"
    return first.but(selector=selector, values=values, prefix=f"{link[:start]}{{}}{link[end:]}")


def _member(column: Column) -> str:
    return (column.selector or "").removeprefix("json:")
