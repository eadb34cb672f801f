"""Tells a field that can no longer be read from one that some notices just don't have."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

_SHORTEST_STREAK = 2  # one odd notice says nothing about the site
_LEAST_EVIDENCE = 2  # articles in which the field was read before
_BY_CHANCE = 0.001  # a streak that is less likely than this is no accident


class FieldReading(NamedTuple):
    """One field in the last reading of one article."""

    was_read: bool
    has_value: bool  # the item has one, from this reading or an earlier one


def is_lost(readings: Sequence[FieldReading]) -> bool:
    """Whether the field used to be readable and is no more. The latest reading comes first."""
    streak = list(takewhile(lambda one: not one.was_read, readings))
    earlier = [one.was_read for one in readings[len(streak) :]]
    earlier += [True for one in streak if one.has_value]
    if len(streak) < _SHORTEST_STREAK or sum(earlier) < _LEAST_EVIDENCE:
        return False
    share_missing = earlier.count(False) / len(earlier)
    return share_missing ** len(streak) < _BY_CHANCE
