"""One page under study: the tables that might be its list, and what reading them needs to know of it."""

import datetime as dt
import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import islice, takewhile

from rulecrawler.core import limits
from rulecrawler.core.limits import Budget
from rulecrawler.core.page import Page
from rulecrawler.core.urls.patterns import is_further_page, leads_to_an_item, shape_of
from rulecrawler.extract.navigation.pager_labels import is_pager_label
from rulecrawler.extract.parse.links import Resolver, base_of
from rulecrawler.extract.parse.trees import Element, is_xml, parse_xml
from rulecrawler.infer.page.outline import Outline
from rulecrawler.infer.page.regions import Places
from rulecrawler.infer.tables import json_tables
from rulecrawler.infer.tables.columns import columns_of
from rulecrawler.infer.tables.embedded_html import tables_in_cdata
from rulecrawler.infer.tables.groups import Group, find_groups
from rulecrawler.infer.tables.neighbours import neighbouring_columns
from rulecrawler.infer.tables.table import Column, Table, sample
from rulecrawler.infer.tables.xml_tables import xml_tables

_PAGER_WITHIN, _LINKS_OF_A_PAGER, _LONGEST_PAGER_LINK = 60, 8, 20  # elements, links, characters


class PageAnalysis:
    """Raises RunFailure if the page is not text. `now` is in the rule's zone."""

    def __init__(self, page: Page, now: dt.datetime, budget: Budget) -> None:
        budget.before_heavy_step()
        self.page, self.now, self.budget = page, now, budget
        self.zone = now.tzinfo or dt.UTC
        self._reply = json_tables.whole_reply(page.text)
        self.data = self._reply.value if self._reply else None  # of a page that is JSON
        self.xml = parse_xml(page.text, budget) if not self._reply and is_xml(page.text) else None
        self.is_html = self.xml is None and not self._reply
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

    @cached_property
    def links(self) -> dict[Element, str]:
        """Each link that leads to another page, with its address."""
        resolved = ((link, self.resolve(link.get("href", ""))) for link in self.outline.select("a[href]"))
        return {link: url for link, url in resolved if url}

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

    def is_menu(self, group: Group) -> bool:
        """Whether its rows are undated, and few of their links look as if they led to items."""
        if any(row in self.outline.dated for row in group[: len(group) // 2 + 1]):
            return False
        firsts = (next(row.iter("a"), None) for row in group)
        urls = [self.links[link] for link in firsts if link in self.links]
        return bool(self.places.of(group[0]).margin) and sum(map(leads_to_an_item, urls)) * 2 < len(urls)

    def is_before_pager(self, row: Element) -> bool:
        """Whether a link such as "Next", or one to this page's address with a number, follows before another list."""
        outline, start = self.outline, self.outline.end(row)
        links = islice((e for e in outline.elements[start : start + _PAGER_WITHIN] if e.tag == "a"), _LINKS_OF_A_PAGER)
        of_items = {shape_of(self.links[link]) for link in row.iter("a") if link in self.links}

        def is_of_a_pager(link: Element) -> bool:
            url = "" if self.places.of(link).hidden else self.links.get(link, "")
            is_further = is_further_page(url, self.page.url) and shape_of(url) not in of_items
            return is_further or is_pager_label(outline.text(link))

        return any(map(is_of_a_pager, takewhile(lambda link: outline.size[link] <= _LONGEST_PAGER_LINK, links)))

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
        if self._reply:
            yield from json_tables.tables_in(self._reply, self.budget)
        elif self.xml is not None:
            yield from xml_tables(self.xml)
        else:
            for data in json_tables.in_scripts(self.page.text):
                yield from json_tables.tables_in(data, self.budget)
            yield from tables_in_cdata(self.page.text, self.budget)
