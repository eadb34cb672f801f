"""Decides which items belong together: copies of one notice on several boards, or notices with one reference."""

import datetime as dt
import re
import unicodedata
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from rulecrawler.core.text.titles import folded
from rulecrawler.core.urls.identity import digest

BY_TITLE = "title"
REPOST_DAYS = 30
_MARK = r"[转轉][发發载載]|[转轉]|fwd?|repost(?:ed)?|forwarded|wg|転載|置顶|new"
_MARKS = re.compile(
    rf"^(?:[\[【(〔](?:{_MARK})[\]】)〕]|(?:{_MARK}):|[转轉][发發载載])+|[\[【(〔](?:{_MARK})[\]】)〕]$"
)
_SHINGLE, _COMPARED = 6, 20_000  # characters
_SAME_TEXT = 0.85  # of the shorter one; two schools' notices from one template share less


class Member(NamedTuple):
    id: int
    group_id: int | None
    day: dt.date
    rule_ids: Set[int]
    text: str


def group_key(group_by: str, title: str, fields: Mapping[str, str | None]) -> str:
    """Equal for the items that may belong together. It is empty for one that lacks the field."""
    if group_by == BY_TITLE:
        bare = _MARKS.sub("", folded(unicodedata.normalize("NFKC", title)))
        return f"{BY_TITLE} {digest(re.sub(r'[^0-9.]', '', bare) + ''.join(filter(str.isalnum, bare)))}"
    value = folded(unicodedata.normalize("NFKC", fields.get(group_by) or ""))
    return f"field {digest(f'{group_by} {value}')}" if any(map(str.isalnum, value)) and value != "n/a" else ""


def partner_of(key: str, item: Member, others: Sequence[Member]) -> Member | None:
    """One of the `others` with its key whose group the item joins."""
    if not key.startswith(BY_TITLE):
        return next(iter(others), None) if key else None
    for other in others:
        group = [one for one in others if one is other or (one.group_id and one.group_id == other.group_id)]
        if all(_is_a_copy(item, one) for one in group):
            return other
    return None


def _is_a_copy(item: Member, other: Member) -> bool:
    if abs((item.day - other.day).days) > REPOST_DAYS or not item.rule_ids.isdisjoint(other.rule_ids):
        return False
    if not item.text or not other.text:
        return True
    ours, theirs = _shingles(item.text), _shingles(other.text)
    return len(ours & theirs) >= _SAME_TEXT * min(len(ours), len(theirs))


def _shingles(text: str) -> set[str]:
    text = folded(text[:_COMPARED])
    return {text[start : start + _SHINGLE] for start in range(max(1, len(text) - _SHINGLE + 1))}
