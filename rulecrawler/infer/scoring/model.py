"""Weighted sums of features. The weights are in weights.json, which `python -m tests.accuracy.fit` writes."""

import json
from collections.abc import Callable, Iterable, Mapping
from importlib.resources import files
from math import exp
from typing import Any, NamedTuple

WEIGHTS: dict[str, Any] = json.loads((files("rulecrawler.infer.scoring") / "weights.json").read_text("utf-8"))


class Feature(NamedTuple):
    name: str
    measure: Callable[[Any], float]
    description: str


def measured(features: Iterable[Feature], subject: object) -> dict[str, float]:
    return {feature.name: float(feature.measure(subject)) for feature in features}


def signals(choice: str, values: Mapping[str, float]) -> dict[str, float]:
    """Each feature as a factor of the score: 1 is neutral, less speaks against, and more speaks for."""
    return {name: exp(WEIGHTS[choice][name] * value) for name, value in values.items()}


def odds(score: float) -> float:
    """A list's chance of being the page's main one is its share of the odds of all candidates."""
    return score ** WEIGHTS["sharpness"]
