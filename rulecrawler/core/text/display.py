"""Makes text safe to show or store: no secrets, and nothing that steers a terminal or upsets a database.

No list of the names of secrets can be complete. So a message masks every value in an address's query, and an address
that must stay usable keeps only the values that are plainly harmless.
"""

import html
import json
import re
from urllib.parse import quote, quote_plus, unquote

from rulecrawler.core.i18n import Phrase
from rulecrawler.core.text.secrecy import LOGIN, MASK, PARAMETER, Secrecy, replace_in_address, secrecy

_SHORTEST = 4  # characters; masking a shorter value would only garble the words that happen to hold it
_spellings: set[str] = set()
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e\ud800-\udfff\ufffe\uffff]")
# A whole address, or a path that stands as a word, without the punctuation that follows it.
_ADDRESS = re.compile(r"""(?i)(?:https?://|(?<![^\s<])/(?!/))[^\s"<>]*[^\s"<>'),.:;]""")


def remember_secret(value: str) -> None:
    """From now on, `masked` hides this value."""
    if value not in _spellings:
        _spellings.update(spellings_of(value))


def spellings_of(value: str) -> set[str]:
    """The ways in which addresses, forms, JSON and HTML write the value; none if it is too short to recognise."""
    if len(value) < _SHORTEST:
        return set()
    in_urls = {escape(value, safe="", errors="replace") for escape in (quote, quote_plus)}
    in_nested_urls = {quote(spelling, safe="") for spelling in in_urls}
    in_json = {json.dumps(value, ensure_ascii=only_ascii)[1:-1] for only_ascii in (True, False)}
    return {value, html.escape(value), *in_urls, *in_nested_urls, *in_json}


def masked(text: str) -> str:
    """The text with `***` in place of each value given to `remember_secret`."""
    present = [spelling for spelling in tuple(_spellings) if spelling in text]  # a copy, since threads add to it
    for spelling in sorted(present, key=len, reverse=True):
        text = text.replace(spelling, "***")
    return text


def printable(text: str) -> str:
    """The text without control characters and lone surrogates. Line breaks and tabs stay."""
    return text if text.isprintable() else _UNPRINTABLE.sub("", text)


def redacted(text: str) -> str:
    """A message, with the login and every value in the query of each address in it masked."""
    text = LOGIN.sub(f"{MASK}@", masked(text))
    return _ADDRESS.sub(lambda found: replace_in_address(found[0], mask, every_value=True), text)


def masked_address(url: str) -> str:
    """An address for its owner to read or copy. What may be a secret is masked, and `?cat=3` stays."""
    return replace_in_address(LOGIN.sub(f"{MASK}@", masked(url)), mask) if _ADDRESS.match(url) else url


def mask(_value: str, _level: Secrecy) -> str:
    return MASK


def public_link(link: str, list_url: str) -> str:
    """An item's link. One that is made from the list's own address, as `#n1` is, drops what may be secrets."""
    address, hash_mark, fragment = link.partition("#")
    if "?" not in address or address != list_url.partition("#")[0]:
        return link
    path, _, query = address.partition("?")
    parameters = PARAMETER.findall(f"?{query}")
    kept = "&".join(name + value for name, value in parameters if not secrecy(unquote(name[:-1]), unquote(value)))
    return path + (f"?{kept}" if kept else "") + hash_mark + fragment


def one_line(text: object, limit: int = 1000) -> str:
    """A message that is redacted, printable, on one line and of bounded length."""
    line = shortened(" ".join(redacted(printable(str(text))).split()), limit)
    return text if isinstance(text, Phrase) and line == text else line


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def counted(number: int, noun: str) -> str:
    return Phrase("{0:,} " + noun + ("" if number == 1 else "s"), number)


def inert_cell(text: str) -> str:
    """The text, with an apostrophe in front if a spreadsheet would run it as a formula."""
    is_formula = text.lstrip().startswith(tuple("=+-@＝＋－＠")) or text.startswith(("\t", "\r"))
    return f"'{text}" if is_formula else text
