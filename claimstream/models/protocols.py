"""What a model must do. Calls block, and come from one thread."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from claimstream.schemas.dossiers import Entailment, Pair

if TYPE_CHECKING:
    from spacy.tokens import Doc


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """Unit vectors, near each other where the texts mean much the same."""


class Reranker(Protocol):
    def rerank(self, claim: str, passages: Sequence[str]) -> list[float]:
        """The log-odds that each passage is about the claim."""


class Entailer(Protocol):
    def entail(self, pairs: Sequence[Pair]) -> list[Entailment]:
        """How each premise bears on its hypothesis."""


class Parser(Protocol):
    def parse(self, sentence: str) -> "Doc":
        """Its grammar and its names. Unlike the others, this is called from any thread."""
