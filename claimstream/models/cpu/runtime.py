"""Loads a converted model, converting it first if need be, and runs it in its role."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Encoding

from claimstream.downloads import storage
from claimstream.models.adapter import as_marks, digest_of
from claimstream.models.cpu.checkpoint import Checkpoint
from claimstream.models.protocols import MAX_TOKENS, MAX_TOKENS_TOGETHER, Stances
from claimstream.schemas.readings import Marks, Pair

FORMAT = 2
"""Raise it when the conversion changes, so that cached graphs are made again."""

MOST_THREADS = 4
"""The most threads for one call. On one short text, more would only wait for each other."""


class Network:
    """May be called from several threads at once. Each call uses up to `threads` cores."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        most_tokens: int,
        threads: int = 1,
        *,
        classifier: bool = True,
        adapter: Path | None = None,
    ) -> None:
        name = f"{'classifier' if classifier else 'embedder'}-{FORMAT}-{checkpoint.id}"
        name += f"-{digest_of(adapter)}" if adapter else ""
        with storage.installing(name, "Converting a model for this CPU", verified=True) as folder:
            if folder:
                from claimstream.models.cpu.convert import convert

                checkpoint.mend()
                convert(checkpoint, folder, classifier=classifier, adapter=adapter)
        folder = storage.cache_folder() / name
        self._words = np.load(folder / "words.npy", mmap_mode="r")
        self._relative = checkpoint.is_deberta
        self.tokenizer = checkpoint.tokenizer(most_tokens)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # A thread that spins while it waits takes a core from the other models.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # It would keep a plan of memory for every length of text.
        options.enable_mem_pattern = False
        # The fusions of higher levels are slower here.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            folder / "model.onnx", options, ["CPUExecutionProvider"]
        )

    def __call__(self, text: str, second: str | None = None) -> NDArray[Any]:
        return self.run(self.tokenizer.encode(text, second))

    def run(self, tokens: Encoding) -> NDArray[Any]:
        inputs = {"words": self._words[tokens.ids].astype(np.float32)}
        if self._relative:
            inputs["distances"] = np.ascontiguousarray(distances()[: len(tokens), : len(tokens)])
        else:
            inputs["kinds"] = np.array(tokens.type_ids, np.int64)
        return np.asarray(self._session.run(None, inputs)[0][0])


@cache
def distances() -> NDArray[np.int64]:
    """DeBERTa's row for each pair of places: exact up to 128 apart, and logarithmic beyond."""
    apart = np.subtract.outer(np.arange(512), np.arange(512))
    far = np.ceil(np.log(np.maximum(abs(apart), 128) / 128) / np.log(511 / 128) * 127) + 128
    return np.where(abs(apart) <= 128, apart, far * np.sign(apart)).astype(np.int64) + 256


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
