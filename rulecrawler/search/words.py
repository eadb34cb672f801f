"""Turns text into search terms, alike for both databases. Pure.

Terms stand between single spaces, in the text's order, so that a phrase is found as a substring. Scripts that have
no spaces give each character and each pair: `Exam 通知` becomes ` exam 通 通知 知 `.
The index knows no order, so it also gets a joint for each two neighbours: a hash of how they are spelled together.
A change here needs a migration that clears `title_and_url.indexed`.
"""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise
from zlib import crc32

# Thai, Lao, Myanmar, Khmer, Hangul, kana, Bopomofo and Han, without their punctuation.
UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3\u1100-\u11ff\u3005-\u3007\u3041-\u309f"
    "\u30a1-\u30fa\u30fc-\u30ff\u3105-\u312f\u31f0-\u31ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff"
    "\U00020000-\U0003ffff"
)
LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0971-\u0df3])"  # \w lacks the vowel signs of Indic scripts
_TOKEN = re.compile(rf"([{UNSPACED}]+)|({LETTER}{{1,100}})((?<=[a-z])(?:\+\+|#)(?![a-z0-9]))?")
# Accents, Hebrew and Arabic vowel marks, and characters that can't be seen.
_IGNORED = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\xad\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff]"
)
_PLAIN = {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}  # Unicode doesn't decompose these
_STROKED = re.compile(f"[{''.join(_PLAIN)}]")
_PLAIN_WORD = re.compile("[a-z0-9]{1,100}")
_KEY_LETTERS, _PREFIX_MARK = 4, "\0"
_PREFIX = re.compile(rf"(?!\d){LETTER}{{{_KEY_LETTERS},100}}{_PREFIX_MARK}")
_JOINTS = 2**18  # enough that a joint is rare, and few enough that the index stays small

Token = tuple[str, str, str]  # a run of unspaced script, or else a word and what follows it in `c++` and `c#`


def fold(text: str) -> str:
    """Without case, accents and full-width forms."""
    if text.isascii():
        return text.lower()
    bare = _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _STROKED.sub(lambda found: _PLAIN[found[0]], bare))


def tokens(text: str) -> list[Token]:
    return _TOKEN.findall(fold(text))


def terms(text: str) -> str:
    """The terms of a prefix lack the space after them, so that they are found at the start of any word."""
    return _in_order(tokens(text)).removesuffix(" " * is_prefix(text))


def as_prefix(word: str) -> str | None:
    """A phrase that stands for every word with this beginning. None unless it is one word of some length."""
    return word + _PREFIX_MARK if is_prefix(word + _PREFIX_MARK) else None


def is_prefix(phrase: str) -> bool:
    return phrase.endswith(_PREFIX_MARK) and bool(_PREFIX.fullmatch(phrase))


def indexed_terms(text: str) -> str:
    """The terms, and after them the joints and the beginnings of words."""
    if text.isascii() and "+" not in text and "#" not in text:  # the same, in a third of the time
        words = _PLAIN_WORD.findall(text.lower())
        return " ".join(["", *words, *_joints(words, words), *_beginnings(words), ""])
    found = tokens(text)
    return _in_order(found) + " ".join([*_joints_of(found), *_beginnings(word for _, word, _ in found), ""])


def index_keys(phrase: str) -> list[str]:
    """What the index has of every text that holds the phrase. The last key is a joint, if there is one."""
    if is_prefix(phrase):
        return _beginnings([phrase.removesuffix(_PREFIX_MARK)])
    found, keys = tokens(phrase), []
    for run, word, signs in found:
        if run:
            keys += [one + other for one, other in pairwise(run)] or [run]
        else:
            keys.append(word + signs)
    return keys + _joints_of(found)


def key_of_field(name: str) -> str:
    """What the index has of every item with a value in that field. `name` is as a query writes it."""
    return f"###{crc32(name.encode()):x}"


def _beginnings(words: Iterable[str]) -> list[str]:
    starts = (word[:_KEY_LETTERS] for word in words if len(word) >= _KEY_LETTERS and word[0].isalpha())
    return [f"##{start}" for start in dict.fromkeys(starts)]


def _in_order(found: list[Token]) -> str:
    pieces = [""]
    for run, word, signs in found:
        if run:
            for one, other in pairwise(run):
                pieces += one, one + other
            pieces.append(run[-1])
        else:
            pieces.append(f"{word} {word}{signs}" if signs else word)
    return " ".join(pieces) + " "


def _joints_of(found: list[Token]) -> list[str]:
    """Of a run, only the character that touches the neighbour counts."""
    ends = [word or run[-1] for run, word, _ in found]
    starts = [word or run[0] for run, word, _ in found]
    return _joints(ends, starts)


def _joints(ends: list[str], starts: list[str]) -> list[str]:
    """No word begins with `#`, so no query finds a joint itself."""
    spelled = dict.fromkeys(map(str.__add__, ends, starts[1:]))
    return [f"#{crc32(pair.encode()) % _JOINTS:x}" for pair in spelled]
