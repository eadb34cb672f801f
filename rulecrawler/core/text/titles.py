"""Compares titles, which pages cut short, decorate and correct."""

import re
from difflib import SequenceMatcher

_ELLIPSIS = re.compile(r"(?:\.{3}|…)$")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+")
_DIGITS = re.compile(r"\d+")
_NUMERALS = re.compile(r"\d+|[〇一二三四五六七八九十]+|\b[IVX]+\b")
_WORD_OR_SIGN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")
_CORRECTED = 0.8  # the least likeness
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


def wording(text: str) -> str:
    """The title without its numbers."""
    return _DIGITS.sub("", text)


def likeness(one: str, other: str) -> float:
    """From 0 to 1. It is 0 for titles with different numbers, which are issues of a series."""
    if _NUMERALS.findall(one) != _NUMERALS.findall(other):
        return 0
    return SequenceMatcher(None, folded(one), folded(other), autojunk=False).ratio()


def is_corrected(title: str, old: str) -> bool:
    """Whether a little was added, taken out or respelled. With another word, such as a month, it is another title."""
    if likeness(title, old) < _CORRECTED:
        return False
    words, old_words = _WORD_OR_SIGN.findall(title.casefold()), _WORD_OR_SIGN.findall(old.casefold())
    edits = SequenceMatcher(None, words, old_words, autojunk=False).get_opcodes()
    swapped = [("".join(words[a:b]), "".join(old_words[c:d])) for edit, a, b, c, d in edits if edit == "replace"]
    return all(likeness(new, before) >= _CORRECTED for new, before in swapped)
