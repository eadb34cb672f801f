"""Which column holds the links, and what a link is like."""

import re
from collections.abc import Callable
from math import prod

from rulecrawler.extract.trees import Element
from rulecrawler.infer import weights
from rulecrawler.infer.table import Column, Table

Resolve = Callable[[Column], list[str]]  # a column's absolute links, empty where a row has none

_DOCUMENT = re.compile(r"(?i)\.pdf(?:$|[?#])")
_PICTURE = re.compile(r"(?i)\.(?:jpe?g|png|gif|webp)$")
_SHARING = re.compile(r"(?i)/(?:shar(?:e|er|ing)|intent|login|signin)\b[^?]*\?|\.ics$")
_NAMES_A_LINK = re.compile(r"(?i)^(?:link\b|(?:\w*_)?(?:url|href|link)$|permalink)")
_NAMES_ANOTHER_LINK = re.compile(r"(?i)author|user|comment|share|categor|\btags?\b|print|\bapi|self")


def choose_link(table: Table, title: Column, resolve: Resolve) -> Column | None:
    scored = [
        (prod(signals(column, urls, title).values()) - column.cost * weights.COST_OF_SELECTOR, column)
        for column in table.links
        if any(urls := resolve(column))
    ]
    return max(scored, key=lambda pair: pair[0])[1] if scored else None


def signals(column: Column, urls: list[str], title: Column) -> dict[str, float]:
    found = [url for url, text in zip(urls, title.values, strict=True) if url and text] or [""]
    of_title = sum(map(_holds, column.elements, title.elements)) / len(urls)
    return {
        "distinct": len(set(found) - {""}) / len(urls),
        "of the title": 1 + weights.OF_THE_TITLE * of_title,
        "named": _by_name(column.label),
        "document": _by_file_type(found[0]),
        "no sharing": weights.SHARING if _SHARING.search(found[0]) else 1,
        "early": 1 - weights.LATE_IN_ROW * column.position,
    }


def _by_name(label: str) -> float:
    if _NAMES_ANOTHER_LINK.search(label):
        return weights.NAMED_OTHER_LINK
    return weights.NAMED_LINK if _NAMES_A_LINK.match(label) else 1


def _by_file_type(url: str) -> float:
    if _DOCUMENT.search(url):
        return weights.DOCUMENT
    return weights.PICTURE if _PICTURE.search(url) else 1


def _holds(link: Element | None, title: Element | None) -> bool:
    if link is None or title is None:
        return False
    return link is title or link in title.iterancestors() or link.getparent() is title or link in title.iter("a")


def pattern_of(url: str) -> str:
    """What the links of one list tend to share: the host, the first folder, and the names of the parameters."""
    path, _, query = url.partition("://")[2].partition("#")[0].partition("?")
    host, *folders = path.rstrip("/").split("/")
    start = folders[0] if query and folders else "".join(folders[:-1][:1])
    return re.sub(r"\d+", "0", f"{host}/{start}?{query.partition('=')[0] if '=' in query else ''}")
