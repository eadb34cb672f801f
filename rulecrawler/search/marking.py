"""Where phrases stand in a text as it is written, for highlights and snippets. Pure."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from rulecrawler.search.words import LETTER, fold, tokens

_CHARACTER = re.compile("(?s).[\u0300-\u036f\u1160-\u11ff\u3099\u309a\uff9e\uff9f]*")  # with the marks that join it
_TWO_LETTERS = re.compile(f"{LETTER}{{2}}")
_BLOCK = 2000  # characters that are searched at a time
_SNIPPET, _BEFORE_MATCH, _LONGEST_WORD = 200, 50, 20
_folded = lru_cache(maxsize=20_000)(fold)

Span = tuple[int, int]


class Piece(NamedTuple):
    text: str
    matches: bool


class Marker:
    def __init__(self, phrases: Iterable[str]) -> None:
        # Each finds its phrase in folded text, and a little more: `_matches` checks both ends.
        self._patterns = [
            re.compile(r"[\W_]*".join(re.escape("".join(token)) for token in tokens(phrase))) for phrase in phrases
        ]

    def pieces(self, text: str) -> list[Piece]:
        """All of the text, in pieces that match and pieces that don't."""
        pieces, done = [], 0
        for start, end in self._spans(text):
            pieces += [Piece(text[done:start], False), Piece(text[start:end], True)]
            done = end
        return [piece for piece in [*pieces, Piece(text[done:], False)] if piece.text]

    def first(self, text: str) -> int | None:
        """Where the first match starts. It goes block by block, since tracing folded text to its source is slow."""
        for start in range(0, len(text), _BLOCK):
            if spans := self._spans(text[start : start + _BLOCK + _SNIPPET]):
                return start + spans[0][0]
        return None

    def _spans(self, text: str) -> list[Span]:
        """The matches in order, joined where they touch."""
        if not self._matches(fold(text)):
            return []
        characters = [(found.span(), _folded(found[0])) for found in _CHARACTER.finditer(text)]
        origins = [span for span, folded in characters for _ in folded]
        spans: list[Span] = []
        for first, last in self._matches("".join(folded for _, folded in characters)):
            start, end = origins[first][0], origins[last - 1][1]
            if spans and start <= spans[-1][1]:
                start, earlier_end = spans.pop()
                end = max(end, earlier_end)
            spans.append((start, end))
        return spans

    def _matches(self, folded: str) -> list[Span]:
        def splits_a_word(at: int) -> bool:
            return at > 0 and bool(_TWO_LETTERS.match(folded, at - 1))

        spans = (found.span() for pattern in self._patterns for found in pattern.finditer(folded))
        return sorted(span for span in spans if not any(map(splits_a_word, span)))


def snippet_at(text: str, position: int) -> str:
    """The words around a position, on one line."""
    start = max(0, position - _BEFORE_MATCH)
    if start and (space := text.find(" ", start, position)) >= 0:
        start = space
    end = start + _SNIPPET
    if end < len(text) and (space := text.rfind(" ", end - _LONGEST_WORD, end)) >= 0:
        end = space
    return "…" * (start > 0) + " ".join(text[start:end].split()) + "…" * (end < len(text))
