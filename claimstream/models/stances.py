"""Reads an NLI model's output, whatever the order of its labels."""

from collections.abc import Mapping, Sequence
from typing import Any

from claimstream.errors import SetupError
from claimstream.rules.linear import softmax
from claimstream.schemas.readings import Marks


class Stances:
    def __init__(self, name: str, labels: Mapping[Any, str]) -> None:
        columns = {label.lower(): int(column) for column, label in labels.items()}
        if not {"entailment", "contradiction"} <= columns.keys():
            raise SetupError(f"{name} is not an NLI model: its labels are {', '.join(columns)}")
        self._supports, self._refutes = columns["entailment"], columns["contradiction"]

    def of(self, logits: Sequence[Sequence[float]]) -> list[Marks]:
        # In half precision, the model's own softmax would round a sure answer to exactly one.
        return [
            Marks(supports=row[self._supports], refutes=row[self._refutes])
            for row in softmax(logits)
        ]
