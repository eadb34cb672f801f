"""One page under study: the tables that might be its list, and what reading them needs to know of it."""

import datetime as dt
import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache

from rulecrawler.core import limits
from rulecrawler.core.budget import Budget
from rulecrawler.core.page import Page
from rulecrawler.extract.links import Resolver, base_of
from rulecrawler.extract.trees import Element, is_xml, parse_xml
from rulecrawler.infer import records
from rulecrawler.infer.columns import columns_of
from rulecrawler.infer.groups import Group, find_groups
from rulecrawler.infer.neighbours import neighbouring_columns
from rulecrawler.infer.outline import Outline
from rulecrawler.infer.places import Places
from rulecrawler.infer.table import Column, Table, sample

_WRAPPED_ROW = r"(?<=<!\[CDATA\[)\s*<(?:li|tr|div|dd|dl|p|a|table)\b.*?(?=\]\]>)"


class Survey:
    """Raises RunFailure if the page is not text. `now` is in the rule's zone."""

    def __init__(self, page: Page, now: dt.datetime, budget: Budget) -> None:
        budget.before_heavy_step()
        self.page, self.now, self.budget = page, now, budget
        self.zone = now.tzinfo or dt.UTC
        self.xml = parse_xml(page.text, budget) if is_xml(page.text) else None
        self.json_tables = None if self.xml is not None else records.json_tables(page.text)
        self.is_html = self.xml is None and self.json_tables is None
        self.outline = Outline(page.text if self.is_html else "", budget)
        self.places = Places(self.outline)
        self._tables: dict[Group, Table] = {}
        self._base = base_of(page.url, page.text, budget)
        self.resolve = lru_cache(maxsize=None)(self._resolve)

    @cached_property
    def language(self) -> str:
        if re.search("[\u3040-\u9fff\uac00-\ud7af]{4}", self.page.text):
            return "zh"  # Japanese and Korean dates have the same order
        return self.outline.root.get("lang", "")

    def _resolve(self, link: str, prefix: str | None = None) -> str:
        """Empty for what is no link, or leads to this very page."""
        url = Resolver(self._base, self.page.encoding, prefix).resolve(link) or ""
        return "" if url.removesuffix("#") == self.page.url else url

    def leads_somewhere(self, link: str, prefix: str | None) -> bool:
        """Whether a rule would take it for a link."""
        return bool(Resolver(self._base, self.page.encoding, prefix).resolve(link))

    def urls(self, column: Column) -> list[str]:
        is_script = not column.regex and (column.selector or "").endswith(("(onclick)", "@onclick"))
        return ["" if is_script else self.resolve(value, column.prefix) for value in column.values]

    def groups(self, loosely: bool = False) -> list[Group]:
        """Without a giant menu, which no rule may read."""
        groups = find_groups(self.outline, self.places, loosely)
        return [g for g in groups if len(g) <= limits.ROWS_PER_PAGE or g[len(g) // 2] in self.outline.dated]

    def table(self, group: Group, is_wanted: Callable[[Element], bool] | None = None) -> Table:
        """`is_wanted` names rows that the sample of a long list must have."""
        self.budget.left("looking for the list")
        wanted = [place for place, row in enumerate(group) if is_wanted(row)] if is_wanted else []
        rows = [group[place] for place in sample(len(group), wanted)]
        if group not in self._tables:
            texts, links = columns_of(rows, self.outline)
            texts += neighbouring_columns(rows, group, self.outline)
            self._tables[group] = Table(len(group), texts, links, rows, self.outline, group)
        return self._tables[group]

    def data_tables(self) -> Iterator[Table]:
        """Those that are not elements of the page's own tree."""
        if self.json_tables is not None:
            yield from self.json_tables
            return
        yield from records.embedded_json_tables(self.page.text) if self.xml is None else records.xml_tables(self.xml)
        if self.is_html and len(pieces := re.findall(_WRAPPED_ROW, self.page.text, re.S)) > 1:
            yield self._wrapped_table(pieces)

    def _wrapped_table(self, pieces: list[str]) -> Table:
        """Rows of HTML that wait in CDATA sections for a script to show them."""
        chosen = (pieces[place].strip() for place in sample(len(pieces)))
        source = "".join(f"<section>{f'<table>{p}</table>' if p[:3] == '<tr' else p}</section>" for p in chosen)
        outline = Outline(f"<body>{source}", self.budget)
        tops = [section[0] for section in outline.select("body > section") if len(section)]
        rows = [next(top.iter("tr"), top) if pieces[0].lstrip()[:3] == "<tr" else top for top in tops]
        texts, links = columns_of(rows, outline)
        return Table(len(pieces), texts, links, rows, outline, row_expressions={"item_regex": _WRAPPED_ROW})
