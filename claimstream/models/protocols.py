"""What a model must do, and how an NLI model's output is read. Calls block, and may overlap."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from claimstream.errors import SetupError
from claimstream.rules.linear import softmax
from claimstream.schemas.readings import Marks, Pair

if TYPE_CHECKING:
    from spacy.tokens import Doc

MAX_TOKENS = 256
MAX_TOKENS_TOGETHER = 384


class Batched(Protocol):
    batch_size: int
    """How many texts one call should be given. A person who arrives may have to wait for it."""


class Embedder(Batched, Protocol):
    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """Unit vectors, near each other where the texts mean much the same."""


class Reranker(Batched, Protocol):
    def rerank(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """For each claim and passage, the log-odds that the passage is about the claim."""


class Entailer(Batched, Protocol):
    def entail(self, pairs: Sequence[Pair]) -> list[Marks]:
        """How each premise bears on its hypothesis. The reader also marks their words."""

    def entail_with_state(self, pair: Pair) -> tuple[Marks, list[float]]:
        """One pair's entailment, and the first token's last hidden state, which gave it."""


class Parser(Protocol):
    def parse(self, sentences: Sequence[str]) -> list["Doc"]:
        """Each sentence's parse, with its grammar and its names."""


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
