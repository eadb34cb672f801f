"""Which column holds the links, and what a link is like."""

import re
from collections.abc import Callable
from itertools import compress
from math import log
from statistics import fmean
from typing import NamedTuple

from rulecrawler.core.urls.patterns import is_document, is_media
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.scoring import thresholds
from rulecrawler.infer.scoring.model import Feature, Model
from rulecrawler.infer.tables.table import Column, Table

Resolve = Callable[[Column], list[str]]  # a column's absolute links, empty where a row has none

_NAMES_A_LINK = re.compile(r"(?i)^(?:link\b|(?:\w*_)?(?:url|href|link)$|permalink)")
_NAMES_ANOTHER_LINK = re.compile(r"(?i)author|user|comment|share|categor|\btags?\b|print|\bapi|self")


class LinkColumn(NamedTuple):
    """A column as the rows' links."""

    column: Column
    urls: list[str]  # of the rows that have a title
    title: Column

    @property
    def score(self) -> float:
        return LINK.score(self) - self.column.cost * thresholds.COST_OF_SELECTOR


def link_columns(table: Table, title: Column, resolve: Resolve) -> list[LinkColumn]:
    """Best first."""
    found = (LinkColumn(column, list(compress(resolve(column), title.values)), title) for column in table.links)
    return sorted((one for one in found if any(one.urls)), key=lambda one: -one.score)


def choose_link(table: Table, title: Column, resolve: Resolve) -> Column | None:
    return next((one.column for one in link_columns(table, title, resolve)), None)


def _share(link: LinkColumn, test: Callable[[str], object]) -> float:
    return fmean(bool(test(url)) for url in link.urls if url)


def _on_the_title(link: LinkColumn) -> float:
    """The share of the rows in which the title is the link's text."""
    return sum(map(_closeness, link.column.elements, link.title.elements, link.title.values)) / len(link.title.values)


def _is_an_icon(link: LinkColumn) -> bool:
    icons = sum(e is not None and len(e) > 0 and not "".join(e.itertext()).strip() for e in link.column.elements)
    return icons * 2 > sum(map(bool, link.urls)) and not _share(link, is_document)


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
    return 1 if is_most_of_it else 0.05


LINK = Model(
    "link",
    [
        Feature("distinct", lambda k: log(len(set(k.urls) - {""}) / len(k.urls)), "another address in each row"),
        Feature("of the title", lambda k: log(1 + 2 * _on_the_title(k)), "the title is its text"),
        Feature("named", lambda k: bool(_NAMES_A_LINK.match(k.column.label)), 'a class or key such as "url"'),
        Feature("named otherwise", lambda k: bool(_NAMES_ANOTHER_LINK.search(k.column.label)), 'one such as "author"'),
        Feature("document", lambda k: _share(k, is_document), "the paper itself, and not a page about it"),
        Feature("media", lambda k: _share(k, is_media), "a picture or a recording"),
        Feature("icon", _is_an_icon, "a picture in place of a text"),
        Feature("late", lambda k: k.column.position, "its place in the row"),
    ],
)
