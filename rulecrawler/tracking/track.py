"""Decides what a run's rows are: known items, corrections of them, or new ones."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rulecrawler.core.item import Item, Known
from rulecrawler.core.text import completes
from rulecrawler.tracking.matching import match_rows
from rulecrawler.tracking.result import Result


@dataclass
class Findings:
    """What the store is to write. Places are those in the result's items."""

    rule_id: int
    known: dict[int, Known]
    news: set[int]  # the other new items are backlog
    corrections: dict[int, Item] = field(default_factory=dict)  # by id: the title, link and date that it should have
    aliases: dict[str, int] = field(default_factory=dict)  # further identities of items
    superseded: dict[int, int] = field(default_factory=dict)  # the rule's items that turn out to be other ones


def track(result: Result, known: Mapping[int, Known], own: Mapping[int, Item]) -> Findings:
    """`known` holds the items that identity finds, by place, and `own` the rule's items after an edit, by id."""
    findings = Findings(result.row.id, dict(known), set(range(result.announced)))
    for place, old in known.items():
        item = result.items[place]
        title = old.title if completes(item.title, old.title) else item.title
        if old.found_by == result.row.id and (title != old.title or (item.date and not old.date)):
            findings.corrections[old.id] = item._replace(title=title, url=old.url, date=old.date or item.date)
    if own and result.rule:
        ids = {place: item.id for place, item in known.items()}
        for place, item_id in match_rows(result.rule, result.items, own, ids, result.page_url).items():
            _tie(findings, place, result.items[place], item_id, own[item_id])
    return findings


def _tie(findings: Findings, place: int, item: Item, item_id: int, old: Item) -> None:
    if place not in findings.known:
        findings.aliases[item.identity] = item_id
        findings.known[place] = Known(item_id, findings.rule_id, old.title, old.url, old.date, listed=True)
    elif findings.known[place].id != item_id:  # another rule has the mended item already
        findings.superseded[item_id] = findings.known[place].id
        findings.known[place] = findings.known[place]._replace(listed=True)
        return
    title = old.title if completes(item.title, old.title) else item.title
    mended = old._replace(title=title, url=item.url, date=item.date or old.date)
    if mended != old:
        findings.corrections[item_id] = mended
