"""The secrets that this process has read, so that no message or log shows one, however it was escaped."""

import html
import json
from urllib.parse import quote, quote_plus

_SHORTEST = 4  # characters; masking a shorter value would only garble the words that happen to hold it
_spellings: tuple[str, ...] = ()  # the longest first; it is replaced and never changed, since threads read it


def conceal(value: str) -> None:
    """From now on, `masked` hides this value."""
    global _spellings
    if value not in _spellings:
        _spellings = tuple(sorted({*_spellings, *spellings_of(value)}, key=len, reverse=True))


def spellings_of(value: str) -> set[str]:
    """The ways in which addresses, forms, JSON and HTML write the value; none if it is too short to be told."""
    if len(value) < _SHORTEST:
        return set()
    in_urls = {escape(value, safe="", errors="replace") for escape in (quote, quote_plus)}
    in_nested_urls = {quote(spelling, safe="") for spelling in in_urls}
    in_json = {json.dumps(value, ensure_ascii=only_ascii)[1:-1] for only_ascii in (True, False)}
    return {value, html.escape(value), *in_urls, *in_nested_urls, *in_json}


def masked(text: str) -> str:
    """The text with `***` in place of each concealed value."""
    for spelling in _spellings:
        text = text.replace(spelling, "***")
    return text
