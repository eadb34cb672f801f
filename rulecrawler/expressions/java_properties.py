"""What the names in a Java regex's `\\p{...}` stand for, as members of a class of the `regex` module."""

import re

from rulecrawler.core.i18n import Phrase

_POSIX = {
    "Lower": "a-z",
    "Upper": "A-Z",
    "ASCII": r"\x00-\x7f",
    "Alpha": "a-zA-Z",
    "Digit": "0-9",
    "Alnum": "a-zA-Z0-9",
    "Punct": r"\x21-\x2f\x3a-\x40\x5b-\x60\x7b-\x7e",
    "Graph": r"\x21-\x7e",
    "Print": r"\x20-\x7e",
    "Blank": r" \t",
    "Cntrl": r"\x00-\x1f\x7f",
    "XDigit": "0-9a-fA-F",
    "Space": r" \t\n\x0b\f\r",
}
_IGNORABLE = r"\x00-\x08\x0e-\x1b\x7f-\x9f\p{Cf}"
_ONLY_IN_JAVA = {
    "javaLowerCase": r"\p{Lowercase}",
    "javaUpperCase": r"\p{Uppercase}",
    "javaTitleCase": r"\p{Lt}",
    "javaDigit": r"\p{Nd}",
    "javaDefined": r"\P{Cn}",
    "javaLetter": r"\p{L}",
    "javaLetterOrDigit": r"\p{L}\p{Nd}",
    "javaAlphabetic": r"\p{Alphabetic}",
    "javaIdeographic": r"\p{Ideographic}",
    "javaSpaceChar": r"\p{Z}",
    "javaWhitespace": r"\t-\r\x1c-\x1f[\p{Z}--[\xa0\u2007\u202f]]",
    "javaISOControl": r"\p{Cc}",
    "javaIdentifierIgnorable": _IGNORABLE,
    "javaJavaIdentifierStart": r"\p{L}\p{Nl}\p{Sc}\p{Pc}",
    "javaJavaIdentifierPart": r"\p{L}\p{Nl}\p{Sc}\p{Pc}\p{Nd}\p{Mc}\p{Mn}" + _IGNORABLE,
    "javaUnicodeIdentifierStart": r"\p{ID_Start}",
    "javaUnicodeIdentifierPart": r"\p{ID_Continue}" + _IGNORABLE,
    "L1": r"\x00-\xff",
    "LD": r"\p{L}\p{Nd}",
    "all": r"\x00-\U0010ffff",
}
# Unicode properties that the `regex` module names or means otherwise. Java ignores their case.
_UNICODE = {"titlecase": r"\p{Lt}"} | dict.fromkeys(["hexdigit", "hex_digit", "xdigit"], r"\p{Nd}\p{Hex_Digit}")
_CASED = {"lower", "upper", "lu", "ll", "lt", "lowercase", "uppercase", "titlecase"}
_CATEGORY_PREFIX = re.compile(r"^(?:gc|general_category)=", re.I)


def members_of(name: str, flags: frozenset[str]) -> str:
    """Raises ValueError. A name that is unknown to both engines is refused when the pattern is compiled."""
    is_unicode = "U" in flags or name.startswith("Is")
    bare = _CATEGORY_PREFIX.sub("", name).removeprefix("Is")
    if bare.startswith("java") and bare not in _ONLY_IN_JAVA:
        raise ValueError(Phrase("\\p{{{0}}} is not supported", name))
    is_ascii = bare in _POSIX and not is_unicode
    if "i" in flags and bare.lower().removeprefix("java") in _CASED:
        return _POSIX["Alpha"] if is_ascii else r"\p{Cased}"
    if is_ascii:
        return _POSIX[bare]
    return _ONLY_IN_JAVA.get(bare) or _UNICODE.get(bare.lower()) or rf"\p{{{bare}}}"
