"""What a new reading of an article means: which of its differences are the site's changes, and which are none."""

import json
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from rulecrawler.core.urls.identity import digest
from rulecrawler.rules.extra_fields import ExtraField
from rulecrawler.rules.rule import Rule
from rulecrawler.tracking.items.article_changes import difference, gist

Values = Mapping[str, str | None]

_VERSIONS_KEPT = 10
_SHAPES_THE_TEXT = ("content_selector", "encoding", "prefix")
_FILES = ""  # among the wishes; no field has this name


class Version(NamedTuple):
    """What one reading of an article gave."""

    text: str
    fields: Values
    emptied: frozenset[str] = frozenset()  # fields with no value whose place is there, as with "Postponed" for a date

    @property
    def digest(self) -> str:
        values = {name: gist(value or "") for name, value in self.fields.items()}
        return digest(json.dumps([gist(self.text), values], sort_keys=True))


@dataclass(frozen=True)
class StoredArticle:
    """What is stored of an item and its article. The defaults are for one that was never read."""

    version: Version | None = None
    method: str | None = None  # see `method_of`; None for an imported text, say
    wishes: Mapping[str, str] = field(default_factory=dict)  # see `wishes_of`
    earlier_versions: Sequence[str] = ()  # their digests, the latest first
    held: Values = field(default_factory=dict)  # the item's fields


@dataclass
class Revision:
    """What is to be stored beside the text."""

    version: Version
    earlier_versions: Sequence[str]
    values: dict[str, str | None] = field(default_factory=dict)  # for the item's fields
    changes: list[tuple[str, str | None, str | None]] = field(default_factory=list)  # field, old and new value
    is_update: bool = False  # readers of the item have something new to see


def method_of(rule: Rule) -> str:
    """Two texts can be compared only if this was the same for both."""
    return digest(repr([rule.row[name] for name in _SHAPES_THE_TEXT]))


def wishes_of(rule: Rule) -> dict[str, str]:
    """What the rule wants of an article besides its text. One that was read for other wishes is read again."""
    wishes = {one.name: _definition(one, rule) for one in rule.article_fields}
    return wishes | {_FILES: "files"} if rule.fetch_attachments else wishes


def doubt_about(rule: Rule, past: StoredArticle, new: Version) -> str | None:
    """Why this reading may well be a passing fault of the site's, and should be believed only if it lasts."""
    old = _comparable(rule, past)
    if not old or new == old or new.digest == old.digest:
        return None
    if new.digest in past.earlier_versions:
        return "the site gave an earlier version of the page, perhaps from a stale cache"
    if 2 * len(new.text) < len(old.text) and set(gist(new.text)).isdisjoint(gist(old.text)):
        return "the site gave some other, shorter page, such as an error page"
    return None


def needs_second_look(rule: Rule, past: StoredArticle, new: Version) -> bool:
    """Whether a number has moved, which another request may show to be a counter with no label that we know."""
    old = _comparable(rule, past)
    return bool(old and difference(old.text, new.text).may_be_counter)


def revise(rule: Rule, past: StoredArticle, new: Version, restless: Set[str] = frozenset()) -> Revision:
    """`restless` is what a second look has shown: see `restless_shapes`."""
    revision = Revision(new, past.earlier_versions, is_update=past.wishes != wishes_of(rule))
    _revise_fields(rule, past, revision)
    if not past.version:
        revision.is_update = True
        return revision
    if changed := difference(past.version.text, new.text, restless):
        revision.is_update = True
        if rule.track_changes and _comparable(rule, past):
            revision.changes.append(("text", *changed.excerpts()))
    if revision.is_update:
        revision.earlier_versions = [past.version.digest, *past.earlier_versions][:_VERSIONS_KEPT]
    return revision


def _revise_fields(rule: Rule, past: StoredArticle, revision: Revision) -> None:
    """The fields follow the page. A value is kept only where the page has lost its place, as in a redesign."""
    wishes = wishes_of(rule)
    for name, new in revision.version.fields.items():
        old = past.held.get(name)
        if new == old or (new is None and name not in revision.version.emptied):
            revision.values[name] = old
            continue
        revision.values[name] = new
        is_news = bool(difference(str(old or ""), new or ""))
        revision.is_update |= is_news
        if is_news and rule.track_changes and past.wishes.get(name) == wishes[name]:
            revision.changes.append((name, old, new))


def _comparable(rule: Rule, past: StoredArticle) -> Version | None:
    return past.version if past.method == method_of(rule) else None


def _definition(one: ExtraField, rule: Rule) -> str:
    """Changes with every edit that may give the field another value."""
    others = [rule.row[name] for name in ("encoding", "prefix", "date_format", "timezone")]
    return digest(repr([one.source, others]))
