"""Finds notices that were stored again when their links changed."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from rulecrawler.core.urls.patterns import differ_in_numbers, id_tokens, link_shape
from rulecrawler.tracking.lists.snapshot import LINK_CHARACTERS, ListSnapshot


class Arrival(NamedTuple):
    """An item, and when a rule first listed it."""

    id: int
    title: str
    url: str
    date: dt.date | None
    listed_at: dt.datetime | None
    identity: str = ""


def duplicates(arrivals: Sequence[Arrival], snapshot: ListSnapshot) -> list[list[Arrival]]:
    """Each group is one notice, oldest copy first. `arrivals` are one rule's, in the order that they came.

    Links change for many rows at once, so one run then repeated several titles. A recurring title comes alone.
    """
    groups: dict[tuple[str, dt.date | None], list[list[Arrival]]] = defaultdict(list)
    titles_with = _titles_by_token(arrivals)
    has_relinked = False
    on_the_page = {mark.link for mark in snapshot.last}

    def are_two(new: Arrival, old: Arrival, is_whole_page: bool) -> bool:
        """Whether they are two notices: the page shows both, or their numbers differ and not all were renumbered."""
        shows_new, shows_old = (one.identity[:LINK_CHARACTERS] in on_the_page for one in (new, old))
        return (shows_new and shows_old) or (differ_in_numbers(new.url, old.url) and (shows_old or not is_whole_page))

    for _, of_one_run in groupby(arrivals, key=lambda arrival: arrival.listed_at):
        run = list(of_one_run)
        same_titled = [list(groups[arrival.title, arrival.date]) for arrival in run]
        returning = sum(map(bool, same_titled))
        is_general = returning > 1 and 2 * returning >= len(run)
        taken: list[list[Arrival]] = []
        for arrival, earlier in zip(run, same_titled, strict=True):
            is_whole_page = 2 * returning >= snapshot.page_size
            free = [group for group in earlier if group not in taken and not are_two(arrival, group[-1], is_whole_page)]
            group = _same_notice(arrival, free, titles_with, is_general, has_relinked)
            if group is None:
                groups[arrival.title, arrival.date].append([arrival])
            else:
                group.append(arrival)
                taken.append(group)
        has_relinked |= len(taken) > 1
    return sorted(group for found in groups.values() for group in found if len(group) > 1)


def _same_notice(
    arrival: Arrival, earlier: list[list[Arrival]], titles_with: Counter[str], is_general: bool, has_relinked: bool
) -> list[Arrival] | None:
    if not (is_general or has_relinked):
        return None
    ids = {token for token in id_tokens(arrival.url) if titles_with[token] == 1}
    for group in reversed(earlier):
        if ids & id_tokens(group[-1].url):
            return group
    if len(earlier) != 1:
        return None
    is_reshaped = link_shape(arrival.url) != link_shape(earlier[0][-1].url)
    signs = is_general + is_reshaped + bool(arrival.date)
    return earlier[0] if signs > 1 else None


def _titles_by_token(arrivals: Sequence[Arrival]) -> Counter[str]:
    """A number that only one title's links have is that notice's own, unlike a year or a visit's token."""
    pairs = {(token, arrival.title) for arrival in arrivals for token in id_tokens(arrival.url)}
    return Counter(token for token, _ in pairs)
