"""What someone searches for, and how well a text matches it. Pure. Any input is a query."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from rulecrawler.search.highlights import Marker, snippet_at
from rulecrawler.search.near import Need, near_needs
from rulecrawler.search.words import fold, index_keys, terms, tokens

MOST_CHARACTERS, MOST_PHRASES = 1000, 32
MOST_FOR_NEAR = 64  # characters outside quotes; a longer query has only exact matches
_QUOTES = '"“”„«»「」『』'
_PHRASE = re.compile(rf"[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]|([^\s{_QUOTES},;、。]+)")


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
        return [need for need, phrases in pairs if any(len(index_keys(phrase)) > 1 for phrase in phrases)]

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
    """Phrases that must all be there. A word is a phrase too, so `covid-19` means `covid` and then `19`."""

    def __init__(self, text: str) -> None:
        found = _PHRASE.findall(fold(text[:MOST_CHARACTERS]))
        pieces = (quoted or word for quoted, word in found)
        self.phrases = list(dict.fromkeys(filter(tokens, pieces)))[:MOST_PHRASES]
        self._quoted = {quoted for quoted, _ in found}
        self.exact = Needs([[phrase] for phrase in self.phrases])

    @cached_property
    def near(self) -> Needs:
        """What the matches hold that are not exact. A phrase in quotes stays as it is."""
        if sum(len(phrase) for phrase in self.phrases if phrase not in self._quoted) > MOST_FOR_NEAR:
            return Needs([])
        needs: list[Need] = []
        for phrase in self.phrases:
            needs += [[phrase]] if phrase in self._quoted else near_needs(phrase)
        if len(needs) == 1:  # without the word itself, the index need not offer the exact matches again
            needs = [needs[0][1:]] if needs[0][1:] else []
        pattern = Needs(needs)
        return Needs([]) if pattern.needs == self.exact.needs else pattern

    def pattern(self, match: Match) -> Needs:
        return self.near if match.is_near else self.exact

    def match(self, title_terms: str, text_terms: str) -> Match | None:
        """The best kind of match that an item is."""
        for match in Match:
            if self.pattern(match).is_in(title_terms + text_terms if match.needs_text else title_terms):
                return match
        return None
