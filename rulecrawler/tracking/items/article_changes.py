"""Compares two versions of an article sentence by sentence, ignoring counters and other text that always changes."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from rulecrawler.core.urls.identity import digest
from rulecrawler.rules.extra_fields import ExtraField
from rulecrawler.rules.rule import Rule

EXCERPT_LENGTH = 1000  # characters
_CONTEXT = 60  # characters that are shown before a difference deep inside a long sentence

_NUMBER = re.compile(r"\d+(?:[,.]\d+)*(?:[kK]\b|万)?")
_SENTENCE_END = re.compile(r"\n|(?<=[.!?]) (?=[A-ZÀ-ÞА-Я])|(?<=[。！？；])")
# What a counter counts. These words may stand before its number or after it.
_COUNTED = (
    r"(?:(?:page ?)?views?|hits?|clicks|reads|downloads|likes|comments|aufrufe|zugriffe|vues|visitas"
    r"|visualizações|visualizzazioni|wyświetle\w+|odsłon|просмотр\w*|lượt xem|görüntülenme|dilihat|dibaca)"
)
_COUNTED_IN_CJK = r"(?:[浏瀏][览覽]|[点點][击擊閱]|[阅閱][读讀览覧覽]|[访訪][问問]|下[载載]|人[气氣]|조회|アクセス)"
_LABEL = (
    rf"(?:\b(?:{_COUNTED}|viewed|downloaded|visits|visitors?)(?: count)?"
    rf"|{_COUNTED_IN_CJK}(?:[次人]?[数數]|量|率|人次|수)?)"
)
_COUNT = r"(?>\d{1,3}(?:[,.]\d{3})+|\d+(?:\.\d(?=[k万]))?(?:k\b|万)?)"
# "Comments: 15 March" and "Site visits: 10:30" give a date and a time.
_NO_DATE = r"(?![年月日]|[-/:.,]\d|(?:st|nd|rd|th)\b|\.? (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))"
_COUNTER = re.compile(
    rf"{_LABEL}[\s:：(（\[【]{{0,4}}{_COUNT}{_NO_DATE}"
    rf"|(?<![\d,.]){_COUNT} ?(?:{_COUNTED}\b(?![:：])|[次人]{_COUNTED_IN_CJK})"
    rf"|\b(?:read|seen) {_COUNT} times?\b",
    re.I,
)
_SPAN = r"(?:\b(?:\d{1,3}|an?) (?:second|minute|hour|day|week|month|year)s?(?:,? (?=\d))?){1,4}"
_CLOCK = re.compile(
    rf"{_SPAN} (?:ago|left|remaining)\b|\b(?:closes|ends|expires) in {_SPAN}"
    r"|(?<!\d)\d{1,3} ?(?:秒|分钟|小时|天|周|个月)前|(?:还剩|剩余时间|倒计时)[:：]?[\d天小时分钟秒 ]+"
    r"|(?:今天是|当前时间|\b(?:page generated|printed on|today is)\b)[^\n.!?。！？；]{0,40}",
    re.I,
)
# The links to a notice's neighbours change when the next notice is posted.
_NEIGHBOUR = re.compile(r"(?i)\W{0,3}(?:[上下前后]一[篇条则]|(?:previous|next)(?: (?:article|post|notice))? ?:)")
Values = Mapping[str, str | None]

_VERSIONS_KEPT = 10
_EXTRACTOR = 2  # raise it whenever an unchanged page may give another text
_SHAPES_THE_TEXT = ("content_selector", "encoding", "prefix")
_FILES = ""  # among the options; no field has this name


class Difference(NamedTuple):
    """The sentences that have gone, and those that have come. Their order is no difference."""

    removed: list[str]
    added: list[str]

    def __bool__(self) -> bool:
        return bool(self.removed or self.added)

    def excerpts(self) -> tuple[str | None, str | None]:
        """Both sides, short enough for an alert, from where they begin to differ."""
        old, new = "\n".join(self.removed), "\n".join(self.added)
        start = 0
        if max(len(old), len(new)) > EXCERPT_LENGTH:
            start = max(0, _alike_at_the_start(old, new) - _CONTEXT)
        return _excerpt(old, start), _excerpt(new, start)

    @property
    def may_be_counter(self) -> bool:
        """Whether some sentence differs in one number only."""
        earlier = {_shape(sentence): sentence for sentence in self.removed}
        return any(_moved_numbers(earlier[_shape(new)], new) == 1 for new in self.added if _shape(new) in earlier)


def difference(old: str, new: str, volatile: Set[str] = frozenset()) -> Difference:
    """The numbers of the sentences that have a `volatile` shape are overlooked too."""
    if old == new:
        return Difference([], [])
    before, after = _sentences(old, volatile), _sentences(new, volatile)
    return Difference(_not_among(before, after), _not_among(after, before))


def volatile_shapes(first: str, second: str) -> set[str]:
    """Of two readings within moments: the sentences whose numbers move at every visit, without those numbers."""
    return set(map(_shape, difference(first, second).added))


def gist(text: str) -> list[str]:
    """Equal for two texts that have no difference."""
    return sorted(key for key, _ in _sentences(text, frozenset()))


def _sentences(text: str, volatile: Set[str]) -> list[tuple[str, str]]:
    """Each sentence, after what it is compared by."""
    # A counter's label may stand on the line before it. Only digits are replaced, so both texts split alike.
    uncounted = _COUNTER.sub(lambda match: _shape(match[0]), text)
    sentences = []
    for key, sentence in zip(_SENTENCE_END.split(uncounted), _SENTENCE_END.split(text), strict=True):
        if sentence.strip() and not _NEIGHBOUR.match(sentence):
            key = _shape(sentence) if volatile and _shape(sentence) in volatile else _CLOCK.sub("#", key)
            sentences.append(("".join(key.split()), sentence.strip()))
    return sentences


def _not_among(these: list[tuple[str, str]], others: Iterable[tuple[str, str]]) -> list[str]:
    unmatched = Counter(key for key, _ in others)
    missing = []
    for key, sentence in these:
        unmatched[key] -= 1
        if unmatched[key] < 0:
            missing.append(sentence)
    return missing


def _shape(text: str) -> str:
    return _NUMBER.sub("#", text)


def _moved_numbers(old: str, new: str) -> int:
    pairs = zip(_NUMBER.findall(old), _NUMBER.findall(new), strict=False)
    return sum(before != after for before, after in pairs)


def _alike_at_the_start(old: str, new: str) -> int:
    pairs = zip(old, new, strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _excerpt(text: str, start: int) -> str | None:
    shown = ("…" if start else "") + text[start:]
    return shown[: EXCERPT_LENGTH - 1] + "…" if len(shown) > EXCERPT_LENGTH else shown or None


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
    options: Mapping[str, str] = field(default_factory=dict)  # see `options_of`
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
    is_rewritten: bool = False  # the site has changed its text


def method_of(rule: Rule) -> str:
    """Two texts can be compared only if this was the same for both."""
    return digest(repr([_EXTRACTOR, *(rule.row[name] for name in _SHAPES_THE_TEXT)]))


def options_of(rule: Rule) -> dict[str, str]:
    """What the rule reads of an article besides its text. An article is read again when this changes."""
    options = {one.name: _definition(one, rule) for one in rule.article_fields}
    return options | {_FILES: "files"} if rule.fetch_attachments else options


def reason_to_distrust(rule: Rule, past: StoredArticle, new: Version) -> str | None:
    """Why this text may be a passing error of the site's, and should be stored only if it lasts."""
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


