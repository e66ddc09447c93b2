"""What a model must do. Calls block, and come from one thread."""

from collections.abc import Sequence
from typing import Protocol

from claimstream.schemas.tasks import Entailment


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """Unit vectors, near each other where the texts mean much the same."""


class Reranker(Protocol):
    def rerank(self, claim: str, passages: Sequence[str]) -> list[float]:
        """The log-odds that each passage is about the claim."""


class Entailer(Protocol):
    def entail(self, claim: str, passages: Sequence[str]) -> list[Entailment]:
        """How each passage bears on the claim."""
