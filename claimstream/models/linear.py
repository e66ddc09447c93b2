"""The small fitted models: logistic regressions over named features, stored as JSON."""

import gzip
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from claimstream.errors import SetupError, first_line

SHIPPED = Path(__file__).parent / "weights"

Features = Mapping[str, float]


def softmax(rows: Sequence[Sequence[float]]) -> list[list[float]]:
    powers = [[math.exp(value - max(row)) for value in row] for row in rows]
    return [[power / sum(row) for power in row] for row in powers]


def sigmoid(log_odds: float) -> float:
    return softmax([[log_odds, 0.0]])[0][0]


def logit(probability: float, limit: float = 7.0) -> float:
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
    """For a model that also reads a sentence's vector: what must have made it."""
    fitted_on: list[str] = []

    def predict(self, features: Features) -> dict[str, float]:
        """A feature that the model has not met, or that is left out, counts for nothing."""
        scores = list(self.bias)
        for name, value in features.items():
            for column, weight in enumerate(self.weights.get(name, ())):
                scores[column] += weight * value
        return dict(zip(self.labels, softmax([scores])[0], strict=True))

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".part")
        draft.write_bytes(gzip.compress(self.model_dump_json().encode(), mtime=0))
        draft.replace(path)


def file_of(name: str, folder: Path) -> Path:
    return folder / f"{name}.json.gz"


def load(name: str, folder: Path | None = None) -> Linear:
    """The model in the folder if it is there, else the shipped one."""
    own = folder and file_of(name, folder)
    return _read(own if own and own.exists() else file_of(name, SHIPPED))


@cache
def _read(path: Path) -> Linear:
    try:
        return Linear.model_validate_json(gzip.decompress(path.read_bytes()))
    except Exception as error:  # the file system, gzip, zlib and pydantic each raise their own
        raise SetupError(f"cannot read the weights in {path}: {first_line(error)}") from error
