"""Drafting and repairing rules with no network and no database."""

from dataclasses import replace

from rulecrawler.core.limits import Budget
from rulecrawler.extract.page_kind import signature_of
from rulecrawler.infer.draft.drafts import draft_rules
from rulecrawler.infer.repair.choice import repair_rule
from rulecrawler.infer.repair.evidence import KnownItems
from rulecrawler.rules.columns import DRAFTED
from tests.support.layouts import Entry, page_of
from tests.support.reading import LIST, NOW, read, rule

LATER = NOW.replace(day=22)  # than any item of a layout


def drafts(source, example=None):
    return draft_rules(page_of(source), LATER, Budget(), example)


def draft(source, example=None):
    """The one that `add` takes."""
    found = drafts(source, example)
    assert found.warnings == []
    return found.lists[0]


def expressions(columns):
    return {name: value for name, value in columns.items() if name in DRAFTED}


def entries_read(source, columns):
    return [Entry(item.title, item.url, item.date) for item in read(source, now=LATER, **columns).items]


def past_of(columns, before, is_degraded=False):
    """What a rule remembers that has read the page `before`."""
    found = read(before, now=LATER, **columns)
    return KnownItems(
        {"app_name": "Site", "crawl_url": LIST, **columns},
        found.items,
        len(found.items),
        is_degraded,
        last_read=found.items,
        frame=signature_of(page_of(before)),
        left_out={row.kind for row in found.passed_over},
    )


def repair(columns, before, after, is_degraded=False, **remembered):
    """Of a rule that has read the page `before`, and now gets `after`: its source, or a Page."""
    past = replace(past_of(columns, before, is_degraded), **remembered)
    return repair_rule(rule(**columns), page_of(after) if isinstance(after, str) else after, past, LATER, Budget())


def repaired(columns, proposal):
    return {name: value for name, value in (columns | proposal.changes).items() if value is not None}
