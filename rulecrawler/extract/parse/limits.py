"""Tells, before it is parsed, whether markup could take long or much memory. A parser can't be interrupted.

These are upper bounds that hold for any markup. A page beyond them is still read, but in a process that can be ended.
"""

import re
from collections import Counter
from itertools import accumulate

from rulecrawler.core import limits
from rulecrawler.core.errors import RunFailure, Status
from rulecrawler.core.limits import Budget

LIGHT_MARKUP = 6000  # tags; up to here even the worst nesting is parsed and searched in a moment
LIGHT_PAGE = 500_000  # characters
_HARMLESS = 2000  # characters, in which nothing can cost much
_LIGHT_ATTRIBUTES = 500  # of one element; a parser compares each with all the others
_LIGHT_ROOT_TAGS = 10  # each further <html> or <body> adds its attributes to the first
_LIGHT_COPIES = 100_000_000  # bytes
_BYTES_FOR_ELEMENT, _BYTES_FOR_ATTRIBUTE = 200, 150
_COPIES_OF_ONE_TAG = 3  # HTML re-opens no more of the format tags that are exactly alike

_CONTAINER = re.compile(r"<(/?)(?:div|span|font|b|i|u|em|strong|center|section|blockquote|table|[uod]l)[\s>]", re.I)
# These read a tag as HTML's tokenizer does, for which only these five characters are white space.
_SPACE = r" \t\n\r\f"
_VALUE = rf"""[{_SPACE}]*+(?:"[^"]*+"|'[^']*+'|[^{_SPACE}>]*+)"""
_ATTRIBUTE = rf"[{_SPACE}/]*+[^>][^{_SPACE}/>=]*+(?:[{_SPACE}]*+={_VALUE})?+"
_TAG_FROM_NAME = re.compile(rf"[^{_SPACE}/>]*+(?:{_ATTRIBUTE}){{0,{_LIGHT_ATTRIBUTES}}}+[{_SPACE}/]*+(?P<end>>|\Z)?")
_USUAL_VALUE = rf"""(?:"[^"]{{0,300}}+"|'[^']{{0,300}}+'|[^{_SPACE}<>"']{{1,300}}+)"""
_USUAL_ATTRIBUTE = rf"[{_SPACE}]++[\w:-]{{1,50}}+(?:={_USUAL_VALUE})?+"
_UNUSUAL_TAG = re.compile(rf"</?[a-zA-Z]\w*+(?!>|(?:{_USUAL_ATTRIBUTE}){{0,20}}+ ?/?>)", re.A)
_OPEN_FORMAT_TAG = re.compile(
    r"<(?=[biusetfcnhBIUSETFCNH])"  # most tags fail here, which is quicker than trying each name
    r"(?i:(?=(?P<tag>(?P<name>b|i|u|s|em|tt|big|font|code|nobr|small|strike|strong|html|body)"
    rf"(?=[{_SPACE}/>])(?:{_ATTRIBUTE})*+)[{_SPACE}/]*+>(?![^<]*+</(?P=name)>)))",
    re.A,
)
_BEFORE_ATTRIBUTE = re.compile(r"""[\s/"']+""")


def too_deep(limit: int) -> RunFailure:
    return RunFailure(Status.TOO_LARGE, f"the page is nested deeper than the limit of {limit:,} levels")


def check_html(source: str, budget: Budget) -> None:
    if len(source) <= _HARMLESS:
        return
    tags = source.count("<")
    if tags > LIGHT_MARKUP:
        budget.before_heavy_step()
        depths = accumulate(-1 if closing else 1 for closing in _CONTAINER.findall(source))
        if max(depths, default=0) > limits.NESTING:
            raise too_deep(limits.NESTING)
    elif len(source) > LIGHT_PAGE or (unusual := _unusual_tags(source)) is None or _multiplies(source, tags, unusual):
        budget.before_heavy_step()


def check_xml(source: str, budget: Budget) -> None:
    if len(source) > LIGHT_PAGE or source.count("<") > LIGHT_MARKUP or _unusual_tags(source) is None:
        budget.before_heavy_step()


def _unusual_tags(source: str) -> list[str] | None:
    """Those that are long or oddly written; None if one has too many attributes.

    Every `<` is tried, since one in a comment or a script could otherwise hide those behind it.
    """
    found, scanned = [], 0
    for opening in _UNUSUAL_TAG.finditer(source):
        rest = _TAG_FROM_NAME.match(source, opening.end())
        assert rest
        scanned += len(rest[0])
        if rest["end"] is None or scanned > LIGHT_PAGE:
            return None
        found.append(opening[0] + rest[0])
    return found


def _multiplies(source: str, tags: int, unusual: list[str]) -> bool:
    """A format tag that is left open is copied into every later block, with all its attributes.

    So is a link. But one link closes another, so only the largest counts, and a usual one is too small to matter.
    """
    copied = max((_size(tag) for tag in unusual if tag[1] in "aA"), default=0)
    root_tags = 0
    for (tag, name), times in Counter(_OPEN_FORMAT_TAG.findall(source)).items():
        if name.lower() in ("html", "body"):
            root_tags += times
        else:
            copied += _size(tag) * min(times, _COPIES_OF_ONE_TAG)
    return root_tags > _LIGHT_ROOT_TAGS or copied * tags > _LIGHT_COPIES


def _size(tag: str) -> int:
    """Of its element, in bytes."""
    return _BYTES_FOR_ELEMENT + len(tag) + _BYTES_FOR_ATTRIBUTE * len(_BEFORE_ATTRIBUTE.findall(tag))
