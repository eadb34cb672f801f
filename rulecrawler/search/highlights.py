"""Where phrases stand in a text as it is written, for highlights and snippets. Pure."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from rulecrawler.search.words import LETTER, fold, is_prefix, tokens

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
        self._phrases = list(map(_spelling, phrases))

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
        spans: list[Span] = []
        for start, end in self._traced(text):
            if spans and start <= spans[-1][1]:
                start, earlier_end = spans.pop()
                end = max(end, earlier_end)
            spans.append((start, end))
        return spans

    def _traced(self, text: str) -> list[Span]:
        """The matches in the folded text, each traced back to what it was folded from."""
        folded = fold(text)
        matches = self._matches(folded)
        if not matches or (len(folded) == len(text) and all(len(_folded(one)) == 1 for one in set(text))):
            return matches
        characters = [(found.span(), _folded(found[0])) for found in _CHARACTER.finditer(text)]
        origins = [span for span, plain in characters for _ in plain]
        matches = self._matches("".join(plain for _, plain in characters))
        return [(origins[first][0], origins[last - 1][1]) for first, last in matches]

    def _matches(self, folded: str) -> list[Span]:
        def splits_a_word(at: int) -> bool:
            return at > 0 and bool(_TWO_LETTERS.match(folded, at - 1))

        patterns = (pattern for longest_word, pattern in self._phrases if longest_word in folded)
        spans = (found.span() for pattern in patterns for found in re.finditer(pattern, folded))
        return sorted(span for span in spans if not any(map(splits_a_word, span)))


@lru_cache(maxsize=2000)
def _spelling(phrase: str) -> tuple[str, str]:
    """Its longest word, and a regex that finds it in folded text, but also inside other words."""
    words = ["".join(token) for token in tokens(phrase)]
    return max(words, key=len), r"[\W_]*".join(map(re.escape, words)) + f"{LETTER}*" * is_prefix(phrase)


def snippet_at(text: str, position: int) -> str:
    """The words around a position, on one line."""
    start = max(0, position - _BEFORE_MATCH)
    if start and (space := text.find(" ", start, position)) >= 0:
        start = space
    end = start + _SNIPPET
    if end < len(text) and (space := text.rfind(" ", end - _LONGEST_WORD, end)) >= 0:
        end = space
    return "…" * (start > 0) + " ".join(text[start:end].split()) + "…" * (end < len(text))
