"""Text that is fit to show or to store: no secrets, and nothing that steers a terminal or upsets a database.

No list of the names of secrets can be complete. So a message masks every value in an address's query, and an address
that must stay usable keeps only the values that are plainly harmless.
"""

import re
from collections.abc import Callable
from urllib.parse import quote, unquote

from rulecrawler.core.masking import masked

MASK = "***"

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# In `xpath://a[@href]`, and in an address that a selector quotes, an @ ends no password.
_LOGIN = re.compile(r"(?i)(?<=://)(?<!xpath://)[^/?#\s]*(?<![\[(])@")
# A whole address, or a path that stands as a word, without the punctuation that follows it.
_ADDRESS = re.compile(r"""(?i)(?:https?://|(?<![^\s<])/(?!/))[^\s"<>]*[^\s"<>'),.:;]""")
_PARAMETER = re.compile(r"(?<=[?&])([^=&#?]*=)?([^&#]*)")
_ENCODED_QUERY = re.compile(r"(?i)(%(?:25)*3F)[^/?#]+")
_SESSION_IN_PATH = re.compile(r"(;[\w.-]+=)[^/?#;]+")
_PLACEHOLDER = re.compile(r"\{[\w:-]*\}|\*\*\*|")

_SECRET_NAME = re.compile(
    r"(?i)token|secret|pass|pwd|key|sig|auth|sess|jwt|cred|ticket|access|login"
    r"|(?<![a-z])(?:pw|pin|otp|code|sid)(?![a-z])"
)
_NAME_OF_A_PLACE = re.compile(
    r"(?i)(?:id|no|num|type|cat|category|class|board|table|channel|column|section|menu|view|page|lang|year|date)s?=\Z"
)
_PLAIN_VALUE = re.compile(r"[0-9]{1,6}|[a-z]{1,8}|[A-Z]{1,4}")
_LIKE_A_TOKEN = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=.*[0-9])|.{41}")
_SHORTEST_ECHO = 6  # a shorter value may stand in a message by chance


def printable(text: str) -> str:
    """The text without control characters and lone surrogates. Line breaks and tabs stay."""
    return text if text.isprintable() else _UNPRINTABLE.sub("", text)


def redacted(text: str) -> str:
    """A message, with the login and every value in the query of each address in it masked."""
    text = _LOGIN.sub(f"{MASK}@", masked(text))
    return _ADDRESS.sub(lambda found: _with_masks(found[0], lambda _name, _value: True), text)


def masked_address(url: str) -> str:
    """An address for its owner to read or copy. What may be a secret is masked, and `?cat=3` stays."""
    if not _ADDRESS.match(url):
        return url
    return _with_masks(_LOGIN.sub(f"{MASK}@", masked(url)), _may_be_secret)


def public_link(link: str, list_url: str) -> str:
    """An item's link. One that is made from the list's own address, as `#n1` is, drops what may be secrets."""
    address, hash_mark, fragment = link.partition("#")
    if "?" not in address or address != list_url.partition("#")[0]:
        return link
    path, _, query = address.partition("?")
    kept = "&".join(found[0] for found in _PARAMETER.finditer(f"?{query}") if not _may_be_secret(*found.groups("")))
    return path + (f"?{kept}" if kept else "") + hash_mark + fragment


def without_echoes(text: str, url: str) -> str:
    """A message, without the secrets of this address wherever a site has repeated them: in a path or a heading."""
    for name, value in _PARAMETER.findall(url):
        if len(value) >= _SHORTEST_ECHO and _may_be_secret(name, value):
            for spelling in (quote(value, safe=""), value, unquote(value)):
                text = text.replace(spelling, MASK)
    return text


def _may_be_secret(name: str, value: str) -> bool:
    """`name` ends in its `=`, or is empty."""
    if _PLACEHOLDER.fullmatch(value):
        return False
    if _SECRET_NAME.search(name) or masked(value) != value:
        return True
    if _NAME_OF_A_PLACE.search(name):
        return bool(_LIKE_A_TOKEN.match(unquote(value)))
    return not _PLAIN_VALUE.fullmatch(value)


def _with_masks(url: str, is_secret: Callable[[str, str], bool]) -> str:
    def parameter(found: re.Match[str]) -> str:
        name, value = found.groups("")
        if "%" in name and _ENCODED_QUERY.search(name):  # a whole address stands in the name's place
            return MASK
        return name + MASK if is_secret(name, value) and not _PLACEHOLDER.fullmatch(value) else found[0]

    path, question_mark, query = url.partition("?")
    path = _SESSION_IN_PATH.sub(rf"\1{MASK}", _ENCODED_QUERY.sub(rf"\1{MASK}", path))
    return path + _PARAMETER.sub(parameter, question_mark + query)


def one_line(text: object, limit: int = 1000) -> str:
    """A message that is redacted, printable, on one line and of bounded length."""
    return shortened(" ".join(redacted(printable(str(text))).split()), limit)


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def inert_cell(text: str) -> str:
    """The text, with an apostrophe in front if a spreadsheet would run it as a formula."""
    is_formula = text.lstrip().startswith(tuple("=+-@＝＋－＠")) or text.startswith(("\t", "\r"))
    return f"'{text}" if is_formula else text
