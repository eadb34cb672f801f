"""What someone searches for, and where it stands in a text. Pure. Any input is a query."""

import re
from functools import cached_property, lru_cache
from typing import NamedTuple

from rulecrawler.search.words import LETTER, fold, terms, tokens

MOST_CHARACTERS, MOST_PHRASES = 1000, 32
_QUOTES = '"“”„«»「」『』'
_PHRASE = re.compile(rf"[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]|([^\s{_QUOTES},;、。]+)")
_CHARACTER = re.compile("(?s).[\u0300-\u036f\u1160-\u11ff\u3099\u309a\uff9e\uff9f]*")  # with the marks that join it
_BLOCK, _BEFORE, _SNIPPET = 2000, 50, 200
_folded = lru_cache(maxsize=20_000)(fold)


class Piece(NamedTuple):
    text: str
    matches: bool


class Query:
    """Phrases that must all be there. A word is a phrase too, so `covid-19` means `covid` and then `19`."""

    def __init__(self, text: str) -> None:
        pieces = (quoted or word for quoted, word in _PHRASE.findall(fold(text[:MOST_CHARACTERS])))
        self._sources = list(dict.fromkeys(filter(tokens, pieces)))[:MOST_PHRASES]
        self.phrases = [terms(source) for source in self._sources]

    @cached_property
    def keys(self) -> list[str]:
        """The terms to look up in the index. A text that has them all may still lack a phrase."""
        return list(dict.fromkeys(key for source in self._sources for key in _keys(source)))

    @cached_property
    def unsettled(self) -> list[str]:
        """The phrases of more than one key, whose order the index doesn't know."""
        return [phrase for phrase, source in zip(self.phrases, self._sources, strict=True) if len(_keys(source)) > 1]

    def is_in(self, text_terms: str) -> bool:
        return bool(self.phrases) and all(phrase in text_terms for phrase in self.phrases)

    def marked(self, text: str) -> list[Piece]:
        """All of the text, in pieces that match and pieces that don't."""
        pieces, done = [], 0
        for start, end in _spans(self._patterns, text):
            pieces += [Piece(text[done:start], False), Piece(text[start:end], True)]
            done = end
        return [piece for piece in [*pieces, Piece(text[done:], False)] if piece.text]

    def snippet(self, title: str, text: str) -> str:
        """The text around the first match of what the title doesn't show; failing any match, its opening."""
        in_title = terms(title)
        missing = [p for p, phrase in zip(self._patterns, self.phrases, strict=True) if phrase not in in_title]
        found = _first(missing or self._patterns, text)
        start = max(0, found - _BEFORE)
        if start and (space := text.find(" ", start, found)) >= 0:
            start = space
        end = start + _SNIPPET
        if end < len(text) and (space := text.rfind(" ", end - 20, end)) >= 0:
            end = space
        return "…" * (start > 0) + " ".join(text[start:end].split()) + "…" * (end < len(text))

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        return [_pattern(source) for source in self._sources]


def _keys(source: str) -> list[str]:
    keys = []
    for run, word, signs in tokens(source):
        keys += [run[at : at + 2] for at in range(max(1, len(run) - 1))] if run else [word + signs]
    return keys


def _pattern(source: str) -> re.Pattern[str]:
    """Finds the phrase in folded text, and a little more: `_matches` checks both ends."""
    return re.compile(r"[\W_]*".join(re.escape("".join(token)) for token in tokens(source)))


_TWO_LETTERS = re.compile(f"{LETTER}{{2}}")


def _matches(patterns: list[re.Pattern[str]], folded: str) -> list[tuple[int, int]]:
    def splits_a_word(at: int) -> bool:
        return at > 0 and bool(_TWO_LETTERS.match(folded, at - 1))

    spans = (found.span() for pattern in patterns for found in pattern.finditer(folded))
    return sorted(span for span in spans if not any(map(splits_a_word, span)))


def _spans(patterns: list[re.Pattern[str]], text: str) -> list[tuple[int, int]]:
    """In the text as it is written, in order, and joined where they touch."""
    characters = [(found.span(), _folded(found[0])) for found in _CHARACTER.finditer(text)]
    origins = [span for span, folded in characters for _ in folded]
    spans: list[tuple[int, int]] = []
    for first, last in _matches(patterns, "".join(folded for _, folded in characters)):
        start, end = origins[first][0], origins[last - 1][1]
        if spans and start <= spans[-1][1]:
            start, end = spans[-1][0], max(end, spans.pop()[1])
        spans.append((start, end))
    return spans


def _first(patterns: list[re.Pattern[str]], text: str) -> int:
    """Block by block, since tracing folded text back to its source is slow."""
    for start in range(0, len(text), _BLOCK):
        block = text[start : start + _BLOCK + _SNIPPET]
        if _matches(patterns, fold(block)) and (spans := _spans(patterns, block)):
            return start + spans[0][0]
    return 0
