"""Proofs that need a list's later pages: that a pager leads on, and that a list with only new items is the old one."""

import datetime as dt
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import replace

from rulecrawler.core.errors import RunFailure
from rulecrawler.core.item import Item
from rulecrawler.core.process.sandbox import sandboxed_async
from rulecrawler.core.urls.parts import host_of
from rulecrawler.extract import extract
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.fetch.navigation.pager import open_pager
from rulecrawler.infer.repair import checks
from rulecrawler.infer.repair.evidence import KnownItems, RowIndex, as_read
from rulecrawler.infer.repair.later_pages import PageRead, continues
from rulecrawler.infer.repair.result import Repair
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule

_MOST_PAGES = 6


async def leads_on(fetcher: Fetcher, rule: Rule, known_items: KnownItems, now: dt.datetime) -> bool:
    """Whether the rule's later pages continue its first. Raises RunFailure."""
    pages: list[PageRead] = []
    async with aclosing(_pages(fetcher, rule, now)) as walk:
        async for page in walk:
            pages.append(page)
            if continues(pages, RowIndex(known_items, rule.ignore_params, page.url)):
                return True
    return False


async def proved_further(
    fetcher: Fetcher, draft: Repair, known_items: KnownItems, now: dt.datetime, zone: dt.tzinfo, is_elsewhere: bool
) -> Repair:
    """Where the known items have left the first page, the later ones may have them. The repair then pages."""
    changes = draft.changes | draft.paging
    if not draft.changes or not draft.codes or not draft.codes <= checks.TOO_FEW_KNOWN:
        return draft
    items: dict[str, Item] = {}
    with suppress(RunFailure):
        rule = Rule(RuleRow(known_items.row).edited(changes), zone)
        if not rule.is_paged:
            return draft
        async with aclosing(_pages(fetcher, rule, now)) as walk:
            async for page in walk:
                items |= {item.identity: item for item in page.items}
                memory = RowIndex(known_items, rule.ignore_params, page.url, (item.url for item in items.values()))
                evidence = memory.compare(as_read(items.values()))
                if not any(checks.about_items(evidence, known_items, is_elsewhere)):
                    return replace(draft, changes=changes, evidence=evidence, objections=[])
    return draft


async def _pages(fetcher: Fetcher, rule: Rule, now: dt.datetime) -> AsyncGenerator[PageRead]:
    async with open_pager(fetcher, rule) as pager:
        page = await pager.first(now)
        host = host_of(page.url)
        for number in range(1, _MOST_PAGES + 1):
            found = await sandboxed_async(extract, rule, page, now)
            if found.is_empty or host_of(page.url) != host:
                return
            yield PageRead.of(page, found)
            if number == _MOST_PAGES or not pager.leads_on(found):
                return
            page = await pager.next(found)
