"""The small fitted models: logistic regressions over named features."""

import math
from collections.abc import Mapping, Sequence

from pydantic import BaseModel

Features = Mapping[str, float]

LOGIT_LIMIT = 7.0


def softmax(rows: Sequence[Sequence[float]]) -> list[list[float]]:
    powers = [[math.exp(value - max(row)) for value in row] for row in rows]
    return [[power / sum(row) for power in row] for row in powers]


def sigmoid(log_odds: float) -> float:
    return softmax([[log_odds, 0.0]])[0][0]


def logit(probability: float, limit: float = LOGIT_LIMIT) -> float:
    safe = min(max(probability, 1e-9), 1 - 1e-9)
    return min(max(math.log(safe / (1 - safe)), -limit), limit)


class Linear(BaseModel):
    labels: list[str]
    bias: list[float]
    weights: dict[str, list[float]]
    """For each feature, what a unit of it adds to each label's log-odds."""
    rarity: dict[str, float] = {}
    """For a model of words: each term's inverse document frequency."""
    lexicon: dict[str, float] = {}
    """For the model of tone: how loaded each word is."""
    embedder: str | None = None
    """For a model that also reads a sentence's vector: the embedder that must have made it."""
    models: dict[str, str] = {}
    """For a model that reads other models' outputs: those that it was fitted on, by setting."""
    fitted_on: list[str] = []
    feature_set: int = 1
    """Raised when a model's features change their meaning, so that older weights are not used."""

    def predict(self, features: Features) -> dict[str, float]:
        """Return each label's probability.

        Features that are unknown or absent count for nothing.
        """
        scores = list(self.bias)
        for name, value in features.items():
            for column, weight in enumerate(self.weights.get(name, ())):
                scores[column] += weight * value
        return dict(zip(self.labels, softmax([scores])[0], strict=True))
