"""The chance that a draft's rows, titles, links and dates are all right."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

from rulecrawler.infer.fields.date import DATE, date_columns
from rulecrawler.infer.fields.link import LINK, link_columns
from rulecrawler.infer.fields.title import TITLE, title_columns
from rulecrawler.infer.ranking.candidate import ListCandidate
from rulecrawler.infer.scoring import thresholds
from rulecrawler.infer.scoring.model import Feature, Model

_SUREST = 0.99


class Reading(NamedTuple):
    """What a draft makes of its page."""

    chance: float  # that its list is the page's main one
    items: int
    amiss: int  # links like the items' that it leaves out, and others that it reads
    repeated: float = 0  # the share of items that have an earlier one's title and date
    columns: float = 1  # the chance that its title, link and date are the right columns


def chance_of_columns(candidate: ListCandidate) -> float:
    table, title, analysis = candidate.table, candidate.title, candidate.analysis
    links, dates = (
        link_columns(table, title, analysis.urls),
        date_columns(table, title, analysis.now, analysis.language),
    )
    return (
        _chance(TITLE, [(one.score, one.finished.values) for one in title_columns(table)])
        * _chance(LINK, [(one.score, one.urls) for one in links])
        * _chance(DATE, [(one.score, one.days) for one in dates])
    )


def _chance(model: Model, options: Sequence[tuple[float, Sequence[object]]]) -> float:
    """That the first is right. Of options that read nearly the same values, the best stands for all."""
    kept: list[tuple[float, Sequence[object]]] = []
    for score, values in options:
        agreeing = (sum(a == b for a, b in zip(values, other, strict=True)) for _, other in kept)
        if score > 0 and max(agreeing, default=0) < thresholds.NEARLY_ALL * len(values):
            kept.append((score, values))
    return model.chance(kept[0][0], [score for score, _ in kept[1:]]) if kept else 1


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 1 - _SUREST), _SUREST)
    return log(chance / (1 - chance))


CONFIDENCE = Model(
    "confidence",
    [
        Feature("base", lambda _: 1, "the odds of any draft"),
        Feature("chance", lambda r: _log_odds(r.chance), "its lead over the page's other lists, and over none"),
        Feature("columns", lambda r: log(r.columns), "the lead of its title, link and date over other columns"),
        Feature("amiss", lambda r: r.amiss / (r.amiss + r.items), "like links that it leaves out, and strays"),
        Feature("repeated", lambda r: r.repeated, "titles that don't tell the items apart"),
    ],
)


def confidence(reading: Reading) -> float:
    odds = CONFIDENCE.score(reading)
    return round(min(odds / (1 + odds), _SUREST), 2)
