"""Compares titles, which pages cut short, decorate and correct."""

import re

_ELLIPSIS = re.compile(r"(?:\.{3}|…)$")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+")
_SHORT_WORD = 3  # letters
_SHORTEST_STEM = 6  # characters of a title that a page cuts short


def completes(short: str, full: str) -> bool:
    """Whether `short` was cut off with an ellipsis, and `full` holds the rest."""
    if not _ELLIPSIS.search(short):
        return False
    stem = short.rstrip(".… \ufffd")  # a cut by bytes can leave half a character
    return full != short and full.startswith(stem) and len(full.rstrip(".…")) > len(stem)


def share_a_word(one: str, other: str) -> bool:
    """Short words, such as "of", count only where a text has no others."""
    ours, theirs = _words(one), _words(other)
    telling = [{word for word in words if len(word) > _SHORT_WORD or not word.isascii()} for words in (ours, theirs)]
    return bool(telling[0] & telling[1] if all(telling) else ours & theirs)


def _words(text: str) -> set[str]:
    """In scripts without spaces, each pair of characters counts as a word."""
    pairs = {run[at : at + 2] for run in _UNSPACED.findall(text) for at in range(len(run) - 1)}
    return pairs | set(re.findall(r"\w+", _UNSPACED.sub(" ", text).casefold()))


def folded(text: str) -> str:
    return "".join(text.casefold().split())


def is_cut_short(shown: str, full: str) -> bool:
    """Whether `shown` ends in dots after a telling part of `full`. Both are folded."""
    stem = shown.rstrip(".…")
    return len(stem) >= _SHORTEST_STEM and stem != shown and full.startswith(stem)


def is_same_title(shown: str, full: str) -> bool:
    """Whether a page shows the title: whole, cut short, or with a tag beside it. Both are folded."""
    return bool(full) and (is_cut_short(shown, full) or (full in shown and len(full) * 2 > len(shown)))


def are_one_title(one: str, other: str) -> bool:
    """Whether two readings of a title are equal but for a cut."""
    return one == other or completes(one, other) or completes(other, one)
