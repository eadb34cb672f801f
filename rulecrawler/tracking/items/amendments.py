"""What a row says about the item that it is known as: a correction, a change, or that the link now serves another."""

import re
from collections.abc import Container, Iterator, Mapping

from rulecrawler.core.item import Change, Item, Known
from rulecrawler.core.text.clean import completes, share_a_word
from rulecrawler.core.urls.identity import is_another_part

_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def is_another_notice(row: Item, old: Known) -> bool:
    """Whether a known link now leads to other news, as a `current.pdf` does that is replaced each month."""
    if row.title == old.title:
        return False
    ours, theirs = (title.rstrip(".… ").casefold() for title in (row.title, old.title))
    if is_another_part(row.url, old.url):
        return True
    if ours in theirs or theirs in ours:
        return False
    if row.date and old.date:
        return abs((row.date - old.date).days) > row.slack
    return not share_a_word(ours, theirs)


def corrected(row: Item, old: Known, follows_date: bool) -> Known:
    """The title always follows the page. The date does if `follows_date`, and else is only filled in."""
    title = old.title if completes(row.title, old.title) else row.title
    date = row.date if not old.date or (follows_date and _is_another_day(row, old)) else old.date
    return old._replace(title=title, date=date)


def with_fields(row: Item, old: Known, kept: Container[str]) -> Mapping[str, str | None] | None:
    """The fields follow the page, also to no value. Those in `kept` are only filled in."""
    if not row.fields:
        return old.fields
    fields = dict(old.fields or {})
    for name, value in row.fields.items():
        before = fields.get(name)
        if before is None or (name not in kept and (row.date or not _comes_round(before, value or ""))):
            fields[name] = value
    return fields


def changes(rule_id: int, old: Known, new: Known) -> Iterator[Change]:
    """A title that is only given in full, or a date that is only filled in, is no change."""
    if new.title != old.title and not completes(old.title, new.title):
        yield Change(old.id, rule_id, "changed", "title", old.title, new.title)
    if old.date and new.date != old.date:
        yield Change(old.id, rule_id, "changed", "delivery_date", str(old.date), str(new.date))
    for name, before in (old.fields or {}).items():
        after = (new.fields or {}).get(name)
        if after != before:
            yield Change(old.id, rule_id, "changed", name, before, after)


def _is_another_day(row: Item, old: Known) -> bool:
    """A date such as "2 weeks ago" drifts, and one without a year comes round again."""
    if not row.date or not old.date:
        return False
    return abs((row.date - old.date).days) > row.slack and not _comes_round(str(old.date), str(row.date))


def _comes_round(before: str, after: str) -> bool:
    """Whether these are one day of the year, a year apart."""
    return bool(_DAY.fullmatch(before)) and after == f"{int(before[:4]) + 1}{before[4:]}"
