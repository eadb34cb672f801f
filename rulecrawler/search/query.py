"""What someone searches for, and how well a text matches it. Pure."""

import datetime as dt
from collections.abc import Sequence
from copy import copy
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from rulecrawler.search.highlights import Marker, snippet_at
from rulecrawler.search.near import Need, near_needs
from rulecrawler.search.syntax import AllOf, AnyOf, FieldKinds, Has, Not, Term, Words, parse
from rulecrawler.search.words import as_prefix, index_keys, is_prefix, terms

MOST_FOR_NEAR = 64  # characters outside quotes; a longer query has only exact matches


class Match(IntEnum):
    """The kinds of match, best first. An item's text is its fields, its article and its attachments."""

    TITLE = 0
    TEXT = 1
    NEAR_TITLE = 2
    NEAR_TEXT = 3

    @property
    def is_near(self) -> bool:
        return self in (Match.NEAR_TITLE, Match.NEAR_TEXT)

    @property
    def needs_text(self) -> bool:
        return self in (Match.TEXT, Match.NEAR_TEXT)


class Passage(NamedTuple):
    source: int  # which of the texts it is from
    snippet: str


class Needs:
    """A text matches if it meets every need. With no needs, nothing matches."""

    def __init__(self, needs: list[Need]) -> None:
        self._phrases = needs
        self.needs = [[terms(phrase) for phrase in need] for need in needs]

    @cached_property
    def keys(self) -> list[list[str]]:
        """For every match the index has one key of each of these lists. So it may have for other texts."""
        keys = []
        for need in self._phrases:
            if len(need) == 1:
                keys += [[key] for key in index_keys(need[0])]
            else:
                keys.append(list(dict.fromkeys(index_keys(phrase)[-1] for phrase in need)))
        return keys

    @cached_property
    def unsettled(self) -> list[list[str]]:
        """The needs that a text may fail although it has the keys."""
        pairs = zip(self.needs, self._phrases, strict=True)
        return [
            need
            for need, phrases in pairs
            if any(len(index_keys(phrase)) > 1 or is_prefix(phrase) for phrase in phrases)
        ]

    @cached_property
    def marker(self) -> Marker:
        return Marker(phrase for need in self._phrases for phrase in need)

    def is_in(self, text_terms: str) -> bool:
        return bool(self.needs) and all(_meets(need, text_terms) for need in self.needs)

    def passage(self, shown: Sequence[str], texts: Sequence[str]) -> Passage | None:
        """The first match in these texts of what is not shown already, or else of anything."""
        shown_terms = "".join(map(terms, shown))
        pairs = zip(self.needs, self._phrases, strict=True)
        missing = [phrase for need, phrases in pairs if not _meets(need, shown_terms) for phrase in phrases]
        marker = Marker(missing) if missing else self.marker
        for source, text in enumerate(texts):
            if (position := marker.first(text)) is not None:
                return Passage(source, snippet_at(text, position))
        return None


def _meets(need: list[str], text_terms: str) -> bool:
    return any(phrase in text_terms for phrase in need)


class Query:
    """A parsed query: the words that every match has, which rank it, and a filter for all else. Raises QueryError.

    A word is a phrase too, so `covid-19` means `covid` and then `19`.
    """

    def __init__(self, text: str, kinds: FieldKinds = dict, today: dt.date = dt.date.min) -> None:
        terms = list(dict.fromkeys(parse(text, kinds, today).terms))
        self.is_empty = not terms
        self._required = [words for term in terms if (words := _any_of_words(term))]
        others = [term for term in terms if not (words := _any_of_words(term)) or any(one.within for one in words)]
        self.filter: Term = Not(AllOf(())) if self.is_empty else AllOf(tuple(others))
        self._last = terms[-1] if terms else None
        self.exact = Needs([[one.phrase for one in words] for words in self._required])

    @cached_property
    def near(self) -> Needs:
        """What the matches hold that are not exact. Only a plain word has any; the last one is a prefix too."""
        plain = [words[0] for words in self._required if not words[1:] and not words[0].is_quoted]
        if sum(len(word.phrase) for word in plain) > MOST_FOR_NEAR:
            return Needs([])
        needs: list[Need] = []
        for words in self._required:
            is_plain = not words[1:] and words[0] in plain
            needs += near_needs(words[0].phrase) if is_plain else [[one.phrase for one in words]]
            if is_plain and words[0] == self._last and (prefix := as_prefix(words[0].phrase)):
                needs[-1].append(prefix)
        if len(needs) == 1 and plain:  # without the word itself, the index need not offer the exact matches again
            needs = [needs[0][1:]] if needs[0][1:] else []
        pattern = Needs(needs)
        return Needs([]) if pattern.needs == self.exact.needs else pattern

    def having(self, field: str) -> "Query":
        """The same, but only for items with a value in this field."""
        narrower = copy(self)
        narrower.filter = AllOf((self.filter, Has(field)))
        return narrower

    def pattern(self, match: Match) -> Needs:
        return self.near if match.is_near else self.exact

    def match(self, title_terms: str, text_terms: str) -> Match | None:
        """The best kind of match that an item's words are. The filter is not applied."""
        if not self._required:
            return None if self.is_empty else Match.TITLE
        for match in Match:
            if self.pattern(match).is_in(title_terms + text_terms if match.needs_text else title_terms):
                return match
        return None


def _any_of_words(term: Term) -> list[Words]:
    """The phrases of which an item must have one to meet the term, if it says so."""
    parts = term.terms if isinstance(term, AnyOf) else (term,)
    words = [part for part in parts if isinstance(part, Words)]
    return words if len(words) == len(parts) else []
