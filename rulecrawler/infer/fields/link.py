"""Which column holds the links, and what a link is like."""

import re
from collections.abc import Callable
from math import prod
from statistics import fmean

from rulecrawler.core.urls.patterns import (
    is_document,
    is_media,
)
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.scoring import thresholds
from rulecrawler.infer.tables.table import Column, Table

Resolve = Callable[[Column], list[str]]  # a column's absolute links, empty where a row has none

_SHARING = re.compile(r"(?i)/(?:shar(?:e|er|ing)|intent|login|signin)\b[^?]*\?|\.ics$")
_NAMES_A_LINK = re.compile(r"(?i)^(?:link\b|(?:\w*_)?(?:url|href|link)$|permalink)")
_NAMES_ANOTHER_LINK = re.compile(r"(?i)author|user|comment|share|categor|\btags?\b|print|\bapi|self")


def choose_link(table: Table, title: Column, resolve: Resolve) -> Column | None:
    scores = {
        column: prod(signals(column, urls, title).values()) - column.cost * thresholds.COST_OF_SELECTOR
        for column in table.links
        if any(urls := resolve(column))
    }
    return max(scores, key=scores.__getitem__, default=None)


def signals(column: Column, urls: list[str], title: Column) -> dict[str, float]:
    found = [url for url, text in zip(urls, title.values, strict=True) if url and text] or [""]
    of_title = _on_the_title(column, title)
    icons = sum(e is not None and len(e) > 0 and not "".join(e.itertext()).strip() for e in column.elements)
    return {
        "distinct": len(set(found) - {""}) / len(urls),
        "of the title": 1 + thresholds.OF_THE_TITLE * of_title,
        "named": _by_name(column.label),
        "document": fmean(map(_by_file_type, found)),
        "labelled": thresholds.UNLABELLED if icons * 2 > len(found) and not is_document(found[0]) else 1,
        "no sharing": thresholds.SHARING if _SHARING.search(found[0]) else 1,
        "early": 1 - thresholds.LATE_IN_ROW * column.position,
    }


def _on_the_title(link: Column, title: Column) -> float:
    """The share of the rows in which the title is the link's text."""
    return sum(map(_closeness, link.elements, title.elements, title.values)) / len(title.values)


def _by_name(label: str) -> float:
    if _NAMES_ANOTHER_LINK.search(label):
        return thresholds.NAMED_OTHER_LINK
    return thresholds.NAMED_LINK if _NAMES_A_LINK.match(label) else 1


def _by_file_type(url: str) -> float:
    if is_document(url):
        return thresholds.DOCUMENT
    return thresholds.MEDIA if is_media(url) else 1


def _closeness(link: Element | None, holder: Element | None, title: str) -> float:
    """1 if the title is the link's text, less if the link only stands in the element that holds the title."""
    if link is None or holder is None:
        return 0
    if link is holder or link in holder.iterancestors():
        return 1
    if holder not in link.iterancestors():
        return 0
    text = " ".join("".join(link.itertext()).split())
    is_most_of_it = text in title and len(text) * 2 >= len(title)
    return 1 if is_most_of_it else thresholds.BESIDE_THE_TITLE
