"""The other ways in which a word of a query may be written. Pure.

They are worked out from the query alone, so the index needs no stems and the crawl no stemmer.
"""

from functools import lru_cache
from itertools import pairwise

from rulecrawler.search.words import Token, tokens

Need = list[str]  # phrases, of which a text must hold one

_ENDINGS = ["", *"s e es ed ing ings y ies ied ly ment ments ion ions ation ations".split()]
_SHORTEST_STEMMED = 3  # `us` is no form of `u`


def near_needs(word: str) -> list[Need]:
    """What a text must hold to come near a folded word, which may be of several tokens, like `e-mail`."""
    found = tokens(word)
    if not any(run for run, _, _ in found):
        return [_spellings(found)]
    needs = []
    for token in found:
        run = token[0]
        needs += _pairs_that_cover(run) if run else [_spellings([token])]
    return needs


def _spellings(found: list[Token]) -> Need:
    """The words as they were given, then with other endings, joined into one, and split in two."""
    words = [word + signs for _, word, signs in found]
    given, joined = " ".join(words), "".join(words)
    forms = [given, *(" ".join([*words[:-1], form]) for form in _inflections(words[-1]))]
    is_one_word = len(tokens(joined)) == 1 and not any(signs for _, _, signs in found)
    if is_one_word and not any(_is_a_number(left, right) for left, right in pairwise(words)):
        halves = [(joined[:at], joined[at:]) for at in range(1, len(joined))]
        forms += [joined, *_inflections(joined)]
        forms += [f"{left} {right}" for left, right in halves if not _is_a_number(left, right)]
    return list(dict.fromkeys(forms))


def _is_a_number(left: str, right: str) -> bool:
    """`1.2` is not near `12`."""
    return left[-1].isdigit() and right[0].isdigit()


@lru_cache(maxsize=1000)
def _inflections(word: str) -> list[str]:
    """The spellings, real or not, that have this English word's stem."""
    if len(word) < _SHORTEST_STEMMED or not (word.isascii() and word.isalpha()):
        return []
    import snowballstemmer

    stem_of = snowballstemmer.stemmer("english").stemWord  # a stemmer can't be shared between threads
    stem = stem_of(word)
    bases = [word[:length] for length in range(len(stem) - 1, len(word) + 1)] + [stem + stem[-1]]
    candidates = dict.fromkeys(base + ending for base in bases for ending in _ENDINGS)
    return [form for form in candidates if stem_of(form) == stem]


def _pairs_that_cover(run: str) -> list[Need]:
    """Unspaced text has no words to go by, so each character must stand beside one of its neighbours.

    Punctuation may come between the two: `四六级` is near `四、六级`, and `考试安排` near `考试的安排`.
    """
    if len(run) <= 2:
        return [[run]]
    pairs = [[one + other, f"{one} {other}"] for one, other in pairwise(run)]
    inner = [before + after for before, after in pairwise(pairs[1:-1])]
    return [pairs[0], *inner, pairs[-1]]
