"""Which column holds the links, and what a link is like."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from math import prod
from statistics import fmean

from rulecrawler.core.text.clean import common_start
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.scoring import thresholds
from rulecrawler.infer.tables.table import Column, Table

Resolve = Callable[[Column], list[str]]  # a column's absolute links, empty where a row has none

DOCUMENT_TYPES = "pdf|docx?|rtf|wpd|odt|xlsx?"
_DOCUMENT = re.compile(rf"(?i)\.(?:{DOCUMENT_TYPES})(?:$|[?#&])")
_MEDIA = re.compile(r"(?i)\.(?:jpe?g|png|gif|webp|mp[34]|wma|wav)$")
_SHARING = re.compile(r"(?i)/(?:shar(?:e|er|ing)|intent|login|signin)\b[^?]*\?|\.ics$")
_NAMES_A_LINK = re.compile(r"(?i)^(?:link\b|(?:\w*_)?(?:url|href|link)$|permalink)")
_NAMES_ANOTHER_LINK = re.compile(r"(?i)author|user|comment|share|categor|\btags?\b|print|\bapi|self")
_FRONT_PAGE = re.compile(r"(?i)/(?:index|default|list|main)\.\w+$")
_NUMBER_OR_SLUG = re.compile(r"\d{3}|(?:[-_+][^-_+/]+){3}")
_DATED_FOLDERS = re.compile(r"/(?:19|20)\d\d(?:[-_]?\d\d){0,2}/.*")
_NUMBERS = re.compile(r"\d+")
_ENDING = re.compile(r"\.[A-Za-z]{2,5}$")


def choose_link(table: Table, title: Column, resolve: Resolve) -> Column | None:
    scores = {
        column: prod(signals(column, urls, title).values()) - column.cost * thresholds.COST_OF_SELECTOR
        for column in table.links
        if any(urls := resolve(column))
    }
    return max(scores, key=scores.__getitem__, default=None)


def signals(column: Column, urls: list[str], title: Column) -> dict[str, float]:
    found = [url for url, text in zip(urls, title.values, strict=True) if url and text] or [""]
    of_title = sum(map(_closeness, column.elements, title.elements, title.values)) / len(urls)
    return {
        "distinct": len(set(found) - {""}) / len(urls),
        "of the title": 1 + thresholds.OF_THE_TITLE * of_title,
        "named": _by_name(column.label),
        "document": fmean(map(_by_file_type, found)),
        "no sharing": thresholds.SHARING if _SHARING.search(found[0]) else 1,
        "early": 1 - thresholds.LATE_IN_ROW * column.position,
    }


def _by_name(label: str) -> float:
    if _NAMES_ANOTHER_LINK.search(label):
        return thresholds.NAMED_OTHER_LINK
    return thresholds.NAMED_LINK if _NAMES_A_LINK.match(label) else 1


def _by_file_type(url: str) -> float:
    if is_document(url):
        return thresholds.DOCUMENT
    return thresholds.MEDIA if _MEDIA.search(url) else 1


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


def is_document(url: str) -> bool:
    return bool(_DOCUMENT.search(url))


def leads_to_an_item(url: str) -> bool:
    """An item's address is a file's, or has a number or a long slug. A section's is a folder or a word."""
    path = url.partition("://")[2].partition("/")[2]
    return is_document(url) or bool(_NUMBER_OR_SLUG.search(path) and not _FRONT_PAGE.search(path))


@lru_cache(maxsize=16384)
def pattern_of(url: str) -> str:
    """What the links of one list tend to share: the host, the first folder, and the first parameter's name."""
    path, _, query = url.partition("://")[2].partition("#")[0].partition("?")
    host, *folders = path.rstrip("/").split("/")
    start = folders[0] if query and folders else "".join(folders[:-1][:1])
    parameter = query.partition("=")[0] if "=" in query else ""
    return _NUMBERS.sub("0", f"{host}/{start}?{parameter}")


@lru_cache(maxsize=16384)
def shape_of(link: str) -> str:
    """Finer than `pattern_of`: all the folders without their numbers, the file's type and the parameters' names."""
    path, _, query = link.strip().partition("#")[0].partition("?")
    folder, _, name = path.rstrip("/").rpartition("/")
    parameters = sorted({parameter.partition("=")[0] for parameter in query.split("&") if "=" in parameter})
    if not parameters:
        name = "".join(_ENDING.findall(name))
    return _NUMBERS.sub("0", f"{folder}/{name}?{'&'.join(parameters)}").lower()


def home_of(urls: Sequence[str]) -> str:
    """The folder that the links share, without its years and months, and the parameters that they share."""
    shared = common_start([url.partition("?")[0] for url in urls])
    queries = [set(url.partition("?")[2].split("&")) for url in urls]
    parameters = sorted(set.intersection(*queries)) if queries[1:] else []
    return _DATED_FOLDERS.sub("/", shared[: shared.rfind("/") + 1]) + "&".join(parameters)
