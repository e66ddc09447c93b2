"""Loads a converted model, converting it first if need be, and runs it."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Encoding

from claimstream.downloads import storage
from claimstream.models.adapter import digest_of
from claimstream.models.cpu.checkpoint import Checkpoint

FORMAT = 2
"""Raise it when the conversion changes, so that cached graphs are made again."""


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
