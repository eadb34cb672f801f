"""Rows of HTML that are not in the page's own tree: they wait in CDATA sections, or in strings of JSON."""

import re
from collections.abc import Iterator

from rulecrawler.core.limits import Budget
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.page.outline import Outline
from rulecrawler.infer.page.regions import Places
from rulecrawler.infer.page.selector_parts import classes
from rulecrawler.infer.tables.columns import columns_of
from rulecrawler.infer.tables.groups import find_groups
from rulecrawler.infer.tables.table import Table, sample

_IN_CDATA = r"(?<=<!\[CDATA\[)\s*<(?:li|tr|div|dd|dl|p|a|table)\b.*?(?=\]\]>)"
_GROUPS_TRIED = 4


def tables_in_cdata(source: str, budget: Budget) -> Iterator[Table]:
    pieces = re.findall(_IN_CDATA, source, re.S)
    if table := table_of_pieces(pieces, {"item_regex": _IN_CDATA}, budget):
        yield table


def tables_in_markup(markup: str, row_expressions: dict[str, str], budget: Budget) -> Iterator[Table]:
    """`row_expressions` select the string, and a regex parts it into rows."""
    outline = Outline(markup, budget)
    groups = find_groups(outline, Places(outline))[:_GROUPS_TRIED]
    for regex in dict.fromkeys(_regex_for(group[0]) for group in groups):
        pieces = re.findall(regex, markup, re.S)
        if table := table_of_pieces(pieces, row_expressions | {"item_regex": regex}, budget):
            yield table


def _regex_for(row: Element) -> str:
    """A row that holds its own tag again ends where the next begins."""
    tag = re.escape(row.tag)
    if row.find(f".//{row.tag}") is None or not classes(row):
        return rf"<{tag}\b.*?</{tag}>"
    opening = rf"""<{tag}\s[^>]*class=["']{classes(row)[0]}["' ]"""
    return f"{opening}.*?(?={opening}|$)"


def table_of_pieces(pieces: list[str], row_expressions: dict[str, str], budget: Budget) -> Table | None:
    """Each piece is the source of one row."""
    if len(pieces) < 2:
        return None
    chosen = [pieces[place].strip() for place in sample(len(pieces))]
    are_table_rows = chosen[0].startswith("<tr")
    frame = "<section><table>{}</table></section>" if are_table_rows else "<section>{}</section>"
    outline = Outline("<body>" + "".join(map(frame.format, chosen)), budget)
    sections = [section for section in outline.select("body > section") if len(section)]
    tops = [section[0] if len(section) == 1 else section for section in sections]
    rows = [next(top.iter("tr"), top) if are_table_rows else top for top in tops]
    texts, links = columns_of(rows, outline)
    return Table(len(pieces), texts, links, rows, outline, row_expressions=row_expressions)
