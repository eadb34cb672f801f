"""The chance that a draft's rows, titles, links and dates are all right."""

from math import log, prod
from typing import NamedTuple

from rulecrawler.infer.scoring import model
from rulecrawler.infer.scoring.model import Feature

_SUREST = 0.99
_MOSTLY_REPEATED = 0.7


class Reading(NamedTuple):
    """What a draft makes of its page."""

    chance: float  # that its list is the page's main one
    items: int
    unread: int  # links like the items' that it leaves out
    repeated: float = 0  # the share of items that have an earlier one's title


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 1 - _SUREST), _SUREST)
    return log(chance / (1 - chance))


FEATURES = [
    Feature("base", lambda _: 1, "the odds of any draft"),
    Feature("chance", lambda r: _log_odds(r.chance), "its lead over the page's other lists, and over none"),
    Feature("unread", lambda r: r.unread / (r.unread + r.items), "the share of like links that it leaves out"),
    Feature("one title", lambda r: r.repeated > _MOSTLY_REPEATED, "titles that don't tell the items apart"),
]


def confidence(reading: Reading) -> float:
    odds = prod(model.signals("confidence", model.measured(FEATURES, reading)).values())
    return round(min(odds / (1 + odds), _SUREST), 2)
