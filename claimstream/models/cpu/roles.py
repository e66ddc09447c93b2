"""The three kinds of model, each around a converted network."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from claimstream.models.adapter import as_marks
from claimstream.models.cpu.checkpoint import Checkpoint
from claimstream.models.cpu.runtime import Network
from claimstream.models.protocols import MAX_TOKENS, MAX_TOKENS_TOGETHER
from claimstream.models.stances import Stances
from claimstream.schemas.readings import Marks, Pair

MOST_THREADS = 4
"""The most threads for one call. On one short text, more would only wait for each other."""


class CpuEmbedder:
    batch_size = 1

    def __init__(self, checkpoint: Checkpoint) -> None:
        most = checkpoint.read("sentence_bert_config.json").get("max_seq_length") or MAX_TOKENS
        self._network = Network(checkpoint, most, classifier=False)

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        return [(mean / np.linalg.norm(mean)).tolist() for mean in map(self._network, texts)]


class CpuReranker:
    batch_size = 1

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._network = Network(checkpoint, MAX_TOKENS)

    def rerank(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return [float(self._network(claim, passage)[0]) for claim, passage in pairs]


class CpuEntailer:
    batch_size = 1

    def __init__(
        self, checkpoint: Checkpoint, name: str, threads: int, adapter: Path | None
    ) -> None:
        self._stances = Stances(name, checkpoint.config.get("id2label", {}))
        self._width: int = checkpoint.config["hidden_size"]
        # One call takes half the cores at most. Two calls that each spread over both of two cores
        # take a third longer than they do on a core each.
        for_one_call = max(1, min(threads // 2, MOST_THREADS))
        self._network = Network(checkpoint, MAX_TOKENS_TOGETHER, for_one_call, adapter=adapter)
        self._is_reader = adapter is not None

    def entail(self, pairs: Sequence[Pair]) -> list[Marks]:
        if self._is_reader:
            return [self._mark(pair) for pair in pairs]
        return [self.entail_with_state(pair)[0] for pair in pairs]

    def _mark(self, pair: Pair) -> Marks:
        tokens = self._network.tokenizer.encode(*pair)
        logits, of_tokens = np.split(self._network.run(tokens), [-4 * len(tokens)])
        (stance,) = self._stances.of([logits.tolist()])
        return as_marks(stance, pair, tokens, of_tokens.reshape(-1, 4))

    def entail_with_state(self, pair: Pair) -> tuple[Marks, list[float]]:
        output = self._network(*pair).tolist()
        return self._stances.of([output[: -self._width]])[0], output[-self._width :]