def revise(rule: Rule, past: StoredArticle, new: Version, volatile: Set[str] = frozenset()) -> Revision:
    """`volatile` is what a second look has shown: see `volatile_shapes`."""
    revision = Revision(new, past.earlier_versions, is_update=past.options != options_of(rule))
    _revise_fields(rule, past, revision)
    if not past.version:
        revision.is_update = True
        return revision
    if changed := difference(past.version.text, new.text, volatile):
        revision.is_update = True
        revision.is_rewritten = bool(_comparable(rule, past))
        if rule.track_changes and revision.is_rewritten:
            revision.changes.append(("text", *changed.excerpts()))
    if revision.is_update:
        revision.earlier_versions = [past.version.digest, *past.earlier_versions][:_VERSIONS_KEPT]
    return revision


def _revise_fields(rule: Rule, past: StoredArticle, revision: Revision) -> None:
    """The fields follow the page. A value is kept only where the page has lost its place, as in a redesign."""
    options = options_of(rule)
    for name, new in revision.version.fields.items():
        old = past.held.get(name)
        if new == old or (new is None and name not in revision.version.emptied):
            revision.values[name] = old
            continue
        revision.values[name] = new
        is_news = bool(difference(str(old or ""), new or ""))
        revision.is_update |= is_news
        if is_news and rule.track_changes and past.options.get(name) == options[name]:
            revision.changes.append((name, old, new))


def _comparable(rule: Rule, past: StoredArticle) -> Version | None:
    return past.version if past.method == method_of(rule) else None


def _definition(one: ExtraField, rule: Rule) -> str:
    """Changes with every edit that may give the field another value."""
    others = [rule.row[name] for name in ("encoding", "prefix", "date_format", "timezone")]
    return digest(repr([one.source, others]))
