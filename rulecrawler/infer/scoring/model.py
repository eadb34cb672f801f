"""Weighted sums of features. The weights are in weights.json, which `python -m tests.accuracy.fit` writes."""

import json
from collections.abc import Callable, Iterable
from importlib.resources import files
from math import exp
from typing import Any, NamedTuple

WEIGHTS: dict[str, Any] = json.loads((files("rulecrawler.infer.scoring") / "weights.json").read_text("utf-8"))


class Feature(NamedTuple):
    name: str
    measure: Callable[[Any], float]
    description: str


class Model(NamedTuple):
    """The features by which one choice is made, such as that of the title."""

    name: str
    features: list[Feature]

    def values(self, subject: object) -> dict[str, float]:
        return {feature.name: float(feature.measure(subject)) for feature in self.features}

    def signals(self, subject: object) -> dict[str, float]:
        """Each feature as a factor of the score: 1 is neutral, less speaks against, and more speaks for."""
        return {name: exp(WEIGHTS[self.name][name] * value) for name, value in self.values(subject).items()}

    def score(self, subject: object) -> float:
        weights = WEIGHTS[self.name]
        return exp(sum(weights[feature.name] * feature.measure(subject) for feature in self.features))

    def chance(self, score: float, rivals: Iterable[float]) -> float:
        """That the option with this score is right, and none of its rivals."""
        return 1 / (1 + sum((rival / score) ** WEIGHTS["sharpness"][self.name] for rival in rivals))
