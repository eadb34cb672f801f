"""For a repair: the way to a rule's list as `add` would find it today, where that differs from the rule's own."""

import datetime as dt
from collections.abc import Iterator
from typing import Any, NamedTuple

from rulecrawler.actions.discovery.attempt import Explorer, ListChoice, Request, changed, headers_of, steps_of
from rulecrawler.actions.discovery.pagination import PAGING, is_numbered
from rulecrawler.actions.discovery.probe import explored
from rulecrawler.core.page import Page
from rulecrawler.fetch.fetcher import Fetcher
from rulecrawler.rules.columns import DRAFTED
from rulecrawler.rules.request.source import host_in
from rulecrawler.rules.request.steps import ClickStep, RuleStep
from rulecrawler.rules.request.templates import names_in
from rulecrawler.rules.row import RuleRow
from rulecrawler.rules.rule import Rule

_OF_THE_OWNER = ("proxy", "verify_tls", "encoding", "timezone")
_REACHING = ("crawl_url", "page_url", "post_body", "headers", "steps_before", "steps_after", "render", *PAGING)
_OF_A_SCRIPT = ("Accept", "Content-Type", "Origin", "Referer", "X-Requested-With")


class Route(NamedTuple):
    changes: dict[str, Any]  # to the columns about reaching and paging; None empties one
    expressions: dict[str, Any]  # every drafted column, as it reads the list there
    page: Page  # the first
    adds_a_click: bool

    @property
    def only_pages(self) -> bool:
        return self.changes.keys() <= {*PAGING, "read_all_pages"}


async def other_route(fetcher: Fetcher, rule: Rule, now: dt.datetime) -> Route | None:
    """None if nothing had to be found out, or no list was found. What a person fills in is never dropped."""
    if any(_is_personal(step) for step in rule.source.steps):
        return None
    explorer, row = Explorer(fetcher, now, ListChoice(), _start(rule)), rule.row
    plain = await explorer.probe_page(_start(rule))
    found = await explored(explorer, plain)
    draft = explorer.choice.chosen(found.drafts)
    if not draft or not found.page:
        return None
    new = RuleRow({**found.request, **draft.columns})
    keeps_paging = found.request["crawl_url"] == row["crawl_url"] and not any(map(new.given.get, PAGING[:2]))
    names = [name for name in _REACHING if not (keeps_paging and name in PAGING)]
    changes = {name: new[name] for name in names if new[name] != row[name]}
    if not changes or (found.drafts is plain.drafts and changes.keys() <= set(PAGING)):
        return None
    if new["read_all_pages"] and not row["read_all_pages"]:
        changes["read_all_pages"] = True
    return Route(changes, {name: new[name] for name in DRAFTED}, found.page, _clicks(new) > _clicks(row))


def _clicks(row: RuleRow) -> int:
    return sum("click" in step for column in ("steps_before", "steps_after") for step in steps_of(row.given, column))


def _is_personal(step: RuleStep) -> bool:
    templates = step.templates
    return any(names_in(text, "secret") for text in templates) or (isinstance(step, ClickStep) and bool(templates))


def _start(rule: Rule) -> Request:
    """The request that discovery starts from: the board's own page, without what an earlier discovery added."""
    row = rule.row
    request = {name: row[name] for name in _OF_THE_OWNER if name in row.given}
    if not row["page_url"]:
        numbers = ("first_page", "page_step") if is_numbered(row.given) and not row["next_page_url"] else ()
        own = ("crawl_url", "post_body", "headers", *numbers)
        return request | {name: row[name] for name in own if name in row.given}
    return changed(request, crawl_url=row["page_url"], headers=dict(_headers_for_the_page(row)))


def _headers_for_the_page(row: RuleRow) -> Iterator[tuple[str, str]]:
    if host_in(row["page_url"]) == row.host:
        for name, value in headers_of(row.given).items():
            if name not in _OF_A_SCRIPT and not names_in(value, "kept"):
                yield name, value
